/* The source of keys and markers. The same seed and name give the same ones, in any worker. */
#ifndef IDEMRIG_BASE_DICE_H
#define IDEMRIG_BASE_DICE_H

#include <jansson.h>
#include <stdint.h>

struct dice {
    unsigned char state[32];
};

void dice_init(struct dice *dice, uint64_t seed, const char *name);
uint64_t dice_roll(struct dice *dice);

/*
 * For work whose number of rolls depends on more than the seed. Sets `dice` on a course of its own,
 * and gives what to put back afterwards, so that the rolls that follow are the same in every run.
 */
struct dice dice_branch(struct dice *dice);

/* A version 4 UUID, as a new string. */
json_t *dice_uuid(struct dice *dice);

/* A marker of the kind that the target's `marker` block asks for, as a new string or number. */
json_t *dice_marker(struct dice *dice, const json_t *kind);

#endif
