/* When a fault that did not land as aimed is injected again, and what is done differently then. */
#include "harness/engine/trial.h"

enum {
    MOST_MISSES = 5,
    LOOSE_FROM_MISSES = 3,
    MOST_INTERFERENCES = 12, /* then the lock is taken to be the request's own */
    MOST_SURPRISES = 3,
    MOST_DOUBLINGS = 3,
};

bool trial_is_worth_repeating(const struct trial *trial, bool is_surprise)
{
    struct repeats *repeats = &trial->rig->repeats;
    bool again = false;
    if (trial->state == TRIAL_MISSED)
        again = ++repeats->misses < MOST_MISSES;
    else if (trial->state == TRIAL_INTERFERED)
        again = ++repeats->interferences <= MOST_INTERFERENCES;
    else if (is_surprise)
        again = ++repeats->surprises < MOST_SURPRISES;
    if (again && !trial->findings.count)
        return true;
    *repeats = (struct repeats){0};
    return false;
}

int64_t rig_stretch_ms(const struct rig *rig, int64_t ms)
{
    int doublings = rig->repeats.misses + rig->repeats.surprises;
    return ms << (doublings < MOST_DOUBLINGS ? doublings : MOST_DOUBLINGS);
}

bool rig_aims_loosely(const struct rig *rig)
{
    return rig->repeats.misses >= LOOSE_FROM_MISSES;
}

bool rig_avoids_interference(const struct rig *rig)
{
    return facts_is_busy(rig->facts) && rig->repeats.interferences < MOST_INTERFERENCES;
}
