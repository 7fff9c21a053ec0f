#include "harness/subject/client_process.h"

#include "harness/base/memory.h"
#include "harness/drivers/command.h"
#include "harness/input/template.h"
#include "harness/supervisor/clock.h"
#include "harness/supervisor/guard.h"

#include <stdlib.h>
#include <unistd.h>

#define HOST "127.0.0.1"

enum { ASLEEP_MS = 5, FIRST_SKIP_MS = 250 };

void client_process_check_address(struct node block, const char *command)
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

static bool launch(struct client_process *process, const char *command, const json_t *values,
                   struct error *error)
{
    /* A proxy that the environment names must not get what is meant for the mock. */
    json_t *env = json_pack("{ssss}", "no_proxy", HOST, "NO_PROXY", HOST);
    int output = log_open(&process->log, process->world->loop, NULL);
    struct launch launch = {.env = env, .input = -1, .output = output, .errors = output};
    process->tree = subject_start(process->world, command, values, launch, error);
    close(output);
    if (!process->tree)
        log_close(&process->log);
    json_decref(env);
    return process->tree;
}

bool client_process_start(struct client_process *process, const char *command, const json_t *values)
{
    struct error error;
    process->mock = mock_start(process->world->loop, 0, process->handler, process->context, &error);
    if (!process->mock)
        return journal_remark(process->journal, CODE_DOWN, "%s", error.text);
    int port = mock_port(process->mock);
    guard_allow_port(loop_supervisor(process->world->loop), port);
    json_t *known = json_pack("{sosssi}", "url", json_sprintf("http://" HOST ":%d", port), "host",
                              HOST, "port", port);
    json_object_update(known, (json_t *)values);
    bool launched = launch(process, command, known, &error);
    json_decref(known);
    return launched || journal_remark(process->journal, CODE_DOWN, "%s", error.text);
}

void client_process_stop(struct client_process *process)
{
    if (process->tree) {
        process_tree_free(process->tree);
        log_close(&process->log);
    }
    if (process->mock && mock_has_overflowed(process->mock))
        journal_remark(process->journal, CODE_UNEXPECTED_ANSWER,
                       "it sent more than %d requests or %d MiB", MOCK_MOST_REQUESTS,
                       MOCK_MOST_BYTES >> 20);
    mock_free(process->mock);
}

bool client_process_has_ended(const struct client_process *process)
{
    return process->tree->leader_ended;
}

bool client_process_can_skip_sleep(const struct client_process *process)
{
    const struct supervisor *supervisor = loop_supervisor(process->world->loop);
    return supervisor_traces(supervisor) && !supervisor_unreadable(supervisor);
}

enum waited client_process_wait(struct client_process *process, struct wait wait, int64_t skip_ms)
{
    struct loop *loop = process->world->loop;
    int64_t deadline = monotonic_ms() + wait.limit_ms;
    for (int64_t skipped = 0; client_process_can_skip_sleep(process) && skipped < skip_ms;) {
        struct wait nap = {wait.is_done, wait.context, deadline - monotonic_ms(), ASLEEP_MS, 0};
        enum waited waited = loop_wait(loop, &nap);
        if (waited != WAIT_STALLED)
            return waited;
        /* Jumps start small and grow, so that none goes far past the end of the sleep. */
        int64_t ms = FIRST_SKIP_MS + skipped / 2;
        supervisor_jump(loop_supervisor(loop), ms, 0);
        world_settle(process->world);
        skipped += ms;
    }
    wait.limit_ms = deadline - monotonic_ms();
    wait.patience_ms = client_process_can_skip_sleep(process) ? wait.patience_ms : 0;
    return loop_wait(loop, &wait);
}

bool client_process_doubt(struct client_process *process, const char *format, ...)
{
    struct buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    const struct mock_request *last = list_last(mock_requests(process->mock));
    if (last)
        buffer_printf(&text, "\nIts last request was %s %.200s.", last->method, last->path);
    char *ending = client_process_has_ended(process) ? describe_exit(process->tree->status) : NULL;
    buffer_printf(&text, "\nIt %s:", ending ? ending : "was still running");
    log_quote(&process->log, &text);
    journal_remark(process->journal, CODE_UNEXPECTED_ANSWER, "%s", buffer_text(&text));
    free(ending);
    buffer_release(&text);
    return false;
}
