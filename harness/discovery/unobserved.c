#include "harness/discovery/unobserved.h"

#include "harness/base/json.h"
#include "harness/faults/path.h"
#include "harness/trial/instances.h"
#include "harness/trial/send.h"
#include "harness/trial/tally.h"

#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <unistd.h>

static void touch(struct path *touched, const struct path_step *step)
{
    if (!path_find_object(touched, step->object))
        path_append(touched, step);
}

/* Beyond where its marks went, a write touches every lasting file and destination on its path. */
static struct path all_touched(const struct executor *executor, const struct path *contacts)
{
    struct path touched = {0};
    path_foreach (step, &executor->facts.path)
        if ((step->kind == STEP_WRITE || step->kind == STEP_SEND) &&
            !text_is(step->object, ANY_FILE))
            touch(&touched, step);
    path_foreach (step, contacts)
        if (step->marked)
            touch(&touched, step);
    return touched;
}

static int watch_folders(const struct world *world, const struct path *touched)
{
    int reads = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    path_foreach (step, touched) {
        char *path = step_full_path(step, world->dir);
        if (step->kind == STEP_WRITE)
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

static json_t *describe_unread(const struct world *world, const struct path *touched, json_t *names,
                               const struct path *called)
{
    json_t *phrases = json_array();
    path_foreach (step, touched) {
        char *path = step_full_path(step, world->dir);
        bool is_counted = world->provider && text_is(step->object, "provider");
        if (step->kind != STEP_WRITE && !is_counted && !path_find_object(called, step->object))
            json_array_append_new(
                phrases,
                json_sprintf("%s %s", step->foreign ? "address" : "service", step->object));
        else if (step->kind == STEP_WRITE && access(path, F_OK) == 0 && !was_read(names, path))
            json_array_append_new(phrases, json_sprintf("file %s", step->object));
        free(path);
    }
    return phrases;
}

json_t *unobserved_find(struct trial *trial, const struct path *contacts)
{
    struct executor *executor = trial->executor;
    struct path touched = all_touched(executor, contacts);
    struct path called = {0};
    /* Another instance has to fetch from the store what this one may remember. */
    trial_send(trial, &(struct send_options){.key_name = "L", .request = "B", .unobserved = true});
    trial->last_instance = trial_choose_instance(trial, true);
    int reads = watch_folders(executor->world, &touched);
    executor->injector.contacts = &called;
    tally_count(trial);
    executor->injector.contacts = NULL;
    json_t *names = names_read(reads);
    json_t *phrases = describe_unread(executor->world, &touched, names, &called);
    close(reads);
    json_decref(names);
    path_release(&called);
    path_release(&touched);
    return phrases;
}
