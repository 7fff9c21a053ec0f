/*
 * What has been learned of the subject: a JSON object that the plan hands out with each job.
 *
 * From `control`: supervised, forgets, forgets_logins, weights, path, quiet, background,
 * timer_threads, idle_ms, tail_ms, foreign, shares_store, unobserved, salt, boot_ms and write_ms.
 *
 * From studies: surveyed (each step of the path then has "phase" and "blocks"), retention, lease
 * and takeover.
 *
 * Facts choose where faults go and how long to wait. No finding rests on one.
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

#define FOREIGN_STORE                                                                          \
    "the server calls %s, which idemrig did not start and so cannot move in time; declare it " \
    "under `services`"
#define NO_CLAIMED_STEP "no step lies between claim and write, so there is no claim to take over"

/* Whether the server takes steps with no request to serve. */
bool facts_is_busy(const json_t *facts);

/* The step between claim and write that is least in a rival's way, or NO_INDEX. */
long facts_anchor(const json_t *facts);

/* What the target declares or a study found, with a margin for servers that keep whole seconds. */
struct span {
    int64_t least_ms;  /* it lasts at least this long; 0 if that is not known */
    int64_t inside_ms; /* well inside it */
    int64_t past_ms;   /* well past it */
};

/* One that is endless or unknown is tried for a very long time. */
struct span facts_retention(const json_t *settings, const json_t *facts);

/* One that is endless or unknown is given most of the retention. */
struct span facts_lease(const json_t *settings, const json_t *facts);

#define DAY_MS INT64_C(86400000)
#define LONGEST_JUMP_MS (400 * DAY_MS)

#endif
