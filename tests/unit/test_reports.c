#include "harness/base/json.h"
#include "reports/console.h"
#include "reports/matrix.h"
#include "reports/mutation_json.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static char *output;
static size_t output_size;
static struct screen screen;

static int set_up(void **state)
{
    (void)state;
    screen = screen_open(open_memstream(&output, &output_size));
    screen.lists_skips = true;
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    fclose(screen.file);
    free(output);
    return 0;
}

/* JSON with backticks for double quotes. */
static json_t *parse(const char *text)
{
    char *json = text_copy(text);
    for (char *tick = strchr(json, '`'); tick; tick = strchr(tick, '`'))
        *tick = '"';
    json_t *value = json_loads(json, 0, NULL);
    free(json);
    assert_non_null(value);
    return value;
}

static void print_check(const char *text)
{
    json_t *result = parse(text);
    console_print_check(&screen, result);
    json_decref(result);
}

static void a_finding_reads_as_a_timeline(void **state)
{
    (void)state;
    print_check("{`target`: `it's here.yaml`, `seed`: 7, `seconds`: 1.5, `scenarios`: [{"
                "`id`: `replay`, `verdict`: `fail`, `fix`: `claim first`, `findings`: ["
                "{`rule`: `at-most-once`, `message`: `2 effects`, `timeline`: ["
                "  {`actor`: `A`, `text`: `key 7f…`, `answer`: `201`, `effects`: `1`},"
                "  {`text`: `clock +61s`},"
                "  {`actor`: `B`, `text`: `again`, `answer`: `201`, `note`: `twice`}]},"
                "{`rule`: `same-answer`, `message`: `differs`, `timeline`: [{`text`: `x`}]}]}]}");
    assert_string_equal(output, "\nFAIL  replay   at-most-once: 2 effects\n"
                                "               same-answer: differs\n\n"
                                "  A  key 7f…     201  effects: 1\n"
                                "     clock +61s\n"
                                "  B  again       201  <- twice\n\n"
                                "  fix:    claim first\n"
                                "  rerun:  idemrig check 'it'\\''s here.yaml' --only replay"
                                " --seed 7\n\n"
                                "0 passed, 1 failed in 1.5s (seed 7)\n");
}

static void the_closing_list_names_what_no_cause_explains(void **state)
{
    (void)state;
    print_check("{`target`: `t.yaml`, `causes`: [{`id`: `no-claim`, `summary`: `No claim`,"
                "  `severity`: `double-write`, `when`: `on two clicks`, `scenarios`: [`burst`],"
                "  `shown`: {`scenario`: 0, `finding`: 0}}], `scenarios`: ["
                "{`id`: `burst`, `verdict`: `fail`, `findings`: ["
                "  {`rule`: `at-most-once`, `message`: `2 effects`, `cause`: `no-claim`}]},"
                "{`id`: `odd`, `verdict`: `fail`, `findings`: ["
                "  {`rule`: `at-most-once`, `message`: `3 effects`}]}]}");
    assert_non_null(strstr(output, "1 fault explains 1 of 2 failed scenarios."));
    assert_non_null(strstr(output, "on two clicks\nand, with no known cause: odd\n0 passed"));
}

static void safety_comes_first_and_causes_are_folded(void **state)
{
    (void)state;
    print_check("{`scenarios`: ["
                "{`id`: `a`, `verdict`: `fail`, `findings`: [{`rule`: `dialect`, `message`: ``}]},"
                "{`id`: `b`, `verdict`: `fail`, `findings`: [{`rule`: `fenced`, `message`: ``}]},"
                "{`id`: `c`, `verdict`: `blocked`, `reason`: `by b`},"
                "{`id`: `d`, `verdict`: `skip`, `reason`: `no route`, `advice`: `x:\\n  y: 1`},"
                "{`id`: `e`, `verdict`: `blocked`, `reason`: `by b`, `untried`: 3}]}");
    assert_non_null(strstr(output, "FAIL  b"));
    assert_true(strstr(output, "FAIL  b") < strstr(output, "FAIL  a"));
    assert_non_null(strstr(output, "blocked  c, e: by b\n\nskip  d: no route\n"));
    assert_non_null(strstr(output, "\n  + x:\n  +   y: 1\n"));
    assert_non_null(strstr(output, "3 trials left untried"));
}

static void a_subject_cannot_steer_the_terminal(void **state)
{
    (void)state;
    screen_line(&screen, STYLE_BAD, "%s", "\033[2J\r\n\xc2\x9b\xe2\x81\xa9\xff é");
    assert_string_equal(output, "\\x1b[2J\\x0d\\n\\u009b\\u2069\xef\xbf\xbd é\n");
}

static void a_large_matrix_fits_a_hundred_columns(void **state)
{
    (void)state;
    struct matrix_row row = {
        .label = "answer-recorded-outside-the-transaction",
        .marked = true,
        .results = parse("{`s1`: {`verdict`: `pass`}, `s2`: {}, `s3`: {`verdict`: `blocked`}}"),
        .red = parse("[`s2`]"),
    };
    struct list rows = {0};
    list_append(&rows, &row);
    json_t *unmutated = json_object();
    for (int i = 1; i <= 70; i++) {
        char id[16];
        snprintf(id, sizeof id, "s%d", i);
        json_object_set_new(unmutated, id, json_object());
    }
    matrix_print(&screen, unmutated, &rows);
    list_release(&rows, NULL);
    json_decref(unmutated);
    json_decref(row.results);
    json_decref(row.red);
    assert_non_null(strstr(output, "! answer-recorded-outside-the-transaction  oX?.. ....."));
    assert_non_null(strstr(output, "70 s70"));
    for (const char *line = output; *line; line = strchr(line, '\n') + 1)
        assert_in_range(strcspn(line, "\n"), 0, 100);
}

static void mutation_json_names_scenarios_as_tests(void **state)
{
    (void)state;
    struct mutation *result = mutation_new(MUTANT_NAMED, "t", 1);
    json_object_update_new(result->unmutated, parse("{`control`: {}, `replay`: {}}"));
    json_t *saved = parse(
        "{`id`: `m`, `description`: `d`, `source`: `x`, `status`: `killed`,"
        "  `reason`: `r`, `red`: [`replay`], `scenarios`: {`control`: {},"
        "  `replay`: {`expectations`: {`7 expect`: false, `7 marked`: true}}},"
        "  `edits`: [{`file`: `a.py`, `replace`: `y`, "
        " `location`: {`start`: {`line`: 1, `column`: 2}, `end`: {`line`: 3, `column`: 4}}}]}");
    list_append(&result->mutants, mutant_from_json(saved));
    json_decref(saved);
    json_t *expected =
        parse("{`language`: `python`, `source`: `x`, `mutants`: [{`id`: `m`, `mutatorName`: `m`,"
              " `description`: `d`, `replacement`: `y`, `status`: `Killed`,"
              " `location`: {`start`: {`line`: 1, `column`: 2}, `end`: {`line`: 3, `column`: 4}},"
              " `statusReason`: `killed: r`, `killedBy`: [`replay`],"
              " `coveredBy`: [`control`, `replay`], `redExpectations`: [`replay:7 marked`],"
              " `duration`: 0, `causes`: []}]}");
    json_t *report = mutation_json_new(result);
    assert_true(member_is(report, "schemaVersion", "2"));
    assert_true(json_equal(json_at(report, "/files/a.py"), expected));
    assert_true(member_is(json_at(report, "/testFiles/scenarios/tests/1"), "id", "replay"));
    json_decref(report);
    json_decref(expected);
    mutation_free(result);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(a_finding_reads_as_a_timeline, set_up, tear_down),
        cmocka_unit_test_setup_teardown(the_closing_list_names_what_no_cause_explains, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(safety_comes_first_and_causes_are_folded, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(a_subject_cannot_steer_the_terminal, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_large_matrix_fits_a_hundred_columns, set_up, tear_down),
        cmocka_unit_test_setup_teardown(mutation_json_names_scenarios_as_tests, set_up, tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
