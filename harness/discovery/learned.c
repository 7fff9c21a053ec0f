#include "harness/discovery/learned.h"

#include "harness/base/duration.h"
#include "harness/base/json.h"
#include "harness/base/text.h"
#include "harness/faults/injector.h"

#include <string.h>

static json_t *describe_span(struct bounds bounds, const char *endless)
{
    if (bounds.kind != BOUNDS_FINITE)
        return bounds.kind == BOUNDS_ENDLESS ? json_string(endless) : NULL;
    int64_t least_ms = bounds.least_ms;
    int64_t most_ms = bounds.most_ms;
    if (!least_ms)
        return json_sprintf("under %s", duration_format(most_ms > 1000 ? most_ms : 1000).text);
    /* The rungs on either side of a round value lie a few seconds apart. */
    if (most_ms - least_ms <= 3000)
        return json_sprintf("about %s", duration_format((least_ms + most_ms) / 2).text);
    return json_sprintf("between %s and %s", duration_format(least_ms).text,
                        duration_format(most_ms).text);
}

static json_t *describe_lease(const struct facts *facts)
{
    if (facts->claim_ends_with_holder)
        return json_string("none: a claim lasts for as long as its request lives");
    return describe_span(facts->lease, facts->recovers_at_boot
                                           ? "none: a dead claim is freed when an instance starts"
                                           : "none: a dead claim is never taken over");
}

/* The file or service that the step may change, or NULL. */
static const char *changed_by(const struct path_step *step)
{
    bool is_idle =
        step_kind_is_on_lock(step->kind) || step->kind == STEP_CONNECT || step->kind == STEP_ANSWER;
    return is_idle ? NULL : step->object;
}

static json_t *describe_steps(const struct facts *facts)
{
    if (!facts->surveyed)
        return NULL;
    json_t *steps = json_array();
    path_foreach (step, &facts->path)
        json_array_append_new(steps,
                              json_pack("{sssssbss*ss*ss*}", "name", step->name, "phase",
                                        phase_name(step->phase), "locked",
                                        step->locked || step->blocks, "changes", changed_by(step),
                                        "statement", step->statement, "protocol", step->protocol));
    return steps;
}

/* Doers and helpers are the programs that do part of a write. */
static void note_unstruck(const struct facts *facts, json_t *notes)
{
    json_auto_t *programs = json_array();
    json_array_extend(programs, facts->doers);
    json_array_extend(programs, facts->helpers);
    json_auto_t *told = facts->struck ? json_copy(facts->struck) : json_object();
    size_t i;
    json_t *program;
    json_array_foreach (programs, i, program) {
        const char *name = json_string_value(program);
        bool is_group = strchr(name, ' ') && !text_is(name, THE_SERVER);
        if (is_group || json_object_get(told, name))
            continue;
        json_object_set_new(told, name, json_true());
        json_array_append_new(
            notes, json_sprintf("Part of a write is done %s %s, where no fault "
                                "struck in this run.",
                                text_is(name, THE_SERVER) ? "in the background by" : "in", name));
    }
}

static json_t *write_notes(const struct promises *promises, const struct facts *facts)
{
    json_t *notes = json_array();

    if (facts->forgets)
        json_array_append_new(notes, json_string("The server lives in memory: a restart loses its "
                                                 "data and its keys, so it was not killed."));
    /* Also if the target says so, since `init` writes there whatever it has timed. */
    if (facts_lease_is_retention(promises, facts))
        json_array_append_new(notes,
                              json_string("A claim lasts as long as its key, so after a crash "
                                          "a write is blocked until its key expires."));
    if (facts->shares_store && !promises->is_attached)
        json_array_append_new(notes,
                              json_string("A write reaches outside {{dir}} and the services that "
                                          "idemrig started, so one world ran at a time."));
    note_unstruck(facts, notes);
    const char *address;
    json_t *note;
    json_object_foreach (facts->refusals, address, note)
        json_array_append(notes, note);
    return notes;
}

json_t *learned_from_facts(const struct promises *promises, const struct facts *facts)
{
    struct bounds kept =
        promises->retention.kind == BOUNDS_UNKNOWN ? facts->retention : promises->retention;
    return json_pack("{so*so*so*so*sO*so}", "lease", describe_lease(facts), "retention",
                     describe_span(facts->retention, "over a year"), "retention_ms",
                     kept.kind == BOUNDS_FINITE ? json_integer(kept.most_ms) : NULL, "steps",
                     describe_steps(facts), "unobserved", facts->unobserved, "notes",
                     write_notes(promises, facts));
}
