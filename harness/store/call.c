#include "harness/store/call.h"

#include "harness/base/memory.h"

static enum idemrig_result dispatch(const struct store_call *call,
                                    const struct idemrig_store *store, void *self,
                                    struct idemrig_record *record)
{
    switch (call->verb) {
    case STORE_CLAIM:
        return store->claim(self, &call->key, call->request_hash, call->now, record);
    case STORE_LOOK_UP:
        return store->look_up(self, &call->key, call->request_hash, call->now, record);
    case STORE_COMPLETE:
        return store->complete(self, &call->key, call->token, &call->answer, call->now);
    case STORE_RELEASE:
        return store->release(self, &call->key, call->token, call->now);
    case STORE_RECORD_UNKNOWN:
        return store->record_unknown(self, &call->key, call->token, call->note, call->now);
    case STORE_SWEEP:
        return store->sweep(self, call->now);
    case STORE_PURGE:
        return store->purge(self, call->workspace);
    case STORE_BEGIN:
        return store->begin(self);
    case STORE_COMMIT:
        return store->commit(self);
    case STORE_ROLLBACK:
        store->rollback(self);
        return IDEMRIG_OK;
    case STORE_CLOCK:
        break;
    }
    return IDEMRIG_FAILED;
}

struct store_reply store_call_make(const struct store_call *call,
                                   const struct idemrig_subject *subject, void *self)
{
    /* The state starts out invalid, so that a store which forgets to set it is found out. */
    struct store_reply reply = {.record.state = IDEMRIG_REUSED + 1};
    reply.result = dispatch(call, subject->store, self, &reply.record);
    reply.has_record =
        reply.result == IDEMRIG_OK && (call->verb == STORE_CLAIM || call->verb == STORE_LOOK_UP);
    if (reply.result == IDEMRIG_FAILED && subject->error)
        reply.error = subject->error(self);
    return reply;
}

enum store_outcome store_reply_outcome(const struct store_reply *reply)
{
    static const enum store_outcome states[] = {
        [IDEMRIG_FREE] = GAVE_FREE,           [IDEMRIG_CLAIMED] = GAVE_CLAIMED,
        [IDEMRIG_IN_FLIGHT] = GAVE_IN_FLIGHT, [IDEMRIG_DONE] = GAVE_DONE,
        [IDEMRIG_UNKNOWN] = GAVE_UNKNOWN,     [IDEMRIG_REUSED] = GAVE_REUSED,
    };
    static const enum store_outcome results[] = {
        [IDEMRIG_OK] = GAVE_OK, [IDEMRIG_LOST] = GAVE_LOST, [IDEMRIG_FAILED] = GAVE_FAILED};
    size_t state = reply->record.state;
    size_t result = reply->result;
    if (reply->has_record)
        return state < COUNT_OF(states) ? states[state] : GAVE_INVALID;
    return result < COUNT_OF(results) ? results[result] : GAVE_INVALID;
}
