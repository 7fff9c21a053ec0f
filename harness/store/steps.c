#include "harness/store/steps.h"

#include "harness/base/json.h"
#include "harness/store/verbs.h"

/* What the steps so far have set up. */
struct story {
    json_t *claimers;       /* a set of actors */
    json_t *recorders;      /* those who gave an answer or a note */
    const char *transactor; /* whose transaction is open, or NULL */
};

static void check_options(struct node step, const struct store_verb *verb)
{
    struct node expect = node_member(step, "expect");
    node_foreach (option, step)
        if (!text_is(option.name, verb->name) && !text_has_word(verb->options, option.name))
            node_reject(option, "`%s` does not go with `%s`", option.name, verb->name);
    for (size_t i = 0; i < node_count(expect); i++)
        if (!text_has_word(verb->answers, node_text(node_item(expect, i))))
            node_reject(node_item(expect, i), "`%s` answers one of:%s", verb->name, verb->answers);
    if (!expect.value && !verb->usual)
        node_reject(step, "`%s` needs `expect`", verb->name);
    if (expect.value && !node_member(step, "rule").value)
        node_reject(expect, "`expect` needs `rule`: which rule is broken if it is not met");
    if (node_member(step, "less").value &&
        !text_has_word("lease retention", member_text(step.value, "clock")))
        node_reject(node_member(step, "less"), "`less` goes with `clock: lease` or `retention`");
}

static void check_references(struct node step, const struct store_verb *verb, struct story *story)
{
    const char *actor = member_text(step.value, verb->name);
    struct node from = node_member(step, "from");
    struct node holder =
        node_member(step, json_object_get(step.value, "token") ? "token" : verb->name);
    if (from.value && !json_object_get(story->recorders, node_text(from)))
        node_reject(from, "no earlier step has %s record an answer or a note", node_text(from));
    if (text_has_word(verb->options, "token") && !text_is(node_text(holder), "forged") &&
        !json_object_get(story->claimers, node_text(holder)))
        node_reject(holder, "%s has no token: no earlier step has it claim", node_text(holder));
    if (text_has_word("claim look_up", verb->name))
        json_object_set_new(story->claimers, actor, json_true());
    if (text_has_word("complete record_unknown", verb->name))
        json_object_set_new(story->recorders, actor, json_true());
}

/* Calls are made one at a time, so another actor could wait for the transaction's lock for ever. */
static void check_transaction(struct node step, const struct store_verb *verb, struct story *story)
{
    const char *actor = member_text(step.value, verb->name);
    bool ends = text_has_word("commit rollback", verb->name);
    if (!story->transactor && ends)
        node_reject(step, "`%s` needs a `begin` before it", verb->name);
    if (story->transactor && (!text_is(actor, story->transactor) ||
                              !text_has_word("complete purge commit rollback", verb->name)))
        node_reject(step, "until its transaction ends, only %s may act, by `complete` or `purge`",
                    story->transactor);
    if (ends || text_is(verb->name, "begin"))
        story->transactor = ends ? NULL : actor;
}

json_t *store_steps_read(struct node block)
{
    struct node steps = node_member(block, "steps");
    struct story story = {json_object(), json_object(), NULL};
    for (size_t i = 0; i < node_count(steps) && !block.reading->failed; i++) {
        struct node step = node_item(steps, i);
        const struct store_verb *verb = store_verb_of(step.value);
        if (!verb) {
            node_reject(step, "a step needs one of claim, look_up, complete, release, "
                              "record_unknown, sweep, purge, begin, commit, rollback or clock");
            break;
        }
        check_options(step, verb);
        check_references(step, verb, &story);
        check_transaction(step, verb, &story);
    }
    if (story.transactor)
        node_reject(steps, "the transaction of %s is never ended", story.transactor);
    json_decref(story.claimers);
    json_decref(story.recorders);
    return steps.value ? json_incref(steps.value) : json_array();
}
