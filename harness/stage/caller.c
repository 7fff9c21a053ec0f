#include "harness/stage/caller.h"

#include "harness/base/memory.h"
#include "harness/drivers/command.h"
#include "harness/input/template.h"
#include "harness/supervisor/clock.h"
#include "harness/supervisor/guard.h"

#include <stdlib.h>
#include <unistd.h>

#define HOST "127.0.0.1"

enum { ASLEEP_MS = 5, FIRST_SKIP_MS = 250 };

void caller_check_address(struct node block, const char *command)
{
    const json_t *places[] = {node_member(block, command).value, node_member(block, "env").value};
    for (size_t i = 0; i < COUNT_OF(places); i++)
        if (template_uses(places[i], "url") || template_uses(places[i], "port"))
            return;
    node_reject(
        node_member(block, command),
        "`%s` or `env` must use {{url}} or {{port}}, or the %s would call some other server",
        command, block.name);
}

static bool launch(struct caller *caller, const char *command, const json_t *values,
                   struct error *error)
{
    /* A proxy that the environment names must not get what is meant for the mock. */
    json_t *env = json_pack("{ssss}", "no_proxy", HOST, "NO_PROXY", HOST);
    int output = log_open(&caller->log, caller->world->loop, NULL);
    struct launch launch = {.env = env, .input = -1, .output = output, .errors = output};
    caller->family = stage_start(caller->world, command, values, launch, error);
    close(output);
    if (!caller->family)
        log_close(&caller->log);
    json_decref(env);
    return caller->family;
}

bool caller_start(struct caller *caller, const char *command, const json_t *values)
{
    struct error error;
    caller->mock = mock_start(caller->world->loop, 0, caller->handler, caller->context, &error);
    if (!caller->mock)
        return journal_remark(caller->journal, CODE_DOWN, "%s", error.text);
    int port = mock_port(caller->mock);
    guard_allow_port(loop_supervisor(caller->world->loop), port);
    json_t *known = json_pack("{sosssi}", "url", json_sprintf("http://" HOST ":%d", port), "host",
                              HOST, "port", port);
    json_object_update(known, (json_t *)values);
    bool launched = launch(caller, command, known, &error);
    json_decref(known);
    return launched || journal_remark(caller->journal, CODE_DOWN, "%s", error.text);
}

void caller_stop(struct caller *caller)
{
    if (caller->family) {
        family_free(caller->family);
        log_close(&caller->log);
    }
    if (caller->mock && mock_has_overflowed(caller->mock))
        journal_remark(caller->journal, CODE_UNEXPECTED_ANSWER,
                       "it sent more than %d requests or %d MiB", MOCK_MOST_REQUESTS,
                       MOCK_MOST_BYTES >> 20);
    mock_free(caller->mock);
}

bool caller_has_ended(const struct caller *caller)
{
    return caller->family->leader_ended;
}

bool caller_can_hurry(const struct caller *caller)
{
    const struct supervisor *supervisor = loop_supervisor(caller->world->loop);
    return supervisor_traces(supervisor) && !supervisor_unreadable(supervisor);
}

enum waited caller_hurry(struct caller *caller, struct wait wait, int64_t skip_ms)
{
    struct loop *loop = caller->world->loop;
    int64_t deadline = monotonic_ms() + wait.limit_ms;
    for (int64_t skipped = 0; caller_can_hurry(caller) && skipped < skip_ms;) {
        struct wait nap = {wait.is_done, wait.context, deadline - monotonic_ms(), ASLEEP_MS, 0};
        enum waited waited = loop_wait(loop, &nap);
        if (waited != WAIT_STALLED)
            return waited;
        /* In proportion to the sleep so far, so as not to overshoot a deadline that lies beyond. */
        int64_t ms = FIRST_SKIP_MS + skipped / 2;
        supervisor_jump(loop_supervisor(loop), ms, 0);
        world_settle(caller->world);
        skipped += ms;
    }
    wait.limit_ms = deadline - monotonic_ms();
    wait.patience_ms = caller_can_hurry(caller) ? wait.patience_ms : 0;
    return loop_wait(loop, &wait);
}

bool caller_doubt(struct caller *caller, const char *format, ...)
{
    struct buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    const struct mock_request *last = list_last(mock_requests(caller->mock));
    if (last)
        buffer_printf(&text, "\nIts last request was %s %.200s.", last->method, last->path);
    char *ending = caller_has_ended(caller) ? describe_exit(caller->family->status) : NULL;
    buffer_printf(&text, "\nIt %s:", ending ? ending : "was still running");
    log_quote(&caller->log, &text);
    journal_remark(caller->journal, CODE_UNEXPECTED_ANSWER, "%s", buffer_text(&text));
    free(ending);
    buffer_release(&text);
    return false;
}
