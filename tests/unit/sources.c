/* Finding a step's line in a project. tests/cli/test_sources.py does so for real servers. */
#include "harness/base/files.h"
#include "harness/base/record.h"
#include "harness/faults/milestones.h"
#include "harness/sources/code_search.h"
#include "harness/sources/project.h"
#include "tests/support/values.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static char *project;

static int make_project(void **state)
{
    (void)state;
    struct error error;
    project = folder_make_scratch(&error);
    return !project || mkdir(kept_text(text_format("%s/vendor", project)), 0700);
}

static int remove_project(void **state)
{
    (void)state;
    folder_remove(project);
    free(project);
    return 0;
}

static void put(const char *name, const char *text)
{
    struct error error;
    const char *path = kept_text(text_format("%s/%s", project, name));
    assert_true(file_replace(path, text, strlen(text), &error));
}

static const char *found(const char *code)
{
    struct frame frame = code_search(project, code);
    return frame.file ? kept_text(text_format("%s:%d %s", frame.file, frame.line,
                                              frame.function ? frame.function : "-"))
                      : "nowhere";
}

static void a_statement_is_found_however_its_language_spells_it(void **state)
{
    (void)state;
    put("a.py", "class A:\n  def add(\n    self,\n  ):\n    if x:\n"
                "      run(f\"UPDATE t SET a = %(a)s, b = 'done'\"\n        f\" WHERE c = :c\")\n"
                "def gone():\n  run(f'DELETE FROM old WHERE {NOW} > since')\n");
    put("b.go", "func (s *Store) Take() {\n\ts.Exec(`\nINSERT INTO u\n  VALUES ($1, $2)`)\n}\n");
    put("c.js",
        "async function look(id) {\n  sql`SELECT a FROM v WHERE id = ${request.user.id}`\n}");
    put("d.c", "run(\"SELECT b\\n\"\n \" FROM w WHERE \" THE_KEY);\n");
    put("e.rb", "def free\n  run <<~SQL\n    DELETE FROM x WHERE id = $1\n  SQL\n  log it\nend\n");
    assert_string_equal(found("DELETE FROM x WHERE id = $1"), "e.rb:3 free");
    assert_string_equal(found("UPDATE t SET a = ?, b = ? WHERE c = $1"), "a.py:6 add");
    assert_string_equal(found("DELETE FROM old WHERE now() > since"), "a.py:9 gone");
    assert_string_equal(found("INSERT INTO u VALUES ($1, $2)"), "b.go:3 -");
    assert_string_equal(found("SELECT a FROM v WHERE id = $1"), "c.js:2 look");
    assert_string_equal(found("SELECT a FROM v WH…"), "c.js:2 look");
    assert_string_equal(found("SELECT b FROM w WHERE name = $1"), "d.c:1 -");
}

static void no_line_is_better_than_a_wrong_one(void **state)
{
    (void)state;
    put("a.py", "run('DELETE FROM t')\nrun('SELECT a FROM t WHERE b')\nrun('COMMIT')\n"
                "run('UPDATE t SET a = 1')\nrun('UPDATE t SET a = 2')\n");
    put("vendor/b.py", "run('DELETE FROM t')\nrun('DELETE FROM u')");
    put("result.json", "\"DELETE FROM t\"");
    assert_string_equal(found("DELETE FROM t"), "a.py:1 -");
    assert_string_equal(found("DELETE FROM t WHERE a = ?"), "nowhere");
    assert_string_equal(found("SELECT a FROM t"), "nowhere");
    assert_string_equal(found("UPDATE t SET a = ?"), "nowhere");
    assert_string_equal(found("DELETE FROM u"), "nowhere");
    assert_string_equal(found("COMMIT"), "nowhere");
}

static const char *own(const char *file, const char *folder)
{
    const char *name = project_name_of(project, kept_text(text_format("%s%s", folder, file)));
    return name ? name : "foreign";
}

static void own_files_are_those_of_the_project_or_a_copy_of_it(void **state)
{
    (void)state;
    put("server.c", "");
    put("vendor/db.c", "");
    assert_string_equal(own("/./vendor/../server.c", project), "server.c");
    assert_string_equal(own("/server.c", kept_text(text_format("/ci%s", strrchr(project, '/')))),
                        "server.c");
    assert_string_equal(own("/vendor/db.c", project), "foreign");
    assert_string_equal(own("/missing.c", project), "foreign");
    assert_string_equal(own("/server.c", "/usr/src/http"), "foreign");
}

/* Each frame is three characters: its file, its function and its line. */
static struct frames frames_of(const char *text)
{
    struct frames frames = {0};
    for (; *text; text += text[3] ? 4 : 3)
        frames.at[frames.count++] = (struct frame){text_intern((char[]){text[0], 0}), text[2],
                                                   text_intern((char[]){text[1], 0})};
    return frames;
}

static int wrappers(const char *step, const char *other)
{
    struct frames mine = frames_of(step), others = frames_of(other);
    return (int)frames_count_wrappers(&mine, &others);
}

static void wrappers_are_what_two_steps_share(void **state)
{
    (void)state;
    assert_int_equal(wrappers("Dr1 Dc2 Kw3 Mm4", "Dr1 Kt5 Mm6"), 2);
    assert_int_equal(wrappers("Sr1 Sw2 Mm3", "Sr1 St4 Mm3"), 1);
    assert_int_equal(wrappers("Sr1 Sh2 Mm3", "Sr1 Sh4 Mm3"), 1);
    assert_int_equal(wrappers("Sw1 Mm2", "St3 Mm4"), 0);
    assert_int_equal(wrappers("Sr1 Mm2", "Sr1 Mm2"), 0);
    assert_int_equal(wrappers("Sr1 Mm2", ""), 0);
}

static void the_write_is_the_statement_and_not_its_commit(void **state)
{
    (void)state;
    struct path_step steps[] = {
        {STEP_SEND, "db", "INSERT", .has_key = true, .has_marker = true},
        {STEP_SEND, "db", "INSERT", .has_marker = true},
        {STEP_SEND, "db", "UPDATE", .has_key = true, .has_marker = true},
        {STEP_SEND, "db", .detail = "COMMIT"},
        {STEP_ANSWER, "", "", .has_marker = true, .phase = PHASE_WRITTEN},
    };
    struct path path = {steps, 5, 0};
    assert_ptr_equal(path_find_milestone(&path, PHASE_WRITTEN, 4), &steps[3]);
    assert_null(path_find_milestone(&path, PHASE_WRITTEN, 3));
    assert_null(path_find_milestone(&path, PHASE_CLAIMED, 5));
    assert_ptr_equal(path_find_write(&path), &steps[1]);
    steps[3].detail = "EVAL";
    assert_ptr_equal(path_find_write(&path), &steps[3]);
    steps[3].statement = "db: commitTransaction";
    assert_ptr_equal(path_find_write(&path), &steps[1]);
}

static void the_claim_is_the_statement_and_not_its_commit(void **state)
{
    (void)state;
    struct path_step steps[] = {
        {STEP_SEND, "db", "SELECT", .has_key = true},
        {STEP_SEND, "db", "INSERT", .has_key = true},
        {STEP_SEND, "db", .detail = "COMMIT"},
        {STEP_SEND, "db", "INSERT", .has_key = true, .phase = PHASE_CLAIMED},
    };
    struct path path = {steps, 4, 0};
    assert_ptr_equal(path_find_claim(&path), &steps[1]);
    steps[0].has_key = steps[1].has_key = false;
    assert_ptr_equal(path_find_claim(&path), &steps[2]);
}

#define IN_PROJECT(test) cmocka_unit_test_setup_teardown(test, make_project, remove_project)

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_PROJECT(a_statement_is_found_however_its_language_spells_it),
        IN_PROJECT(no_line_is_better_than_a_wrong_one),
        IN_PROJECT(own_files_are_those_of_the_project_or_a_copy_of_it),
        cmocka_unit_test(wrappers_are_what_two_steps_share),
        cmocka_unit_test(the_write_is_the_statement_and_not_its_commit),
        cmocka_unit_test(the_claim_is_the_statement_and_not_its_commit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
