/* A subject that calls us, such as a client or an editor: its command, and the mock it calls. */
#ifndef IDEMRIG_STAGE_CALLER_H
#define IDEMRIG_STAGE_CALLER_H

#include "harness/judge/journal.h"
#include "harness/mock/mock.h"
#include "harness/process/log.h"
#include "harness/stage/stage.h"

/* The placeholders that every caller's command may use. */
#define CALLER_PLACEHOLDERS "dir", "url", "host", "port"

struct caller {
    struct world *world;
    struct journal *journal;
    mock_handler *handler;
    void *context;

    /* Set by caller_start. */
    struct mock *mock;
    struct family *family;
    struct log log;
};

/* Rejects the member `command` of a kind's block unless it or "env" is given the mock's address. */
void caller_check_address(struct node block, const char *command);

/*
 * Starts a mock, and the command that is the member `command` of the target's own block. False,
 * with the case in doubt, on failure. Call caller_stop either way. The caller must not move.
 */
bool caller_start(struct caller *caller, const char *command, const json_t *values);
void caller_stop(struct caller *caller);

bool caller_has_ended(const struct caller *caller);

/* Whether its sleeps can be skipped, as they can wherever ptrace is allowed. */
bool caller_can_hurry(const struct caller *caller);

/*
 * As loop_wait, but whenever every process sleeps the clock moves on, by `skip_ms` in all. Only
 * then does the wait's patience start to count.
 */
enum waited caller_hurry(struct caller *caller, struct wait wait, int64_t skip_ms);

/* Puts the case in doubt, adding how the command ended, and what it printed. Returns false. */
bool caller_doubt(struct caller *caller, const char *format, ...) PRINTF_LIKE(2);

#endif
