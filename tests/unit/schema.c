#include "harness/base/json.h"
#include "harness/input/builtin.h"
#include "harness/input/document.h"
#include "tests/support/typed_files.h"

#include <string.h>

static void unknown_words_get_the_nearest(void **state)
{
    (void)state;
    assert_target_refused(TYPED_TARGET "leese: 60s",
                          "t.yaml:4:1: unknown setting 'leese'; did you mean 'lease'?");
    assert_target_refused(TYPED_TARGET "refusals: relase",
                          "4:11: refusals: expected release, replay or either, found \"relase\"; "
                          "did you mean 'release'?");
    assert_target_refused(TYPED_TARGET "marker: {banana: 1}",
                          "Expected here: type, min, max, places or quoted");
}

static void values_say_what_was_expected_and_seen(void **state)
{
    (void)state;
    assert_target_refused("[]", "expected a map of settings");
    assert_target_refused(TYPED_SERVER TYPED_WRITE, "the setting 'effects' is missing");
    assert_target_refused(TYPED_TARGET "format: 2", "format: expected 1, found the number 2");
    assert_target_refused(TYPED_TARGET "expires: yes", "expected true or false, found \"yes\"");
    assert_target_refused(TYPED_TARGET "longest_key: 1", "(at least 16, at most 8192)");
    assert_target_refused(TYPED_TARGET "lease: 60",
                          "expected a duration with its unit, such as 60s, a range such as "
                          "55s..65s or none, found the number 60");
    assert_target_refused(TYPED_TARGET "same: [id]", "4:8: expected a JSON pointer");
    assert_target_refused(TYPED_TARGET "settle: {run: x, matches: (}", "regular expression");
    assert_target_refused(TYPED_TARGET "workers: {a b: {run: x}}", "4:11: expected a name of");
}

static void the_branch_that_was_meant_explains(void **state)
{
    (void)state;
    assert_target_refused(TYPED_SERVER TYPED_WRITE "effects: {requets: GET /}",
                          "did you mean 'request'?");
    assert_target_refused(TYPED_SERVER TYPED_WRITE "effects: {rows: {fiel: a}}",
                          "3:18: unknown setting 'fiel'");
    assert_target_refused(TYPED_WRITE TYPED_EFFECTS "server: {url: x, allow_hots: y}",
                          "did you mean 'allow_host'?");
    assert_target_refused(TYPED_TARGET "setup: [a, {run: b, lasts: 5}]",
                          "4:28: lasts: expected a duration");
}

/* The checker passes over a keyword that it does not know, so no schema may rely on one. */
static void assert_keywords_known(json_t *rule)
{
    static const char known[] =
        " $comment $defs $id $ref $schema additionalProperties anyOf const description enum format "
        "items "
        "maxItems maxLength maxProperties maximum minItems minLength minProperties minimum pattern "
        "properties propertyNames required title type ";
    const char *keyword = NULL;
    json_t *value = NULL;
    json_object_foreach (rule, keyword, value) {
        char *word = text_format(" %s ", keyword);
        assert_mentions(known, word);
        free(word);
        const char *name = NULL;
        size_t index = 0;
        json_t *part = NULL;
        if (text_is(keyword, "properties") || text_is(keyword, "$defs"))
            json_object_foreach (value, name, part)
                assert_keywords_known(part);
        else if (text_is(keyword, "anyOf"))
            json_array_foreach (value, index, part)
                assert_keywords_known(part);
        else
            assert_keywords_known(value);
    }
}

static void schemas_use_only_known_keywords(void **state)
{
    (void)state;
    assert_non_null(builtin_find("schemas/target.yaml"));
    for (const struct builtin *file = builtins; file->path; file++) {
        if (!text_starts(file->path, "schemas/"))
            continue;
        struct error error;
        struct document *schema = document_parse(file->path, file->text, file->size, &error);
        assert_non_null(schema);
        assert_keywords_known(document_root(schema));
        document_free(schema);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(unknown_words_get_the_nearest),
        cmocka_unit_test(values_say_what_was_expected_and_seen),
        cmocka_unit_test(the_branch_that_was_meant_explains),
        cmocka_unit_test(schemas_use_only_known_keywords),
    };
    return cmocka_run_group_tests(tests, typed_files_enter, typed_files_leave);
}
