/* A subject that sends requests, such as a client or an editor, and the mock that it calls. */
#ifndef IDEMRIG_SUBJECT_CLIENT_PROCESS_H
#define IDEMRIG_SUBJECT_CLIENT_PROCESS_H

#include "harness/judge/journal.h"
#include "harness/mock/mock.h"
#include "harness/process/log.h"
#include "harness/subject/subject.h"

/* The placeholders that every such subject's command may use. */
#define CLIENT_PROCESS_PLACEHOLDERS "dir", "url", "host", "port"

struct client_process {
    struct world *world;
    struct journal *journal;
    mock_handler *handler; /* gets each request to the mock, with `context` */
    void *context;

    /* Set by client_process_start. */
    struct mock *mock;
    struct process_tree *tree;
    struct log log;
};

/* Rejects the setting named `command` in `block` unless it, or `env`, uses the mock's address. */
void client_process_check_address(struct node block, const char *command);

/*
 * Starts the mock, and then the command that the target's block has under the name `command`.
 * `values` (or NULL) fills further placeholders. On failure the case is made inconclusive. Call
 * client_process_stop either way, and keep `process` at the same address until then.
 */
bool client_process_start(struct client_process *process, const char *command,
                          const json_t *values);
void client_process_stop(struct client_process *process);

bool client_process_has_ended(const struct client_process *process);

/* Whether the process's sleeps can be skipped by moving its clock. That needs ptrace. */
bool client_process_can_skip_sleep(const struct client_process *process);

/*
 * Waits as loop_wait does, but moves the clock forward whenever every process is asleep, by about
 * `skip_ms` in all. The wait's `patience_ms` applies only after that much has been skipped.
 */
enum waited client_process_wait(struct client_process *process, struct wait wait, int64_t skip_ms);

/* Makes the case inconclusive, quoting how the command ended and its output. Returns false. */
bool client_process_doubt(struct client_process *process, const char *format, ...) PRINTF_LIKE(2);

#endif
