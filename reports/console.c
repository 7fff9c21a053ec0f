#include "reports/console.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/judge/verdict.h"
#include "reports/causes.h"
#include "reports/caveats.h"
#include "reports/finding.h"
#include "reports/standing.h"
#include "reports/writes.h"

#include <stdlib.h>

enum { LEARNED_COLUMN = 14, ID_COLUMN = 14, DETAIL_COLUMN = 42, PARAGRAPH_WIDTH = 100 };

void console_print_verdict(struct screen *screen, const json_t *scenario)
{
    const struct standing_words *verdict = &standing_words[standing_of(scenario)];
    /* An API has hundreds of the others, which the table of writes counts. */
    if (member_text(scenario, "write") && verdict_of(scenario) < VERDICT_INCONCLUSIVE)
        return;
    if (verdict_of(scenario) == VERDICT_SKIP && !screen->lists_skips)
        return;
    screen_put(screen, verdict->style, "%s", verdict->label);
    screen_pad(screen, ID_COLUMN);
    screen_put(screen, STYLE_PLAIN, "%s", scenario_label(scenario));
    size_t trials = (size_t)member_integer(scenario, "trials");
    if (trials) {
        screen_pad(screen, DETAIL_COLUMN);
        screen_put(screen, STYLE_DIM, " %5.1fs  %zu trial%s",
                   json_number_value(json_object_get(scenario, "seconds")), trials, plural(trials));
    }
    if (member_integer(scenario, "landed"))
        screen_put(screen, STYLE_DIM, ", %lld with a fault", member_integer(scenario, "landed"));
    if (member_integer(scenario, "untried"))
        screen_put(screen, STYLE_DOUBT, "  %lld untried", member_integer(scenario, "untried"));
    screen_end_line(screen);
}

void console_print_first_finding(struct screen *screen, const json_t *scenario,
                                 const json_t *finding, bool with_timeline)
{
    screen_status(screen, "");
    if (with_timeline) {
        screen_end_line(screen);
        screen_line(screen, STYLE_DIM, "The first finding, while the run goes on:");
        finding_print(screen, scenario, finding);
        if (json_at(finding, "/source/file"))
            screen_end_line(screen);
        return;
    }
    screen_put(screen, STYLE_BAD, "first finding");
    screen_pad(screen, ID_COLUMN);
    screen_line(screen, STYLE_PLAIN, "%s, %s: %s", scenario_label(scenario),
                member_text(finding, "rule"), member_text(finding, "message"));
    const json_t *source = json_object_get(finding, "source");
    if (member_text(finding, "where")) {
        screen_pad(screen, ID_COLUMN);
        screen_line(screen, STYLE_DIM, "%s", member_text(finding, "where"));
    }
    if (member_text(source, "file")) {
        screen_pad(screen, ID_COLUMN);
        screen_line(screen, STYLE_DIM, "at %s:%lld", member_text(source, "file"),
                    member_integer(source, "line"));
    }
}

static size_t count_where(const json_t *objects, const char *member, const char *text)
{
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(objects); i++)
        count += member_is(json_array_get(objects, i), member, text);
    return count;
}

/* Notes that a write has this fact. `facts` has the writes for each label and text. */
static void add_fact(json_t *facts, const char *write, const char *label, const char *text)
{
    if (!text || !*text)
        return;
    json_object_update_missing_new(facts, json_pack("{s{}}", label));
    json_t *texts = json_object_get(facts, label);
    json_object_update_missing_new(texts, json_pack("{s[]}", text));
    json_array_append_new(json_object_get(texts, text), json_string(write));
}

/* Such as "a, b (meaning)", or "" for none. The caller frees. */
static char *list_with_meaning(const json_t *texts, const char *meaning)
{
    struct buffer text = {0};
    size_t index;
    const json_t *item;
    json_array_foreach (texts, index, item)
        buffer_printf(&text, "%s%s", index ? ", " : "", json_string_value(item));
    if (text.size)
        buffer_printf(&text, " (%s)", meaning);
    return buffer_take(&text);
}

static void add_learned(json_t *facts, const char *write, const json_t *learned)
{
    add_fact(facts, write, "design", member_text(learned, "design"));

    struct buffer text = {0};
    const json_t *steps = json_object_get(learned, "steps");
    size_t count = json_array_size(steps);
    size_t claimed = count_where(steps, "phase", "claimed");
    if (count)
        buffer_printf(&text, "%zu step%s", count, plural(count));
    if (claimed || count_where(steps, "phase", "unclaimed"))
        buffer_printf(&text, ", %zu between claim and write", claimed);
    add_fact(facts, write, "a write takes", buffer_text(&text));
    buffer_release(&text);

    char *unobserved = list_with_meaning(json_object_get(learned, "unobserved"),
                                         "touched by a write, seen by no effect");
    add_fact(facts, write, "unobserved", unobserved);
    free(unobserved);
    size_t index;
    const json_t *note;
    json_array_foreach (json_object_get(learned, "notes"), index, note)
        add_fact(facts, write, "note", json_string_value(note));
}

static void print_fact(struct screen *screen, const char *label, const char *text,
                       const json_t *writes, json_t *parts)
{
    char *names = writes_in_words(writes, parts);
    char *line = *names ? text_format("%s (on %s)", text, names) : text_copy(text);
    screen_put(screen, STYLE_BOLD, "%s", label);
    screen_pad(screen, LEARNED_COLUMN);
    /* A paragraph would not be read as one line of a log. */
    size_t width = screen->width;
    screen->width = !width && text_is(label, "design") ? PARAGRAPH_WIDTH : width;
    screen_prose(screen, line);
    screen->width = width;
    free(line);
    free(names);
}

static void print_learned(struct screen *screen, const json_t *result)
{
    json_auto_t *parts = result_split(result);
    json_auto_t *facts = json_object();
    const char *name, *text;
    json_t *item, *writes;
    json_object_foreach (parts, name, item)
        add_learned(facts, name, json_object_get(item, "learned"));
    json_auto_t *names = result_unused(result);
    char *unused = list_with_meaning(names, UNUSED_MEANING);
    json_object_foreach (parts, name, item)
        add_fact(facts, name, "unused", unused);
    free(unused);
    json_object_foreach (facts, name, item)
        json_object_foreach (item, text, writes)
            print_fact(screen, name, text, writes, parts);
    if (json_object_size(facts))
        screen_end_line(screen);
}

static void print_failure(struct screen *screen, const json_t *result, const json_t *scenario)
{
    findings_print(screen, scenario);
    if (member_text(scenario, "fix")) {
        screen_put(screen, STYLE_BOLD, "  fix:    ");
        screen_prose(screen, member_text(scenario, "fix"));
    }
    const char *searched = json_string_value(json_at(scenario, "/explored/summary"));
    if (searched) {
        screen_put(screen, STYLE_BOLD, "  played: ");
        screen_prose(screen, searched);
    }
    struct rerun rerun = rerun_of_scenario(result, scenario);
    rerun_print(screen, &rerun);
    caveats_print_advice(screen, scenario);
}

char *console_account(const json_t *result, const json_t *scenario)
{
    struct text_screen memory;
    struct screen *screen = text_screen_open(&memory);
    if (verdict_of(scenario) == VERDICT_FAIL)
        print_failure(screen, result, scenario);
    if (verdict_of(scenario) != VERDICT_FAIL || scenario_is_undecided(scenario))
        caveats_explain(screen, scenario);
    return text_screen_take(&memory);
}

/* Equal for two failures of one scenario that differ only in their write. The caller frees. */
static char *fault_of(const json_t *scenario)
{
    struct buffer fault = {0};
    buffer_printf(&fault, "%s", member_text(scenario, "id"));
    size_t index;
    const json_t *finding;
    json_array_foreach (json_object_get(scenario, "findings"), index, finding) {
        char *name = finding_name(finding);
        buffer_printf(&fault, "\n%s", name);
        free(name);
    }
    return buffer_take(&fault);
}

/* A fault in a middleware fails every route behind it, and is shown once. */
static void print_unexplained(struct screen *screen, const json_t *result)
{
    json_auto_t *sorted = causes_unexplained(result);
    json_auto_t *groups = json_object();
    for (size_t i = 0; i < json_array_size(sorted); i++) {
        char *fault = fault_of(json_array_get(sorted, i));
        json_object_update_missing_new(groups, json_pack("{s[]}", fault));
        json_array_append(json_object_get(groups, fault), json_array_get(sorted, i));
        free(fault);
    }
    const char *fault;
    json_t *group;
    json_object_foreach (groups, fault, group) {
        print_failure(screen, result, json_array_get(group, 0));
        struct buffer others = {0};
        for (size_t i = 1; i < json_array_size(group); i++)
            buffer_printf(&others, "%s%s", i > 1 ? ", " : "", write_of(json_array_get(group, i)));
        if (others.size) {
            screen_put(screen, STYLE_BOLD, "  alike:  ");
            screen_prose(screen, others.data);
        }
        buffer_release(&others);
        screen_end_line(screen);
    }
}

static bool share_entry(const json_t *one, const json_t *other)
{
    return member_is(one, "rule", member_text(other, "rule")) &&
           member_is(one, "known", member_text(other, "known"));
}

/* One line for the findings that have the rule and the reason of the one at `leader`. */
static void print_known(struct screen *screen, const json_t *scenario, size_t leader)
{
    const json_t *findings = json_object_get(scenario, "findings");
    const json_t *first = json_array_get(findings, leader);
    size_t count = 0;
    for (size_t at = 0; at < json_array_size(findings); at++) {
        if (!share_entry(first, json_array_get(findings, at)))
            continue;
        if (at < leader)
            return;
        count++;
    }
    screen_put(screen, STYLE_DOUBT, "known  ");
    screen_put(screen, STYLE_PLAIN, "%s, %s: %s", scenario_label(scenario),
               member_text(first, "rule"), member_text(first, "known"));
    if (count > 1)
        screen_put(screen, STYLE_DIM, "  (%zu findings)", count);
    screen_end_line(screen);
}

static void print_baseline(struct screen *screen, const json_t *result)
{
    bool any = json_at(result, "/baseline/stale/0");
    size_t index;
    const json_t *item;
    json_array_foreach (json_object_get(result, "scenarios"), index, item) {
        for (size_t at = 0; at < json_array_size(json_object_get(item, "findings")); at++) {
            if (member_text(json_array_get(json_object_get(item, "findings"), at), "known")) {
                any = true;
                print_known(screen, item, at);
            }
        }
    }
    json_array_foreach (json_at(result, "/baseline/stale"), index, item) {
        char *name = finding_name(item);
        screen_put(screen, STYLE_BAD, "STALE  ");
        screen_line(screen, STYLE_PLAIN,
                    "%s, %s: %s; if that is meant, remove it from the baseline",
                    scenario_label(item), name, member_text(item, "why"));
        free(name);
    }
    if (any)
        screen_end_line(screen);
}

static void print_proofs(struct screen *screen, const json_t *scenarios)
{
    bool any = false;
    size_t index;
    const json_t *scenario;
    json_array_foreach (scenarios, index, scenario) {
        const json_t *proof = json_object_get(scenario, "proof");
        const char *by = member_text(proof, "by");
        if (!proof)
            continue;
        any = true;
        screen_put(screen, by ? STYLE_GOOD : STYLE_DOUBT, "%s  ", by ? "proved  " : "unproved");
        screen_put(screen, STYLE_BOLD, "%s: ", scenario_label(scenario));
        if (by)
            screen_line(screen, STYLE_PLAIN, "%s, by %s", member_text(proof, "rule"), by);
        else
            screen_prose(screen, member_text(proof, "none"));
    }
    if (any)
        screen_end_line(screen);
}

static void print_advice_key(struct screen *screen, const json_t *scenarios)
{
    for (size_t i = 0; i < json_array_size(scenarios); i++) {
        const json_t *scenario = json_array_get(scenarios, i);
        if (member_text(scenario, "advice") &&
            (screen->lists_skips || verdict_of(scenario) != VERDICT_SKIP)) {
            screen_line(screen, STYLE_DIM, "Lines marked + are examples for the target file.");
            return;
        }
    }
}

void console_print_problem(struct screen *screen, const char *problem)
{
    if (!problem)
        return;
    screen_line(screen, STYLE_BAD, "NOTHING COULD BE CHECKED");
    screen_end_line(screen);
    screen_block(screen, STYLE_PLAIN, "  ", problem);
    screen_end_line(screen);
}

static size_t column_width(const json_t *rows, size_t column)
{
    size_t width = 0;
    for (size_t row = 0; row < json_array_size(rows); row++) {
        size_t own = json_string_length(json_array_get(json_array_get(rows, row), column));
        width = own > width ? own : width;
    }
    return width;
}

static void print_writes(struct screen *screen, const json_t *result)
{
    json_auto_t *rows = writes_table(result);
    size_t i, j;
    const json_t *row, *cell;
    screen_end_line(screen);
    json_array_foreach (rows, i, row) {
        bool has_failed = text_is(json_string_value(json_array_get(row, 1)), "FAIL");
        size_t column = 0;
        json_array_foreach (row, j, cell) {
            if (json_string_length(cell))
                screen_pad(screen, column);
            screen_put(screen,
                       !i           ? STYLE_BOLD
                       : has_failed ? STYLE_BAD
                                    : STYLE_PLAIN,
                       "%s", json_string_value(cell));
            column += column_width(rows, j) + 2;
        }
        screen_end_line(screen);
    }
    screen_end_line(screen);
}

static void print_tally(struct screen *screen, const json_t *result)
{
    const json_t *scenarios = json_object_get(result, "scenarios");
    char *tally = standing_tally(result);
    screen_put(screen, standing_count(result, STANDING_FAIL) ? STYLE_BAD : STYLE_BOLD, "%s", tally);
    free(tally);
    size_t untried = 0;
    for (size_t i = 0; i < json_array_size(scenarios); i++)
        untried += (size_t)member_integer(json_array_get(scenarios, i), "untried");
    if (untried)
        screen_put(screen, STYLE_DOUBT, ", %zu trial%s left untried", untried, plural(untried));
    screen_line(screen, STYLE_PLAIN, " in %.1fs (seed %lld)",
                json_number_value(json_object_get(result, "seconds")),
                member_integer(result, "seed"));
}

void console_print_findings(struct screen *screen, const json_t *result)
{
    if (!standing_count(result, STANDING_FAIL))
        return;
    screen_end_line(screen);
    causes_print(screen, result);
    print_unexplained(screen, result);
}

void console_print_check(struct screen *screen, const json_t *result)
{
    const json_t *scenarios = json_object_get(result, "scenarios");
    screen_end_line(screen);
    print_learned(screen, result);
    causes_print(screen, result);
    print_unexplained(screen, result);
    print_baseline(screen, result);
    print_proofs(screen, scenarios);
    caveats_print(screen, result);
    print_advice_key(screen, scenarios);
    console_print_problem(screen, member_text(result, "problem"));
    if (result_has_writes(result) && !member_text(result, "problem"))
        print_writes(screen, result);
    causes_print_brief(screen, result);
    print_tally(screen, result);
}
