/*
 * Learns what each step means from behaviour. A request is held or killed there; if an effect
 * exists it has written, and otherwise, if a rival under its key is turned away, it has claimed.
 * Holds are cheap but tell nothing under a lock, so there a few kills fill the gaps.
 */
#include "harness/discovery/discovery.h"

#include "harness/base/json.h"
#include "harness/faults/path.h"
#include "harness/trial/advice.h"
#include "harness/trial/certificates.h"
#include "harness/trial/holds.h"
#include "harness/trial/repeats.h"
#include "harness/trial/send.h"
#include "harness/trial/waits.h"

enum { MOST_LOOKS = 6 };

struct probe {
    enum phase phase;
    bool blocks; /* a rival has to wait there */
    bool stalls; /* and so does any other request, since we hold a thread of the only instance */
    bool landed;
};

static const struct probe unseen = {.phase = PHASE_UNKNOWN, .blocks = true};

bool discovery_end_trial(struct trial *trial, struct remark *why)
{
    trial_let_all_go(trial);
    /* What is still waiting for a dead request's claim is hung up on. */
    if (trial->state != TRIAL_INCONCLUSIVE)
        trial_wait(trial, trial_is_answered, trial, true);
    certificates_excuse_discovery(trial);
    bool sound = trial->state != TRIAL_INCONCLUSIVE;
    if (!sound)
        *why = trial->why;
    trial_release(trial);
    return sound;
}

static enum meaning ask(struct trial *trial, const char *key, const char *request, bool may_wait)
{
    struct send_options options = {
        .key_name = key, .request = request, .may_wait = may_wait, .unobserved = true};
    const struct attempt *attempt =
        trial->state == TRIAL_RUNNING ? trial_send(trial, &options) : NULL;
    return attempt ? attempt->meaning : MEANS_PENDING;
}

static struct probe probe_with_hold(struct trial *trial, const struct operation *held,
                                    const char *rival)
{
    bool is_alone = trial->executor->world->instances_wanted == 1;
    struct probe probe = {PHASE_UNKNOWN, true, is_alone, true};
    if (!held->effects)
        return probe;
    bool has_written = effects_most(held->effects);
    enum meaning unrelated = ask(trial, "L", "C", false);
    probe.stalls = is_alone && unrelated == MEANS_PENDING;
    enum meaning answer = has_written ? MEANS_SUCCESS : ask(trial, "K", rival, false);
    probe.blocks =
        unrelated == MEANS_PENDING || unrelated == MEANS_ERROR || answer == MEANS_PENDING;
    /* What turns everybody away, such as one lock for all keys, is not a claim. */
    if (has_written)
        probe.phase = PHASE_WRITTEN;
    else if (answer == MEANS_SUCCESS)
        probe.phase = PHASE_UNCLAIMED;
    else if (answer != MEANS_PENDING && unrelated == MEANS_SUCCESS)
        probe.phase = PHASE_CLAIMED;
    return probe;
}

static struct probe probe_with_kill(struct trial *trial, const struct operation *killed)
{
    struct probe probe = {.phase = PHASE_WRITTEN, .landed = true};
    if (effects_most(killed->effects) <= 0)
        probe.phase = ask(trial, "K", "A", true) == MEANS_SUCCESS ? PHASE_UNCLAIMED : PHASE_CLAIMED;
    return probe;
}

static bool probe_with_rival(struct executor *executor, struct fault_point point, const char *rival,
                             struct probe *probe, struct remark *why)
{
    bool sound = true;
    for (bool again = true; sound && again;) {
        struct trial trial;
        const struct attempt *attempt =
            trial_begin(&trial, executor, 2, true)
                ? trial_send(&trial, &(struct send_options){.point = point})
                : NULL;
        *probe = unseen;
        if (attempt)
            *probe = point.fault == FAULT_HOLD ? probe_with_hold(&trial, attempt->operation, rival)
                                               : probe_with_kill(&trial, attempt->operation);
        probe->landed = trial.state != TRIAL_MISSED;
        again = trial_is_worth_repeating(&trial, false);
        sound = discovery_end_trial(&trial, why);
    }
    return sound;
}

/*
 * Another request under the key shows a claim even where a duplicate is let through, and a
 * duplicate shows one that is made for the key and the request together. Each is asked in a trial
 * of its own: once the first has taken the key, the second is turned away whatever the held request
 * has done.
 */
static bool probe_step(struct executor *executor, struct fault_point point, struct probe *probe,
                       struct remark *why)
{
    if (!probe_with_rival(executor, point, "B", probe, why))
        return false;
    return point.fault != FAULT_HOLD || probe->phase != PHASE_UNCLAIMED ||
           probe_with_rival(executor, point, "A", probe, why);
}

static bool agree(const struct probe *one, const struct probe *other)
{
    return one->phase == other->phase && one->blocks == other->blocks &&
           one->stalls == other->stalls;
}

/* Other work in the server can throw one hold off, so a step is looked at until two looks agree.
 * `agreed` comes in as the step before's, which in a quiet server counts as one of the two. */
static bool look_at(struct executor *executor, struct fault_point point, struct probe *agreed,
                    struct remark *why)
{
    struct probe looks[MOST_LOOKS];
    for (size_t count = 0; count < MOST_LOOKS; count++) {
        if (!probe_step(executor, point, &looks[count], why))
            return false;
        if (agreed->landed && agree(agreed, &looks[count]) && !facts_is_busy(&executor->facts))
            return true;
        for (size_t i = 0; i < count; i++) {
            /* Being blocked is the likelier mistake, and the one that would hide a step. */
            if (agree(&looks[i], &looks[count]) &&
                (!looks[i].blocks || !facts_is_busy(&executor->facts) || count > 1)) {
                *agreed = looks[count];
                return true;
            }
        }
    }
    *agreed = unseen; /* the looks differ, so the step is left to the kills */
    agreed->landed = true;
    return true;
}

/*
 * A lone instance that stalls at a call to its store may go on serving if the store is just slow.
 */
static bool look_with_delay(struct executor *executor, struct fault_point point,
                            struct probe *probe, struct remark *why)
{
    json_t *slow_stores = executor->facts.slow_stores;
    const struct path_step *step = path_at(point.path, point.index);
    const char *store = step->object;
    if (!probe->stalls || step->kind != STEP_SEND || json_object_get(slow_stores, store))
        return true;
    struct probe delayed = unseen;
    json_object_set_new(slow_stores, store, json_true());
    if (!look_at(executor, point, &delayed, why))
        return false;
    if (delayed.stalls || !delayed.landed)
        json_object_del(slow_stores, store);
    else
        *probe = delayed;
    return true;
}

/* `doubt` gains the reason if a claim may lie at some step that could not be looked at. */
static bool survey_with_holds(struct executor *executor, struct path *path, struct remark *doubt,
                              struct remark *why)
{
    struct probe probe = unseen;
    enum phase reached = PHASE_UNCLAIMED;
    for (size_t i = 0; i < path->count; i++) {
        struct path_step *step = &path->steps[i];
        struct fault_point point = fault_at(FAULT_HOLD, path, i);
        bool is_locked = step->locked;
        if (is_locked)
            probe = unseen;
        else if (!look_at(executor, point, &probe, why) ||
                 !look_with_delay(executor, point, &probe, why))
            return false;
        if (probe.stalls && !path_only_answers(path, i))
            remark_set(doubt, CODE_LONE_INSTANCE, advice_for("two instances"), LONE_INSTANCE);
        else if (!is_locked && !probe.landed)
            remark_set(doubt, CODE_FAULT_MISSED, NULL, "no request could be held before %s",
                       step->name);
        if (probe.phase != PHASE_UNKNOWN && probe.phase > reached)
            reached = probe.phase;
        step->phase = probe.phase == PHASE_UNKNOWN ? PHASE_UNKNOWN : reached;
        step->blocks = probe.blocks;
        step->stalls = probe.landed && probe.stalls;
        step->serves_others = probe.landed && !probe.stalls;
    }
    return true;
}

static size_t middle_kill_point(const struct path *path, size_t start, size_t end)
{
    size_t count = 0;
    for (size_t i = start; i < end; i++)
        count += path_is_kill_point(path, i);
    for (size_t i = start, seen = 0; i < end; i++)
        if (path_is_kill_point(path, i) && seen++ == count / 2)
            return i;
    return end;
}

/* Phases only go forward, so those of the steps from `start` up to `end` are found by halving. */
static bool survey_with_kills(struct executor *executor, struct path *path, size_t start,
                              size_t end, enum phase least, enum phase most, struct remark *why)
{
    size_t middle = least == most ? end : middle_kill_point(path, start, end);
    if (middle == end) {
        for (size_t i = start; i < end; i++)
            path->steps[i].phase = least;
        return true;
    }
    struct probe probe;
    if (!probe_step(executor, fault_at(FAULT_KILL, path, middle), &probe, why))
        return false;
    enum phase phase = probe.phase < least || probe.phase == PHASE_UNKNOWN ? least : probe.phase;
    phase = phase > most ? most : phase;
    path->steps[middle].phase = phase;
    return survey_with_kills(executor, path, start, middle, least, phase, why) &&
           survey_with_kills(executor, path, middle + 1, end, phase, most, why);
}

static bool fill_gaps(struct executor *executor, struct path *path, struct remark *why)
{
    size_t size = path->count;
    for (size_t start = 0, end; start < size; start = end + 1) {
        for (end = start; end < size && path_at(path, end)->phase == PHASE_UNKNOWN;)
            end++;
        enum phase least = start ? path_at(path, start - 1)->phase : PHASE_UNCLAIMED;
        enum phase most = end < size ? path_at(path, end)->phase : PHASE_WRITTEN;
        if (!survey_with_kills(executor, path, start, end, least, most, why))
            return false;
    }
    return true;
}

/* That a write has no claim turns scenarios off, so a kill just before the write must agree. */
static bool confirm_no_claim(struct executor *executor, struct path *path, struct remark *why)
{
    size_t last = 0;
    while (path_at(path, last + 1)->phase == PHASE_UNCLAIMED)
        last++;
    struct probe probe;
    if (facts_anchor(&executor->facts) != NO_INDEX || !last)
        return true;
    if (!probe_step(executor, fault_at(FAULT_KILL, path, last), &probe, why))
        return false;
    if (probe.phase == PHASE_CLAIMED)
        path->steps[last].phase = PHASE_CLAIMED;
    return true;
}

bool discover_phases(struct executor *executor, struct remark *why)
{
    struct path *path = &executor->facts.path;
    executor->facts.slow_stores = json_object();
    executor->injector.slow_stores = executor->facts.slow_stores;
    bool is_whole = survey_with_holds(executor, path, &executor->facts.claim_unseen, why) &&
                    (executor->facts.forgets ||
                     (fill_gaps(executor, path, why) && confirm_no_claim(executor, path, why)));
    executor->facts.surveyed = is_whole; /* half a map would make scenarios skip */
    return is_whole;
}
