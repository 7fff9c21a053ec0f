/*
 * What has been learned of the subject. The scheduler hands the facts out with each job, and adds
 * what the job has learned. They choose where faults go and how long to wait. One that turns a
 * scenario off has been confirmed in a second way.
 */
#ifndef IDEMRIG_TRIAL_FACTS_H
#define IDEMRIG_TRIAL_FACTS_H

#include "harness/drivers/exchange.h"
#include "harness/faults/path.h"
#include "harness/judge/remark.h"
#include "harness/trial/promises.h"

/* What a retry does when it finds a claim that has lapsed. */
struct takeover {
    struct remark none;     /* why it never takes a living holder's claim over */
    struct path path;       /* otherwise, its steps */
    int64_t point;          /* the last of them at which it can be held before it writes */
    struct remark no_point; /* why there is no such step */
    int64_t after_ms;       /* how long a living holder is waited for, if longer than a dead one */
};

/* How a replay differs from the first answer, for a server that fails `replay`. */
struct odd_replay {
    int64_t status; /* 0 for any other server */
    bool keeps_body;
};

/* Zeroed, nothing is known. A remark with no code means that there is no such obstacle. */
struct facts { /* NOLINT(clang-analyzer-optin.performance.Padding): grouped by what learns them */
    /* From `control`. */
    bool has_started;   /* the world came up, and `control` began */
    bool shares_store;  /* with whatever runs outside its world */
    bool is_disposable; /* the target lets all that it shares be spoilt */
    int64_t salt;       /* added to the seed, where a store outlives the run */
    bool supervised;    /* its steps can be seen, and faults injected */
    struct remark unsupervised;
    bool clock_can_stand; /* the supervisor keeps the world's time, so it can be pinned */
    json_t *weights; /* how often one effect shows its marker, by effect; NULL until it passed */
    bool forgets;    /* a restart loses its data and its keys together */
    bool forgets_logins;        /* a restart ends its sessions */
    struct path path;           /* of a plain write */
    struct remark hidden_steps; /* why the path may lack some of a write's changes */
    const char *foreign;        /* a store on the path that keeps real time; interned */
    json_t *unobserved;         /* phrases for what a write touches and no effect reads */
    bool quiet;                 /* it takes no step but for a request, and none late */
    struct path background;     /* otherwise, the steps that it takes with no request to serve */
    bool timer_threads;         /* those have threads of their own */
    json_t *doers;              /* an array with each doer (injector.h) of a write's jobs */
    json_t *helpers;    /* an array: the workers and services that pass a write's marks on */
    json_t *keepers;    /* an array: the services that write to their files in a write */
    bool syncs;         /* some program syncs a file of the world in a write */
    bool syncs_outside; /* or one outside it */
    bool has_links;     /* one service has connected to another */
    int64_t boot_ms;
    int64_t write_ms; /* with the count of its effects */
    int64_t idle_ms;  /* how long all of the server sleeps within a write */
    int64_t tail_ms;  /* how long after its answer a write's last step may come */

    /* From `replay`. */
    bool replays;
    struct odd_replay odd_replay;

    /* From discovery. */
    bool surveyed;              /* the steps of the path have their phases */
    struct remark claim_unseen; /* why a claim may lie at a step that could not be looked at */
    json_t *slow_stores;        /* as keys: services at which a hold only delays the call */
    struct bounds retention;
    struct bounds lease;
    struct takeover takeover;

    /* From any job. */
    bool recovers_at_boot;       /* a dead holder's claim is freed only when an instance starts */
    bool claim_ends_with_holder; /* it is freed at once by a kill, and never by a pause */
    struct path dead_takeover;   /* a retry's steps, once a dead holder's claim that had turned
                                    it away has lapsed */
    bool has_timed_files;        /* see supervisor/timed_files.h */
    int64_t longest_key;
    json_t *struck;   /* as keys: the names of the workers and services that have met a fault */
    json_t *refusals; /* by address: a sentence on a connection that the guard refused */
    json_t *wordings; /* see facts_note_wording */
};

/*
 * For sending between processes. The first gives a new object, and the second adds what it holds.
 */
json_t *facts_to_json(const struct facts *facts);
void facts_add_json(struct facts *facts, const json_t *object);

void facts_release(struct facts *facts);

enum { NO_INDEX = -1 };

/* Timers that fire at least this often are told from a request's steps. */
enum { IDLE_SPELL_MS = 1100 };

#define FOREIGN_STORE                                                                          \
    "the server calls %s, which idemrig did not start and so cannot move in time; declare it " \
    "under `services`"

#define LONE_INSTANCE                                                                            \
    "with `instances: 1`, the server serves no rival while a request is held, so none could be " \
    "tried"

/* Whether the supervisor keeps the time of all that a write touches. */
bool facts_clock_is_ours(const struct facts *facts);

/* Whether the server takes steps with no request to serve. */
bool facts_is_busy(const struct facts *facts);

/* Those steps, if they have threads of their own. Otherwise NULL. */
const struct path *facts_timer_steps(const struct facts *facts);

void facts_note_struck(struct facts *facts, const char *program);

/*
 * Keeps the first answer of a kind ("in_flight", "reused" or "replay") that was worded otherwise
 * than the target says, as {status, headers, body}. `init` drafts `answers` from these.
 */
void facts_note_wording(struct facts *facts, const char *kind, const struct answer *answer);

/* The step between claim and write that is least in a rival's way, or NO_INDEX. */
long facts_anchor(const struct facts *facts);

/*
 * Says why a write has no step between claim and write. That is a skip, unless such a step may be
 * there and could not be seen. Always returns false.
 */
bool facts_explain_no_anchor(const struct facts *facts, struct remark *why);

/* Where to move the clock for a lease or a retention, with room for servers that keep seconds. */
struct span {
    int64_t least_ms;  /* it lasts at least this long; 0 if that is not known */
    int64_t inside_ms; /* well inside it */
    int64_t past_ms;   /* well past it */
    int64_t most_ms;   /* it was promised or seen to end by then; 0 if that is not known */
};

/* In each of these, what the target declares comes before what was timed. */

/* One that is endless or unknown is tried for a very long time. */
struct span facts_retention(const struct promises *promises, const struct facts *facts);

/* Most of the retention: as long as a claim can be waited for while its key is sure to be kept. */
int64_t facts_longest_lease_ms(const struct promises *promises, const struct facts *facts);

/* One that is endless or unknown is given that long. */
struct span facts_lease(const struct promises *promises, const struct facts *facts);

/* Whether a dead claim blocks its key for as long as the key is kept at all. */
bool facts_lease_is_retention(const struct promises *promises, const struct facts *facts);

#define DAY_MS INT64_C(86400000)
#define LONGEST_JUMP_MS (400 * DAY_MS)

#endif
