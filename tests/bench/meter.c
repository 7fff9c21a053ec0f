/*
 * Preloaded into idemrig, this has each of its processes add a line to the file $METER as it exits:
 * its pid, the processor time of all that it reaped in microseconds, and its peak memory in KiB.
 * Forks keep the library, and the programs that idemrig starts never load it.
 */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

static int readings = -1;

__attribute__((constructor)) static void open_meter(void)
{
    const char *path = getenv("METER");
    if (path)
        readings = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0644);
    unsetenv("LD_PRELOAD");
}

/* Not ru_maxrss, which starts at the peak of whatever ran before the exec. */
static long peak_kib(void)
{
    static const char label[] = "VmHWM:";
    FILE *status = fopen("/proc/self/status", "re");
    char line[BUFSIZ];
    long peak = 0;
    while (status && fgets(line, sizeof line, status))
        if (strncmp(line, label, strlen(label)) == 0)
            peak = strtol(line + strlen(label), NULL, 10);
    if (status)
        fclose(status);
    return peak;
}

__attribute__((destructor)) static void read_meter(void)
{
    struct rusage reaped;
    getrusage(RUSAGE_CHILDREN, &reaped);
    long used_us = (reaped.ru_utime.tv_sec + reaped.ru_stime.tv_sec) * 1000000 +
                   reaped.ru_utime.tv_usec + reaped.ru_stime.tv_usec;
    dprintf(readings, "%d %ld %ld\n", getpid(), used_us, peak_kib());
}
