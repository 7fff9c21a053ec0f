#include "runner/mutate/kept_world.h"

#include "harness/base/json.h"
#include "harness/process/secrets.h"
#include "harness/scheduling/run_job.h"

#include <stdlib.h>
#include <string.h>

/* A mutant may take this many times as long to start as `control` took unmutated. */
enum { START_FACTOR = 5 };

/* It may sleep through all of that time once, and this much more. */
enum { START_SLEEP_MS = 1000 };

static double control_ms(const struct test_run *run)
{
    return 1000 * json_number_value(json_at(run->context->mutation->unmutated, "/control/seconds"));
}

static void set_limits(struct target *target, const struct test_run *run)
{
    json_put_at(target->settings, "/timeout", json_integer(run->limit_ms));
    if (json_object_get(target->settings, "server"))
        json_put_at(target->settings, "/server/start_timeout",
                    json_integer(run->limit_ms + (json_int_t)(START_FACTOR * control_ms(run))));
}

bool kept_world_open(struct kept_world *kept, const struct test_run *run,
                     struct task_result *result)
{
    if (kept->executor)
        return true;
    struct error error;
    char *folder = context_folder_in(run->context, run->copy);
    kept->target = context_load_target(run->context, folder, &error);
    free(folder);
    if (!kept->target)
        return task_fail(result, STATUS_INCONCLUSIVE, error.text);
    if (run->limit_ms)
        set_limits(kept->target, run);
    kept->executor = executor_new(kept->target, kept->scratch, run->logs);
    if (run->skips_sleeps)
        executor_skip_sleeps(kept->executor);
    /* Many mutants spoil the answer to `ready`, and then sleep until the `start_timeout`. */
    if (run->skips_sleeps && run->kept)
        kept->executor->options.patience_ms = START_SLEEP_MS + (int64_t)control_ms(run);
    return true;
}

bool kept_world_start(struct kept_world *kept, struct task_result *result)
{
    struct executor *executor = kept->executor;
    struct remark why;
    if (executor_open_world(executor, false, &why) && executor_world_is_whole(executor, &why)) {
        if (!world_has_dead_instance(executor->world))
            return true;
        program_blame(executor->world->instances.items[0], "the server ended as it started",
                      &why.reason);
    }
    bool has_hung =
        memmem(why.reason.text, strcspn(why.reason.text, "\n"), NOT_READY, strlen(NOT_READY));
    json_auto_t *told = json_pack("{so}", "reason", json_from_text(why.reason.text));
    secrets_mask_result(told);
    result->never_started = true;
    return task_fail(result, has_hung ? STATUS_TIMED_OUT : STATUS_UNBUILT,
                     member_text(told, "reason"));
}

void kept_world_release(struct kept_world *kept)
{
    if (kept->executor) {
        executor_free(kept->executor);
        target_free(kept->target);
    }
    *kept = (struct kept_world){.scratch = kept->scratch};
}
