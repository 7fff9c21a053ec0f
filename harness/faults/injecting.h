/* What the injector's own files share. Nothing else includes it. */
#ifndef IDEMRIG_FAULTS_INJECTING_H
#define IDEMRIG_FAULTS_INJECTING_H

#include "harness/base/json.h"
#include "harness/faults/injector.h"

struct hold {
    struct process_tree *tree;
    pid_t thread; /* or one of the two that injector.c names */
    ino_t socket; /* whose bytes are delayed, or 0 */
};

/* injector.c: moves the cursor over a step, and lands its fault if that is due. */
enum step_fate injector_follow(struct injector *injector, struct process_tree *tree,
                               const struct step *step, struct path_step *seen);

/* injector.c: notes that the cursor's fault has landed on that step, and returns `fate`. */
enum step_fate injector_land(struct injector *injector, const struct path_step *step,
                             enum step_fate fate);

/* injector.c: only `stops_thread`, `is_slow` and `doer` of `how` matter. A job is held whole. */
enum step_fate injector_hold(struct injector *injector, struct process_tree *tree,
                             const struct step *step, struct fault_point how, struct hold **made);
bool injector_holds(const struct injector *injector, const struct process_tree *tree, pid_t thread);

/* stacks.c: each gives the step, at which its thread is stopped, a `stack` if it can. */
void stacks_save_landing(const struct injector *injector, struct path_step *step);
void stacks_save_traced(const struct injector *injector, struct path_step *step);

/*
 * timer_threads.c: a timer's thread took steps before any request came, and has never served one.
 */
bool timer_threads_include(const struct injector *injector, pid_t thread);
void timer_threads_note(struct injector *injector, const struct process_tree *tree, pid_t thread,
                        bool serves, bool is_followed);

#endif
