/* A 5xx rarely says what went wrong, so where one is not expected the server's log is shown. */
#ifndef IDEMRIG_TRIAL_SERVER_ERRORS_H
#define IDEMRIG_TRIAL_SERVER_ERRORS_H

#include "harness/trial/trial.h"

/*
 * If the answer is a 5xx, adds the end of the log of the instance that gave it to `reason`. That is
 * named by its process id, which is 0 for a server whose log we do not have.
 */
void trial_add_log_to_reason(const struct trial *trial, int process, const struct answer *answer,
                             struct error *reason);

/* For a finding on the attempt: the same end, if it printed anything since. Otherwise NULL. */
char *trial_quote_log_of_error(const struct trial *trial, const struct attempt *attempt);

/*
 * Gives up because the attempt did not get an answer from which anything follows about keys. The
 * reason is followed by the log after an error, and by whatever hint that answer calls for.
 */
bool trial_give_up_on_answer(struct trial *trial, const struct attempt *attempt, const char *format,
                             ...) PRINTF_LIKE(3);

#endif
