#include "harness/engine/facts.h"

#include "harness/base/json.h"

enum { REAPER_ROUND_MS = 15 * 60 * 1000 };

static const struct {
    const char *name;
    const char *words;
} phases[] = {
    [PHASE_UNCLAIMED] = {"unclaimed", "with no claim to be seen yet"},
    [PHASE_CLAIMED] = {"claimed", "between claim and write"},
    [PHASE_WRITTEN] = {"written", "after the write"},
    [PHASE_UNKNOWN] = {"unknown", NULL},
};

const char *phase_name(enum phase phase)
{
    return phases[phase].name;
}

const char *phase_in_words(enum phase phase)
{
    return phases[phase].words;
}

enum phase phase_of(const json_t *step)
{
    enum phase phase = PHASE_UNCLAIMED;
    while (phase != PHASE_UNKNOWN && !member_is(step, "phase", phases[phase].name))
        phase++;
    return phase;
}

bool facts_is_busy(const json_t *facts)
{
    return json_object_size(json_object_get(facts, "background"));
}

const json_t *facts_timer_steps(const json_t *facts)
{
    return member_flag(facts, "timer_threads") ? json_object_get(facts, "background") : NULL;
}

long facts_anchor(const json_t *facts)
{
    long anchor = NO_INDEX;
    int fewest = INT32_MAX;
    size_t i;
    json_t *step;
    json_array_foreach (json_object_get(facts, "path"), i, step) {
        int obstacles = member_flag(step, "locked") + member_flag(step, "blocks");
        if (phase_of(step) == PHASE_CLAIMED && obstacles < fewest) {
            anchor = (long)i;
            fewest = obstacles;
        }
    }
    return anchor;
}

static const json_t *find_range(const json_t *settings, const json_t *facts, const char *name)
{
    const json_t *declared = json_object_get(settings, name);
    const json_t *range = declared ? declared : json_object_get(facts, name);
    return json_is_object(range) ? range : NULL;
}

static struct span span_of(const json_t *range)
{
    int64_t least_ms = member_integer(range, "min");
    int64_t most_ms = member_integer(range, "max");
    return (struct span){least_ms, least_ms * 8 / 10, most_ms + most_ms / 10 + 2000, most_ms};
}

struct span facts_retention(const json_t *settings, const json_t *facts)
{
    const json_t *range = find_range(settings, facts, "retention");
    return range ? span_of(range) : (struct span){0, LONGEST_JUMP_MS, LONGEST_JUMP_MS, 0};
}

bool facts_lease_is_retention(const json_t *settings, const json_t *facts)
{
    const json_t *lease = find_range(settings, facts, "lease");
    const json_t *retention = find_range(settings, facts, "retention");
    return lease && retention && member_integer(lease, "max") >= member_integer(retention, "min");
}

int64_t facts_longest_lease_ms(const json_t *settings, const json_t *facts)
{
    int64_t kept_ms = facts_retention(settings, facts).inside_ms;
    return kept_ms < 30 * DAY_MS ? kept_ms : 30 * DAY_MS;
}

struct span facts_lease(const json_t *settings, const json_t *facts)
{
    const json_t *range = find_range(settings, facts, "lease");
    int64_t kept_ms = facts_retention(settings, facts).inside_ms;
    if (!range)
        return (struct span){0, 0, facts_longest_lease_ms(settings, facts), 0};
    struct span lease = span_of(range);
    /* Where a reaper frees claims, the one lease that was timed ended at a chance point of its
     * round, and the next may last a whole round longer. */
    int64_t room_ms = kept_ms / 2 - lease.past_ms;
    if (!json_object_get(settings, "lease") && room_ms > 0)
        lease.past_ms += room_ms < REAPER_ROUND_MS ? room_ms : REAPER_ROUND_MS;
    return lease;
}
