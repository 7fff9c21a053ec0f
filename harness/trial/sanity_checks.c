#include "harness/trial/sanity_checks.h"

#include "harness/base/json.h"
#include "harness/trial/advice.h"
#include "harness/trial/jumps.h"
#include "harness/trial/send.h"
#include "harness/trial/tally.h"
#include "harness/trial/waits.h"
#include "harness/world/provider.h"

enum { LATE_EFFECT_MS = 1500, RECOUNT_MS = 250, POLL_MS = 10000 };

static bool give_up(struct trial *trial, const char *setting, const char *reason)
{
    return trial_give_up(trial, CODE_EFFECTS_UNSEEN, advice_for(setting), "%s", reason);
}

/*
 * Nothing tells when a job that we do not know of has run, so this can only wait a while. Unless
 * that job may run outside the world, time that all would sleep through is skipped.
 */
static bool check_not_late(struct trial *trial)
{
    struct executor *executor = trial->executor;
    if (executor->tamper || (trial->jobs.were_struck && executor_can_jump(executor)))
        return true; /* in the second case, hours have passed already */
    for (int waited = 0; !executor->absence_was_real && waited < LATE_EFFECT_MS;
         waited += RECOUNT_MS) {
        if (executor->facts.path.count && executor_can_jump(executor) &&
            !executor->facts.shares_store)
            world_wait_briskly(executor->world, (struct wait){.limit_ms = RECOUNT_MS});
        else
            trial_pause(trial, RECOUNT_MS);
        if (executor->world->workers.count && executor_can_jump(executor))
            executor_let_time_pass(executor, POLL_MS);
        if (!tally_count(trial))
            return false;
        if (!rules_find_unapplied(&trial->history, executor->settings))
            return give_up(trial, "settle",
                           "a write was applied some time after its answer, so the target must "
                           "say when its jobs have all run");
    }
    executor->absence_was_real = true;
    return true;
}

static bool new_writes_show(const struct trial *trial, const struct operation *like)
{
    struct trial aside;
    trial_init_aside(&aside, trial);
    struct send_options options = {.route = like->route, .tenant = like->tenant};
    size_t calls = provider_count_calls(trial->executor->world->provider);
    const struct attempt *attempt = trial_send(&aside, &options);
    /* Our own provider misses nothing: if it is called and applies nothing, the key was old. */
    bool shows = attempt && (!rules_find_unapplied(&aside.history, trial->executor->settings) ||
                             (provider_count_calls(trial->executor->world->provider) > calls &&
                              json_equal(attempt->operation->effects, like->effects) &&
                              effects_most(like->effects) > 0 && text_is(like->route, "provider")));
    trial_release(&aside);
    return shows;
}

bool sanity_check_absent_effects(struct trial *trial)
{
    const struct attempt *success =
        rules_find_unapplied(&trial->history, trial->executor->settings);
    if (!success || trial->jobs.are_given_up)
        return true;
    if (!check_not_late(trial))
        return false;
    /* Until `control` has passed, it is what shows that writes can be seen. */
    bool calibrated = trial->executor->facts.weights;
    if (!calibrated || new_writes_show(trial, success->operation))
        return true;
    if (text_is(success->operation->route, "provider"))
        return give_up(trial, "provider",
                       "a write did not call the provider, or did not show in `effects`");
    return give_up(trial, "next", "`effects` does not show new writes here; is its list paged?");
}

bool sanity_check_effects(struct trial *trial, const struct attempt *attempt)
{
    const char *effect;
    double seen;
    if (tally_is_exactly_one(trial, attempt->operation, &effect, &seen))
        return true;
    if (seen == 0 && !check_not_late(trial))
        return false;
    bool is_repeat = false;
    list_foreach (struct attempt, earlier, &trial->history.attempts)
        is_repeat |=
            earlier != attempt && text_is(earlier->operation->request, attempt->operation->request);
    if (seen == 0 && !is_repeat)
        return trial_give_up(
            trial, CODE_EFFECTS_UNSEEN,
            advice_for(attempt->exchange->answer.status == 202 ? "accepted" : "next"),
            "a write was answered %s, but `%s` does not show its marker",
            answer_label(&attempt->exchange->answer).text, effect);
    if (seen != 0)
        return trial_give_up(trial, CODE_EFFECTS_UNSEEN, advice_for("select"),
                             "`%s` showed one write as %g of them", effect, seen);
    return trial_give_up(
        trial, CODE_EFFECTS_UNSEEN, NULL,
        "`%s` cannot see a duplicate: the same write under a new key added nothing. "
        "Choose a write that adds something each time it runs",
        effect);
}

/*
 * A write that ran after its key had been in use shows by itself that a lease or retention passed.
 */
static bool shows_time_passing(const struct history *history)
{
    list_foreach (struct attempt, attempt, &history->attempts) {
        list_foreach (struct attempt, earlier, &history->attempts) {
            bool took_over = earlier->operation == attempt->operation &&
                             earlier->meaning == MEANS_IN_FLIGHT && earlier->sent < attempt->sent;
            if (attempt->new_effects > 0 && (took_over || attempt->operation->predecessor))
                return true;
        }
    }
    return false;
}

static bool rests_on_clock(const struct finding *finding)
{
    return finding->rests_on_clock;
}

/*
 * The target's word that a store holds no times is enough for a pass, but not for blame: a key that
 * expires in that store would look just as stuck. So the store must have had no say since the jump.
 */
static void check_store_left_behind(struct trial *trial)
{
    const struct executor *executor = trial->executor;
    const char *store = executor->world->store_left_behind;
    bool may_have_had_say = executor->injector.has_called_out || !executor->facts.supervised;
    if (store && trial->jumped && may_have_had_say &&
        findings_drop(&trial->findings, rests_on_clock))
        trial_give_up(trial, CODE_REAL_CLOCK, advice_for("holds_times"),
                      "time did not free a key or a job. Either that is a fault, or an external "
                      "service such as %s does hold times, and no jump reached it",
                      store);
}

void sanity_check_clock(struct trial *trial)
{
    check_store_left_behind(trial);
    enum clock_kind clock = trial->executor->world->clock;
    const char *foreign = trial->executor->facts.foreign;
    if (!trial->jumped || clock == CLOCK_IS_REAL || (!foreign && !trial->clock_unread))
        return;
    bool dropped = findings_drop(&trial->findings, rests_on_clock);
    /* Under the supervisor every reading is ours, so a server that takes none does not use time. */
    bool harmless =
        (!foreign && clock == CLOCK_BY_SUPERVISOR) || shows_time_passing(&trial->history);
    if (harmless && !dropped)
        return;
    if (foreign)
        trial_give_up(trial, CODE_REAL_CLOCK, advice_for("services"), FOREIGN_STORE, foreign);
    else
        trial_give_up(trial, CODE_CLOCK_UNREAD, NULL,
                      "the server did not read the clock after it was moved");
}
