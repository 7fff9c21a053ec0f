#include "harness/sources/frames.h"

#include "harness/base/record.h"
#include "harness/sources/project.h"
#include "harness/sources/stack.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { DEEPEST = 100, THE_THREAD = 1 };

struct unwinding {
    const struct stack *stack;
    const char *project;
    Dwfl *dwfl;
    int depth;
    struct frames frames;
};

static int open_module(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                       char **file_name, Elf **elf)
{
    (void)module, (void)data, (void)base, (void)file_name, (void)elf;
    return open(name, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
}

/* libdw's own search would ask any server that $DEBUGINFOD_URLS names. */
static int find_no_debug_file(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                              const char *file_name, const char *link, GElf_Word checksum,
                              char **found)
{
    (void)module, (void)data, (void)name, (void)base;
    (void)file_name, (void)link, (void)checksum, (void)found;
    return -1;
}

static pid_t next_thread(Dwfl *dwfl, void *context, void **thread_context)
{
    (void)dwfl;
    bool is_first = !*thread_context;
    *thread_context = context;
    return is_first ? THE_THREAD : 0;
}

static bool read_word(Dwfl *dwfl, Dwarf_Addr address, Dwarf_Word *word, void *context)
{
    (void)dwfl;
    const struct stack *stack = ((const struct unwinding *)context)->stack;
    if (address < stack->address || address - stack->address > stack->memory_size ||
        stack->memory_size - (address - stack->address) < sizeof *word)
        return false;
    memcpy(word, stack->memory + (address - stack->address), sizeof *word);
    *word &= ~stack->signature_bits; /* unwinding reads only addresses, and needs them plain */
    return true;
}

static bool set_registers(Dwfl_Thread *thread, void *context)
{
    const struct stack *stack = ((const struct unwinding *)context)->stack;
    Dwarf_Word registers[DWARF_REGISTERS];
    for (size_t i = 0; i < DWARF_REGISTERS; i++)
        registers[i] = stack->registers[i] & ~stack->signature_bits;
    dwfl_thread_state_register_pc(thread, stack->instruction);
    return dwfl_thread_state_registers(thread, 0, DWARF_REGISTERS, registers);
}

/* Each unit is asked in turn, because Clang and Go write no table of their addresses. */
static Dwarf_Die *find_unit(Dwfl *dwfl, Dwarf_Addr *address)
{
    Dwfl_Module *module = dwfl_addrmodule(dwfl, *address);
    Dwarf_Addr bias;
    for (Dwarf_Die *unit = NULL; module && (unit = dwfl_module_nextcu(module, unit, &bias));) {
        if (dwarf_haspc(unit, *address - bias) > 0) {
            *address -= bias;
            return unit;
        }
    }
    return NULL;
}

static const char *text_of(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(entry, name, &attribute));
}

static Dwarf_Word number_of(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;
    dwarf_formudata(dwarf_attr(entry, name, &attribute), &number);
    return number;
}

static void add_if_own(struct unwinding *unwinding, Dwarf_Die *unit, const char *file, int line,
                       const char *function)
{
    struct frames *frames = &unwinding->frames;
    if (!file || line <= 0 || frames->count == MOST_FRAMES)
        return;
    const char *folder = file[0] == '/' ? NULL : text_of(unit, DW_AT_comp_dir);
    char *path = folder ? text_format("%s/%s", folder, file) : text_copy(file);
    const char *own = project_name_of(unwinding->project, path);
    if (own)
        frames->at[frames->count++] = (struct frame){own, line, text_intern(function)};
    free(path);
}

/* Finds the child of `scope` that holds the address, looking inside namespaces. */
static bool find_inner_scope(Dwarf_Die *scope, Dwarf_Addr address, Dwarf_Die *inner)
{
    Dwarf_Die child;
    for (int status = dwarf_child(scope, &child); !status;
         status = dwarf_siblingof(&child, &child)) {
        if (dwarf_haspc(&child, address) > 0) {
            *inner = child;
            return true;
        }
        if (dwarf_tag(&child) == DW_TAG_namespace && find_inner_scope(&child, address, inner))
            return true;
    }
    return false;
}

/* One address stands for several frames where calls were inlined. */
static void add_frames_at(struct unwinding *unwinding, Dwarf_Addr address)
{
    Dwarf_Die *unit = find_unit(unwinding->dwfl, &address);
    Dwarf_Line *row = unit ? dwarf_getsrc_die(unit, address) : NULL;
    Dwarf_Files *files;
    int line;
    if (!row || dwarf_lineno(row, &line) || dwarf_getsrcfiles(unit, &files, NULL))
        return;
    Dwarf_Die functions[MOST_FRAMES];
    size_t count = 0;
    for (Dwarf_Die scope = *unit; count < MOST_FRAMES && find_inner_scope(&scope, address, &scope);)
        if (dwarf_tag(&scope) != DW_TAG_lexical_block)
            functions[count++] = scope;
    const char *file = dwarf_linesrc(row, NULL, NULL);
    if (!count)
        add_if_own(unwinding, unit, file, line, NULL);
    while (count) {
        Dwarf_Die *function = &functions[--count];
        add_if_own(unwinding, unit, file, line, text_of(function, DW_AT_name));
        file = dwarf_filesrc(files, number_of(function, DW_AT_call_file), NULL, NULL);
        line = (int)number_of(function, DW_AT_call_line);
    }
}

static int visit_frame(Dwfl_Frame *frame, void *context)
{
    struct unwinding *unwinding = context;
    Dwarf_Addr address;
    if (!dwfl_frame_pc(frame, &address, NULL))
        return DWARF_CB_ABORT;
    add_frames_at(unwinding, address - 1); /* each address is that of what follows a call */
    return ++unwinding->depth < DEEPEST ? DWARF_CB_OK : DWARF_CB_ABORT;
}

struct frames frames_unwind(const char *stack, const char *project)
{
    static const Dwfl_Callbacks finders = {.find_elf = open_module,
                                           .find_debuginfo = find_no_debug_file};
    static const Dwfl_Thread_Callbacks readers = {.next_thread = next_thread,
                                                  .memory_read = read_word,
                                                  .set_initial_registers = set_registers};
    struct stack *copy = stack ? stack_load(stack) : NULL;
    struct unwinding unwinding = {.stack = copy, .project = project};
    FILE *maps = copy ? fmemopen(copy->maps, strlen(copy->maps), "r") : NULL;
    if (maps) {
        unwinding.dwfl = dwfl_begin(&finders);
        if (unwinding.dwfl && dwfl_linux_proc_maps_report(unwinding.dwfl, maps) == 0 &&
            dwfl_report_end(unwinding.dwfl, NULL, NULL) == 0 &&
            dwfl_attach_state(unwinding.dwfl, NULL, THE_THREAD, &readers, &unwinding))
            dwfl_getthread_frames(unwinding.dwfl, THE_THREAD, visit_frame, &unwinding);
        dwfl_end(unwinding.dwfl);
        fclose(maps);
    }
    free(copy);
    return unwinding.frames;
}

static bool are_in_one_function(const struct frame *one, const struct frame *other)
{
    return one->file == other->file && one->function == other->function;
}

/* Whether one of the first `count` frames is in that file. */
static bool has_file(const struct frames *frames, size_t count, const char *file)
{
    for (size_t i = 0; i < count; i++)
        if (frames->at[i].file == file)
            return true;
    return false;
}

size_t frames_count_wrappers(const struct frames *frames, const struct frames *other)
{
    size_t shared = 0;
    while (shared < frames->count && shared < other->count &&
           are_in_one_function(&frames->at[shared], &other->at[shared]))
        shared++;
    if (shared == frames->count || shared == other->count) {
        /* The same functions lead to both, so the one that matters calls them from two lines. */
        while (shared && frames->at[shared - 1].line == other->at[shared - 1].line)
            shared--;
        return shared ? shared - 1 : 0;
    }
    /* If the other step leaves the wrapper's files here, a `db_commit` in them is a wrapper too. */
    size_t count = shared;
    if (!has_file(frames, shared, other->at[shared].file))
        while (count + 1 < frames->count && has_file(frames, shared, frames->at[count].file))
            count++;
    return count;
}
