/*
 * What has been learned of the subject: a JSON object that the scheduler hands out with each job.
 *
 * From `control`: supervised or else unsupervised (a remark), forgets, forgets_logins, weights,
 * path, quiet, background, timer_threads, idle_ms, tail_ms, foreign, hidden_steps (a remark),
 * shares_store, unobserved, salt, boot_ms and write_ms.
 *
 * From `replay`: replays, or else odd_replay.
 *
 * From discoveries: surveyed (each step of the path then has "phase", "blocks" and "stalls"),
 * claim_unseen (a remark), slow_stores, retention, lease and takeover.
 *
 * Facts choose where faults go and how long to wait. One that turns a scenario off has been
 * confirmed in a second way.
 */
#ifndef IDEMRIG_ENGINE_FACTS_H
#define IDEMRIG_ENGINE_FACTS_H

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

/* Where a step lies. */
enum phase { PHASE_UNCLAIMED, PHASE_CLAIMED, PHASE_WRITTEN, PHASE_UNKNOWN };

const char *phase_name(enum phase phase);
enum phase phase_of(const json_t *step);

/* "between claim and write", and so on. NULL when unknown. */
const char *phase_in_words(enum phase phase);

enum { NO_INDEX = -1 };

/* Timers that fire at least this often are told from a request's steps. */
enum { IDLE_SPELL_MS = 1100 };

/* And then an address: a sentence on a connection that the guard refused. Any job may add one. */
#define REFUSED_FACT "refused "

#define FOREIGN_STORE                                                                          \
    "the server calls %s, which idemrig did not start and so cannot move in time; declare it " \
    "under `services`"
#define LONE_INSTANCE                                                                            \
    "with `instances: 1`, the server serves no rival while a request is held, so none could be " \
    "tried"
#define NO_CLAIMED_STEP "no step lies between claim and write, so there is no claim to take over"

/* Whether the server takes steps with no request to serve. */
bool facts_is_busy(const json_t *facts);

/* The signatures of those steps, if they have threads of their own. Otherwise NULL. */
const json_t *facts_timer_steps(const json_t *facts);

/* Whether a dead claim blocks its key for as long as the key is kept at all. */
bool facts_lease_is_retention(const json_t *settings, const json_t *facts);

/* The step between claim and write that is least in a rival's way, or NO_INDEX. */
long facts_anchor(const json_t *facts);

/* What the target declares or a discovery found, with a margin for servers that keep whole seconds.
 */
struct span {
    int64_t least_ms;  /* it lasts at least this long; 0 if that is not known */
    int64_t inside_ms; /* well inside it */
    int64_t past_ms;   /* well past it */
    int64_t most_ms;   /* it was promised or seen to end by then; 0 if that is not known */
};

/* One that is endless or unknown is tried for a very long time. */
struct span facts_retention(const json_t *settings, const json_t *facts);

/* Most of the retention: as long as a claim can be waited for while its key is sure to be kept. */
int64_t facts_longest_lease_ms(const json_t *settings, const json_t *facts);

/* One that is endless or unknown is given that long. */
struct span facts_lease(const json_t *settings, const json_t *facts);

#define DAY_MS INT64_C(86400000)
#define LONGEST_JUMP_MS (400 * DAY_MS)

#endif
