#include "tests/support/model_server.h"

#include <string.h>

enum { CREATED = 201, INVALID = 400, IN_FLIGHT = 409, REUSED = 422, FAILED = 500 };

static bool has(const struct model_server *server, const struct model_call *call, enum flaw flaw)
{
    return server->design.flaw == flaw && call->intent.key == FLAWED_KEY;
}

static struct model_record *record_of(struct model_server *server, const struct model_call *call)
{
    bool by_tenant = !has(server, call, IGNORES_TENANT);
    bool by_route = server->design.scopes_by_route && !has(server, call, IGNORES_ROUTE);
    struct intent intent = call->intent;
    return &server->records[by_tenant ? intent.tenant : 0][by_route ? intent.route : 0][intent.key];
}

static bool is_same(struct model_server *server, const struct model_call *call)
{
    struct intent known = record_of(server, call)->intent;
    return (known.request == call->intent.request || has(server, call, IGNORES_REQUEST)) &&
           (known.route == call->intent.route || has(server, call, IGNORES_ROUTE));
}

static bool holds(struct model_server *server, const struct model_call *call)
{
    const struct model_record *record = record_of(server, call);
    return record->state == KEY_CLAIMED && record->token == call->token;
}

static bool has_lapsed(struct model_server *server, const struct model_call *call)
{
    const struct design *design = &server->design;
    const struct model_record *record = record_of(server, call);
    if (has(server, call, NEVER_LAPSES) || has(server, call, KEEPS_REFUSED_CLAIM))
        return false;
    int age = server->now - record->claimed_at;
    if (has(server, call, LAPSES_AT_ONCE))
        return age > 0;
    if (!design->lease)
        return record->is_abandoned && has(server, call, TAKES_DEAD_CLAIM);
    return age >= design->lease || (record->is_abandoned && design->takes_dead_claims);
}

static void decide(struct model_call *call, int status, int id)
{
    call->status = status;
    call->id = id;
    call->phase = TO_ANSWER;
}

static void replay(struct model_server *server, struct model_call *call)
{
    if (!is_same(server, call) || has(server, call, REFUSES_RETRY))
        decide(call, REUSED, 0);
    else if (has(server, call, RENDERS_AFRESH))
        decide(call, CREATED, ++server->serial);
    else
        decide(call, CREATED, record_of(server, call)->id);
}

static void claim(struct model_server *server, struct model_call *call)
{
    struct model_record *record = record_of(server, call);
    bool validates = server->design.validates_early && !has(server, call, APPLIES_REFUSED) &&
                     !has(server, call, KEEPS_REFUSED_CLAIM);
    if (validates && call->intent.request == INVALID_REQUEST) {
        decide(call, INVALID, 0);
    } else if (record->state == KEY_DONE) {
        replay(server, call);
    } else if (record->state == KEY_CLAIMED && !has_lapsed(server, call)) {
        bool is_reuse = server->design.compares_early && !is_same(server, call);
        decide(call, is_reuse ? REUSED : IN_FLIGHT, 0);
    } else {
        call->token = ++server->serial;
        call->phase = TO_COMMIT;
        *record = (struct model_record){KEY_CLAIMED, call->intent, call->token, server->now, 0, 0};
    }
}

static void give_up(struct model_server *server, const struct model_call *call, bool frees)
{
    if (!holds(server, call))
        return;
    record_of(server, call)->state = frees ? KEY_FREE : KEY_CLAIMED;
    record_of(server, call)->is_abandoned = true;
}

static bool may_commit(struct model_server *server, const struct model_call *call)
{
    if (holds(server, call) || has(server, call, COMMITS_UNGUARDED))
        return true;
    bool fences = server->design.fences && !has(server, call, LACKS_FENCE);
    return !fences && record_of(server, call)->state != KEY_DONE && is_same(server, call);
}

static void record_answer(struct model_server *server, const struct model_call *call)
{
    record_of(server, call)->state = has(server, call, FORGETS_KEY) ? KEY_FREE : KEY_DONE;
    record_of(server, call)->id = call->id;
}

static void commit(struct model_server *server, struct model_call *call)
{
    if (call->intent.request == INVALID_REQUEST) {
        *call->effects += has(server, call, APPLIES_REFUSED);
        give_up(server, call, !has(server, call, KEEPS_REFUSED_CLAIM));
        decide(call, INVALID, 0);
    } else if (call->fails) {
        give_up(server, call, server->design.frees_after_error);
        decide(call, FAILED, 0);
    } else if (may_commit(server, call)) {
        *call->effects += !has(server, call, LOSES_WRITE);
        decide(call, CREATED, ++server->serial);
        if (!has(server, call, RECORDS_AFTER_COMMIT))
            record_answer(server, call);
    } else if (record_of(server, call)->state == KEY_DONE) {
        replay(server, call);
    } else {
        decide(call, IN_FLIGHT, 0);
    }
}

void model_step(struct model_server *server, struct model_call *call)
{
    if (call->phase == TO_CLAIM) {
        claim(server, call);
    } else if (call->phase == TO_COMMIT) {
        commit(server, call);
    } else {
        if (has(server, call, RECORDS_AFTER_COMMIT) && call->status == CREATED)
            record_answer(server, call);
        call->phase = ENDED;
    }
}

void model_kill(struct model_server *server, struct model_call *call)
{
    give_up(server, call, false);
    call->phase = ENDED;
}

void model_end_retention(struct model_server *server)
{
    if (!server->design.keeps_keys)
        memset(server->records, 0, sizeof server->records);
}
