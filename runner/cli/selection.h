/* Choosing scenarios and mutants by id. Ids are arrays of strings; results are new references. */
#ifndef IDEMRIG_RUNNER_CLI_SELECTION_H
#define IDEMRIG_RUNNER_CLI_SELECTION_H

#include "harness/input/target.h"
#include "runner/cli/options.h"

#include <jansson.h>

/* The "id" of each object. */
json_t *selection_ids(const json_t *objects);

/*
 * Those of `ids` that --only and --skip leave. NULL if a glob matches nothing or nothing is left.
 * `noun` says what they are the ids of. Scenarios may be given whole, so that their groups count.
 */
json_t *selection_choose(const json_t *ids, const struct options *options, const char *noun,
                         struct error *error);

/* Those of the names that --write chooses. NULL if a glob matches nothing. */
json_t *selection_choose_writes(const json_t *names, const struct options *options,
                                struct error *error);

/*
 * Takes the writes that --write does not choose out of the target, and lists them in its setting
 * "writes_left_out". False if a glob matches nothing.
 */
bool selection_narrow_writes(struct target *target, const struct options *options,
                             struct error *error);

/* Whether the scenario has one of these ids or is `control`. */
bool selection_includes(const json_t *ids, const json_t *scenario);

/* The scenarios with these ids, and `control`, in running order. */
json_t *selection_scenarios(const json_t *scenarios, const json_t *ids);

/* Adds "; did you mean `ID`?" to the error if one of `ids` is close to `typed`. Returns false. */
bool selection_suggest(const json_t *ids, const char *typed, struct error *error);

#endif
