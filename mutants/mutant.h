/*
 * One mutant, named or generated: its change, what is expected of it, and what became of it.
 * It owns all that it points to. A list of tests is an array of their ids, and is never NULL.
 */
#ifndef IDEMRIG_MUTANTS_MUTANT_H
#define IDEMRIG_MUTANTS_MUTANT_H

#include "harness/base/list.h"
#include "mutants/edit.h"
#include "mutants/status.h"

struct edited_file {
    char *path;             /* the user's file: absolute, without links */
    struct buffer contents; /* after all of the mutant's edits */
};

struct mutant {
    enum mutant_kind kind;
    char *id;
    char *description;
    struct list edits; /* of struct edit; at least one */
    json_t *source;    /* a string: the file of the first edit, as it was */

    /* Of a named mutant. The lists are those of its file. */
    json_t *killed_by;
    json_t *also_killed_by;
    json_t *survives;
    char *cause;       /* that a report should give, or NULL */
    struct list files; /* of struct edited_file */

    /* Of a generated mutant. */
    int number; /* what switches it on; from 1 */
    char *operator_name;
    char *function;
    char *diff;
    char *consequence;  /* what the change would let happen, as a sentence; NULL if unknown */
    char *set_aside;    /* why no test can detect it, or NULL */
    json_t *covered_by; /* the tests that reach it, in the order to try them */

    /* What became of it. */
    enum mutant_status status;
    char *reason;
    json_t *results;     /* of the tests that ran on it, by id */
    json_t *red;         /* the tests that pass unmutated, and fail on it with a finding */
    json_t *detected_by; /* the tests that pass unmutated, and have a detection (status.h) on it */
    json_t *log;         /* a string with the end of the tests' output, or NULL */
    bool stale;          /* it is set aside, but was killed or does not compile */
    double seconds;
};

struct mutant *mutant_new(enum mutant_kind kind, const char *id, const char *description);
void mutant_free(struct mutant *mutant);

/* Frees each mutant of the list, and empties it. */
void mutants_release(struct list *mutants);

/* The mutant of the list with this id, or NULL. */
struct mutant *mutants_find(const struct list *mutants, const char *id);

/* Reports show a mutant at its first edit. */
const struct edit *mutant_first_edit(const struct mutant *mutant);

/* Gives the mutant a status and the reason for it, unless it has a status already. */
void mutant_settle(struct mutant *mutant, enum mutant_status status, const char *format, ...)
    PRINTF_LIKE(3);

/* The causes that are inferred from the tests that it turned red, as a new array of ids. */
json_t *mutant_causes(const struct mutant *mutant);

enum counts_as mutant_counts_as(const struct mutant *mutant);

/*
 * For the report of a shard. Each returns a new value. The second takes any JSON, and gives NULL
 * unless it is a mutant that has been judged.
 */
json_t *mutant_to_json(const struct mutant *mutant);
struct mutant *mutant_from_json(const json_t *object);

#endif
