/* The source of keys and markers. The same seed and name give the same ones, in any worker. */
#ifndef IDEMRIG_BASE_RNG_H
#define IDEMRIG_BASE_RNG_H

#include <jansson.h>
#include <stdint.h>

struct rng {
    unsigned char state[32];
};

void rng_init(struct rng *rng, uint64_t seed, const char *name);
uint64_t rng_roll(struct rng *rng);

/* A number from the kernel, for what must differ between two runs with the same seed. */
uint32_t rng_roll_unseeded(void);

/*
 * For work whose number of rolls depends on more than the seed. Sets `rng` on a course
 * of its own, and gives what to put back afterwards, so that the rolls that follow are the same in
 * every run.
 */
struct rng rng_branch(struct rng *rng);

/* A version 4 UUID, as a new string. */
json_t *rng_uuid(struct rng *rng);

/* A marker of the kind that the target's `marker` block asks for, as a new string or number. */
json_t *rng_marker(struct rng *rng, const json_t *kind);

#endif
