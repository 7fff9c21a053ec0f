#include "tests/support/verdicts.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void expect(const struct run *run, bool holds, const char *format, ...)
{
    if (holds)
        return;
    struct buffer wanted = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&wanted, format, arguments);
    va_end(arguments);
    fputs(run->output, stderr); /* cmocka would cut it short */
    fail_msg("expected %s", wanted.data);
}

struct word {
    char text[64];
};

/* Moves past the list's next word. False at its end. */
static bool take_word(const char **list, struct word *word)
{
    size_t length = strcspn(*list, " ");
    snprintf(word->text, sizeof word->text, "%.*s", (int)length, *list);
    *list += length + strspn(*list + length, " ");
    return length;
}

static size_t count_words(const char *list)
{
    size_t count = 0;
    for (struct word word; take_word(&list, &word);)
        count++;
    return count;
}

json_t *scenario_of(const struct run *run, const char *id)
{
    json_t *scenario = json_find_where(json_object_get(run->report, "scenarios"), "id", id);
    expect(run, scenario, "a result for %s", id);
    return scenario;
}

size_t count_verdicts(const struct run *run, const char *verdict)
{
    size_t count = 0;
    size_t i;
    json_t *scenario;
    json_array_foreach (json_object_get(run->report, "scenarios"), i, scenario)
        count += member_is(scenario, "verdict", verdict);
    return count;
}

void assert_exit(const struct run *run, int status)
{
    expect(run, run->status == status, "exit status %d, not %d", status, run->status);
}

void assert_printed(const struct run *run, const char *part)
{
    expect(run, strstr(run->output, part), "\"%s\" in the output", part);
}

void assert_verdict(const struct run *run, const char *verdict, const char *ids)
{
    for (struct word id; take_word(&ids, &id);)
        expect(run, member_is(scenario_of(run, id.text), "verdict", verdict), "%s for %s", verdict,
               id.text);
}

void assert_exactly(const struct run *run, const char *verdict, const char *ids)
{
    assert_verdict(run, verdict, ids);
    expect(run, run->report && count_verdicts(run, verdict) == count_words(ids),
           "%s for nothing but \"%s\"", verdict, ids);
}

void assert_clean(const struct run *run, const char *passing)
{
    assert_exactly(run, "fail", "");
    assert_exactly(run, "inconclusive", "");
    assert_exactly(run, "blocked", "");
    assert_verdict(run, "pass", passing);
    assert_exit(run, 0);
}

void assert_caught(const struct run *run, const char *id, const char *rules)
{
    const json_t *findings = json_object_get(scenario_of(run, id), "findings");
    assert_verdict(run, "fail", id);
    for (struct word rule; take_word(&rules, &rule);)
        expect(run, json_find_where(findings, "rule", rule.text), "%s to break %s", id, rule.text);
    assert_exit(run, 1);
}

void assert_caught_only(const struct run *run, const char *id, const char *rules)
{
    const json_t *findings = json_object_get(scenario_of(run, id), "findings");
    assert_caught(run, id, rules);
    for (size_t i = 0; i < json_array_size(findings); i++)
        expect(run, text_has_word(rules, member_text(json_array_get(findings, i), "rule")),
               "%s to break only %s", id, rules);
}

void assert_undecided(const struct run *run, const char *id, const char *reason)
{
    assert_exactly(run, "fail", "");
    assert_verdict(run, "inconclusive", id);
    assert_says(run, id, "reason", reason);
    assert_exit(run, 3);
}

void assert_says(const struct run *run, const char *id, const char *member, const char *part)
{
    const char *text = member_text(scenario_of(run, id), member);
    expect(run, text && strstr(text, part), "\"%s\" in the %s of %s", part, member, id);
}

void assert_landed(const struct run *run, const char *ids)
{
    for (struct word id; take_word(&ids, &id);)
        expect(run, member_integer(scenario_of(run, id.text), "landed") > 0,
               "a fault to land in %s", id.text);
}

void assert_reports(const struct run *run, const char *pointer, const char *expected)
{
    expect(run, run->report, "a report");
    assert_value_is(json_at(run->report, pointer), expected);
}

json_t *mutant_of(const struct run *run, const char *id)
{
    json_t *mutant = NULL;
    const char *name;
    json_t *file;
    json_object_foreach (json_object_get(run->report, "files"), name, file)
        mutant = mutant ? mutant : json_find_where(json_object_get(file, "mutants"), "id", id);
    expect(run, mutant, "a result for the mutant %s", id);
    return mutant;
}

void assert_all_killed(const struct run *run, size_t least)
{
    size_t killed = 0;
    const char *name;
    json_t *file;
    json_object_foreach (json_object_get(run->report, "files"), name, file) {
        size_t i;
        json_t *mutant;
        json_array_foreach (json_object_get(file, "mutants"), i, mutant)
            expect(run, member_is(mutant, "status", "Killed"), "%s to be killed",
                   member_text(mutant, "id"));
        killed += i;
    }
    expect(run, killed >= least, "at least %zu mutants, not %zu", least, killed);
    assert_exit(run, 0);
}

const struct run *assert_survives_faults(const char *target, const char *only)
{
    const struct run *run = RUN(.target = target, .only = only);
    assert_clean(run, "replay in-flight burst " KILLS " " STALE_WRITERS);
    assert_landed(run, "in-flight " KILLS " " STALE_WRITERS);
    return run;
}
