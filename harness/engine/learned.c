#include "harness/engine/learned.h"

#include "harness/base/duration.h"
#include "harness/base/json.h"
#include "harness/base/text.h"
#include "harness/engine/facts.h"

static json_t *describe_span(const json_t *span, const char *endless)
{
    if (!json_is_object(span))
        return span ? json_string(endless) : NULL;
    int64_t least_ms = member_integer(span, "min");
    int64_t most_ms = member_integer(span, "max");
    if (!least_ms)
        return json_sprintf("under %s", duration_format(most_ms > 1000 ? most_ms : 1000).text);
    /* The rungs on either side of a round value lie a few seconds apart. */
    if (most_ms - least_ms <= 3000)
        return json_sprintf("about %s", duration_format((least_ms + most_ms) / 2).text);
    return json_sprintf("between %s and %s", duration_format(least_ms).text,
                        duration_format(most_ms).text);
}

static json_t *describe_steps(const json_t *facts)
{
    if (!member_flag(facts, "surveyed"))
        return NULL;
    json_t *steps = json_array();
    size_t i;
    json_t *step;
    json_array_foreach (json_object_get(facts, "path"), i, step)
        json_array_append_new(
            steps, json_pack("{sOsssb}", "name", json_object_get(step, "name"), "phase",
                             phase_name(phase_of(step)), "locked",
                             member_flag(step, "locked") || member_flag(step, "blocks")));
    return steps;
}

static json_t *write_notes(const json_t *settings, const json_t *facts)
{
    json_t *notes = json_array();
    bool attached = member_text(json_object_get(settings, "server"), "url");
    if (member_flag(facts, "forgets"))
        json_array_append_new(notes, json_string("The server lives in memory: a restart loses its "
                                                 "data and its keys, so it was not killed."));
    if (json_object_get(facts, "lease") && facts_lease_is_retention(settings, facts))
        json_array_append_new(notes,
                              json_string("A claim lasts as long as its key, so after a crash "
                                          "a write is blocked until its key expires."));
    if (member_flag(facts, "shares_store") && !attached)
        json_array_append_new(notes,
                              json_string("A write reaches outside {{dir}} and the services that "
                                          "idemrig started, so one world ran at a time."));
    const char *name;
    json_t *fact;
    json_object_foreach ((json_t *)facts, name, fact)
        if (text_starts(name, REFUSED_FACT))
            json_array_append(notes, fact);
    return notes;
}

json_t *learned_from_facts(const json_t *settings, const json_t *facts)
{
    return json_pack(
        "{so*so*so*sO*so}", "lease",
        describe_span(json_object_get(facts, "lease"), "none: a dead claim is never taken over"),
        "retention", describe_span(json_object_get(facts, "retention"), "over a year"), "steps",
        describe_steps(facts), "unobserved", json_object_get(facts, "unobserved"), "notes",
        write_notes(settings, facts));
}
