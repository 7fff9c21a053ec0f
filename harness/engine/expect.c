#include "harness/engine/expect.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/engine/advice.h"
#include "harness/engine/editors.h"

#include <stdlib.h>

#define MEANING(name) (1U << MEANS_##name)

static const struct ending {
    const char *name;
    unsigned meanings;
    const char *words;
} endings[] = {
    {"success", MEANING(SUCCESS), "succeed"},
    {"runs", MEANING(SUCCESS), "run"},
    {"replay", MEANING(SUCCESS), "be replayed"},
    {"own", MEANING(SUCCESS), "get an answer of its own"},
    {"settled", MEANING(SUCCESS) | MEANING(IN_FLIGHT), "run or be replayed"},
    {"in-flight", MEANING(IN_FLIGHT), "be told in flight"},
    {"reused", MEANING(REUSED), "be refused as reuse"},
    {"invalid", MEANING(REFUSED), "be refused as invalid"},
    {"refused", MEANING(REFUSED) | MEANING(REUSED), "be refused"},
    {"turned-away",
     MEANING(IN_FLIGHT) | MEANING(REFUSED) | MEANING(REUSED) | MEANING(RETRYABLE) | MEANING(ERROR),
     "be turned away"},
    {"error", MEANING(RETRYABLE) | MEANING(ERROR) | MEANING(NOTHING), "fail retryably"},
    {"dropped", MEANING(NOTHING), "be cut off"},
    {"waits", MEANING(PENDING), "wait"},
    {"unknown", ~MEANING(PENDING), "be told that its outcome is unknown"},
    {"anything", ~0U, "end"},
};

static bool is_outcome(const struct trial *trial, const struct attempt *attempt,
                       const struct ending *ending)
{
    const json_t *settings = trial->executor->settings;
    if (!(ending->meanings & 1U << attempt->meaning))
        return false;
    if (text_is(ending->name, "runs"))
        return attempt->new_effects != 0;
    if (text_is(ending->name, "replay"))
        return attempt->new_effects <= 0;
    if (text_is(ending->name, "own"))
        return attempt->new_effects > 0 || !history_find_echo(&trial->history, settings, attempt);
    if (text_is(ending->name, "unknown"))
        return editors_say_unknown(settings, &attempt->exchange->answer);
    if (text_is(ending->name, "settled"))
        return attempt->meaning == MEANS_SUCCESS || member_is(settings, "lease", "none");
    return true;
}

bool outcome_is_among(const struct trial *trial, const struct attempt *attempt,
                      const json_t *listed)
{
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (json_has_text(listed, endings[i].name) && is_outcome(trial, attempt, &endings[i]))
            return true;
    return false;
}

static char *describe_wanted(const json_t *listed)
{
    struct buffer text = {0};
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (json_has_text(listed, endings[i].name))
            buffer_printf(&text, "%s%s", text.size ? " or " : "", endings[i].words);
    return buffer_take(&text);
}

static char *describe_seen(const struct attempt *attempt)
{
    if (attempt->meaning == MEANS_SUCCESS && attempt->new_effects != UNCOUNTED)
        return text_copy(attempt->new_effects ? "ran" : "had no effect");
    char *answer = answer_describe(&attempt->exchange->answer);
    char *text = text_format("got %s", answer);
    free(answer);
    return text;
}

/* A different request may have won the key, and then it is ours that reuses it. */
static bool lost_the_key(const struct trial *trial, const struct attempt *attempt)
{
    list_foreach (struct operation, other, &trial->history.operations)
        if (other != attempt->operation && !other->ended &&
            operations_share_key(other, attempt->operation) &&
            history_first_success(&trial->history, other))
            return true;
    return false;
}

static bool is_excused(const struct trial *trial, const json_t *wanted,
                       const struct attempt *attempt)
{
    return json_has_text(wanted, "in-flight") &&
           (attempt->meaning == MEANS_RETRYABLE ||
            (meaning_is_definite_refusal(attempt->meaning) && lost_the_key(trial, attempt)));
}

/* The dialect's class that the server seems to have meant, having safely turned the request away.
 */
static const char *class_meant(const json_t *wanted, const struct attempt *attempt)
{
    if (attempt->meaning == MEANS_SUCCESS)
        return NULL;
    if (json_has_text(wanted, "reused"))
        return "reused";
    return json_has_text(wanted, "in-flight") ? "in_flight" : NULL;
}

static void report_dialect(struct trial *trial, const struct attempt *attempt, const char *class)
{
    char *seen = describe_seen(attempt);
    char *proper = dialect_describe(trial->executor->settings, class);
    struct finding *finding = findings_add(
        &trial->findings, "dialect", class, attempt->line, "not the profile's answer",
        "%s %s; the profile says %s",
        text_is(class, "reused") ? "another request under a used key" : "a duplicate in flight",
        seen, *proper ? proper : "nothing of it");
    if (finding) {
        finding->remedy = class;
        finding->status = attempt->exchange->answer.status;
    }
    free(proper);
    free(seen);
}

/* For an answer from which nothing follows about keys, such as none at all. */
static bool give_up_on_answer(struct trial *trial, const char *advice, const struct error *seen)
{
    trial->executor->was_misanswered |= !trial->broke_calls;
    return trial_give_up(trial, CODE_UNEXPECTED_ANSWER, advice, "%s", seen->text);
}

static bool report_unmet(struct trial *trial, const json_t *step, const struct attempt *attempt)
{
    const char *name = attempt->name ? attempt->name : "a duplicate";
    const char *rule = member_text(step, "rule");
    char *wanted = describe_wanted(json_object_get(step, "expect"));
    char *seen = describe_seen(attempt);
    if (attempt->meaning == MEANS_NOTHING || attempt->meaning == MEANS_RETRYABLE) {
        struct error error;
        error_set(&error, "%s should %s, but %s", name, wanted, seen);
        give_up_on_answer(
            trial, attempt->meaning == MEANS_RETRYABLE ? advice_for("before_each") : NULL, &error);
    } else {
        struct finding *finding = findings_add(&trial->findings, rule, NULL, attempt->line, NULL,
                                               "%s should %s, but %s", name, wanted, seen);
        if (finding)
            finding->rests_on_clock = trial->jumped && text_is(rule, "recovers");
        expectations_note(&trial->expectations, step, "expect", false);
        trial_stop(trial, TRIAL_DONE, "an expectation was not met");
    }
    free(seen);
    free(wanted);
    return false;
}

static bool meet_expectation(struct trial *trial, const json_t *step, const struct attempt *attempt)
{
    const json_t *wanted = json_object_get(step, "expect");
    if (!wanted || json_has_text(wanted, "anything"))
        return true;
    if (outcome_is_among(trial, attempt, wanted) || is_excused(trial, wanted, attempt))
        return expectations_note(&trial->expectations, step, "expect", true);
    const char *class = class_meant(wanted, attempt);
    if (!class || attempt->meaning == MEANS_NOTHING || attempt->meaning == MEANS_RETRYABLE)
        return report_unmet(trial, step, attempt);
    report_dialect(trial, attempt, class);
    expectations_note(&trial->expectations, step, "expect", false);
    return true;
}

static bool is_unmet(const struct trial *trial, const json_t *step, const char *clause,
                     const struct attempt *attempt)
{
    const json_t *listed = json_object_get(step, clause);
    return listed && !outcome_is_among(trial, attempt, listed);
}

/* A step that states nothing is there to set the scene, which needs it to succeed. */
static bool sets_scene(const json_t *step)
{
    return !json_object_get(step, "expect") && !json_object_get(step, "given") &&
           !json_object_get(step, "counts") && json_object_get(step, "send");
}

bool expect_outcome(struct trial *trial, const json_t *step, const struct attempt *attempt,
                    bool any_counts)
{
    const char *because = member_text(step, "because");
    if (trial->state != TRIAL_RUNNING)
        return false; /* one answer of a burst could not be read, or crashed the server */
    if (sets_scene(step) && attempt->meaning != MEANS_SUCCESS) {
        struct error error;
        char *seen = describe_seen(attempt);
        error_set(&error, "`%s` %s", attempt->operation->route, seen);
        free(seen);
        bool may_be_wrong_write = text_is(attempt->operation->route, "write");
        return give_up_on_answer(trial, may_be_wrong_write ? advice_for("write") : NULL, &error);
    }
    if (!meet_expectation(trial, step, attempt))
        return false;
    if (is_unmet(trial, step, "given", attempt))
        return trial_give_up(trial, CODE_OTHER_DESIGN, NULL, "%s", because);
    if (!any_counts && is_unmet(trial, step, "counts", attempt))
        return trial_stop(trial, TRIAL_UNCOUNTED, "%s", because);
    if (outcome_is_among(trial, attempt, json_object_get(step, "done")))
        return trial_stop(trial, TRIAL_DONE, "it has seen enough");
    return expect_details(trial, step, attempt);
}
