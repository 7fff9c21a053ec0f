#include "mutants/status.h"

#include "harness/base/json.h"
#include "harness/base/text.h"

/*
 * A named mutant must be found by the scenarios that it names, so a crash leaves it undecided. For
 * a generated mutant, any change that a test can see is a detection.
 *
 * The schema scores Timeout as detected and leaves RuntimeError out of the score. So a named mutant
 * whose build ran out of time is no Timeout, and an undecided generated one is no RuntimeError.
 */
static const struct {
    const char *name;
    struct status_meaning named;
    struct status_meaning generated;
} statuses[STATUSES] = {
    [STATUS_KILLED] = {"killed", {COUNTS_DETECTED, "Killed"}, {COUNTS_DETECTED, "Killed"}},
    [STATUS_CRASHED] = {"crashed", {COUNTS_UNDECIDED, "RuntimeError"}, {COUNTS_DETECTED, "Killed"}},
    [STATUS_TIMED_OUT] = {"timed-out",
                          {COUNTS_UNDECIDED, "CompileError"},
                          {COUNTS_DETECTED, "Timeout"}},
    [STATUS_BROKEN] = {"broken", .generated = {COUNTS_DETECTED, "Killed"}},
    [STATUS_SURVIVED] = {"survived", {COUNTS_MISSED, "Survived"}, {COUNTS_MISSED, "Survived"}},
    [STATUS_UNCOVERED] = {"uncovered", .generated = {COUNTS_MISSED, "NoCoverage"}},
    [STATUS_INCONCLUSIVE] = {"inconclusive",
                             {COUNTS_UNDECIDED, "RuntimeError"},
                             {COUNTS_UNDECIDED, "Survived"}},
    [STATUS_SET_ASIDE] = {"set-aside", .generated = {COUNTS_EXCUSED, "Ignored"}},
    [STATUS_UNBUILT] = {"unbuilt",
                        {COUNTS_UNDECIDED, "CompileError"},
                        {COUNTS_EXCUSED, "CompileError"}},
    [STATUS_OVERKILLED] = {"overkilled", .named = {COUNTS_MISSED, "Survived"}},
    [STATUS_UNTESTED] = {"untested", .named = {COUNTS_UNDECIDED, "NoCoverage"}},
    [STATUS_BLOCKED] = {"blocked", .named = {COUNTS_UNDECIDED, "RuntimeError"}},
};

const char *status_name(enum mutant_status status)
{
    return statuses[status].name;
}

enum mutant_status status_named(const char *name)
{
    for (enum mutant_status status = STATUS_NONE; status < STATUSES; status++)
        if (text_is(statuses[status].name, name))
            return status;
    return STATUS_NONE;
}

struct status_meaning status_meaning(enum mutant_status status, enum mutant_kind kind)
{
    return kind == MUTANT_GENERATED ? statuses[status].generated : statuses[status].named;
}

enum mutant_status detection_of(const json_t *result)
{
    return status_named(member_text(result, "symptom"));
}

void detection_set(json_t *result, enum mutant_status detection)
{
    if (detection != STATUS_NONE)
        json_object_set_new(result, "symptom", json_string(status_name(detection)));
}
