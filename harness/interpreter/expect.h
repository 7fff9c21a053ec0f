/* What an action says of an answer: `expect`, `given`, `counts`, `done` and the rest. */
#ifndef IDEMRIG_INTERPRETER_EXPECT_H
#define IDEMRIG_INTERPRETER_EXPECT_H

#include "harness/interpreter/action.h"

/* Whether the attempt ended in one of that set of endings. */
bool outcome_is_among(const struct trial *trial, const struct action *action,
                      const struct attempt *attempt, unsigned listed);

/*
 * Holds the attempt against the action, adding a finding for what is unmet. False if that ends the
 * trial. `counts` is passed over if `any_counts`.
 */
bool expect_outcome(struct trial *trial, const struct action *action, const struct attempt *attempt,
                    bool any_counts);

/* Only `marked`, `keeps`, `renews`, `reads` and `says`. */
bool expect_details(struct trial *trial, const struct action *action,
                    const struct attempt *attempt);

/* `says` alone, of any answer. `line` is where the timeline shows it. */
void expect_words(struct trial *trial, const struct action *action, const char *speaker,
                  const struct answer *answer, size_t line);

#endif
