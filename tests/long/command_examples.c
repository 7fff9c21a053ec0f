/* The two examples whose write is a command: gRPC through grpcurl, and NATS JetStream. */
#include "tests/long/killers.h"

#define GRPC "examples/grpc/idemrig.yaml"
#define NATS "examples/nats/idemrig.yaml"

static void the_grpc_server_is_sound(void **state)
{
    (void)state;
    const struct run *run =
        assert_survives_faults(GRPC, ON_CLAIMS ",reuse,refusal-release,key-invalid,disconnect");
    assert_verdict(run, "pass", CORE " key-invalid disconnect");
}

static void its_mutants_die_by_kills_and_holds(void **state)
{
    (void)state;
    const struct run *run = RUN(.command = "mutate", .target = GRPC, .only = "*");
    assert_all_killed(run, 4);
    assert_killed_by(run, "note-outside-script", "kill-anywhere");
    assert_killed_by(run, "no-token-check", "stale-writer-completed");
}

static void jetstream_stores_a_message_once(void **state)
{
    (void)state;
    const struct run *run = RUN(.target = NATS, .only = "replay,reuse,in-flight,kill-anywhere,"
                                                        "replay-restart,replay-after-delete,"
                                                        "disconnect,failure-release,expiry");
    assert_exactly(run, "pass",
                   "control replay reuse kill-anywhere replay-restart replay-after-delete "
                   "disconnect failure-release expiry");
    assert_undecided(run, "in-flight", "serves no rival");
    assert_landed(run, "kill-anywhere disconnect failure-release");
}

static void a_careless_publisher_is_caught(void **state)
{
    (void)state;
    const struct run *run = RUN(.command = "mutate", .target = NATS, .only = "*");
    assert_all_killed(run, 2);
    assert_killed_by(run, "header-forgotten", "replay");
    assert_killed_by(run, "default-window", "expiry");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_grpc_server_is_sound),
        cmocka_unit_test(its_mutants_die_by_kills_and_holds),
        cmocka_unit_test(jetstream_stores_a_message_once),
        cmocka_unit_test(a_careless_publisher_is_caught),
    };
    return RUN_SYSTEM_TESTS(tests);
}
