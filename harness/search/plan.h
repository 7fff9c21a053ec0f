/*
 * Left alone, the pilot (pilot.h) plays a patient client and a server that nothing disturbs. A plan
 * lists the places at which a schedule departs from that, and so names it in a few bytes.
 */
#ifndef IDEMRIG_SEARCH_PLAN_H
#define IDEMRIG_SEARCH_PLAN_H

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

enum deviation_kind {
    /* At a step of an attempt. */
    DEVIATION_SWITCH, /* it is held while others run */
    DEVIATION_FREEZE, /* it is held until the lease has passed */
    DEVIATION_FAIL,
    DEVIATION_KILL,
    /* The same, but many servers behave under these as they do under a failure, or undisturbed. */
    DEVIATION_LOSE,
    DEVIATION_BREAK, /* the answer cannot be sent */
    DEVIATION_HANG_UP,

    /* Between two turns. */
    DEVIATION_WAKE, /* a held attempt goes on sooner than it would have */
    DEVIATION_OTHER_REQUEST,
    DEVIATION_EXPIRY,
    DEVIATION_RESTART,
    DEVIATION_KINDS,
};

struct deviation {
    const char *step; /* as in struct until; NULL for the one at which the attempt is held */
    uint8_t nth;
    uint8_t after_writes;
    uint8_t kind;
    uint8_t move;    /* of the schedule, which it changes or replaces */
    uint8_t attempt; /* for DEVIATION_WAKE */
    bool is_in_job;  /* the step is a worker's */
};

enum { MOST_FAULTS = 8, MOST_DEVIATIONS = 24 };

struct plan {
    uint64_t origin; /* stands for the state of the server when nobody was last at work */
    size_t count;
    struct deviation deviations[];
};

/* The caller frees these. `parent` may be NULL for the plan with no deviation, as may `last`. */
struct plan *plan_extend(const struct plan *parent, const struct deviation *last, uint64_t origin);
struct plan *plan_from_json(const json_t *array);

json_t *plan_to_json(const struct plan *plan);

/* The same for equal lists of deviations, in any process. */
uint64_t plan_hash(const struct plan *plan);

/* The kinds of its deviations but wakes, as a set. */
unsigned plan_kinds(const struct plan *plan);

bool deviation_is_at_step(enum deviation_kind kind);

/* "a kill", "a lost reply" and so on. NULL for a wake, which is no disturbance. */
const char *deviation_in_words(enum deviation_kind kind);

struct cost {
    int faults;
    int depth;  /* faults and switches */
    bool boots; /* an instance or a worker must be started */
};

struct cost plan_cost(const struct plan *plan);
struct cost cost_with(struct cost cost, const struct deviation *deviation);

/*
 * The search deepens level by level. A level has schedules with so many faults, where a switch may
 * take the place of any; first those that need no boot, and in each half first those with no
 * further switch.
 */
enum { LEVELS_PER_FAULT = 4, LEVELS = (MOST_FAULTS + 1) * LEVELS_PER_FAULT };

int level_of(struct cost cost);

/* How many levels it takes to cover so many faults and a switch. */
static inline int levels_up_to(int faults)
{
    return (faults + 1) * LEVELS_PER_FAULT;
}

uint64_t hash_mix(uint64_t hash, uint64_t value);
uint64_t hash_text(uint64_t hash, const char *text);

/* Mixes in what is done and at which step, but not to which attempt or when. */
uint64_t hash_step(uint64_t hash, const struct deviation *deviation);

#endif
