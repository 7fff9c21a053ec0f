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

static bool has_no_lease(const struct terms *terms)
{
    return member_is(terms->settings, "lease", "none");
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
        if (!earlier->answered || earlier->answered > stuck->sent ||
            attempt_is_held_at(earlier, stuck->sent))
            return; /* it may be alive, and so rightly in flight */
        all_refused &= meaning_is_definite_refusal(earlier->meaning) && !earlier->held;
        claimant = earlier;
    }
    if (!claimant)
        return;
    int64_t waited_ms = stuck->sent_ms - claimant->answered_ms;
    if (all_refused) {
        findings_add(findings, "recovers", stuck->line, "stuck",
                     "the key is still in flight after its request was refused");
    } else if (!has_no_lease(terms) && waited_ms >= terms->lapsed_ms) {
        struct finding *finding =
            findings_add(findings, "recovers", stuck->line, "stuck",
                         "the key is still in flight %s after its request ended",
                         duration_format(waited_ms).text);
        if (finding)
            finding->rests_on_clock = true;
    }
}

/* Whether the claim that turned `witness` away can only have been `holder`'s. */
static bool shows_claim_of(const struct history *history, const struct terms *terms,
                           const struct attempt *witness, const struct attempt *holder)
{
    if (!is_rival(witness, holder) || !meaning_is_turned_away(witness->meaning) ||
        witness->sent < holder->held)
        return false;
    list_foreach (struct attempt, other, &history->attempts) {
        bool lapsed = !has_no_lease(terms) && witness->sent_ms - other->sent_ms >= terms->lapsed_ms;
        bool harmless = !other->held && meaning_is_turned_away(other->meaning);
        if (other != witness && is_rival(other, holder) && other->sent < witness->answered &&
            !lapsed && !harmless)
            return false;
    }
    return true;
}

static bool was_claimed_before(const struct history *history, const struct terms *terms,
                               const struct attempt *holder, moment when)
{
    list_foreach (struct attempt, witness, &history->attempts)
        if (witness->answered && witness->answered < when &&
            shows_claim_of(history, terms, witness, holder))
            return true;
    return false;
}

static void judge_exclusive(const struct history *history, const struct terms *terms,
                            const struct attempt *holder, struct list *findings)
{
    list_foreach (struct attempt, duplicate, &history->attempts) {
        if (duplicate == holder || duplicate->operation != holder->operation ||
            duplicate->new_effects <= 0 || duplicate->held ||
            !was_claimed_before(history, terms, holder, duplicate->sent))
            continue;
        int64_t age_ms = duplicate->answered_ms - holder->sent_ms;
        if (attempt_is_held_at(holder, duplicate->answered) &&
            (age_ms < terms->live_ms || has_no_lease(terms)))
            findings_add(findings, "exclusive", duplicate->line, "ran",
                         "a duplicate ran %s into the lease of a request that was still alive",
                         duration_format(age_ms).text);
        else if (has_no_lease(terms) && holder->was_killed && duplicate->sent > holder->answered)
            findings_add(findings, "exclusive", duplicate->line, "ran",
                         "a dead claim was taken over, though the target says `lease: none`");
    }
}

/* The only sign of an unfenced commit may be who won: there is still exactly one effect. */
static void judge_fenced(const struct history *history, const struct terms *terms,
                         const struct attempt *stale, const struct attempt *successor,
                         struct list *findings)
{
    if (stale->operation != successor->operation || !attempt_is_held_at(stale, successor->sent) ||
        !stale->freed || !was_claimed_before(history, terms, successor, stale->freed))
        return;
    bool was_unwritten = false;
    list_foreach (struct count, count, &history->counts) {
        if (count->operation != stale->operation || !attempt_is_held_at(successor, count->at))
            continue;
        if (count->at < stale->freed)
            was_unwritten = effects_most(count->effects) == 0;
        else if (was_unwritten && effects_most(count->effects) > 0)
            findings_add(findings, "fenced", count->line, "the stale writer committed",
                         "a writer committed after its claim had been taken over");
    }
}

void rules_judge_claims(const struct history *history, const struct terms *terms,
                        struct list *findings)
{
    list_foreach (struct attempt, attempt, &history->attempts) {
        if (attempt->meaning == MEANS_IN_FLIGHT && !attempt->is_early && !attempt->held)
            judge_recovers(history, terms, attempt, findings);
        if (!attempt->held)
            continue;
        judge_exclusive(history, terms, attempt, findings);
        list_foreach (struct attempt, successor, &history->attempts)
            if (successor->held && member_flag(terms->settings, "fenced"))
                judge_fenced(history, terms, attempt, successor, findings);
    }
}
