#include "tests/support/supervised.h"

#include "harness/base/files.h"
#include "harness/base/memory.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { HANG_MS = 120000 };

static struct {
    struct loop *loop;
    struct exchange *exchange;
    const char *victim;
    enum step_fate fate;
    struct buffer steps;
} scene;

int supervised_enter(void **state)
{
    const char *probes = kept_text(realpath("tests/subjects/probes.py", NULL));
    scene.loop = loop_new();
    return !probes || setenv("PROBES", probes, true) || typed_files_enter(state);
}

int supervised_leave(void **state)
{
    exchange_free(scene.exchange);
    loop_free(scene.loop);
    buffer_release(&scene.steps);
    return typed_files_leave(state);
}

int supervised_renew(void **state)
{
    (void)state;
    exchange_free(scene.exchange);
    scene.exchange = NULL;
    loop_free(scene.loop);
    scene.loop = loop_new();
    return 0;
}

struct loop *supervised_loop(void)
{
    return scene.loop;
}

static enum step_fate watch(void *context, struct process_tree *tree, const struct step *step)
{
    (void)context;
    (void)tree;
    char *name = step_kind_is_on_file(step->kind)
                     ? text_format("%s %s", step_kind_name(step->kind), basename(step->object))
                     : text_copy(step_kind_name(step->kind));
    bool is_victim = text_is(name, scene.victim);
    buffer_printf(&scene.steps, "%s%s", scene.steps.size ? ", " : "", name);
    free(name);
    if (!is_victim)
        return STEP_GOES;
    scene.victim = NULL;
    return scene.fate;
}

struct process_tree *supervised_start(const char *command, const char *victim, enum step_fate fate)
{
    exchange_free(scene.exchange);
    buffer_release(&scene.steps);
    folder_remove("work");
    assert_int_equal(mkdir("work", 0700), 0);
    assert_true(supervisor_traces(loop_supervisor(scene.loop)));
    scene.victim = victim;
    scene.fate = fate;
    scene.exchange = command_start(
        scene.loop, (struct launch){.name = "probe", .command = command, .folder = "work"}, NULL);
    struct process_tree *tree = must(command_tree(scene.exchange));
    tree->watcher = watch;
    return tree;
}

void supervised_await(bool (*is_done)(void *), void *context)
{
    struct wait wait = {.is_done = is_done, .context = context, .limit_ms = HANG_MS};
    assert_int_equal(loop_wait(scene.loop, &wait), WAIT_DONE);
}

static bool is_held(void *tree)
{
    return process_tree_is_held(tree);
}

void supervised_await_hold(void)
{
    supervised_await(is_held, command_tree(scene.exchange));
}

const char *supervised_finish(void)
{
    supervised_await(exchange_is_done, scene.exchange);
    if (scene.exchange->answer.failure)
        fail_msg("%s", scene.exchange->answer.failure);
    return buffer_text(&scene.exchange->answer.body);
}

const char *supervised_steps(void)
{
    return buffer_text(&scene.steps);
}
