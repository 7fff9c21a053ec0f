#include "runner/mutate/named.h"

#include "harness/base/json.h"
#include "mutants/catalogue.h"
#include "mutants/judge.h"
#include "runner/cli/selection.h"
#include "runner/mutate/named_child.h"

static bool find_mutants(void *state, struct list *mutants)
{
    struct context *context = state;
    const struct invocation *invocation = context->invocation;
    return catalogue_load(invocation->target, &context->roots, invocation->scenarios, mutants,
                          context->error) ||
           context_refuse(context);
}

static void add_named_ids(json_t *ids, const struct mutant *mutant)
{
    json_array_extend(ids, mutant->killed_by);
    json_array_extend(ids, mutant->also_killed_by);
    json_array_extend(ids, mutant->survives);
}

/* Runs the task's scenarios on the unmutated copy, and keeps their results. */
static bool run_unmutated(struct context *context, struct task *task)
{
    task->run = named_child_run;
    bool ran = task_run(context, task);
    context_extend_unmutated(context, task->result.tests);
    return ran;
}

static bool check_unmutated(void *state)
{
    struct context *context = state;
    const struct invocation *invocation = context->invocation;
    bool needs_all = context->mutation->thorough || invocation->options->matrix;
    struct task task = {.ids = needs_all ? selection_ids(context->scenarios) : json_array()};
    list_foreach (const struct mutant, mutant, &context->selected) {
        add_named_ids(task.ids, mutant);
        list_foreach (const struct edited_file, file, &mutant->files)
            list_append(&context->edited, file->path);
    }
    context_announce_unmutated(context);
    bool works = run_unmutated(context, &task) &&
                 task_succeeded(context, &task, UNMUTATED_DOES_NOT_WORK) &&
                 context_control_passes(context, context->mutation->unmutated);
    context->jobs = task.result.many_worlds ? invocation->options->jobs : 1;
    task_release(&task);
    return works;
}

static void prepare_task(void *state, struct task *task)
{
    const struct context *context = state;
    judge_settle_killers(task->mutant, context->mutation->unmutated);
    task->run = named_child_run;
    task->ids = json_array();
    add_named_ids(task->ids, task->mutant);
}

/*
 * A mutant that was not killed has met the other scenarios too. One of them counts as red only if
 * it passes unmutated, so those that have not run unmutated yet do so now.
 */
static bool check_the_rest_unmutated(void *state)
{
    struct context *context = state;
    const struct mutation *mutation = context->mutation;
    struct task task = {.ids = json_array()};
    list_foreach (const struct mutant, mutant, &mutation->mutants) {
        const char *id;
        const json_t *scenario;
        json_object_foreach (mutant->results, id, scenario)
            if (!json_object_get(mutation->unmutated, id))
                json_array_append_new(task.ids, json_string(id));
    }
    bool complete = json_array_size(task.ids) == 0;
    if (!complete) {
        screen_end_line(context->invocation->screen);
        screen_line(context->invocation->screen, STYLE_BOLD,
                    "Checking the other scenarios unmutated");
        complete = run_unmutated(context, &task);
        list_foreach (struct mutant, mutant, &mutation->mutants)
            judge_mutant(mutant, mutation->unmutated);
    }
    task_release(&task);
    return complete;
}

const struct method named_method = {
    .find_mutants = find_mutants,
    .check_unmutated = check_unmutated,
    .prepare_task = prepare_task,
    .conclude = check_the_rest_unmutated,
};
