#include "harness/client/action.h"

#include "harness/base/memory.h"
#include "harness/base/record.h"
#include "harness/subject/client_process.h"

#include <stdlib.h>

const struct client_verb_row client_verbs[] = {
    [CLIENT_RUN] = {"run", {"marker"}, {CLIENT_PROCESS_PLACEHOLDERS, "marker"}},
    [CLIENT_WITH_KEY] = {"with_key",
                         {"marker", "key"},
                         {CLIENT_PROCESS_PLACEHOLDERS, "marker", "key"}},
    [CLIENT_TWO_WRITES] = {"two_writes",
                           {"marker", "next_marker"},
                           {CLIENT_PROCESS_PLACEHOLDERS, "marker", "next_marker", "key"}},
};

static const char *const reply_names[] = {
    [REPLY_SUCCESS] = "success", [REPLY_ERROR] = "error",
    [REPLY_REFUSAL] = "refusal", [REPLY_IN_FLIGHT] = "in_flight",
    [REPLY_REUSED] = "reused",   [REPLY_LOST] = "lost",
    [REPLY_CUT] = "cut",         [REPLY_SILENCE] = "silence",
};

static const char *const check_names[] = {
    [CHECK_KEY] = "key",
    [CHECK_OWN_KEY] = "own-key",
    [CHECK_RETRIES] = "retries",
    [CHECK_ON_IN_FLIGHT] = "on_in_flight",
};

/* A line as it was typed. */
struct line {
    const char *start;
    bool same_text;
    const json_t *answers;
    const char *expect;
};

static const struct field line_fields[] = {
    FIELD(struct line, start),
    FIELD(struct line, same_text),
    FIELD(struct line, answers),
    FIELD(struct line, expect),
    {0},
};

const char *reply_kind_name(enum reply_kind kind)
{
    return reply_names[kind];
}

/* An item of `answers` is the name of a kind, or the status of an error or a refusal. */
static struct reply read_reply(const json_t *item)
{
    for (enum reply_kind kind = 0; kind < COUNT_OF(reply_names); kind++)
        if (text_is(json_string_value(item), reply_names[kind]))
            return (struct reply){.kind = kind};
    int status = (int)json_integer_value(item);
    return (struct reply){status >= 500 ? REPLY_ERROR : REPLY_REFUSAL, status};
}

struct client_action client_action_read(const json_t *line)
{
    struct line typed = {0};
    record_read(line_fields, line, &typed);
    struct client_action action = {.source = line,
                                   .same_text = typed.same_text,
                                   .reply_count = json_array_size(typed.answers)};
    for (enum client_verb verb = 0; verb < CLIENT_VERB_COUNT; verb++)
        if (text_is(typed.start, client_verbs[verb].name))
            action.verb = verb;
    for (enum client_check check = 0; check < COUNT_OF(check_names); check++)
        if (text_is(typed.expect, check_names[check]))
            action.check = check;
    action.replies = allocate(action.reply_count * sizeof *action.replies);
    for (size_t i = 0; i < action.reply_count; i++)
        action.replies[i] = read_reply(json_array_get(typed.answers, i));
    return action;
}

void client_action_release(struct client_action *action)
{
    free(action->replies);
}

json_t *client_read_actions(struct node block)
{
    return json_deep_copy(node_member(block, "steps").value);
}
