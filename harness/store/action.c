#include "harness/store/action.h"

#include "harness/base/duration.h"
#include "harness/base/memory.h"
#include "harness/base/record.h"
#include "harness/base/text.h"

#define KEY_OPTIONS "key padding user workspace expect rule otherwise"

enum {
    BY_REQUEST = TAKES_KEY | TAKES_REQUEST_HASH | TAKES_NOW,
    BY_TOKEN = TAKES_KEY | TAKES_TOKEN | TAKES_NOW,
    TAKEN = GAVE_IN_FLIGHT | GAVE_DONE | GAVE_UNKNOWN | GAVE_REUSED,
    OK_OR_LOST = GAVE_OK | GAVE_LOST,
};

const struct store_verb_row store_verbs[] = {
    [STORE_CLAIM] = {"claim", BY_REQUEST, KEY_OPTIONS " request from", GAVE_CLAIMED | TAKEN,
                     GAVE_CLAIMED},
    [STORE_LOOK_UP] = {"look_up", BY_REQUEST, KEY_OPTIONS " request from", GAVE_FREE | TAKEN, 0},
    [STORE_COMPLETE] = {"complete", BY_TOKEN | TAKES_ANSWER, KEY_OPTIONS " token answer",
                        OK_OR_LOST, GAVE_OK},
    [STORE_RELEASE] = {"release", BY_TOKEN, KEY_OPTIONS " token", OK_OR_LOST, GAVE_OK},
    [STORE_RECORD_UNKNOWN] = {"record_unknown", BY_TOKEN | TAKES_NOTE, KEY_OPTIONS " token",
                              OK_OR_LOST, GAVE_OK},
    [STORE_SWEEP] = {"sweep", TAKES_NOW, "", 0, GAVE_OK},
    [STORE_PURGE] = {"purge", TAKES_WORKSPACE, "workspace", 0, GAVE_OK},
    [STORE_BEGIN] = {"begin", 0, "", 0, GAVE_OK},
    [STORE_COMMIT] = {"commit", 0, "", 0, GAVE_OK},
    [STORE_ROLLBACK] = {"rollback", 0, "", 0, GAVE_OK},
    [STORE_CLOCK] = {"clock", 0, "less", 0, GAVE_OK},
};

static const struct {
    enum store_outcome outcome;
    const char *name;
} outcomes[] = {
    {GAVE_FREE, "free"}, {GAVE_CLAIMED, "claimed"}, {GAVE_IN_FLIGHT, "in-flight"},
    {GAVE_DONE, "done"}, {GAVE_UNKNOWN, "unknown"}, {GAVE_REUSED, "reused"},
    {GAVE_OK, "ok"},     {GAVE_LOST, "lost"},       {GAVE_FAILED, "failed"},
};

static const char *const shapes[] = {[SHAPE_PLAIN] = "plain",
                                     [SHAPE_EMPTY] = "empty",
                                     [SHAPE_BINARY] = "binary",
                                     [SHAPE_LARGE] = "large"};

static const struct field action_fields[] = {
    FIELD(struct store_action, workspace), FIELD(struct store_action, user),
    FIELD(struct store_action, key),       FIELD(struct store_action, padding),
    FIELD(struct store_action, request),   FIELD(struct store_action, token),
    FIELD(struct store_action, answer),    FIELD(struct store_action, expect),
    FIELD(struct store_action, from),      FIELD(struct store_action, rule),
    FIELD(struct store_action, otherwise), FIELD(struct store_action, clock),
    FIELD(struct store_action, less),      {0},
};

const char *store_outcome_name(enum store_outcome outcome)
{
    for (size_t i = 0; i < COUNT_OF(outcomes); i++)
        if (outcomes[i].outcome == outcome)
            return outcomes[i].name;
    return "a value that store.h does not have";
}

enum store_outcome store_outcome_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(outcomes); i++)
        if (text_is(outcomes[i].name, name))
            return outcomes[i].outcome;
    return GAVE_INVALID;
}

static bool read_verb(const json_t *line, struct store_action *action)
{
    for (enum store_verb verb = 0; verb <= STORE_CLOCK; verb++) {
        const json_t *value = json_object_get(line, store_verbs[verb].name);
        if (value) {
            action->verb = verb;
            action->actor = verb == STORE_CLOCK ? NULL : json_string_value(value);
            return true;
        }
    }
    return false;
}

static unsigned read_expected(const struct store_action *action)
{
    if (!action->expect)
        return store_verbs[action->verb].usual;
    unsigned expected = store_outcome_named(json_string_value(action->expect));
    for (size_t i = 0; i < json_array_size(action->expect); i++)
        expected |= store_outcome_named(json_string_value(json_array_get(action->expect, i)));
    return expected;
}

static void read_span(struct store_action *action)
{
    if (text_is(action->clock, "lease"))
        action->span = SPAN_LEASE;
    else if (text_is(action->clock, "retention"))
        action->span = SPAN_RETENTION;
    else if (action->clock)
        duration_parse(action->clock, &action->fixed_ms);
    if (action->less)
        duration_parse(action->less, &action->less_ms);
}

bool store_action_read(const json_t *line, struct store_action *action)
{
    *action = (struct store_action){.source = line};
    if (!read_verb(line, action))
        return false;
    record_read(action_fields, line, action);
    action->forges_token = text_is(action->token, "forged");
    action->expected = read_expected(action);
    for (enum answer_shape shape = 0; shape < COUNT_OF(shapes); shape++)
        if (text_is(action->answer, shapes[shape]))
            action->shape = shape;
    read_span(action);
    return true;
}

static void describe_text(struct buffer *words, const char *option, const char *text)
{
    if (text)
        buffer_printf(words, "  %s %s", option, text);
}

static void describe_number(struct buffer *words, const char *option, long long number)
{
    if (number)
        buffer_printf(words, "  %s %lld", option, number);
}

char *store_action_describe(const struct store_action *action)
{
    struct buffer words = {0};
    buffer_printf(&words, "%s", store_verbs[action->verb].name);
    describe_text(&words, "workspace", action->workspace);
    describe_text(&words, "user", action->user);
    describe_text(&words, "key", action->key);
    describe_number(&words, "padding", action->padding);
    describe_number(&words, "request", action->request);
    describe_text(&words, "token", action->token);
    describe_text(&words, "answer", action->answer);
    return buffer_take(&words);
}

char *store_action_describe_expected(const struct store_action *action)
{
    if (!json_is_array(action->expect))
        return text_copy(store_outcome_name(action->expected));
    struct buffer words = {0};
    for (size_t i = 0; i < json_array_size(action->expect); i++)
        buffer_printf(&words, "%s%s", i ? " or " : "",
                      json_string_value(json_array_get(action->expect, i)));
    return buffer_take(&words);
}
