#include "harness/client/play.h"

#include "harness/base/duration.h"
#include "harness/base/json.h"
#include "harness/client/writes.h"
#include "harness/input/template.h"
#include "harness/judge/expectations.h"
#include "harness/mock/canned.h"
#include "harness/subject/client_process.h"

#include <string.h>
#include <sys/wait.h>

/* How long, on its own clock, a client may sleep between two attempts. */
enum { LONGEST_SLEEP_MS = 3600 * 1000 };

/* One run of the command. */
struct run {
    struct client_process process;
    struct writes *writes;
    const struct client_action *action;
    const struct client_settings *settings;
    struct write *write;      /* gets the action's replies; any other write just succeeds */
    struct write *next_write; /* the second write of `two_writes`, or NULL */
    bool has_called;          /* an attempt has come since the current wait began */
    bool has_overrun;         /* it made more retries than `retries` allows */
};

/* The reply to the write's latest attempt. */
static struct reply scripted_reply(const struct run *run, const struct write *write)
{
    if (write != run->write)
        return (struct reply){.kind = REPLY_SUCCESS};
    size_t attempt = (size_t)write->attempts - 1;
    size_t last = run->action->reply_count - 1;
    return run->action->replies[attempt < last ? attempt : last];
}

static void serve_half(const json_t *canned, struct write *write, struct mock_request *request)
{
    const char *body = member_text(canned, "body");
    struct buffer half = {0};
    buffer_add(&half, body, strlen(body) / 2);
    mock_stream(request, (int)member_integer(canned, "status"), json_object_get(canned, "headers"));
    mock_send(request, buffer_text(&half));
    mock_drop(request);
    buffer_release(&half);
    write->told = TOLD_IN_PART;
}

static void serve_whole(const struct run *run, struct write *write, struct reply reply,
                        struct mock_request *request)
{
    json_t *canned = json_copy((json_t *)run->settings->serves[reply.kind]);
    if (reply.status)
        json_object_set_new(canned, "status", json_integer(reply.status));
    journal_set(run->process.journal, COLUMN_ANSWER, "%d", (int)member_integer(canned, "status"));
    canned_serve(canned, request);
    json_decref(canned);
    if (reply.kind == REPLY_SUCCESS)
        write->told = TOLD_APPLIED;
    else if (reply.kind == REPLY_REFUSAL || reply.kind == REPLY_REUSED)
        write->told = TOLD_REFUSED;
}

static void serve_reply(const struct run *run, struct write *write, struct mock_request *request)
{
    struct reply reply = scripted_reply(run, write);
    journal_set(run->process.journal, COLUMN_ANSWER, "%s", reply_kind_name(reply.kind));
    if (reply.kind == REPLY_LOST)
        mock_drop(request);
    else if (reply.kind == REPLY_CUT)
        serve_half(run->settings->serves[REPLY_SUCCESS], write, request);
    else if (reply.kind != REPLY_SILENCE)
        serve_whole(run, write, reply, request);
}

static void take_request(void *context, struct mock_request *request)
{
    struct run *run = context;
    struct write *write = writes_find(run->writes, request);
    if (run->has_overrun)
        return;
    if (!write) {
        canned_serve(run->settings->serves[REPLY_SUCCESS], request);
        return;
    }
    run->has_called = true;
    writes_take(run->writes, write, request);
    run->has_overrun = write->attempts - 1 > run->settings->most_retries;
    if (!run->has_overrun) {
        serve_reply(run, write, request);
        return;
    }
    journal_set(run->process.journal, COLUMN_ANSWER, "stopped");
    journal_find(run->process.journal, RULE_BOUNDED, SYMPTOM_ENDLESS_RETRIES,
                 "it was stopped at retry %d; `retries` allows %d", write->attempts - 1,
                 run->settings->most_retries);
}

static bool has_called_or_ended(void *context)
{
    const struct run *run = context;
    return run->has_called || run->has_overrun || client_process_has_ended(&run->process);
}

/* Some timers ignore a jump of the clock, so each attempt is awaited for the whole `timeout`. */
static bool await_end(struct run *run)
{
    struct client_process *process = &run->process;
    struct wait wait = {has_called_or_ended, run, .limit_ms = process->world->timeout_ms};
    enum waited waited = WAIT_DONE;
    while (waited == WAIT_DONE && !run->has_overrun && !client_process_has_ended(process)) {
        run->has_called = false;
        waited = client_process_wait(process, wait, LONGEST_SLEEP_MS);
    }
    if (waited == WAIT_DONE)
        return !run->has_overrun;
    return client_process_doubt(process, "the client was stopped after %s (`timeout`): %s",
                                duration_format(wait.limit_ms).text,
                                !run->write->attempts ? "it never sent the write"
                                : mock_is_awaited(run->write->first)
                                    ? "it still waited for an answer"
                                    : "it neither retried nor ended");
}

static void judge_least_retries(const struct run *run, int least)
{
    int made = run->write->attempts - 1;
    if (made < least && run->write->told == TOLD_NOTHING)
        journal_find(run->process.journal, RULE_RECOVERS, SYMPTOM_GAVE_UP,
                     "it gave up with the outcome unknown; retries made: %d, due: %d", made, least);
    else if (!made && run->write->told == TOLD_NOTHING)
        journal_remark(run->process.journal, CODE_OTHER_DESIGN,
                       "it made no retry, which `retries` allows");
}

static void judge_in_flight(const struct run *run)
{
    if (run->settings->on_in_flight == IN_FLIGHT_RETRY)
        judge_least_retries(run, 1);
    else if (run->settings->on_in_flight == IN_FLIGHT_STOP && run->write->attempts > 1)
        journal_find(run->process.journal, RULE_DIALECT, SYMPTOM_NEEDLESS_RETRY,
                     "it retried a write that was in flight, and `on_in_flight` says stop");
}

static void judge_exit(struct run *run)
{
    bool claims_success = run->process.tree->status == 0;
    enum told told = run->write->told;
    if (claims_success && (told == TOLD_NOTHING || told == TOLD_REFUSED))
        journal_find(run->process.journal, RULE_SUCCESS_APPLIED, SYMPTOM_WRONG_EXIT,
                     "it exited with 0, and no answer said that the write was applied");
    else if (!claims_success && told == TOLD_APPLIED)
        client_process_doubt(&run->process,
                             "the client failed on a success; write out the answer that it "
                             "needs as `client.serves.success`");
}

/* A wrong "refused" is harmful: whoever ran the client then writes again under a new key. */
static void judge_refusal_exit(const struct run *run, int refusal_exit)
{
    int status = run->process.tree->status;
    bool claims_refusal = WIFEXITED(status) && WEXITSTATUS(status) == refusal_exit;
    if (claims_refusal && run->write->told != TOLD_REFUSED)
        journal_find(run->process.journal, RULE_REFUSAL_UNAPPLIED, SYMPTOM_WRONG_EXIT,
                     "it exited with %d (`refusal_exit`), and no answer had refused the write",
                     refusal_exit);
    else if (!claims_refusal && run->write->told == TOLD_REFUSED)
        journal_find(run->process.journal, RULE_DIALECT, SYMPTOM_WRONG_EXIT,
                     "the write was refused, and it did not exit with %d (`refusal_exit`)",
                     refusal_exit);
}

static bool judge(struct run *run)
{
    if (!run->write->attempts || (run->next_write && !run->next_write->attempts))
        return client_process_doubt(&run->process,
                                    "the client ended without sending a write that holds %s",
                                    run->write->attempts ? "{{next_marker}}" : "{{marker}}");
    journal_add(run->process.journal, NULL, "the client ends");
    if (run->action->check == CHECK_KEY)
        writes_judge_key(run->writes, run->write);
    if (run->action->check == CHECK_RETRIES)
        judge_least_retries(run, run->settings->least_retries);
    if (run->action->check == CHECK_ON_IN_FLIGHT)
        judge_in_flight(run);
    if (run->settings->reports_outcome && !run->next_write)
        judge_exit(run);
    if (run->settings->refusal_exit && !run->next_write)
        judge_refusal_exit(run, (int)run->settings->refusal_exit);
    if (run->action->check == CHECK_OWN_KEY && !run->write->key)
        journal_remark(run->process.journal, CODE_OTHER_DESIGN, "it sends no key");
    return true;
}

static bool can_play(const struct run *run)
{
    struct journal *journal = run->process.journal;
    const struct client_action *action = run->action;
    if (!run->settings->commands[action->verb])
        return journal_remark(journal, CODE_NEEDS_SETTING, "needs `client.%s`",
                              client_verbs[action->verb].name);
    for (size_t i = 0; i < action->reply_count; i++) {
        enum reply_kind kind = action->replies[i].kind;
        if (kind == REPLY_SILENCE && !client_process_can_skip_sleep(&run->process))
            return journal_remark(journal, CODE_NO_PTRACE,
                                  "without ptrace the client's time-out cannot be skipped");
        if ((kind == REPLY_IN_FLIGHT || kind == REPLY_REUSED) && !run->settings->serves[kind])
            return journal_remark(journal, CODE_NEEDS_SETTING, "needs `answers.%s`",
                                  reply_kind_name(kind));
    }
    return true;
}

/* Adds the writes that the command is to make, and gives its placeholders as a new object. */
static json_t *add_writes(struct run *run, struct rng *rng)
{
    const json_t *template = run->settings->commands[run->action->verb];
    const struct write *previous = list_last(&run->writes->all);
    bool repeats = previous && run->action->same_text;
    run->write = writes_add(run->writes, repeats ? json_incref(previous->marker) : rng_uuid(rng));
    if (template_uses(template, "key"))
        run->write->given_key = rng_uuid(rng);
    if (template_uses(template, "next_marker"))
        run->next_write = writes_add(run->writes, rng_uuid(rng));
    return json_pack("{sOsO*sO*}", "marker", run->write->marker, "key", run->write->given_key,
                     "next_marker", run->next_write ? run->next_write->marker : NULL);
}

static bool play_action(const struct subject *subject, const struct client_action *action,
                        struct writes *writes)
{
    struct run run = {.process = {subject->world, writes->journal, take_request, &run},
                      .writes = writes,
                      .action = action,
                      .settings = writes->settings};
    const char *command = client_verbs[action->verb].name;
    if (!can_play(&run))
        return false;
    json_t *values = add_writes(&run, subject->rng);
    struct journal *journal = writes->journal;
    size_t earlier = journal->findings.count;
    bool played =
        client_process_start(&run.process, command, values) && await_end(&run) && judge(&run);
    writes_close(writes);
    expectations_note(&journal->expectations, action->source, "expect",
                      journal->findings.count == earlier);
    client_process_stop(&run.process);
    json_decref(values);
    return played;
}

void client_play(struct subject *subject, const json_t *block, struct journal *journal)
{
    struct client_settings settings = client_settings_read(subject->world->target->settings);
    struct writes writes = {.settings = &settings, .journal = journal};
    const json_t *lines = json_object_get(block, "steps");
    bool goes_on = true;
    for (size_t i = 0; goes_on && i < json_array_size(lines); i++) {
        struct client_action action = client_action_read(json_array_get(lines, i));
        goes_on = play_action(subject, &action, &writes);
        client_action_release(&action);
    }
    writes_release(&writes);
}
