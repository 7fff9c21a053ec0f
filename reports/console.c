#include "reports/console.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/judge/verdict.h"
#include "reports/finding.h"
#include "reports/standing.h"

#include <stdlib.h>

enum { LEARNED_COLUMN = 14, ID_COLUMN = 14, DETAIL_COLUMN = 42 };

void console_print_verdict(struct screen *screen, const json_t *scenario)
{
    const struct standing_words *verdict = &standing_words[standing_of(scenario)];
    screen_put(screen, verdict->style, "%s", verdict->label);
    screen_pad(screen, ID_COLUMN);
    screen_put(screen, STYLE_PLAIN, "%s", member_text(scenario, "id"));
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

static size_t count_where(const json_t *objects, const char *member, const char *text)
{
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(objects); i++)
        count += member_is(json_array_get(objects, i), member, text);
    return count;
}

/* Whether there was anything to print. */
static bool print_fact(struct screen *screen, const char *label, const char *text)
{
    if (!text || !*text)
        return false;
    screen_put(screen, STYLE_BOLD, "%s", label);
    screen_pad(screen, LEARNED_COLUMN);
    screen_prose(screen, text);
    return true;
}

static void print_learned(struct screen *screen, const json_t *learned)
{
    bool any = print_fact(screen, "lease", member_text(learned, "lease"));
    any |= print_fact(screen, "retention", member_text(learned, "retention"));

    struct buffer text = {0};
    const json_t *steps = json_object_get(learned, "steps");
    size_t count = json_array_size(steps);
    size_t claimed = count_where(steps, "phase", "claimed");
    if (count)
        buffer_printf(&text, "%zu step%s", count, plural(count));
    if (claimed || count_where(steps, "phase", "unclaimed"))
        buffer_printf(&text, ", %zu between claim and write", claimed);
    any |= print_fact(screen, "a write takes", buffer_text(&text));
    buffer_release(&text);

    size_t index;
    const json_t *item;
    json_array_foreach (json_object_get(learned, "unobserved"), index, item)
        buffer_printf(&text, "%s%s", index ? ", " : "", json_string_value(item));
    if (text.size)
        buffer_printf(&text, " (touched by a write, seen by no effect)");
    any |= print_fact(screen, "unobserved", buffer_text(&text));
    buffer_release(&text);

    json_array_foreach (json_object_get(learned, "notes"), index, item)
        any |= print_fact(screen, "note", json_string_value(item));
    if (any)
        screen_end_line(screen);
}

static void print_advice(struct screen *screen, const json_t *scenario)
{
    screen_block(screen, STYLE_DIM, "  + ", member_text(scenario, "advice"));
}

static void print_caveat(struct screen *screen, const json_t *scenario)
{
    char *caveat = scenario_caveat(scenario);
    screen_prose(screen, caveat);
    free(caveat);
}

static void print_failure(struct screen *screen, const json_t *result, const json_t *scenario)
{
    findings_print(screen, scenario);
    if (scenario_is_undecided(scenario)) {
        screen_put(screen, STYLE_BOLD, "  note:   ");
        print_caveat(screen, scenario);
    }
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
    print_advice(screen, scenario);
}

static void print_explanation(struct screen *screen, const json_t *scenario)
{
    print_caveat(screen, scenario);
    screen_block(screen, STYLE_PLAIN, "  ", member_text(scenario, "details"));
    print_advice(screen, scenario);
}

char *console_account(const json_t *result, const json_t *scenario)
{
    char *text = NULL;
    size_t size = 0;
    struct screen screen = {.file = must(open_memstream(&text, &size))};
    if (verdict_of(scenario) == VERDICT_FAIL)
        print_failure(&screen, result, scenario);
    else
        print_explanation(&screen, scenario);
    fclose(screen.file);
    return text;
}

static void print_failures(struct screen *screen, const json_t *result)
{
    json_t *sorted = standing_sort(result);
    for (size_t i = 0; i < standing_count(result, STANDING_FAIL); i++) {
        print_failure(screen, result, json_array_get(sorted, i));
        screen_end_line(screen);
    }
    json_decref(sorted);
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
    screen_put(screen, STYLE_PLAIN, "%s, %s: %s", member_text(scenario, "id"),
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
        if (standing_of(item) != STANDING_KNOWN && standing_of(item) != STANDING_PARTLY_KNOWN)
            continue;
        any = true;
        for (size_t at = 0; at < json_array_size(json_object_get(item, "findings")); at++)
            print_known(screen, item, at);
    }
    json_array_foreach (json_at(result, "/baseline/stale"), index, item) {
        char *name = finding_name(item);
        screen_put(screen, STYLE_BAD, "STALE  ");
        screen_line(screen, STYLE_PLAIN, "%s, %s: %s; remove it from the baseline",
                    member_text(item, "scenario"), name, member_text(item, "why"));
        free(name);
    }
    if (any)
        screen_end_line(screen);
}

static bool share_cause(const json_t *one, const json_t *other)
{
    char *mine = scenario_caveat(one);
    char *theirs = scenario_caveat(other);
    bool shared =
        standing_of(one) == standing_of(other) && text_is(mine, theirs) &&
        text_is(member_text_or(one, "details", ""), member_text_or(other, "details", "")) &&
        text_is(member_text_or(one, "advice", ""), member_text_or(other, "advice", ""));
    free(mine);
    free(theirs);
    return shared;
}

/* Prints all that share a cause with the scenario at `leader`, unless an earlier one does. */
static void print_cause(struct screen *screen, const json_t *scenarios, size_t leader)
{
    const json_t *first = json_array_get(scenarios, leader);
    for (size_t earlier = 0; earlier < leader; earlier++)
        if (share_cause(first, json_array_get(scenarios, earlier)))
            return;
    struct buffer ids = {0};
    for (size_t at = leader; at < json_array_size(scenarios); at++) {
        const json_t *scenario = json_array_get(scenarios, at);
        if (share_cause(first, scenario))
            buffer_printf(&ids, "%s%s", ids.size ? ", " : "", member_text(scenario, "id"));
    }
    const struct standing_words *words = &standing_words[standing_of(first)];
    screen_put(screen, words->style, "%s  ", words->label);
    if (ids.size < DETAIL_COLUMN) {
        screen_put(screen, STYLE_BOLD, "%s: ", buffer_text(&ids));
    } else {
        screen_prose(screen, buffer_text(&ids));
        screen_pad(screen, 2);
    }
    buffer_release(&ids);
    print_explanation(screen, first);
}

/* Whatever went unchecked in the scenarios of that standing, be it only a part of one. */
static void print_causes(struct screen *screen, const json_t *scenarios, enum standing standing)
{
    bool any = false;
    size_t index;
    const json_t *scenario;
    json_array_foreach (scenarios, index, scenario) {
        char *caveat = scenario_caveat(scenario);
        bool is_judged = standing == STANDING_PASS || standing == STANDING_KNOWN;
        if (standing_of(scenario) == standing && (*caveat || !is_judged)) {
            print_cause(screen, scenarios, index);
            any = true;
        }
        free(caveat);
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
        screen_put(screen, STYLE_BOLD, "%s: ", member_text(scenario, "id"));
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
        if (member_text(json_array_get(scenarios, i), "advice")) {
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

void console_print_check(struct screen *screen, const json_t *result)
{
    const json_t *scenarios = json_object_get(result, "scenarios");
    screen_end_line(screen);
    print_learned(screen, json_object_get(result, "learned"));
    print_failures(screen, result);
    print_baseline(screen, result);
    print_proofs(screen, scenarios);
    static const enum standing caveats[] = {
        STANDING_INCONCLUSIVE, STANDING_PARTLY_KNOWN, STANDING_BLOCKED, STANDING_ACCEPTED,
        STANDING_KNOWN,        STANDING_PASS,         STANDING_SKIP};
    for (size_t i = 0; i < COUNT_OF(caveats); i++)
        print_causes(screen, scenarios, caveats[i]);
    print_advice_key(screen, scenarios);
    console_print_problem(screen, member_text(result, "problem"));
    print_tally(screen, result);
}
