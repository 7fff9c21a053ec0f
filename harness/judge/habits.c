#include "harness/judge/habits.h"

#include "harness/base/json.h"
#include "harness/judge/evidence.h"

/* The first attempt of a trial, and a later one under its key. */
struct pair {
    const struct history *history;
    const json_t *settings;
    const struct attempt *first;
    const struct attempt *later;
    const struct incident *fault; /* the one that struck the first, or NULL */
    bool has_jumped;              /* between them */
};

static bool has_run(const struct attempt *attempt)
{
    return attempt->meaning == MEANS_SUCCESS && attempt->new_effects > 0;
}

static bool is_replay(const struct attempt *attempt)
{
    return attempt->meaning == MEANS_SUCCESS && attempt->new_effects == 0;
}

static bool repeats_answer(const struct pair *pair)
{
    return pair->later->meaning == pair->first->meaning &&
           answers_are_same(pair->settings, &pair->first->exchange->answer,
                            &pair->later->exchange->answer);
}

static bool struck(const struct pair *pair, enum incident_kind kind, const char *phase)
{
    return pair->fault && pair->fault->kind == kind && text_is(pair->fault->phase, phase);
}

static void observe_beside_hold(const struct pair *pair, json_t *habits)
{
    const struct attempt *later = pair->later;
    int effects = effects_most(later->operation->effects);
    if (!pair->has_jumped && json_object_get(habits, HABIT_DUPLICATE))
        return; /* a second duplicate meets what the first one has left */
    if (!pair->has_jumped && !attempt_held_at(pair->first, later->answered))
        words_add(habits, HABIT_DUPLICATE, "waits");
    else if (!pair->has_jumped && later->meaning != MEANS_ERROR)
        words_add(habits, HABIT_DUPLICATE, has_run(later) ? "runs" : "turned-away");
    else if (has_run(later) && attempt_ended(pair->first))
        words_add(habits, HABIT_STALE_WRITER, effects > 1 ? "writes" : "stopped");
}

static void observe_after_kill(const struct pair *pair, json_t *habits)
{
    const struct attempt *later = pair->later;
    if (struck(pair, INCIDENT_KILL, "claimed") && has_run(later))
        words_add(habits, HABIT_DEAD_CLAIM, pair->has_jumped ? "lapses" : "freed-at-once");
    if (struck(pair, INCIDENT_KILL, "written") && (has_run(later) || is_replay(later)))
        words_add(habits, HABIT_KILLED_AFTER_WRITE, has_run(later) ? "runs" : "replayed");
    if (struck(pair, INCIDENT_KILL, "written") && pair->has_jumped &&
        later->meaning == MEANS_IN_FLIGHT)
        words_add(habits, HABIT_KILLED_AFTER_WRITE, "stuck");
}

static void observe_after_error(const struct pair *pair, json_t *habits)
{
    if (has_run(pair->later))
        words_add(habits, HABIT_ERROR, pair->has_jumped ? "left-to-lease" : "released");
    else if (pair->has_jumped && repeats_answer(pair))
        words_add(habits, HABIT_ERROR, "stored");
}

static void observe_after_refusal(const struct pair *pair, json_t *habits)
{
    if (has_run(pair->later))
        words_add(habits, HABIT_REFUSAL, "released");
    else if (pair->later->meaning == MEANS_IN_FLIGHT)
        words_add(habits, HABIT_REFUSAL, "stuck");
    else if (pair->later->operation != pair->first->operation && pair->later->answered)
        words_add(habits, HABIT_REFUSAL, "stored");
}

static void observe_pair(const struct pair *pair, json_t *habits)
{
    const struct attempt *first = pair->first;
    const struct attempt *later = pair->later;
    bool is_retry = later->operation == first->operation && !later->is_variant;
    if (!pair->fault && text_is(first->operation->route, "refused"))
        observe_after_refusal(pair, habits);
    else if (!pair->fault && first->meaning == MEANS_SUCCESS && !pair->has_jumped &&
             text_is(later->operation->route, first->operation->route) &&
             (later->is_variant ? !later->oddities
                                : !text_is(later->operation->request, first->operation->request)))
        words_add(habits, HABIT_REUSE,
                  has_run(later)                    ? "runs"
                  : later->meaning == MEANS_SUCCESS ? "replayed"
                                                    : "refused");
    else if (is_retry && struck(pair, INCIDENT_HOLD, "claimed") &&
             attempt_held_at(first, later->sent))
        observe_beside_hold(pair, habits);
    else if (is_retry && first->was_killed)
        observe_after_kill(pair, habits);
    else if (is_retry && struck(pair, INCIDENT_FAIL, "claimed") && first->meaning == MEANS_ERROR)
        observe_after_error(pair, habits);
}

/* Only a trial with at most one fault, on its first attempt, shows a plain habit. */
static bool find_fault(struct pair *pair)
{
    list_foreach (const struct incident, incident, &pair->history->incidents) {
        if (incident->kind == INCIDENT_JUMP)
            continue;
        if (pair->fault || incident->attempt != pair->first || incident->site == SITE_JOB)
            return false;
        pair->fault = incident;
    }
    return true;
}

static bool has_jumped_before(const struct history *history, const struct attempt *attempt)
{
    list_foreach (const struct incident, incident, &history->incidents)
        if (incident->kind == INCIDENT_JUMP && incident->line < attempt->line)
            return true;
    return false;
}

static const struct attempt *find_held(const struct history *history, const char *phase)
{
    list_foreach (const struct incident, incident, &history->incidents)
        if (incident->kind == INCIDENT_HOLD && text_is(incident->phase, phase))
            return incident->attempt;
    return NULL;
}

/* One request is about to claim, another claims meanwhile, and the first goes on. */
static void observe_contest(const struct history *history, json_t *habits)
{
    const struct attempt *late = find_held(history, "unclaimed");
    const struct attempt *holder = find_held(history, "claimed");
    if (late && holder && late->operation == holder->operation &&
        !has_jumped_before(history, late) && attempt_held_at(holder, late->answered))
        words_add(habits, HABIT_CONTESTED_CLAIM, late->meaning == MEANS_SUCCESS ? "taken" : "kept");
}

json_t *habits_observe(const struct history *history, const json_t *settings)
{
    json_t *habits = json_object();
    struct pair pair = {.history = history, .settings = settings};
    pair.first = history->attempts.count ? history->attempts.items[0] : NULL;
    list_foreach (const struct incident, incident, &history->incidents)
        words_add(habits, HABIT_CLAIM, text_is(incident->phase, "claimed") ? "seen" : NULL);
    observe_contest(history, habits);
    if (!pair.first || !pair.first->name || !pair.first->operation->key || !find_fault(&pair))
        return habits;
    list_foreach (const struct attempt, later, &history->attempts) {
        if (later == pair.first || !later->answered || later->operation->predecessor ||
            !operations_share_key(later->operation, pair.first->operation))
            continue;
        pair.later = later;
        pair.has_jumped = has_jumped_before(history, later);
        observe_pair(&pair, habits);
        if (later->meaning == MEANS_SUCCESS)
            break; /* what follows is its work, and no longer the first one's */
    }
    return habits;
}

void habits_merge(json_t **habits, const json_t *more)
{
    const char *name;
    json_t *words, *word;
    size_t index;
    if (!*habits && json_object_size(more))
        *habits = json_object();
    json_object_foreach ((json_t *)more, name, words)
        json_array_foreach (words, index, word)
            words_add(*habits, name, json_string_value(word));
}
