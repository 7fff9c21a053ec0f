/* What a scenario's step says of a replay's headers. */
#include "harness/engine/expect.h"

#include "harness/base/json.h"

static const char *header_of(const struct attempt *attempt, const char *name)
{
    return answer_header(&attempt->exchange->answer, name);
}

static void expect_marker(struct trial *trial, const struct attempt *attempt, bool wanted)
{
    const json_t *marker = json_object_get(trial->rig->settings, "replay_marker");
    const char *name = member_text(marker, "header");
    if (!marker || text_is(header_of(attempt, name), member_text(marker, "value")) == wanted)
        return;
    findings_add(&trial->findings, "dialect", attempt->line, wanted ? "not marked" : "marked",
                 "%s `%s: %s`", wanted ? "a replay lacks" : "a first answer carries", name,
                 member_text(marker, "value"));
}

static void expect_kept(struct trial *trial, const struct attempt *first,
                        const struct attempt *replay, const char *name)
{
    const char *given = header_of(replay, name);
    if (!text_is(given, header_of(first, name)))
        findings_add(&trial->findings, "same-answer", replay->line,
                     "not the first answer's headers", "the replay %s %s",
                     given ? "has another" : "lost its", name);
}

/* A header is stale only if a fresh answer would have had another: some cookies never change. */
static void expect_renewed(struct trial *trial, const struct attempt *first,
                           const struct attempt *replay, const char *name)
{
    const char *old = header_of(first, name);
    list_foreach (struct attempt, other, &trial->history.attempts)
        if (other->operation != first->operation && other->meaning == MEANS_SUCCESS &&
            text_is(old, header_of(replay, name)) && !text_is(old, header_of(other, name)))
            findings_add(&trial->findings, "same-answer", replay->line, "stale",
                         "the replay carries the first answer's %s", name);
}

bool expect_headers(struct trial *trial, const json_t *step, const struct attempt *attempt)
{
    const struct attempt *first = history_first_success(&trial->history, attempt->operation);
    if (attempt->meaning != MEANS_SUCCESS)
        return true;
    if (json_object_get(step, "marked"))
        expect_marker(trial, attempt, member_flag(step, "marked"));

    size_t named = 0;
    size_t present = 0;
    static const char *const clauses[] = {"keeps", "renews"};
    for (size_t c = 0; c < 2; c++) {
        size_t i;
        json_t *name;
        json_array_foreach (json_object_get(step, clauses[c]), i, name) {
            named++;
            if (!header_of(first, json_string_value(name)))
                continue;
            present++;
            (c ? expect_renewed : expect_kept)(trial, first, attempt, json_string_value(name));
        }
    }
    return !named || present ||
           trial_stop(trial, TRIAL_INAPPLICABLE, "%s", member_text(step, "because"));
}
