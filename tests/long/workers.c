/* The examples whose writes end in a job: each is correct, and its mutants die. */
#include "tests/long/killers.h"

#include <string.h>

#define BULLMQ "examples/bullmq/idemrig.yaml"
#define OUTBOX "examples/outbox/idemrig.yaml"
#define WORKFLOW "examples/temporal-workflow/idemrig.yaml"

#define WORKERS "worker-kill worker-failure worker-stale"
#define ON_THE_SYSTEM "worker-*,start-beside,sigterm,service-restart,power-loss,near-miss"

static void bullmq_is_correct(void **state)
{
    (void)state;
    const struct run *run = RUN(.target = BULLMQ, .only = ON_THE_SYSTEM);
    assert_clean(run, WORKERS " sigterm service-restart power-loss near-miss");
    assert_landed(run, WORKERS " service-restart power-loss");
}

static void the_mutants_of_bullmq_die(void **state)
{
    (void)state;
    const struct run *run = RUN(.command = "mutate", .target = BULLMQ, .only = "*");
    assert_all_killed(run, 9);
    assert_killed_by(run, "effect-then-mark", "worker-kill");
    assert_killed_by(run, "error-swallowed", "worker-failure");
    assert_killed_by(run, "check-then-write", "worker-stale");
}

static void the_outbox_is_correct(void **state)
{
    (void)state;
    const struct run *run = RUN(.target = OUTBOX, .only = ON_THE_SYSTEM);
    assert_clean(run, WORKERS " service-restart power-loss near-miss");
    assert_landed(run, WORKERS " service-restart power-loss");
}

static void the_mutants_of_the_outbox_die(void **state)
{
    (void)state;
    assert_all_killed(RUN(.command = "mutate", .target = OUTBOX, .only = "*"), 7);
}

/*
 * Each worker scenario takes Temporal a minute or more, so this is its only run. A mutant counts as
 * killed only if the scenario passes unmutated, which shows the example correct under
 * `worker-kill`.
 */
static void a_workflow_needs_its_guards(void **state)
{
    (void)state;
    const struct run *run = RUN(.command = "mutate", .target = WORKFLOW, .only = "*");
    assert_all_killed(run, 2);
    assert_killed_by(run, "unguarded-activity", "worker-kill");
    const char *why = member_text_or(mutant_of(run, "unguarded-activity"), "statusReason", "");
    expect(run, strstr(why, "at-most-once"), "the activity to break at-most-once, not \"%s\"", why);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bullmq_is_correct),
        cmocka_unit_test(the_mutants_of_bullmq_die),
        cmocka_unit_test(the_outbox_is_correct),
        cmocka_unit_test(the_mutants_of_the_outbox_die),
        cmocka_unit_test(a_workflow_needs_its_guards),
    };
    return RUN_SYSTEM_TESTS(tests);
}
