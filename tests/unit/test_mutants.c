#include "harness/base/files.h"
#include "harness/base/json.h"
#include "mutants/build.h"
#include "mutants/catalogue.h"
#include "mutants/tree.h"

#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

static char *home;
static struct target target;
static struct list roots;
static struct list mutants;
static struct error error;

static enum build_result shell(const char *command, int limit_ms)
{
    return build_run(&(struct build){command, home, "/dev/null", limit_ms, -1}, &error);
}

static void assert_shell(const char *command)
{
    assert_int_equal(shell(command, 60000), BUILD_DONE);
}

static int set_up(void **state)
{
    (void)state;
    home = folder_make_scratch(&error);
    assert_int_equal(chdir(home), 0);
    assert_shell("mkdir -p app/mutants app/.git app/node_modules/x lib && cd app &&"
                 "printf 'one\\ntwo two\\nthree\\n' > a.c && echo x > node_modules/x/x.js &&"
                 "echo mine > ../outside && ln -s ../outside out && ln -s \"$PWD/a.c\" alias &&"
                 "echo h > ../lib/b.h && touch -d 2020-01-01 a.c && touch product");
    target =
        (struct target){"app/idemrig.yaml", text_format("%s/app", home),
                        json_pack("{s{s[ss]}}", "mutate", "also", "../lib", "../lib/b.h"), NULL};
    assert_true(tree_find_roots(&target, &roots, &error));
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    mutants_release(&mutants);
    list_release(&roots, free);
    json_decref(target.settings);
    free(target.folder);
    assert_int_equal(chdir("/"), 0);
    folder_remove(home);
    free(home);
    return 0;
}

static bool load(const char *edits, const char *killer)
{
    char *text = text_format("description: d\nedits: [%s]\nkilled_by: [%s]\n", edits, killer);
    assert_true(file_replace("app/mutants/m.yaml", text, strlen(text), &error));
    free(text);
    json_t *scenarios = json_pack("[{ss}]", "id", "replay");
    mutants_release(&mutants);
    bool loaded = catalogue_load(&target, &roots, scenarios, &mutants, &error);
    json_decref(scenarios);
    return loaded;
}

static void assert_refused(const char *edit, const char *killer, const char *place, const char *why)
{
    assert_false(load(edit, killer));
    assert_non_null(strstr(error.text, place));
    assert_non_null(strstr(error.text, why));
}

static void edits_apply_in_order(void **state)
{
    (void)state;
    assert_true(
        load("{file: a.c, find: hre, replace: X}, {file: alias, find: tX, replace: Y}", "replay"));
    const struct mutant *mutant = mutants.items[0];
    const struct edited_file *file = mutant->files.items[0];
    assert_string_equal(file->contents.data, "one\ntwo two\nYe\n");
    const struct edit *edit = mutant_first_edit(mutant);
    assert_string_equal(edit->removed, "three\n");
    assert_string_equal(edit->added, "tXe\n");
    assert_int_equal(edit->start.line, 3);
    assert_int_equal(edit->end.column, 5);
}

static void mistakes_are_refused_with_their_place(void **state)
{
    (void)state;
    assert_refused("{file: a.c, find: four, replace: x}", "replay", "m.yaml:2:", "does not occur");
    assert_refused("{file: a.c, find: two, replace: x}", "replay", "m.yaml:2:", "more than once");
    assert_refused("{file: a.c, find: one, replace: one}", "replay", "m.yaml:2:", "nothing");
    assert_refused("{file: b.c, find: one, replace: x}", "replay", "m.yaml:2:", "cannot edit");
    assert_refused("{file: out, find: mine, replace: x}", "replay", "m.yaml:2:", "outside the");
    assert_refused("{file: ../outside, find: m, replace: x}", "replay", "m.yaml:2:", "outside the");
    assert_refused("{file: a.c, find: one, replace: x}", "repl", "m.yaml:3:", "unknown scenario");
    assert_refused("{file: a.c, find: one}", "replay", "m.yaml:2:", "replace");
}

static bool copy_and_edit(const char *name, bool announced)
{
    char *to = text_format("%s/copy", home);
    char *path = text_format("%s/%s", target.folder, name);
    struct list edited = {0};
    if (announced)
        list_append(&edited, path);
    struct tree_copy copy = {.roots = &roots, .edited = &edited, .from = "", .to = to};
    assert_true(tree_copy(&copy, &error));
    bool done = tree_edit(&copy, path, &(struct buffer){.data = "new", .size = 3}, &error);
    list_release(&edited, NULL);
    free(path);
    free(to);
    return done;
}

static void a_copy_keeps_its_layout_and_an_edit_is_newest(void **state)
{
    (void)state;
    assert_true(copy_and_edit("a.c", true));
    assert_shell("grep -q one app/a.c && old=$PWD/app && cd \"copy$old\" && grep -q new alias &&"
                 "test -f ../lib/b.h && test ! -e .git && test -L node_modules &&"
                 "grep -q mine out && test a.c -nt product &&"
                 "! test product -nt \"$old/product\" && ! test product -ot \"$old/product\"");
}

static void node_modules_is_copied_for_an_edit(void **state)
{
    (void)state;
    assert_true(copy_and_edit("node_modules/x/x.js", true));
    assert_shell("grep -q x app/node_modules/x/x.js && grep -q new copy$PWD/app/node_modules/x/*");
}

static void an_edit_never_follows_a_link(void **state)
{
    (void)state;
    assert_false(copy_and_edit("node_modules/x/x.js", false));
    assert_shell("grep -q x app/node_modules/x/x.js");
}

static void a_failed_build_shows_its_output(void **state)
{
    (void)state;
    struct build build = {"seq 5000; echo broken >&2; exit 4", home, "build.log", 60000, -1};
    assert_int_equal(build_run(&build, &error), BUILD_FAILED);
    assert_non_null(strstr(error.text, "status 4"));
    assert_non_null(strstr(error.text, "5000\nbroken\n"));
}

static void a_build_leaves_nothing_running(void **state)
{
    (void)state;
    assert_int_equal(shell("exec sleep 1000", 1), BUILD_TIMED_OUT);
    assert_shell("mkfifo up; setsid sh -c 'echo $$ > up; exec sleep 1000' & cat up > pid");
    struct buffer pid = {0};
    assert_true(file_read("pid", 32, &pid, &error));
    assert_int_equal(kill((pid_t)strtol(pid.data, NULL, 10), 0), -1);
    buffer_release(&pid);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(edits_apply_in_order, set_up, tear_down),
        cmocka_unit_test_setup_teardown(mistakes_are_refused_with_their_place, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_copy_keeps_its_layout_and_an_edit_is_newest, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(node_modules_is_copied_for_an_edit, set_up, tear_down),
        cmocka_unit_test_setup_teardown(an_edit_never_follows_a_link, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_failed_build_shows_its_output, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_build_leaves_nothing_running, set_up, tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
