#include "harness/sources/stack.h"

#include "harness/base/files.h"
#include "harness/base/json.h"
#include "harness/base/memory.h"

#include <fcntl.h>
#include <gelf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

enum { MOST_MAPS_BYTES = 4 << 20, MOST_KNOWN_MAPS = 64 };

static bool read_has_debug_info(const char *path)
{
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return false;
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(file, ELF_C_READ_MMAP, NULL);
    size_t names;
    bool found = false;
    if (elf && elf_getshdrstrndx(elf, &names) == 0) {
        GElf_Shdr header;
        for (Elf_Scn *section = NULL; !found && (section = elf_nextscn(elf, section));) {
            const char *name =
                gelf_getshdr(section, &header) ? elf_strptr(elf, names, header.sh_name) : NULL;
            found = text_is(name, ".debug_info") || text_is(name, ".zdebug_info");
        }
    }
    elf_end(elf);
    close(file);
    return found;
}

static bool has_debug_info(const char *path)
{
    static json_t *known;
    if (!known)
        known = json_object();
    if (!json_object_get(known, path))
        json_object_set_new_nocheck(known, path, json_boolean(read_has_debug_info(path)));
    return member_flag(known, path);
}

/* The lines that name a file, or null if no code among them has debug information. */
static json_t *read_maps(pid_t thread)
{
    char *path = text_format("/proc/%d/maps", thread);
    struct buffer all = {0}, kept = {0};
    struct error ignored;
    bool is_worth_it = false;
    file_read(path, MOST_MAPS_BYTES, &all, &ignored);
    for (char *rest = all.data, *line; (line = strsep(&rest, "\n"));) {
        const char *file = strchr(line, '/');
        if (!file || text_is(strrchr(file, ' '), " (deleted)"))
            continue;
        buffer_printf(&kept, "%s\n", line);
        is_worth_it = is_worth_it || (strstr(line, " r-xp ") && has_debug_info(file));
    }
    json_t *maps = is_worth_it ? json_string_nocheck(kept.data) : json_null();
    buffer_release(&kept);
    buffer_release(&all);
    free(path);
    return maps;
}

/*
 * Reading the maps takes longer than all the rest. They are read again only for another process, or
 * for a call from another address, as after an exec.
 */
static const char *maps_of(pid_t process, pid_t thread, const struct syscall *call)
{
    static json_t *known;
    char key[48];
    snprintf(key, sizeof key, "%d %llx", process, (unsigned long long)call_instruction(call));
    if (!known)
        known = json_object();
    if (!json_object_get(known, key)) {
        if (json_object_size(known) >= MOST_KNOWN_MAPS)
            json_object_clear(known);
        json_object_set_new(known, key, read_maps(thread));
    }
    return member_text(known, key);
}

bool stack_save(pid_t process, pid_t thread, const char *path)
{
    struct syscall call;
    const char *maps = tracee_get_call(thread, &call) ? maps_of(process, thread, &call) : NULL;
    int file = maps ? open(path, O_WRONLY | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600) : -1;
    if (file < 0)
        return false;
    struct stack *stack = must(malloc(sizeof *stack));
    call_dwarf_registers(&call, stack->registers);
    stack->instruction = call_instruction(&call);
    stack->signature_bits = tracee_signature_bits(thread);
    stack->address = call_stack(&call);
    stack->memory_size = tracee_read_some(thread, stack->address, stack->memory, MOST_STACK_BYTES);
    struct iovec parts[] = {{stack, offsetof(struct stack, memory) + stack->memory_size},
                            {(char *)maps, strlen(maps) + 1}};
    bool is_saved =
        writev(file, parts, COUNT_OF(parts)) == (ssize_t)(parts[0].iov_len + parts[1].iov_len);
    close(file);
    free(stack);
    return is_saved;
}

/*
 * The file has only the memory that was read, and after the maps perhaps the end of an older copy.
 */
struct stack *stack_load(const char *path)
{
    const size_t head_size = offsetof(struct stack, memory);
    struct buffer saved = {0};
    struct error ignored;
    struct stack *stack = NULL;
    if (file_read(path, sizeof *stack + MOST_MAPS_BYTES, &saved, &ignored) &&
        saved.size > head_size) {
        stack = allocate(sizeof *stack + saved.size);
        memcpy(stack, saved.data, head_size);
        if (stack->memory_size > MOST_STACK_BYTES || stack->memory_size > saved.size - head_size)
            stack->memory_size = 0;
        size_t maps_at = head_size + stack->memory_size;
        memcpy(stack->memory, saved.data + head_size, stack->memory_size);
        memcpy(stack->maps, saved.data + maps_at, saved.size - maps_at);
    }
    buffer_release(&saved);
    return stack;
}
