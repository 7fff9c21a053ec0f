#include "runner/mutate/driver.h"

#include "harness/base/memory.h"
#include "mutants/judge.h"
#include "reports/mutation_console.h"
#include "runner/mutate/generated.h"
#include "runner/mutate/named.h"
#include "runner/mutate/select.h"

#include <stdlib.h>

static const struct method *const methods[] = {
    [MUTANT_NAMED] = &named_method,
    [MUTANT_GENERATED] = &generated_method,
};

struct driver {
    struct context *context;
    const struct method *method;
    void *state;         /* the method's */
    struct list untried; /* of struct mutant: all that were found, until the mutation takes them */
    struct progress progress;
};

static void prepare_task(void *owner, struct task *task)
{
    struct driver *driver = owner;
    list_remove(&driver->untried, task->mutant);
    list_append(&driver->context->mutation->mutants, task->mutant);
    driver->method->prepare_task(driver->state, task);
}

/* A survivor repeats the results of a whole suite, so those that are as ever are kept only once. */
static void take_results(struct mutant *mutant, json_t *results, const json_t *unmutated)
{
    const char *id;
    json_t *result;
    json_object_foreach (results, id, result) {
        json_t *usual = json_object_get(unmutated, id);
        json_object_set(mutant->results, id, json_equal(result, usual) ? usual : result);
    }
}

static void finish_task(void *owner, struct task *task)
{
    struct driver *driver = owner;
    struct mutant *mutant = task->mutant;
    const struct task_result *result = &task->result;
    if (result->failure != STATUS_NONE)
        mutant_settle(mutant, result->failure, "%s", result->reason);
    take_results(mutant, result->tests, driver->context->mutation->unmutated);
    mutant->seconds = result->seconds;
    judge_mutant(mutant, driver->context->mutation->unmutated);
    if (mutant_counts_as(mutant) != COUNTS_DETECTED)
        mutant->log = json_incref(result->log);
    task_release(task);

    screen_status(driver->progress.screen, "");
    console_print_mutant(driver->progress.screen, mutant);
    driver->progress.done++;
}

static void announce(const struct driver *driver)
{
    struct screen *screen = driver->context->invocation->screen;
    size_t count = driver->context->selected.count;
    if (driver->context->mutation->kind == MUTANT_GENERATED) {
        screen_line(screen, STYLE_BOLD, "Trying %zu of %zu generated mutants", count,
                    driver->untried.count);
    } else {
        screen_end_line(screen);
        screen_line(screen, STYLE_BOLD, "Trying %zu mutant%s", count, plural(count));
    }
}

static bool try_mutants(struct driver *driver)
{
    struct context *context = driver->context;
    size_t count = context->selected.count;
    announce(driver);
    driver->progress = progress_start(context->invocation->screen, count);
    struct task_list list = {
        .tasks = allocate(count * sizeof *list.tasks),
        .count = count,
        .at_once = context->jobs,
        .prepare = prepare_task,
        .finish = finish_task,
        .owner = driver,
        .progress = &driver->progress,
    };
    for (size_t i = 0; i < count; i++)
        list.tasks[i].mutant = context->selected.items[i];
    bool tried = tasks_run(context, &list);
    context->mutation->trying_seconds = progress_seconds(&driver->progress);
    for (size_t i = 0; i < count; i++)
        task_release(&list.tasks[i]);
    free(list.tasks);
    return tried;
}

bool driver_run(struct context *context)
{
    const struct method *method = methods[context->mutation->kind];
    struct driver driver = {.context = context,
                            .method = method,
                            .state = method->open ? method->open(context) : context};
    context_choose_scenarios(context, &driver.untried); /* finding mutants may need to run some */
    bool has_found = method->find_mutants(driver.state, &driver.untried);
    context_choose_scenarios(context, &driver.untried);
    bool finished = has_found && select_mutants(context, &driver.untried) &&
                    method->check_unmutated(driver.state) && try_mutants(&driver) &&
                    (!method->conclude || method->conclude(driver.state));
    if (method->close)
        method->close(driver.state);
    json_decref(context->scenarios);
    list_release(&context->edited, NULL);
    list_release(&context->selected, NULL);
    mutants_release(&driver.untried);
    return finished || context->mutation->problem;
}
