#include "harness/store/play.h"

#include "harness/base/duration.h"
#include "harness/base/json.h"
#include "harness/judge/expectations.h"
#include "harness/store/arguments.h"
#include "harness/store/dispatch.h"
#include "harness/store/verbs.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/*
 * Every case lies between 2001 and 2021, so that no sweep reaches a real key. It starts half-way
 * through a second, where times that were cut to whole seconds go wrong.
 */
#define START_MS INT64_C(1000000000500)
#define LONGEST_CASE_MS (INT64_C(20) * 365 * 24 * 60 * 60 * 1000)

struct play {
    const struct idemrig_subject *subject;
    void *handles[STORE_HANDLES];
    struct journal *journal;
    char salt[24];
    int64_t now;
    json_t *actors; /* by name: its "handle", and its latest "token", "answer" and "note" */
    json_t *tokens; /* a [key, token] for each claim */
    const char *transactor;
};

static json_t *actor_named(struct play *play, const char *name)
{
    int handle = (int)(json_object_size(play->actors) % STORE_HANDLES);
    if (!json_object_get(play->actors, name))
        json_object_set_new(play->actors, name, json_pack("{si}", "handle", handle));
    return json_object_get(play->actors, name);
}

static bool move_clock(struct play *play, const json_t *step)
{
    const struct idemrig_store *store = play->subject->store;
    const char *span = member_text(step, "clock");
    const char *less = member_text(step, "less");
    int64_t ms = text_is(span, "lease") ? store->lease : store->retention;
    int64_t less_ms = 0;
    if (!text_is(span, "lease") && !text_is(span, "retention"))
        duration_parse(span, &ms);
    if (less)
        duration_parse(less, &less_ms);
    if (less_ms > ms)
        return journal_remark(play->journal, CODE_RULED_OUT, "the %s is under %s", span, less);
    if (ms - less_ms > START_MS + LONGEST_CASE_MS - play->now)
        return journal_remark(play->journal, CODE_RULED_OUT,
                              "the store keeps keys for longer than can be tried");
    play->now += ms - less_ms;
    journal_add(play->journal, NULL, "clock + %s%s%s", span, less ? " - " : "", less ? less : "");
    return true;
}

/* It has the arguments of every function, each of which takes those that it needs. */
static json_t *new_request(struct play *play, const json_t *step, const char *verb)
{
    const char *name = member_text(step, verb);
    const char *holder = member_text_or(step, "token", name);
    const char *token = member_text(json_object_get(play->actors, holder), "token");
    json_t *key = step_key(step, play->salt);
    return json_pack("{sssosOsosssososI}", "op", verb, "key", key, "workspace",
                     json_object_get(key, "workspace"), "request_hash", step_request_hash(step),
                     "token", token ? token : "00000000-0000-4000-8000-000000000000", "answer",
                     step_answer(step, name), "note", actor_note(name), "now",
                     (json_int_t)play->now);
}

static const char *outcome_of(const json_t *reply)
{
    bool asked = json_object_get(reply, "state");
    const char *word = member_text(reply, asked ? "state" : "result");
    return word ? word : "a value that store.h does not have";
}

/* The reply, or NULL if the store failed. */
static json_t *call(struct play *play, const json_t *actor, const json_t *request)
{
    struct error error;
    void *self = play->handles[member_integer(actor, "handle")];
    json_t *reply = store_dispatch(play->subject, self, request, &error);
    if (reply && !member_is(reply, "result", "failed"))
        return reply;
    const char *why = reply ? member_text(reply, "error") : error.text;
    journal_remark(play->journal, CODE_CALL_FAILED, "`%s` failed%s%s", member_text(request, "op"),
                   why ? ": " : "", why ? why : "");
    json_decref(reply);
    return NULL;
}

static bool call_plain(struct play *play, const json_t *actor, const char *function)
{
    json_t *request = json_pack("{ss}", "op", function);
    json_t *reply = call(play, actor, request);
    bool done = reply && (member_is(reply, "result", "ok") ||
                          journal_remark(play->journal, CODE_CALL_FAILED, "`%s` gave %s", function,
                                         outcome_of(reply)));
    json_decref(reply);
    json_decref(request);
    return done;
}

/* As a server would: in a transaction, which commits unless the claim was lost. */
static json_t *call_in_transaction(struct play *play, const json_t *actor, const json_t *request)
{
    json_t *reply = call_plain(play, actor, "begin") ? call(play, actor, request) : NULL;
    if (!member_is(reply, "result", "ok") || !call_plain(play, actor, "commit"))
        call_plain(play, actor, "rollback");
    if (!remark_is_doubt(&play->journal->remark))
        return reply;
    json_decref(reply);
    return NULL;
}

static char *describe_expected(const json_t *expected, const char *usual)
{
    if (!json_is_array(expected))
        return text_copy(expected ? json_string_value(expected) : usual);
    struct buffer words = {0};
    for (size_t i = 0; i < json_array_size(expected); i++)
        buffer_printf(&words, "%s%s", i ? " or " : "",
                      json_string_value(json_array_get(expected, i)));
    return buffer_take(&words);
}

static bool check_outcome(struct play *play, const json_t *step, const struct store_verb *verb,
                          const char *outcome)
{
    const json_t *expected = json_object_get(step, "expect");
    const char *rule = member_text(step, "rule");
    const char *meaning = member_text(step, "otherwise");
    char *words = describe_expected(expected, verb->usual);
    bool is_met = text_is(words, outcome) || json_has_text(expected, outcome);
    if (!rule)
        rule = text_is(verb->name, "claim") ? "isolated" : "recovers";
    if (!is_met) {
        journal_set(play->journal, "note", "expected %s", words);
        journal_find(play->journal, rule, "%s%s`%s` gave %s, not %s", meaning ? meaning : "",
                     meaning ? ": " : "", verb->name, outcome, words);
    }
    free(words);
    return expectations_note(&play->journal->expectations, step, "expect", is_met);
}

/* The answer or note that came back must be the one that the step's `from` gave. */
static bool check_kept(struct play *play, const json_t *step, const json_t *reply)
{
    static const char *const parts[] = {"/answer/status", "/answer/headers", "/answer/body",
                                        "/note", NULL};
    const char *from = member_text(step, "from");
    for (const char *const *part = parts; from && *part; part++) {
        const json_t *seen = json_at(reply, *part);
        const char *name = strrchr(*part, '/') + 1;
        if (seen && !json_equal(seen, json_at(json_object_get(play->actors, from), *part))) {
            journal_set(play->journal, "note", "other %s", name);
            return journal_find(play->journal, "same-answer",
                                "the %s that %s recorded did not come back", name, from);
        }
    }
    return true;
}

static bool check_token(struct play *play, const json_t *request, const json_t *reply)
{
    if (!member_is(reply, "state", "claimed"))
        return true;
    const char *token = member_text(reply, "token");
    json_t *claim = json_pack("[Os]", json_object_get(request, "key"), token);
    const char *fault =
        *token && strlen(token) < IDEMRIG_TOKEN_SIZE ? NULL : "is empty or has no end";
    for (size_t i = 0; i < json_array_size(play->tokens); i++)
        if (json_equal(claim, json_array_get(play->tokens, i)))
            fault = "is that of an earlier claim on the key";
    json_array_append_new(play->tokens, claim);
    if (fault)
        journal_set(play->journal, "note", "token '%s'", token);
    return !fault || journal_find(play->journal, "fenced", "the claim's token %s", fault);
}

static void remember(struct play *play, const char *name, const json_t *request,
                     const json_t *reply)
{
    json_t *actor = actor_named(play, name);
    if (json_object_get(reply, "token"))
        json_object_set(actor, "token", json_object_get(reply, "token"));
    if (member_is(request, "op", "complete") && member_is(reply, "result", "ok"))
        json_object_set(actor, "answer", json_object_get(request, "answer"));
    if (member_is(request, "op", "record_unknown"))
        json_object_set(actor, "note", json_object_get(request, "note"));
    if (reply && (member_is(request, "op", "commit") || member_is(request, "op", "rollback")))
        play->transactor = NULL;
    if (member_is(request, "op", "begin"))
        play->transactor = name;
}

static bool act(struct play *play, const json_t *step, const struct store_verb *verb)
{
    const char *name = member_text(step, verb->name);
    const json_t *actor = actor_named(play, name);
    json_t *description = step_describe(step, verb->name);
    json_t *request = new_request(play, step, verb->name);
    bool needs_transaction = text_is(verb->name, "complete") && !play->transactor;
    json_t *reply = (needs_transaction ? call_in_transaction : call)(play, actor, request);
    journal_add(play->journal, name, "%s", json_string_value(description));
    journal_set(play->journal, "answer", "%s", reply ? outcome_of(reply) : "failed");
    remember(play, name, request, reply);
    bool is_right = reply && check_outcome(play, step, verb, outcome_of(reply)) &&
                    expectations_note(&play->journal->expectations, step, "from",
                                      check_kept(play, step, reply)) &&
                    check_token(play, request, reply);
    json_decref(reply);
    json_decref(request);
    json_decref(description);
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

void store_play_steps(const struct idemrig_subject *subject, const json_t *steps, uint64_t salt,
                      struct journal *journal)
{
    struct play play = {.subject = subject,
                        .journal = journal,
                        .now = START_MS,
                        .actors = json_object(),
                        .tokens = json_array()};
    snprintf(play.salt, sizeof play.salt, "%016" PRIx64 "-", salt);
    bool goes_on = open_handles(&play) && is_usable(subject->store, journal);
    for (size_t i = 0; goes_on && i < json_array_size(steps); i++) {
        const json_t *step = json_array_get(steps, i);
        const struct store_verb *verb = store_verb_of(step);
        goes_on = text_is(verb->name, "clock") ? move_clock(&play, step) : act(&play, step, verb);
    }
    if (play.transactor)
        call_plain(&play, actor_named(&play, play.transactor), "rollback");
    for (size_t i = 0; i < STORE_HANDLES; i++)
        if (play.handles[i] && subject->close)
            subject->close(play.handles[i]);
    json_decref(play.actors);
    json_decref(play.tokens);
}
