#include "reports/console.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "reports/finding.h"

enum { LEARNED_COLUMN = 14, ID_COLUMN = 14, DETAIL_COLUMN = 42 };

static const struct verdict {
    const char *name;
    const char *label;
    const char *counted_as;
    enum style style;
} verdicts[] = {
    {"pass", "pass", "passed", STYLE_GOOD},
    {"fail", "FAIL", "failed", STYLE_BAD},
    {"skip", "skip", "skipped", STYLE_DIM},
    {"blocked", "blocked", "blocked", STYLE_DOUBT},
    {"inconclusive", "inconclusive", "inconclusive", STYLE_DOUBT},
};

static const struct verdict *verdict_of(const json_t *scenario)
{
    size_t at = 0;
    while (at + 1 < COUNT_OF(verdicts) && !member_is(scenario, "verdict", verdicts[at].name))
        at++;
    return &verdicts[at];
}

void console_print_verdict(struct screen *screen, const json_t *scenario)
{
    const struct verdict *verdict = verdict_of(scenario);
    screen_put(screen, verdict->style, "%s", verdict->label);
    screen_pad(screen, ID_COLUMN);
    screen_put(screen, STYLE_PLAIN, "%s", member_text(scenario, "id"));
    size_t trials = (size_t)member_integer(scenario, "trials");
    if (trials) {
        screen_pad(screen, DETAIL_COLUMN);
        screen_put(screen, STYLE_DIM, " %5.1fs  %zu trial%s",
                   json_number_value(json_object_get(scenario, "seconds")), trials, plural(trials));
    }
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
    const char *advice = member_text(scenario, "advice");
    if (!advice || !*advice)
        return;
    screen_line(screen, STYLE_DIM, "  lines for the target file:");
    screen_block(screen, STYLE_PLAIN, "    ", advice);
}

static void print_failures(struct screen *screen, const json_t *result, bool unsafe)
{
    size_t index;
    const json_t *scenario;
    json_array_foreach (json_object_get(result, "scenarios"), index, scenario) {
        if (!member_is(scenario, "verdict", "fail") || findings_are_unsafe(scenario) != unsafe)
            continue;
        findings_print(screen, scenario);
        if (member_text(scenario, "fix")) {
            screen_put(screen, STYLE_BOLD, "  fix:    ");
            screen_prose(screen, member_text(scenario, "fix"));
        }
        rerun_print(screen, "check", result, member_text(scenario, "id"));
        print_advice(screen, scenario);
        screen_end_line(screen);
    }
}

static bool share_cause(const json_t *one, const json_t *other)
{
    static const char *const members[] = {"verdict", "reason", "advice"};
    for (size_t i = 0; i < COUNT_OF(members); i++) {
        const json_t *mine = json_object_get(one, members[i]);
        const json_t *theirs = json_object_get(other, members[i]);
        if (mine != theirs && !json_equal(mine, theirs))
            return false;
    }
    return true;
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
    screen_put(screen, verdict_of(first)->style, "%s  ", verdict_of(first)->label);
    screen_prose(screen, buffer_text(&ids));
    buffer_release(&ids);
    if (screen_measure(member_text(first, "reason"))) {
        screen_pad(screen, 2);
        screen_prose(screen, member_text(first, "reason"));
    }
    print_advice(screen, first);
}

static void print_causes(struct screen *screen, const json_t *scenarios, const char *verdict)
{
    for (size_t i = 0; i < json_array_size(scenarios); i++)
        if (member_is(json_array_get(scenarios, i), "verdict", verdict))
            print_cause(screen, scenarios, i);
    if (count_where(scenarios, "verdict", verdict))
        screen_end_line(screen);
}

void console_print_problem(struct screen *screen, const json_t *result)
{
    if (!member_text(result, "problem"))
        return;
    screen_line(screen, STYLE_BAD, "NOTHING COULD BE CHECKED");
    screen_end_line(screen);
    screen_block(screen, STYLE_PLAIN, "  ", member_text(result, "problem"));
    screen_end_line(screen);
}

static void print_tally(struct screen *screen, const json_t *result)
{
    const json_t *scenarios = json_object_get(result, "scenarios");
    for (size_t i = 0; i < COUNT_OF(verdicts); i++) {
        size_t count = count_where(scenarios, "verdict", verdicts[i].name);
        if (count || i == 0)
            screen_put(screen, count ? verdicts[i].style : STYLE_PLAIN, "%s%zu %s", i ? ", " : "",
                       count, verdicts[i].counted_as);
    }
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
    print_failures(screen, result, true);
    print_failures(screen, result, false);
    print_causes(screen, scenarios, "inconclusive");
    print_causes(screen, scenarios, "blocked");
    print_causes(screen, scenarios, "skip");
    console_print_problem(screen, result);
    print_tally(screen, result);
}
