#include "harness/trial/send.h"

#include "harness/base/json.h"
#include "harness/drivers/command.h"
#include "harness/drivers/key_places.h"
#include "harness/drivers/request.h"
#include "harness/supervisor/placement.h"
#include "harness/trial/feigned_kills.h"
#include "harness/trial/holds.h"
#include "harness/trial/instances.h"
#include "harness/trial/jobs.h"
#include "harness/trial/landing.h"
#include "harness/trial/near_misses.h"
#include "harness/trial/operation.h"
#include "harness/trial/repeats.h"
#include "harness/trial/session.h"
#include "harness/trial/tally.h"
#include "harness/trial/waits.h"
#include "harness/world/call.h"

#include <stdlib.h>
#include <string.h>

enum { KEY_START = 4, KEY_STEM = 36, QUEUE_IS_FULL_MS = 300 };

static void describe_key(const json_t *key, struct buffer *line)
{
    const char *text = json_string_value(key);
    size_t length = json_string_length(key);
    if (!key || !length) {
        buffer_printf(line, key ? "  empty key" : "  no key");
        return;
    }
    buffer_printf(line, "  key %.*s…", KEY_START, text);
    size_t ending = length > 2L * KEY_STEM ? length - KEY_START : KEY_STEM;
    for (size_t i = ending; i < length; i++)
        buffer_printf(line, text[i] ? "%c" : "\\0", text[i]);
    if (length > 2L * KEY_STEM)
        buffer_printf(line, " (%zu bytes)", length);
}

/* A command is known by its program's name. */
static void describe_message(const struct message *message, struct buffer *line)
{
    const char *word = message->command;
    if (!word) {
        buffer_printf(line, "%s %.60s", message->tool ? "call" : message->method,
                      message->tool ? message->tool : message->path);
        return;
    }
    size_t length = strcspn(word, " \n");
    const char *slash = memrchr(word, '/', length);
    const char *name = slash ? slash + 1 : word;
    /* A variable's value is not for a report, and only a shell could tell where it ends. */
    if (memchr(word, '=', length))
        buffer_printf(line, "run the command");
    else
        buffer_printf(line, "run %.*s", (int)(word + length - name), name);
}

static void tell_request(struct trial *trial, const struct send_options *options,
                         const struct operation *operation, const struct message *message,
                         size_t copies)
{
    static const char *const styles[] = {"", ", members reordered", ", spaced out",
                                         ", trace headers"};
    struct buffer line = {0};
    if (copies > 1)
        buffer_printf(&line, "%zu × ", copies);
    describe_message(message, &line);
    describe_key(operation->key, &line);
    buffer_printf(&line, "%s%s", options->other_carrier ? " by other_key" : "",
                  styles[options->style]);
    if (options->request && !text_is(options->request, "A"))
        buffer_printf(&line, ", request %s", options->request);
    if (text_is(operation->route, "refused") || text_starts(operation->route, SHAPE_ROUTE))
        buffer_printf(&line, " (%s)", operation->route);
    if (options->prefix)
        buffer_printf(&line, ", with \"%.40s\"", options->prefix);
    if (options->edit)
        buffer_printf(&line, ", %s", near_miss_in_words(options->edit));
    if (options->is_rotated)
        buffer_printf(&line, ", rotated credential");
    if (options->padding)
        buffer_printf(&line, ", %zu KB",
                      (message->command ? strlen(message->command) : message->body.size) / 1024);
    if (operation->tenant != 1)
        buffer_printf(&line, options->anonymous ? ", no credential" : ", tenant %zu",
                      operation->tenant);
    history_tell(&trial->history, options->name, "%s", line.data);
    buffer_release(&line);
}

/* The marker with whatever the options put before it, as a new reference. */
static json_t *dressed(json_t *marker, const struct send_options *options)
{
    if (!options->padding && !options->prefix)
        return json_incref(marker);
    struct buffer text = {0};
    while ((int64_t)text.size < options->padding)
        buffer_printf(&text, "padding ");
    buffer_printf(&text, "%s%s", options->prefix ? options->prefix : "", json_string_value(marker));
    json_t *value = json_string(text.data);
    buffer_release(&text);
    return value;
}

static bool write_message(struct trial *trial, const struct send_options *options,
                          const struct operation *operation, const struct program *instance,
                          struct message *message)
{
    const json_t *settings = trial->executor->settings;
    struct wire wire = {operation->route,
                        operation->key,
                        operation->tenant,
                        options->anonymous,
                        trial_marker(trial, options->request ? options->request : "A"),
                        operation->values};
    if (trial->executor->tamper && !trial->is_aside)
        trial->executor->tamper(trial, &wire);
    json_t *request = near_miss_apply(options->edit, route_request(settings, wire.route));
    const json_t *carrier = json_object_get(request, "key");
    struct message_options framing = {
        wire.key,
        carrier ? carrier : json_object_get(settings, options->other_carrier ? "other_key" : "key"),
        options->style, wire.anonymous};
    bool is_placed = key_carrier_from_json(json_object_get(settings, "key")).placed;
    json_t *keyless =
        is_placed && (!wire.key || options->other_carrier) ? request_without_key(request) : NULL;
    json_t *values =
        session_values(trial, instance, (struct call_context){wire.tenant, wire.values});
    json_object_set_new(values, "marker", dressed(wire.marker, options));
    if (is_placed)
        json_object_set_new(values, "key", json_deep_copy(wire.key));
    if (options->is_rotated)
        session_rotate(trial, values);
    struct error error;
    bool written = message_init(message, keyless ? keyless : request, values, &framing, &error);
    injector_set_marks(&trial->executor->injector, json_string_value(wire.key),
                       json_string_value(wire.marker));
    json_decref(values);
    json_decref(keyless);
    json_decref(request);
    return written || trial_abandon(trial, CODE_CALL_FAILED, &error);
}

static struct operation *prepare(struct trial *trial, const struct send_options *options)
{
    struct operation *operation = session_refresh(trial) ? operation_for(trial, options) : NULL;
    if (!operation || options->unobserved)
        return operation;
    const json_t *marker = trial_marker(trial, options->request ? options->request : "A");
    return tally_open(trial, operation, marker) ? operation : NULL;
}

static unsigned oddities_of(const struct send_options *options)
{
    bool is_shaped = options->padding || options->prefix ||
                     (options->route && text_starts(options->route, SHAPE_ROUTE));
    return (options->key_shape.size != KEY_UNSHAPED) << ODD_KEY |
           (options->style != 0) << ODD_SPELLING | options->other_carrier << ODD_CARRIER |
           options->is_rotated << ODD_CREDENTIAL | is_shaped << ODD_SHAPE;
}

/* `copies` is how many the timeline should show, which is 0 for the rest of a burst. */
static struct attempt *launch(struct trial *trial, const struct send_options *options,
                              struct operation *operation, struct program *instance, size_t copies)
{
    struct world *world = trial->executor->world;
    struct message message;
    struct exchange *exchange = NULL;
    struct error error;
    if (write_message(trial, options, operation, instance, &message)) {
        message.holds_back = copies != 1;
        exchange = call_send(world, instance, &message, &error);
        if (!exchange)
            trial_abandon(trial, CODE_CALL_FAILED, &error);
    }
    if (exchange && message.command && !world_has_no_server(world))
        injector_watch_client(&trial->executor->injector, command_tree(exchange), instance->tree);
    if (exchange && copies)
        tell_request(trial, options, operation, &message, copies);
    message_release(&message);
    if (!exchange)
        return NULL;
    trial->last_instance = instance;
    struct attempt *attempt =
        history_add_attempt(&trial->history, copies == 1 ? options->name : NULL, operation,
                            exchange, world_now_ms(world));
    attempt->instance = instance->tree ? instance->tree->leader : 0;
    attempt->logged = instance->log.size;
    attempt->oddities = oddities_of(options);
    attempt->is_variant = options->style == STYLE_REORDERED || options->style == STYLE_SPACED ||
                          (options->request && !text_is(options->request, operation->request));
    /* The last release need not be able to read what this one has stored. */
    const struct attempt *first = history_first_success(&trial->history, operation);
    attempt->is_variant |= world->release.is_previous && first && !first->went_to_previous;
    attempt->went_to_previous = world->release.is_previous;
    return attempt;
}

static int count_of(const struct operation *operation)
{
    return operation->effects ? effects_most(operation->effects) : 0;
}

void trial_note_unread_clock(struct trial *trial)
{
    /*
     * A command that is the subject starts after the jump, and so cannot have kept an older time.
     */
    const struct world *world = trial->executor->world;
    bool starts_afresh = world_has_no_server(world) && world->clock == CLOCK_BY_SUPERVISOR;
    trial->clock_unread |= trial->jumped && !starts_afresh && !world_clock_was_read(world);
}

bool trial_count_success(struct trial *trial, struct attempt *attempt)
{
    int before = count_of(attempt->operation);
    injector_disarm(&trial->executor->injector); /* a trace ends before the count's own steps */
    size_t counts = trial->history.counts.count;
    if (tally_count(trial) && trial->history.counts.count > counts && attempt->operation->effects)
        attempt->new_effects = count_of(attempt->operation) - before;
    return trial->state == TRIAL_RUNNING;
}

bool trial_await(struct trial *trial, struct attempt *attempt, bool may_wait)
{
    enum waited waited = trial_wait(trial, exchange_is_done, attempt->exchange, may_wait);
    int64_t idle_ms = trial->idle_ms;
    if (waited == WAIT_STALLED && !may_wait)
        return trial_yield_to(trial, attempt->name);
    if (waited == WAIT_STALLED && !trial_wait_is_genuine(trial))
        return false;
    trial->has_race |= waited == WAIT_STALLED;
    if (waited == WAIT_STALLED)
        timeline_set(&trial->history.timeline, COLUMN_ANSWER, "waits");
    if (waited != WAIT_DONE)
        return waited == WAIT_STALLED;
    trial_settle(trial);
    trial_note_unread_clock(trial);
    /* A store that will not wait for a held lock says so with an error. */
    if (attempt->meaning == MEANS_ERROR && trial_holds_lock(trial))
        return trial_yield_to(trial, attempt->name);
    if (attempt->meaning == MEANS_SUCCESS && trial->counters.count)
        trial_count_success(trial, attempt);
    trial->idle_ms = idle_ms;
    return trial->state == TRIAL_RUNNING;
}

struct attempt *trial_launch(struct trial *trial, const struct send_options *options,
                             struct program **instance)
{
    struct operation *operation = prepare(trial, options);
    *instance = !operation          ? NULL
                : options->instance ? options->instance
                                    : trial_choose_instance(trial, !options->same_instance);
    if (*instance && options->point.fault != FAULT_NONE && !options->point.doer)
        injector_park_timers(&trial->executor->injector);
    return *instance ? launch(trial, options, operation, *instance, 1) : NULL;
}

struct attempt *trial_send(struct trial *trial, const struct send_options *options)
{
    struct fault_point point = options->point;
    struct program *instance;
    if (point.doer && !jobs_close_gate(trial, point.doer, options->route))
        return NULL;
    struct attempt *attempt = trial_launch(trial, options, &instance);
    if (!attempt)
        return NULL;
    point.loosely = executor_aims_loosely(trial->executor);
    /* A request that does not await the reply to a call runs on past a delay. */
    point.stops_thread = trial->executor->repeats.misses;
    if (point.fault != FAULT_NONE)
        injector_arm(&trial->executor->injector, instance, point);
    if (point.doer)
        return trial_follow_job(trial, attempt, point) ? attempt : NULL;
    bool went_on = point.fault > FAULT_TRACE
                       ? trial_land(trial, attempt, instance, point)
                       : feigned_kills_study_retry(trial, attempt, instance, options->may_wait);
    return went_on ? attempt : NULL;
}

static bool all_are_poised(void *context)
{
    const struct trial *trial = context;
    list_foreach (struct attempt, attempt, &trial->history.attempts)
        if (!attempt->exchange->poised && !attempt->exchange->done)
            return false;
    return true;
}

static void tell_answers(struct trial *trial, size_t first)
{
    json_t *tally = json_object();
    for (size_t i = first; i < trial->history.attempts.count; i++) {
        const struct attempt *attempt = trial->history.attempts.items[i];
        struct answer_label label = answer_label(&attempt->exchange->answer);
        json_object_set_new(tally, label.text, json_integer(member_integer(tally, label.text) + 1));
    }
    struct buffer text = {0};
    const char *label;
    json_t *count;
    json_object_foreach (tally, label, count)
        buffer_printf(&text, "%s%s ×%lld", text.size ? ", " : "", label, json_integer_value(count));
    timeline_set(&trial->history.timeline, COLUMN_ANSWER, buffer_text(&text));
    buffer_release(&text);
    json_decref(tally);
}

bool trial_burst(struct trial *trial, const struct send_options *options, size_t size)
{
    size_t first = trial->history.attempts.count;
    struct operation *operation = prepare(trial, options);
    trial->has_race = true;
    /* A race with no step in it shows only if threads really run at once. */
    supervisor_scatter(loop_supervisor(trial->executor->loop));
    for (size_t i = 0; i < size; i++) {
        struct program *instance = operation ? trial_choose_instance(trial, true) : NULL;
        if (!instance || !launch(trial, options, operation, instance, i ? 0 : size))
            return false;
    }
    /* A server that takes one connection at a time may have no room to queue them all. */
    loop_wait(trial->executor->loop,
              &(struct wait){all_are_poised, trial, trial->executor->world->timeout_ms,
                             QUEUE_IS_FULL_MS, 0});
    /* Each request is read up to its last byte before any of them gets that byte. */
    world_settle(trial->executor->world);
    list_foreach (struct attempt, attempt, &trial->history.attempts)
        if (attempt_at >= first && !attempt->exchange->done && attempt->exchange->send_rest)
            attempt->exchange->send_rest(attempt->exchange);
    if (!trial_await_all(trial))
        return false;
    trial_note_unread_clock(trial);
    tell_answers(trial, first);
    return tally_count(trial);
}
