/* The registers and memory of a stopped thread. All that is particular to x86-64 is here. */
#ifndef IDEMRIG_SUPERVISOR_TRACEE_H
#define IDEMRIG_SUPERVISOR_TRACEE_H

#ifndef __x86_64__
#error "idemrig's supervisor runs on x86-64 only"
#endif

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>
#include <sys/user.h>

/* What an interrupted call returns inside the kernel, which only a tracer sees. */
enum { RESTART_UNLESS_HANDLED = -514, RESTART_WHERE_LEFT = -516 };

struct syscall {
    long number;
    uint64_t arguments[6];
    long result;
    struct user_regs_struct registers;
};

/* Each is false if the thread has died meanwhile, or the memory is not there. */
bool tracee_get_call(pid_t thread, struct syscall *call);
bool tracee_set_call(pid_t thread, const struct syscall *call);
bool tracee_read(pid_t thread, uint64_t address, void *data, size_t size);
bool tracee_write(pid_t thread, uint64_t address, const void *data, size_t size);

/* Reads until the memory ends, and says how much that was. */
size_t tracee_read_some(pid_t thread, uint64_t address, void *data, size_t size);

/* Whether the kernel denies us its memory, and with that its descriptors in /proc. */
bool tracee_is_unreadable(pid_t thread);

/* Always leaves a string, which is empty if none could be read. */
void tracee_read_text(pid_t thread, uint64_t address, char *text, size_t capacity);

/* Makes a call that has returned be made again once the thread goes on. */
void call_rewind(struct syscall *call);

uint64_t call_instruction(const struct syscall *call);
uint64_t call_stack(const struct syscall *call);

/* The general registers and the instruction's address, in the order of their DWARF numbers. */
enum { DWARF_REGISTERS = 17 };
void call_dwarf_registers(const struct syscall *call, uint64_t registers[DWARF_REGISTERS]);

/* CALL_SCRATCH_SIZE bytes of the thread's stack that nothing uses while it is in the call. */
enum { CALL_SCRATCH_SIZE = 160 };
uint64_t call_scratch(const struct syscall *call);

/* False for a 32-bit program. */
bool call_is_native(const struct syscall *call);

/*
 * Has a thread that is stopped at its exec map `size` bytes of writable, executable memory, and
 * stops it again before its first instruction. Returns the address, or 0.
 */
uint64_t tracee_map_at_exec(pid_t thread, size_t size);

#endif
