/* What all the stages of one mutation run share. Child processes inherit it. */
#ifndef IDEMRIG_RUNNER_MUTATE_CONTEXT_H
#define IDEMRIG_RUNNER_MUTATE_CONTEXT_H

#include "mutants/mutation.h"
#include "runner/cli/invocation.h"

struct context {
    const struct invocation *invocation;
    json_t *scenarios;         /* those that take part; see context_choose_scenarios */
    struct mutation *mutation; /* the result so far */
    bool plain;                /* see mutate.h */
    struct list roots;         /* the paths to copy (mutants/tree.h) */
    struct list edited;        /* the paths that a selected mutant may edit */
    struct list selected;      /* of struct mutant: those to try, borrowed */
    size_t jobs;               /* how many copies may run side by side */
    const char *scratch;
    char *logs; /* or NULL */

    /* A stage that fails sets `error`, unless it has given the mutation a problem. */
    struct error *error;
    bool is_bad_input; /* whether that error is in the user's files or options */
};

/*
 * A search takes as long as all other scenarios together, so it takes part only if a named mutant
 * counts on it. `mutants` may be of either kind.
 */
void context_choose_scenarios(struct context *context, const struct list *mutants);

/* Prints that the work on the unmutated copy begins. */
void context_announce_unmutated(const struct context *context);

#define UNMUTATED_DOES_NOT_WORK                                                           \
    "The unmutated copy does not work. It has only the target's folder and the paths in " \
    "`mutate.also`."

/* Unless `control` passes among these unmutated results, gives the mutation that as its problem. */
bool context_control_passes(struct context *context, const json_t *results);

/* Marks the error that has been set as the user's. Returns false. */
bool context_refuse(struct context *context);

/* Gives the mutation the problem that keeps its mutants from being tried. Returns false. */
bool context_note_problem(struct context *context, const char *what, const char *details);

/*
 * Adds to the unmutated results. A test's first result stands. Scenarios are kept in running order,
 * whenever they were run.
 */
void context_extend_unmutated(struct context *context, json_t *results);

/* The target's folder within a copy (mutants/tree.h). The caller frees. */
char *context_folder_in(const struct context *context, const char *copy);

/* The target as it is in `folder`, a copy of its own. The caller frees. */
struct target *context_load_target(const struct context *context, const char *folder,
                                   struct error *error);

#endif
