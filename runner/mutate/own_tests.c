#include "runner/mutate/own_tests.h"

#include "harness/base/files.h"
#include "harness/base/json.h"
#include "harness/judge/verdict.h"
#include "mutants/build.h"
#include "mutants/tap.h"
#include "runner/jobs/stop.h"
#include "runner/mutate/builds.h"

#include <stdlib.h>

const char *own_tests_command(const struct target *target)
{
    return json_string_value(json_at(target->settings, "/mutate/tests"));
}

enum { USUAL_TESTS_LIMIT_MS = 10 * 60 * 1000, LONGEST_OUTPUT = 16 << 20 };

static json_t *ids_with_verdict(json_t *results, enum verdict verdict)
{
    json_t *ids = json_array();
    const char *id;
    const json_t *result;
    json_object_foreach (results, id, result)
        if (verdict_of(result) == verdict)
            json_array_append_new(ids, json_string(id));
    return ids;
}

/*
 * If a test failed, its result says what happened. If none did, a command that ended badly or early
 * is itself the failure.
 */
static void judge_ending(struct task_result *result, enum build_result ending, long missing,
                         const char *why)
{
    json_t *failed = ids_with_verdict(result->tests, VERDICT_FAIL);
    if (!json_array_size(failed) && ending != BUILD_DONE)
        task_fail(result, ending == BUILD_TIMED_OUT ? STATUS_TIMED_OUT : STATUS_CRASHED, why);
    else if (!json_array_size(failed) && missing)
        task_fail(result, STATUS_CRASHED, "the tests ended before all that they planned had run");
    json_decref(failed);
}

json_t *own_tests_run(const struct test_run *run, struct task_result *result, struct buffer *output)
{
    const char *command = own_tests_command(run->context->invocation->target);
    char *folder = context_folder_in(run->context, run->copy);
    char *log = text_format("%s/tests.log", run->logs ? run->logs : run->scratch);
    int limit_ms = run->limit_ms ? (int)run->limit_ms : USUAL_TESTS_LIMIT_MS;
    struct error why, ignored;
    setenv("CMOCKA_MESSAGE_OUTPUT", "TAP", 1);
    enum build_result ending =
        build_run(&(struct build){command, folder, log, limit_ms, stop_fd()}, &why);
    file_read(log, LONGEST_OUTPUT, output, &ignored);
    free(log);
    free(folder);
    long missing;
    json_object_update_new(result->tests, tap_read(buffer_text(output), &missing));
    result->many_worlds = true;
    judge_ending(result, ending, missing, why.text);
    return ids_with_verdict(result->tests, VERDICT_PASS);
}

void own_tests_adopt(const struct context *context, struct task *task)
{
    if (own_tests_command(context->invocation->target) && !context->plain)
        task->run = builds_test_switched;
}
