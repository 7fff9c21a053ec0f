/* The memory of a stopped thread, and calls that it makes for us. arch.h has its registers. */
#ifndef IDEMRIG_SUPERVISOR_TRACEE_H
#define IDEMRIG_SUPERVISOR_TRACEE_H

#include "harness/supervisor/arch.h"

/* Each is false if the thread has died meanwhile, or the memory is not there. */
bool tracee_read(pid_t thread, uint64_t address, void *data, size_t size);
bool tracee_write(pid_t thread, uint64_t address, const void *data, size_t size);

/* For instructions, which the processor may fetch from a cache that a plain write passes by. */
bool tracee_write_code(pid_t thread, uint64_t address, const void *code, size_t size);

/* Reads until the memory ends, and says how much that was. */
size_t tracee_read_some(pid_t thread, uint64_t address, void *data, size_t size);

/* Whether the kernel denies us its memory, and with that its descriptors in /proc. */
bool tracee_is_unreadable(pid_t thread);

/* Always leaves a string, which is empty if none could be read. */
void tracee_read_text(pid_t thread, uint64_t address, char *text, size_t capacity);

/* Makes a call that has returned be made again once the thread goes on. */
void call_rewind(struct syscall *call);

/* CALL_SCRATCH_SIZE bytes of the thread's stack that nothing uses while it is in the call. */
enum { CALL_SCRATCH_SIZE = 160 };
uint64_t call_scratch(const struct syscall *call);

/*
 * Has a thread that is stopped at its exec map `size` bytes of writable, executable memory, and
 * stops it again before its first instruction. Returns the address, or 0.
 */
uint64_t tracee_map_at_exec(pid_t thread, size_t size);

#endif
