#include "harness/search/branches.h"

#include "harness/base/memory.h"

#include <stdlib.h>

enum { MOST_DISTURBED = 3 };

/* One attempt, as far as the walk has come. */
struct past {
    uint64_t hash;
    size_t taken; /* of its waypoints */
    enum footing footing;
    bool is_undone; /* its present stretch has met a fault */
};

/* A walk through a logbook, which works out the state before each move and step. */
struct walk {
    const struct logbook *logbook;
    const struct plan *plan;
    struct repertoire repertoire;
    struct reach reach;
    struct branches *branches;
    struct cost cost;

    size_t move;
    uint64_t changes; /* the writes and jumps so far, by their names alone */
    uint64_t origin;  /* the state when nobody was last at work */
    uint64_t episode; /* the writes and jumps since then, with all that led to each */
    bool has_written; /* until then there is no claim that could lapse */
    struct past pasts[MOST_ATTEMPTS];
    unsigned disturbed; /* attempts of the first request, as a set */
    unsigned others;    /* those of another */
};

static const struct log_entry *entry_of(const struct walk *walk)
{
    return &walk->logbook->entries[walk->move];
}

static unsigned living(const struct walk *walk)
{
    unsigned set = 0;
    for (int i = 0; i < MOST_ATTEMPTS; i++)
        set |= (unsigned)(walk->pasts[i].footing != STANDS_ENDED) << i;
    return set;
}

/* `mover` is the attempt that is about to move, if any. A sum has no order. */
static uint64_t state_of(const struct walk *walk, const struct past *mover)
{
    uint64_t rest = 0;
    for (const struct past *past = walk->pasts; past < walk->pasts + MOST_ATTEMPTS; past++)
        if (past != mover && past->footing != STANDS_ENDED)
            rest += hash_mix(past->hash, entry_of(walk)->frozen >> (past - walk->pasts) & 1);
    return hash_mix(hash_mix(hash_mix(walk->origin, walk->episode), rest), mover ? mover->hash : 0);
}

static void add(const struct walk *walk, struct deviation deviation, const struct past *mover)
{
    struct branches *branches = walk->branches;
    if (level_of(cost_with(walk->cost, &deviation)) >= walk->reach.levels ||
        walk->plan->count == MOST_DEVIATIONS)
        return;
    deviation.move = (uint8_t)walk->move;
    branches->each = room_for_one_more(branches->each, branches->count, sizeof *branches->each);
    branches->each[branches->count++] =
        (struct branch){deviation, hash_mix(state_of(walk, mover), deviation.kind), walk->origin};
}

/* What a turn did, leaving out the locks and repeats that vary with nothing that matters. */
static uint64_t signature_of(const struct log_entry *entry, int effects_before)
{
    uint64_t hash = hash_mix(entry->move.kind, (uint64_t)(entry->sequel.effects - effects_before));
    const char *last = NULL;
    for (size_t i = entry->first; move_has_attempt(entry->move) && i < entry->end; i++) {
        const struct waypoint *waypoint = &entry->sequel.trail->waypoints[i];
        bool is_call = waypoint->kind == STEP_SEND && waypoint->until.name != last;
        if (is_call || waypoint->access == ACCESS_WRITES)
            hash = hash_text(hash, last = waypoint->until.name);
    }
    return hash_mix(hash, entry->sequel.meaning);
}

/* The state now, as told by what the retries do from here until a held attempt goes on. */
static uint64_t observe(const struct walk *walk)
{
    const struct log_entry *entries = walk->logbook->entries;
    const struct log_entry *entry = entry_of(walk);
    /* Where only the last retry is over, it has shown the state that it left. */
    while (entry > entries && entry[-1].is_probe && entry->move.kind != MOVE_SEND)
        entry--;
    uint64_t hash = walk->changes, last = 0;
    for (; entry->move.kind != MOVE_END && entry->move.kind != MOVE_RELEASE; entry++) {
        uint64_t signature = signature_of(entry, entry > entries ? entry[-1].sequel.effects : 0);
        if (signature != last)
            hash = hash_mix(hash, last = signature);
    }
    return hash;
}

static const struct deviation *last_deviation(const struct walk *walk)
{
    return walk->plan->count ? &walk->plan->deviations[walk->plan->count - 1] : NULL;
}

static bool is_past_plan(const struct walk *walk)
{
    return !last_deviation(walk) || walk->move > last_deviation(walk)->move;
}

/* A plan that has only chosen this move has left its steps alone. */
static bool may_deviate_within(const struct walk *walk)
{
    const struct deviation *last = last_deviation(walk);
    unsigned disturbed = (walk->disturbed | 1U << entry_of(walk)->move.attempt) & ~walk->others;
    return __builtin_popcount(disturbed) <= MOST_DISTURBED &&
           (is_past_plan(walk) || (walk->move == last->move && !deviation_is_at_step(last->kind)));
}

/* A probe changes nothing, so whatever could have come before it can as well come after. */
static void branch_between_turns(const struct walk *walk)
{
    const struct log_entry *entry = entry_of(walk);
    const struct log_entry *before = walk->move ? entry - 1 : NULL;
    if (!before || (entry->is_probe && entry->move.kind == MOVE_SEND && !walk->reach.is_exhaustive))
        return;
    for (int i = 0; i < MOST_ATTEMPTS; i++)
        if (entry->wakeful >> i & 1)
            add(walk, (struct deviation){.kind = DEVIATION_WAKE, .attempt = (uint8_t)i},
                &walk->pasts[i]);
    bool is_waiting = false;
    for (int i = 0; i < MOST_ATTEMPTS; i++)
        is_waiting |= walk->pasts[i].footing == STANDS_WAITING;
    if (walk->repertoire.has_other_request && !walk->others && !is_waiting)
        add(walk, (struct deviation){.kind = DEVIATION_OTHER_REQUEST}, NULL);
    if (living(walk) || before->move.kind == MOVE_PASS_RETENTION)
        return;
    /* A write that nobody was told of keeps its operation open, however long that takes. */
    if (walk->repertoire.has_retention && (entry->was_served || !before->sequel.effects))
        add(walk, (struct deviation){.kind = DEVIATION_EXPIRY}, NULL);
    if (walk->repertoire.kills && before->move.kind != MOVE_RESTART)
        add(walk, (struct deviation){.kind = DEVIATION_RESTART}, NULL);
}

static bool suits(const struct walk *walk, size_t index, enum upset upset)
{
    return (walk->reach.is_exhaustive ? trail_allows : trail_suggests)(entry_of(walk)->sequel.trail,
                                                                       index, upset);
}

/* How often a request asks while it waits is a matter of timing, so only its first time counts. */
static void branch_at(const struct walk *walk, size_t index)
{
    const struct log_entry *entry = entry_of(walk);
    const struct waypoint *waypoint = &entry->sequel.trail->waypoints[index];
    const struct past *mover = &walk->pasts[entry->move.attempt];
    bool is_held_there = index < entry->first;
    bool has_company = living(walk) & ~(1U << entry->move.attempt);
    bool may_be_delayed = is_held_there && walk->repertoire.is_alone && waypoint->kind == STEP_SEND;
    bool is_repeat = waypoint->until.nth > 1 || waypoint->until.after_writes;
    if ((is_held_there && entry->move.kind != MOVE_RELEASE) ||
        (entry->sequel.footing == STANDS_WAITING && is_repeat))
        return;
    bool may_hold = !is_held_there && suits(walk, index, UPSET_HOLD);
    bool may_fail = !may_be_delayed && suits(walk, index, UPSET_FAIL);
    bool may_have_claim = walk->has_written || walk->reach.is_exhaustive;
    const bool is_open[DEVIATION_WAKE] = {
        [DEVIATION_SWITCH] = may_hold,
        [DEVIATION_FREEZE] = may_hold && walk->repertoire.has_lease && may_have_claim,
        [DEVIATION_FAIL] = may_fail && waypoint->kind != STEP_ANSWER,
        [DEVIATION_BREAK] = may_fail && waypoint->kind == STEP_ANSWER,
        [DEVIATION_LOSE] = !may_be_delayed && suits(walk, index, UPSET_LOSE),
        [DEVIATION_HANG_UP] =
            may_hold && entry->sequel.meaning != MEANS_NOTHING && !waypoint->is_in_job,
        [DEVIATION_KILL] = walk->repertoire.kills && suits(walk, index, UPSET_KILL) &&
                           !(walk->repertoire.is_alone && has_company),
    };
    struct until until = is_held_there ? (struct until){0} : waypoint->until;
    for (enum deviation_kind kind = 0; kind < DEVIATION_WAKE; kind++)
        if (is_open[kind])
            add(walk,
                (struct deviation){until.name, (uint8_t)until.nth, (uint8_t)until.after_writes,
                                   kind, .is_in_job = waypoint->is_in_job},
                mover);
}

static void take_step(struct walk *walk, struct past *past)
{
    const struct log_entry *entry = entry_of(walk);
    const struct trail *trail = entry->sequel.trail;
    size_t index = past->taken++;
    const struct waypoint *waypoint = &trail->waypoints[index];
    /* A store takes a failed sync for a failed commit. If it kept the write, retries tell. */
    bool is_failed =
        index < entry->first && (entry->move.kind == MOVE_FAIL ||
                                 (entry->move.kind == MOVE_LOSE && waypoint->kind == STEP_SYNC));
    past->is_undone = (is_failed && waypoint->kind != STEP_ANSWER) ||
                      (past->is_undone && !waypoint->begins_stretch);
    past->hash = hash_text(past->hash, waypoint->until.name);
    if (waypoint->access != ACCESS_NONE)
        past->hash = hash_mix(past->hash, walk->episode);
    if (entry->is_probe)
        return;
    if (waypoint->access == ACCESS_WRITES && !is_failed) {
        walk->episode = hash_mix(walk->episode, past->hash);
        walk->has_written = true;
    }
    if (trail_ends_write(trail, index) && !past->is_undone)
        walk->changes = hash_text(walk->changes, waypoint->object);
}

/* An attempt that is held has arrived at its last waypoint, but has not taken that step. */
static void walk_turn(struct walk *walk)
{
    const struct log_entry *entry = entry_of(walk);
    struct past *past = &walk->pasts[entry->move.attempt];
    bool was_waiting = past->footing == STANDS_WAITING;
    if (entry->move.kind <= MOVE_SEND_OTHER)
        past->hash = hash_mix(entry->move.kind, walk->episode);
    else if (entry->move.kind != MOVE_RELEASE)
        past->hash = hash_mix(past->hash, entry->move.kind);
    walk->others |= (unsigned)(entry->move.kind == MOVE_SEND_OTHER) << entry->move.attempt;
    while (past->taken < entry->end - (entry->sequel.footing == STANDS_HELD)) {
        /* Where a waiter was held as it woke is not known by a name. */
        if (may_deviate_within(walk) && !(was_waiting && past->taken < entry->named))
            branch_at(walk, past->taken);
        take_step(walk, past);
    }
}

static void walk_move(struct walk *walk)
{
    const struct log_entry *entry = entry_of(walk);
    struct past *past = &walk->pasts[entry->move.attempt];
    if (move_is_turn(entry->move)) {
        walk_turn(walk);
    } else if (entry->move.kind == MOVE_HANG_UP) {
        past->hash = hash_mix(past->hash, MOVE_HANG_UP);
    } else if (entry->move.kind == MOVE_PASS_LEASE || entry->move.kind == MOVE_PASS_RETENTION) {
        walk->changes = hash_mix(walk->changes, entry->move.kind);
        walk->episode = hash_mix(walk->episode, entry->move.kind);
    }
    if (move_has_attempt(entry->move))
        past->footing = entry->sequel.footing;
    if (entry->move.until.name)
        walk->disturbed |= 1U << entry->move.attempt;
}

/* From its first write on, since a store may read once more than usual as a request begins. */
static size_t count_stretches(const struct trail *trail)
{
    size_t count = 0;
    for (size_t i = 0; i < trail->count; i++)
        count += trail->waypoints[i].begins_stretch && trail_writes_in(trail, 0, i);
    return count;
}

static void walk_boundary(struct walk *walk)
{
    struct branches *branches = walk->branches;
    const struct log_entry *entry = entry_of(walk);
    if (!living(walk)) {
        walk->origin = is_past_plan(walk) ? observe(walk) : walk->plan->origin;
        walk->episode = 0;
        if (walk->move && !branches->upshot)
            branches->upshot = hash_mix(walk->origin, count_stretches(entry[-1].sequel.trail));
    }
    if (!is_past_plan(walk) || entry->is_forced)
        return;
    if (living(walk) && living(walk) == entry->frozen)
        branches->covers[branches->cover_count++] = observe(walk);
    branch_between_turns(walk);
}

/* An attempt that was woken early, and only read, has left all as in the schedule that it left. */
static bool has_woken_in_vain(const struct walk *walk)
{
    const struct deviation *last = last_deviation(walk);
    return last && last->kind == DEVIATION_WAKE && last->move == walk->move &&
           entry_of(walk)->is_probe && !walk->reach.is_exhaustive;
}

void branches_find(const struct logbook *logbook, const struct plan *plan,
                   struct repertoire repertoire, struct reach reach, struct branches *branches)
{
    struct walk walk = {logbook, plan, repertoire, reach, branches, .cost = plan_cost(plan)};
    for (; walk.move < logbook->count; walk.move++) {
        walk_boundary(&walk);
        walk_move(&walk);
        if (has_woken_in_vain(&walk))
            break;
    }
}

void branches_release(struct branches *branches)
{
    free(branches->each);
    *branches = (struct branches){0};
}

json_t *branches_to_json(const struct branches *branches)
{
    json_t *each = json_array();
    json_t *covers = json_array();
    for (const struct branch *at = branches->each; at < branches->each + branches->count; at++) {
        struct plan *alone = plan_extend(NULL, &at->deviation, at->origin);
        json_array_append_new(each, json_pack("[Io]", (json_int_t)at->key, plan_to_json(alone)));
        free(alone);
    }
    for (size_t i = 0; i < branches->cover_count; i++)
        json_array_append_new(covers, json_integer((json_int_t)branches->covers[i]));
    return json_pack("[ooI]", each, covers, (json_int_t)branches->upshot);
}

void branches_add_json(struct branches *branches, const json_t *array)
{
    size_t i;
    const json_t *item;
    const json_t *each = json_array_get(array, 0);
    branches->upshot = (uint64_t)json_integer_value(json_array_get(array, 2));
    branches->count = json_array_size(each);
    branches->each = allocate(branches->count * sizeof *branches->each);
    json_array_foreach (each, i, item) {
        struct plan *alone = plan_from_json(json_array_get(item, 1));
        branches->each[i] =
            (struct branch){alone->deviations[0],
                            (uint64_t)json_integer_value(json_array_get(item, 0)), alone->origin};
        free(alone);
    }
    json_array_foreach (json_array_get(array, 1), i, item)
        branches->covers[branches->cover_count++] = (uint64_t)json_integer_value(item);
}
