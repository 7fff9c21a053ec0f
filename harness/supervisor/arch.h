/*
 * All that depends on the processor. Each has a folder in arch/, with these files:
 *
 *   definitions.h  struct registers and struct vectors, the constants named below, and a number for
 *                  each system call that the processor lacks, so that tables can list all alike
 *   registers.c    the functions declared here
 *   vdso.c         our vDSO's functions, under the names that the kernel's has there
 *   vdso.map       the version of those names
 *
 * The constants are SYSCALL_INSTRUCTION (its bytes, as an initialiser), DWARF_REGISTERS,
 * KERNEL_VDSO_PREFIX, KERNEL_VDSO_VERSION and LIBRARY_FOLDER.
 */
#ifndef IDEMRIG_SUPERVISOR_ARCH_H
#define IDEMRIG_SUPERVISOR_ARCH_H

#if defined(__x86_64__)
#include "harness/supervisor/arch/x86_64/definitions.h"
#elif defined(__aarch64__)
#include "harness/supervisor/arch/aarch64/definitions.h"
#else
#error "idemrig runs on x86-64 and arm64 only"
#endif

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* What an interrupted call returns inside the kernel, which only a tracer sees. */
enum {
    RESTART_IF_HANDLER_ASKS = -512, /* with SA_RESTART */
    RESTART_ALWAYS = -513,
    RESTART_UNLESS_HANDLED = -514,
    RESTART_WHERE_LEFT = -516,
};

/* A thread's registers, read as a system call. They mean the same on every processor. */
struct syscall {
    long number; /* -1 outside a call, or for one that is to be skipped */
    uint64_t arguments[6];
    long result;
    struct registers registers;
};

/*
 * A thread stops at the start of a call, at its return, or wherever PTRACE_INTERRUPT finds it. Each
 * function is for one kind of stop, and is false if the thread has died meanwhile.
 */
bool tracee_get_call(pid_t thread, struct syscall *call);
bool tracee_set_call(pid_t thread, const struct syscall *call);

/* The result may have taken the place of the first argument, so the caller says what that was. */
bool tracee_get_return(pid_t thread, uint64_t first_argument, struct syscall *call);
bool tracee_set_return(pid_t thread, const struct syscall *call);

/*
 * The kernel may have forgotten which call was interrupted, so the caller gives the number and the
 * arguments that /proc showed just before.
 */
bool tracee_get_interrupted(pid_t thread, const struct syscall *seen, struct syscall *call);
bool tracee_set_interrupted(pid_t thread, const struct syscall *call);

/*
 * Whether the kernel would go wrong in restarting `wanted` from the return or interrupt at which
 * `found` was read. It never does from the return of a call with the same first argument.
 */
bool call_cannot_restart(const struct syscall *found, const struct syscall *wanted);

/* For a thread that is to make a call which it does not expect: what else a call would destroy. */
void tracee_save_vectors(pid_t thread, struct vectors *vectors);
void tracee_restore_vectors(pid_t thread, struct vectors *vectors);

/* At a return or an interrupt: has the thread go on by making `call` with the instruction there. */
void call_make_at(struct syscall *call, uint64_t instruction);

/* In a call, the address of the instruction that follows it. */
uint64_t call_instruction(const struct syscall *call);
uint64_t call_stack(const struct syscall *call);

/* False for a 32-bit program. */
bool call_is_native(const struct syscall *call);

/* The general registers, in the order of their DWARF numbers. */
void call_dwarf_registers(const struct syscall *call, uint64_t registers[DWARF_REGISTERS]);

/* The bits of a return address that hold a signature and not the address, or 0. */
uint64_t tracee_signature_bits(pid_t thread);

#endif
