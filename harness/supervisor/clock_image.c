/* Gives a program that has just been loaded our vDSO (vdso/clock.c) in place of the kernel's. */
#include "harness/supervisor/task.h"

#include <dlfcn.h>
#include <elf.h>
#include <string.h>
#include <sys/auxv.h>

__asm__(".pushsection .rodata\n"
        "vdso_image: .incbin \"" VDSO_IMAGE "\"\n"
        "vdso_image_end:\n"
        ".popsection");
extern const char vdso_image[] __attribute__((visibility("hidden")));
extern const char vdso_image_end[] __attribute__((visibility("hidden")));

/* Every process gets the same vDSO from the kernel, so our own shows where a function lies. */
static uint64_t kernel_offset_of(const char *name)
{
    void *vdso = dlopen("linux-vdso.so.1", RTLD_LAZY | RTLD_NOLOAD);
    void *function = vdso ? dlvsym(vdso, name, KERNEL_VDSO_VERSION) : NULL;
    return function ? (uint64_t)function - getauxval(AT_SYSINFO_EHDR) : 0;
}

static uint64_t skip_pointers(pid_t thread, uint64_t address)
{
    uint64_t pointer = 0;
    while (tracee_read(thread, address, &pointer, sizeof pointer) && pointer)
        address += sizeof pointer;
    return address + sizeof pointer;
}

/*
 * A new stack holds the argument count, the arguments, the environment, then the auxiliary vector.
 */
static uint64_t find_vdso_entry(pid_t thread, uint64_t stack, Elf64_auxv_t *entry)
{
    uint64_t address = skip_pointers(thread, skip_pointers(thread, stack + sizeof(uint64_t)));
    for (; tracee_read(thread, address, entry, sizeof *entry) && entry->a_type != AT_NULL;
         address += sizeof *entry)
        if (entry->a_type == AT_SYSINFO_EHDR)
            return address;
    return 0;
}

static uint64_t map_image(const struct task *task)
{
    static const uint8_t instruction[] = SYSCALL_INSTRUCTION;
    size_t size = (uintptr_t)vdso_image_end - (uintptr_t)vdso_image;
    struct clock_page page = task->tree->supervisor->time.page;
    uint64_t offset = kernel_offset_of(KERNEL_VDSO_PREFIX "clock_gettime");
    uint64_t getcpu_offset = kernel_offset_of(KERNEL_VDSO_PREFIX "getcpu");
    uint64_t address = offset ? tracee_map_at_exec(task->thread, CLOCK_PAGE_SIZE + size) : 0;
    page.kernel_clock_gettime = task->time.kernel_vdso + offset;
    page.kernel_getcpu = getcpu_offset ? task->time.kernel_vdso + getcpu_offset : 0;
    memcpy(&page.system_call, instruction, sizeof instruction);
    bool mapped = address && tracee_write_code(task->thread, address, &page, sizeof page) &&
                  tracee_write_code(task->thread, address + CLOCK_PAGE_SIZE, vdso_image, size);
    return mapped ? address : 0;
}

void clock_image_install(struct task *task)
{
    struct syscall call;
    Elf64_auxv_t entry;
    task->time.clock_page = task->time.kernel_vdso = 0;
    if (!tracee_get_call(task->thread, &call) || !call_is_native(&call))
        return;
    uint64_t entry_address = find_vdso_entry(task->thread, call_stack(&call), &entry);
    if (!entry_address)
        return;
    task->time.kernel_vdso = entry.a_un.a_val;
    task->time.clock_page = map_image(task);
    /* Where executable memory is refused the program gets no vDSO, and stops for the time. */
    entry.a_type = task->time.clock_page ? AT_SYSINFO_EHDR : AT_IGNORE;
    entry.a_un.a_val = task->time.clock_page + CLOCK_PAGE_SIZE;
    tracee_write(task->thread, entry_address, &entry, sizeof entry);
}
