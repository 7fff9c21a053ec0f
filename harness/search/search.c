#include "harness/search/search.h"

#include "harness/base/list.h"
#include "harness/base/memory.h"

#include <stdlib.h>
#include <string.h>

enum {
    SHARED_DEPTH = 1,
    SMALLEST_WAVE = 48, /* a job runner may stand idle at the end of each */
    WAVES_IN_A_LEVEL = 8,
    PAIRS = 1 << 14,
    /* About 20 MB of plans. Those past it are of levels that would take hours to reach. */
    MOST_WAITING = 200000,
};

/* Hashes with open addressing, in which 0 is an empty place. Zeroed, it is empty. */
struct hash_set {
    uint64_t *places;
    size_t room, count;
};

struct candidate {
    struct plan *plan;
    uint64_t key;
    uint32_t staleness; /* how many of its level came before it with the same last pair */
    uint32_t arrival;
};

struct search {
    struct search_options options;
    struct list levels[LEVELS]; /* of struct candidate: those that wait for a wave */
    size_t waiting;
    uint32_t arrivals;
    uint32_t pairs[PAIRS]; /* by hash: how many plans have ended in each */
    struct list wave;
    size_t taken, finished; /* of the wave */
    int level;              /* the wave's */
    struct hash_set seen;

    /* Of the schedules with no deviation, or only one in their first attempt. */
    struct hash_set upshots[DEVIATION_WAKE];
};

static uint64_t *place_of(const struct hash_set *set, uint64_t hash)
{
    size_t at = hash & (set->room - 1);
    while (set->places[at] && set->places[at] != hash)
        at = (at + 1) & (set->room - 1);
    return &set->places[at];
}

static bool set_holds(const struct hash_set *set, uint64_t hash)
{
    return set->count && *place_of(set, hash);
}

static void set_add(struct hash_set *set, uint64_t hash)
{
    if (4 * set->count >= 3 * set->room) {
        struct hash_set larger = {.room = set->room ? 2 * set->room : 1024, .count = set->count};
        larger.places = allocate(larger.room * sizeof *larger.places);
        for (size_t i = 0; i < set->room; i++)
            if (set->places[i])
                *place_of(&larger, set->places[i]) = set->places[i];
        free(set->places);
        *set = larger;
    }
    set->count += !*place_of(set, hash);
    *place_of(set, hash) = hash;
}

static uint64_t priced(uint64_t key, struct cost cost)
{
    return hash_mix(key, (uint64_t)(cost.faults | cost.depth << 8 | cost.boots << 16));
}

/* How many of the costs that are no higher in any way the key has been met at. */
static int count_meetings(const struct search *search, uint64_t key, struct cost cost)
{
    int meetings = 0;
    for (int faults = 0; faults <= cost.faults; faults++)
        for (int depth = faults; depth <= cost.depth; depth++)
            for (int boots = 0; boots <= cost.boots; boots++)
                meetings +=
                    set_holds(&search->seen, priced(key, (struct cost){faults, depth, boots}));
    return meetings;
}

static void candidate_free(void *item)
{
    struct candidate *candidate = item;
    if (candidate)
        free(candidate->plan);
    free(candidate);
}

static void give_up_last_level(struct search *search)
{
    struct list *last = &search->levels[--search->options.reach.levels];
    search->waiting -= last->count;
    list_release(last, candidate_free);
}

/* Its last two faults or switches, whichever attempts they strike, with their wakes. */
static uint64_t last_pair(const struct plan *plan)
{
    uint64_t hash = 0;
    int taken = 0;
    for (size_t i = plan->count; i-- && taken < 2;) {
        const struct deviation *deviation = &plan->deviations[i];
        hash = hash_step(hash, deviation);
        taken += deviation->kind != DEVIATION_WAKE;
    }
    return hash;
}

static void queue(struct search *search, struct plan *plan, uint64_t key)
{
    int level = level_of(plan_cost(plan));
    while (search->waiting >= MOST_WAITING && search->options.reach.levels > search->level + 1)
        give_up_last_level(search);
    if (level >= search->options.reach.levels) {
        free(plan);
        return;
    }
    struct candidate *candidate = allocate(sizeof *candidate);
    *candidate = (struct candidate){
        plan, key, search->pairs[hash_mix(last_pair(plan), level) % PAIRS]++, search->arrivals++};
    list_append(&search->levels[level], candidate);
    search->waiting++;
}

struct search *search_new(struct search_options options)
{
    struct search *search = allocate(sizeof *search);
    search->options = options;
    queue(search, plan_extend(NULL, NULL, 0), 0);
    return search;
}

void search_free(struct search *search)
{
    if (!search)
        return;
    for (int level = 0; level < LEVELS; level++)
        list_release(&search->levels[level], candidate_free);
    list_release(&search->wave, candidate_free);
    for (int kind = 0; kind < DEVIATION_WAKE; kind++)
        free(search->upshots[kind].places);
    free(search->seen.places);
    free(search);
}

static int compare_by_novelty(const void *one, const void *other)
{
    const struct candidate *a = *(struct candidate *const *)one;
    const struct candidate *b = *(struct candidate *const *)other;
    if (a->staleness != b->staleness)
        return a->staleness < b->staleness ? -1 : 1;
    return a->arrival < b->arrival ? -1 : 1;
}

/*
 * Whether such a fault, wherever it struck a first attempt, changed nothing or did as a failed call
 * does. A server that does not notice a hang-up there will not notice one during a takeover.
 */
static bool is_idle(const struct search *search, enum deviation_kind kind)
{
    if (kind < DEVIATION_LOSE || !deviation_is_at_step(kind) || !search->upshots[kind].count)
        return false;
    const struct hash_set *upshots = &search->upshots[kind];
    for (const uint64_t *at = upshots->places; at < upshots->places + upshots->room; at++)
        if (*at && !set_holds(&search->upshots[DEVIATION_FAIL], *at))
            return false;
    return true;
}

static unsigned find_idle_kinds(const struct search *search)
{
    unsigned idle = 0;
    for (enum deviation_kind kind = 0; kind < DEVIATION_KINDS; kind++)
        idle |= (unsigned)is_idle(search, kind) << kind;
    return idle;
}

/*
 * A wave takes the most novel plans of the level, so a run that is cut short has tried each pair of
 * steps once before it tries any twice. Since a plan was queued, its state may have been reached at
 * a lower cost.
 */
static void fill_wave(struct search *search, struct list *level)
{
    unsigned idle = find_idle_kinds(search);
    size_t size = level->count / WAVES_IN_A_LEVEL + SMALLEST_WAVE;
    size = size < level->count ? size : level->count;
    qsort(level->items, level->count, sizeof level->items[0], compare_by_novelty);
    for (size_t i = 0; i < size; i++) {
        struct candidate *candidate = level->items[i];
        if (count_meetings(search, candidate->key, plan_cost(candidate->plan)) > 1 ||
            (plan_kinds(candidate->plan) & idle && plan_cost(candidate->plan).depth > 1))
            candidate_free(candidate);
        else
            list_append(&search->wave, candidate);
    }
    level->count -= size;
    memmove(level->items, level->items + size, level->count * sizeof level->items[0]);
    search->waiting -= size;
}

size_t search_count_ready(struct search *search)
{
    while (search->finished == search->wave.count && search->level < search->options.reach.levels) {
        list_release(&search->wave, NULL);
        search->taken = search->finished = 0;
        if (search->levels[search->level].count)
            fill_wave(search, &search->levels[search->level]);
        else
            search->level++;
    }
    return search->wave.count - search->taken;
}

const struct plan *search_take(struct search *search)
{
    if (!search_count_ready(search))
        return NULL;
    return ((struct candidate *)search->wave.items[search->taken++])->plan;
}

bool search_owns(const struct search *search, const struct plan *plan)
{
    return !search->options.shard || plan_cost(plan).depth > SHARED_DEPTH;
}

static bool is_of_another_shard(const struct search *search, struct cost parent,
                                const struct plan *plan)
{
    return search->options.shards > 1 && parent.depth <= SHARED_DEPTH &&
           plan_cost(plan).depth > SHARED_DEPTH &&
           plan_hash(plan) % search->options.shards != search->options.shard;
}

/* Expiry and restart need every attempt to have ended, so a frozen one cannot stand in for them. */
static bool is_covered(const struct search *search, const struct branch *branch, struct cost before)
{
    return count_meetings(search, branch->key, cost_with(before, &branch->deviation)) ||
           (before.boots && branch->deviation.kind < DEVIATION_EXPIRY &&
            count_meetings(search, ~branch->origin, before));
}

static void add_branches(struct search *search, const struct plan *parent,
                         const struct branches *branches)
{
    struct cost before = plan_cost(parent);
    bool merges = !search->options.reach.is_exhaustive;
    for (const struct branch *at = branches->each; at < branches->each + branches->count; at++) {
        if (merges && is_covered(search, at, before))
            continue;
        if (merges)
            set_add(&search->seen, priced(at->key, cost_with(before, &at->deviation)));
        struct plan *plan = plan_extend(parent, &at->deviation, at->origin);
        if (is_of_another_shard(search, before, plan))
            free(plan);
        else
            queue(search, plan, at->key);
    }
    for (size_t i = 0; merges && i < branches->cover_count; i++)
        set_add(&search->seen, priced(~branches->covers[i], before));
}

/* A schedule that broke a rule or was not followed has an upshot like no other. */
static void note_upshot(struct search *search, const struct plan *plan, uint64_t upshot)
{
    enum deviation_kind kind = plan->count ? plan->deviations[0].kind : DEVIATION_FAIL;
    bool is_alone = !plan->count || (plan->count == 1 && plan->deviations[0].move == 0);
    if (is_alone && !search->options.reach.is_exhaustive)
        set_add(&search->upshots[kind], upshot ? upshot : plan_hash(plan));
}

void search_finish(struct search *search, const struct branches *branches)
{
    struct candidate *candidate = search->wave.items[search->finished];
    note_upshot(search, candidate->plan, branches->upshot);
    add_branches(search, candidate->plan, branches);
    candidate_free(candidate);
    search->wave.items[search->finished++] = NULL;
    search_count_ready(search);
}

int search_levels_done(const struct search *search)
{
    return search->level;
}

bool search_is_over(struct search *search)
{
    search_count_ready(search);
    return search->finished == search->wave.count;
}
