/* A write is followed through a relay and a consumer, and from a worker to the provider. */
#include "tests/support/system_targets.h"

#define RELAY PROGRAM("relay", "queues.py relay", REDIS_ENV)
#define RELAYED REDIS SETTLE CONSUMED RELAY

#define CHARGED                                                                  \
    "provider: {}\n" SETTLE ON_NOTES SERVER("jobs.py", "") "workers:\n" PROGRAM( \
        "poller", "jobs.py work", PROVIDER_ENV)

static void a_relay_may_repeat_what_its_consumer_recognises(void **state)
{
    (void)state;
    assert_withstood(RUN(.yaml = RELAYED, .traits = "Outbox", .only = "worker-kill,worker-stale"),
                     "worker-kill worker-stale");
}

static void each_worker_of_a_chain_is_struck(void **state)
{
    (void)state;
    const struct run *run =
        RUN(.yaml = RELAYED, .traits = "RelaysUnderFreshId", .only = "worker-kill");
    assert_caught_only(run, "worker-kill", "at-most-once");
    assert_printed(run, "relay is started again");

    run = RUN(.yaml = RELAYED, .traits = "Outbox,EffectThenMark", .only = "worker-kill");
    assert_caught_only(run, "worker-kill", "at-most-once");
    assert_printed(run, "consumer is started again");
}

static void a_relay_among_the_services_gets_a_note(void **state)
{
    (void)state;
    const struct run *run = RUN(.yaml = REDIS RELAY "    ready: 'true'\n" SETTLE CONSUMED,
                                .traits = "RelaysUnderFreshId", .only = "worker-kill");
    assert_withstood(run, "worker-kill");
    assert_printed(run, "done in relay, where no fault struck");
}

static void the_search_follows_a_write_into_its_worker(void **state)
{
    (void)state;
    const struct run *run = RUN(.yaml = REDIS SETTLE CONSUMED, .traits = "EffectThenMark",
                                .only = "explore", .options = "--budget 10s");
    assert_caught(run, "explore", "at-most-once");
    assert_printed(run, ", in consumer");
}

static void a_worker_may_repeat_its_call_to_the_provider(void **state)
{
    (void)state;
    assert_withstood(RUN(.yaml = CHARGED, .traits = "Charges", .only = "downstream-kill"),
                     "downstream-kill");
}

static void a_worker_must_keep_the_providers_key_through_a_kill(void **state)
{
    (void)state;
    const struct run *run =
        RUN(.yaml = CHARGED, .traits = "ChargesUnderFreshKey", .only = "downstream-kill");
    assert_caught_only(run, "downstream-kill", "at-most-once");
    assert_printed(run, "2 effects on provider");
}

static void a_worker_must_send_one_body_under_one_key(void **state)
{
    (void)state;
    const struct run *run = RUN(.yaml = CHARGED, .traits = "StampsCharges", .only = "worker-kill");
    assert_caught_only(run, "worker-kill", "same-request");
    assert_printed(run, "one key with two requests: /");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_relay_may_repeat_what_its_consumer_recognises),
        cmocka_unit_test(each_worker_of_a_chain_is_struck),
        cmocka_unit_test(a_relay_among_the_services_gets_a_note),
        cmocka_unit_test(the_search_follows_a_write_into_its_worker),
        cmocka_unit_test(a_worker_may_repeat_its_call_to_the_provider),
        cmocka_unit_test(a_worker_must_keep_the_providers_key_through_a_kill),
        cmocka_unit_test(a_worker_must_send_one_body_under_one_key),
    };
    return RUN_SYSTEM_TESTS(tests);
}
