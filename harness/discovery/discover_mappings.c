/* Finds out whether a write changes a store through shared memory, where no fault can be put. */
#include "harness/discovery/discovery.h"

#include "harness/base/json.h"
#include "harness/faults/path.h"
#include "harness/trial/instances.h"
#include "harness/trial/send.h"
#include "harness/world/mappings.h"

#include <stdlib.h>

enum { WRITES = 3 };

static void add_written_files(const struct executor *executor, struct list *files)
{
    path_foreach (step, &executor->injector.cursor.trace)
        if (step->kind == STEP_WRITE)
            list_append(files, step_full_path(step, executor->world->dir));
}

static bool watch_write(struct executor *executor, struct mappings *mappings, struct list *files,
                        struct remark *why)
{
    struct trial trial;
    struct send_options options = {
        .point = {.fault = FAULT_TRACE}, .same_instance = true, .unobserved = true};
    const struct program *instance =
        trial_begin(&trial, executor, 1, true) ? trial_choose_instance(&trial, false) : NULL;
    if (instance)
        mappings_note_before(mappings, instance->tree);
    const struct attempt *write = instance ? trial_send(&trial, &options) : NULL;
    if (write) {
        char *marker = json_to_text(json_object_get(write->operation->values, "marker"));
        mappings_note_after(mappings, instance->tree, json_string_value(write->operation->key),
                            marker);
        add_written_files(executor, files);
        free(marker);
    }
    return discovery_end_trial(&trial, why);
}

bool discover_mappings(struct executor *executor, struct remark *why)
{
    struct mappings *mappings = mappings_new();
    struct list files = {0};
    bool sound = true;
    for (int i = 0; i < WRITES && sound; i++)
        sound = watch_write(executor, mappings, &files, why);
    const char *store = sound ? mappings_find_store(mappings, &files) : NULL;
    if (store)
        remark_set(&executor->facts.hidden_steps, CODE_MAPPED_STORE, NULL,
                   "a write changes %s through memory, so it cannot be held or killed between two "
                   "of those changes; have the store write with system calls, if it can",
                   path_within(store, executor->world->dir));

    list_release(&files, free);
    mappings_free(mappings);
    return sound;
}
