#include "harness/explorer/batch.h"

#include "harness/base/memory.h"
#include "harness/explorer/trial_stage.h"
#include "harness/explorer/witness.h"
#include "harness/interpreter/proof.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_TRIES = 3, WORLD_SCHEDULES = 500, WORLD_DAYS = 3000 };

const struct field batch_fields[] = {
    FIELD(struct batch, serial), FIELD(struct batch, levels), FIELD(struct batch, is_exhaustive),
    FIELD(struct batch, plans),  FIELD(struct batch, marks),  {0},
};

const struct field plan_report_fields[] = {
    FIELD(struct plan_report, branches),
    FIELD(struct plan_report, mark),
    FIELD(struct plan_report, findings),
    FIELD(struct plan_report, remark),
    FIELD(struct plan_report, proof),
    FIELD(struct plan_report, is_doubt),
    {0},
};

/* One try at a plan. */
struct play {
    bool was_followed;
    enum trial_state state;
    struct remark why;
    struct branches branches;
    json_t *shapes;
    enum rule rule; /* the first that was broken */
    const char *about;
    struct moves moves;
};

static void play_release(struct play *play)
{
    branches_release(&play->branches);
    json_decref(play->shapes);
}

/* Each attempt's steps, as a key of a new object. */
static json_t *shapes_of(const struct trial *trial)
{
    json_t *shapes = json_object();
    list_foreach (struct followed, followed, &trial->followed) {
        const struct trail *trail = &followed->leash.trail;
        uint64_t hash = 0;
        for (size_t i = 0; i < trail->count; i++)
            if (trail->waypoints[i].begins_stretch || trail->waypoints[i].access == ACCESS_WRITES)
                hash = hash_text(hash, trail->waypoints[i].until.name);
        char shape[2 * sizeof hash + 1];
        snprintf(shape, sizeof shape, "%" PRIx64, hash);
        json_object_set_new(shapes, shape, json_true());
    }
    return shapes;
}

/*
 * What other scenarios leave behind would change the steps. Data that piles up slows a server down,
 * and a clock that runs on for ever overflows.
 */
static void renew_worn_world(struct executor *executor)
{
    struct world *world = executor->world;
    if (world && (world->has_run_scripts || ++world->schedules > WORLD_SCHEDULES ||
                  world->ahead_ms > WORLD_DAYS * DAY_MS))
        executor_close_world(executor);
}

static void play_once(struct executor *executor, const struct plan *plan, struct reach reach,
                      struct play *play)
{
    *play = (struct play){.state = TRIAL_INCONCLUSIVE};
    renew_worn_world(executor);
    if (!executor_open_world(executor, executor->options.with_faketime, &play->why))
        return;
    struct trial_stage stage;
    struct logbook logbook;
    play->was_followed = trial_stage_play(&stage, executor, plan, !reach.is_exhaustive, &logbook);
    play->state = stage.trial.state;
    play->why = stage.trial.why;
    if (stage.trial.findings.count) {
        const struct finding *finding = stage.trial.findings.items[0];
        play->rule = finding->rule;
        for (size_t i = 0; i < logbook.count && logbook.entries[i].move.kind != MOVE_END; i++)
            play->moves.each[play->moves.count++] = logbook.entries[i].move;
        play->about = text_intern(finding->about);
    } else if (play->was_followed) {
        branches_find(&logbook, plan, stage.stage.repertoire, reach, &play->branches);
        play->shapes = shapes_of(&stage.trial);
    }
    trial_stage_release(&stage);
}

static bool is_familiar(const struct executor *executor, json_t *shapes)
{
    const char *shape;
    json_t *unused;
    json_object_foreach (shapes, shape, unused)
        if (!json_object_get(executor->shapes, shape))
            return false;
    return true;
}

/*
 * A store does some things only now and then, such as a checkpoint. Branches at such steps could
 * not be followed, so a schedule with steps that are new is played again, until they come twice in
 * a row or its tries run out.
 */
static void leave_out_chance_steps(struct executor *executor, const struct plan *plan,
                                   struct reach reach, struct play *play)
{
    for (int tries = 1; tries < MOST_TRIES && !is_familiar(executor, play->shapes); tries++) {
        struct play again;
        play_once(executor, plan, reach, &again);
        if (json_equal(again.shapes, play->shapes))
            json_object_update(executor->shapes, play->shapes);
        bool is_usable = again.was_followed || again.rule || again.state == TRIAL_INCONCLUSIVE;
        play_release(is_usable ? play : &again);
        if (is_usable)
            *play = again;
    }
}

static void play_plan(struct executor *executor, const struct plan *plan, struct reach reach,
                      struct play *play)
{
    play_once(executor, plan, reach, play);
    while (play->state == TRIAL_MISSED && !play->rule && ++executor->repeats.misses < MOST_TRIES) {
        play_release(play);
        play_once(executor, plan, reach, play);
    }
    if (play->branches.count)
        leave_out_chance_steps(executor, plan, reach, play);
    executor->repeats = (struct repeats){0};
}

static json_t *report_unfollowed(const struct remark *why, bool is_doubt)
{
    json_auto_t *remark = remark_to_json(why);
    return record_write(plan_report_fields,
                        &(struct plan_report){.remark = remark, .is_doubt = is_doubt});
}

static json_t *report_finding(struct executor *executor, struct play *play, json_t *marks)
{
    json_auto_t *mark = witness_mark(play->rule, play->about, &play->moves);
    if (witness_is_known(marks, mark))
        return record_write(plan_report_fields, &(struct plan_report){.mark = mark});
    json_auto_t *findings = witness_confirm(executor, &play->moves, play->rule);
    if (!findings) {
        remark_set(&play->why, CODE_UNCONFIRMED, NULL,
                   "a schedule broke `%s` once, and did not when it was played again",
                   rule_name(play->rule));
        return report_unfollowed(&play->why, true);
    }
    json_array_append_new(marks, witness_mark(play->rule, play->about, &play->moves));
    struct plan_report report = {.mark = json_array_get(marks, json_array_size(marks) - 1),
                                 .findings = findings};
    return record_write(plan_report_fields, &report);
}

static json_t *run_plan(struct executor *executor, const struct plan *plan, struct reach reach,
                        json_t *marks)
{
    struct play play;
    play_plan(executor, plan, reach, &play);
    json_t *report;
    if (play.rule) {
        report = report_finding(executor, &play, marks);
    } else if (play.was_followed) {
        json_auto_t *branches = branches_to_json(&play.branches);
        report = record_write(plan_report_fields, &(struct plan_report){.branches = branches});
    } else {
        report = report_unfollowed(&play.why, play.state == TRIAL_INCONCLUSIVE);
    }
    play_release(&play);
    return report;
}

static enum rule play_plain(struct executor *executor)
{
    struct plan *plan = plan_extend(NULL, NULL, 0);
    struct play play;
    play_once(executor, plan, (struct reach){0}, &play);
    play_release(&play);
    free(plan);
    return play.rule;
}

json_t *batch_run(struct executor *executor, const json_t *message, uint64_t seed, bool prove)
{
    struct batch batch = {0};
    record_read(batch_fields, message, &batch);
    struct reach reach = {(int)batch.levels, batch.is_exhaustive};
    json_t *marks = json_deep_copy(batch.marks);
    json_t *reports = json_array();
    /* After a hang or a stop, the rest would only take as long again. They go unreported. */
    bool goes_on = true;
    for (size_t i = 0; goes_on && i < json_array_size(batch.plans); i++) {
        char *name = text_format("schedule %lld", (long long)batch.serial + (long long)i);
        rng_init(&executor->rng, seed, name);
        free(name);
        struct plan *plan = plan_from_json(json_array_get(batch.plans, i));
        json_array_append_new(reports, run_plan(executor, plan, reach, marks));
        free(plan);
        goes_on = executor->world && !executor->is_wedged && !loop_is_stopping(executor->loop);
    }
    if (prove && !batch.serial && goes_on)
        json_object_set_new(json_array_get(reports, 0), "proof",
                            proof_seek_by(executor, play_plain));
    json_decref(marks);
    return reports;
}
