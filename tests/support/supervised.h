/* Commands under a real supervisor, with a watcher that notes their steps and may upset one. */
#ifndef IDEMRIG_TESTS_SUPERVISED_H
#define IDEMRIG_TESTS_SUPERVISED_H

#include "harness/drivers/command.h"
#include "tests/support/values.h"

/* Runs a function of tests/subjects/probes.py. */
#define PROBE(name) "/usr/bin/python3 -BS \"$PROBES\" " name

/* The same for tests/subjects/system_calls.py. */
#define CALL(name) "/usr/bin/python3 -BS \"${PROBES%/*}/system_calls.py\" " name

/* A group's set-up and tear-down: a loop, and a scratch folder to work in. */
int supervised_enter(void **state);
int supervised_leave(void **state);

/* Replaces the loop, and so its supervisor, by a new one. */
int supervised_renew(void **state);

struct loop *supervised_loop(void);

/*
 * Starts it in an empty folder, ending the one before. The step named `victim`, such as "write a",
 * meets `fate` the first time that it is tried. `victim` may be NULL.
 */
struct process_tree *supervised_start(const char *command, const char *victim, enum step_fate fate);

void supervised_await(bool (*is_done)(void *), void *context);
void supervised_await_hold(void);

/* Waits for it to succeed, and gives what it printed. */
const char *supervised_finish(void);

/* The steps that it has tried, with ", " between. */
const char *supervised_steps(void);

#endif
