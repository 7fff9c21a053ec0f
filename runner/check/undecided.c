#include "runner/check/undecided.h"

#include "harness/base/json.h"
#include "harness/judge/verdict.h"
#include "reports/standing.h"
#include "reports/writes.h"
#include "runner/check/check_status.h"

static const struct remedy {
    const char *settle;         /* what the user can do to get the scenario decided */
    const char *lasting_reason; /* see undecided_lasting_reason */
} remedies[CODES] = {
    [CODE_BLOCKED] = {"get the scenario that blocks to pass",
                      "a scenario that it needs does not pass"},
    [CODE_NO_PTRACE] = {"allow ptrace, as with Docker's --cap-add SYS_PTRACE",
                        "ptrace is not allowed"},
    [CODE_UNREADABLE_PROCESS] =
        {"allow the process to be read, as with Docker's --cap-add SYS_PTRACE",
         "the supervisor may not read the server's process"},
    [CODE_ATTACHED] = {"let idemrig start the server, with `run` in place of `url`",
                       "idemrig does not start the server"},
    [CODE_LONE_INSTANCE] = {"let two instances run", "the only instance cannot serve a rival"},
    [CODE_MAPPED_STORE] = {"check it on a store that is written by system calls",
                           "the store is written through memory"},
    [CODE_REAL_CLOCK] =
        {"let idemrig start the stores, shorten the times, or set `longest_wait` or `holds_times`",
         "the clock cannot be moved"},
    [CODE_CERTIFICATE] = {"issue the certificate for longer, as with `openssl req -days 3650`",
                          NULL},
    [CODE_BUDGET] = {"give a larger --budget", NULL},
    [CODE_HANG] = {"read the logs that --logs DIR keeps, or raise `timeout`", NULL},
    [CODE_DOWN] = {"read the logs that --logs DIR keeps", NULL},
};

static const struct remedy *find_remedy(enum code code)
{
    static const struct remedy usual = {.settle = "remove the cause that is given above"};
    const struct remedy *remedy = &remedies[code];
    return remedy->settle ? remedy : &usual;
}

const char *undecided_lasting_reason(enum code code)
{
    return find_remedy(code)->lasting_reason;
}

/* The undecided scenarios that are not accepted, in an array for each code. A new object. */
static json_t *group_by_code(const json_t *result)
{
    json_t *groups = json_object();
    size_t index;
    json_t *scenario;
    json_array_foreach (json_object_get(result, "scenarios"), index, scenario) {
        if (!scenario_is_open(scenario))
            continue;
        json_object_update_missing_new(groups, json_pack("{s[]}", scenario_code(scenario)));
        json_array_append(json_object_get(groups, scenario_code(scenario)), scenario);
    }
    return groups;
}

static void explain_codes(struct screen *screen, json_t *groups)
{
    bool has_lasting = false;
    const char *name;
    const json_t *group;
    screen_line(screen, STYLE_DOUBT, "Undecided: not everything could be checked. To settle it:");
    json_object_foreach (groups, name, group) {
        enum code code = code_named(name);
        size_t count = json_array_size(group);
        screen_put(screen, STYLE_BOLD, "  %s (%zu scenario%s): ", name, count, plural(count));
        screen_prose(screen, find_remedy(code)->settle);
        has_lasting |= undecided_lasting_reason(code) != NULL;
    }
    screen_line(screen, STYLE_PLAIN,
                "Or leave them unchecked: name each in the file that --baseline reads, like this:");
    screen_line(screen, STYLE_PLAIN, "  accepted:");
    json_object_foreach (groups, name, group) {
        const json_t *first = json_array_get(group, 0);
        const char *write = member_text(first, "write");
        screen_line(screen, STYLE_PLAIN, "    - {scenario: %s, %s%s%scode: %s, reason: say why}",
                    member_text(first, "id"), write ? "write: " : "", write ? write : "",
                    write ? ", " : "", name);
    }
    if (has_lasting)
        screen_line(screen, STYLE_PLAIN,
                    "--write-baseline FILE lists those that this set-up can never decide.");
}

static const json_t *find_failed_control(const json_t *result)
{
    size_t index;
    const json_t *scenario;
    json_array_foreach (json_object_get(result, "scenarios"), index, scenario)
        if (member_is(scenario, "id", "control") && verdict_of(scenario) != VERDICT_PASS)
            return scenario;
    return NULL;
}

void undecided_explain(struct screen *screen, const json_t *result, const json_t *chosen)
{
    json_t *groups = group_by_code(result);
    const char *sentence = NULL;
    if (!member_text(result, "problem") && result_has_writes(result) && find_failed_control(result))
        sentence = "a write is not checked until its `control` passes, and no baseline can accept "
                   "that. Remove the cause that is given above, or leave it out with --write.";
    else if (member_text(result, "problem") || find_failed_control(result))
        sentence = "nothing is checked until `control` passes, and no baseline can accept that. "
                   "Remove the cause that is given above; --logs DIR keeps the logs.";
    else if (json_object_size(groups))
        explain_codes(screen, groups);
    else if (status_of_check(result, chosen, false) == EXIT_CLEAN)
        sentence = "--strict allows no skip, and nothing accepted as unchecked. Settle those "
                   "above, leave them out with --skip, or drop --strict.";
    else if (standing_count(result, STANDING_ACCEPTED))
        sentence = "no scenario that you selected was judged, and accepting them does not make "
                   "up for that. Settle one of those above, or select more.";
    else
        sentence = "every scenario that you selected was skipped. Add a setting that one of them "
                   "needs, or select more.";
    if (sentence) {
        screen_put(screen, STYLE_DOUBT, "Undecided: ");
        screen_prose(screen, sentence);
    }
    json_decref(groups);
}
