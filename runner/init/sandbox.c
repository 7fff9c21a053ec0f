#include "runner/init/sandbox.h"

#include "harness/base/files.h"
#include "harness/base/json.h"
#include "harness/base/json_exact.h"
#include "harness/base/memory.h"
#include "harness/base/record.h"
#include "harness/input/requests.h"
#include "harness/trial/effects.h"
#include "harness/world/call.h"
#include "runner/jobs/channel.h"
#include "runner/jobs/child.h"
#include "runner/jobs/scratch.h"

#include <stdlib.h>
#include <string.h>

/* The world lives in a child, since an executor must be the only parent in its process. */
struct sandbox {
    const struct target *target;
    char *scratch;
    struct list children;
    struct error end; /* why no more can be asked; empty until then */
};

/* With neither a call nor an effect, it only starts the world. */
struct question {
    const json_t *call;
    const json_t *effect;
    const json_t *values;
};

static const struct field question_fields[] = {
    FIELD(struct question, call),
    FIELD(struct question, effect),
    FIELD(struct question, values),
    {0},
};

struct reply {
    bool is_down; /* the world does not start */
    int64_t status;
    const json_t *text; /* the body, or an effect's data */
    const json_t *said;
    bool links_next;
    const json_t *captures;
};

static const struct field reply_fields[] = {
    FIELD(struct reply, is_down),
    FIELD(struct reply, status),
    FIELD(struct reply, text),
    FIELD(struct reply, said),
    FIELD(struct reply, links_next),
    FIELD(struct reply, captures),
    {0},
};

static json_t *reply_with_problem(const char *problem, bool is_down)
{
    json_auto_t *said = json_from_text(problem);
    return record_write(reply_fields, &(struct reply){.is_down = is_down, .said = said});
}

/* In the engine's form, by the readers of a target file. A new value, or NULL. */
static json_t *read_typed(const json_t *typed, json_t *(*read)(struct node), struct error *error)
{
    json_auto_t *target = json_pack("{s{}sO}", "server", "typed", typed);
    char *text = must(json_dumps(target, JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15)));
    struct document *document = document_parse("the draft", text, strlen(text), error);
    struct reading reading = {.error = error};
    json_auto_t *value =
        document ? read(node_member(node_root(document, &reading), "typed")) : NULL;
    document_free(document);
    free(text);
    return reading.failed ? NULL : json_incref(value);
}

static json_t *make_call(struct trial *trial, const struct question *question)
{
    struct error error;
    json_auto_t *call = read_typed(question->call, call_read, &error);
    if (!call)
        return reply_with_problem(error.text, false);
    struct exchange *exchange =
        session_ask(trial, call, (struct call_context){.values = (json_t *)question->values});
    if (!exchange)
        return NULL;
    const struct answer *answer = &exchange->answer;
    const char *link = answer_header(answer, "link");
    char *described = answer_describe(answer);
    json_auto_t *said = json_from_text(described);
    json_auto_t *text = json_from_text(buffer_text(&answer->body));
    json_auto_t *captures = json_object();
    struct reply reply = {.status = answer->failure ? 0 : answer->status,
                          .text = text,
                          .said = said,
                          .links_next = link && strstr(link, "next"),
                          .captures =
                              call_capture(call, answer, captures, &error) ? captures : NULL};
    free(described);
    exchange_free(exchange);
    return record_write(reply_fields, &reply);
}

static json_t *read_effect(struct trial *trial, const struct question *question)
{
    struct error error;
    struct buffer data = {0};
    json_auto_t *effects = read_typed(question->effect, effects_read, &error);
    bool is_read =
        effects &&
        effects_fetch(trial, json_object_get(effects, "effects"),
                      (struct call_context){.values = (json_t *)question->values}, &data);
    json_auto_t *text = is_read ? json_from_text(buffer_text(&data)) : NULL;
    buffer_release(&data);
    return record_write(reply_fields, &(struct reply){.text = text});
}

static json_t *answer_question(struct executor *executor, const json_t *message)
{
    struct question question = {0};
    record_read(question_fields, message, &question);
    struct remark why;
    if (!executor_open_world(executor, false, &why))
        return reply_with_problem(why.reason.text, true);
    struct trial trial;
    bool has_begun = trial_begin(&trial, executor, 1, false);
    json_t *reply = !has_begun        ? NULL
                    : question.call   ? make_call(&trial, &question)
                    : question.effect ? read_effect(&trial, &question)
                                      : json_object();
    /* If the guard stopped the server, that says more than the error that it then gave. */
    if (executor->world && !executor_world_is_whole(executor, &why)) {
        json_decref(reply);
        reply = reply_with_problem(why.reason.text, false);
    }
    reply = reply ? reply : reply_with_problem(trial.why.reason.text, !has_begun);
    trial_release(&trial);
    return reply;
}

static void serve(int socket, const void *context)
{
    const struct sandbox *sandbox = context;
    struct executor *executor = executor_new(sandbox->target, sandbox->scratch, NULL);
    rng_init(&executor->rng, 0, "sandbox");
    for (bool is_serving = true; is_serving && executor_wait_for(executor, socket);) {
        json_auto_t *message = channel_receive(socket);
        json_auto_t *reply = message ? answer_question(executor, message) : NULL;
        is_serving = reply && channel_send(socket, reply);
    }
    executor_free(executor);
    folder_remove(sandbox->scratch);
}

/* Returns the new message from which `reply` borrows. */
static json_t *put_question(struct sandbox *sandbox, struct question question, struct reply *reply)
{
    struct child *child = list_last(&sandbox->children);
    json_auto_t *sent = record_write(question_fields, &question);
    json_t *message = NULL;
    if (!*sandbox->end.text) {
        child->work = sandbox;
        if (channel_send(child->socket, sent) && child_await(&sandbox->children, -1))
            message = channel_receive(child->socket);
        if (message)
            child->work = NULL;
        else
            error_set(&sandbox->end, "the process that ran the server has ended");
    }
    message = message ? message : reply_with_problem(sandbox->end.text, true);
    *reply = (struct reply){0};
    record_read(reply_fields, message, reply);
    if (reply->is_down)
        error_set(&sandbox->end, "%s", json_string_value(reply->said));
    return message;
}

struct sandbox *sandbox_open(const struct target *target, const char *scratch, struct error *error)
{
    struct sandbox *sandbox = allocate(sizeof *sandbox);
    sandbox->target = target;
    sandbox->scratch = subfolder_make(scratch, "sandbox", SCRATCH_MODE, error);
    struct reply reply;
    if (sandbox->scratch && child_start(&sandbox->children, serve, sandbox, error)) {
        json_decref(put_question(sandbox, (struct question){0}, &reply));
        if (!*sandbox->end.text)
            return sandbox;
        *error = sandbox->end;
    }
    sandbox_close(sandbox);
    return NULL;
}

void sandbox_close(struct sandbox *sandbox)
{
    if (!sandbox)
        return;
    child_end_all(&sandbox->children);
    free(sandbox->scratch);
    free(sandbox);
}

struct sandbox_answer sandbox_ask(struct sandbox *sandbox, const json_t *call, const json_t *values)
{
    struct reply reply;
    json_auto_t *message = put_question(sandbox, (struct question){call, .values = values}, &reply);
    struct sandbox_answer answer = {
        .status = (int)reply.status,
        .body = reply.text
                    ? json_load_exact(json_string_value(reply.text), json_string_length(reply.text))
                    : NULL,
        .links_next = reply.links_next,
        .captures = json_incref((json_t *)reply.captures)};
    error_set(&answer.said, "%s", reply.said ? json_string_value(reply.said) : "");
    return answer;
}

void sandbox_answer_release(struct sandbox_answer *answer)
{
    json_decref(answer->body);
    json_decref(answer->captures);
    answer->body = answer->captures = NULL;
}

bool sandbox_answer_is_ok(const struct sandbox_answer *answer)
{
    return answer->status / 100 == 2;
}

char *sandbox_read(struct sandbox *sandbox, const json_t *effect, const json_t *values)
{
    struct reply reply;
    json_auto_t *message =
        put_question(sandbox, (struct question){.effect = effect, .values = values}, &reply);
    return reply.text ? text_copy(json_string_value(reply.text)) : NULL;
}
