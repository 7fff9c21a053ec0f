#include "tests/support/typed_files.h"

#include "harness/base/files.h"
#include "harness/base/json.h"
#include "harness/input/document.h"
#include "harness/kinds/load.h"

#include <string.h>
#include <unistd.h>

int typed_files_enter(void **state)
{
    struct error error;
    char *folder = folder_make_scratch(&error);
    *state = folder;
    return folder ? chdir(folder) : -1;
}

int typed_files_leave(void **state)
{
    folder_remove(*state);
    free(*state);
    return chdir("/");
}

void typed_file(const char *path, const char *text)
{
    struct error error;
    if (!file_replace(path, text, strlen(text), &error))
        fail_msg("%s", error.text);
}

void assert_value_is(const json_t *value, const char *expected)
{
    if (!expected) {
        assert_null(value);
        return;
    }
    struct error error;
    struct document *document = document_parse("expected", expected, strlen(expected), &error);
    if (!document)
        fail_msg("%s", error.text);
    if (!json_equal(value, document_root(document)))
        fail_msg("expected %s, found %s", expected, value ? json_to_text(value) : "no value");
    document_free(document);
}

void assert_mentions(const char *text, const char *part)
{
    if (!strstr(text, part))
        fail_msg("expected \"%s\" in:\n%s", part, text);
}

void assert_target_gives(const char *target, const char *pointer, const char *expected)
{
    struct error error;
    typed_file("t.yaml", target);
    struct target *loaded = target_load("t.yaml", &error);
    if (!loaded)
        fail_msg("%s", error.text);
    else
        assert_value_is(json_at(loaded->settings, pointer), expected);
    target_free(loaded);
}

void assert_target_refused(const char *target, const char *message)
{
    struct error error;
    typed_file("t.yaml", target);
    if (target_load("t.yaml", &error))
        fail_msg("loaded, where \"%s\" was expected:\n%s", message, target);
    assert_mentions(error.text, message);
}
