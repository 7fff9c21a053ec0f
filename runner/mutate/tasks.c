#include "runner/mutate/tasks.h"

#include "harness/base/cores.h"
#include "harness/base/json.h"
#include "runner/jobs/channel.h"
#include "runner/jobs/child_loop.h"

#include <stdlib.h>

struct queue {
    const struct context *context;
    const struct task_list *list;
    size_t next;
    struct child *idle; /* one that has stayed after its task, until the next is handed out */
    void (*idle_run)(const struct task *task, struct task_result *result);
};

void task_keep_log(struct task_result *result, const struct buffer *output)
{
    size_t cut = output->size > LOG_KEPT ? output->size - LOG_KEPT : 0;
    result->log = json_from_bytes(buffer_text(output) + cut, output->size - cut);
}

bool task_fail(struct task_result *result, enum mutant_status failure, const char *reason)
{
    free(result->reason);
    result->reason = text_copy(reason);
    result->failure = failure;
    return false;
}

bool task_succeeded(struct context *context, const struct task *task, const char *problem)
{
    return task->result.failure == STATUS_NONE ||
           context_note_problem(context, problem, task->result.reason);
}

static void result_release(struct task_result *result)
{
    free(result->reason);
    json_decref(result->tests);
    json_decref(result->log);
    json_decref(result->coverage);
    json_decref(result->replies);
    json_decref(result->unbuilt);
}

void task_result_clear(struct task_result *result)
{
    result_release(result);
    *result = (struct task_result){.tests = json_object()};
}

void task_release(struct task *task)
{
    json_decref(task->ids);
    json_decref(task->borrowed);
    result_release(&task->result);
    *task = (struct task){0};
}

static json_t *result_to_json(const struct task_result *result)
{
    return json_pack("{s:s*, s:o*, s:O, s:O*, s:O*, s:O*, s:O*, s:b, s:b, s:f}", "failure",
                     status_name(result->failure), "reason", json_from_text(result->reason),
                     "tests", result->tests, "log", result->log, "coverage", result->coverage,
                     "replies", result->replies, "unbuilt", result->unbuilt, "many_worlds",
                     result->many_worlds, "quiet", result->quiet, "seconds", result->seconds);
}

static struct task_result result_from_json(const json_t *object)
{
    const char *reason = member_text(object, "reason");
    return (struct task_result){
        .failure = status_named(member_text(object, "failure")),
        .reason = reason ? text_copy(reason) : NULL,
        .tests = json_incref(json_object_get(object, "tests")),
        .log = json_incref(json_object_get(object, "log")),
        .coverage = json_incref(json_object_get(object, "coverage")),
        .replies = json_incref(json_object_get(object, "replies")),
        .unbuilt = json_incref(json_object_get(object, "unbuilt")),
        .many_worlds = member_flag(object, "many_worlds"),
        .quiet = member_flag(object, "quiet"),
        .seconds = json_number_value(json_object_get(object, "seconds")),
    };
}

static void run_and_answer(int socket, const struct task *task)
{
    struct progress clock = progress_start(NULL, 0);
    struct task_result result = {.tests = json_object()};
    task->run(task, &result);
    result.seconds = progress_seconds(&clock);
    json_t *message = result_to_json(&result);
    channel_send(socket, message);
    json_decref(message);
    result_release(&result);
}

/* The parent names each further task by its index. */
static void run_in_child(int socket, const void *argument)
{
    const struct queue *queue = argument;
    struct task task = queue->list->tasks[queue->next - 1];
    void *kept = NULL;
    task.kept = &kept;
    run_and_answer(socket, &task);
    for (json_t *next; task.release_kept && (next = channel_receive(socket)); json_decref(next)) {
        task.mutant = queue->list->tasks[member_integer(next, "task")].mutant;
        task.ids = json_object_get(next, "ids");
        task.borrowed = json_object_get(next, "borrowed");
        run_and_answer(socket, &task);
    }
    if (task.release_kept)
        task.release_kept(kept);
}

/* The core with the fewest children, or 0 if there are too few tasks to keep all cores busy. */
static size_t choose_seat(const struct task_list *list, const struct list *children)
{
    size_t cores = usable_cores(), best = 0, fewest = SIZE_MAX;
    for (size_t seat = 1; seat <= cores && cores <= list->at_once && cores <= list->count; seat++) {
        size_t seated = 0;
        list_foreach (const struct child, child, children)
            seated += child->seat == seat;
        if (seated < fewest) {
            fewest = seated;
            best = seat;
        }
    }
    return best;
}

/* Gives the queue's latest task to the idle child if that can take it, or else to a new one. */
static struct child *hand_over(struct queue *queue, struct list *children, struct error *error)
{
    struct task *task = &queue->list->tasks[queue->next - 1];
    struct child *idle = queue->idle;
    queue->idle = NULL;
    json_auto_t *order = json_pack("{s:I, s:O*, s:O*}", "task", (json_int_t)queue->next - 1, "ids",
                                   task->ids, "borrowed", task->borrowed);
    if (idle && task->run == queue->idle_run && channel_send(idle->socket, order))
        return idle;
    if (idle)
        child_end(children, idle);
    task->seat = choose_seat(queue->list, children);
    struct child *child = child_start(children, run_in_child, queue, error);
    if (child)
        child->seat = task->seat;
    return child;
}

static void finish(const struct task_list *list, struct task *task)
{
    if (list->finish)
        list->finish(list->owner, task);
}

static enum loop_state start_tasks(void *owner, struct list *children, struct error *error)
{
    struct queue *queue = owner;
    const struct task_list *list = queue->list;
    while (queue->next < list->count && (queue->idle || children->count < list->at_once)) {
        struct task *task = &list->tasks[queue->next++];
        task->context = queue->context;
        if (list->prepare)
            list->prepare(list->owner, task);
        if (!task->run) {
            finish(list, task);
            continue;
        }
        struct child *child = hand_over(queue, children, error);
        if (!child)
            return LOOP_FAILED;
        child->work = task;
        child->label = task->mutant ? task->mutant->id : NULL;
    }
    if (queue->idle)
        child_end(children, queue->idle);
    queue->idle = NULL;
    return children->count ? LOOP_WAITING : LOOP_DONE;
}

static bool take_result(void *owner, struct child *child, const json_t *message)
{
    struct queue *queue = owner;
    struct task *task = child->work;
    /* A crash counts as detecting a generated mutant, and idemrig's own death must not. */
    bool is_generated = queue->context->mutation->kind == MUTANT_GENERATED;
    result_release(&task->result);
    task->result = (struct task_result){0};
    if (message)
        task->result = result_from_json(message);
    else
        task_fail(&task->result, is_generated ? STATUS_INCONCLUSIVE : STATUS_CRASHED,
                  "the idemrig process that was checking it died");
    if (message && task->release_kept) {
        queue->idle = child;
        queue->idle_run = task->run;
    }
    finish(queue->list, task);
    return queue->idle != NULL;
}

bool tasks_run(const struct context *context, const struct task_list *list)
{
    struct queue queue = {.context = context, .list = list};
    struct child_loop loop = {start_tasks, take_result, &queue, list->progress};
    return child_loop_run(&loop, context->error);
}

bool task_run(const struct context *context, struct task *task)
{
    return tasks_run(context, &(struct task_list){.tasks = task, .count = 1, .at_once = 1});
}
