/*
 * Linked into every copy: it reads which mutant is switched on, and keeps that mutant within
 * limits. It does no I/O unless the program crashes, and then only creates $IDEMRIG_CRASH_MARK.
 */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

enum { MOST_PROCESSES = 256, SIGNAL_STACK_SIZE = 1 << 16 };

__attribute__((visibility("hidden"))) int idemrig_mutant;

extern void address_sanitizer(void) __asm__("__asan_init") __attribute__((weak));

static const char *crash_mark;

/*
 * The ids of the forked processes, in memory that they all share. RLIMIT_NPROC cannot limit them:
 * it counts all processes of the user, and does not apply to root.
 */
static _Atomic pid_t *processes;

static void mark_crash(int number)
{
    close(open(crash_mark, O_WRONLY | O_CREAT, 0600));
    raise(number);
}

static void watch_for_crashes(void)
{
    static const int fatal[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP, SIGXFSZ};
    static char stack[SIGNAL_STACK_SIZE];
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    struct sigaction action = {.sa_handler = mark_crash, .sa_flags = SA_RESETHAND | SA_ONSTACK};
    for (size_t i = 0; i < sizeof fatal / sizeof *fatal; i++)
        sigaction(fatal[i], &action, NULL);
}

/* Puts `newcomer` in the place of a process that is gone. Crashes if there is none. */
static void take_place(pid_t newcomer)
{
    int error = errno;
    for (size_t i = 0; i < MOST_PROCESSES; i++) {
        pid_t holder = processes[i];
        bool is_free = !holder || (kill(holder, 0) != 0 && errno == ESRCH);
        errno = error;
        if (is_free && atomic_compare_exchange_strong(&processes[i], &holder, newcomer))
            return;
    }
    abort();
}

static void before_fork(void)
{
    take_place(0);
}

static void in_child(void)
{
    take_place(getpid());
}

static void set_limits(rlim_t bytes)
{
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){bytes, bytes});
    if (!address_sanitizer) /* which reserves terabytes */
        setrlimit(RLIMIT_DATA, &(struct rlimit){bytes, bytes});
    processes = mmap(NULL, MOST_PROCESSES * sizeof *processes, PROT_READ | PROT_WRITE,
                     MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (processes != MAP_FAILED)
        pthread_atfork(before_fork, NULL, in_child);
}

__attribute__((constructor(102))) static void read_switch(void)
{
    const char *mutant = getenv("IDEMRIG_MUTANT");
    const char *megabytes = getenv("IDEMRIG_MEMORY_MB");
    const char *mark = getenv("IDEMRIG_CRASH_MARK");
    if (!mutant || !megabytes || !mark)
        return;
    idemrig_mutant = (int)strtol(mutant, NULL, 10);
    crash_mark = strdup(mark); /* servers that set their title overwrite the environment */
    watch_for_crashes();
    set_limits(strtoull(megabytes, NULL, 10) << 20);
}
