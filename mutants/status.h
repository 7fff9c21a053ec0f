/* What can become of a mutant, and what that means for a run. docs/mutation.md lists the same. */
#ifndef IDEMRIG_MUTANTS_STATUS_H
#define IDEMRIG_MUTANTS_STATUS_H

#include <jansson.h>

enum mutant_kind { MUTANT_NAMED, MUTANT_GENERATED };

/* In the order in which a score lists them. */
enum mutant_status {
    STATUS_NONE, /* it has not been judged yet */
    STATUS_KILLED,
    STATUS_CRASHED,
    STATUS_TIMED_OUT,
    STATUS_BROKEN,
    STATUS_SURVIVED,
    STATUS_UNCOVERED,
    STATUS_INCONCLUSIVE,
    STATUS_SET_ASIDE,
    STATUS_UNBUILT,
    STATUS_OVERKILLED,
    STATUS_UNTESTED,
    STATUS_BLOCKED,
    STATUSES,
};

enum counts_as {
    COUNTS_NEVER, /* no mutant of this kind gets the status */
    COUNTS_DETECTED,
    COUNTS_MISSED,    /* the run exits 1 */
    COUNTS_UNDECIDED, /* the run exits 3, and a score counts the mutant as missed */
    COUNTS_EXCUSED,   /* it changes neither the exit status nor the score */
};

struct status_meaning {
    enum counts_as counts_as;
    const char *schema_name; /* in the mutation-testing-report-schema */
};

/* As reports spell it, such as "timed-out". NULL for STATUS_NONE. */
const char *status_name(enum mutant_status status);

/* STATUS_NONE for any other text, and for NULL. */
enum mutant_status status_named(const char *name);

struct status_meaning status_meaning(enum mutant_status status, enum mutant_kind kind);

/*
 * A test that detects a generated mutant has a detection in its result: the status that it gives
 * the mutant. Any other test has STATUS_NONE.
 */
enum mutant_status detection_of(const json_t *result);
void detection_set(json_t *result, enum mutant_status detection);

#endif
