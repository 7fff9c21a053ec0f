#include "harness/store/remote.h"

#include "harness/base/json.h"
#include "harness/store/wire.h"

static enum idemrig_result send_call(struct remote *remote, struct store_call call)
{
    struct error error;
    enum idemrig_result result = IDEMRIG_FAILED;
    remote->reply = adapter_ask(remote->adapter, call_to_json(&call), remote->limit_ms);
    if (remote->reply && !result_from_json(remote->reply, &result, &error))
        adapter_reject(remote->adapter, error.text);
    return result;
}

static enum idemrig_result ask(struct remote *remote, struct store_call call,
                               struct idemrig_record *record)
{
    struct error error;
    *record = (struct idemrig_record){0};
    enum idemrig_result result = send_call(remote, call);
    if (result != IDEMRIG_OK || record_from_json(remote->reply, record, &error))
        return result;
    adapter_reject(remote->adapter, error.text);
    return IDEMRIG_FAILED;
}

static enum idemrig_result claim(void *self, const struct idemrig_key *key,
                                 const char *request_hash, int64_t now,
                                 struct idemrig_record *record)
{
    return ask(self,
               (struct store_call){STORE_CLAIM, *key, .request_hash = request_hash, .now = now},
               record);
}

static enum idemrig_result look_up(void *self, const struct idemrig_key *key,
                                   const char *request_hash, int64_t now,
                                   struct idemrig_record *record)
{
    return ask(self,
               (struct store_call){STORE_LOOK_UP, *key, .request_hash = request_hash, .now = now},
               record);
}

static enum idemrig_result complete(void *self, const struct idemrig_key *key, const char *token,
                                    const struct idemrig_answer *answer, int64_t now)
{
    return send_call(self, (struct store_call){STORE_COMPLETE, *key, .token = token,
                                               .answer = *answer, .now = now});
}

static enum idemrig_result release(void *self, const struct idemrig_key *key, const char *token,
                                   int64_t now)
{
    return send_call(self, (struct store_call){STORE_RELEASE, *key, .token = token, .now = now});
}

static enum idemrig_result record_unknown(void *self, const struct idemrig_key *key,
                                          const char *token, const char *note, int64_t now)
{
    return send_call(self, (struct store_call){STORE_RECORD_UNKNOWN, *key, .token = token,
                                               .note = note, .now = now});
}

static enum idemrig_result sweep(void *self, int64_t now)
{
    return send_call(self, (struct store_call){STORE_SWEEP, .now = now});
}

static enum idemrig_result purge(void *self, const char *workspace)
{
    return send_call(self, (struct store_call){STORE_PURGE, .workspace = workspace});
}

static enum idemrig_result begin(void *self)
{
    return send_call(self, (struct store_call){.verb = STORE_BEGIN});
}

static enum idemrig_result commit(void *self)
{
    return send_call(self, (struct store_call){.verb = STORE_COMMIT});
}

static void rollback(void *self)
{
    struct remote *remote = self;
    if (send_call(remote, (struct store_call){.verb = STORE_ROLLBACK}) != IDEMRIG_OK)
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
