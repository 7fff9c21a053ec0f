/* Which scenario killed a named mutant. */
#ifndef IDEMRIG_TESTS_KILLERS_H
#define IDEMRIG_TESTS_KILLERS_H

#include "tests/support/verdicts.h"

static inline void assert_killed_by(const struct run *run, const char *mutant, const char *id)
{
    expect(run, json_has_text(json_object_get(mutant_of(run, mutant), "killedBy"), id),
           "%s to kill %s", id, mutant);
}

#endif
