/*
 * Pairs of requests that differ in one field, by as little as a careless hash overlooks. Each side
 * of a pair is an edit of the target's `write`.
 */
#ifndef IDEMRIG_TRIAL_NEAR_MISSES_H
#define IDEMRIG_TRIAL_NEAR_MISSES_H

#include "harness/trial/trial.h"

/*
 * A new array of objects, each with a "name" and the edits "one" and "other". The pairs with huge
 * integers come last, since they can spoil a server's sums. They are left out unless
 * `may_spoil_data`.
 */
json_t *near_misses_list(const json_t *settings, bool may_spoil_data);

/* Takes a request, and returns it with the edit made. `edit` may be NULL. */
json_t *near_miss_apply(const json_t *edit, json_t *request);

/* As `ignored_fields` names it, interned. NULL for no edit. */
const char *near_miss_field(const json_t *edit);

/* Such as "/amount 5". Borrowed. */
const char *near_miss_in_words(const json_t *edit);

/*
 * Whether the server shows the edited field of two writes as the same, in its answers and effects.
 * It then reads 1 and "1" as one number, say, and is right to take them for one request.
 */
bool near_misses_look_alike(struct trial *trial, const struct attempt *one,
                            const struct attempt *other);

#endif
