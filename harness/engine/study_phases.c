/*
 * Learns what each step means from behaviour. A request is held or killed there; if an effect
 * exists it has written, and otherwise, if another request under its key is turned away, it has
 * claimed. Holds are cheap but tell nothing under a lock, so there a few kills fill the gaps.
 */
#include "harness/engine/studies.h"

#include "harness/base/json.h"
#include "harness/faults/path.h"

enum { MOST_TRIES = 4, MOST_LOOKS = 6 };

struct probe {
    enum phase phase;
    bool blocks;
    bool landed;
};

bool study_end_trial(struct trial *trial, struct error *error)
{
    trial_let_all_go(trial);
    /* What is still waiting for a dead request's claim is hung up on. */
    if (trial->state != TRIAL_INCONCLUSIVE)
        trial_wait(trial, trial_is_answered, trial, true);
    bool sound = trial->state != TRIAL_INCONCLUSIVE;
    if (!sound)
        *error = trial->reason;
    trial_release(trial);
    return sound;
}

static enum meaning ask(struct trial *trial, const char *key, const char *request, bool may_wait)
{
    struct order order = {
        .key_name = key, .request = request, .may_wait = may_wait, .unobserved = true};
    const struct attempt *attempt =
        trial->state == TRIAL_RUNNING ? trial_send(trial, &order) : NULL;
    return attempt ? attempt->meaning : MEANS_PENDING;
}

/* Another request shows a claim even where a duplicate would be let through. */
static enum phase ask_beside_hold(struct trial *trial)
{
    enum meaning other = ask(trial, "K", "B", false);
    if (other == MEANS_PENDING)
        return PHASE_UNKNOWN;
    if (other != MEANS_SUCCESS)
        return PHASE_CLAIMED;
    return ask(trial, "K", "A", false) == MEANS_IN_FLIGHT ? PHASE_CLAIMED : PHASE_UNCLAIMED;
}

static struct probe probe_with_hold(struct trial *trial, const struct operation *held)
{
    struct probe probe = {PHASE_UNKNOWN, true, true};
    if (!held->effects)
        return probe;
    probe.phase = effects_most(held->effects) ? PHASE_WRITTEN : ask_beside_hold(trial);
    enum meaning unrelated = ask(trial, "L", "C", false);
    probe.blocks = unrelated == MEANS_PENDING || unrelated == MEANS_ERROR;
    if (unrelated == MEANS_ERROR && probe.phase == PHASE_CLAIMED)
        probe.phase = PHASE_UNKNOWN; /* it may have been the lock that turned the other away */
    return probe;
}

static struct probe probe_with_kill(struct trial *trial, const struct operation *killed)
{
    struct probe probe = {PHASE_WRITTEN, false, true};
    if (effects_most(killed->effects) <= 0)
        probe.phase = ask(trial, "K", "A", true) == MEANS_SUCCESS ? PHASE_UNCLAIMED : PHASE_CLAIMED;
    return probe;
}

static bool probe_step(struct rig *rig, struct aim aim, struct probe *probe, struct error *error)
{
    *probe = (struct probe){PHASE_UNKNOWN, true, false};
    bool sound = true;
    for (int tries = 0; sound && !probe->landed && tries < MOST_TRIES; tries++) {
        struct trial trial;
        aim.loosely = tries == MOST_TRIES - 1;
        const struct attempt *attempt = trial_begin(&trial, rig, 2, true)
                                            ? trial_send(&trial, &(struct order){.aim = aim})
                                            : NULL;
        if (attempt)
            *probe = aim.fault == FAULT_HOLD ? probe_with_hold(&trial, attempt->operation)
                                             : probe_with_kill(&trial, attempt->operation);
        probe->landed |= trial.state != TRIAL_MISSED;
        sound = study_end_trial(&trial, error);
    }
    return sound;
}

static void set_phase(json_t *path, size_t index, enum phase phase)
{
    json_object_set_new(json_array_get(path, index), "phase", json_string(phase_name(phase)));
}

static bool agree(const struct probe *one, const struct probe *other)
{
    return one->phase == other->phase && one->blocks == other->blocks;
}

/* Other work in the server can throw one hold off, so a step is looked at until two looks agree.
 * `agreed` comes in as the step before's, which in a quiet server counts as one of the two. */
static bool look_at(struct rig *rig, struct aim aim, struct probe *agreed, struct error *error)
{
    struct probe looks[MOST_LOOKS];
    for (size_t count = 0; count < MOST_LOOKS; count++) {
        if (!probe_step(rig, aim, &looks[count], error))
            return false;
        if (agreed->landed && agree(agreed, &looks[count]) && !facts_is_busy(rig->facts))
            return true;
        for (size_t i = 0; i < count; i++) {
            /* Being blocked is the likelier mistake, and the one that would hide a step. */
            if (agree(&looks[i], &looks[count]) &&
                (!looks[i].blocks || !facts_is_busy(rig->facts) || count > 1)) {
                *agreed = looks[count];
                return true;
            }
        }
    }
    return true;
}

static bool survey_with_holds(struct rig *rig, json_t *path, struct error *error)
{
    static const struct probe unseen = {PHASE_UNKNOWN, true, false};
    struct probe probe = unseen;
    enum phase reached = PHASE_UNCLAIMED;
    size_t i;
    json_t *step;
    json_array_foreach (path, i, step) {
        if (member_flag(step, "locked"))
            probe = unseen;
        else if (!look_at(rig, (struct aim){FAULT_HOLD, path, i, false}, &probe, error))
            return false;
        if (probe.phase != PHASE_UNKNOWN && probe.phase > reached)
            reached = probe.phase;
        set_phase(path, i, probe.phase == PHASE_UNKNOWN ? PHASE_UNKNOWN : reached);
        json_object_set_new(step, "blocks", json_boolean(probe.blocks));
    }
    return true;
}

static size_t middle_kill_point(const json_t *path, size_t start, size_t end)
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
static bool survey_with_kills(struct rig *rig, json_t *path, size_t start, size_t end,
                              enum phase least, enum phase most, struct error *error)
{
    size_t middle = least == most ? end : middle_kill_point(path, start, end);
    if (middle == end) {
        for (size_t i = start; i < end; i++)
            set_phase(path, i, least);
        return true;
    }
    struct probe probe;
    if (!probe_step(rig, (struct aim){FAULT_KILL, path, middle, false}, &probe, error))
        return false;
    enum phase phase = probe.phase < least || probe.phase == PHASE_UNKNOWN ? least : probe.phase;
    phase = phase > most ? most : phase;
    set_phase(path, middle, phase);
    return survey_with_kills(rig, path, start, middle, least, phase, error) &&
           survey_with_kills(rig, path, middle + 1, end, phase, most, error);
}

static bool fill_gaps(struct rig *rig, json_t *path, struct error *error)
{
    size_t size = json_array_size(path);
    for (size_t start = 0, end; start < size; start = end + 1) {
        for (end = start; end < size && phase_of(json_array_get(path, end)) == PHASE_UNKNOWN;)
            end++;
        enum phase least = start ? phase_of(json_array_get(path, start - 1)) : PHASE_UNCLAIMED;
        enum phase most = end < size ? phase_of(json_array_get(path, end)) : PHASE_WRITTEN;
        if (!survey_with_kills(rig, path, start, end, least, most, error))
            return false;
    }
    return true;
}

bool study_phases(struct rig *rig, struct error *error)
{
    json_t *path = json_object_get(rig->facts, "path");
    json_object_set_new(rig->facts, "surveyed", json_true());
    bool is_whole = survey_with_holds(rig, path, error) &&
                    (member_flag(rig->facts, "forgets") || fill_gaps(rig, path, error));
    if (!is_whole)
        json_object_del(rig->facts, "surveyed"); /* or half a map would make scenarios skip */
    return is_whole;
}
