/*
 * Preloaded into idemrig, this has each of its processes add a line to the file $METER as it exits:
 * its pid, the processor time of all that it reaped in microseconds, and three sizes in KiB: its
 * peak memory, the part of that which is mapped from files, and the part which counts for its
 * relatives. Forks keep the library, and the programs that idemrig starts never load it.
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

/* Ends the process if the kernel does not give the figure, since a zero would pass for one. */
static long read_kib(const char *path, const char *label)
{
    FILE *file = fopen(path, "re");
    char line[BUFSIZ];
    while (file && fgets(line, sizeof line, file)) {
        if (strncmp(line, label, strlen(label)) == 0) {
            fclose(file);
            return strtol(line + strlen(label), NULL, 10);
        }
    }
    dprintf(STDERR_FILENO, "%s has no %s\n", path, label);
    abort();
}

__attribute__((destructor)) static void read_meter(void)
{
    struct rusage reaped;
    getrusage(RUSAGE_CHILDREN, &reaped);
    long used_us = (reaped.ru_utime.tv_sec + reaped.ru_stime.tv_sec) * 1000000 +
                   reaped.ru_utime.tv_usec + reaped.ru_stime.tv_usec;
    /* Not ru_maxrss, which starts at the peak of whatever ran before the exec. */
    long peak = read_kib("/proc/self/status", "VmHWM:");
    long files = read_kib("/proc/self/status", "RssFile:");
    /* A page that a fork has left to several processes is divided among them. */
    long relatives = read_kib("/proc/self/smaps_rollup", "Anonymous:") -
                     read_kib("/proc/self/smaps_rollup", "Pss_Anon:");
    dprintf(readings, "%d %ld %ld %ld %ld\n", getpid(), used_us, peak, files, relatives);
}
