#include "harness/search/pilot.h"

enum { NOBODY = -1, MOST_FORCED = 2 };

struct flight {
    enum footing footing;
    bool is_frozen;
    bool is_other;
    size_t arrived; /* at so many waypoints */
};

struct pilot {
    struct stage *stage;
    const struct deviation *next, *end; /* of the plan */
    struct logbook *logbook;
    struct flight flights[MOST_ATTEMPTS];
    int sent;
    struct move forced[MOST_FORCED]; /* the last comes first */
    size_t forced_count;

    int effects;
    int last_mover; /* who last changed anything */
    bool is_served;
    bool is_probed;        /* a retry has seen the server since then */
    bool has_passed_lease; /* and this has happened since an attempt last did anything */
};

static int oldest(const struct pilot *pilot, enum footing footing, bool is_frozen)
{
    for (int i = 0; i < pilot->sent; i++)
        if (pilot->flights[i].footing == footing && pilot->flights[i].is_frozen == is_frozen)
            return i;
    return NOBODY;
}

static struct move choose(struct pilot *pilot)
{
    int waiting = oldest(pilot, STANDS_WAITING, false);
    int held = oldest(pilot, STANDS_HELD, false);
    int frozen = oldest(pilot, STANDS_HELD, true);
    if (!pilot->is_probed && waiting != NOBODY)
        return (struct move){MOVE_RELEASE, .attempt = waiting};
    if (!pilot->is_probed && pilot->sent < MOST_ATTEMPTS)
        return (struct move){MOVE_SEND, .attempt = pilot->sent};
    if (held != NOBODY)
        return (struct move){MOVE_RELEASE, .attempt = held};
    if (!pilot->is_served && !pilot->has_passed_lease && pilot->stage->may_pass_lease(pilot->stage))
        return (struct move){.kind = MOVE_PASS_LEASE};
    return frozen == NOBODY ? (struct move){.kind = MOVE_END}
                            : (struct move){MOVE_RELEASE, .attempt = frozen};
}

/* To wake the attempt that moved last is never to have held it. */
static unsigned find_wakeful(const struct pilot *pilot, struct move chosen)
{
    unsigned wakeful = 0;
    for (int i = 0; i < pilot->sent; i++)
        if (pilot->flights[i].footing == STANDS_HELD && i != pilot->last_mover &&
            !(pilot->flights[i].is_frozen && pilot->stage->repertoire.has_one_expiry) &&
            !(chosen.kind == MOVE_RELEASE && chosen.attempt == i))
            wakeful |= 1U << i;
    return wakeful;
}

static unsigned find_frozen(const struct pilot *pilot)
{
    unsigned frozen = 0;
    for (int i = 0; i < pilot->sent; i++)
        frozen |= (unsigned)pilot->flights[i].is_frozen << i;
    return frozen;
}

static const struct deviation *take_deviation(struct pilot *pilot, bool is_at_step)
{
    const struct deviation *next = pilot->next;
    bool is_due = next < pilot->end && next->move == pilot->logbook->count &&
                  deviation_is_at_step(next->kind) == is_at_step;
    return is_due ? pilot->next++ : NULL;
}

static bool replace(const struct pilot *pilot, const struct deviation *deviation, struct move *move)
{
    switch (deviation->kind) {
    case DEVIATION_WAKE:
        *move = (struct move){MOVE_RELEASE, .attempt = deviation->attempt};
        return move->attempt < pilot->sent && pilot->flights[move->attempt].footing == STANDS_HELD;
    case DEVIATION_OTHER_REQUEST:
        *move = (struct move){MOVE_SEND_OTHER, .attempt = pilot->sent};
        return pilot->sent < MOST_ATTEMPTS;
    default:
        *move = (struct move){.kind = deviation->kind == DEVIATION_EXPIRY ? MOVE_PASS_RETENTION
                                                                          : MOVE_RESTART};
        for (int i = 0; i < pilot->sent; i++)
            if (pilot->flights[i].footing != STANDS_ENDED)
                return false;
        return true;
    }
}

static void force(struct pilot *pilot, enum move_kind kind, int attempt)
{
    pilot->forced[pilot->forced_count++] = (struct move){kind, .attempt = attempt};
}

/* Ends the turn at the deviation's step, and lines up the moves that make the deviation there. */
static bool cut_turn(struct pilot *pilot, const struct deviation *deviation, struct move *move)
{
    static const enum move_kind strikes[] = {
        [DEVIATION_FREEZE] = MOVE_PASS_LEASE, [DEVIATION_FAIL] = MOVE_FAIL,
        [DEVIATION_LOSE] = MOVE_LOSE,         [DEVIATION_BREAK] = MOVE_FAIL,
        [DEVIATION_HANG_UP] = MOVE_HANG_UP,   [DEVIATION_KILL] = MOVE_KILL};
    if (deviation->step ? !move_is_turn(*move) : move->kind != MOVE_RELEASE)
        return false;
    if (deviation->kind == DEVIATION_HANG_UP)
        force(pilot, MOVE_RELEASE, move->attempt);
    if (deviation->kind != DEVIATION_SWITCH)
        force(pilot, strikes[deviation->kind], move->attempt);
    if (!deviation->step) {
        *move = pilot->forced[--pilot->forced_count];
        return true;
    }
    move->until = (struct until){deviation->step, deviation->nth, deviation->after_writes};
    move->is_brief = deviation->kind > DEVIATION_FREEZE && deviation->kind != DEVIATION_HANG_UP;
    return true;
}

static bool is_probe(const struct pilot *pilot, const struct log_entry *entry)
{
    const struct flight *flight = &pilot->flights[entry->move.attempt];
    const struct sequel *sequel = &entry->sequel;
    if (entry->move.until.name || sequel->effects != pilot->effects)
        return false;
    if (entry->move.kind == MOVE_RELEASE && sequel->footing == STANDS_WAITING)
        return flight->footing == STANDS_WAITING;
    if (entry->move.kind == MOVE_RELEASE)
        return flight->footing == STANDS_HELD && !entry->is_forced &&
               (sequel->meaning != MEANS_SUCCESS || pilot->is_served) &&
               !trail_writes_in(sequel->trail, entry->first ? entry->first - 1 : 0, entry->end);
    /* The first success may have finished another's work, even if it added no effect. */
    return entry->move.kind <= MOVE_SEND_OTHER &&
           (sequel->meaning != MEANS_SUCCESS || pilot->is_served);
}

static void note_attempt(struct pilot *pilot, struct log_entry *entry)
{
    struct move move = entry->move;
    struct flight *flight = &pilot->flights[move.attempt];
    if (move.kind <= MOVE_SEND_OTHER)
        pilot->flights[pilot->sent++].is_other = move.kind == MOVE_SEND_OTHER;
    entry->first = flight->arrived;
    entry->named = entry->sequel.trail->turn;
    entry->end = flight->arrived = entry->sequel.trail->count;
    entry->is_probe = is_probe(pilot, entry);
    flight->footing = entry->sequel.footing;
    flight->is_frozen = false;
    pilot->is_served |= entry->sequel.meaning == MEANS_SUCCESS && !flight->is_other;
    if (entry->is_probe) {
        pilot->is_probed |= move.kind == MOVE_SEND || flight->footing == STANDS_WAITING;
        return;
    }
    pilot->last_mover = move.attempt;
    pilot->is_probed = pilot->has_passed_lease = false;
}

static void note_move(struct pilot *pilot, struct log_entry *entry)
{
    if (move_has_attempt(entry->move)) {
        note_attempt(pilot, entry);
    } else {
        pilot->last_mover = NOBODY;
        pilot->is_probed = false;
        pilot->has_passed_lease |= entry->move.kind != MOVE_RESTART;
        pilot->is_served &= entry->move.kind != MOVE_PASS_RETENTION;
    }
    if (entry->move.kind == MOVE_PASS_LEASE && entry->is_forced)
        pilot->flights[entry->move.attempt].is_frozen = true;
    pilot->effects = entry->sequel.effects;
}

/* False if the plan does not fit what the server has done. */
static bool decide(struct pilot *pilot, struct log_entry *entry)
{
    /* A freeze that cannot pass the lease is a switch. */
    if (pilot->forced_count && pilot->forced[pilot->forced_count - 1].kind == MOVE_PASS_LEASE &&
        !pilot->stage->may_pass_lease(pilot->stage))
        pilot->forced_count--;
    *entry = (struct log_entry){.is_forced = pilot->forced_count,
                                .was_served = pilot->is_served,
                                .frozen = find_frozen(pilot)};
    entry->move = entry->is_forced ? pilot->forced[--pilot->forced_count] : choose(pilot);
    entry->wakeful = find_wakeful(pilot, entry->move);
    const struct deviation *deviation = take_deviation(pilot, false);
    if (deviation && (entry->is_forced || !replace(pilot, deviation, &entry->move)))
        return false;
    deviation = take_deviation(pilot, true);
    return !deviation || cut_turn(pilot, deviation, &entry->move);
}

bool pilot_follow(struct stage *stage, const struct plan *plan, struct logbook *logbook)
{
    struct pilot pilot = {stage, plan->deviations, plan->deviations + plan->count, logbook,
                          .last_mover = NOBODY};
    for (logbook->count = 0; logbook->count < MOST_MOVES;) {
        struct log_entry *entry = &logbook->entries[logbook->count];
        if (!decide(&pilot, entry))
            return false;
        logbook->count++;
        if (entry->move.kind == MOVE_END)
            return pilot.next == pilot.end;
        if (!stage->play(stage, entry->move, &entry->sequel))
            return false;
        note_move(&pilot, entry);
    }
    return false;
}
