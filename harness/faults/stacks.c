/* Has the stack copied at the steps that a finding may come to show. */
#include "harness/faults/injecting.h"

#include "harness/sources/stack.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_LANDINGS = 256, /* more than any trial has; then their files are used again */
    MOST_TRACED = 2000,  /* steps in a job runner's life, whose files last as long as it does */
};

/* The files lie beside the world's folder, in the job runner's own. */
static const char *save(const struct injector *injector, const struct path_step *step,
                        const char *kind, unsigned number)
{
    const char *dir = injector->world->dir;
    char *path = text_format("%.*s/%s-%u.stack", (int)(strrchr(dir, '/') - dir), dir, kind, number);
    const char *kept = stack_save(step->process, step->thread, path) ? text_intern(path) : NULL;
    free(path);
    return kept;
}

void stacks_save_landing(const struct injector *injector, struct path_step *step)
{
    static unsigned landings;
    step->stack = save(injector, step, "landing", landings++ % MOST_LANDINGS);
}

void stacks_save_traced(const struct injector *injector, struct path_step *step)
{
    static unsigned traced;
    const struct path *trace = &injector->cursor.trace;
    const struct path_step *last = path_at(trace, trace->count - 1);
    /* No milestone is about a lock, and one piece of code writes all of a transaction's pages. */
    if (step_kind_is_on_lock(step->kind) || traced == MOST_TRACED)
        return;
    if (step->kind == STEP_WRITE && step->locks && steps_are_alike(last, step)) {
        step->stack = last->stack;
    } else {
        step->stack = save(injector, step, "traced", traced);
        traced += step->stack != NULL;
    }
}
