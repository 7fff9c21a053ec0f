#include "harness/world/faketime.h"

#include "harness/base/files.h"
#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/supervisor/arch.h"

#include <inttypes.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define LIBRARY LIBRARY_FOLDER "/faketime/libfaketimeMT.so.1"

enum { FOR_SERVICES, FOR_SERVER, FILES };

struct faketime {
    char *files[FILES]; /* the server has its own, so that its reads can be told apart */
    int reads;
    bool was_read;
};

bool faketime_is_installed(void)
{
    return access(LIBRARY, R_OK) == 0;
}

struct faketime *faketime_new(const char *folder, struct error *error)
{
    struct faketime *faketime = allocate(sizeof *faketime);
    faketime->files[FOR_SERVICES] = text_format("%s/services.time", folder);
    faketime->files[FOR_SERVER] = text_format("%s/server.time", folder);
    faketime->reads = -1;
    if (faketime_set(faketime, 0, error))
        return faketime;
    faketime_free(faketime);
    return NULL;
}

void faketime_free(struct faketime *faketime)
{
    if (!faketime)
        return;
    for (int i = 0; i < FILES; i++)
        free(faketime->files[i]);
    if (faketime->reads >= 0)
        close(faketime->reads);
    free(faketime);
}

void faketime_add_to(const struct faketime *faketime, json_t *env, bool is_server)
{
    if (!faketime)
        return;
    const char *own = member_text(env, "LD_PRELOAD");
    /* libc comes next so that its malloc wins: libfaketime and jemalloc deadlock as they start. */
    json_object_set_new(env, "LD_PRELOAD",
                        json_sprintf("%s " LIBRARY " libc.so.6", own ? own : ""));
    json_object_set_new(
        env, "FAKETIME_TIMESTAMP_FILE",
        json_string_nocheck(faketime->files[is_server ? FOR_SERVER : FOR_SERVICES]));
    json_object_set_new(env, "FAKETIME_NO_CACHE", json_string("1"));
    json_object_set_new(env, "FAKETIME_DONT_FAKE_MONOTONIC", json_string("0"));
}

bool faketime_set(struct faketime *faketime, int64_t ahead_ms, struct error *error)
{
    char offset[32];
    snprintf(offset, sizeof offset, "+%" PRId64 "\n", (ahead_ms + 999) / 1000);
    for (int i = 0; i < FILES; i++) {
        if (!file_replace(faketime->files[i], offset, strlen(offset), error))
            return false;
        chmod(faketime->files[i], 0644); /* a service may run as another user */
    }
    if (faketime->reads >= 0)
        close(faketime->reads);
    faketime->reads = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    inotify_add_watch(faketime->reads, faketime->files[FOR_SERVER], IN_ACCESS | IN_ONESHOT);
    faketime->was_read = false;
    return true;
}

bool faketime_was_read(struct faketime *faketime)
{
    char events[256];
    faketime->was_read |= read(faketime->reads, events, sizeof events) > 0;
    return faketime->was_read;
}

void faketime_clean_up_after(pid_t leader)
{
    char name[48];
    snprintf(name, sizeof name, "/faketime_shm_%d", leader);
    shm_unlink(name);
    snprintf(name, sizeof name, "/faketime_sem_%d", leader);
    sem_unlink(name);
}
