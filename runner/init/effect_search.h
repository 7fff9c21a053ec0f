/*
 * For a draft whose first guess did not work: finds which of its variants the server takes, and
 * where their markers went. It only proposes. `control` decides whether a proposal is right.
 */
#ifndef IDEMRIG_RUNNER_INIT_EFFECT_SEARCH_H
#define IDEMRIG_RUNNER_INIT_EFFECT_SEARCH_H

#include "runner/init/tryout.h"

/*
 * A new array of whole drafts, the likeliest first: one that a GET reads back, and one whose
 * `effects` reads a store. If it is empty, `notes` may get lines on where nothing was found.
 */
json_t *effect_search(struct tryout *tryout, const json_t *variants, struct buffer *notes);

#endif
