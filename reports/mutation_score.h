/*
 * How every report words the score of generated mutants. It leads with those that a finding or a
 * failed test killed. A crash, a hang or a broken answer detects a mutant too, but would have done
 * so under almost any test, and so says little about what these tests check.
 */
#ifndef IDEMRIG_REPORTS_MUTATION_SCORE_H
#define IDEMRIG_REPORTS_MUTATION_SCORE_H

#include "mutants/mutation.h"

/* The report's `config.score`, as a new object. NULL for named mutants, which have no score. */
json_t *score_to_json(const struct mutation *mutation);

/* Each words such an object as a sentence, or gives NULL if no mutant was judged. Caller frees. */
char *score_describe_killed(const json_t *score);
char *score_describe_detected(const json_t *score);

/*
 * The tests that pass unmutated and were not seen red, but that did not run on every mutant because
 * another had failed first. A new array.
 */
json_t *score_list_cut_off(const struct mutation *mutation);

#endif
