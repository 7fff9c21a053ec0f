/* A scheduler's state, for the files that make it up: scheduler.c, time_shares.c and report.c. */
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

/* One scenario of the run, on one write. */
struct entry {
    const char *id;
    struct write *write;
    struct script script; /* with no cases unless the subject is a server */
    bool has_begun;
    struct exploration *exploration; /* once it has begun, if it explores */
    json_t *result;                  /* once it is decided; borrowed from `decided` */
};

struct scheduler {
    const struct target *target;
    struct scheduler_options options;
    int64_t started_ms;
    struct list writes;
    struct list entries; /* each scenario on every write, before the next scenario */
    json_t *decided;
    json_t *problem; /* that of the first `control` to have one */
    int running;
    int most_running;
};

static inline bool entry_is_control(const struct entry *entry)
{
    return text_is(entry->id, "control");
}

bool time_is_past_budget(const struct scheduler *scheduler);

/* Each scenario gets the share of the budget that its estimate has of all that is left. */
int64_t time_allowance_ms(const struct scheduler *scheduler, const struct entry *entry);

/* The searches of all writes together get the time that one would. Each still plays its least. */
bool time_is_up_for_search(const struct scheduler *scheduler, const struct entry *entry);

#endif
