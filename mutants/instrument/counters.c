/*
 * Linked into the copy that measures coverage. gcov writes its counters at exit, which a killed
 * server never reaches, and writing them sooner would add I/O steps to a request. So the counters
 * live in a shared mapping of a file in $IDEMRIG_COUNTERS, where every instance adds to them.
 *
 * The file ends with the program's path. Run with $IDEMRIG_HARVEST naming such a file, the program
 * has gcov write those counters out, and ends before main.
 */
#include <dlfcn.h>
#include <err.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#pragma GCC visibility push(hidden)
extern char idemrig_counters_start[], idemrig_counters_end[];
void write_gcov_files(void) __asm__("__gcov_dump");
void skip_gcov_exit(void) __asm__("__wrap___gcov_exit");
#pragma GCC visibility pop

void skip_gcov_exit(void)
{
}

static size_t counters_size(void)
{
    return (size_t)((uintptr_t)idemrig_counters_end - (uintptr_t)idemrig_counters_start);
}

static void map_counters(int file, int sharing)
{
    if (mmap(idemrig_counters_start, counters_size(), PROT_READ | PROT_WRITE, sharing | MAP_FIXED,
             file, 0) == MAP_FAILED)
        err(EXIT_FAILURE, "idemrig: cannot map the coverage counters");
    close(file);
}

/* The program or shared library that this copy of the code is part of. */
static void find_module(char *path)
{
    Dl_info symbol;
    struct link_map *module = NULL;
    dladdr1(idemrig_counters_start, &symbol, (void **)&module, RTLD_DL_LINKMAP);
    if (!realpath(module && module->l_name[0] ? module->l_name : "/proc/self/exe", path))
        err(EXIT_FAILURE, "idemrig: cannot find this program");
}

static void share_counters(const char *folder, const char *module)
{
    char path[PATH_MAX];
    struct stat status = {0};
    stat(module, &status);
    snprintf(path, sizeof path, "%s/%lu", folder, (unsigned long)status.st_ino);
    int file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (file < 0 || fstat(file, &status) != 0 ||
        (!status.st_size && pwrite(file, module, PATH_MAX, (off_t)counters_size()) != PATH_MAX))
        err(EXIT_FAILURE, "idemrig: cannot make %s", path);
    map_counters(file, MAP_SHARED);
}

static void harvest(const char *path, const char *module)
{
    char owner[PATH_MAX];
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (pread(file, owner, sizeof owner, (off_t)counters_size()) != sizeof owner ||
        strncmp(owner, module, sizeof owner) != 0)
        return;
    map_counters(file, MAP_PRIVATE);
    write_gcov_files();
    _exit(EXIT_SUCCESS);
}

/* gcov's own constructors come first. */
__attribute__((constructor(102))) static void start_counting(void)
{
    char module[PATH_MAX] = {0};
    if (!counters_size())
        return;
    find_module(module);
    const char *saved = getenv("IDEMRIG_HARVEST");
    const char *folder = getenv("IDEMRIG_COUNTERS");
    if (saved)
        harvest(saved, module);
    else if (folder)
        share_counters(folder, module);
}
