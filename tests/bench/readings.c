/*
 * `readings libc|syscall` reads the wall clock over and over, in that way. It prints the cost of
 * one reading in nanoseconds, and then the Unix time that it saw.
 */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { SPELL_NS = 50 * 1000 * 1000 };

static int by_system_call(clockid_t clock, struct timespec *now)
{
    return (int)syscall(SYS_clock_gettime, clock, now);
}

static long nanoseconds(struct timespec time)
{
    return time.tv_sec * 1000000000 + time.tv_nsec;
}

int main(int count, char **arguments)
{
    if (count != 2)
        errx(EXIT_FAILURE, "give libc or syscall");
    int (*read_clock)(clockid_t, struct timespec *) =
        strcmp(arguments[1], "syscall") == 0 ? by_system_call : clock_gettime;
    struct timespec first, last;
    long readings = 0;
    read_clock(CLOCK_REALTIME, &first);
    do {
        read_clock(CLOCK_REALTIME, &last);
        readings++;
    } while (nanoseconds(last) - nanoseconds(first) < SPELL_NS);
    printf("%f %ld\n", (double)(nanoseconds(last) - nanoseconds(first)) / (double)readings,
           last.tv_sec);
    return EXIT_SUCCESS;
}
