/* A failed scenario on the console: what broke, how it came about and what to do next. */
#ifndef IDEMRIG_REPORTS_FINDING_H
#define IDEMRIG_REPORTS_FINDING_H

#include "reports/screen.h"

#include <jansson.h>
#include <stdint.h>

/* The first of the scenario's findings that no baseline lists, or NULL. */
const json_t *findings_first_new(const json_t *scenario);

/*
 * Whether any finding that is to be shown is of a safety rule, rather than of `dialect`. Those to
 * be shown are the new ones, or all if none is new.
 */
bool findings_are_unsafe(const json_t *scenario);

/*
 * A scenario's findings, by how much room a report gives them. Each member is an array. Those of a
 * search each come of a schedule of their own, and so each have a timeline.
 */
struct findings_layout {
    json_t
        *groups; /* of arrays: the first to be shown of each rule, grouped by where they happened */
    json_t *others; /* the rest of those to be shown */
    json_t *known;  /* those that give way to new ones */
};

struct findings_layout findings_lay_out(const json_t *scenario);
void findings_layout_release(struct findings_layout *layout);

/*
 * A finding or a baseline's entry in words, such as "at-most-once (mails), killed after the write".
 * The caller frees.
 */
char *finding_name(const json_t *finding);

/* A timeline for each group, a line for each of the others, and the number of known ones. */
void findings_print(struct screen *screen, const json_t *scenario);

/* One finding with its timeline, under one heading with the others of its cause and place. */
void finding_print(struct screen *screen, const json_t *scenario, const json_t *finding);

/* What it takes to repeat one scenario or one mutant alone. It borrows its texts. */
struct rerun {
    const char *command; /* such as "check" */
    const char *target;
    const char *id;
    uint64_t seed;
    const char *write; /* or NULL for all */
    int faults;        /* in place of the id, for a search beyond that of a check; otherwise 0 */
};

struct rerun rerun_of_scenario(const json_t *result, const json_t *scenario);

/* The command line. The caller frees. */
char *rerun_command(const struct rerun *rerun);
void rerun_print(struct screen *screen, const struct rerun *rerun);

#endif
