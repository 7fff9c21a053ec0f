/* A thread that is borrowed while it computes gets its scalable vector registers back. */
#include "harness/supervisor/clock.h"
#include "tests/support/supervised.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { HOUR = 3600, LONGEST_VECTOR = 256, KEPT_BY_A_CALL = 16 };

static volatile sig_atomic_t has_rung;

static void ring(int number)
{
    (void)number;
    has_rung = true;
}

static volatile char *map_flag(void)
{
    int file = open("flag", O_RDWR | O_CREAT, 0600);
    if (ftruncate(file, 1) != 0)
        abort();
    return mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
}

/* The subject. It fills a register, raises the flag, and spins with no call until the alarm. */
static int compute(void)
{
    char bytes[LONGEST_VECTOR + 1] = "";
    volatile char *is_spinning = chdir("..") == 0 ? map_flag() : NULL;
    long length = 0;
    signal(SIGALRM, ring);
    alarm(HOUR);
    __asm__ volatile(".arch_extension sve\n"
                     "ptrue p1.b\n"
                     "dup z1.b, 1\n"
                     "mov %0, 1\n"
                     "strb %w0, [%1]\n"
                     "1: ldr %w0, [%2]\n"
                     "cbz %w0, 1b\n"
                     "st1b z1.b, p1, [%3]\n"
                     "cntb %0"
                     : "+&r"(length)
                     : "r"(is_spinning), "r"(&has_rung), "r"(bytes)
                     : "memory");
    printf("%s, %s\n", length > KEPT_BY_A_CALL ? "long" : "short",
           (long)strlen(bytes) == length ? "whole" : "lost");
    return 0;
}

static void a_borrowed_thread_keeps_its_vectors(void **state)
{
    (void)state;
    struct supervisor *supervisor = loop_supervisor(supervised_loop());
    volatile char *is_spinning = map_flag();
    const struct process_tree *tree = supervised_start("exec \"$SELF\" compute", NULL, STEP_GOES);
    while (!*is_spinning && process_tree_is_alive(tree))
        loop_turn(supervised_loop(), 1);
    supervisor_jump(supervisor, HOUR * INT64_C(1000), 0);
    assert_true(supervisor_wake(supervisor, 0));
    assert_string_equal(supervised_finish(), "long, whole\n");
}

int main(int count, char **arguments)
{
    if (count > 1)
        return compute();
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_borrowed_thread_keeps_its_vectors)};
    setenv("SELF", kept_text(realpath(arguments[0], NULL)), true);
    return cmocka_run_group_tests(tests, supervised_enter, supervised_leave);
}
