/* The official MCP SDK on both ends: its server under idemrig, its client on our references. */
#include "tests/support/leased.h"
#include "tests/support/offspring.h"
#include "tests/support/verdicts.h"

#include <stdlib.h>
#include <unistd.h>

#define FOLDER "examples/mcp-sdk/"
#define LEDGER "\"$REPOSITORY/build/ledger\""
#define CALL "node \"$REPOSITORY/" FOLDER "call.js\" >results.json "
#define APPEND(more_arguments, more_params)                                       \
    "'{\"name\": \"append\", \"arguments\": {\"document\": \"notes\", \"text\": " \
    "\"hello\"" more_arguments "}" more_params "}' "
#define LEDGER_APPEND APPEND("", ", \"_idem\": \"k\"")

static void assert_sound_but_not_without_its_claim(const char *target)
{
    const struct run *run = RUN(.target = target, .options = "--skip crowd");
    assert_clean(run, "control replay reuse refusal-release in-flight burst kill-anywhere "
                      "claim-race disconnect failure-release key-invalid mcp-reuse");
    assert_landed(run, "in-flight kill-anywhere claim-race disconnect");
    assert_all_killed(RUN(.command = "mutate", .target = target, .only = "no-claim,key-after-note"),
                      2);
}

static void the_server_is_checked_over_stdio(void **state)
{
    (void)state;
    assert_sound_but_not_without_its_claim(FOLDER "idemrig.yaml");
}

static void the_server_is_checked_over_streamable_http(void **state)
{
    (void)state;
    assert_sound_but_not_without_its_claim(FOLDER "http.idemrig.yaml");
}

static void revision_2026_07_28_is_checked_over_stdio(void **state)
{
    (void)state;
    assert_sound_but_not_without_its_claim(FOLDER "stateless.idemrig.yaml");
}

static void revision_2026_07_28_is_checked_over_streamable_http(void **state)
{
    (void)state;
    assert_sound_but_not_without_its_claim(FOLDER "stateless-http.idemrig.yaml");
}

static void assert_client_was_replayed(const char *command)
{
    offspring_run(command);
    json_t *results = json_load_file("results.json", 0, NULL);
    assert_true(json_has_text(json_object_get(results, "tools"), "append"));
    assert_value_is(json_at(results, "/first/isError"), "false");
    assert_true(json_equal(json_at(results, "/first/content"), json_at(results, "/retry/content")));
    json_decref(results);
}

static void the_client_calls_ledger_over_stdio(void **state)
{
    (void)state;
    offspring_run("mkdir piped");
    assert_client_was_replayed(CALL LEDGER_APPEND LEDGER " stdio piped/ledger piped");
    offspring_run("echo hello | cmp - piped/notes.txt");
}

static void the_client_calls_ledger_over_streamable_http(void **state)
{
    (void)state;
    offspring_run("mkdir served && mkfifo banner");
    companion_start("exec " LEDGER " http served/ledger served 0 >banner");
    assert_client_was_replayed("read -r _ _ url <banner && " CALL LEDGER_APPEND "\"$url/mcp\"");
    companion_stop();
    offspring_run("echo hello | cmp - served/notes.txt");
}

static void the_client_calls_leased(void **state)
{
    (void)state;
    char *command = text_format(CALL APPEND(", \"op_key\": \"k\"", "") "--token ada-at-acme %s/mcp",
                                leased.url);
    assert_client_was_replayed(command);
    leased_assert_blocks("", "hello ");
    free(command);
}

/* leased is started from the repository's root, and the tests run in a scratch folder. */
static int start_leased(void **state)
{
    char *scratch = get_current_dir_name();
    bool failed = chdir(in_repository(".")) || leased_start(state) || chdir(scratch);
    free(scratch);
    return failed;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_server_is_checked_over_stdio),
        cmocka_unit_test(the_server_is_checked_over_streamable_http),
        cmocka_unit_test(revision_2026_07_28_is_checked_over_stdio),
        cmocka_unit_test(revision_2026_07_28_is_checked_over_streamable_http),
        cmocka_unit_test(the_client_calls_ledger_over_stdio),
        cmocka_unit_test(the_client_calls_ledger_over_streamable_http),
        cmocka_unit_test_setup_teardown(the_client_calls_leased, start_leased, leased_stop),
    };
    return RUN_SYSTEM_TESTS(tests);
}
