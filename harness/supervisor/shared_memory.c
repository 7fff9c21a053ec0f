#include "harness/supervisor/shared_memory.h"

#include "harness/base/memory.h"
#include "harness/supervisor/task.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MOST_PAGES = 65536,
    MOST_MAPPED_FILES = 64,
    /* Reading a page of memory allocates it, which is too dear for a larger mapping. */
    LARGEST_READ_WHOLE = 64 << 20,
};

#define PAGE_IS_PRESENT (UINT64_C(1) << 63)

/* A line of /proc/PID/maps. */
struct mapping {
    uint64_t address;
    uint64_t size;
    uint64_t offset;
    uint64_t inode;
    const char *name;
};

/* A server may map its store anew for each write, so that no look at /proc ever shows it. */
struct mapped_file {
    pid_t leader; /* of the process tree that mapped it */
    char path[PATH_MAX];
};

struct tour {
    shared_page_visitor *visit;
    void *context;
    struct list finished; /* a name for each thing read whole, so that workers do not repeat it */
};

/* Takes the text, and says whether it is the first time. */
static bool is_first_visit(struct tour *tour, char *what)
{
    list_foreach (char, finished, &tour->finished) {
        if (text_is(finished, what)) {
            free(what);
            return false;
        }
    }
    list_append(&tour->finished, what);
    return true;
}

static void visit_data(const struct tour *tour, const char *path, int file, uint64_t inode)
{
    off_t offset = 0;
    for (int pages = 0; pages < MOST_PAGES; pages++, offset += SHARED_PAGE_SIZE) {
        char bytes[SHARED_PAGE_SIZE] = "";
        offset = lseek(file, offset, SEEK_DATA);
        if (offset < 0)
            return;
        offset -= offset % SHARED_PAGE_SIZE;
        if (pread(file, bytes, sizeof bytes, offset) <= 0)
            return;
        tour->visit(tour->context, &(struct shared_page){path, inode, offset, bytes});
    }
}

/* Only the file itself tells where its holes are. False if there is none to open. */
static bool visit_file(struct tour *tour, const char *path)
{
    struct stat facts;
    if (stat(path, &facts) < 0)
        return false;
    if (!S_ISREG(facts.st_mode))
        return true; /* a device's memory is no store, and reading it may have effects */
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    if (is_first_visit(tour, text_copy(path)))
        visit_data(tour, path, file, facts.st_ino);
    close(file);
    return true;
}

static void visit_address(const struct tour *tour, pid_t process, const struct mapping *mapping,
                          uint64_t at)
{
    char bytes[SHARED_PAGE_SIZE];
    if (tracee_read(process, mapping->address + at, bytes, sizeof bytes))
        tour->visit(tour->context, &(struct shared_page){mapping->name, mapping->inode,
                                                         mapping->offset + at, bytes});
}

static void visit_touched_pages(const struct tour *tour, pid_t process,
                                const struct mapping *mapping)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/pagemap", process);
    int table = open(path, O_RDONLY | O_CLOEXEC);
    if (table < 0)
        return;
    uint64_t entries[4096];
    uint64_t page_size = sysconf(_SC_PAGESIZE); /* a multiple of ours */
    int pages = 0;
    for (uint64_t at = 0; at < mapping->size && pages < MOST_PAGES;) {
        off_t place = (off_t)((mapping->address + at) / page_size * sizeof entries[0]);
        ssize_t count = pread(table, entries, sizeof entries, place) / (ssize_t)sizeof entries[0];
        if (count <= 0)
            break;
        for (ssize_t i = 0; i < count && at < mapping->size; i++, at += page_size) {
            if (!(entries[i] & PAGE_IS_PRESENT))
                continue;
            for (uint64_t part = 0; part < page_size; part += SHARED_PAGE_SIZE, pages++)
                visit_address(tour, process, mapping, at + part);
        }
    }
    close(table);
}

static void visit_memory(struct tour *tour, pid_t process, const struct mapping *mapping)
{
    if (mapping->size > LARGEST_READ_WHOLE)
        visit_touched_pages(tour, process, mapping);
    else if (is_first_visit(tour, text_format("%lu %lu %lu %s", mapping->inode, mapping->offset,
                                              mapping->size, mapping->name)))
        for (uint64_t at = 0; at < mapping->size; at += SHARED_PAGE_SIZE)
            visit_address(tour, process, mapping, at);
}

/* The line is "START-END rw-s OFFSET DEVICE INODE NAME". False unless writable and shared. */
static bool parse_mapping(char *line, struct mapping *mapping)
{
    char *at = line;
    mapping->address = strtoull(at, &at, 16);
    mapping->size = strtoull(at + 1, &at, 16) - mapping->address;
    if (!text_starts(at, " rw-s") && !text_starts(at, " rwxs"))
        return false;
    mapping->offset = strtoull(at + strlen(" rw-s"), &at, 16);
    mapping->inode = strtoull(strchrnul(at + 1, ' '), &at, 10);
    at += strspn(at, " ");
    at[strcspn(at, "\n")] = '\0';
    bool is_anonymous = *at != '/' || text_starts(at, "/dev/zero") || text_starts(at, "/SYSV");
    mapping->name = is_anonymous ? "anonymous shared memory" : at;
    return true;
}

static void visit_process(struct tour *tour, pid_t process)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/maps", process);
    FILE *maps = fopen(path, "re");
    if (!maps)
        return;
    char *line = NULL;
    size_t capacity = 0;
    while (getline(&line, &capacity, maps) > 0) {
        struct mapping mapping;
        if (parse_mapping(line, &mapping) &&
            (mapping.name[0] != '/' || !visit_file(tour, mapping.name)))
            visit_memory(tour, process, &mapping);
    }
    free(line);
    fclose(maps);
}

void shared_memory_note_mapping(const struct task *task, int descriptor)
{
    struct list *files = &task->tree->supervisor->mapped_files;
    struct mapped_file *file = allocate(sizeof *file);
    char link[64];
    snprintf(link, sizeof link, "/proc/%d/fd/%d", task->thread, descriptor);
    file->leader = task->tree->leader;
    if (readlink(link, file->path, sizeof file->path - 1) <= 0) {
        free(file);
        return;
    }
    struct mapped_file *replaced = files->count == MOST_MAPPED_FILES ? files->items[0] : NULL;
    list_foreach (struct mapped_file, other, files)
        if (other->leader == file->leader && text_is(other->path, file->path))
            replaced = other;
    list_remove(files, replaced);
    free(replaced);
    list_append(files, file);
}

void process_tree_visit_shared_memory(const struct process_tree *tree, shared_page_visitor *visit,
                                      void *context)
{
    struct tour tour = {.visit = visit, .context = context};
    list_foreach (struct task, task, &tree->supervisor->tasks)
        if (task->tree == tree && task->thread == task->process)
            visit_process(&tour, task->process);
    list_foreach (struct mapped_file, file, &tree->supervisor->mapped_files)
        if (file->leader == tree->leader)
            visit_file(&tour, file->path);
    list_release(&tour.finished, free);
}
