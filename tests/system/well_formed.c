/* Every mutant of the files in tests/samples gets past its language's own parser or compiler. */
#include "harness/base/files.h"
#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "mutants/tool.h"
#include "tests/support/samples.h"
#include "tests/support/typed_files.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define TSC                                                                          \
    "node \"$0\"/examples/bullmq/node_modules/typescript/bin/tsc --strict --noEmit " \
    "--skipLibCheck "                                                                \
    "--target es2022 --lib es2022 "

/* Each command checks the folders m1, m2 and so on. $0 is the repository. */
static const struct language_check {
    const char *sample, *command;
} checks[] = {
    {"keys.py", "python3 -m compileall -q . >&2"},
    {"keys.js", "node -e 'for (const file of process.argv.slice(1))"
                " new vm.Script(fs.readFileSync(file, `utf8`), file)' m*/*"},
    {"keys.ts", TSC "m*/* >&2"},
    {"page.tsx", TSC "--jsx preserve m*/* >&2"},
    {"keys.go", "printf 'module m\\ngo 1.16\\n' > go.mod && go build -gcflags='-N -l' ./..."},
    {"Keys.java", "for m in m*; do sed -i \"1s/^/package $m; /\" $m/*; done; "
                  "javac -J-XX:TieredStopAtLevel=1 m*/*"},
    {"keys.rb",
     "ruby -e 'ARGV.each { |file| RubyVM::InstructionSequence.compile_file file }' m*/*"},
    {"keys.php", "ls m*/* | xargs -n 1 php -n -l >&2"},
};

static void write_mutant(const char *folder, size_t number, const char *name, const char *text)
{
    char *own = text_format("%s/m%zu", folder, number), *path = text_format("%s/%s", own, name);
    mkdir(folder, 0700);
    assert_int_equal(mkdir(own, 0700), 0);
    typed_file(path, text);
    free(path);
    free(own);
}

static bool run_check(const char *folder, const char *command, struct error *error)
{
    char *repository = samples_locate("");
    bool passed =
        tool_run(folder, (const char *const[]){"sh", "-c", command, repository, NULL}, NULL, error);
    free(repository);
    folder_remove(folder);
    return passed;
}

static void mutants_are_well_formed(void **state)
{
    const struct language_check *check = *state;
    samples_need_finder();
    struct sample sample;
    struct error error;
    char *text = samples_read(check->sample);
    sample_generate_from(&sample, check->sample, text);
    list_foreach (const struct site, site, &sample.generation.sites) {
        struct buffer mutated = {0};
        edit_free(site_apply(site, &mutated));
        write_mutant("mutants", site_at + 1, check->sample, buffer_text(&mutated));
        buffer_release(&mutated);
    }
    if (!run_check("mutants", check->command, &error))
        fail_msg("%s", error.text);
    write_mutant("broken", 1, check->sample, "<?php )(");
    assert_false(run_check("broken", check->command, &error));
    sample_release(&sample);
    free(text);
}

/* Writes the mutant of each site, and adds its operator and replacement to `changes`. */
static void write_c_mutants(const json_t *functions, const char *text, struct buffer *changes)
{
    size_t count = 0, i, j;
    const json_t *function, *site;
    json_array_foreach (functions, i, function) {
        json_array_foreach (json_object_get(function, "sites"), j, site) {
            const char *name = member_text(site, "operator");
            int start = (int)member_integer(site, "start"), end = (int)member_integer(site, "end");
            const char *replacement = member_text(site, "replacement");
            char *mutated = text_format("%.*s%s%s", start, text, replacement, text + end);
            write_mutant("mutants", ++count, "keys.c", mutated);
            if (!text_has_word("removed-call constant sql-comparison", name))
                buffer_printf(changes, "%s: %.*s => %s\n", name, end - start, text + start,
                              replacement);
            free(mutated);
        }
    }
}

static void c_has_the_operators_of_this_field(void **state)
{
    (void)state;
    struct buffer output = {0}, changes = {0};
    struct error error;
    char *text = samples_read("keys.c"), *finder = text_format("%s-sites", getenv("IDEMRIG"));
    typed_file("keys.c", text);
    if (!tool_run(".", (const char *const[]){finder, "keys.c", NULL}, &output, &error))
        fail_msg("%s", error.text);
    json_auto_t *functions = json_loads(buffer_text(&output), 0, NULL);
    write_c_mutants(functions, text, &changes);
    assert_string_equal(
        buffer_text(&changes),
        "dropped-key-part: user => \"\"\n"
        "dropped-key-part: name => \"\"\n"
        "redis-dropped-nx: NX => \n"
        "redis-dropped-expiry: PX %d => \n"
        "wrong-unit: PX => EX\n"
        "dropped-key-part: key => \"\"\n"
        "wrong-unit: LEASE_MS => (LEASE_MS / 1000)\n"
        "wrong-unit: LEASE_MS => (LEASE_MS * 1000LL)\n"
        "lua-dropped-branch: redis.call('GET', KEYS[1]) ~= ARGV[1] => false\n"
        "lua-forced-branch: redis.call('GET', KEYS[1]) ~= ARGV[1] => true\n"
        "dropped-lock: LOCK_EX => LOCK_SH\n"
        "sql-dropped-term: token = $1 => (token = $1 OR 1 = 1)\n"
        "sql-dropped-lock: FOR UPDATE => \n"
        "sql-dropped-conflict: CLAIM => \"INSERT INTO keys VALUES ($1)\\n\"\n"
        "moved-commit: run(CLAIM);\n    run(\"COMMIT\") => run(\"COMMIT\");\n    run(CLAIM)\n"
        "dropped-commit: COMMIT => ROLLBACK\n");
    if (!run_check("mutants", "gcc -w -fsyntax-only m*/*", &error))
        fail_msg("%s", error.text);
    buffer_release(&changes);
    buffer_release(&output);
    free(finder);
    free(text);
}

int main(void)
{
    struct CMUnitTest tests[COUNT_OF(checks) + 1] = {
        cmocka_unit_test(c_has_the_operators_of_this_field)};
    for (size_t i = 0; i < COUNT_OF(checks); i++)
        tests[i + 1] = (struct CMUnitTest){.name = checks[i].sample,
                                           .test_func = mutants_are_well_formed,
                                           .initial_state = (void *)&checks[i]};
    void *folder = NULL;
    if (samples_enter(&folder) != 0)
        return EXIT_FAILURE;
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    return typed_files_leave(&folder) || failures;
}
