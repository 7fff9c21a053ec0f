/*
 * Decides what the tests that ran on a mutant prove. `unmutated` holds the results of the tests on
 * the unmutated copy, by id. Only a test that passes there can detect a mutant.
 */
#ifndef IDEMRIG_MUTANTS_JUDGE_H
#define IDEMRIG_MUTANTS_JUDGE_H

#include "mutants/mutation.h"

/* Adds to a named mutant's `killed_by` those of its `also_killed_by` that apply to this target. */
void judge_settle_killers(struct mutant *mutant, const json_t *unmutated);

/* Whether these results, by id, are enough to kill a named mutant. */
bool judge_would_kill(const struct mutant *mutant, const json_t *results, const json_t *unmutated);

/*
 * Gives the result of a scenario on a generated mutant its detection (status.h), if it has one.
 * `crashed` says that the subject died of a signal while the scenario ran.
 */
void judge_detection(json_t *result, bool crashed);

/*
 * Fills in what became of the mutant from its `results`. A status that it has already, as after a
 * failed build, stands. A named mutant may be judged again once `unmutated` has grown.
 */
void judge_mutant(struct mutant *mutant, const json_t *unmutated);

/* Lists the tests and the expectations that were never red, once all mutants are judged. */
void judge_conclude(struct mutation *mutation);

/* Of a scenario's results on several writes, `results` keeps the gravest, under its id. */
void judge_keep_gravest(json_t *results, json_t *result);

#endif
