/* On x86-64 a call's number, arguments and result each have a register, at every kind of stop. */
#include "harness/supervisor/arch.h"

#include <string.h>
#include <sys/ptrace.h>

enum { NATIVE_CODE_SEGMENT = 0x33 };

bool tracee_get_call(pid_t thread, struct syscall *call)
{
    struct user_regs_struct r;
    if (ptrace(PTRACE_GETREGS, thread, 0, &r) < 0)
        return false;
    *call = (struct syscall){
        (long)r.orig_rax, {r.rdi, r.rsi, r.rdx, r.r10, r.r8, r.r9}, (long)r.rax, {r}};
    return true;
}

bool tracee_set_call(pid_t thread, const struct syscall *call)
{
    struct user_regs_struct r = call->registers.general;
    r.orig_rax = call->number;
    r.rax = call->result;
    r.rdi = call->arguments[0];
    r.rsi = call->arguments[1];
    r.rdx = call->arguments[2];
    r.r10 = call->arguments[3];
    r.r8 = call->arguments[4];
    r.r9 = call->arguments[5];
    return ptrace(PTRACE_SETREGS, thread, 0, &r) == 0;
}

bool tracee_get_return(pid_t thread, uint64_t first_argument, struct syscall *call)
{
    (void)first_argument;
    return tracee_get_call(thread, call);
}

bool tracee_set_return(pid_t thread, const struct syscall *call)
{
    return tracee_set_call(thread, call);
}

bool tracee_get_interrupted(pid_t thread, const struct syscall *seen, struct syscall *call)
{
    (void)seen;
    return tracee_get_call(thread, call);
}

bool tracee_set_interrupted(pid_t thread, const struct syscall *call)
{
    return tracee_set_call(thread, call);
}

bool call_cannot_restart(const struct syscall *found, const struct syscall *wanted)
{
    (void)found, (void)wanted;
    return false;
}

void tracee_save_vectors(pid_t thread, struct vectors *vectors)
{
    (void)thread, (void)vectors;
}

void tracee_restore_vectors(pid_t thread, struct vectors *vectors)
{
    (void)thread, (void)vectors;
}

void call_make_at(struct syscall *call, uint64_t instruction)
{
    call->registers.general.rip = instruction;
    call->result = call->number;
    call->number = -1; /* so that the kernel restarts nothing */
}

uint64_t call_instruction(const struct syscall *call)
{
    return call->registers.general.rip;
}

uint64_t call_stack(const struct syscall *call)
{
    return call->registers.general.rsp;
}

bool call_is_native(const struct syscall *call)
{
    return call->registers.general.cs == NATIVE_CODE_SEGMENT;
}

void call_dwarf_registers(const struct syscall *call, uint64_t registers[DWARF_REGISTERS])
{
    const struct user_regs_struct *r = &call->registers.general;
    const uint64_t ordered[DWARF_REGISTERS] = {r->rax, r->rdx, r->rcx, r->rbx, r->rsi, r->rdi,
                                               r->rbp, r->rsp, r->r8,  r->r9,  r->r10, r->r11,
                                               r->r12, r->r13, r->r14, r->r15, r->rip};
    memcpy(registers, ordered, sizeof ordered);
}

uint64_t tracee_signature_bits(pid_t thread)
{
    (void)thread;
    return 0;
}
