/* The rules on effects and answers. */
#include "harness/judge/rules.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/judge/hints.h"

#include <stdarg.h>
#include <stdlib.h>

static bool is_reported(const struct list *findings, enum rule rule, const char *about)
{
    list_foreach (struct finding, earlier, findings)
        if (earlier->rule == rule && (!about || text_is(earlier->about, about)))
            return true;
    return false;
}

struct finding *findings_add(struct list *findings, enum rule rule, const char *about, size_t line,
                             enum symptom symptom, const char *format, ...)
{
    if (is_reported(findings, rule, about))
        return NULL;
    va_list arguments;
    va_start(arguments, format);
    char *message = text_vformat(format, arguments);
    va_end(arguments);
    struct finding *finding = allocate(sizeof *finding);
    *finding = (struct finding){
        .rule = rule, .about = about, .message = message, .symptom = symptom, .line = line};
    list_append(findings, finding);
    return finding;
}

static void finding_free(void *item)
{
    struct finding *finding = item;
    free(finding->message);
    free(finding->log);
    free(finding->advice);
    json_decref(finding->wanted);
    json_decref(finding->evidence);
    free(finding);
}

void findings_append(struct list *findings, struct list *more)
{
    list_foreach (struct finding, finding, more) {
        if (is_reported(findings, finding->rule, finding->about))
            finding_free(finding);
        else
            list_append(findings, finding);
    }
    list_release(more, NULL);
}

bool findings_drop(struct list *findings, bool (*is_doubted)(const struct finding *))
{
    size_t count = findings->count;
    for (size_t i = count; i--;) {
        struct finding *finding = findings->items[i];
        if (is_doubted(finding)) {
            list_remove(findings, finding);
            finding_free(finding);
        }
    }
    return findings->count < count;
}

void findings_release(struct list *findings)
{
    list_release(findings, finding_free);
}

/* The name of an effect whose count lies in a range, or NULL. */
static const char *find_effect(json_t *effects, json_int_t least, json_int_t most)
{
    const char *name;
    json_t *count;
    json_object_foreach (effects, name, count)
        if (least <= json_integer_value(count) && json_integer_value(count) <= most)
            return name;
    return NULL;
}

static void judge_at_most_once(const struct history *history, struct list *findings)
{
    const char *name;
    json_t *number;
    list_foreach (struct count, count, &history->counts) {
        bool named = json_object_size(count->effects) > 1;
        json_object_foreach (count->effects, name, number) {
            if (json_integer_value(number) > 1 && count->operation->deleted)
                findings_add(findings, RULE_AT_MOST_ONCE, name, count->line, SYMPTOM_CREATED_AGAIN,
                             "a retry created again what had been deleted");
            else if (json_integer_value(number) > 1)
                findings_add(findings, RULE_AT_MOST_ONCE, name, count->line, SYMPTOM_APPLIED_TWICE,
                             "one key, %d effects%s%s", (int)json_integer_value(number),
                             named ? " on " : "", named ? name : "");
        }
    }
}

/* A retry may make a lost write again, and so hide the loss from the last count. */
static void judge_lost_writes(const struct history *history, const struct count *earlier,
                              struct list *findings)
{
    const struct attempt *success = history_first_success(history, earlier->operation);
    const char *name;
    json_t *number;
    list_foreach (struct count, later, &history->counts) {
        if (later->operation != earlier->operation || later->at < earlier->at || !success ||
            success->answered > later->at)
            continue;
        json_object_foreach (later->effects, name, number)
            if (!json_integer_value(number) && member_integer(earlier->effects, name) > 0)
                findings_add(findings, RULE_SUCCESS_APPLIED, name, later->line, SYMPTOM_LOST,
                             "a write was answered %s, and was gone later",
                             answer_label(&success->exchange->answer).text);
    }
}

/* A key may be kept for longer than was promised, and then replays an answer, seen or lost. */
static bool may_be_old_answer(const struct history *history, const json_t *settings,
                              const struct attempt *success)
{
    for (const struct operation *old = success->operation->predecessor; old;
         old = old->predecessor) {
        const struct attempt *first = history_first_success(history, old);
        if (first ? answers_are_same(settings, &first->exchange->answer, &success->exchange->answer)
                  : effects_most(old->effects) != 0)
            return true;
    }
    return false;
}

const struct attempt *rules_find_unapplied(const struct history *history, const json_t *settings)
{
    list_foreach (struct operation, operation, &history->operations) {
        const struct attempt *success = history_first_success(history, operation);
        if (success && !operation->may_be_dropped && find_effect(operation->effects, 0, 0) &&
            !may_be_old_answer(history, settings, success))
            return success;
    }
    return NULL;
}

static const char *name_difference(const struct operation *one, const struct operation *other)
{
    if (one->tenant != other->tenant)
        return "tenant";
    if (!json_equal(one->key, other->key))
        return one->key || other->key ? "key" : "request";
    return text_is(one->route, other->route) ? NULL : "route";
}

static void judge_success_applied(const struct history *history, const json_t *settings,
                                  struct list *findings)
{
    const struct attempt *success = rules_find_unapplied(history, settings);
    if (!success)
        return;
    json_t *effects = success->operation->effects;
    const struct attempt *echo = history_find_echo(history, settings, success);
    const char *other = echo ? name_difference(success->operation, echo->operation) : NULL;
    struct answer_label status = answer_label(&success->exchange->answer);
    if (other)
        findings_add(findings, RULE_ISOLATED, NULL, success->line, SYMPTOM_ANOTHERS_ANSWER,
                     "one %s got another's answer", other);
    const char *name;
    json_t *number;
    json_object_foreach (effects, name, number) {
        if (!json_integer_value(number) && json_object_size(effects) > 1)
            findings_add(findings, RULE_SUCCESS_APPLIED, name, success->line, SYMPTOM_NEVER_APPLIED,
                         "answered %s, with no effect on %s", status.text, name);
        else if (!json_integer_value(number))
            findings_add(findings, RULE_SUCCESS_APPLIED, name, success->line, SYMPTOM_NEVER_APPLIED,
                         "%s %s, but was never applied",
                         echo ? "a write got another's" : "a write was answered", status.text);
    }
}

static void judge_refusal_unapplied(const struct history *history,
                                    const struct operation *operation, struct list *findings)
{
    const struct attempt *last = NULL;
    list_foreach (struct attempt, attempt, &history->attempts) {
        if (attempt->operation != operation)
            continue;
        if (!meaning_is_definite_refusal(attempt->meaning))
            return;
        last = attempt;
    }
    const char *name;
    json_t *number;
    json_object_foreach (operation->effects, name, number)
        if (last && json_integer_value(number) > 0)
            findings_add(findings, RULE_REFUSAL_UNAPPLIED, name, last->line,
                         SYMPTOM_REFUSED_YET_APPLIED,
                         "a write was refused with %s, but was applied",
                         answer_label(&last->exchange->answer).text);
}

/* A key that is kept for longer than was promised may be forgotten between any two retries. */
static const struct attempt *first_binding_success(const struct history *history,
                                                   const json_t *settings,
                                                   const struct attempt *attempt)
{
    const struct attempt *first = history_first_success(history, attempt->operation);
    if (!first || first->new_effects != 0 || !may_be_old_answer(history, settings, first))
        return first;
    list_foreach (const struct attempt, rerun, &history->attempts)
        if (rerun->operation == attempt->operation && rerun->new_effects > 0 &&
            rerun->answered <= attempt->answered)
            return rerun;
    return first;
}

static void judge_same_answer(const struct history *history, const json_t *settings,
                              const struct attempt *attempt, struct list *findings)
{
    const struct attempt *first = first_binding_success(history, settings, attempt);
    if (!first || first == attempt || first->is_odd_replay || attempt->is_odd_replay)
        return;
    const struct answer *kept = &first->exchange->answer;
    const struct answer *given = &attempt->exchange->answer;
    bool may_refuse = attempt->is_variant || first->is_variant || attempt->operation->deleted;
    bool differs = attempt->meaning == MEANS_SUCCESS && !answers_are_same(settings, kept, given);
    bool refused = meaning_is_definite_refusal(attempt->meaning) && !may_refuse &&
                   attempt->sent > first->answered;
    if (!differs && !refused)
        return;
    char *contrast = answers_contrast(settings, kept, given);
    const char *part = kept->status == given->status ? "body" : "status";
    struct finding *finding = findings_add(findings, RULE_SAME_ANSWER, part, attempt->line,
                                           SYMPTOM_CHANGED_ANSWER, "one request got %s", contrast);
    if (finding && differs && attempt->new_effects == 0 && !attempt->held && !first->held)
        finding->advice = hint_to_ignore(settings, kept, given);
    free(contrast);
}

void rules_judge(const struct history *history, const struct terms *terms, struct list *findings)
{
    judge_at_most_once(history, findings);
    list_foreach (struct count, count, &history->counts)
        judge_lost_writes(history, count, findings);
    judge_success_applied(history, terms->settings, findings);
    list_foreach (struct operation, operation, &history->operations)
        judge_refusal_unapplied(history, operation, findings);
    rules_judge_claims(history, terms, findings);
    list_foreach (struct attempt, attempt, &history->attempts)
        judge_same_answer(history, terms->settings, attempt, findings);
}
