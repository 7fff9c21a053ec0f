#include "harness/store/wire.h"

#include "harness/base/base64.h"
#include "harness/base/json.h"
#include "harness/base/memory.h"

#include <stdlib.h>
#include <string.h>

static const char *const states[] = {
    [IDEMRIG_FREE] = "free", [IDEMRIG_CLAIMED] = "claimed", [IDEMRIG_IN_FLIGHT] = "in-flight",
    [IDEMRIG_DONE] = "done", [IDEMRIG_UNKNOWN] = "unknown", [IDEMRIG_REUSED] = "reused",
};

static const char *const results[] = {
    [IDEMRIG_OK] = "ok", [IDEMRIG_LOST] = "lost", [IDEMRIG_FAILED] = "failed"};

/* These two give NULL for a value that is not in the enum. */
static const char *state_name(enum idemrig_state state)
{
    return (size_t)state < COUNT_OF(states) ? states[state] : NULL;
}

static const char *result_name(enum idemrig_result result)
{
    return (size_t)result < COUNT_OF(results) ? results[result] : NULL;
}

/* `count` if the word is not there. */
static size_t index_of(const char *word, const char *const words[], size_t count)
{
    size_t index = 0;
    while (index < count && !text_is(word, words[index]))
        index++;
    return index;
}

static json_t *text_to_json(const char *text)
{
    return json_from_text(text ? text : "");
}

static json_t *key_to_json(const struct idemrig_key *key)
{
    return json_pack("{ssssss}", "workspace", key->workspace, "user", key->user, "name", key->name);
}

json_t *answer_to_json(const struct idemrig_answer *answer)
{
    char *body = base64_encode(answer->body, answer->body ? answer->body_size : 0);
    json_t *json = json_pack("{sisoss}", "status", answer->status, "headers",
                             text_to_json(answer->headers), "body", body);
    free(body);
    return json;
}

static bool has_token(enum idemrig_state state)
{
    return state == IDEMRIG_CLAIMED || state == IDEMRIG_UNKNOWN;
}

json_t *record_to_json(const struct idemrig_record *record)
{
    json_t *json = json_pack("{ss?}", "state", state_name(record->state));
    size_t token_size = strnlen(record->token, sizeof record->token);
    if (has_token(record->state))
        json_object_set_new(json, "token", json_from_bytes(record->token, token_size));
    if (record->state == IDEMRIG_DONE)
        json_object_set_new(json, "answer", answer_to_json(&record->answer));
    if (record->state == IDEMRIG_UNKNOWN)
        json_object_set_new(json, "note", text_to_json(record->note));
    return json;
}

json_t *call_to_json(const struct store_call *call)
{
    unsigned takes = store_verbs[call->verb].arguments;
    json_t *json = json_pack("{ss}", "op", store_verbs[call->verb].name);
    if (takes & TAKES_KEY)
        json_object_set_new(json, "key", key_to_json(&call->key));
    if (takes & TAKES_REQUEST_HASH)
        json_object_set_new(json, "request_hash", json_string(call->request_hash));
    if (takes & TAKES_TOKEN)
        json_object_set_new(json, "token", json_string(call->token));
    if (takes & TAKES_WORKSPACE)
        json_object_set_new(json, "workspace", json_string(call->workspace));
    if (takes & TAKES_NOW)
        json_object_set_new(json, "now", json_integer(call->now));
    if (takes & TAKES_ANSWER)
        json_object_set_new(json, "answer", answer_to_json(&call->answer));
    if (takes & TAKES_NOTE)
        json_object_set_new(json, "note", json_string(call->note));
    return json;
}

json_t *reply_to_json(const struct store_reply *reply)
{
    json_t *json = reply->has_record ? record_to_json(&reply->record) : json_object();
    json_object_set_new(json, "result", json_string(result_name(reply->result)));
    if (reply->error)
        json_object_set_new(json, "error", json_from_text(reply->error));
    return json;
}

static bool key_from_json(json_t *json, struct idemrig_key *key, struct error *error)
{
    return json_unpack(json, "{ssssss}", "workspace", &key->workspace, "user", &key->user, "name",
                       &key->name) == 0 ||
           error_set(error, "\"key\" must have the texts \"workspace\", \"user\" and \"name\"");
}

bool answer_from_json(json_t *json, struct idemrig_answer *answer, struct error *error)
{
    const char *headers;
    const char *body;
    *answer = (struct idemrig_answer){0};
    if (json_unpack(json, "{sissss}", "status", &answer->status, "headers", &headers, "body",
                    &body))
        return error_set(error, "\"answer\" must have an integer \"status\", and the texts "
                                "\"headers\" and \"body\"");
    struct buffer bytes = {0};
    if (!base64_decode(body, &bytes))
        return error_set(error, "\"body\" must be padded base64");
    answer->headers = text_copy(headers);
    answer->body = bytes.data;
    answer->body_size = bytes.size;
    return true;
}

bool record_from_json(const json_t *json, struct idemrig_record *record, struct error *error)
{
    const char *token = member_text(json, "token");
    const char *note = member_text(json, "note");
    size_t state = index_of(member_text(json, "state"), states, COUNT_OF(states));
    if (state == COUNT_OF(states))
        return error_set(error,
                         "\"state\" must be free, claimed, in-flight, done, unknown or reused");
    *record = (struct idemrig_record){.state = (enum idemrig_state)state};
    if (state == IDEMRIG_DONE)
        return answer_from_json(json_object_get(json, "answer"), &record->answer, error);
    if (!has_token(record->state))
        return true;
    if (!token || strlen(token) >= sizeof record->token)
        return error_set(error, "\"token\" must be a text of under %d bytes", IDEMRIG_TOKEN_SIZE);
    memcpy(record->token, token, strlen(token) + 1);
    if (state == IDEMRIG_UNKNOWN && !note)
        return error_set(error, "\"note\" must be a text");
    record->note = note ? text_copy(note) : NULL;
    return true;
}

bool result_from_json(const json_t *json, enum idemrig_result *result, struct error *error)
{
    size_t index = index_of(member_text(json, "result"), results, COUNT_OF(results));
    if (index == COUNT_OF(results))
        return error_set(error, "\"result\" must be ok, lost or failed");
    *result = (enum idemrig_result)index;
    return true;
}

static bool verb_from_json(const json_t *json, enum store_verb *verb, struct error *error)
{
    for (*verb = 0; *verb < STORE_CLOCK; ++*verb)
        if (member_is(json, "op", store_verbs[*verb].name))
            return true;
    return error_set(error, "\"op\" must name a function of the store");
}

static bool read_text(const json_t *json, const char *name, const char **text, struct error *error)
{
    *text = member_text(json, name);
    return *text || error_set(error, "\"%s\" must be a text", name);
}

bool call_from_json(const json_t *json, struct store_call *call, struct error *error)
{
    const json_t *now = json_object_get(json, "now");
    *call = (struct store_call){.now = json_integer_value(now)};
    if (!verb_from_json(json, &call->verb, error))
        return false;
    unsigned takes = store_verbs[call->verb].arguments;
    if (takes & TAKES_NOW && !json_is_integer(now))
        return error_set(error, "\"now\" must be an integer");
    return (!(takes & TAKES_REQUEST_HASH) ||
            read_text(json, "request_hash", &call->request_hash, error)) &&
           (!(takes & TAKES_TOKEN) || read_text(json, "token", &call->token, error)) &&
           (!(takes & TAKES_WORKSPACE) || read_text(json, "workspace", &call->workspace, error)) &&
           (!(takes & TAKES_NOTE) || read_text(json, "note", &call->note, error)) &&
           (!(takes & TAKES_KEY) ||
            key_from_json(json_object_get(json, "key"), &call->key, error)) &&
           (!(takes & TAKES_ANSWER) ||
            answer_from_json(json_object_get(json, "answer"), &call->answer, error));
}

void answer_release_parts(struct idemrig_answer *answer)
{
    free(answer->headers);
    free(answer->body);
    *answer = (struct idemrig_answer){0};
}

void record_release_parts(struct idemrig_record *record)
{
    answer_release_parts(&record->answer);
    free(record->note);
    record->note = NULL;
}
