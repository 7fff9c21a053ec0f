#include "harness/world/call.h"

#include "harness/base/duration.h"
#include "harness/base/json.h"
#include "harness/base/record.h"
#include "harness/drivers/command.h"
#include "harness/drivers/driver.h"
#include "harness/drivers/http.h"
#include "harness/drivers/request.h"
#include "harness/input/template.h"
#include "harness/process/secrets.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* A view of a call's JSON, from which it borrows. */
struct call {
    const char *run; /* the command, or NULL if the call is a request */
    struct request_template request;
    const char *matches;   /* a pattern that the answer must hold, or NULL */
    const json_t *capture; /* for each placeholder, where in the answer its value is; or NULL */
};

static struct call call_from_json(const json_t *json)
{
    static const struct field fields[] = {
        FIELD(struct call, run),
        FIELD(struct call, matches),
        FIELD(struct call, capture),
        {0},
    };
    struct call call = {.request = request_template_from_json(json)};
    record_read(fields, json, &call);
    return call;
}

bool call_is_command(const json_t *call)
{
    return call_from_json(call).run;
}

json_t *fill_variables(const json_t *templates, const json_t *values, struct error *error)
{
    json_t *env = json_object();
    const char *name;
    json_t *template;
    json_object_foreach ((json_t *)templates, name, template) {
        char *value = template_fill(json_string_value(template), values, LANDS_PLAIN, error);
        if (!value) {
            json_decref(env);
            return NULL;
        }
        json_object_set_new(env, name, json_string_nocheck(value));
        free(value);
    }
    return env;
}

json_t *fill_environment(const json_t *settings, const json_t *values, struct error *error)
{
    return fill_variables(json_object_get(settings, "env"), values, error);
}

static struct exchange *start_command(struct world *world, const char *command, const json_t *env,
                                      const struct buffer *input)
{
    struct launch launch = {
        .name = "a command", .command = command, .folder = world->target->folder, .env = env};
    return command_start(world->loop, launch, input);
}

struct exchange *call_command(struct world *world, const char *command, const json_t *env,
                              const struct buffer *input, int64_t limit_ms)
{
    struct exchange *exchange = start_command(world, command, env, input);
    struct wait wait = {.is_done = exchange_is_done, .context = exchange, .limit_ms = limit_ms};
    loop_wait(world->loop, &wait);
    char *failure = text_format("it did not end within %s", duration_format(limit_ms).text);
    exchange_finish(exchange, failure);
    free(failure);
    return exchange;
}

static bool add_printed_headers(struct message *message, char *printed, struct error *error)
{
    char *rest = NULL;
    for (char *line = strtok_r(printed, "\r\n", &rest); line;
         line = strtok_r(NULL, "\r\n", &rest)) {
        char *colon = strchr(line, ':');
        if (!colon || colon == line)
            return error_set(error, "`sign` must print lines like \"Name: value\", not \"%s\"",
                             line);
        *colon++ = '\0';
        secrets_notice(line, colon + strspn(colon, " \t"));
        message_set_header(message, line, json_string_nocheck(colon + strspn(colon, " \t")));
    }
    return true;
}

static bool sign(void *context, struct message *message)
{
    struct program *program = context;
    struct world *world = program->world;
    struct error *error = &program->sign_error;
    const char *template = world->config.sign;
    if (!template || program->config->role != IS_SERVER || message->is_anonymous)
        return true;
    char *command = template_fill(template, program->values, LANDS_SHELL, error);
    if (!command)
        return false;
    json_t *env =
        json_pack("{sssssoso}", "IDEMRIG_KEY", message->key ? message->key : "", "IDEMRIG_METHOD",
                  message->method, "IDEMRIG_PATH", json_string_nocheck(message->path),
                  "IDEMRIG_TIME", json_sprintf("%lld", (long long)(world_now_ms(world) / 1000)));
    struct exchange *signer = call_command(world, command, env, &message->body, world->timeout_ms);
    char *printed = buffer_take(&signer->answer.body);
    bool done = signer->answer.failure
                    ? error_set(error, "`sign` failed: %s", signer->answer.failure)
                    : add_printed_headers(message, printed, error);
    free(printed);
    exchange_free(signer);
    json_decref(env);
    free(command);
    return done;
}

static bool is_started_instance(const struct world *world, const struct program *program)
{
    return program->config->role == IS_SERVER && !world_is_attached(world);
}

static struct exchange *send_message(struct world *world, struct program *program,
                                     struct message *message, enum host_use host_use,
                                     struct error *error)
{
    struct destination to = {.http = world->http,
                             .endpoint = &program->endpoint,
                             .host_use = is_started_instance(world, program) ? host_use : HOST_OWN,
                             .clock_ahead_ms = world->ahead_ms,
                             .sign = sign,
                             .context = program};
    program->was_sent_to = true;
    struct exchange *exchange = program->driver->send(program->driver_state, &to, message);
    if (!exchange)
        *error = program->sign_error;
    return exchange;
}

bool world_has_no_server(const struct world *world)
{
    return member_flag(world->server, "is_absent");
}

struct exchange *call_send(struct world *world, struct program *program, struct message *message,
                           struct error *error)
{
    if (!message->command || world_has_no_server(world))
        return send_message(world, program, message, HOST_SHARED_FOR_WRITE, error);
    return command_start_write(world->loop, (struct launch){.name = "the write's command",
                                                            .command = message->command,
                                                            .folder = world->target->folder});
}

struct exchange *call_start(struct world *world, struct program *program, const json_t *call,
                            const json_t *values, struct error *error)
{
    struct exchange *exchange = NULL;
    const char *run = call_from_json(call).run;
    if (run) {
        char *command = template_fill(run, values, LANDS_SHELL, error);
        if (command && is_started_instance(world, program)) {
            char *pointed = http_point_links_at(world->http, &program->endpoint, command);
            free(command);
            command = pointed;
        }
        exchange = command ? start_command(world, command, NULL, NULL) : NULL;
        free(command);
        return exchange;
    }
    /* Like a load balancer's health check, `ready` asks one instance by its own address. */
    bool is_ready_check = call == program->config->ready;
    struct message message;
    if (message_init(&message, call, values, NULL, error))
        exchange =
            send_message(world, program, &message, is_ready_check ? HOST_OWN : HOST_SHARED, error);
    message_release(&message);
    return exchange;
}

static bool blame_call(const struct call *call, const struct answer *answer, const char *remark,
                       struct error *error)
{
    char *seen = answer_describe(answer);
    if (call->request.is_tool)
        error_set(error, "the tool %s gave %s%s", call->request.tool, seen, remark);
    else if (!call->run)
        error_set(error, "%s %s got %s%s", call->request.method, call->request.path, seen, remark);
    else if (answer->failure)
        error_set(error, "`%s` failed: %s", call->run, seen);
    else
        error_set(error, "`%s` printed \"%.160s\"%s", call->run, buffer_text(&answer->body),
                  remark);
    free(seen);
    return false;
}

bool call_succeeded(const json_t *call, const struct answer *answer, struct error *error)
{
    struct call view = call_from_json(call);
    if (!answer_is_ok(answer))
        return blame_call(&view, answer, "", error);
    if (!view.matches || answer_matches(answer, view.matches))
        return true;
    error_set(error, ", with no match for \"%s\"", view.matches);
    return blame_call(&view, answer, error->text, error);
}

static json_t *trimmed(const struct buffer *body)
{
    const char *text = buffer_text(body);
    size_t start = strspn(text, " \t\r\n");
    size_t end = body->size;
    while (end > start && isspace((unsigned char)text[end - 1]))
        end--;
    return json_from_bytes(text + start, end - start);
}

static json_t *capture_one(const json_t *source, const struct answer *answer)
{
    const char *header = member_text(source, "header");
    if (header)
        return json_string(answer_header(answer, header));
    if (!json_string_length(source))
        return trimmed(&answer->body);
    json_t *body = answer_json(answer);
    json_t *value = json_incref(json_at(body, json_string_value(source)));
    json_decref(body);
    return value;
}

bool call_capture(const json_t *call, const struct answer *answer, json_t *values,
                  struct error *error)
{
    struct call view = call_from_json(call);
    const char *name;
    json_t *source;
    json_object_foreach ((json_t *)view.capture, name, source) {
        if (json_object_set_new(values, name, capture_one(source, answer)) < 0) {
            error_set(error, ", in which there is nothing to capture as {{%s}}", name);
            return blame_call(&view, answer, error->text, error);
        }
        secrets_notice(name, member_text(values, name));
    }
    return true;
}
