/* What a scenario's step says of an answer's headers and members. */
#include "harness/engine/expect.h"

#include "harness/base/json.h"

#include <stdlib.h>

/* More than a clock drifts between two requests, and less than an hour in seconds. */
enum { LEAST_GROWTH = 1000 };

static const char *header_of(const struct attempt *attempt, const char *name)
{
    return answer_header(&attempt->exchange->answer, name);
}

static void expect_marker(struct trial *trial, const json_t *step, const struct attempt *attempt)
{
    const json_t *marker = json_object_get(trial->executor->settings, "replay_marker");
    const char *name = member_text(marker, "header");
    bool wanted = member_flag(step, "marked");
    if (!marker || (wanted && member_flag(marker, "optional")))
        return;
    bool is_marked = text_is(header_of(attempt, name), member_text(marker, "value"));
    if (!expectations_note(&trial->expectations, step, "marked", is_marked == wanted))
        findings_add(&trial->findings, "dialect", "replay_marker", attempt->line,
                     wanted ? "not marked" : "marked", "%s `%s: %s`",
                     wanted ? "a replay lacks" : "a first answer carries", name,
                     member_text(marker, "value"));
}

static bool expect_kept(struct trial *trial, const struct attempt *first,
                        const struct attempt *replay, const char *name)
{
    const char *given = header_of(replay, name);
    if (text_is(given, header_of(first, name)))
        return true;
    findings_add(&trial->findings, "same-answer", name, replay->line,
                 "not the first answer's headers", "the replay %s %s",
                 given ? "has another" : "lost its", name);
    return false;
}

/* A header is stale only if a fresh answer would have had another: some cookies never change. */
static bool expect_renewed(struct trial *trial, const struct attempt *first,
                           const struct attempt *replay, const char *name)
{
    const char *old = header_of(first, name);
    list_foreach (struct attempt, other, &trial->history.attempts) {
        if (other->operation != first->operation && other->meaning == MEANS_SUCCESS &&
            text_is(old, header_of(replay, name)) && !text_is(old, header_of(other, name))) {
            findings_add(&trial->findings, "same-answer", name, replay->line, "stale",
                         "the replay carries the first answer's %s", name);
            return false;
        }
    }
    return true;
}

static bool expect_headers(struct trial *trial, const json_t *step, const struct attempt *attempt)
{
    const struct attempt *first = history_first_success(&trial->history, attempt->operation);
    if (attempt->meaning != MEANS_SUCCESS)
        return true;
    if (attempt->is_odd_replay && !answer_is_ok(&attempt->exchange->answer))
        return !json_object_get(step, "keeps") ||
               trial_give_up(trial, CODE_BLOCKED, NULL, "replay did not pass");
    if (json_object_get(step, "marked"))
        expect_marker(trial, step, attempt);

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
            bool is_met =
                (c ? expect_renewed : expect_kept)(trial, first, attempt, json_string_value(name));
            expectations_note(&trial->expectations, step, clauses[c], is_met);
        }
    }
    return !named || present ||
           trial_give_up(trial, CODE_OTHER_DESIGN, NULL, "%s", member_text(step, "because"));
}

/* The member that a setting such as `age` points to, as a new reference; or NULL. */
static json_t *read_member(const struct trial *trial, const struct attempt *attempt,
                           const char *setting)
{
    const json_t *settings = trial->executor->settings;
    const char *own = member_text(json_object_get(settings, attempt->operation->route), setting);
    json_t *body = answer_json(&attempt->exchange->answer);
    json_t *value = json_incref(json_at(body, own ? own : member_text(settings, setting)));
    json_decref(body);
    return value;
}

static void expect_member(struct trial *trial, const json_t *step, const struct attempt *attempt)
{
    const char *setting = member_text(step, "reads");
    const char *rule = member_text(step, "rule");
    bool grows = member_text(step, "more_than");
    const struct attempt *other =
        history_find_attempt(&trial->history, member_text(step, grows ? "more_than" : "same_as"));
    json_t *now = read_member(trial, attempt, setting);
    json_t *before = other ? read_member(trial, other, setting) : NULL;
    bool differs = now && before &&
                   (grows ? json_number_value(now) < json_number_value(before) + LEAST_GROWTH
                          : !json_equal(now, before));
    const struct attempt *lacking = !now ? attempt : before ? NULL : other;
    expectations_note(&trial->expectations, step, "reads", !lacking && !differs);
    if (lacking) {
        findings_add(&trial->findings, rule, setting, lacking->line, NULL,
                     "%s's answer gives no %s", lacking->name, setting);
    } else if (differs) {
        char *first = json_to_text(before);
        char *second = json_to_text(now);
        findings_add(&trial->findings, rule, setting, attempt->line, NULL,
                     "the %s was \"%s\" for %s, and \"%s\" for %s", setting, first, other->name,
                     second, attempt->name);
        free(first);
        free(second);
    }
    json_decref(before);
    json_decref(now);
}

void expect_words(struct trial *trial, const json_t *step, const char *speaker,
                  const struct answer *answer, size_t line)
{
    const char *pattern = member_text(step, "says");
    if (!pattern ||
        expectations_note(&trial->expectations, step, "says", answer_matches(answer, pattern)))
        return;
    char *seen = answer_describe(answer);
    findings_add(&trial->findings, member_text(step, "rule"), NULL, line, NULL,
                 "%s got %s, with no match for \"%s\"", speaker, seen, pattern);
    free(seen);
}

bool expect_details(struct trial *trial, const json_t *step, const struct attempt *attempt)
{
    if (attempt->meaning != MEANS_NOTHING && attempt->meaning != MEANS_PENDING)
        expect_words(trial, step, attempt->name ? attempt->name : "a duplicate",
                     &attempt->exchange->answer, attempt->line);
    else if (member_text(step, "says"))
        return trial_give_up(trial, CODE_NOT_REACHED, NULL, "`says` has no answer to read");
    if (member_text(step, "reads"))
        expect_member(trial, step, attempt);
    return expect_headers(trial, step, attempt);
}
