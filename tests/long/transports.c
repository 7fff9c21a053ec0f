/* Over each transport, a correct server passes a whole check and a faulty one is caught. */
#include "tests/support/transports.h"

#include "harness/base/memory.h"

#include <stdlib.h>

#define ON_ANY_DESIGN "replay reuse in-flight burst kill-anywhere disconnect key-invalid expiry"

static void assert_node_is_told_apart(const char *yaml, const char *env)
{
    certificate_make(30);
    const struct run *run = RUN(.yaml = yaml, .env = env, .skips_search = true);
    assert_clean(run, ON_ANY_DESIGN);
    assert_landed(run, "in-flight kill-anywhere disconnect failure-release");
    char *faulty = text_format("%s FAULT=two-files", env);
    assert_caught(RUN(.yaml = yaml, .env = faulty, .only = "kill-anywhere"), "kill-anywhere",
                  "at-most-once");
    free(faulty);
}

static void assert_python_is_told_apart(const char *yaml, const char *traits)
{
    certificate_make(30);
    const struct run *run = RUN(.yaml = yaml, .traits = traits, .skips_search = true);
    assert_clean(run, ON_ANY_DESIGN " " KILLS " " STALE_WRITERS);
    char *faulty = text_format("NoToken,%s", traits);
    assert_caught(RUN(.yaml = yaml, .traits = faulty, .only = "stale-writer-completed"),
                  "stale-writer-completed", "at-most-once");
    free(faulty);
}

static void https_with_http1(void **state)
{
    (void)state;
    assert_python_is_told_apart(PYTHON_NOTES "  scheme: https\n", "Tls");
}

static void https_with_http2(void **state)
{
    (void)state;
    assert_node_is_told_apart(NODE_NOTES("https"), "SERVES=h2");
}

static void http2_in_the_clear(void **state)
{
    (void)state;
    assert_node_is_told_apart(NODE_NOTES("h2c"), "SERVES=h2c");
}

static void only_on_ipv6(void **state)
{
    (void)state;
    assert_python_is_told_apart(PYTHON_NOTES, "OnIpv6");
}

static void each_kind_of_record_is_read(void **state)
{
    (void)state;
    certificate_make(30);
    static const char *const ciphers[] = {"TLS_AES_128_GCM_SHA256", "TLS_CHACHA20_POLY1305_SHA256",
                                          "ECDHE-ECDSA-AES256-GCM-SHA384",
                                          "ECDHE-ECDSA-CHACHA20-POLY1305"};
    for (size_t i = 0; i < COUNT_OF(ciphers); i++) {
        char *env = text_format("SERVES=h2 CIPHERS=%s", ciphers[i]);
        assert_only_answers_follow_the_write(NODE_NOTES("https"), env, 2);
        free(env);
    }
    assert_only_answers_follow_the_write(NODE_NOTES("https"),
                                         "SERVES=https CIPHERS=ECDHE-ECDSA-AES128-SHA256", 1);
}

static void the_search_follows_requests_over_http2(void **state)
{
    (void)state;
    certificate_make(30);
    assert_clean(RUN(.command = "explore", .yaml = NODE_NOTES("https"),
                     .env = "SERVES=both HOST=::1", .options = "--budget 1m"),
                 "explore");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(https_with_http1),
        cmocka_unit_test(https_with_http2),
        cmocka_unit_test(http2_in_the_clear),
        cmocka_unit_test(only_on_ipv6),
        cmocka_unit_test(each_kind_of_record_is_read),
        cmocka_unit_test(the_search_follows_requests_over_http2),
    };
    return RUN_SYSTEM_TESTS(tests);
}
