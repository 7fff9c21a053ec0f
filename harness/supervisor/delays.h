/* Sends that seem to have been made, but whose bytes are kept back as by a slow network. */
#ifndef IDEMRIG_SUPERVISOR_DELAYS_H
#define IDEMRIG_SUPERVISOR_DELAYS_H

#include "harness/supervisor/task.h"

/* Whether the call sends on, or shuts down, a socket whose earlier bytes are being kept back. */
bool delays_concern(const struct task *task, const struct syscall *call);

/* Keeps the call's bytes back and answers it. False, with nothing done, if that is impossible. */
bool delays_keep(struct task *task, struct syscall *call);

/* Sends what the process tree has kept back, but for what its `keeps_delay` keeps. */
void delays_deliver(struct process_tree *tree);

void delays_drop(struct process_tree *tree);

#endif
