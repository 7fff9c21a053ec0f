/* Key stores as their authors check them: over the store protocol, and linked into cmocka. */
#include "harness/base/files.h"
#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/input/document.h"
#include "tests/support/typed_files.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

/* Commands run in a scratch folder, and find the repository through $ROOT. */
#define LEASED "fixtures/subjects/leased"
#define ADAPTER "\"$ROOT/build/leased-store/adapter\""
#define COPY_LEASED                                                                               \
    "mkdir -p copy && (cd \"$ROOT\" && cp -a --parents " LEASED " harness/include build/library " \
    "build/leased-store \"$OLDPWD/copy\")"
#define BUILD_SELF_CHECK "make -s -C copy/" LEASED "/store-adapter self-check"
#define SELF_CHECK "copy/build/leased-store/self-check"
#define ALL_PASSED "[  PASSED  ] 17 test(s)."

enum { FILE_LIMIT = 1 << 22 };

static struct error error;
static struct buffer output;

static void read_into(const char *path, struct buffer *text)
{
    buffer_release(text);
    if (!file_read(path, FILE_LIMIT, text, &error))
        fail_msg("%s", error.text);
}

/* Leaves all that the command printed in `output`, and returns its exit status. */
static int run(const char *command)
{
    char *line = text_format("{ %s\n} > output.txt 2>&1", command);
    int status = system(line);
    free(line);
    read_into("output.txt", &output);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

static void assert_exits(int expected, const char *command)
{
    int status = run(command);
    if (status != expected)
        fail_msg("`%s` gave %d, not %d:\n%s", command, status, expected, buffer_text(&output));
}

static void assert_printed(const char *part)
{
    assert_mentions(buffer_text(&output), part);
}

/* For cause_table.py. */
#define KEEP(name) " --json \"${MUTATION_REPORTS:-.}/" name "-store.json\""

/*
 * `mutate --strict` succeeds only if the unmutated store passes, and every scenario has been red.
 */
static void the_reference_passes_and_its_mutants_are_killed_over_stdio(void **state)
{
    (void)state;
    assert_exits(0, "\"$IDEMRIG\" check \"$ROOT/" LEASED "/store.idemrig.yaml\" --strict --jobs 2");
    assert_printed("18 passed");
    assert_exits(0, "\"$IDEMRIG\" mutate --strict \"$ROOT/" LEASED
                    "/store.idemrig.yaml\"" KEEP("leased"));
    assert_printed("expectations has been red.");
}

static void the_python_store_passes_and_its_mutants_are_killed(void **state)
{
    (void)state;
    assert_exits(
        0,
        "\"$IDEMRIG\" mutate --strict \"$ROOT/examples/python-store/idemrig.yaml\"" KEEP("python"));
}

/* The self-check runs as a `prepare` step, so that one PostgreSQL serves both. */
static void postgresql_passes_both_ways(void **state)
{
    (void)state;
    assert_exits(0, COPY_LEASED " && " BUILD_SELF_CHECK);
    typed_file("prepare.yaml",
               "prepare: DATABASE={{postgres.url}} "
               "../../../build/leased-store/self-check > ../../../../linked.txt 2>&1\n");
    assert_exits(0, "cd copy/" LEASED
                    " && cat store-postgres.idemrig.yaml \"$OLDPWD/prepare.yaml\" > t.yaml"
                    " && \"$IDEMRIG\" check t.yaml --strict --jobs 1");
    assert_printed("17 passed");
    read_into("linked.txt", &output);
    assert_printed(ALL_PASSED);
}

static void apply_edit(const json_t *edit)
{
    char *path = text_format("copy/" LEASED "/%s", member_text(edit, "file"));
    struct buffer source = {0};
    read_into(path, &source);
    const char *found = strstr(source.data, member_text(edit, "find"));
    assert_non_null(found);
    char *edited =
        text_format("%.*s%s%s", (int)(found - source.data), source.data,
                    member_text(edit, "replace"), found + strlen(member_text(edit, "find")));
    typed_file(path, edited);
    free(edited);
    buffer_release(&source);
    free(path);
}

static void assert_printed_for_each(const json_t *ids, const char *before, const char *after)
{
    for (size_t i = 0; i < json_array_size(ids); i++) {
        char *line =
            text_format("%s%s%s", before, json_string_value(json_array_get(ids, i)), after);
        assert_printed(line);
        free(line);
    }
}

static void assert_killed_linked_in(const char *path)
{
    struct document *document = document_load(path, &error);
    assert_non_null(document);
    const json_t *mutant = document_root(document);
    const json_t *edits = json_object_get(mutant, "edits");
    assert_exits(0, "cp \"$ROOT/" LEASED "/keys.c\" copy/" LEASED
                    " && rm copy/build/leased-store/keys.o");
    for (size_t i = 0; i < json_array_size(edits); i++)
        apply_edit(json_array_get(edits, i));
    assert_exits(0, BUILD_SELF_CHECK " CFLAGS=-O0");
    assert_int_not_equal(run("rm -f linked.db*; DATABASE=linked.db " SELF_CHECK), 0);
    assert_printed_for_each(json_object_get(mutant, "killed_by"), "FAIL  ", "   ");
    assert_printed_for_each(json_object_get(mutant, "killed_by"), "[  FAILED  ] ", "\n");
    assert_printed_for_each(json_object_get(mutant, "survives"), "[       OK ] ", "\n");
    document_free(document);
}

static void the_reference_passes_and_its_mutants_are_killed_linked_in(void **state)
{
    (void)state;
    assert_exits(0, COPY_LEASED " && " BUILD_SELF_CHECK " && DATABASE=linked.db " SELF_CHECK);
    assert_printed(ALL_PASSED);
    assert_int_not_equal(run("DATABASE=no/such/folder.db " SELF_CHECK), 0);
    assert_printed("the store could not be opened");

    glob_t mutants;
    assert_int_equal(glob("copy/" LEASED "/mutants-store/*.yaml", 0, NULL, &mutants), 0);
    for (size_t i = 0; i < mutants.gl_pathc; i++)
        assert_killed_linked_in(mutants.gl_pathv[i]);
    globfree(&mutants);
}

/* The reference's store, under the names that the manual gives to the reader's. */
static const char my_store[] = "#include \"keys.h\"\n"
                               "#include \"schema.h\"\n"
                               "#define my_store key_store\n"
                               "static void *my_connect(const char *at) { void *db = db_new(at); "
                               "return schema_ensure(db) ? db : 0; }\n"
                               "static void my_disconnect(void *db) { db_free(db); }\n";

static void the_manuals_example_runs_against_the_installed_library(void **state)
{
    (void)state;
    assert_exits(0,
                 "make -s -C \"$ROOT\" install-library DESTDIR=\"$PWD/staged\" PREFIX=\"$PWD/usr\""
                 " && mv \"staged$PWD/usr\" usr");
    assert_exits(0, "nm -D --defined-only -j usr/lib/libidemrig.so | grep -v '^IDEMRIG_' | cut -d@ "
                    "-f1 | xargs");
    assert_string_equal(buffer_text(&output),
                        "idemrig_check idemrig_scenario_count idemrig_scenario_id idemrig_serve\n");

    typed_file("my_store.h", my_store);
    assert_exits(
        0, "sed -n '/^```c$/,/^```$/{/^```/!p}' \"$ROOT/docs/self-check.md\" > test_store.c &&"
           "sed -n '/^cc /,/^```$/{/^```/!p}' \"$ROOT/docs/self-check.md\" > run.sh &&"
           "cp \"$ROOT/" LEASED "\"/*.h . && mkdir -p harness && cp -r usr/include harness &&"
           "for part in keys schema db db_sqlite db_postgres support; do"
           "    cp \"$ROOT/build/leased-store/$part.o\" . || exit; done");
    assert_exits(0, "MY_STORE='-Wall -Wextra -Werror *.o -lsqlite3 -lpq -lcrypto' "
                    "PKG_CONFIG_PATH=usr/lib/pkgconfig LD_LIBRARY_PATH=usr/lib sh -e run.sh");
    assert_printed(ALL_PASSED);
}

#define HELLO "read -r line; echo '{\"id\":1,\"result\":\"ok\",\"lease\":1,\"retention\":9}'\n"
#define THEN(reply) HELLO "read -r line; echo '" reply "'; cat > /dev/null"

static const struct {
    const char *script;
    const char *reason;
    const char *timeout; /* short only where no reply will ever come */
} bad_adapters[] = {
    {"echo starting up; cat", "logs go to standard error): starting up", NULL},
    {"echo; cat", "an empty line", NULL},
    {"cat", "hello needs \"result\"", NULL},
    {"no-such-adapter", "exited with status 127 before it had replied", NULL},
    {"head -c 17000000 /dev/zero | tr '\\0' x; cat", "a line of over 16 MB: xxx", NULL},
    {THEN("{\"id\":7,\"result\":\"ok\"}"), "(\"id\" must be 2): {\"id\":7,", NULL},
    {THEN("{\"id\":2,\"result\":\"fine\"}"), "must be ok, lost or failed): {\"id\":2,", NULL},
    {THEN("{\"id\":2,\"result\":\"ok\",\"state\":\"mine\"}"), "\"state\" must be", NULL},
    {THEN("{\"id\":2,\"result\":\"ok\",\"state\":\"claimed\"}"), "\"token\" must be", NULL},
    {THEN("{\"id\":2,\"result\":\"ok\",\"state\":\"done\",\"answer\":{\"status\":1,\"headers\":"
          "\"\",\"body\":\"a\"}}"),
     "must be padded base64", NULL},
    {THEN("{\"id\":2,\"result\":\"failed\",\"error\":\"disk full\"}"), "`claim` failed: disk full",
     NULL},
    {HELLO "read -r line; printf '{\"id\":2,\"res'",
     "status 0 before it had replied: {\"id\":2,\"res", NULL},
    {HELLO "cat > /dev/null", "did not reply within 200ms", "200ms"},
    {"read -r line; echo '{\"id\":1,\"result\":\"ok\",\"lease\":0,\"retention\":9}'; cat",
     "the lease (0 ms) must be positive", NULL},
    {ADAPTER "; echo bye", "nothing asked for: bye", NULL},
    {ADAPTER "; exit 4", "the adapter exited with status 4", NULL},
};

static void an_adapter_that_breaks_the_protocol_never_passes(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(bad_adapters); i++) {
        char *target =
            text_format("store: {run: sh bad.sh, env: {DATABASE: '{{dir}}/db'}}\ntimeout: %s\n",
                        bad_adapters[i].timeout ? bad_adapters[i].timeout : "60s");
        typed_file("bad.yaml", target);
        typed_file("bad.sh", bad_adapters[i].script);
        assert_exits(3, "\"$IDEMRIG\" check bad.yaml --json bad.json");
        json_t *report = json_load_file("bad.json", 0, NULL);
        assert_value_is(json_at(report, "/scenarios/0/verdict"), "inconclusive");
        assert_value_is(json_at(report, "/scenarios/1/verdict"), "blocked");
        assert_mentions(json_string_value(json_at(report, "/scenarios/0/reason")),
                        bad_adapters[i].reason);
        json_decref(report);
        free(target);
    }
}

static void the_serving_loop_names_a_bad_request(void **state)
{
    (void)state;
    assert_exits(1, "printf '{\"id\":1,\"op\":\"hello\"}\\nnonsense\\n' | DATABASE=s.db " ADAPTER);
    assert_printed("request on line 2: it is not JSON");
    assert_exits(1, "echo '{\"id\":1,\"op\":\"claim\",\"now\":1,\"request_hash\":\"h\"}' | "
                    "DATABASE=s.db " ADAPTER);
    assert_printed("\"key\" must have");
}

static void the_manuals_scenario_runs_on_a_store_in_one_process(void **state)
{
    (void)state;
    typed_file("one.yaml",
               "store: {run: '" ADAPTER "', env: {DATABASE: ':memory:'}, instances: 1}\n"
               "scenarios: own.yaml\n");
    assert_exits(
        0, "sed -n '/^kind: store/,/^```$/{/^```/!p}' \"$ROOT/docs/store-protocol.md\" > own.yaml"
           " && \"$IDEMRIG\" check one.yaml --only own --strict");
    assert_printed("2 passed");
}

int main(void)
{
    char *root = must(realpath(".", NULL));
    setenv("ROOT", root, true);
    free(root);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_adapter_that_breaks_the_protocol_never_passes),
        cmocka_unit_test(the_serving_loop_names_a_bad_request),
        cmocka_unit_test(the_manuals_scenario_runs_on_a_store_in_one_process),
        cmocka_unit_test(the_manuals_example_runs_against_the_installed_library),
        cmocka_unit_test(postgresql_passes_both_ways),
        cmocka_unit_test(the_reference_passes_and_its_mutants_are_killed_linked_in),
        cmocka_unit_test(the_reference_passes_and_its_mutants_are_killed_over_stdio),
        cmocka_unit_test(the_python_store_passes_and_its_mutants_are_killed),
    };
    int failed = cmocka_run_group_tests(tests, typed_files_enter, typed_files_leave);
    buffer_release(&output);
    return failed;
}
