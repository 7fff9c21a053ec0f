/*
 * Which schedule comes next. It deepens level by level (plan.h), and within a level goes in waves:
 * the plans of a wave may be played side by side, and their branches make the next. So the order
 * depends on nothing but what the server does.
 */
#ifndef IDEMRIG_SEARCH_SEARCH_H
#define IDEMRIG_SEARCH_SEARCH_H

#include "harness/search/branches.h"

struct search;

struct search_options {
    struct reach reach;
    size_t shard;  /* from 0 */
    size_t shards; /* 0 or 1 for a whole search */
};

struct search *search_new(struct search_options options);
void search_free(struct search *search);

/* The next plan of the wave, which stays the search's; or NULL until that wave is finished. */
const struct plan *search_take(struct search *search);

/* How many plans of the present wave are yet to be taken. */
size_t search_count_ready(struct search *search);

/* Finishes the oldest plan that was taken, and frees it. `branches` may be empty. */
void search_finish(struct search *search, const struct branches *branches);

/* Whether the plan counts for this shard. Every shard must play the first few, to find its own. */
bool search_owns(const struct search *search, const struct plan *plan);

/* How many levels have been played in full. It stops short of one that was too large to keep. */
int search_levels_done(const struct search *search);

/* Whether no plan is left, taken or not. */
bool search_is_over(struct search *search);

#endif
