/* Whether a case of a scenario fits the target, and can be tried on it. */
#ifndef IDEMRIG_INTERPRETER_PRECONDITIONS_H
#define IDEMRIG_INTERPRETER_PRECONDITIONS_H

#include "harness/interpreter/script.h"

/* False if the case does not apply or cannot be tried, as far as `facts` tell so far. */
bool case_applies(const json_t *settings, const struct facts *facts,
                  const struct script_case *script_case, struct remark *obstacle);

/* What its `for_each` ranges over, as a new array; without one, a single null. */
json_t *case_range(const json_t *settings, const struct facts *facts,
                   const struct script_case *script_case);

/* Adds the optional settings that the case uses to the object `names`, as keys. */
void case_note_settings(const json_t *settings, const struct script_case *script_case,
                        json_t *names);

#endif
