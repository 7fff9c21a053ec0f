#include "harness/store/recall.h"

#include "harness/base/text.h"
#include "harness/judge/evidence.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static bool agree(const char *one, const char *other)
{
    return one == other || text_is(one, other);
}

static bool has_key(const struct past_call *call)
{
    return store_verbs[call->action.verb].arguments & TAKES_KEY;
}

/* Plain keys are named by one capital letter. */
static bool has_odd_key(const struct past_call *call)
{
    const char *key = call->action.key;
    return call->action.padding || (key && (strlen(key) != 1 || !isupper((unsigned char)*key)));
}

/* In what two calls name different keys, or NULL. */
static const char *name_difference(const struct store_action *one, const struct store_action *other)
{
    if (!agree(one->workspace, other->workspace) || !agree(one->user, other->user))
        return "tenant";
    return agree(one->key, other->key) && one->padding == other->padding ? NULL : "key";
}

/* Such as "claim-in-flight". */
static void add_call(json_t *evidence, enum facet facet, const struct past_call *call)
{
    char *word = text_format("%s-%s", store_verbs[call->action.verb].name,
                             store_outcome_name(call->outcome));
    evidence_add(evidence, facet, word);
    free(word);
}

static void add_standing(const struct past_call *last, const struct past_call *claim,
                         json_t *evidence)
{
    const struct store_action *action = &last->action;
    const char *holder = action->token ? action->token : action->actor;
    if (store_verbs[action->verb].arguments & TAKES_TOKEN)
        evidence_add(evidence, FACET_BY,
                     claim && !action->forges_token && text_is(holder, claim->action.actor)
                         ? "holder"
                         : "overtaken");
    int64_t request = claim && claim->action.request ? claim->action.request : 1;
    if (claim && store_verbs[action->verb].arguments & TAKES_REQUEST_HASH &&
        request != (action->request ? action->request : 1))
        evidence_add(evidence, FACET_DIFFERS, "request");
}

void recall_circumstances(const struct list *calls, const struct idemrig_store *store,
                          json_t *evidence)
{
    const struct past_call *last = list_last(calls);
    const struct past_call *claim = NULL, *change = NULL;
    json_object_clear(evidence);
    list_foreach (const struct past_call, call, calls) {
        const char *difference = name_difference(&last->action, &call->action);
        if (call == last)
            break;
        if (!has_key(call)) {
            evidence_add(evidence, FACET_AFTER, store_verbs[call->action.verb].name);
        } else if (difference) {
            evidence_add(evidence, FACET_DIFFERS, difference);
            evidence_add(evidence, FACET_DIFFERS,
                         has_odd_key(call) || has_odd_key(last) ? "odd-key" : NULL);
        } else {
            add_call(evidence, FACET_EARLIER, call);
            if (call->outcome == GAVE_CLAIMED && change && change == claim)
                evidence_add(evidence, FACET_EARLIER, "overtaken");
            if (call->outcome == GAVE_CLAIMED && change &&
                call->now - change->now >= store->retention)
                evidence_add(evidence, FACET_BY, "successor");
            claim = call->outcome == GAVE_CLAIMED ? call : claim;
            change = call->outcome & (GAVE_CLAIMED | GAVE_OK) ? call : change;
        }
    }
    add_standing(last, claim, evidence);
    evidence_add(evidence, FACET_CALL, store_verbs[last->action.verb].name);
    evidence_add(evidence, FACET_GOT, store_outcome_name(last->outcome));
    for (unsigned outcome = GAVE_FREE; outcome <= GAVE_FAILED; outcome <<= 1)
        if (last->action.expected & outcome)
            evidence_add(evidence, FACET_WANTED, store_outcome_name(outcome));
    int64_t age = change ? last->now - change->now : 0;
    evidence_add(evidence, FACET_CLOCK, age ? "moved" : NULL);
    evidence_add(evidence, FACET_CLOCK, age >= store->lease ? "past-lease" : NULL);
    evidence_add(evidence, FACET_CLOCK, age >= store->retention ? "past-retention" : NULL);
}
