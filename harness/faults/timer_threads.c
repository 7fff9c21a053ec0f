/* Tells the threads of a server's timers from those that serve requests, and parks them. */
#include "harness/faults/injecting.h"

#include <stdio.h>
#include <stdlib.h>

enum { PARKING_ROUNDS = 4 };

struct id {
    char text[16];
};

static struct id id_of(pid_t thread)
{
    struct id id;
    snprintf(id.text, sizeof id.text, "%d", thread);
    return id;
}

bool timer_threads_include(const struct injector *injector, pid_t thread)
{
    return json_is_false(json_object_get(injector->threads, id_of(thread).text));
}

void timer_threads_note(struct injector *injector, const struct process_tree *tree, pid_t thread,
                        bool serves, bool is_followed)
{
    struct id id = id_of(thread);
    bool is_new = !is_followed && !json_object_get(injector->threads, id.text);
    if (serves || is_new)
        json_object_set_new(injector->threads, id.text, json_boolean(serves));
    if (serves || !is_new)
        return;
    struct id leader = id_of(tree->leader);
    if (!json_object_get(injector->timed_trees, leader.text))
        json_object_set_new(injector->timed_trees, leader.text, json_array());
    json_array_append_new(json_object_get(injector->timed_trees, leader.text),
                          json_string(id.text));
}

bool injector_knows_timers(const struct injector *injector, const struct process_tree *tree)
{
    if (!injector->background || !tree)
        return true;
    size_t i;
    json_t *thread;
    json_array_foreach (json_object_get(injector->timed_trees, id_of(tree->leader).text), i, thread)
        if (json_is_false(json_object_get(injector->threads, json_string_value(thread))))
            return true;
    return false;
}

/* Asks each that is not parked yet, and says whether there were any. */
static bool ask_timers_to_park(struct injector *injector)
{
    struct supervisor *supervisor = loop_supervisor(injector->world->loop);
    bool any = false;
    const char *id;
    json_t *has_served;
    json_object_foreach (injector->threads, id, has_served)
        if (json_is_false(has_served))
            any |= supervisor_park(supervisor, (pid_t)strtol(id, NULL, 10));
    return any;
}

void injector_park_timers(struct injector *injector)
{
    if (!injector->background)
        return;
    injector->has_parked = true;
    for (int round = 0; round < PARKING_ROUNDS; round++) {
        world_settle(injector->world);
        if (!ask_timers_to_park(injector) && round)
            return;
    }
    world_settle(injector->world);
}

void injector_unpark_timers(struct injector *injector)
{
    if (injector->has_parked)
        supervisor_unpark(loop_supervisor(injector->world->loop));
    injector->has_parked = false;
}
