/*
 * Finding mutants with ast-grep. Those of each file in tests/samples are pinned beside it, ids and
 * all, since users' set-aside files hold ids. IDEMRIG_TEST_REPIN=1 writes the lists afresh.
 */
#include "harness/base/files.h"
#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "tests/support/samples.h"
#include "tests/support/typed_files.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *const samples[] = {"keys.py", "keys.js",   "keys.ts", "page.tsx",
                                      "keys.go", "Keys.java", "keys.rb", "keys.php"};

/* For each mutant its id, the lines as it leaves them, and its consequence. The caller frees. */
static char *list_mutants(const char *name, const char *text, bool only_ids)
{
    struct sample sample;
    struct buffer list = {0};
    sample_generate_from(&sample, name, text);
    list_foreach (const struct mutant, mutant, &sample.mutants) {
        buffer_printf(&list, "%s", strchr(mutant->id, ':') + 1);
        for (const char *at = mutant_first_edit(mutant)->added; !only_ids && *at;) {
            at += strspn(at, " \t");
            int size = (int)strcspn(at, "\n");
            buffer_printf(&list, " | %.*s", size, at);
            at += size + (at[size] != '\0');
        }
        buffer_printf(&list, "\n");
        if (mutant->consequence && !only_ids)
            buffer_printf(&list, "    %s\n", mutant->consequence);
    }
    sample_release(&sample);
    return buffer_take(&list);
}

static void assert_same_lines(const char *seen, const char *expected)
{
    size_t line = 0;
    for (size_t at = 0; seen[at] && seen[at] == expected[at]; at++)
        line = seen[at] == '\n' ? at + 1 : line;
    if (!text_is(seen, expected))
        fail_msg("expected\n%.*s\nand found\n%.*s", (int)strcspn(expected + line, "\n"),
                 expected + line, (int)strcspn(seen + line, "\n"), seen + line);
}

static void each_language_has_its_pinned_mutants(void **state)
{
    (void)state;
    samples_need_finder();
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        char *text = samples_read(samples[i]), *seen = list_mutants(samples[i], text, false);
        char *name = text_format("%s.mutants", samples[i]);
        if (text_is(getenv("IDEMRIG_TEST_REPIN"), "1")) {
            char *relative = text_format("tests/samples/%s.txt", name);
            char *path = samples_locate(relative);
            typed_file(path, seen);
            free(path);
            free(relative);
        }
        char *pinned = samples_read(name);
        assert_same_lines(seen, pinned);
        free(pinned);
        free(name);
        free(seen);
        free(text);
    }
}

static void assert_same_ids(const char *name, const char *one, const char *other)
{
    char *before = list_mutants(name, one, true), *after = list_mutants(name, other, true);
    assert_same_lines(after, before);
    free(after);
    free(before);
}

static void ids_outlast_line_endings_and_a_byte_order_mark(void **state)
{
    (void)state;
    samples_need_finder();
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        char *text = samples_read(samples[i]);
        struct buffer windows = {0};
        buffer_printf(&windows, "%s", text_starts(text, "#!") ? "" : BYTE_ORDER_MARK);
        for (const char *at = text; *at; at++)
            buffer_printf(&windows, "%s%c", *at == '\n' ? "\r" : "", *at);
        assert_same_ids(samples[i], text, buffer_text(&windows));
        buffer_release(&windows);
        free(text);
    }
}

static void ids_outlast_reformatting_and_edits_elsewhere(void **state)
{
    (void)state;
    samples_need_finder();
    assert_same_ids("a.js",
                    "function f(a){if(a<2&&g('x',a))return a\n"
                    "h(x=>{let y},`DELETE FROM t WHERE a = ?`)}",
                    "let other;\nfunction f(a) {\n  let more;\n"
                    "  if (a < 2 /* few */ && g(\"x\", a,)) {\n    return a;\n  }\n"
                    "  h((x) => {\n    let z;\n  }, 'DELETE FROM t WHERE a = ?');\n}\n");
    assert_same_ids("a.py", "def f(a):\n  if a<2: g(a,'x')\n",
                    "import b\ndef f(a):\n    if a < 2:  # few\n        c = a\n"
                    "        g(\n            a,\n            \"x\",\n        )\n");
}

/* The site of the sample's first mutant by this operator. */
static const struct site *site_of(const struct sample *sample, const char *operator_name)
{
    list_foreach (const struct mutant, mutant, &sample->mutants)
        if (text_is(mutant->operator_name, operator_name))
            return generation_site(&sample->generation, mutant);
    fail_msg("there is no %s", operator_name);
    return NULL;
}

static void assert_becomes(const char *name, const char *text, const char *operator_name,
                           const char *expected)
{
    struct sample sample;
    struct buffer mutated = {0};
    sample_generate_from(&sample, name, text);
    edit_free(site_apply(site_of(&sample, operator_name), &mutated));
    assert_string_equal(buffer_text(&mutated), expected);
    buffer_release(&mutated);
    sample_release(&sample);
}

static void other_bytes_are_kept_as_they_are(void **state)
{
    (void)state;
    samples_need_finder();
    assert_becomes("a.py", BYTE_ORDER_MARK "é = '😀'\r\nb = 'ü' < é\r\n", "boundary",
                   BYTE_ORDER_MARK "é = '😀'\r\nb = 'ü' <= é\r\n");
    assert_becomes("a.py", "# coding: latin-1\nb = '\xe9' or a\n", "dropped-operand",
                   "# coding: latin-1\nb = a\n");
    assert_becomes("a.rb", "# coding: iso-8859-1\nf('\xe9')\n", "removed-call",
                   "# coding: iso-8859-1\nfalse && (f('\xe9'))\n");
}

static void typescript_is_told_not_to_check_a_mutant(void **state)
{
    (void)state;
    samples_need_finder();
    assert_becomes("a.ts", "b = a < c;", "boundary", "// @ts-nocheck\nb = a <= c;");
    assert_becomes("a.mts", "#!/bin/node\nb = a < c;", "boundary",
                   "#!/bin/node\n// @ts-nocheck\nb = a <= c;");
}

static void assert_part(const struct site *site, size_t start, size_t end, const char *expected)
{
    char *part = text_format("%.*s", (int)(end - start), site->source->text.data + start);
    assert_string_equal(part, expected);
    free(part);
}

static void a_site_knows_its_function_and_its_statement(void **state)
{
    (void)state;
    samples_need_finder();
    struct sample sample;
    sample_generate_from(&sample, "a.js",
                         "const n = 7;\nfunction f() {\n  let g = h(() => {\n"
                         "    if (a < b) { return; }\n  }, c || d);\n}\n");
    const struct site *site = site_of(&sample, "boundary");
    assert_int_equal(site->line, 4);
    assert_string_equal(site->function->name, "f");
    assert_part(site, site->function->start, site->function->end,
                "() => {\n    if (a < b) { return; }\n  }");
    assert_part(site, site->statement_start, site->statement_end, "if (a < b)");
    site = site_of(&sample, "logic");
    assert_false(site->function->is_top_level);
    assert_part(site, site->statement_start, site->statement_end, ", c || d);");
    site = site_of(&sample, "constant");
    assert_true(site->function->is_top_level);
    assert_part(site, site->statement_start, site->statement_end, "const n = 7;");
    sample_release(&sample);
}

static void several_sources_in_several_languages_keep_their_own_mutants(void **state)
{
    samples_need_finder();
    static const char *const names[] = {"a.py", "b.js", "c.py", "d.py"};
    struct sample sample = {0};
    struct target target = {.folder = *state};
    struct list roots = {0};
    list_append(&roots, *state);
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        char *text = text_format("%*s\nb = 7\n", (int)i, "");
        typed_file(names[i], text);
        free(text);
        assert_true(generation_add(&sample.generation, &target, names[i], &roots, &sample.error));
    }
    assert_true(generation_run(&sample.generation, NULL, NULL, &sample.mutants, &sample.error));
    assert_int_equal(sample.mutants.count, COUNT_OF(names));
    list_foreach (const struct site, site, &sample.generation.sites) {
        assert_true(text_starts(site->mutant->id, names[site_at]));
        assert_part(site, site->start, site->end, "7");
    }
    list_release(&roots, NULL);
    sample_release(&sample);
}

static void a_consequence_goes_through_a_shard(void **state)
{
    (void)state;
    samples_need_finder();
    struct sample sample;
    sample_generate_from(&sample, "a.py", "Q = 'UPDATE t SET a = b WHERE token = ?'\n");
    struct mutant *mutant = list_last(&sample.mutants);
    mutant_settle(mutant, STATUS_SURVIVED, "no test fails");
    json_auto_t *saved = mutant_to_json(mutant);
    struct mutant *read = mutant_from_json(saved);
    assert_string_equal(read->consequence, "A writer that has lost its claim could still commit.");
    mutant_free(read);
    sample_release(&sample);
}

/* `text` may be NULL, if the file has been written. */
static void assert_refused(const char *name, const char *text, const char *message)
{
    struct sample sample;
    if (text)
        typed_file(name, text);
    assert_false(sample_generate(&sample, name));
    assert_mentions(sample.error.text, message);
    sample_release(&sample);
}

static void a_file_that_does_not_parse_is_named(void **state)
{
    (void)state;
    samples_need_finder();
    assert_refused("a.py", "a = 1\nb = = 2\n", "a.py:2: ast-grep cannot parse this as Python");
    assert_refused("a.js", "f(1);\nfunction g() {\n", "a.js:2: ");
    assert_refused("a.ts", "let a = 1;\nlet b: = 2;\n", "a.ts:2: ");
    assert_refused("a.go", "package a\nfunc f( {}\n", "a.go:2: ");
    assert_refused("A.java", "class A {\n  int a = 1\n}\n", "A.java:2: ");
    assert_refused("a.rb", "a = 1\nb = (2\n", "a.rb:2: ");
    assert_refused("a.php", "<?php\n$a = 1 +;\n", "a.php:2: ");
    assert_refused("empty.py", "", "hold nothing to mutate");
}

static void a_table_of_numbers_is_too_much(void **state)
{
    (void)state;
    samples_need_finder();
    struct buffer table = {0};
    for (int row = 0; row < 5000; row++)
        buffer_printf(&table, "f(2,2,2,2,2)\n");
    assert_refused("a.py", buffer_text(&table), "a.py has more than the limit of 30000");
    buffer_release(&table);
}

static void what_the_finder_cannot_take_is_refused(void **state)
{
    (void)state;
    assert_refused("a.rs", "fn main() {}", "a.rs is in no language that can be mutated this way");
    assert_refused("py", "a = 1", "Those end in .c .py .js");
    char *text = text_format("a = 1\n%2001d\n", 1);
    assert_refused("a.js", text, "a.js:2: the line is longer than the limit of 2000 bytes");
    free(text);
    assert_int_equal(truncate("a.js", (256 << 10) + 1), 0);
    assert_refused("a.js", NULL, "a.js is larger than the limit of 256 KiB");
    typed_file("a.js", "a");
    assert_int_equal(truncate("a.js", 2), 0);
    assert_refused("a.js", NULL, "a.js holds a NUL byte");
}

/* Gives the earlier value, for `restore`. */
static char *set_variable(const char *name, const char *value)
{
    char *earlier = getenv(name) ? text_copy(getenv(name)) : NULL;
    setenv(name, value, true);
    return earlier;
}

static void restore(const char *name, char *earlier)
{
    if (earlier)
        setenv(name, earlier, true);
    else
        unsetenv(name);
    free(earlier);
}

static void a_finder_that_is_missing_or_broken_is_reported(void **state)
{
    char *path = set_variable("PATH", *state);
    assert_refused("a.py", "a = 1\n", "npm install --global @ast-grep/cli");
    typed_file("ast-grep", "#!/bin/sh\necho unknown option >&2; exit 2\n");
    assert_int_equal(chmod("ast-grep", 0700), 0);
    assert_refused("a.py", NULL, "failed on a.py. idemrig needs version 0.41 or later.\nunknown");
    typed_file("ast-grep", "#!/bin/sh\necho hello\n");
    assert_int_equal(chmod("ast-grep", 0700), 0);
    assert_refused("a.py", NULL, "ast-grep printed something that is not a match");
    restore("PATH", path);
}

static void the_users_own_settings_for_ast_grep_have_no_say(void **state)
{
    samples_need_finder();
    char *plain = list_mutants("a.py", "f(a < 2)\n", true);
    char *folder = set_variable("TMPDIR", *state); /* so that these lie above ast-grep's folder */
    typed_file("sgconfig.yml", "ruleDirs: []\nlanguageGlobs: {html: ['*.py']}\n");
    typed_file(".ignore", "*\n");
    typed_file(".gitignore", "*\n");
    assert_int_equal(mkdir(".git", 0700), 0);
    char *beside = list_mutants("a.py", "# ast-grep-ignore\nf(a < 2)  # ast-grep-ignore\n", true);
    restore("TMPDIR", folder);
    assert_string_equal(beside, plain);
    free(beside);
    free(plain);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_language_has_its_pinned_mutants),
        cmocka_unit_test(ids_outlast_line_endings_and_a_byte_order_mark),
        cmocka_unit_test(ids_outlast_reformatting_and_edits_elsewhere),
        cmocka_unit_test(other_bytes_are_kept_as_they_are),
        cmocka_unit_test(typescript_is_told_not_to_check_a_mutant),
        cmocka_unit_test(a_site_knows_its_function_and_its_statement),
        cmocka_unit_test(several_sources_in_several_languages_keep_their_own_mutants),
        cmocka_unit_test(a_consequence_goes_through_a_shard),
        cmocka_unit_test(a_file_that_does_not_parse_is_named),
        cmocka_unit_test(a_table_of_numbers_is_too_much),
        cmocka_unit_test(what_the_finder_cannot_take_is_refused),
        cmocka_unit_test(a_finder_that_is_missing_or_broken_is_reported),
        cmocka_unit_test(the_users_own_settings_for_ast_grep_have_no_say),
    };
    return cmocka_run_group_tests(tests, samples_enter, typed_files_leave);
}
