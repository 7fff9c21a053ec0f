/* Where a scenario stands in a report: its verdict, with what a baseline lists set apart. */
#ifndef IDEMRIG_REPORTS_STANDING_H
#define IDEMRIG_REPORTS_STANDING_H

#include "reports/screen.h"

#include <jansson.h>

enum standing {
    STANDING_PASS,
    STANDING_FAIL,
    STANDING_KNOWN,        /* it failed, and the baseline lists all of its findings */
    STANDING_PARTLY_KNOWN, /* the same, but a part of it is undecided and not accepted */
    STANDING_ACCEPTED,     /* it is blocked or inconclusive, and the baseline accepts that */
    STANDING_SKIP,
    STANDING_BLOCKED,
    STANDING_INCONCLUSIVE,
    STANDINGS,
};

struct standing_words {
    const char *name;
    const char *label;
    const char *counted_as;
    enum style style;
};

extern const struct standing_words standing_words[STANDINGS];

/* Whether it is blocked or inconclusive, or failed with a part that could not be tried. */
bool scenario_is_undecided(const json_t *scenario);

/* Whether it is undecided, and no baseline accepts that. */
bool scenario_is_open(const json_t *scenario);

/* Its "code". A saved result may have none, and then this is its verdict. */
const char *scenario_code(const json_t *scenario);

/*
 * One line for a table: its first new finding or its reason, with its code, what is undecided and
 * why that is accepted. The caller frees.
 */
char *scenario_summary(const json_t *scenario);

/* The part of that line that tells why the scenario, or a part of it, was not judged. */
char *scenario_caveat(const json_t *scenario);

enum standing standing_of(const json_t *scenario);
size_t standing_count(const json_t *result, enum standing standing);

/*
 * The result's scenarios as a new array, the gravest first. Among failures, those of a safety rule
 * come before those of `dialect`.
 */
json_t *standing_sort(const json_t *result);

/* Such as "31 passed, 2 failed, 7 skipped". The caller frees. */
char *standing_tally(const json_t *result);

#endif
