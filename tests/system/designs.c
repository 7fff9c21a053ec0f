/* Correct servers differ, and none of these deserves a finding. */
#include "tests/support/notes.h"

#define CLAIMS "in-flight kill-takeover kill-anywhere stale-writer-completed stale-writer-pending"
#define ON_LEASES "replay,in-flight,burst,kill-*,stale-writer-*,claim-race,takeover-race,expiry"
#define WITHOUT_PROMISES NOTES_WRITE NOTES_EFFECTS NOTES_SERVER

static void the_plain_subject_passes_everything(void **state)
{
    (void)state;
    const struct run *run = RUN(.yaml = NOTES "refused: {json: {text: ''}}", .skips_search = true);
    assert_clean(run, CORE " claim-race disconnect failure-release expiry expiry-race");
    assert_landed(run, CLAIMS);
}

static void one_transaction_has_no_claim_to_take_over(void **state)
{
    (void)state;
    const struct run *run = RUN(.yaml = NOTES, .traits = "OneTransaction", .only = ON_LEASES);
    assert_clean(run, "in-flight burst kill-anywhere claim-race expiry");
    assert_verdict(run, "skip", "kill-takeover stale-writer-completed stale-writer-pending");
    assert_says(run, "kill-takeover", "reason", "no step lies between claim and write");
}

static void a_dead_holder_may_be_noticed_early(void **state)
{
    (void)state;
    assert_clean(RUN(.yaml = NOTES, .traits = "NoticesDeath", .only = ON_LEASES), CLAIMS);
}

static void without_a_lease_a_dead_claim_stays_in_flight(void **state)
{
    (void)state;
    const struct run *run = RUN(.yaml = WITHOUT_PROMISES "lease: none\nretention: 24h",
                                .traits = "NoLease", .only = ON_LEASES);
    assert_clean(run, "in-flight kill-takeover kill-anywhere");
    assert_verdict(run, "skip", "stale-writer-completed stale-writer-pending");
}

static void having_no_lease_must_be_declared(void **state)
{
    (void)state;
    const struct run *run = RUN(.yaml = WITHOUT_PROMISES "retention: 24h", .traits = "NoLease",
                                .only = "kill-takeover,stale-writer-*");
    assert_caught_only(run, "kill-takeover", "recovers");
    assert_exactly(run, "blocked", "stale-writer-completed stale-writer-pending");
}

static void a_declared_lack_of_a_lease_must_be_true(void **state)
{
    (void)state;
    const struct run *run =
        RUN(.yaml = WITHOUT_PROMISES "lease: none\nretention: 24h", .only = "kill-takeover");
    assert_caught(run, "kill-takeover", "exclusive");
}

#define ON_STORE(traits)                                                                         \
    NOTES_WRITE NOTES_EFFECTS "services:\n  store:\n    run: TRAITS=Store," traits " " NOTES_RUN \
                              "\n" NOTES_SERVER "  env: {STORE_PORT: '{{store.port}}'}\n"

static void a_claim_may_expire_only_with_its_record(void **state)
{
    (void)state;
    const char *only = "kill-*,stale-writer-*";
    const struct run *run = RUN(.yaml = ON_STORE("OneExpiry"), .traits = "UsesStore", .only = only);
    assert_clean(run, KILLS " " STALE_WRITERS);
    assert_reports(run, "/learned/lease", "about 10m");
    assert_printed(run, "blocked until its key expires");
    assert_caught(RUN(.yaml = ON_STORE("OneExpiry,NoToken"), .traits = "UsesStore", .only = only),
                  "stale-writer-completed", "at-most-once");
}

static void the_record_may_follow_the_answer(void **state)
{
    (void)state;
    assert_clean(RUN(.yaml = NOTES, .traits = "RecordsAfterAnswering", .only = ON_LEASES),
                 "replay burst " CLAIMS);
}

static void time_may_be_kept_in_whole_seconds(void **state)
{
    (void)state;
    assert_clean(RUN(.yaml = NOTES, .traits = "WholeSeconds", .only = ON_LEASES), "expiry " CLAIMS);
}

static void a_lease_may_be_a_files_age(void **state)
{
    (void)state;
    assert_told_apart(NOTES, "LeaseByFileTime");
}

static void a_sweeper_may_sleep_through_the_jump(void **state)
{
    (void)state;
    assert_clean(RUN(.yaml = NOTES, .traits = "Sweeps", .only = "expiry"), "expiry");
    assert_caught(RUN(.yaml = NOTES, .traits = "NeverExpires", .only = "expiry"), "expiry",
                  "recovers");
}

static void each_request_may_have_its_own_process(void **state)
{
    (void)state;
    assert_told_apart(NOTES, "Forks");
}

static void one_instance_is_restarted_after_a_kill(void **state)
{
    (void)state;
    const struct run *run = RUN(.yaml = NOTES "  instances: 1", .only = "in-flight,kill-*");
    assert_clean(run, "in-flight kill-takeover kill-anywhere");
    assert_landed(run, "in-flight kill-takeover kill-anywhere");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_plain_subject_passes_everything),
        cmocka_unit_test(one_transaction_has_no_claim_to_take_over),
        cmocka_unit_test(a_dead_holder_may_be_noticed_early),
        cmocka_unit_test(without_a_lease_a_dead_claim_stays_in_flight),
        cmocka_unit_test(having_no_lease_must_be_declared),
        cmocka_unit_test(a_declared_lack_of_a_lease_must_be_true),
        cmocka_unit_test(a_claim_may_expire_only_with_its_record),
        cmocka_unit_test(the_record_may_follow_the_answer),
        cmocka_unit_test(time_may_be_kept_in_whole_seconds),
        cmocka_unit_test(a_lease_may_be_a_files_age),
        cmocka_unit_test(a_sweeper_may_sleep_through_the_jump),
        cmocka_unit_test(each_request_may_have_its_own_process),
        cmocka_unit_test(one_instance_is_restarted_after_a_kill),
    };
    return RUN_SYSTEM_TESTS(tests);
}
