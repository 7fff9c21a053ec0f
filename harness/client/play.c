/* Runs a client once for each step, answers it as the step says, and judges when it gives up. */
#include "harness/client/client.h"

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
    const json_t *step;
    const json_t *client; /* the target's block */
    struct write *write;  /* the one that gets the step's answers; any other just succeeds */
    struct write *next_write;
    bool has_called;  /* since we last looked */
    bool has_overrun; /* its retries */
};

static int retries(const struct run *run, const char *end)
{
    return (int)member_integer(json_object_get(run->writes->settings, "retries"), end);
}

static const json_t *served(const struct run *run, const char *name)
{
    return json_object_get(json_object_get(run->client, "serves"), name);
}

/* The step's answer to an attempt, counting from 0. The last one repeats. */
static const json_t *scripted(const struct run *run, size_t attempt)
{
    const json_t *answers = json_object_get(run->step, "answers");
    size_t last = json_array_size(answers) - 1;
    return json_array_get(answers, attempt < last ? attempt : last);
}

/* A bare status is an error or a refusal. */
static const char *name_of(const json_t *answer)
{
    if (json_is_integer(answer))
        return json_integer_value(answer) >= 500 ? "error" : "refusal";
    return json_string_value(answer);
}

static void give_part(const json_t *canned, struct write *write, struct mock_request *request)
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

static void give_whole(const struct run *run, struct write *write, const json_t *answer,
                       struct mock_request *request)
{
    const char *name = answer ? name_of(answer) : "success";
    json_t *canned = json_copy((json_t *)served(run, name));
    if (json_is_integer(answer))
        json_object_set(canned, "status", (json_t *)answer);
    journal_set(run->process.journal, "answer", "%d", (int)member_integer(canned, "status"));
    canned_serve(canned, request);
    json_decref(canned);
    if (text_is(name, "success"))
        write->told = TOLD_APPLIED;
    else if (text_is(name, "refusal") || text_is(name, "reused"))
        write->told = TOLD_REFUSED;
}

static void give(const struct run *run, struct write *write, struct mock_request *request)
{
    const json_t *answer = write == run->write ? scripted(run, (size_t)write->attempts - 1) : NULL;
    const char *name = name_of(answer);
    journal_set(run->process.journal, "answer", "%s", name ? name : "");
    if (text_is(name, "lost"))
        mock_drop(request);
    else if (text_is(name, "cut"))
        give_part(served(run, "success"), write, request);
    else if (!text_is(name, "silence"))
        give_whole(run, write, answer, request);
}

static void take_request(void *context, struct mock_request *request)
{
    struct run *run = context;
    struct write *write = writes_find(run->writes, request);
    if (run->has_overrun)
        return;
    if (!write) {
        canned_serve(served(run, "success"), request);
        return;
    }
    run->has_called = true;
    writes_take(run->writes, write, request);
    run->has_overrun = write->attempts - 1 > retries(run, "max");
    if (!run->has_overrun) {
        give(run, write, request);
        return;
    }
    journal_set(run->process.journal, "answer", "stopped");
    journal_find(run->process.journal, "bounded", "it was stopped at retry %d; `retries` allows %d",
                 write->attempts - 1, retries(run, "max"));
}

static bool has_news(void *context)
{
    const struct run *run = context;
    return run->has_called || run->has_overrun || client_process_has_ended(&run->process);
}

/* Some timers do not feel the clock move, so a client gets the whole `timeout`. */
static bool await_end(struct run *run)
{
    struct client_process *process = &run->process;
    struct wait wait = {has_news, run, .limit_ms = process->world->timeout_ms};
    enum waited waited = WAIT_DONE;
    while (waited == WAIT_DONE && !run->has_overrun && !client_process_has_ended(process)) {
        run->has_called = false;
        waited = client_process_hurry(process, wait, LONGEST_SLEEP_MS);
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

static void judge_too_few(const struct run *run, int least)
{
    int made = run->write->attempts - 1;
    if (made < least && run->write->told == TOLD_NOTHING)
        journal_find(run->process.journal, "recovers",
                     "it gave up with the outcome unknown; retries made: %d, due: %d", made, least);
    else if (!made && run->write->told == TOLD_NOTHING)
        journal_remark(run->process.journal, CODE_OTHER_DESIGN,
                       "it made no retry, which `retries` allows");
}

static void judge_in_flight(const struct run *run)
{
    const json_t *settings = run->writes->settings;
    if (member_is(settings, "on_in_flight", "retry"))
        judge_too_few(run, 1);
    else if (member_is(settings, "on_in_flight", "stop") && run->write->attempts > 1)
        journal_find(run->process.journal, "dialect",
                     "it retried a write that was in flight, and `on_in_flight` says stop");
}

static void judge_exit(struct run *run)
{
    bool claims_success = run->process.tree->status == 0;
    enum told told = run->write->told;
    if (claims_success && (told == TOLD_NOTHING || told == TOLD_REFUSED))
        journal_find(run->process.journal, "success-applied",
                     "it exited with 0, and no answer said that the write was applied");
    else if (!claims_success && told == TOLD_APPLIED)
        client_process_doubt(&run->process,
                             "the client failed on a success; write out the answer that it "
                             "needs as `client.serves.success`");
}

/* A caller that reads "refused" makes the write again under a new key. */
static void judge_refusal_exit(const struct run *run, int refusal_exit)
{
    int status = run->process.tree->status;
    bool claims_refusal = WIFEXITED(status) && WEXITSTATUS(status) == refusal_exit;
    if (claims_refusal && run->write->told != TOLD_REFUSED)
        journal_find(run->process.journal, "refusal-unapplied",
                     "it exited with %d (`refusal_exit`), and no answer had refused the write",
                     refusal_exit);
    else if (!claims_refusal && run->write->told == TOLD_REFUSED)
        journal_find(run->process.journal, "dialect",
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
    if (member_is(run->step, "expect", "key"))
        writes_judge_key(run->writes, run->write);
    if (member_is(run->step, "expect", "retries"))
        judge_too_few(run, retries(run, "min"));
    if (member_is(run->step, "expect", "on_in_flight"))
        judge_in_flight(run);
    if (member_flag(run->client, "reports_outcome") && !run->next_write)
        judge_exit(run);
    if (member_integer(run->client, "refusal_exit") && !run->next_write)
        judge_refusal_exit(run, (int)member_integer(run->client, "refusal_exit"));
    if (member_is(run->step, "expect", "own-key") && !run->write->key)
        journal_remark(run->process.journal, CODE_OTHER_DESIGN, "it sends no key");
    return true;
}

static bool can_play(const struct run *run, const char *command)
{
    struct journal *journal = run->process.journal;
    size_t i;
    json_t *answer;
    if (!member_text(run->client, command))
        return journal_remark(journal, CODE_NEEDS_SETTING, "needs `client.%s`", command);
    json_array_foreach (json_object_get(run->step, "answers"), i, answer) {
        const char *name = name_of(answer);
        if (text_is(name, "silence") && !client_process_can_hurry(&run->process))
            return journal_remark(journal, CODE_NO_PTRACE,
                                  "without ptrace the client's time-out cannot be skipped");
        if ((text_is(name, "in_flight") || text_is(name, "reused")) && !served(run, name))
            return journal_remark(journal, CODE_NEEDS_SETTING, "needs `answers.%s`", name);
    }
    return true;
}

/* Adds the writes that the command is to make, and gives its placeholders as a new object. */
static json_t *add_writes(struct run *run, struct rng *rng, const char *command)
{
    const json_t *template = json_object_get(run->client, command);
    const struct write *previous = list_last(&run->writes->all);
    bool repeats = previous && member_flag(run->step, "same_text");
    run->write = writes_add(run->writes, repeats ? json_incref(previous->marker) : rng_uuid(rng));
    if (template_uses(template, "key"))
        run->write->given_key = rng_uuid(rng);
    if (template_uses(template, "next_marker"))
        run->next_write = writes_add(run->writes, rng_uuid(rng));
    return json_pack("{sOsO*sO*}", "marker", run->write->marker, "key", run->write->given_key,
                     "next_marker", run->next_write ? run->next_write->marker : NULL);
}

static bool play_step(const struct subject *subject, const json_t *step, struct writes *writes)
{
    struct run run = {.process = {subject->world, writes->journal, take_request, &run},
                      .writes = writes,
                      .step = step,
                      .client = json_object_get(writes->settings, "client")};
    const char *command = member_text(step, "start");
    if (!can_play(&run, command))
        return false;
    json_t *values = add_writes(&run, subject->rng, command);
    struct journal *journal = writes->journal;
    size_t earlier = json_array_size(journal->findings);
    bool played =
        client_process_start(&run.process, command, values) && await_end(&run) && judge(&run);
    writes_close(writes);
    expectations_note(&journal->expectations, step, "expect",
                      json_array_size(journal->findings) == earlier);
    client_process_stop(&run.process);
    json_decref(values);
    return played;
}

void client_play(struct subject *subject, const json_t *block, struct journal *journal)
{
    struct writes writes = {.settings = subject->world->target->settings, .journal = journal};
    size_t i;
    json_t *step;
    json_array_foreach (json_object_get(block, "steps"), i, step)
        if (!play_step(subject, step, &writes))
            break;
    writes_release(&writes);
}
