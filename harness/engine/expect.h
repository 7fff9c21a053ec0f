/* What a scenario's step says of an answer: `expect`, `given`, `counts`, `done` and the rest. */
#ifndef IDEMRIG_ENGINE_EXPECT_H
#define IDEMRIG_ENGINE_EXPECT_H

#include "harness/engine/trial.h"

/* Whether the attempt ended in one of the outcomes listed. */
bool outcome_is_among(const struct trial *trial, const struct attempt *attempt,
                      const json_t *outcomes);

/*
 * Holds the attempt against the step, adding a finding for what is unmet. False if that ends the
 * trial. `counts` is passed over if `any_counts`.
 */
bool expect_outcome(struct trial *trial, const json_t *step, const struct attempt *attempt,
                    bool any_counts);

/* expect_details.c: `marked`, `keeps`, `renews`, `reads` and `says`. */
bool expect_details(struct trial *trial, const json_t *step, const struct attempt *attempt);

/* `says` alone, of any answer. `line` is where the timeline shows it. */
void expect_words(struct trial *trial, const json_t *step, const char *speaker,
                  const struct answer *answer, size_t line);

#endif
