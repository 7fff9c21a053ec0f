/* Holds the table by which a budget ranks scenarios to the files of the named mutants. */
#include "harness/scheduling/catches.h"
#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/input/builtin.h"
#include "harness/input/document.h"
#include "harness/kinds/load.h"
#include "tests/support/values.h"

#include <glob.h>

static bool is_core(const json_t *id)
{
    return builtin_find(kept_text(text_format("scenarios/core/%s.yaml", json_string_value(id))));
}

static void count_killers(const char *path, json_t *counts)
{
    struct error error;
    struct document *mutant = must(document_load(path, &error));
    json_auto_t *killers = json_copy(json_object_get(document_root(mutant), "killed_by"));
    json_array_extend(killers, json_object_get(document_root(mutant), "also_killed_by"));
    document_free(mutant);
    size_t index;
    const json_t *id;
    json_array_foreach (killers, index, id)
        if (is_core(id))
            return;
    json_array_foreach (killers, index, id)
        json_object_set_new(counts, json_string_value(id),
                            json_integer(member_integer(counts, json_string_value(id)) + 1));
}

/* A new mutant or two need not change the table. */
static void the_catches_are_those_of_the_named_mutants(void **state)
{
    (void)state;
    glob_t files;
    assert_int_equal(
        glob("{examples,fixtures/subjects}/*/mutants*/*.yaml", GLOB_BRACE, NULL, &files), 0);
    json_t *counts = kept(json_object());
    for (size_t i = 0; i < files.gl_pathc; i++)
        count_killers(files.gl_pathv[i], counts);
    globfree(&files);
    struct error error;
    size_t index;
    const json_t *scenario, *scenarios = kept(scenarios_load(NULL, &error));
    json_array_foreach (scenarios, index, scenario) {
        const char *id = member_text(scenario, "id");
        json_int_t count = member_integer(counts, id);
        if (!member_is(scenario, "kind", "server") || member_is(scenario, "group", "core") ||
            text_is(id, "explore"))
            continue;
        if (catches_count(id) > (count ? count : 1) || count > catches_count(id) + 2)
            fail_msg("harness/scheduling/catches.c has %d for %s, and the mutants give %lld",
                     catches_count(id), id, count);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_catches_are_those_of_the_named_mutants),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
