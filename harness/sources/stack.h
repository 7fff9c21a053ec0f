/*
 * A copy of a thread's stack at a step. Most steps are never reported, and the process of one that
 * is may be dead by then. So the stack is only copied at the step, and is unwound later if need be.
 * The copy is a file, since the job runner that traces a write need not be the one that reports it.
 */
#ifndef IDEMRIG_SOURCES_STACK_H
#define IDEMRIG_SOURCES_STACK_H

#include "harness/base/text.h"
#include "harness/supervisor/tracee.h"

enum { MOST_STACK_BYTES = 64 * 1024 };

struct stack {
    uint64_t registers[DWARF_REGISTERS];
    uint64_t instruction;
    uint64_t signature_bits; /* of a return address */
    uint64_t address;        /* of `memory` */
    size_t memory_size;
    char memory[MOST_STACK_BYTES];
    char maps[]; /* the lines of /proc/PID/maps that name a file, and a NUL */
};

/*
 * Copies the stack of a stopped thread to a private file. False if it cannot, and at next to no
 * cost if nothing that the process has loaded has debug information, as with most interpreters.
 */
bool stack_save(pid_t process, pid_t thread, const char *path);

/* NULL if the file is gone. The caller frees. */
struct stack *stack_load(const char *path);

#endif
