/*
 * A path is the steps that a request takes every time, as a JSON array, so that it can travel
 * between workers. Each step has "kind", "object", "detail" and "name", and where true "locked"
 * (a file lock is held), "marked" (it always carries the request's key or marker), "foreign" and
 * "outside" (the world's folder). A file whose name changes from one request or one start to the
 * next is the object "*". Any other is also known when only the numbers in its name have changed.
 */
#ifndef IDEMRIG_FAULTS_PATH_H
#define IDEMRIG_FAULTS_PATH_H

#include "harness/supervisor/step.h"

#include <jansson.h>

/* A step as it is traced, with a file's name made relative to `dir`. A new object. */
json_t *step_to_json(const struct step *step, const char *dir);

/* A file's name as steps have it, borrowed from `file`; and the inverse, which the caller frees. */
const char *path_within(const char *file, const char *dir);
char *step_full_path(const json_t *step, const char *dir);

/* What a traced step does, as text that is equal for equal steps. The caller frees. */
char *step_signature(const json_t *step);

enum step_kind step_kind_of(const json_t *step);

/*
 * What several traces have in common, as a new path. Counts vary between requests, and servers do
 * other things meanwhile, so a path is a subsequence of a request's steps and not all of them.
 */
json_t *path_from_traces(const json_t *traces);

/*
 * Follows a request along the path: given how many of the path's steps it has passed, how many it
 * has with this one, which has "locks". A step that is not on the path changes nothing. `loosely`
 * lets the request leave out any of the path's steps, and not just those that are known to vary.
 */
size_t path_advance(const json_t *path, size_t passed, const json_t *step, bool loosely);

/* Whether requests are known to leave out such steps: those about locks, and a transaction's pages.
 */
bool path_may_leave_out(const json_t *path, size_t index);

/* Whether a step with "locks" holds more than the server always does. */
bool step_holds_lock(const json_t *path, const json_t *step);

/* Every step is, but for most of a long run of page writes under one lock, which keeps rivals out.
 */
bool path_is_hold_point(const json_t *path, size_t index);

/* Whether a kill before this step can leave anything that a kill before an earlier one cannot. */
bool path_is_kill_point(const json_t *path, size_t index);

/* Whether the step can fail, and is worth failing apart from its neighbours. */
bool path_is_failure_point(const json_t *path, size_t index);

/* Whether the step can take effect and still seem to have failed. */
bool path_is_loss_point(const json_t *path, size_t index);

/* Whether some of the answer is still to be sent at that step. */
bool path_answers_from(const json_t *path, size_t index);

/* Whether nothing but answering is left to do from that step on. */
bool path_only_answers(const json_t *path, size_t index);

/* Whether the caller has been answered by the time of that step. */
bool path_follows_answer(const json_t *path, size_t index);

#endif
