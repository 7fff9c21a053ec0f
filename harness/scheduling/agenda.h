/* A scheduler's state, for its files: scheduler.c, order.c, time_shares.c and report.c. */
#ifndef IDEMRIG_SCHEDULING_AGENDA_H
#define IDEMRIG_SCHEDULING_AGENDA_H

#include "harness/interpreter/script.h"
#include "harness/scheduling/discovery_queue.h"
#include "harness/scheduling/scheduler.h"

/* One write of the target. Nothing that is learned of one is taken to hold for another. */
struct write {
    const char *name; /* NULL for the target's own `write` */
    const json_t *settings;
    struct list entries; /* borrowed */
    struct facts facts;
    struct discovery_queue discovery_queue;
    int64_t scripted_ms;    /* that jobs other than an exploration's have taken */
    int stuck_jobs;         /* in a row */
    struct remark given_up; /* on the whole write */
};

/* Scenarios are taken in this order. */
enum rank { RANK_FIRST, RANK_CORE, RANK_OTHER, RANK_SPENDS_WORLD, RANK_SEARCH };

/* One scenario of the run, on one write. */
struct entry {
    const char *id;
    struct write *write;
    struct script script; /* with no cases unless the subject is a server */
    bool has_begun;
    struct exploration *exploration; /* once it has begun, if it explores */
    json_t *result;                  /* once it is decided; borrowed from `decided` */
    int64_t estimate_ms;             /* 0 until its write has been timed */

    /* Its place in the queue goes by these, in turn. */
    enum rank rank;
    double cost;
    size_t position; /* in `entries` */
};

struct scheduler {
    const struct target *target;
    struct scheduler_options options;
    int64_t started_ms;
    struct list writes;
    struct list entries; /* each scenario on every write, before the next scenario */
    struct list queue;   /* the same, in the order of work */
    json_t *decided;
    json_t *problem;                /* that of the first `control` to have one */
    int64_t estimated_ms, taken_ms; /* for the scenarios that have run */
};

static inline bool entry_is_control(const struct entry *entry)
{
    return text_is(entry->id, "control");
}

static inline struct entry *write_find_entry(const struct write *write, const char *id)
{
    list_foreach (struct entry, entry, &write->entries)
        if (text_is(entry->id, id))
            return entry;
    return NULL;
}

/* Lines up the entries, and does so again once a write's estimates have changed. */
void order_begin(struct scheduler *scheduler);
void order_revise(struct scheduler *scheduler, const struct write *write);

/* The job that brings an undecided entry nearer, or NULL. It may decide the entry instead. */
typedef json_t *job_finder(struct scheduler *scheduler, struct entry *entry);

/* The first job that `find_job` has for the entries whose turn it is, or NULL. */
json_t *order_take_job(struct scheduler *scheduler, job_finder *find_job);

/* Gives each of the write's entries that has not begun its `estimate_ms`. */
void time_estimate(struct write *write);

int64_t time_budget_left_ms(const struct scheduler *scheduler);
bool time_is_past_budget(const struct scheduler *scheduler);

/*
 * The largest estimate that fits into the rest of the budget. INT64_MAX if there is no budget, and
 * also once it is spent, when every scenario has to be given up.
 */
int64_t time_room_ms(const struct scheduler *scheduler);

/*
 * Without a budget, the searches of all writes share the time of one. Each still plays its least.
 */
bool time_is_up_for_search(const struct scheduler *scheduler, const struct entry *entry);

#endif
