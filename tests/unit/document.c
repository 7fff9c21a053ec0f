#include "harness/input/document.h"
#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "tests/support/typed_files.h"

#include <string.h>

static struct document *parse(const char *text)
{
    struct error error;
    struct document *document = document_parse("d.yaml", text, strlen(text), &error);
    if (!document)
        fail_msg("%s", error.text);
    return document;
}

static void assert_reads(const char *text, const char *json)
{
    struct document *document = parse(text);
    char *printed = json_to_text(document_root(document));
    assert_string_equal(printed, json);
    free(printed);
    document_free(document);
}

static void assert_refused(const char *text, const char *message)
{
    struct error error;
    assert_null(document_parse("d.yaml", text, strlen(text), &error));
    assert_mentions(error.text, message);
}

static void scalars_follow_yaml_1_2(void **state)
{
    (void)state;
    assert_reads(
        "[no, on, true, FALSE, ~, 010, 0x1F, 0o7, -1.5e1, '1', !!str 2, 1.2.3, 1:30, -]",
        "[\"no\",\"on\",true,false,null,10,31,7,-15.0,\"1\",\"2\",\"1.2.3\",\"1:30\",\"-\"]");
    assert_refused("a: 99999999999999999999", "1:4: this number is too large");
}

static void files_from_any_editor_read_alike(void **state)
{
    (void)state;
    static const char *const forms[] = {
        "a:\n  - b\n",
        "\uFEFFa:\n  - b\n",
        "a:\r\n  - b\r\n",
        "---\na:\t[b] # note\n...\n",
        "{\n\t\"a\":[\n\t\t\"b\"\n\t]\n}",
    };
    for (size_t i = 0; i < COUNT_OF(forms); i++)
        assert_reads(forms[i], "{\"a\":[\"b\"]}");
}

static void json_escapes_are_all_read(void **state)
{
    (void)state;
    assert_reads("[\"\\u00e9\\/\\uD83D\\ude00\\ud7ff\", \"\\\\ud83d\"]",
                 "[\"\u00E9/\U0001F600\uD7FF\",\"\\\\ud83d\"]");
    assert_reads("- \\ud83d\\ude00", "[\"\\\\ud83d\\\\ude00\"]");
    assert_refused("[\"\\ud83d\"]", "invalid Unicode");
}

static void anchors_repeat_and_merge(void **state)
{
    (void)state;
    assert_reads("- &a {x: 1, y: 2}\n- {y: 3, <<: *a}\n- {<<: [{x: 4}, *a], y: 5}\n- *a",
                 "[{\"x\":1,\"y\":2},{\"y\":3,\"x\":1},{\"x\":4,\"y\":5},{\"x\":1,\"y\":2}]");
    assert_refused("a: &a [*a]", "1:8: no anchor &a");
    assert_refused("<<: 1", "<< takes a map");
}

static void mistakes_name_their_cause(void **state)
{
    (void)state;
    assert_refused("a:\n\tb: 1", "indent with spaces");
    assert_refused("a: {{port}}", "put quotes around a value with a {{placeholder}}");
    assert_refused("a: {{dir}}/file", "put quotes around a value with a {{placeholder}}");
    assert_refused("a: {b: GET /{{id}}}", "put quotes around a value with a {{placeholder}}");
    assert_refused("a: curl -H x: y", "contains ': '");
    assert_refused("a: 1\nb: 2\na: 3", "d.yaml:3:1: duplicate key 'a'; it is first set on line 1");
    assert_refused("a: 1\nb: caf\xE9\n", "Save the file as UTF-8");
    assert_refused("```yaml\na: 1\n```", "Markdown fence");
    assert_refused("a:\u00A01\nb: 2", "no-break space");
    assert_refused("# nothing\n", "the file is empty");
    assert_refused("a: 1\n---\nb: 2", "2:1: a second YAML document");
    assert_refused("a: !include b", "tags are not supported");
}

static void deep_nesting_is_refused(void **state)
{
    (void)state;
    struct buffer text = {0};
    for (int i = 0; i < 100000; i++)
        buffer_add(&text, "[", 1);
    assert_refused(text.data, "1:65: nested deeper than the limit of 64");
    buffer_release(&text);
}

static void alias_bombs_are_refused(void **state)
{
    (void)state;
    struct buffer text = {0};
    buffer_printf(&text, "- &a0 x\n");
    for (int i = 0; i < 50; i++)
        buffer_printf(&text, "- &a%d [*a%d, *a%d]\n", i + 1, i, i);
    assert_refused(text.data, "more than the limit of 100000 values");
    buffer_release(&text);
}

static void huge_files_are_refused(void **state)
{
    (void)state;
    struct error error;
    char *text = text_format("a: 1%*s", 1 << 20, "");
    typed_file("huge.yaml", text);
    free(text);
    assert_null(document_load("huge.yaml", &error));
    assert_mentions(error.text, "larger than the limit of 1048576 bytes");
}

static void rejections_read_like_a_compilers(void **state)
{
    (void)state;
    struct error error;
    struct document *document = parse("a:\r\n  \xC3\xA9/: [1.10, x y]\r\n");
    assert_false(document_reject(document, "/a/\xC3\xA9~1/1/absent", &error, "wrong\x1B\nadvice"));
    assert_string_equal(error.text, "d.yaml:2:14: wrong \n"
                                    "    2 |   \xC3\xA9/: [1.10, x y]\n"
                                    "      |              ^\n"
                                    "advice");
    document_reject_name(document, "/a/\xC3\xA9~1", &error, "name");
    assert_mentions(error.text, "d.yaml:2:3: name");
    document_reject_part(document, "/a/\xC3\xA9~1/1", "y", &error, "part");
    assert_mentions(error.text, "d.yaml:2:16: part");
    assert_string_equal(document_typed(document, "/a/\xC3\xA9~1/0"), "1.10");
    document_free(document);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scalars_follow_yaml_1_2),
        cmocka_unit_test(files_from_any_editor_read_alike),
        cmocka_unit_test(json_escapes_are_all_read),
        cmocka_unit_test(anchors_repeat_and_merge),
        cmocka_unit_test(mistakes_name_their_cause),
        cmocka_unit_test(deep_nesting_is_refused),
        cmocka_unit_test(alias_bombs_are_refused),
        cmocka_unit_test(huge_files_are_refused),
        cmocka_unit_test(rejections_read_like_a_compilers),
    };
    return cmocka_run_group_tests(tests, typed_files_enter, typed_files_leave);
}
