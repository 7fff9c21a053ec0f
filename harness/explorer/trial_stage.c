#include "harness/explorer/trial_stage.h"

#include "harness/base/json.h"
#include "harness/input/template.h"
#include "harness/interpreter/schedule.h"
#include "harness/trial/feigned_kills.h"
#include "harness/trial/holds.h"

static bool play(struct stage *base, struct move move, struct sequel *sequel)
{
    struct trial_stage *stage = (struct trial_stage *)base;
    struct trial *trial = &stage->trial;
    json_t *line = move_to_line(move);
    json_array_append_new(stage->lines, line);
    struct action action = action_compile(line);
    action.turn.is_brief = move.is_brief;
    if (!schedule_play_action(trial, &(struct schedule){0}, &action))
        return false;
    stage->has_passed_lease |= move.kind == MOVE_PASS_LEASE;
    if (move.kind == MOVE_PASS_RETENTION) {
        stage->period_ms = world_now_ms(trial->executor->world);
        stage->has_passed_lease = false;
    }
    *sequel = (struct sequel){.effects = history_count_effects(&trial->history)};
    if (move_has_attempt(move)) {
        const struct followed *followed = trial->followed.items[move.attempt];
        sequel->footing = followed->footing;
        sequel->meaning = followed->attempt->meaning;
        sequel->trail = &followed->leash.trail;
    }
    return true;
}

static int64_t lease_jump_ms(const struct executor *executor)
{
    int64_t past_ms = facts_lease(&executor->promises, &executor->facts).past_ms;
    return past_ms > executor->facts.takeover.after_ms ? past_ms
                                                       : executor->facts.takeover.after_ms;
}

/*
 * A key may be forgotten once its retention is over, and a request that was at work meanwhile may
 * then rightly write again. With one expiry for claim and record, that leaves one jump, and only
 * while the write is known not to have been made.
 */
static bool may_pass_lease(struct stage *base)
{
    const struct trial_stage *stage = (struct trial_stage *)base;
    const struct trial *trial = &stage->trial;
    const struct executor *executor = trial->executor;
    int64_t kept_ms = facts_retention(&executor->promises, &executor->facts).least_ms;
    if (!base->repertoire.has_lease)
        return false;
    if (!kept_ms ||
        world_now_ms(executor->world) + lease_jump_ms(executor) < stage->period_ms + kept_ms)
        return true;
    const struct operation *latest = list_last(&trial->history.operations);
    bool is_unwritten = effects_most(latest->effects) == 0 && !trial_holds_lock(trial);
    return base->repertoire.has_one_expiry && !stage->has_passed_lease &&
           (is_unwritten || !trial->holds.count);
}

static struct repertoire repertoire_of(const struct executor *executor)
{
    const json_t *write = json_object_get(executor->settings, "write");
    struct span retention = facts_retention(&executor->promises, &executor->facts);
    return (struct repertoire){
        .kills = !executor->facts.forgets,
        .has_lease = executor->promises.lease.kind != BOUNDS_ENDLESS,
        .has_retention =
            retention.least_ms && !world_cannot_wait(executor->world, retention.past_ms),
        .has_one_expiry = retention.least_ms && lease_jump_ms(executor) >= retention.least_ms,
        .has_other_request = template_uses(write, "marker") && !executor->promises.replays_reuse,
        .is_alone = executor->promises.instances == 1,
    };
}

/* Each request that is held or killed takes an instance out of action, and one more must serve. */
static size_t count_instances(const struct plan *plan)
{
    size_t out_of_action = 0;
    for (size_t i = 0; i < plan->count; i++) {
        enum deviation_kind kind = plan->deviations[i].kind;
        out_of_action += kind == DEVIATION_SWITCH || kind == DEVIATION_FREEZE ||
                         (kind == DEVIATION_KILL && plan->deviations[i].step);
    }
    return (out_of_action ? out_of_action : 1) + 1;
}

bool trial_stage_play(struct trial_stage *stage, struct executor *executor, const struct plan *plan,
                      bool may_feign_kills, struct logbook *logbook)
{
    *stage = (struct trial_stage){.stage = {repertoire_of(executor), play, may_pass_lease},
                                  .lines = json_array()};
    struct trial *trial = &stage->trial;
    logbook->count = 0;
    executor->injector.studies_threads = true;
    bool was_followed = trial_begin(trial, executor, count_instances(plan), true);
    if (was_followed) {
        executor->injector.studies_threads = true; /* again, if the world had to be replaced */
        stage->period_ms = world_now_ms(executor->world);
        trial->may_feign_kills = may_feign_kills;
        was_followed = pilot_follow(&stage->stage, plan, logbook);
    }
    if (!was_followed)
        trial_stop(trial, TRIAL_MISSED, "the requests took other steps than before");
    trial_finish(trial);
    const struct attempt *last = list_last(&trial->history.attempts);
    was_followed &= trial->state == TRIAL_RUNNING;
    trial->ended_well = was_followed && last->meaning == MEANS_SUCCESS;
    if (feigned_kills_held_up(trial))
        return was_followed;
    trial_stage_release(stage);
    return trial_stage_play(stage, executor, plan, false, logbook);
}

void trial_stage_release(struct trial_stage *stage)
{
    stage->trial.executor->injector.studies_threads = false;
    trial_release(&stage->trial);
    json_decref(stage->lines);
}
