/*
 * The targets, profiles, scenarios and mutants of commit d0025ae open with nothing left out.
 * tests/earlier/record.sh says what the archive holds. tests/cli/test_earlier_files.py has the
 * rest.
 */
#include "harness/base/files.h"
#include "harness/base/json.h"
#include "harness/input/document.h"
#include "harness/kinds/load.h"
#include "mutants/catalogue.h"
#include "mutants/tool.h"
#include "tests/support/samples.h"
#include "tests/support/typed_files.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { TARGETS = 40, OWN_SCENARIOS = 128, MUTANT_FILES = 291 };

/* For the path of each target, the `settings` and `scenarios` that d0025ae loaded. */
static json_t *loaded_then;

static int unpack(void **state)
{
    if (samples_enter(state) != 0)
        return -1;
    struct error error;
    char *archive = samples_locate("tests/earlier/d0025ae.tar.xz");
    bool unpacked = tool_run(".", (const char *const[]){"tar", "-xf", archive, NULL}, NULL, &error);
    free(archive);
    loaded_then = json_load_file("loaded.json", JSON_ALLOW_NUL, NULL);
    setenv("SERVER", "server.js", 1); /* which one example asks for */
    return unpacked && loaded_then ? 0 : -1;
}

static int clean_up(void **state)
{
    json_decref(loaded_then);
    return typed_files_leave(state);
}

/* The record has paths from the top of the archive, where a loader makes them absolute. */
static bool is_same_path(const json_t *now, const json_t *then)
{
    if (!json_is_string(now) || !json_is_string(then))
        return false;
    char *top = getcwd(NULL, 0), *path = text_format("%s/%s", top, json_string_value(then));
    bool is_same = text_is(json_string_value(now), path);
    free(path);
    free(top);
    return is_same;
}

/* Fails unless `now` has all that `then` has. Its objects may have gained members. */
static void assert_keeps(const json_t *now, json_t *then, const char *where)
{
    const char *name;
    size_t i;
    json_t *part;
    if (json_is_object(then) && json_is_object(now)) {
        json_object_foreach (then, name, part) {
            char *inner = pointer_join(where, name);
            assert_keeps(json_object_get(now, name), part, inner);
            free(inner);
        }
    } else if (json_array_size(then) && json_array_size(then) == json_array_size(now)) {
        json_array_foreach (then, i, part)
            assert_keeps(json_array_get(now, i), part, where);
    } else if (!json_equal(now, then) && !is_same_path(now, then)) {
        fail_msg("%s was %s, and is %s", where, json_to_text(then),
                 now ? json_to_text(now) : "gone");
    }
}

static struct target *load(const char *path, json_t **scenarios)
{
    struct error error;
    struct target *target = target_load(path, &error);
    *scenarios = target ? scenarios_load(target, &error) : NULL;
    if (!*scenarios)
        fail_msg("%s", error.text);
    return target;
}

static void add_file(struct buffer *text, const char *path)
{
    struct buffer file = {0};
    struct error error;
    assert_true(file_read(path, 1 << 20, &file, &error));
    buffer_add(text, file.data, file.size);
    buffer_release(&file);
}

/* A plain value that the user's files do not name is a default, which a version may change. */
static void forget_defaults(json_t *settings, const char *typed)
{
    const char *name;
    json_t *value;
    void *next;
    json_object_foreach_safe (settings, next, name, value)
        if (!json_is_object(value) && !json_is_array(value) && !strstr(typed, name))
            json_object_del(settings, name);
}

static void targets_and_profiles_keep_every_setting(void **state)
{
    (void)state;
    const char *path;
    json_t *then;
    json_object_foreach (loaded_then, path, then) {
        json_t *settings = json_object_get(then, "settings");
        struct buffer typed = {0};
        add_file(&typed, path);
        if (text_starts(path, "./every/profile-")) {
            char *profile =
                text_format("fixtures/profiles/%s.yaml", member_text(settings, "profile"));
            add_file(&typed, profile);
            free(profile);
        }
        forget_defaults(settings, buffer_text(&typed));
        forget_defaults(json_object_get(settings, "server"), buffer_text(&typed));
        buffer_release(&typed);

        json_auto_t *scenarios = NULL;
        struct target *target = load(path, &scenarios);
        assert_keeps(target->settings, settings, path);
        target_free(target);
    }
    assert_int_equal(json_object_size(loaded_then), TARGETS);
}

/* A built-in scenario may have been rewritten since, but its id must still be there. */
static void scenarios_keep_every_case_and_step(void **state)
{
    (void)state;
    size_t own = 0, i;
    const char *path;
    json_t *then, *scenario;
    json_object_foreach (loaded_then, path, then) {
        json_auto_t *scenarios = NULL;
        target_free(load(path, &scenarios));
        json_array_foreach (json_object_get(then, "scenarios"), i, scenario) {
            const char *id = member_text(scenario, "id");
            const json_t *now = json_find_where(scenarios, "id", id);
            if (!now)
                fail_msg("%s has lost the scenario %s", path, id);
            if (member_is(scenario, "group", "own")) {
                assert_keeps(now, scenario, id);
                own++;
            }
        }
    }
    assert_int_equal(own, OWN_SCENARIOS);
}

static void assert_is_whole(const struct list *mutants, const char *path)
{
    struct error error;
    struct document *document = document_load(path, &error);
    assert_non_null(document);
    const json_t *file = document_root(document);
    const char *name = strrchr(path, '/') + 1;
    char *id = text_format("%.*s", (int)(strlen(name) - strlen(".yaml")), name);
    const struct mutant *mutant = mutants_find(mutants, id);
    assert_non_null(mutant);

    json_t *edits = json_array();
    list_foreach (const struct edit, edit, &mutant->edits)
        json_array_append_new(
            edits, json_pack("{ssss}", "file", edit->file, "replace", edit->replacement));
    json_auto_t *now = json_pack("{sssosOsOsO}", "description", mutant->description, "edits", edits,
                                 "killed_by", mutant->killed_by, "also_killed_by",
                                 mutant->also_killed_by, "survives", mutant->survives);
    /* An edit keeps the place at which its `find` was found, and not that text. */
    size_t i;
    json_t *edit;
    json_array_foreach (json_object_get(file, "edits"), i, edit)
        json_object_del(edit, "find");
    assert_keeps(now, document_root(document), path);
    free(id);
    document_free(document);
}

/* Adds the path of each of the target's mutant files to `seen`, as a key. */
static void assert_mutants_are_whole(const struct target *target, const json_t *scenarios,
                                     json_t *seen)
{
    struct error error;
    struct list roots = {0}, mutants = {0};
    list_append(&roots, text_copy(target->folder));
    if (!catalogue_load(target, &roots, scenarios, &mutants, &error))
        fail_msg("%s", error.text);
    size_t i;
    json_t *folder;
    json_array_foreach (json_at(target->settings, "/mutate/mutants"), i, folder) {
        char *pattern = text_format("%s/%s/*.yaml", target->folder, json_string_value(folder));
        glob_t files;
        assert_int_equal(glob(pattern, 0, NULL, &files), 0);
        for (size_t j = 0; j < files.gl_pathc; j++) {
            assert_is_whole(&mutants, files.gl_pathv[j]);
            json_object_set_new(seen, files.gl_pathv[j], json_true());
        }
        globfree(&files);
        free(pattern);
    }
    mutants_release(&mutants);
    list_release(&roots, free);
}

static void mutants_keep_every_edit_and_expectation(void **state)
{
    (void)state;
    json_auto_t *seen = json_object();
    const char *path;
    json_t *then;
    json_object_foreach (loaded_then, path, then) {
        /* The targets in every/ are copies, which have no mutants beside them. */
        if (text_starts(path, "./every/") ||
            !json_array_size(json_at(then, "/settings/mutate/mutants")))
            continue;
        json_auto_t *scenarios = NULL;
        struct target *target = load(path, &scenarios);
        assert_mutants_are_whole(target, scenarios, seen);
        target_free(target);
    }
    assert_int_equal(json_object_size(seen), MUTANT_FILES);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(targets_and_profiles_keep_every_setting),
        cmocka_unit_test(scenarios_keep_every_case_and_step),
        cmocka_unit_test(mutants_keep_every_edit_and_expectation),
    };
    return cmocka_run_group_tests(tests, unpack, clean_up);
}
