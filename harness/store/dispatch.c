#include "harness/store/dispatch.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/store/wire.h"

struct call {
    const struct idemrig_store *store;
    void *self;
    struct idemrig_key key;
    struct idemrig_answer answer;
    const char *text; /* the request hash, token or workspace */
    const char *note;
    int64_t now;
    json_t *reply;
};

static enum idemrig_result call_hello(struct call *call)
{
    json_object_set_new(call->reply, "lease", json_integer(call->store->lease));
    json_object_set_new(call->reply, "retention", json_integer(call->store->retention));
    return IDEMRIG_OK;
}

static enum idemrig_result ask(struct call *call, bool claims)
{
    /* No state that store.h has, so that a store which leaves it as it was is found out. */
    struct idemrig_record record = {.state = IDEMRIG_REUSED + 1};
    enum idemrig_result result = (claims ? call->store->claim : call->store->look_up)(
        call->self, &call->key, call->text, call->now, &record);
    if (result == IDEMRIG_OK)
        json_object_update_new(call->reply, record_to_json(&record));
    record_release_parts(&record);
    return result;
}

static enum idemrig_result call_claim(struct call *call)
{
    return ask(call, true);
}

static enum idemrig_result call_look_up(struct call *call)
{
    return ask(call, false);
}

static enum idemrig_result call_complete(struct call *call)
{
    return call->store->complete(call->self, &call->key, call->text, &call->answer, call->now);
}

static enum idemrig_result call_release(struct call *call)
{
    return call->store->release(call->self, &call->key, call->text, call->now);
}

static enum idemrig_result call_record_unknown(struct call *call)
{
    return call->store->record_unknown(call->self, &call->key, call->text, call->note, call->now);
}

static enum idemrig_result call_sweep(struct call *call)
{
    return call->store->sweep(call->self, call->now);
}

static enum idemrig_result call_purge(struct call *call)
{
    return call->store->purge(call->self, call->text);
}

static enum idemrig_result call_begin(struct call *call)
{
    return call->store->begin(call->self);
}

static enum idemrig_result call_commit(struct call *call)
{
    return call->store->commit(call->self);
}

static enum idemrig_result call_rollback(struct call *call)
{
    call->store->rollback(call->self);
    return IDEMRIG_OK;
}

enum { KEY = 1, NOW = 2, ANSWER = 4, NOTE = 8 };

static const struct function {
    const char *name;
    enum idemrig_result (*run)(struct call *call);
    const char *text; /* the name of its text argument, if it has one */
    unsigned takes;
} functions[] = {
    {"hello", call_hello, NULL, 0},
    {"claim", call_claim, "request_hash", KEY | NOW},
    {"look_up", call_look_up, "request_hash", KEY | NOW},
    {"complete", call_complete, "token", KEY | NOW | ANSWER},
    {"release", call_release, "token", KEY | NOW},
    {"record_unknown", call_record_unknown, "token", KEY | NOW | NOTE},
    {"sweep", call_sweep, NULL, NOW},
    {"purge", call_purge, "workspace", 0},
    {"begin", call_begin, NULL, 0},
    {"commit", call_commit, NULL, 0},
    {"rollback", call_rollback, NULL, 0},
};

static bool read_text(const json_t *request, const char *name, const char **text,
                      struct error *error)
{
    *text = member_text(request, name);
    return *text || error_set(error, "\"%s\" must be a text", name);
}

static bool read_arguments(const struct function *function, const json_t *request,
                           struct call *call, struct error *error)
{
    unsigned takes = function->takes;
    if (takes & NOW && !json_is_integer(json_object_get(request, "now")))
        return error_set(error, "\"now\" must be an integer");
    call->now = member_integer(request, "now");
    return (!function->text || read_text(request, function->text, &call->text, error)) &&
           (!(takes & NOTE) || read_text(request, "note", &call->note, error)) &&
           (!(takes & KEY) || key_from_json(json_object_get(request, "key"), &call->key, error)) &&
           (!(takes & ANSWER) ||
            answer_from_json(json_object_get(request, "answer"), &call->answer, error));
}

static const struct function *find_function(const json_t *request, struct error *error)
{
    for (size_t i = 0; i < COUNT_OF(functions); i++)
        if (member_is(request, "op", functions[i].name))
            return &functions[i];
    error_set(error, "\"op\" must name a function of the store");
    return NULL;
}

json_t *store_dispatch(const struct idemrig_subject *subject, void *self, const json_t *request,
                       struct error *error)
{
    const struct function *function = find_function(request, error);
    struct call call = {.store = subject->store, .self = self};
    if (function && read_arguments(function, request, &call, error)) {
        call.reply = json_object();
        enum idemrig_result result = function->run(&call);
        const char *why = result == IDEMRIG_FAILED && subject->error ? subject->error(self) : NULL;
        json_object_set_new(call.reply, "result", json_string(result_name(result)));
        if (why)
            json_object_set_new(call.reply, "error", json_from_text(why));
    }
    answer_release_parts(&call.answer);
    return call.reply;
}
