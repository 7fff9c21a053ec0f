#include "runner/describe/schema.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/input/builtin.h"
#include "harness/input/document.h"

#include <stdlib.h>
#include <string.h>

static void include_file(json_t *files, const char *name);

/* Each file becomes a member of the whole's $defs, so every reference is led there. */
static void redirect(json_t *files, const char *home, json_t *reference)
{
    const char *text = json_string_value(reference);
    const char *pointer = strchrnul(text, '#');
    char *name = pointer == text ? text_copy(home) : must(strndup(text, (size_t)(pointer - text)));
    char *inside = text_format("#/$defs/%s%s", name, pointer + (*pointer == '#'));
    json_string_set(reference, inside);
    include_file(files, name);
    free(inside);
    free(name);
}

/* Our patterns are POSIX's, and the standard's are JavaScript's. */
static void translate(json_t *pattern)
{
    static const char spaces[] = "[:space:]";
    struct buffer text = {0};
    const char *rest = json_string_value(pattern);
    for (const char *found; (found = strstr(rest, spaces)); rest = found + strlen(spaces))
        buffer_printf(&text, "%.*s\\s", (int)(found - rest), rest);
    buffer_printf(&text, "%s", rest);
    json_string_set(pattern, buffer_text(&text));
    buffer_release(&text);
}

static void standardise(json_t *files, const char *home, json_t *schema)
{
    if (member_text(schema, "$ref"))
        redirect(files, home, json_object_get(schema, "$ref"));
    if (member_text(schema, "pattern"))
        translate(json_object_get(schema, "pattern"));
    /* Our formats are our own: the standard's `duration` is ISO 8601. */
    if (member_text(schema, "format"))
        json_object_del(schema, "format");

    size_t index;
    const char *name;
    json_t *part;
    json_array_foreach (schema, index, part)
        standardise(files, home, part);
    json_object_foreach (schema, name, part)
        standardise(files, home, part);
}

static void include_file(json_t *files, const char *name)
{
    if (json_object_get(files, name))
        return;
    struct error error;
    char *path = text_format("schemas/%s", name);
    const struct builtin *file = builtin_find(path);
    struct document *document = must(document_parse(path, file->text, file->size, &error));
    json_object_set_new(files, name, json_deep_copy(document_root(document)));
    document_free(document);
    free(path);
    standardise(files, name, json_object_get(files, name));
}

enum exit_status command_schema(const struct invocation *invocation)
{
    json_t *schema =
        json_pack("{sssss{}}", "$schema", "https://json-schema.org/draft/2020-12/schema", "$ref",
                  "#/$defs/target.yaml", "$defs");
    include_file(json_object_get(schema, "$defs"), "target.yaml");
    json_dumpf(schema, invocation->screen->file, JSON_INDENT(2));
    screen_end_line(invocation->screen);
    json_decref(schema);
    return EXIT_CLEAN;
}
