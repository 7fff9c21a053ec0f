/* Finds what a write touches that no effect reads, so that a pass can say what it did not cover. */
#include "harness/engine/tracing.h"

#include "harness/base/json.h"
#include "harness/faults/path.h"

#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <unistd.h>

/* Beyond where its marks went, a write touches every lasting file and destination on its path. */
static json_t *all_touched(const struct executor *executor, json_t *marked)
{
    json_t *touched = json_object();
    const char *object;
    size_t i;
    json_t *step;
    json_array_foreach (json_object_get(executor->facts, "path"), i, step)
        if ((step_kind_of(step) == STEP_WRITE || step_kind_of(step) == STEP_SEND) &&
            !member_is(step, "object", "*"))
            json_object_set(touched, member_text(step, "object"), step);
    json_object_foreach (marked, object, step)
        if (member_flag(step, "marked"))
            json_object_set(touched, object, step);
    return touched;
}

static int watch_folders(const struct world *world, json_t *touched)
{
    int reads = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    const char *object;
    json_t *step;
    json_object_foreach (touched, object, step) {
        char *path = step_full_path(step, world->dir);
        if (step_kind_of(step) == STEP_WRITE)
            inotify_add_watch(reads, dirname(path), IN_ACCESS | IN_OPEN);
        free(path);
    }
    return reads;
}

static json_t *names_read(int reads)
{
    json_t *names = json_object();
    char events[16384] __attribute__((aligned(__alignof__(struct inotify_event))));
    for (ssize_t size; (size = read(reads, events, sizeof events)) > 0;) {
        for (ssize_t at = 0; at < size;) {
            const struct inotify_event *event = (const struct inotify_event *)&events[at];
            if (event->len)
                json_object_set_new(names, event->name, json_true());
            at += (ssize_t)(sizeof *event + event->len);
        }
    }
    return names;
}

/* A database's journal is named after it, and reading one is reading the other. */
static bool was_read(json_t *names, const char *path)
{
    const char *own = strrchr(path, '/') + 1;
    const char *name;
    json_t *unused;
    json_object_foreach (names, name, unused)
        if (text_starts(own, name) || text_starts(name, own))
            return true;
    return false;
}

static json_t *describe_unread(const struct world *world, json_t *touched, json_t *names,
                               const json_t *called)
{
    json_t *phrases = json_array();
    const char *object;
    json_t *step;
    json_object_foreach (touched, object, step) {
        char *path = step_full_path(step, world->dir);
        if (step_kind_of(step) != STEP_WRITE && !json_object_get(called, object))
            json_array_append_new(
                phrases, json_sprintf("%s %s", member_flag(step, "foreign") ? "address" : "service",
                                      object));
        else if (step_kind_of(step) == STEP_WRITE && access(path, F_OK) == 0 &&
                 !was_read(names, path))
            json_array_append_new(phrases, json_sprintf("file %s", object));
        free(path);
    }
    return phrases;
}

json_t *unobserved_find(struct trial *trial, json_t *marked)
{
    struct executor *executor = trial->executor;
    json_t *touched = all_touched(executor, marked);
    json_t *called = json_object();
    /* Another instance has to fetch from the store what this one may remember. */
    trial_send(trial, &(struct send_options){.key_name = "L", .request = "B", .unobserved = true});
    trial->last_instance = trial_choose_instance(trial, true);
    int reads = watch_folders(executor->world, touched);
    executor->injector.contacts = called;
    tally_count(trial);
    executor->injector.contacts = NULL;
    json_t *names = names_read(reads);
    json_t *phrases = describe_unread(executor->world, touched, names, called);
    close(reads);
    json_decref(names);
    json_decref(called);
    json_decref(touched);
    return phrases;
}
