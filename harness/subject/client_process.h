/* A subject that calls us, such as a client or an editor: its command, and the mock it calls. */
#ifndef IDEMRIG_SUBJECT_CLIENT_PROCESS_H
#define IDEMRIG_SUBJECT_CLIENT_PROCESS_H

#include "harness/judge/journal.h"
#include "harness/mock/mock.h"
#include "harness/process/log.h"
#include "harness/subject/subject.h"

/* The placeholders that every caller's command may use. */
#define CLIENT_PROCESS_PLACEHOLDERS "dir", "url", "host", "port"

struct client_process {
    struct world *world;
    struct journal *journal;
    mock_handler *handler;
    void *context;

    /* Set by client_process_start. */
    struct mock *mock;
    struct process_tree *tree;
    struct log log;
};

/* Rejects the member `command` of a kind's block unless it or "env" is given the mock's address. */
void client_process_check_address(struct node block, const char *command);

/*
 * Starts a mock, and the command that is the member `command` of the target's own block. False,
 * with the case in doubt, on failure. Call client_process_stop either way. The caller must not
 * move.
 */
bool client_process_start(struct client_process *process, const char *command,
                          const json_t *values);
void client_process_stop(struct client_process *process);

bool client_process_has_ended(const struct client_process *process);

/* Whether its sleeps can be skipped, as they can wherever ptrace is allowed. */
bool client_process_can_hurry(const struct client_process *process);

/*
 * As loop_wait, but whenever every process sleeps the clock moves on, by `skip_ms` in all. Only
 * then does the wait's patience start to count.
 */
enum waited client_process_hurry(struct client_process *process, struct wait wait, int64_t skip_ms);

/* Puts the case in doubt, adding how the command ended, and what it printed. Returns false. */
bool client_process_doubt(struct client_process *process, const char *format, ...) PRINTF_LIKE(2);

#endif
