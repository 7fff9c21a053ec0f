#include "harness/judge/history.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"

#include <stdarg.h>
#include <stdlib.h>

void history_release(struct history *history)
{
    list_foreach (struct operation, operation, &history->operations) {
        json_decref(operation->key);
        json_decref(operation->effects);
        json_decref(operation->values);
    }
    list_foreach (struct attempt, attempt, &history->attempts) {
        exchange_free(attempt->exchange);
        list_release(&attempt->standstills, free);
    }
    list_foreach (struct count, count, &history->counts)
        json_decref(count->effects);
    list_release(&history->operations, free);
    list_release(&history->attempts, free);
    list_release(&history->counts, free);
    list_release(&history->incidents, free);
    timeline_release(&history->timeline);
    *history = (struct history){0};
}

size_t history_last_line(const struct history *history)
{
    return history->timeline.events.count - 1;
}

void history_tell(struct history *history, const char *actor, const char *format, ...)
{
    if (history->transcript)
        transcript_turn_page(history->transcript);
    va_list arguments;
    va_start(arguments, format);
    timeline_add(&history->timeline, actor, format, arguments);
    va_end(arguments);
}

void history_note(struct history *history, struct incident incident)
{
    struct incident *kept = allocate(sizeof *kept);
    *kept = incident;
    kept->line = history_last_line(history);
    kept->at = ++history->now;
    list_append(&history->incidents, kept);
}

static bool is_first_at_instance(const struct history *history, const struct attempt *attempt)
{
    list_foreach (const struct attempt, other, &history->attempts)
        if (other->instance == attempt->instance)
            return other == attempt;
    return false;
}

uint64_t history_instance_bit(const struct history *history, int process)
{
    uint64_t bit = 1;
    list_foreach (const struct attempt, attempt, &history->attempts) {
        if (attempt->instance == process)
            return process ? bit : 0;
        bit <<= is_first_at_instance(history, attempt);
    }
    return 0;
}

void history_locate_requests(struct history *history)
{
    list_foreach (const struct attempt, attempt, &history->attempts) {
        struct event *request = history->timeline.events.items[attempt->sent_line];
        request->lanes.instances |= history_instance_bit(history, attempt->instance);
    }
}

struct attempt *history_add_attempt(struct history *history, const char *name,
                                    struct operation *operation, struct exchange *exchange,
                                    int64_t now_ms)
{
    struct attempt *attempt = allocate(sizeof *attempt);
    *attempt = (struct attempt){.name = name,
                                .operation = operation,
                                .exchange = exchange,
                                .new_effects = UNCOUNTED,
                                .sent = ++history->now,
                                .sent_ms = now_ms,
                                .line = history_last_line(history),
                                .sent_line = history_last_line(history)};
    list_append(&history->attempts, attempt);
    return attempt;
}

void history_add_answer(struct history *history, struct attempt *attempt, enum meaning meaning,
                        int64_t now_ms)
{
    const struct answer *answer = &attempt->exchange->answer;
    attempt->meaning = meaning;
    attempt->answered = ++history->now;
    attempt->answered_ms = now_ms;
    if (!attempt->name)
        return;
    if (!text_is(timeline_last(&history->timeline, COLUMN_ACTOR), attempt->name) ||
        timeline_last(&history->timeline, COLUMN_ANSWER))
        history_tell(history, attempt->name, "%s", answer->status ? "is answered" : "ends");
    timeline_set(&history->timeline, COLUMN_ANSWER, answer_label(answer).text);
    attempt->line = history_last_line(history);
}

void history_add_hold(struct history *history, struct attempt *attempt, int64_t now_ms)
{
    struct standstill *standstill = allocate(sizeof *standstill);
    *standstill = (struct standstill){.from = ++history->now, .from_ms = now_ms};
    list_append(&attempt->standstills, standstill);
    if (!attempt->held)
        attempt->held = standstill->from;
}

void history_end_hold(struct history *history, struct attempt *attempt, int64_t now_ms)
{
    struct standstill *standstill = list_last(&attempt->standstills);
    standstill->to = ++history->now;
    standstill->to_ms = now_ms;
}

static char *describe_effects(json_t *effects)
{
    struct buffer text = {0};
    const char *name;
    json_t *count;
    json_object_foreach (effects, name, count) {
        if (json_object_size(effects) > 1)
            buffer_printf(&text, "%s%s ", text.size ? ", " : "", name);
        buffer_printf(&text, "%d", (int)json_integer_value(count));
    }
    return buffer_take(&text);
}

/* Whether the last line is about the operation, and so is the place for its count. */
static bool is_on_last_line(const struct history *history, const struct operation *operation)
{
    const struct attempt *attempt =
        history_find_attempt(history, timeline_last(&history->timeline, COLUMN_ACTOR));
    attempt = attempt ? attempt : list_last(&history->attempts);
    return attempt && attempt->operation == operation &&
           !timeline_last(&history->timeline, COLUMN_EFFECTS);
}

void history_add_count(struct history *history, struct operation *operation, json_t *effects)
{
    bool changed =
        operation->effects ? !json_equal(operation->effects, effects) : effects_most(effects) > 0;
    bool fits = is_on_last_line(history, operation);
    if (changed && !fits)
        history_tell(history, NULL, "request %s is counted", operation->request);
    if (changed || fits) {
        char *text = describe_effects(effects);
        timeline_set(&history->timeline, COLUMN_EFFECTS, text);
        free(text);
    }
    struct count *count = allocate(sizeof *count);
    *count = (struct count){operation, ++history->now, history_last_line(history), effects};
    list_append(&history->counts, count);
    json_decref(operation->effects);
    operation->effects = json_incref(effects);
}

struct attempt *history_find_attempt(const struct history *history, const char *name)
{
    struct attempt *found = NULL;
    list_foreach (struct attempt, attempt, &history->attempts)
        if (text_is(attempt->name, name))
            found = attempt;
    return found;
}

const struct attempt *history_first_success(const struct history *history,
                                            const struct operation *operation)
{
    const struct attempt *first = NULL;
    list_foreach (struct attempt, attempt, &history->attempts)
        if (attempt->operation == operation && attempt->meaning == MEANS_SUCCESS &&
            (!first || attempt->answered < first->answered))
            first = attempt;
    return first;
}

bool history_has_rival(const struct history *history, const struct attempt *attempt)
{
    list_foreach (struct attempt, other, &history->attempts)
        if (other != attempt && operations_share_key(other->operation, attempt->operation) &&
            (!attempt->answered || other->sent < attempt->answered))
            return true;
    return false;
}

bool history_has_outlived(const struct history *history, const struct operation *operation,
                          int64_t kept_ms, int64_t now_ms)
{
    int64_t since_ms = operation->began_ms;
    bool is_in_flight = false;
    list_foreach (struct attempt, attempt, &history->attempts) {
        if (attempt->operation != operation)
            continue;
        if (!attempt_ended(attempt) && effects_most(operation->effects) == 0)
            return false;
        /* However it is worded, a retry that is turned away has been told to wait. */
        is_in_flight =
            meaning_is_turned_away(attempt->meaning) || attempt->meaning == MEANS_RETRYABLE;
        since_ms =
            attempt->new_effects > 0 && attempt->sent_ms > since_ms ? attempt->sent_ms : since_ms;
    }
    return now_ms - since_ms >= kept_ms &&
           (!is_in_flight || history_first_success(history, operation));
}

const struct attempt *history_find_echo(const struct history *history, const json_t *settings,
                                        const struct attempt *attempt)
{
    list_foreach (struct attempt, other, &history->attempts)
        if (other->operation != attempt->operation && other->meaning == MEANS_SUCCESS &&
            answers_are_same(settings, &other->exchange->answer, &attempt->exchange->answer))
            return other;
    return NULL;
}

int history_count_effects(const struct history *history)
{
    int total = 0;
    list_foreach (struct operation, operation, &history->operations)
        total += operation->effects ? effects_most(operation->effects) : 0;
    return total;
}

int effects_most(const json_t *effects)
{
    json_int_t most = UNCOUNTED;
    const char *name;
    json_t *count;
    json_object_foreach ((json_t *)effects, name, count)
        if (json_integer_value(count) > most)
            most = json_integer_value(count);
    return (int)most;
}

bool operations_share_key(const struct operation *one, const struct operation *other)
{
    return one == other || (one->tenant == other->tenant && json_equal(one->key, other->key));
}

const struct standstill *attempt_held_at(const struct attempt *attempt, moment when)
{
    list_foreach (const struct standstill, standstill, &attempt->standstills)
        if (standstill->from < when && (!standstill->to || standstill->to > when))
            return standstill;
    return NULL;
}

moment attempt_ended(const struct attempt *attempt)
{
    const struct standstill *last = list_last(&attempt->standstills);
    if (!attempt->answered || (last && !last->to))
        return 0;
    return last && last->to > attempt->answered ? last->to : attempt->answered;
}

int64_t attempt_ended_ms(const struct attempt *attempt)
{
    const struct standstill *last = list_last(&attempt->standstills);
    return last && last->to > attempt->answered ? last->to_ms : attempt->answered_ms;
}
