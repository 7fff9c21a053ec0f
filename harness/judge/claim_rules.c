/*
 * The rules on claims. A claim cannot be seen, so each rule first looks for proof of one in the
 * history: somebody was turned away. Where a hold was meant to land proves nothing.
 */
#include "harness/judge/rules.h"

#include "harness/base/duration.h"
#include "harness/base/json.h"

static bool is_rival(const struct attempt *one, const struct attempt *other)
{
    return one != other && operations_share_key(one->operation, other->operation);
}

/* On another route, such as `refused`, a request has reasons of its own to be turned away. */
static bool is_on_same_route(const struct attempt *one, const struct attempt *other)
{
    return text_is(one->operation->route, other->operation->route);
}

static bool has_no_lease(const struct terms *terms)
{
    return member_is(terms->settings, "lease", "none");
}

static bool is_within_lease(const struct terms *terms, const struct attempt *holder, int64_t now_ms)
{
    return has_no_lease(terms) || now_ms - holder->sent_ms < terms->live_ms;
}

static bool has_ended_by(const struct attempt *attempt, moment when)
{
    return attempt_ended(attempt) && attempt_ended(attempt) < when;
}

/* The standstill that lasted from one moment to the other, or NULL. A kill makes one last. */
static const struct standstill *still_between(const struct attempt *attempt, moment from, moment to)
{
    const struct standstill *last = list_last(&attempt->standstills);
    if (attempt->was_killed && last && last->from < from)
        return last;
    const struct standstill *standstill = attempt_held_at(attempt, from);
    return standstill == attempt_held_at(attempt, to) ? standstill : NULL;
}

/* After a write, a key that stays in flight is all that keeps a retry from making it again. */
static bool failed_unwritten(const struct history *history, const struct attempt *attempt,
                             moment by)
{
    int effects = UNCOUNTED;
    list_foreach (struct count, count, &history->counts)
        if (count->operation == attempt->operation && attempt->answered < count->at &&
            count->at < by)
            effects = effects_most(count->effects);
    return attempt->owes_release && attempt->meaning != MEANS_SUCCESS && effects == 0;
}

static void judge_recovers(const struct history *history, const struct terms *terms,
                           const struct attempt *stuck, struct list *findings)
{
    const struct attempt *claimant = NULL;
    bool all_refused = true;
    list_foreach (struct attempt, earlier, &history->attempts) {
        if (!is_rival(earlier, stuck) || earlier->sent > stuck->answered ||
            (earlier->meaning == MEANS_IN_FLIGHT && !earlier->held))
            continue;
        if (!has_ended_by(earlier, stuck->sent))
            return; /* it may be alive, and so rightly in flight */
        all_refused &= meaning_is_definite_refusal(earlier->meaning) && !earlier->held;
        if (!claimant || attempt_ended(earlier) > attempt_ended(claimant))
            claimant = earlier;
    }
    if (!claimant)
        return;
    int64_t waited_ms = stuck->sent_ms - attempt_ended_ms(claimant);
    if (all_refused) {
        findings_add(findings, RULE_RECOVERS, NULL, stuck->line, SYMPTOM_STUCK,
                     "the key is still in flight after its request was refused");
    } else if (failed_unwritten(history, claimant, stuck->sent)) {
        findings_add(findings, RULE_RECOVERS, NULL, stuck->line, SYMPTOM_STUCK,
                     "the key is still in flight after its request failed and wrote nothing");
    } else if (!has_no_lease(terms) && waited_ms >= terms->lapsed_ms) {
        struct finding *finding =
            findings_add(findings, RULE_RECOVERS, NULL, stuck->line, SYMPTOM_STUCK,
                         "the key is still in flight %s after its request ended",
                         duration_format(waited_ms).text);
        if (finding)
            finding->rests_on_clock = true;
    }
}

/* Whether `other` may have had the claim that turned `witness` away. */
static bool may_have_claimed(const struct terms *terms, const struct attempt *other,
                             const struct attempt *witness)
{
    bool has_ended = has_ended_by(other, witness->sent);
    if (!other->held && meaning_is_turned_away(other->meaning) &&
        (has_ended || is_on_same_route(other, witness)))
        return false;
    if (has_ended && other->operation->ended && !witness->operation->ended)
        return false;
    /* It may have claimed at any time at which it ran, and a key stays bound past its lease. */
    const struct standstill *still = still_between(other, witness->sent, witness->answered);
    if (has_no_lease(terms) || (!still && !has_ended) || witness->operation != other->operation)
        return true;
    int64_t age_ms = witness->sent_ms - (still ? still->from_ms : attempt_ended_ms(other));
    return age_ms < terms->lapsed_ms || (!has_ended && age_ms < terms->spares_living_ms);
}

/* Whether a claim of `holder`'s key, and no fault of its own, is what turned it away. */
static bool is_witness_for(const struct terms *terms, const struct attempt *witness,
                           const struct attempt *holder)
{
    return !witness->held && is_rival(witness, holder) && is_on_same_route(witness, holder) &&
           meaning_is_turned_away(witness->meaning) &&
           !(terms->may_only_bind && witness->operation != holder->operation);
}

/* Whether the claim that turned `witness` away can only have been `holder`'s. */
static bool shows_claim_of(const struct history *history, const struct terms *terms,
                           const struct attempt *witness, const struct attempt *holder)
{
    if (!is_witness_for(terms, witness, holder))
        return false;
    list_foreach (struct attempt, other, &history->attempts)
        if (other != witness && is_rival(other, holder) && other->sent < witness->answered &&
            may_have_claimed(terms, other, witness))
            return false;
    return true;
}

/* Whether the holder has shown a claim, and has not moved between that and `when`. */
static bool was_claimed_before(const struct history *history, const struct terms *terms,
                               const struct attempt *holder, moment when)
{
    list_foreach (struct attempt, witness, &history->attempts)
        if (witness->answered && witness->answered < when &&
            still_between(holder, witness->sent, when) &&
            shows_claim_of(history, terms, witness, holder))
            return true;
    return false;
}

static void judge_exclusive(const struct history *history, const struct terms *terms,
                            const struct attempt *holder, struct list *findings)
{
    list_foreach (struct attempt, duplicate, &history->attempts) {
        if (duplicate == holder || duplicate->operation != holder->operation ||
            duplicate->new_effects <= 0 ||
            !was_claimed_before(history, terms, holder, duplicate->sent))
            continue;
        const struct standstill *still = attempt_held_at(holder, duplicate->answered);
        if (still && still->from < duplicate->sent &&
            is_within_lease(terms, holder, duplicate->answered_ms))
            findings_add(findings, RULE_EXCLUSIVE, NULL, duplicate->line, SYMPTOM_DUPLICATE_RAN,
                         "a duplicate ran %s into the lease of a request that was still alive",
                         duration_format(duplicate->answered_ms - holder->sent_ms).text);
        else if (still && still->is_slow && member_flag(terms->settings, "renews") &&
                 !(holder->answered && holder->answered < duplicate->answered))
            findings_add(findings, RULE_EXCLUSIVE, NULL, duplicate->line, SYMPTOM_DUPLICATE_RAN,
                         "a duplicate ran after %s, beside a request that was only slow",
                         duration_format(duplicate->answered_ms - holder->sent_ms).text);
        else if (has_no_lease(terms) && holder->was_killed && duplicate->sent > holder->answered)
            findings_add(findings, RULE_EXCLUSIVE, NULL, duplicate->line, SYMPTOM_DUPLICATE_RAN,
                         "a dead claim was taken over, though the target says `lease: none`");
    }
}

/* Whether any attempt of its operation but `suspect` may have written between two counts. */
static bool has_other_writer(const struct history *history, const struct attempt *suspect,
                             moment from, moment to)
{
    list_foreach (struct attempt, other, &history->attempts) {
        if (other != suspect && other->operation == suspect->operation && other->sent < to &&
            !has_ended_by(other, from) && !still_between(other, from, to) &&
            (other->held || !meaning_is_turned_away(other->meaning)))
            return true;
    }
    return false;
}

/*
 * Whether the witness was turned away by the claim of one who came after `stale`, and that claim
 * stood until `when`. It does not matter whose it was. But a request that was held before it
 * claimed may itself take over, once the other's lease is up.
 */
static bool shows_successor(const struct history *history, const struct terms *terms,
                            const struct attempt *witness, const struct attempt *stale, moment when)
{
    int64_t until_ms = attempt_ended(stale) ? attempt_ended_ms(stale) : INT64_MAX;
    bool has_successor = false;
    list_foreach (struct attempt, other, &history->attempts) {
        if (other == witness || !is_rival(other, witness) || other->sent > witness->answered ||
            !may_have_claimed(terms, other, witness))
            continue;
        bool stands =
            has_ended_by(other, witness->sent) || still_between(other, witness->sent, when);
        if (other->operation != stale->operation || other->sent <= stale->sent || !stands ||
            !(is_within_lease(terms, other, until_ms) ||
              was_claimed_before(history, terms, stale, other->sent)))
            return false;
        has_successor = true;
    }
    return has_successor;
}

static bool was_superseded(const struct history *history, const struct terms *terms,
                           const struct attempt *stale, const struct standstill *standstill,
                           moment when)
{
    list_foreach (struct attempt, witness, &history->attempts)
        if (is_witness_for(terms, witness, stale) && witness->sent > standstill->from &&
            witness->answered < standstill->to &&
            shows_successor(history, terms, witness, stale, when))
            return true;
    return false;
}

/* The only sign of an unfenced commit may be who won: there is still exactly one effect. */
static void judge_fenced(const struct history *history, const struct terms *terms,
                         const struct attempt *stale, const struct standstill *standstill,
                         struct list *findings)
{
    moment unwritten = 0;
    list_foreach (struct count, count, &history->counts) {
        if (count->operation != stale->operation || !standstill->to)
            continue;
        if (count->at < standstill->to)
            unwritten = effects_most(count->effects) == 0 ? count->at : 0;
        else if (unwritten && effects_most(count->effects) > 0 &&
                 !has_other_writer(history, stale, unwritten, count->at) &&
                 was_superseded(history, terms, stale, standstill, count->at))
            findings_add(findings, RULE_FENCED, NULL, count->line, SYMPTOM_STALE_COMMIT,
                         "a writer committed after its claim had been taken over");
    }
}

void rules_judge_claims(const struct history *history, const struct terms *terms,
                        struct list *findings)
{
    list_foreach (struct attempt, attempt, &history->attempts) {
        if (attempt->meaning == MEANS_IN_FLIGHT && !attempt->is_early && !attempt->held)
            judge_recovers(history, terms, attempt, findings);
        if (attempt->held)
            judge_exclusive(history, terms, attempt, findings);
        list_foreach (const struct standstill, standstill, &attempt->standstills)
            if (member_flag(terms->settings, "fenced"))
                judge_fenced(history, terms, attempt, standstill, findings);
    }
}
