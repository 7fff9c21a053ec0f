#include "harness/search/plan.h"

#include "harness/base/memory.h"
#include "harness/base/record.h"

#include <string.h>

static const struct {
    const char *words;
    struct cost cost;
} kinds[DEVIATION_KINDS] = {
    [DEVIATION_SWITCH] = {"a switch", {0, 1, false}},
    [DEVIATION_FREEZE] = {"a freeze", {1, 1, false}},
    [DEVIATION_FAIL] = {"a failed call", {1, 1, false}},
    [DEVIATION_LOSE] = {"a lost reply", {1, 1, false}},
    [DEVIATION_BREAK] = {"a broken answer", {1, 1, false}},
    [DEVIATION_HANG_UP] = {"a hang-up", {1, 1, false}},
    [DEVIATION_KILL] = {"a kill", {1, 1, true}},
    [DEVIATION_WAKE] = {NULL, {0, 0, false}},
    [DEVIATION_OTHER_REQUEST] = {"another request", {1, 1, false}},
    [DEVIATION_EXPIRY] = {"an expiry", {1, 1, false}},
    [DEVIATION_RESTART] = {"a restart", {1, 1, true}},
};

static struct plan *plan_new(size_t count, uint64_t origin)
{
    struct plan *plan = allocate(sizeof *plan + count * sizeof plan->deviations[0]);
    plan->origin = origin;
    plan->count = count;
    return plan;
}

struct plan *plan_extend(const struct plan *parent, const struct deviation *last, uint64_t origin)
{
    size_t count = parent ? parent->count : 0;
    struct plan *plan = plan_new(count + (last != NULL), origin);
    if (parent)
        memcpy(plan->deviations, parent->deviations, count * sizeof *last);
    if (last)
        plan->deviations[count] = *last;
    return plan;
}

struct plan *plan_from_json(const json_t *array)
{
    struct plan *plan = plan_new(json_array_size(array) - 1,
                                 (uint64_t)json_integer_value(json_array_get(array, 0)));
    for (size_t i = 0; i < plan->count; i++) {
        int kind, move, attempt, nth, after_writes, is_in_job;
        json_t *step;
        json_unpack(json_array_get(array, i + 1), "[iiiiibo]", &kind, &move, &attempt, &nth,
                    &after_writes, &is_in_job, &step);
        plan->deviations[i] = (struct deviation){text_intern(json_string_value(step)),
                                                 nth,
                                                 after_writes,
                                                 kind,
                                                 move,
                                                 attempt,
                                                 is_in_job};
    }
    return plan;
}

json_t *plan_to_json(const struct plan *plan)
{
    json_t *array = json_pack("[I]", (json_int_t)plan->origin);
    for (const struct deviation *at = plan->deviations; at < plan->deviations + plan->count; at++)
        json_array_append_new(array, json_pack("[iiiiibs?]", at->kind, at->move, at->attempt,
                                               at->nth, at->after_writes, at->is_in_job, at->step));
    return array;
}

uint64_t hash_step(uint64_t hash, const struct deviation *deviation)
{
    return hash_text(
        hash_mix(hash, deviation->kind | deviation->nth << 8 | deviation->after_writes << 16),
        deviation->step);
}

uint64_t plan_hash(const struct plan *plan)
{
    uint64_t hash = 0;
    for (const struct deviation *at = plan->deviations; at < plan->deviations + plan->count; at++)
        hash = hash_step(hash_mix(hash, at->move | at->attempt << 8), at);
    return hash;
}

unsigned plan_kinds(const struct plan *plan)
{
    unsigned set = 0;
    for (size_t i = 0; i < plan->count; i++)
        set |= 1U << plan->deviations[i].kind;
    return set & ~(1U << DEVIATION_WAKE);
}

bool deviation_is_at_step(enum deviation_kind kind)
{
    return kind < DEVIATION_WAKE;
}

const char *deviation_in_words(enum deviation_kind kind)
{
    return kinds[kind].words;
}

struct cost cost_with(struct cost cost, const struct deviation *deviation)
{
    struct cost more = kinds[deviation->kind].cost;
    /* Beside a job that is held, a second worker starts. */
    more.boots |= deviation->is_in_job && deviation->kind <= DEVIATION_FREEZE;
    return (struct cost){cost.faults + more.faults, cost.depth + more.depth,
                         cost.boots || more.boots};
}

struct cost plan_cost(const struct plan *plan)
{
    struct cost cost = {0};
    for (size_t i = 0; i < plan->count; i++)
        cost = cost_with(cost, &plan->deviations[i]);
    return cost;
}

int level_of(struct cost cost)
{
    int faults = cost.depth > cost.faults ? cost.depth - 1 : cost.faults;
    return faults * LEVELS_PER_FAULT + 2 * cost.boots + (cost.depth > faults);
}

/* The finaliser of SplitMix64, in which every bit of the input reaches every bit of the output. */
uint64_t hash_mix(uint64_t hash, uint64_t value)
{
    hash = (hash + 0x9e3779b97f4a7c15U) * 31 + value;
    hash = (hash ^ hash >> 30) * 0xbf58476d1ce4e5b9U;
    hash = (hash ^ hash >> 27) * 0x94d049bb133111ebU;
    return hash ^ hash >> 31;
}

uint64_t hash_text(uint64_t hash, const char *text)
{
    for (; text && *text; text++)
        hash = hash_mix(hash, (unsigned char)*text);
    return hash_mix(hash, 0);
}
