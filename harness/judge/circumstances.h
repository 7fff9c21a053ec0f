/* Reads the evidence (evidence.h) of a server's finding from the history of its trial. */
#ifndef IDEMRIG_JUDGE_CIRCUMSTANCES_H
#define IDEMRIG_JUDGE_CIRCUMSTANCES_H

#include "harness/judge/rules.h"

/* Gives each finding its evidence. `kept_ms` is the least that a key is kept, or 0 if unknown. */
void circumstances_note(const struct list *findings, const struct history *history,
                        const struct terms *terms, int64_t kept_ms);

/* How far the clock had been moved, by that line, while something was held. */
int64_t circumstances_pause_ms(const struct history *history, size_t line);

#endif
