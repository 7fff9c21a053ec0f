/* Choosing the few lines of the programs' logs that a finding's timeline shows. */
#ifndef IDEMRIG_JUDGE_LOG_LINES_H
#define IDEMRIG_JUDGE_LOG_LINES_H

#include "harness/judge/history.h"

enum { LOG_LINES_IN_ALL = 12, LOG_LINES_IN_A_ROW = 4, LOG_LINE_BYTES = 160 };

/*
 * Gives the timeline lines from the history's transcript, masked: those of the workers, and of the
 * instances that served an attempt. `settings` are those of the write.
 */
void log_lines_choose(struct history *history, const json_t *settings);

#endif
