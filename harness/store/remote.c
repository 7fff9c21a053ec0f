#include "harness/store/remote.h"

#include "harness/base/json.h"
#include "harness/store/wire.h"

/* Steals `request`. */
static enum idemrig_result send_call(struct remote *remote, json_t *request)
{
    struct error error;
    enum idemrig_result result = IDEMRIG_FAILED;
    remote->reply = adapter_ask(remote->adapter, request, remote->limit_ms);
    if (remote->reply && !result_from_json(remote->reply, &result, &error))
        adapter_reject(remote->adapter, error.text);
    return result;
}

static json_t *keyed(const char *function, const struct idemrig_key *key, const char *name,
                     const char *text, int64_t now)
{
    return json_pack("{sssosssI}", "op", function, "key", key_to_json(key), name, text, "now",
                     (json_int_t)now);
}

static enum idemrig_result ask(struct remote *remote, json_t *request,
                               struct idemrig_record *record)
{
    struct error error;
    *record = (struct idemrig_record){0};
    enum idemrig_result result = send_call(remote, request);
    if (result != IDEMRIG_OK || record_from_json(remote->reply, record, &error))
        return result;
    adapter_reject(remote->adapter, error.text);
    return IDEMRIG_FAILED;
}

static enum idemrig_result claim(void *self, const struct idemrig_key *key,
                                 const char *request_hash, int64_t now,
                                 struct idemrig_record *record)
{
    return ask(self, keyed("claim", key, "request_hash", request_hash, now), record);
}

static enum idemrig_result look_up(void *self, const struct idemrig_key *key,
                                   const char *request_hash, int64_t now,
                                   struct idemrig_record *record)
{
    return ask(self, keyed("look_up", key, "request_hash", request_hash, now), record);
}

static enum idemrig_result complete(void *self, const struct idemrig_key *key, const char *token,
                                    const struct idemrig_answer *answer, int64_t now)
{
    json_t *request = keyed("complete", key, "token", token, now);
    json_object_set_new(request, "answer", answer_to_json(answer));
    return send_call(self, request);
}

static enum idemrig_result release(void *self, const struct idemrig_key *key, const char *token,
                                   int64_t now)
{
    return send_call(self, keyed("release", key, "token", token, now));
}

static enum idemrig_result record_unknown(void *self, const struct idemrig_key *key,
                                          const char *token, const char *note, int64_t now)
{
    json_t *request = keyed("record_unknown", key, "token", token, now);
    json_object_set_new(request, "note", json_string(note));
    return send_call(self, request);
}

static enum idemrig_result sweep(void *self, int64_t now)
{
    return send_call(self, json_pack("{sssI}", "op", "sweep", "now", (json_int_t)now));
}

static enum idemrig_result purge(void *self, const char *workspace)
{
    return send_call(self, json_pack("{ssss}", "op", "purge", "workspace", workspace));
}

static enum idemrig_result begin(void *self)
{
    return send_call(self, json_pack("{ss}", "op", "begin"));
}

static enum idemrig_result commit(void *self)
{
    return send_call(self, json_pack("{ss}", "op", "commit"));
}

static void rollback(void *self)
{
    struct remote *remote = self;
    if (send_call(remote, json_pack("{ss}", "op", "rollback")) != IDEMRIG_OK)
        adapter_reject(remote->adapter, "the \"result\" of a rollback must be ok");
}

bool remote_greet(struct remote *remote, int64_t limit_ms, struct idemrig_store *store)
{
    json_int_t lease = 0;
    json_int_t retention = 0;
    const json_t *reply = adapter_ask(
        remote->adapter, json_pack("{sssi}", "op", "hello", "protocol", STORE_PROTOCOL), limit_ms);
    if (!member_is(reply, "result", "ok") ||
        json_unpack((json_t *)reply, "{sIsI}", "lease", &lease, "retention", &retention) != 0)
        adapter_reject(
            remote->adapter,
            "hello needs \"result\": \"ok\", and the integers \"lease\" and \"retention\"");
    *store = (struct idemrig_store){lease,          retention, claim, look_up, complete, release,
                                    record_unknown, sweep,     purge, begin,   commit,   rollback};
    return !adapter_problem(remote->adapter);
}

const char *remote_error(void *self)
{
    const struct remote *remote = self;
    const char *problem = adapter_problem(remote->adapter);
    return problem ? problem : member_text(remote->reply, "error");
}
