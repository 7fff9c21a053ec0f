/* The search against a model server, and against a brute force that shares no code with it. */
#include "harness/search/search.h"
#include "tests/support/step_model.h"
#include "tests/support/values.h"

#include <stdlib.h>

enum { FAULTS_ALLOWED = 2, ATTEMPTS_ALLOWED = 3, NOBODY = -1 };

/* A set of outcomes, and how many schedules it took to find them. */
struct haul {
    unsigned outcomes;
    long schedules;
    uint64_t order; /* a hash of the plans, in the order in which they were played */
};

struct position {
    struct step_model model;
    int running;     /* the attempt that made the last call, unless it has ended or is frozen */
    unsigned frozen; /* a set */
    int faults, depth;
    bool has_jumped; /* since the last call */
};

static void force_on(struct position at, struct haul *haul);

static bool can_afford(const struct position *at, int faults, int switches)
{
    return at->faults + faults <= FAULTS_ALLOWED &&
           at->depth + faults + switches <= FAULTS_ALLOWED + 1;
}

static void force_after_fault(struct position next, struct haul *haul)
{
    next.faults++;
    next.depth++;
    force_on(next, haul);
}

/* To leave an attempt that could go on is a switch. */
static void force_call(struct position at, int attempt, struct haul *haul)
{
    int switches = at.running != NOBODY && at.running != attempt;
    if (!can_afford(&at, 0, switches))
        return;
    at.depth += switches;
    at.frozen &= ~(1U << attempt);
    at.has_jumped = false;
    for (enum fate fate = GOES; fate <= (can_afford(&at, 1, 0) ? IS_LOST : GOES); fate++) {
        struct position next = at;
        step_model_call(&next.model, attempt, fate);
        next.running = next.model.runners[attempt].next == CALL_NONE ? NOBODY : attempt;
        (fate == GOES ? force_on : force_after_fault)(next, haul);
    }
}

static void force_kill_and_freeze(struct position at, struct haul *haul)
{
    struct position killed = at, frozen = at;
    killed.model.runners[at.running].next = CALL_NONE;
    frozen.frozen |= 1U << at.running;
    step_model_pass_lease(&frozen.model);
    killed.running = frozen.running = NOBODY;
    frozen.has_jumped = true;
    force_after_fault(killed, haul);
    force_after_fault(frozen, haul);
}

static void force_jumps(struct position at, bool has_living, struct haul *haul)
{
    struct position lapsed = at, expired = at;
    step_model_pass_lease(&lapsed.model);
    step_model_pass_retention(&expired.model);
    lapsed.has_jumped = expired.has_jumped = true;
    force_on(lapsed, haul);
    if (!has_living && at.model.key.is_done && can_afford(&at, 1, 0))
        force_after_fault(expired, haul);
}

/* Every move that the bound allows, from every position. */
static void force_on(struct position at, struct haul *haul)
{
    unsigned living = 0;
    for (int i = 0; i < at.model.sent; i++) {
        if (at.model.runners[i].next != CALL_NONE) {
            living |= 1U << i;
            force_call(at, i, haul);
        }
    }
    if (at.model.sent < ATTEMPTS_ALLOWED) {
        struct position next = at;
        int attempt = step_model_send(&next.model);
        force_call(next, attempt, haul);
    }
    if (at.running != NOBODY && can_afford(&at, 1, 0))
        force_kill_and_freeze(at, haul);
    if (at.model.sent && living == at.frozen && !at.has_jumped)
        force_jumps(at, living, haul);
    if (!living) {
        haul->outcomes |= 1U << step_model_outcome(at.model);
        haul->schedules++;
    }
}

static struct haul brute_force(unsigned design)
{
    struct haul haul = {0};
    force_on((struct position){.model.design = design, .running = NOBODY}, &haul);
    return haul;
}

struct model_stage {
    struct stage stage;
    struct step_model model;
    struct trail trails[MOST_ATTEMPTS];
};

static const struct waypoint *arrive(struct trail *trail, enum call call)
{
    struct path_step step = {.kind = call == CALL_ANSWER ? STEP_ANSWER : STEP_SEND,
                             .object = text_intern(call == CALL_ANSWER ? "" : "store"),
                             .detail = text_intern(step_model_command(call)),
                             .name = text_intern("the answer")};
    return trail_add(trail, &step, (struct circumstances){0});
}

static enum footing take_turn(struct model_stage *stage, struct move move)
{
    struct trail *trail = &stage->trails[move.attempt];
    const struct runner *runner = &stage->model.runners[move.attempt];
    trail_begin_turn(trail, move.kind == MOVE_FAIL || move.kind == MOVE_LOSE);
    if (move.kind == MOVE_SEND)
        step_model_send(&stage->model);
    else
        step_model_call(&stage->model, move.attempt,
                        move.kind == MOVE_FAIL   ? FAILS
                        : move.kind == MOVE_LOSE ? IS_LOST
                                                 : GOES);
    for (; runner->next != CALL_NONE; step_model_call(&stage->model, move.attempt, GOES)) {
        struct until reached = arrive(trail, runner->next)->until;
        if (reached.name == move.until.name && reached.nth == move.until.nth &&
            reached.after_writes == move.until.after_writes)
            return STANDS_HELD;
    }
    return STANDS_ENDED;
}

static bool play(struct stage *base, struct move move, struct sequel *sequel)
{
    struct model_stage *stage = (struct model_stage *)base;
    struct runner *runner = &stage->model.runners[move.attempt];
    enum footing footing = move.kind == MOVE_HANG_UP ? STANDS_HELD : STANDS_ENDED;
    if (move_is_turn(move))
        footing = take_turn(stage, move);
    else if (move.kind == MOVE_KILL)
        *runner = (struct runner){.next = CALL_NONE, .meaning = MEANS_NOTHING};
    else if (move.kind == MOVE_PASS_LEASE)
        step_model_pass_lease(&stage->model);
    else if (move.kind == MOVE_PASS_RETENTION)
        step_model_pass_retention(&stage->model);
    *sequel = (struct sequel){.effects = stage->model.effects_in_all};
    if (move_has_attempt(move))
        *sequel = (struct sequel){footing, footing == STANDS_HELD ? MEANS_PENDING : runner->meaning,
                                  &stage->trails[move.attempt], sequel->effects};
    return !move.until.name || footing == STANDS_HELD;
}

static bool always(struct stage *stage)
{
    (void)stage;
    return true;
}

static void play_plan(unsigned design, const struct plan *plan, struct reach reach,
                      struct branches *branches, struct haul *haul)
{
    struct repertoire repertoire = {.kills = true, .has_lease = true, .has_retention = true};
    struct model_stage stage = {.stage = {repertoire, play, always}, .model.design = design};
    struct logbook logbook;
    assert_true(pilot_follow(&stage.stage, plan, &logbook));
    haul->outcomes |= 1U << step_model_outcome(stage.model);
    haul->order = hash_mix(haul->order, plan_hash(plan));
    branches_find(&logbook, plan, repertoire, reach, branches);
    for (int i = 0; i < MOST_ATTEMPTS; i++)
        trail_release(&stage.trails[i]);
}

/* Plans and branches go through JSON, as they do between processes. */
static struct haul search_with(unsigned design, struct search_options options)
{
    struct haul haul = {0};
    struct search *search = search_new(options);
    int level = 0;
    for (const struct plan *taken; (taken = search_take(search));) {
        assert_true(level_of(plan_cost(taken)) >= level);
        level = level_of(plan_cost(taken));
        haul.schedules += search_owns(search, taken);
        json_auto_t *sent = plan_to_json(taken);
        struct plan *plan = plan_from_json(sent);
        struct branches found = {0}, received = {0};
        play_plan(design, plan, options.reach, &found, &haul);
        json_auto_t *reply = branches_to_json(&found);
        branches_add_json(&received, reply);
        search_finish(search, &received);
        branches_release(&found);
        branches_release(&received);
        free(plan);
    }
    assert_true(search_is_over(search));
    assert_int_equal(search_levels_done(search), options.reach.levels);
    search_free(search);
    return haul;
}

static struct haul reduced_search(unsigned design)
{
    return search_with(design, (struct search_options){.reach = {levels_up_to(FAULTS_ALLOWED)}});
}

static void the_reduced_search_reaches_every_outcome_that_brute_force_reaches(void **state)
{
    (void)state;
    unsigned mishaps = 0;
    for (unsigned design = 0; design < STEP_DESIGNS; design++) {
        struct haul forced = brute_force(design), searched = reduced_search(design);
        if (forced.outcomes & ~searched.outcomes)
            fail_msg("design %#x: brute force has the outcomes %#x, the search only %#x", design,
                     forced.outcomes, searched.outcomes);
        assert_true(searched.schedules * 10 < forced.schedules);
        for (unsigned outcome = 0; outcome < OUTCOMES; outcome++)
            mishaps |= forced.outcomes >> outcome & 1 ? outcome : 0;
    }
    assert_int_equal(mishaps, APPLIED_TWICE | COMMITTED_STALE | LOST_LIVE_CLAIM | STUCK);
}

static void a_correct_server_has_one_outcome_and_each_flaw_adds_another(void **state)
{
    (void)state;
    assert_int_equal(reduced_search(0).outcomes, 1);
    for (unsigned flaw = 1; flaw < STEP_DESIGNS; flaw *= 2)
        assert_true(reduced_search(flaw).outcomes > 1);
}

static void some_flaws_need_two_faults(void **state)
{
    (void)state;
    struct search_options one_fault = {.reach = {levels_up_to(1)}};
    assert_int_equal(search_with(TAKEOVER_UNFENCED | SECOND_LEASE_ENDLESS, one_fault).outcomes, 1);
    assert_true(search_with(CLAIMS_BLINDLY, one_fault).outcomes > 1);
}

static void the_same_bound_gives_the_same_schedules(void **state)
{
    (void)state;
    assert_true(reduced_search(ROBS_SUCCESSOR).order == reduced_search(ROBS_SUCCESSOR).order);
}

static void the_search_at_every_step_finds_nothing_more(void **state)
{
    (void)state;
    for (unsigned flaw = 1; flaw < STEP_DESIGNS; flaw *= 2) {
        struct haul reduced =
            search_with(flaw, (struct search_options){.reach = {levels_up_to(1)}});
        struct haul all =
            search_with(flaw, (struct search_options){.reach = {levels_up_to(1), true}});
        assert_int_equal(all.outcomes, reduced.outcomes);
        assert_true(all.schedules > 3 * reduced.schedules);
    }
}

static void shards_share_the_schedules_and_lose_no_outcome(void **state)
{
    (void)state;
    enum { SHARDS = 3 };
    for (unsigned flaw = 1; flaw < STEP_DESIGNS; flaw *= 2) {
        struct haul whole = reduced_search(flaw), parts = {0};
        for (size_t shard = 0; shard < SHARDS; shard++) {
            struct haul part = search_with(
                flaw,
                (struct search_options){{.levels = levels_up_to(FAULTS_ALLOWED)}, shard, SHARDS});
            assert_true(part.schedules < whole.schedules * 2 / 3);
            parts.outcomes |= part.outcomes;
            parts.schedules += part.schedules;
        }
        assert_int_equal(parts.outcomes, whole.outcomes);
        assert_true(parts.schedules >= whole.schedules);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_reduced_search_reaches_every_outcome_that_brute_force_reaches),
        cmocka_unit_test(a_correct_server_has_one_outcome_and_each_flaw_adds_another),
        cmocka_unit_test(some_flaws_need_two_faults),
        cmocka_unit_test(the_same_bound_gives_the_same_schedules),
        cmocka_unit_test(the_search_at_every_step_finds_nothing_more),
        cmocka_unit_test(shards_share_the_schedules_and_lose_no_outcome),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
