#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "runner/cli/arguments.h"
#include "runner/cli/help.h"
#include "runner/cli/selection.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define PARSE(...) parse((char *[]){"idemrig", __VA_ARGS__, NULL})

static struct options options;
static struct error error;

static bool parse(char **arguments)
{
    int count = 0;
    while (arguments[count])
        count++;
    options_release(&options);
    return options_parse(&options, count, arguments, &error);
}

static void assert_chosen(const char *expected)
{
    json_t *ids = json_pack("[ssss]", "control", "replay", "replay-auth", "burst");
    json_t *chosen = selection_choose(ids, &options, "scenario", &error);
    char *text = chosen ? json_to_text(chosen) : text_copy(error.text);
    assert_string_equal(text, expected);
    free(text);
    json_decref(chosen);
    json_decref(ids);
}

static void options_may_surround_the_target(void **state)
{
    (void)state;
    assert_true(PARSE("check", "--seed=7", "a.yaml", "--budget", "5m", "--strict", "--jobs", "3"));
    assert_string_equal(options.target, "a.yaml");
    assert_int_equal(options.seed, 7);
    assert_int_equal(options.budget_ms, 300000);
    assert_int_equal(options.jobs, 3);
    assert_true(options.strict);
}

static void defaults_are_modest(void **state)
{
    (void)state;
    assert_true(PARSE("mutate"));
    assert_string_equal(options.target, "idemrig.yaml");
    assert_in_range(options.seed, 0, 9999);
    assert_in_range(options.jobs, 1, 4);
}

static void bad_usage_is_refused(void **state)
{
    (void)state;
    assert_false(PARSE("chekc"));
    assert_false(PARSE("explain"));
    assert_false(PARSE("check", "a.yaml", "b.yaml"));
    assert_false(PARSE("check", "--jobs", "0"));
    assert_false(PARSE("check", "--seed", "-1"));
    assert_false(PARSE("check", "--seed", "99999999999999999999"));
    assert_false(PARSE("check", "--budget", "5"));
    assert_false(PARSE("check", "--json"));
    assert_false(PARSE("check", "--json", "--strict"));
    assert_false(PARSE("check", "--matrix"));
    assert_string_equal(error.text, "`check` has no option --matrix");
}

static void help_offers_exactly_the_options_that_work(void **state)
{
    (void)state;
    static char *const words[] = {"--only=a", "--skip=a", "--seed=1", "--jobs=1", "--budget=1s",
                                  "--json=a", "--logs=a", "--strict", "--matrix"};
    static char *const commands[] = {"check", "mutate", "list"};
    for (size_t c = 0; c < COUNT_OF(commands); c++) {
        for (size_t w = 0; w < COUNT_OF(words); w++) {
            bool accepted = PARSE(commands[c], words[w]);
            char *help = help_text(options.command);
            bool offered = memmem(help, strlen(help), words[w], strcspn(words[w], "=")) != NULL;
            assert_int_equal(accepted, offered);
            free(help);
        }
    }
}

static void mutants_can_be_skipped(void **state)
{
    (void)state;
    assert_true(PARSE("mutate", "--skip", "rep*"));
    assert_chosen("[\"control\",\"burst\"]");
}

static void every_option_has_a_command_and_help(void **state)
{
    (void)state;
    for (enum option_id id = OPTION_NONE + 1; id < OPTIONS; id++) {
        bool is_taken = false;
        for (enum command command = COMMAND_NONE; command < COMMANDS; command++)
            is_taken |= command_takes(command, id);
        assert_true(is_taken && option_table[id].name);
    }
    for (enum command command = COMMAND_NONE; command < COMMANDS; command++)
        for (const struct command_option *option = command_table[command].options; option->id;
             option++)
            assert_true(option->help || option_table[option->id].help);
}

static void globs_add_up_and_skip_wins(void **state)
{
    (void)state;
    assert_true(PARSE("check", "--only", "rep*,burst", "--skip", "*-auth"));
    assert_chosen("[\"replay\",\"burst\"]");
}

static void a_glob_that_matches_nothing_is_an_error(void **state)
{
    (void)state;
    assert_true(PARSE("check", "--only", "burst,repaly"));
    assert_chosen("idemrig: --only `repaly` matches no scenario; did you mean `replay`?");
    assert_true(PARSE("check", "--skip", "zzz"));
    assert_chosen("idemrig: --skip `zzz` matches no scenario");
    assert_true(PARSE("check", "--skip", "*"));
    assert_chosen("idemrig: --skip leaves no scenario to run");
}

static void control_runs_under_any_selection(void **state)
{
    (void)state;
    json_t *all = json_pack("[{ss}{ss}{ss}]", "id", "control", "id", "replay", "id", "burst");
    json_t *ids = json_pack("[s]", "burst");
    json_t *selected = selection_scenarios(all, ids);
    json_array_remove(all, 1);
    assert_true(json_equal(selected, all));
    json_decref(selected);
    json_decref(ids);
    json_decref(all);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(options_may_surround_the_target),
        cmocka_unit_test(defaults_are_modest),
        cmocka_unit_test(bad_usage_is_refused),
        cmocka_unit_test(help_offers_exactly_the_options_that_work),
        cmocka_unit_test(mutants_can_be_skipped),
        cmocka_unit_test(every_option_has_a_command_and_help),
        cmocka_unit_test(globs_add_up_and_skip_wins),
        cmocka_unit_test(a_glob_that_matches_nothing_is_an_error),
        cmocka_unit_test(control_runs_under_any_selection),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
