#include "harness/input/template.h"
#include "harness/base/memory.h"
#include "tests/support/typed_files.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char *fill(const char *template, const char *value, enum landing landing,
                  struct error *error)
{
    json_t *values = json_pack("{ss si}", "v", value, "db.port", 5432);
    char *filled = template_fill(template, values, landing, error);
    json_decref(values);
    return filled;
}

static void assert_fills(const char *template, const char *value, enum landing landing,
                         const char *expected)
{
    struct error error;
    char *filled = fill(template, value, landing, &error);
    assert_non_null(filled);
    assert_string_equal(filled, expected);
    free(filled);
}

static void assert_refused(const char *template, const char *value, enum landing landing,
                           const char *message)
{
    struct error error;
    assert_null(fill(template, value, landing, &error));
    assert_mentions(error.text, message);
}

static void values_land_once(void **state)
{
    (void)state;
    setenv("TEMPLATE_TEST", "{{v}}", 1);
    assert_fills("{{v}}:{{ db.port }}", "{{db.port}}", LANDS_PLAIN, "{{db.port}}:5432");
    assert_fills("{{env.TEMPLATE_TEST}}", "", LANDS_PLAIN, "{{v}}");
    assert_fills("{{.Id}} {{{v}}} {{v", "x", LANDS_PLAIN, "{{.Id}} {x} {{v");
    assert_fills("/a?q={{v}}", "a b/&", LANDS_URL, "/a?q=a%20b%2F%26");
    assert_refused("{{w}}", "", LANDS_PLAIN, "{{w}} has no value");
    assert_refused("{{env.TEMPLATE_UNSET}}", "", LANDS_PLAIN, "TEMPLATE_UNSET is not set");
    assert_refused("{{v}}", "a\r\nb", LANDS_HEADER, "line break");
}

static void assert_shell_prints(const char *template, const char *value)
{
    struct error error;
    char *command = fill(template, value, LANDS_SHELL, &error);
    assert_non_null(command);
    FILE *shell = must(popen(command, "r"));
    char printed[64] = {0};
    size_t size = fread(printed, 1, sizeof printed - 1, shell);
    assert_int_equal(pclose(shell), 0);
    char *expected = text_format("<%s>", value);
    assert_int_equal(size, strlen(expected));
    assert_string_equal(printed, expected);
    free(expected);
    free(command);
}

static void the_shell_takes_values_as_text(void **state)
{
    (void)state;
    static const char *const templates[] = {
        "printf '<%s>' {{v}}",
        "printf '<%s>' '{{v}}'",
        "printf '<%s>' \"{{v}}\"",
        "e=; printf '<%s>' \"$e{{v}}\"",
        ": \"it's\" \\' $((1 + (2))) ${e}; printf '<%s>' {{v}}",
        "# it's a comment\nprintf '<%s>' {{v}}",
        "printf %s \"$(printf '<%s>' {{v}})\"",
    };
    static const char *const values[] = {
        "plain", "", "a  b", "it's", "\"", "$(echo x)`echo y`$0", "\\", "a\nb", "*;#"};
    for (size_t t = 0; t < COUNT_OF(templates); t++)
        for (size_t v = 0; v < COUNT_OF(values); v++)
            assert_shell_prints(templates[t], values[v]);
}

static void places_with_no_safe_quoting_are_refused(void **state)
{
    (void)state;
    assert_refused("cat <<END\n{{v}}\nEND", "a b", LANDS_SHELL, "cannot be quoted");
    assert_refused("cat <<END\nit's {{v}}\nEND", "a b", LANDS_SHELL, "cannot be quoted");
    assert_refused("echo `echo {{v}}`", "a b", LANDS_SHELL, "cannot be quoted");
    assert_refused("echo \\{{v}}", "a b", LANDS_SHELL, "cannot be quoted");
    assert_refused("echo \"$(case a in a) echo {{v}};; esac)\"", "a b", LANDS_SHELL,
                   "cannot be quoted");
    assert_fills("echo ${{v}}", "5", LANDS_SHELL, "echo '$5'");
    assert_fills("echo $(({{db.port}} + 1))", "", LANDS_SHELL, "echo $((5432 + 1))");
}

static void json_keeps_types_and_nuls(void **state)
{
    (void)state;
    struct error error;
    json_t *values = json_pack("{si ss}", "n", 7, "s", "\"");
    json_t *template =
        json_loads("{\"k{{n}}\": [\"{{n}}\", \"{{s}}\\u0000{{n}}\", null]}", JSON_ALLOW_NUL, NULL);
    json_t *filled = template_fill_json(template, values, &error);
    assert_value_is(filled, "{k7: [7, \"\\\"\\07\", null]}");
    assert_null(template_fill_json(template, NULL, &error));
    json_decref(filled);
    json_decref(template);
    json_decref(values);
}

static void escaped_text_stays_text(void **state)
{
    (void)state;
    static const char *const texts[] = {"{{v}}", "{{{v}}}", "{{{{ v }}", "{{\"{{\"}}v}}", "a{"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        char *template = template_escape(texts[i]);
        assert_fills(template, "filled", LANDS_PLAIN, texts[i]);
        free(template);
    }
    assert_fills("{{\"{{\"}}v}} is {{v}}", "{{\"{{\"}}", LANDS_PLAIN, "{{v}} is {{\"{{\"}}");
}

static void uses_match_whole_words(void **state)
{
    (void)state;
    json_t *template = json_pack("{s[s]}", "{{marker}}", "x {{port.admin}}");
    assert_true(template_uses(template, "marker") && template_uses(template, "port"));
    assert_false(template_uses(template, "mark") || template_uses(template, "admin"));
    json_decref(template);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_land_once),
        cmocka_unit_test(the_shell_takes_values_as_text),
        cmocka_unit_test(places_with_no_safe_quoting_are_refused),
        cmocka_unit_test(json_keeps_types_and_nuls),
        cmocka_unit_test(escaped_text_stays_text),
        cmocka_unit_test(uses_match_whole_words),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
