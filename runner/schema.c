/* idemrig schema: the schema that checks target files, as one standard JSON Schema. */
#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/input/builtin.h"
#include "harness/input/document.h"
#include "runner/commands.h"

#include <stdlib.h>
#include <string.h>

#define PROFILE_AT "#/$defs/profile_file"

static void replace_all(json_t *string, const char *old, const char *new)
{
    struct buffer text = {0};
    const char *rest = json_string_value(string);
    for (const char *found; rest && (found = strstr(rest, old)); rest = found + strlen(old))
        buffer_printf(&text, "%.*s%s", (int)(found - rest), rest, new);
    if (text.size) {
        buffer_printf(&text, "%s", rest);
        json_string_set(string, text.data);
    }
    buffer_release(&text);
}

/* `home` is where the file's own references lead once it is part of the whole. */
static void standardise(json_t *schema, const char *home)
{
    json_t *reference = json_object_get(schema, "$ref");
    if (text_starts(json_is_string(reference) ? json_string_value(reference) : "", "#"))
        replace_all(reference, "#", home);
    replace_all(reference, "profile.yaml#", PROFILE_AT);
    replace_all(json_object_get(schema, "pattern"), "[:space:]", "\\s");
    /* Our formats are our own: the standard's `duration` is ISO 8601. */
    if (member_text(schema, "format"))
        json_object_del(schema, "format");

    size_t index;
    const char *name;
    json_t *part;
    json_array_foreach (schema, index, part)
        standardise(part, home);
    json_object_foreach (schema, name, part)
        standardise(part, home);
}

static json_t *load(const char *path, const char *home)
{
    struct error error;
    const struct builtin *file = builtin_find(path);
    struct document *document = must(document_parse(path, file->text, file->size, &error));
    json_t *schema = json_deep_copy(document_root(document));
    document_free(document);
    standardise(schema, home);
    return schema;
}

enum exit_status command_schema(const struct invocation *invocation)
{
    json_t *schema = json_pack("{ss}", "$schema", "https://json-schema.org/draft/2020-12/schema");
    json_object_update_new(schema, load("schemas/target.yaml", "#"));
    json_put_at(schema, strchr(PROFILE_AT, '/'), load("schemas/profile.yaml", PROFILE_AT));
    json_dumpf(schema, invocation->screen->file, JSON_INDENT(2));
    screen_end_line(invocation->screen);
    json_decref(schema);
    return EXIT_CLEAN;
}
