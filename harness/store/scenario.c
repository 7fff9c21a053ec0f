#include "harness/store/scenario.h"

#include "harness/base/text.h"
#include "harness/store/action.h"

/* What the earlier actions of the case have set up. */
struct earlier {
    json_t *claimers;       /* the set of actors who may have a token */
    json_t *recorders;      /* the set of those who recorded an answer or a note */
    const char *transactor; /* whose transaction is open, or NULL */
};

static void reject_outcome(struct node word, const struct store_verb_row *verb)
{
    struct buffer names = {0};
    for (unsigned outcome = 1; outcome <= verb->outcomes; outcome <<= 1)
        if (verb->outcomes & outcome)
            buffer_printf(&names, "%s ", store_outcome_name(outcome));
    node_reject(word, "`%s` answers one of: %s", verb->name, buffer_text(&names));
    buffer_release(&names);
}

static void check_options(struct node line, const struct store_action *action)
{
    const struct store_verb_row *verb = &store_verbs[action->verb];
    struct node expect = node_member(line, "expect");
    node_foreach (option, line)
        if (!text_is(option.name, verb->name) && !text_has_word(verb->options, option.name))
            node_reject(option, "`%s` does not go with `%s`", option.name, verb->name);
    for (size_t i = 0; i < node_count(expect); i++)
        if (!(verb->outcomes & store_outcome_named(node_text(node_item(expect, i)))))
            reject_outcome(node_item(expect, i), verb);
    if (!action->expect && !verb->usual)
        node_reject(line, "`%s` needs `expect`", verb->name);
    if (action->expect && !action->rule)
        node_reject(expect, "`expect` needs `rule`: which rule is broken if it is not met");
    if (action->less && action->span == SPAN_FIXED)
        node_reject(node_member(line, "less"), "`less` goes with `clock: lease` or `retention`");
}

static void check_references(struct node line, const struct store_action *action,
                             struct earlier *earlier)
{
    const struct store_verb_row *verb = &store_verbs[action->verb];
    const char *holder = action->token ? action->token : action->actor;
    if (action->from && !json_object_get(earlier->recorders, action->from))
        node_reject(node_member(line, "from"), "no earlier step has %s record an answer or a note",
                    action->from);
    if (verb->arguments & TAKES_TOKEN && !action->forges_token &&
        !json_object_get(earlier->claimers, holder))
        node_reject(node_member(line, action->token ? "token" : verb->name),
                    "%s has no token: no earlier step has it claim", holder);
    if (action->verb == STORE_CLAIM || action->verb == STORE_LOOK_UP)
        json_object_set_new(earlier->claimers, action->actor, json_true());
    if (action->verb == STORE_COMPLETE || action->verb == STORE_RECORD_UNKNOWN)
        json_object_set_new(earlier->recorders, action->actor, json_true());
}

/* Calls are made one at a time, so another actor could wait for the transaction's lock for ever. */
static void check_transaction(struct node line, const struct store_action *action,
                              struct earlier *earlier)
{
    bool ends = action->verb == STORE_COMMIT || action->verb == STORE_ROLLBACK;
    bool fits_inside = ends || action->verb == STORE_COMPLETE || action->verb == STORE_PURGE;
    if (!earlier->transactor && ends)
        node_reject(line, "`%s` needs a `begin` before it", store_verbs[action->verb].name);
    if (earlier->transactor && (!text_is(action->actor, earlier->transactor) || !fits_inside))
        node_reject(line, "until its transaction ends, only %s may act, by `complete` or `purge`",
                    earlier->transactor);
    if (ends || action->verb == STORE_BEGIN)
        earlier->transactor = ends ? NULL : action->actor;
}

json_t *store_read_actions(struct node block)
{
    struct node lines = node_member(block, "steps");
    struct earlier earlier = {json_object(), json_object(), NULL};
    for (size_t i = 0; i < node_count(lines) && !block.reading->failed; i++) {
        struct node line = node_item(lines, i);
        struct store_action action;
        if (!store_action_read(line.value, &action)) {
            node_reject(line, "a step needs one of claim, look_up, complete, release, "
                              "record_unknown, sweep, purge, begin, commit, rollback or clock");
            break;
        }
        check_options(line, &action);
        check_references(line, &action, &earlier);
        check_transaction(line, &action, &earlier);
    }
    if (earlier.transactor)
        node_reject(lines, "the transaction of %s is never ended", earlier.transactor);
    json_decref(earlier.claimers);
    json_decref(earlier.recorders);
    return lines.value ? json_incref(lines.value) : json_array();
}
