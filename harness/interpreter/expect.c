#include "harness/interpreter/expect.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/judge/hints.h"
#include "harness/trial/editors.h"
#include "harness/trial/near_misses.h"
#include "harness/trial/server_errors.h"

#include <stdlib.h>
#include <string.h>

/* More than a clock drifts between two requests, and less than an hour in seconds. */
enum { LEAST_GROWTH = 1000 };

#define MEANING(name) (1U << MEANS_##name)

static const struct {
    unsigned meanings;
    const char *words;
} endings[ENDINGS] = {
    [ENDS_SUCCESS] = {MEANING(SUCCESS), "succeed"},
    [ENDS_RUNS] = {MEANING(SUCCESS), "run"},
    [ENDS_REPLAY] = {MEANING(SUCCESS), "be replayed"},
    [ENDS_OWN] = {MEANING(SUCCESS), "get an answer of its own"},
    [ENDS_SETTLED] = {MEANING(SUCCESS) | MEANING(IN_FLIGHT), "run or be replayed"},
    [ENDS_IN_FLIGHT] = {MEANING(IN_FLIGHT), "be told in flight"},
    [ENDS_REUSED] = {MEANING(REUSED), "be refused as reuse"},
    [ENDS_INVALID] = {MEANING(REFUSED), "be refused as invalid"},
    [ENDS_REFUSED] = {MEANING(REFUSED) | MEANING(REUSED), "be refused"},
    [ENDS_TURNED_AWAY] = {MEANING(IN_FLIGHT) | MEANING(REFUSED) | MEANING(REUSED) |
                              MEANING(RETRYABLE) | MEANING(ERROR),
                          "be turned away"},
    [ENDS_ERROR] = {MEANING(RETRYABLE) | MEANING(ERROR) | MEANING(NOTHING), "fail retryably"},
    [ENDS_DROPPED] = {MEANING(NOTHING), "be cut off"},
    [ENDS_WAITS] = {MEANING(PENDING), "wait"},
    [ENDS_UNKNOWN] = {~MEANING(PENDING), "be told that its outcome is unknown"},
    [ENDS_ALIKE] = {MEANING(SUCCESS), "get the same bytes as a write without a key"},
    [ENDS_INTACT] = {MEANING(SUCCESS), "keep the bytes that are not text"},
    [ENDS_ANYTHING] = {~0U, "end"},
};

static bool is_text(const struct buffer *body)
{
    json_auto_t *text = json_stringn(buffer_text(body), body->size);
    return text;
}

/* Decoding bytes as UTF-8 puts U+FFFD for each that does not fit, whatever else they hold. */
static bool was_decoded(const struct buffer *body, const struct buffer *model)
{
    static const char replacement[] = "\uFFFD";
    return !is_text(model) && is_text(body) &&
           memmem(buffer_text(body), body->size, replacement, strlen(replacement));
}

static bool is_outcome(const struct trial *trial, const struct action *action,
                       const struct attempt *attempt, enum ending ending)
{
    const struct executor *executor = trial->executor;
    if (!set_has(endings[ending].meanings, attempt->meaning))
        return false;
    switch (ending) {
    case ENDS_RUNS:
        return attempt->new_effects != 0;
    case ENDS_REPLAY:
        return attempt->new_effects <= 0;
    case ENDS_OWN:
        return attempt->new_effects > 0 ||
               !history_find_echo(&trial->history, executor->settings, attempt);
    case ENDS_UNKNOWN:
        return editors_say_unknown(executor->settings, &attempt->exchange->answer);
    case ENDS_ALIKE: {
        const struct attempt *model = history_find_attempt(&trial->history, action->expects.like);
        return model && answers_are_same(executor->settings, &model->exchange->answer,
                                         &attempt->exchange->answer);
    }
    case ENDS_INTACT: {
        const struct attempt *model = history_find_attempt(&trial->history, action->expects.like);
        return model &&
               !was_decoded(&attempt->exchange->answer.body, &model->exchange->answer.body);
    }
    case ENDS_SETTLED:
        return attempt->meaning == MEANS_SUCCESS || executor->promises.lease.kind == BOUNDS_ENDLESS;
    default:
        return true;
    }
}

bool outcome_is_among(const struct trial *trial, const struct action *action,
                      const struct attempt *attempt, unsigned listed)
{
    for (enum ending i = 0; i < ENDINGS; i++)
        if (set_has(listed, i) && is_outcome(trial, action, attempt, i))
            return true;
    return false;
}

static char *describe_wanted(unsigned listed)
{
    struct buffer text = {0};
    for (enum ending i = 0; i < ENDINGS; i++)
        if (set_has(listed, i))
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

/* A profile's statuses say nothing of a command, so until the target does, any failure will do. */
static bool may_be_worded_freely(const struct trial *trial, const struct attempt *attempt,
                                 const char *class)
{
    return attempt->exchange->answer.is_command && attempt->meaning != MEANS_SUCCESS &&
           !dialect_speaks_of_commands(trial->executor->settings, class);
}

static bool is_excused(const struct trial *trial, unsigned wanted, const struct attempt *attempt)
{
    if (set_has(wanted, ENDS_REUSED) && may_be_worded_freely(trial, attempt, "reused"))
        return true;
    return set_has(wanted, ENDS_IN_FLIGHT) &&
           (attempt->meaning == MEANS_RETRYABLE ||
            may_be_worded_freely(trial, attempt, "in_flight") ||
            (meaning_is_definite_refusal(attempt->meaning) && lost_the_key(trial, attempt)));
}

/*
 * The dialect's class that the server seems to have meant, having safely turned the request away.
 */
static const char *class_meant(unsigned wanted, const struct attempt *attempt)
{
    if (attempt->meaning == MEANS_SUCCESS)
        return NULL;
    if (set_has(wanted, ENDS_REUSED))
        return "reused";
    return set_has(wanted, ENDS_IN_FLIGHT) ? "in_flight" : NULL;
}

static void report_dialect(struct trial *trial, const struct attempt *attempt, const char *class)
{
    char *seen = describe_seen(attempt);
    char *proper = dialect_describe(trial->executor->settings, class);
    facts_note_wording(&trial->executor->facts, class, &attempt->exchange->answer);
    struct finding *finding = findings_add(
        &trial->findings, RULE_DIALECT, class, attempt->line, SYMPTOM_WORDING,
        "%s %s; the profile says %s",
        text_is(class, "reused") ? "another request under a used key" : "a duplicate in flight",
        seen, *proper ? proper : "nothing of it");
    if (finding) {
        finding->advice = hint_to_declare(class, &attempt->exchange->answer);
        finding->attempt = attempt;
        finding->log = trial_quote_log_of_error(trial, attempt);
    }
    free(proper);
    free(seen);
}

static char *describe_unlike(const struct trial *trial, const struct attempt *model,
                             const struct attempt *attempt)
{
    char *contrast = answers_contrast(trial->executor->settings, &model->exchange->answer,
                                      &attempt->exchange->answer);
    char *text = text_format("they got %s", contrast);
    free(contrast);
    return text;
}

static bool report_unmet(struct trial *trial, const struct action *action,
                         const struct attempt *attempt)
{
    const char *name = attempt->name ? attempt->name : "a duplicate";
    enum rule rule = action->expects.rule;
    char *wanted = describe_wanted(action->expects.expect);
    const struct attempt *model = history_find_attempt(&trial->history, action->expects.like);
    bool compares =
        set_has(action->expects.expect, ENDS_ALIKE) || set_has(action->expects.expect, ENDS_INTACT);
    char *seen =
        model && compares ? describe_unlike(trial, model, attempt) : describe_seen(attempt);
    /* Nothing follows about keys from such an answer. */
    if (attempt->meaning == MEANS_NOTHING || attempt->meaning == MEANS_RETRYABLE) {
        trial->executor->was_misanswered |= !trial->broke_calls;
        trial_give_up_on_answer(trial, attempt, "%s should %s, but %s", name, wanted, seen);
    } else {
        struct finding *finding = findings_add(
            &trial->findings, rule, near_miss_field(attempt->operation->edit), attempt->line,
            SYMPTOM_WRONG_OUTCOME, "%s should %s, but %s", name, wanted, seen);
        if (finding) {
            finding->attempt = attempt;
            finding->wanted = endings_to_json(action->expects.expect);
            finding->rests_on_clock =
                trial->jumped && rule == RULE_RECOVERS && attempt->meaning != MEANS_ERROR;
            finding->advice = hint_to_ignore_field(finding->about);
            finding->log = trial_quote_log_of_error(trial, attempt);
        }
        expectations_note(&trial->expectations, action->line, "expect", false);
        trial_stop(trial, TRIAL_DONE, "an expectation was not met");
    }
    free(seen);
    free(wanted);
    return false;
}

static bool meet_expectation(struct trial *trial, const struct action *action,
                             const struct attempt *attempt)
{
    unsigned wanted = action->expects.expect;
    if (!wanted || set_has(wanted, ENDS_ANYTHING))
        return true;
    if (outcome_is_among(trial, action, attempt, wanted) || is_excused(trial, wanted, attempt))
        return expectations_note(&trial->expectations, action->line, "expect", true);
    const char *class = class_meant(wanted, attempt);
    if (!class || attempt->meaning == MEANS_NOTHING || attempt->meaning == MEANS_RETRYABLE)
        return report_unmet(trial, action, attempt);
    report_dialect(trial, attempt, class);
    expectations_note(&trial->expectations, action->line, "expect", false);
    return true;
}

static bool is_unmet(const struct trial *trial, const struct action *action, unsigned listed,
                     const struct attempt *attempt)
{
    return listed && !outcome_is_among(trial, action, attempt, listed);
}

/* An action that states nothing is there to set the scene, which needs it to succeed. */
static bool sets_scene(const struct action *action)
{
    return !action->expects.expect && !action->expects.given && !action->expects.counts &&
           action->verb == VERB_SEND && !action->takes_turn;
}

static bool give_up_on_scene(struct trial *trial, const struct attempt *attempt)
{
    char *seen = describe_seen(attempt);
    const char *route = attempt->operation->route;
    if (text_is(route, "write"))
        route = member_text_or(trial->executor->settings, "write_name", route);
    trial->executor->was_misanswered |= !trial->broke_calls;
    trial_give_up_on_answer(trial, attempt, "`%s` %s", route, seen);
    free(seen);
    return false;
}

static const char *header_of(const struct attempt *attempt, const char *name)
{
    return answer_header(&attempt->exchange->answer, name);
}

static void expect_marker(struct trial *trial, const struct action *action,
                          const struct attempt *attempt)
{
    const json_t *marker = json_object_get(trial->executor->settings, "replay_marker");
    const char *name = member_text(marker, "header");
    bool wanted = action->expects.marked;
    if (!marker || attempt->exchange->answer.is_command ||
        (wanted && member_flag(marker, "optional")))
        return;
    bool is_marked = text_is(header_of(attempt, name), member_text(marker, "value"));
    if (!expectations_note(&trial->expectations, action->line, "marked", is_marked == wanted))
        findings_add(&trial->findings, RULE_DIALECT, "replay_marker", attempt->line,
                     wanted ? SYMPTOM_UNMARKED : SYMPTOM_MARKED, "%s `%s: %s`",
                     wanted ? "a replay lacks" : "a first answer carries", name,
                     member_text(marker, "value"));
}

static bool expect_kept(struct trial *trial, const struct attempt *first,
                        const struct attempt *replay, const char *name)
{
    const char *given = header_of(replay, name);
    if (text_is(given, header_of(first, name)))
        return true;
    findings_add(&trial->findings, RULE_SAME_ANSWER, name, replay->line, SYMPTOM_HEADER_LOST,
                 "the replay %s %s", given ? "has another" : "lost its", name);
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
            findings_add(&trial->findings, RULE_SAME_ANSWER, name, replay->line,
                         SYMPTOM_HEADER_STALE, "the replay carries the first answer's %s", name);
            return false;
        }
    }
    return true;
}

static bool expect_headers(struct trial *trial, const struct action *action,
                           const struct attempt *attempt)
{
    const struct attempt *first = history_first_success(&trial->history, attempt->operation);
    if (attempt->meaning != MEANS_SUCCESS)
        return true;
    if (attempt->is_odd_replay && !answer_is_ok(&attempt->exchange->answer))
        return !action->expects.keeps ||
               trial_give_up(trial, CODE_BLOCKED, NULL, "replay did not pass");
    if (action->expects.checks_marker)
        expect_marker(trial, action, attempt);

    size_t named = 0;
    size_t present = 0;
    static const char *const clauses[] = {"keeps", "renews"};
    for (size_t c = 0; c < 2; c++) {
        size_t i;
        json_t *name;
        json_array_foreach (c ? action->expects.renews : action->expects.keeps, i, name) {
            named++;
            if (!header_of(first, json_string_value(name)))
                continue;
            present++;
            bool is_met =
                (c ? expect_renewed : expect_kept)(trial, first, attempt, json_string_value(name));
            expectations_note(&trial->expectations, action->line, clauses[c], is_met);
        }
    }
    return !named || present ||
           trial_give_up(trial, CODE_OTHER_DESIGN, NULL, "%s", action->expects.because);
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

static void expect_member(struct trial *trial, const struct action *action,
                          const struct attempt *attempt)
{
    const char *setting = action->expects.reads;
    enum rule rule = action->expects.rule;
    bool grows = action->expects.more_than;
    const struct attempt *other = history_find_attempt(
        &trial->history, grows ? action->expects.more_than : action->expects.same_as);
    json_t *now = read_member(trial, attempt, setting);
    json_t *before = other ? read_member(trial, other, setting) : NULL;
    bool differs = now && before &&
                   (grows ? json_number_value(now) < json_number_value(before) + LEAST_GROWTH
                          : !json_equal(now, before));
    const struct attempt *lacking = !now ? attempt : before ? NULL : other;
    expectations_note(&trial->expectations, action->line, "reads", !lacking && !differs);
    if (lacking) {
        findings_add(&trial->findings, rule, setting, lacking->line, SYMPTOM_WRONG_VALUE,
                     "%s's answer gives no %s", lacking->name, setting);
    } else if (differs) {
        char *first = json_to_text(before);
        char *second = json_to_text(now);
        findings_add(&trial->findings, rule, setting, attempt->line, SYMPTOM_WRONG_VALUE,
                     "the %s was \"%s\" for %s, and \"%s\" for %s", setting, first, other->name,
                     second, attempt->name);
        free(first);
        free(second);
    }
    json_decref(before);
    json_decref(now);
}

void expect_words(struct trial *trial, const struct action *action, const char *speaker,
                  const struct answer *answer, size_t line)
{
    const char *pattern = action->expects.says;
    if (!pattern || expectations_note(&trial->expectations, action->line, "says",
                                      answer_matches(answer, pattern)))
        return;
    char *seen = answer_describe(answer);
    findings_add(&trial->findings, action->expects.rule, NULL, line, SYMPTOM_WRONG_WORDS,
                 "%s got %s, with no match for \"%s\"", speaker, seen, pattern);
    free(seen);
}

bool expect_details(struct trial *trial, const struct action *action, const struct attempt *attempt)
{
    if (attempt->meaning != MEANS_NOTHING && attempt->meaning != MEANS_PENDING)
        expect_words(trial, action, attempt->name ? attempt->name : "a duplicate",
                     &attempt->exchange->answer, attempt->line);
    else if (action->expects.says)
        return trial_give_up(trial, CODE_NOT_REACHED, NULL, "`says` has no answer to read");
    if (action->expects.reads)
        expect_member(trial, action, attempt);
    return expect_headers(trial, action, attempt);
}

bool expect_outcome(struct trial *trial, const struct action *action, const struct attempt *attempt,
                    bool any_counts)
{
    const char *because = action->expects.because;
    if (trial->state != TRIAL_RUNNING)
        return false; /* one answer of a burst could not be read, or crashed the server */
    if (sets_scene(action) && attempt->meaning != MEANS_SUCCESS)
        return give_up_on_scene(trial, attempt);
    if (!meet_expectation(trial, action, attempt))
        return false;
    if (is_unmet(trial, action, action->expects.given, attempt))
        return because ? trial_give_up(trial, CODE_OTHER_DESIGN, NULL, "%s", because)
                       : give_up_on_scene(trial, attempt);
    if (!any_counts && is_unmet(trial, action, action->expects.counts, attempt))
        return trial_stop(trial, TRIAL_UNCOUNTED, "%s", because);
    if (outcome_is_among(trial, action, attempt, action->expects.done))
        return trial_stop(trial, TRIAL_DONE, "it has seen enough");
    return expect_details(trial, action, attempt);
}
