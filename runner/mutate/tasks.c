#include "runner/mutate/tasks.h"

#include "harness/base/json.h"
#include "runner/jobs/channel.h"
#include "runner/jobs/stop.h"

#include <stdlib.h>

json_t *task_take_answer(struct list *children, struct child *child)
{
    json_t *answer = channel_receive(child->socket);
    child_end(children, child);
    return answer ? answer
                  : json_pack("{s:s, s:s}", "status", "inconclusive", "reason",
                              "the idemrig process that was checking it died");
}

/* Adds a child, whose task is the place that is kept for its answer. */
static bool send_next(const struct task *tasks, json_t *answers, struct list *children,
                      struct error *error)
{
    const struct task *task = &tasks[json_array_size(answers)];
    struct child *child = child_start(children, task->run, task, error);
    if (child) {
        child->task = json_object();
        json_array_append(answers, child->task);
    }
    return child != NULL;
}

static void await_any(struct list *children)
{
    struct child *child = child_await(children, -1);
    if (child) {
        json_t *place = child->task; /* the answers hold it too */
        json_object_update_new(place, task_take_answer(children, child));
    }
}

json_t *tasks_run(const struct task *tasks, size_t count, size_t at_once, struct error *error)
{
    json_t *answers = json_array();
    struct list children = {0};
    bool going = true;
    while (going && (json_array_size(answers) < count || children.count)) {
        if (json_array_size(answers) < count && children.count < at_once)
            going = send_next(tasks, answers, &children, error);
        else
            await_any(&children);
        going = going && (!stop_requested() || error_set(error, "idemrig: stopped"));
    }
    child_end_all(&children);
    if (going)
        return answers;
    json_decref(answers);
    return NULL;
}

bool task_note_problem(json_t *result, const char *what, const char *details)
{
    char *problem = text_format("%s\n%s", what, details);
    json_object_set_new(result, "problem", json_from_text(problem));
    free(problem);
    return false;
}

bool task_succeeded(const json_t *answer, json_t *result, const char *problem)
{
    if (member_text(answer, "status"))
        return task_note_problem(result, problem, member_text(answer, "reason"));
    return answer != NULL;
}
