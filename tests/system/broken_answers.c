/* What is not a whole HTTP answer is never a pass, is named, and takes bounded memory. */
#include "tests/support/broken.h"

#include "harness/base/memory.h"

static void assert_write_gets(const char *wire, const char *cause)
{
    const struct run *run = run_broken(wire, "write", BROKEN, "replay");
    assert_nothing_checked(run, cause);
    assert_memory_below(run, ORDINARY_MB);
}

static void answers_that_are_not_http(void **state)
{
    (void)state;
    assert_write_gets("silence", "no answer (Empty reply");
    assert_write_gets("reset", "reset by peer");
    assert_write_gets("garbage", "an answer that is not HTTP");
    assert_write_gets("status_line", "an answer that is not HTTP");
}

static void broken_headers(void **state)
{
    (void)state;
    assert_write_gets("half_headers", "it ended in its headers");
    assert_write_gets("nul_in_header", "Nul byte in header");
    assert_write_gets("bad_length", "Invalid Content-Length");
}

static void broken_bodies(void **state)
{
    (void)state;
    assert_write_gets("short_body", "98 bytes");
    assert_write_gets("bad_chunk", "chunk");
    assert_write_gets("no_last_chunk", "transfer closed");
}

static void headers_without_end(void **state)
{
    (void)state;
    assert_write_gets("endless_header", "a header is too long");
    assert_write_gets("endless_headers", "more than 2000 headers");
    assert_write_gets("endless_continue", "more than 2000 headers");
    assert_write_gets("endless_trailers", "more than 2000 headers");
}

static void a_body_without_end_is_no_finding_wherever_it_comes(void **state)
{
    (void)state;
    static const struct {
        const char *wire, *when, *scenario;
    } streams[] = {
        {"endless_body", "write", "control"},
        {"endless_body", "read", "control"},
        {"endless_body", "retry", "replay"},
        {"endless_refusal", "retry", "replay"},
    };
    for (size_t i = 0; i < COUNT_OF(streams); i++) {
        const struct run *run = run_broken(streams[i].wire, streams[i].when, BROKEN, "replay");
        assert_undecided(run, streams[i].scenario, "went past 64 MiB");
        assert_memory_below(run, ORDINARY_MB + ANSWER_MB);
    }
}

static void many_bodies_without_end_share_the_limit(void **state)
{
    (void)state;
    typed_file("crowd.yaml", "title: T\nwhy: W\nfix: F\nsteps: [{send: A}, "
                             "{burst: 16, expect: replay, rule: at-most-once}]");
    const struct run *run =
        run_broken("endless_body", "retry", BROKEN "scenarios: crowd.yaml", "crowd");
    assert_undecided(run, "crowd", "went past 64 MiB");
    assert_memory_below(run, ORDINARY_MB + ANSWER_MB);
}

static void a_byte_at_a_time_does_not_put_off_the_timeout(void **state)
{
    (void)state;
    assert_nothing_checked(run_broken("drip", "write", BROKEN "timeout: 500ms", "replay"),
                           "no whole answer within 500ms");
}

static void a_replay_that_is_cut_short_is_a_finding(void **state)
{
    (void)state;
    const struct run *run = run_broken("short_body", "retry", BROKEN, "replay");
    assert_caught_only(run, "replay", "same-answer");
    assert_says(run, "replay", "reason", "a broken answer");
}

static void a_retry_that_gets_no_answer_is_undecided(void **state)
{
    (void)state;
    assert_undecided(run_broken("garbage", "retry", BROKEN, "replay"), "replay", "not HTTP");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(answers_that_are_not_http),
        cmocka_unit_test(broken_headers),
        cmocka_unit_test(broken_bodies),
        cmocka_unit_test(headers_without_end),
        cmocka_unit_test(a_body_without_end_is_no_finding_wherever_it_comes),
        cmocka_unit_test(many_bodies_without_end_share_the_limit),
        cmocka_unit_test(a_byte_at_a_time_does_not_put_off_the_timeout),
        cmocka_unit_test(a_replay_that_is_cut_short_is_a_finding),
        cmocka_unit_test(a_retry_that_gets_no_answer_is_undecided),
    };
    return RUN_SYSTEM_TESTS(tests);
}
