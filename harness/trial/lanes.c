#include "harness/trial/lanes.h"

/* Files share a lane: one store is often several, such as a database and its journal. */
static const char *store_of(const struct path_step *step)
{
    if (step->kind == STEP_ANSWER)
        return NULL;
    return step_kind_is_on_file(step->kind) ? "files" : step->object;
}

void trial_locate_step(struct trial *trial, const struct path_step *step, enum fault fault)
{
    struct event *event = list_last(&trial->history.timeline.events);
    bool is_servers = text_is(step->doer, trial->executor->world->config.server.name);
    event->lanes =
        (struct lanes){.worker = is_servers ? NULL : step->doer, .store = store_of(step)};
    event->fault = fault == FAULT_NONE ? NULL : fault_name(fault);
    event->is_told_late = fault == FAULT_NONE;
}

void trial_locate_program(struct trial *trial, const struct program *program)
{
    const char *name = program->config->name;
    timeline_locate(&trial->history.timeline, program->config->role == IS_WORKER
                                                  ? (struct lanes){.worker = name}
                                                  : (struct lanes){.store = name});
}
