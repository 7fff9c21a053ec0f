#include "harness/store/play.h"

#include "harness/base/json.h"
#include "harness/base/list.h"
#include "harness/base/memory.h"
#include "harness/judge/expectations.h"
#include "harness/store/call.h"
#include "harness/store/recall.h"
#include "harness/store/wire.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

/*
 * The times given to the store lie between 2001 and 2021, so that a sweep never deletes a real key.
 * A case starts half-way through a second, to find out a store that cuts times to whole seconds.
 */
#define START_MS INT64_C(1000000000500)
#define LONGEST_CASE_MS (INT64_C(20) * 365 * 24 * 60 * 60 * 1000)

/* The token of an actor that has none, and of `token: forged`. */
#define FORGED_TOKEN "00000000-0000-4000-8000-000000000000"

enum { LARGE_BODY_SIZE = 1 << 20 };

struct actor {
    const char *name;
    void *handle;
    char *token;                  /* the latest that the store gave it, or NULL */
    struct idemrig_answer answer; /* the latest that it recorded; its status is 0 if none */
    char *note;                   /* the same for `record_unknown`, or NULL */
};

struct play {
    const struct idemrig_subject *subject;
    void *handles[STORE_HANDLES];
    struct journal *journal;
    char salt[24];
    int64_t now;
    struct list actors;
    struct list calls;              /* each a struct past_call */
    struct list claims;             /* a text for each claim so far: its key and its token */
    const struct actor *transactor; /* whose transaction is open, or NULL */
};

/* An action's call, and the memory that its arguments point to. */
struct request {
    struct store_call call;
    char *workspace;
    struct buffer key_name;
    char hash[65];
    char *note;
};

static struct actor *find_actor(const struct play *play, const char *name)
{
    list_foreach (struct actor, actor, &play->actors)
        if (text_is(actor->name, name))
            return actor;
    return NULL;
}

static struct actor *find_or_add_actor(struct play *play, const char *name)
{
    struct actor *actor = find_actor(play, name);
    if (actor)
        return actor;
    actor = allocate(sizeof *actor);
    actor->name = name;
    actor->handle = play->handles[play->actors.count % STORE_HANDLES];
    list_append(&play->actors, actor);
    return actor;
}

static void free_actor(void *item)
{
    struct actor *actor = item;
    free(actor->token);
    answer_release_parts(&actor->answer);
    free(actor->note);
    free(actor);
}

static bool move_clock(struct play *play, const struct store_action *action)
{
    const struct idemrig_store *store = play->subject->store;
    const char *less = action->less;
    int64_t ms = action->span == SPAN_LEASE       ? store->lease
                 : action->span == SPAN_RETENTION ? store->retention
                                                  : action->fixed_ms;
    if (action->less_ms > ms)
        return journal_remark(play->journal, CODE_RULED_OUT, "the %s is under %s", action->clock,
                              less);
    if (ms - action->less_ms > START_MS + LONGEST_CASE_MS - play->now)
        return journal_remark(play->journal, CODE_RULED_OUT,
                              "the store keeps keys for longer than can be tried");
    play->now += ms - action->less_ms;
    journal_add(play->journal, NULL, "clock + %s%s%s", action->clock, less ? " - " : "",
                less ? less : "");
    return true;
}

/* It holds the actor's name, so that one actor's answer cannot pass for another's. */
static struct idemrig_answer make_answer(enum answer_shape shape, const char *actor)
{
    if (shape == SHAPE_EMPTY)
        return (struct idemrig_answer){204, text_copy(""), text_copy(""), 0};
    struct buffer body = {0};
    buffer_printf(&body, "{\"by\": \"%s\", \"price\": 1.10}", actor);
    if (shape == SHAPE_BINARY)
        for (int byte = 0; byte <= UCHAR_MAX; byte++)
            buffer_add(&body, &(unsigned char){(unsigned char)byte}, 1);
    while (shape == SHAPE_LARGE && body.size < LARGE_BODY_SIZE)
        buffer_printf(&body, " %zu", body.size);
    return (struct idemrig_answer){201, text_format("Location: /%s\r\nETag: \"é\"\r\n", actor),
                                   body.data, body.size};
}

static void request_init(struct request *request, const struct play *play,
                         const struct store_action *action)
{
    const struct actor *holder = find_actor(play, action->token ? action->token : action->actor);
    *request =
        (struct request){.workspace = text_format("%s%s", play->salt,
                                                  action->workspace ? action->workspace : "acme"),
                         .note = text_format("handed on by '%s' → no word since", action->actor)};
    buffer_printf(&request->key_name, "%s", play->salt);
    for (int64_t i = 0; i < action->padding; i++)
        buffer_add(&request->key_name, "x", 1);
    buffer_printf(&request->key_name, "%s", action->key ? action->key : "K");
    /* Two hashes differ only near the end, which finds out a store that compares a prefix. */
    snprintf(request->hash, sizeof request->hash, "%064" PRIx64,
             action->request ? action->request : 1);
    request->call = (struct store_call){
        .verb = action->verb,
        .key = {request->workspace, action->user ? action->user : "ada", request->key_name.data},
        .request_hash = request->hash,
        .token = holder && holder->token ? holder->token : FORGED_TOKEN,
        .workspace = request->workspace,
        .now = play->now,
        .answer = make_answer(action->shape, action->actor),
        .note = request->note};
}

static void request_release(struct request *request)
{
    free(request->workspace);
    buffer_release(&request->key_name);
    answer_release_parts(&request->call.answer);
    free(request->note);
}

/* A copy of a store's text that is valid UTF-8, as reports need. The caller frees. */
static char *copy_as_utf8(const char *bytes, size_t size)
{
    json_t *text = json_from_bytes(bytes, size);
    char *copy = json_to_text(text);
    json_decref(text);
    return copy;
}

/* If the store fails, the case is put in doubt. The caller releases the reply's record. */
static struct store_reply call_store(struct play *play, const struct actor *actor,
                                     const struct store_call *call)
{
    struct store_reply reply = store_call_make(call, play->subject, actor->handle);
    if (reply.result != IDEMRIG_FAILED)
        return reply;
    char *why = reply.error ? copy_as_utf8(reply.error, strlen(reply.error)) : NULL;
    journal_remark(play->journal, CODE_CALL_FAILED, "`%s` failed%s%s", store_verbs[call->verb].name,
                   why ? ": " : "", why ? why : "");
    free(why);
    return reply;
}

/* For a `begin`, `commit` or `rollback` that the scenario does not spell out. */
static bool call_implied(struct play *play, const struct actor *actor, enum store_verb verb)
{
    struct store_reply reply = call_store(play, actor, &(struct store_call){.verb = verb});
    if (reply.result != IDEMRIG_OK && reply.result != IDEMRIG_FAILED)
        journal_remark(play->journal, CODE_CALL_FAILED, "`%s` gave %s", store_verbs[verb].name,
                       store_outcome_name(store_reply_outcome(&reply)));
    return reply.result == IDEMRIG_OK;
}

/* Calls as a server would: in a transaction, which commits unless the claim was lost. */
static struct store_reply call_in_transaction(struct play *play, const struct actor *actor,
                                              const struct store_call *call)
{
    struct store_reply reply = {.result = IDEMRIG_FAILED};
    if (call_implied(play, actor, STORE_BEGIN))
        reply = call_store(play, actor, call);
    if (reply.result != IDEMRIG_OK || !call_implied(play, actor, STORE_COMMIT))
        call_implied(play, actor, STORE_ROLLBACK);
    if (remark_is_doubt(&play->journal->remark))
        reply.result = IDEMRIG_FAILED;
    return reply;
}

static bool check_outcome(struct play *play, const struct store_action *action,
                          enum store_outcome outcome)
{
    bool is_met = action->expected & outcome;
    if (!is_met) {
        enum rule usual_rule = action->verb == STORE_CLAIM ? RULE_ISOLATED : RULE_RECOVERS;
        const char *meaning = action->otherwise;
        char *expected = store_action_describe_expected(action);
        journal_set(play->journal, COLUMN_NOTE, "expected %s", expected);
        journal_find(play->journal, action->rule ? rule_named(action->rule) : usual_rule,
                     SYMPTOM_WRONG_OUTCOME, "%s%s`%s` gave %s, not %s", meaning ? meaning : "",
                     meaning ? ": " : "", store_verbs[action->verb].name,
                     store_outcome_name(outcome), expected);
        free(expected);
    }
    return expectations_note(&play->journal->expectations, action->source, "expect", is_met);
}

/* The name of the first part of `seen` that is not as it was recorded, or NULL. */
static const char *changed_part(const struct idemrig_answer *seen,
                                const struct idemrig_answer *recorded)
{
    size_t size = seen->body ? seen->body_size : 0;
    if (!recorded->status || seen->status != recorded->status)
        return "status";
    if (!text_is(seen->headers ? seen->headers : "", recorded->headers))
        return "headers";
    if (size != recorded->body_size || (size && memcmp(seen->body, recorded->body, size) != 0))
        return "body";
    return NULL;
}

/* The answer or note that came back must be the one that the actor `from` recorded. */
static bool check_kept(struct play *play, const struct store_action *action,
                       const struct store_reply *reply)
{
    const struct actor *from = find_actor(play, action->from);
    enum store_outcome outcome = store_reply_outcome(reply);
    const char *part = NULL;
    if (from && outcome == GAVE_DONE)
        part = changed_part(&reply->record.answer, &from->answer);
    else if (from && outcome == GAVE_UNKNOWN && !text_is(reply->record.note, from->note))
        part = "note";
    if (part) {
        evidence_add(play->journal->circumstances, FACET_ABOUT, part);
        journal_set(play->journal, COLUMN_NOTE, "other %s", part);
        journal_find(play->journal, RULE_SAME_ANSWER, SYMPTOM_CHANGED_ANSWER,
                     "the %s that %s recorded did not come back", part, action->from);
    }
    return expectations_note(&play->journal->expectations, action->source, "from", !part);
}

/* A new claim needs a token that no earlier claim on its key had. */
static bool check_token(struct play *play, const struct idemrig_key *key, const char *token)
{
    /* The schema allows no line feed in the parts of a key. */
    char *claim = text_format("%s\n%s\n%s\n%s", key->workspace, key->user, key->name, token);
    const char *fault =
        *token && strlen(token) < IDEMRIG_TOKEN_SIZE ? NULL : "is empty or has no end";
    list_foreach (char, earlier, &play->claims)
        if (text_is(claim, earlier))
            fault = "is that of an earlier claim on the key";
    list_append(&play->claims, claim);
    if (fault)
        journal_set(play->journal, COLUMN_NOTE, "token '%s'", token);
    return !fault || journal_find(play->journal, RULE_FENCED, SYMPTOM_TOKEN_REPEATED,
                                  "the claim's token %s", fault);
}

/* Keeps what later actions refer to. A recorded answer or note moves from `request` to `actor`. */
static void remember(struct play *play, struct actor *actor, struct request *request,
                     const struct store_reply *reply)
{
    enum store_verb verb = request->call.verb;
    enum store_outcome outcome = store_reply_outcome(reply);
    if (outcome == GAVE_CLAIMED || outcome == GAVE_UNKNOWN) {
        const char *token = reply->record.token;
        free(actor->token);
        actor->token = copy_as_utf8(token, strnlen(token, IDEMRIG_TOKEN_SIZE));
    }
    if (verb == STORE_COMPLETE && outcome == GAVE_OK) {
        answer_release_parts(&actor->answer);
        actor->answer = request->call.answer;
        request->call.answer = (struct idemrig_answer){0};
    }
    if (verb == STORE_RECORD_UNKNOWN) {
        free(actor->note);
        actor->note = request->note;
        request->note = NULL;
    }
    if ((verb == STORE_COMMIT || verb == STORE_ROLLBACK) && outcome != GAVE_FAILED)
        play->transactor = NULL;
    if (verb == STORE_BEGIN)
        play->transactor = actor;
}

/* Makes the action's call and judges the reply. False if the case cannot go on. */
static bool play_call(struct play *play, const struct store_action *action)
{
    struct actor *actor = find_or_add_actor(play, action->actor);
    struct request request;
    request_init(&request, play, action);
    struct store_reply reply = action->verb == STORE_COMPLETE && !play->transactor
                                   ? call_in_transaction(play, actor, &request.call)
                                   : call_store(play, actor, &request.call);
    enum store_outcome outcome = store_reply_outcome(&reply);
    char *description = store_action_describe(action);
    journal_add(play->journal, actor->name, "%s", description);
    journal_set(play->journal, COLUMN_ANSWER, "%s", store_outcome_name(outcome));
    remember(play, actor, &request, &reply);
    struct past_call *made = allocate(sizeof *made);
    *made = (struct past_call){*action, outcome, play->now};
    list_append(&play->calls, made);
    recall_circumstances(&play->calls, play->subject->store, play->journal->circumstances);
    bool is_right = outcome != GAVE_FAILED && check_outcome(play, action, outcome) &&
                    check_kept(play, action, &reply) &&
                    (outcome != GAVE_CLAIMED || check_token(play, &request.call.key, actor->token));
    free(description);
    record_release_parts(&reply.record);
    request_release(&request);
    return is_right;
}

static bool is_usable(const struct idemrig_store *store, struct journal *journal)
{
    if (!store->claim || !store->look_up || !store->complete || !store->release ||
        !store->record_unknown || !store->sweep || !store->purge || !store->begin ||
        !store->commit || !store->rollback)
        return journal_remark(journal, CODE_CALL_FAILED, "a function in the store's table is NULL");
    return (store->lease > 0 && store->retention > store->lease) ||
           journal_remark(journal, CODE_CALL_FAILED,
                          "the lease (%" PRId64
                          " ms) must be positive, and under the retention (%" PRId64 " ms)",
                          store->lease, store->retention);
}

static bool open_handles(struct play *play)
{
    for (size_t i = 0; i < STORE_HANDLES; i++) {
        play->handles[i] = play->subject->open(play->subject->context);
        if (!play->handles[i])
            return journal_remark(play->journal, CODE_DOWN, "the store could not be opened");
    }
    return true;
}

void store_play_case(const struct idemrig_subject *subject, const json_t *lines, uint64_t salt,
                     struct journal *journal)
{
    struct play play = {.subject = subject, .journal = journal, .now = START_MS};
    snprintf(play.salt, sizeof play.salt, "%016" PRIx64 "-", salt);
    bool goes_on = open_handles(&play) && is_usable(subject->store, journal);
    for (size_t i = 0; goes_on && i < json_array_size(lines); i++) {
        struct store_action action;
        store_action_read(json_array_get(lines, i), &action);
        goes_on =
            action.verb == STORE_CLOCK ? move_clock(&play, &action) : play_call(&play, &action);
    }
    if (play.transactor)
        call_implied(&play, play.transactor, STORE_ROLLBACK);
    for (size_t i = 0; i < STORE_HANDLES; i++)
        if (play.handles[i] && subject->close)
            subject->close(play.handles[i]);
    list_release(&play.actors, free_actor);
    list_release(&play.claims, free);
    list_release(&play.calls, free);
}
