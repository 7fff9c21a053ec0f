/* The one clock of everything under a supervisor. It only goes forward. */
#ifndef IDEMRIG_SUPERVISOR_CLOCK_H
#define IDEMRIG_SUPERVISOR_CLOCK_H

#include "harness/supervisor/supervisor.h"

/*
 * Moves wall and monotonic time on. Unless `pinned_ms` is 0, the wall clock then stands still at
 * that Unix time until the next jump. Threads that are asleep sleep on: see supervisor_wake.
 */
void supervisor_jump(struct supervisor *supervisor, int64_t ms, int64_t pinned_ms);

/* Goes back to real time, for a new world. No process may be alive: its timers would stall. */
void supervisor_reset_clock(struct supervisor *supervisor);

/* Whether any living process has read the time since the last jump. */
bool supervisor_clock_was_read(const struct supervisor *supervisor);

/*
 * Waking goes by generation, children before their parents, with time to settle in between:
 * otherwise a watchdog process would find its workers silent for the length of the jump.
 * This gives the youngest generation that has a jump to catch up on, or -1.
 */
int supervisor_youngest_asleep(const struct supervisor *supervisor);

/*
 * Takes the jumps off sleeps and timers, and says whether there were any. A process tree that is
 * held is left until it is not, but for its bystanders.
 */
bool supervisor_wake(struct supervisor *supervisor, int generation);

size_t supervisor_count_threads(const struct supervisor *supervisor);

/*
 * How long until any thread wakes or timer rings, if we do nothing, up to `horizon_ms`. 0 unless
 * that is certain: each thread is held or sleeps in a call whose limit can be read, and none has a
 * peer that would not feel a jump. A sleep whose start was not seen counts from when it was first
 * looked at.
 */
int64_t supervisor_sure_sleep_ms(const struct supervisor *supervisor, int64_t horizon_ms);

/* Whether the kernel has yet to deliver something that we or the world have sent. */
bool supervisor_has_late_packet(const struct supervisor *supervisor);

/* The threads and timers that it has now feel jumps even while another thread of their process is
 * held. */
void process_tree_note_bystanders(struct process_tree *tree);

#endif
