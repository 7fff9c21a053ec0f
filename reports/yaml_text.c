#include "reports/yaml_text.h"

#include "harness/base/json.h"
#include "harness/base/json_exact.h"
#include "harness/input/yaml_scalar.h"

#include <stdlib.h>
#include <string.h>
#include <yaml.h>

static int add_output(void *text, unsigned char *data, size_t size)
{
    buffer_add(text, data, size);
    return 1;
}

/* libyaml also ends a line, and so a comment, at these three characters. */
static bool has_unicode_break(const char *text)
{
    return strstr(text, "\xC2\x85") || strstr(text, "\u2028") || strstr(text, "\u2029");
}

static int add_scalar(yaml_document_t *document, const char *text, size_t size, bool is_string)
{
    json_t *unquoted = yaml_scalar_value(text);
    bool needs_quotes = is_string && (!json_is_string(unquoted) || strpbrk(text, "\n{") ||
                                      text_is(text, "<<") || has_unicode_break(text));
    json_decref(unquoted);
    return yaml_document_add_scalar(document, NULL, (yaml_char_t *)text, (int)size,
                                    needs_quotes ? YAML_DOUBLE_QUOTED_SCALAR_STYLE
                                                 : YAML_ANY_SCALAR_STYLE);
}

static int add_node(yaml_document_t *document, const json_t *value)
{
    size_t index;
    const char *name;
    json_t *part;
    if (json_is_array(value)) {
        int list = yaml_document_add_sequence(document, NULL, YAML_FLOW_SEQUENCE_STYLE);
        json_array_foreach (value, index, part)
            yaml_document_append_sequence_item(document, list, add_node(document, part));
        return list;
    }
    if (json_is_object(value) && !json_large_number(value)) {
        int map = yaml_document_add_mapping(document, NULL, YAML_FLOW_MAPPING_STYLE);
        json_object_foreach ((json_t *)value, name, part) {
            int key = add_scalar(document, name, strlen(name), true);
            yaml_document_append_mapping_pair(document, map, key, add_node(document, part));
        }
        return map;
    }
    char *text = json_to_text(value);
    int scalar = add_scalar(document, text, strlen(text), json_is_string(value));
    free(text);
    return scalar;
}

void yaml_add_line(struct buffer *text, const char *name, const json_t *value)
{
    struct buffer emitted = {0};
    yaml_document_t document;
    yaml_document_initialize(&document, NULL, NULL, NULL, 1, 1);
    add_node(&document, value);
    yaml_emitter_t emitter;
    yaml_emitter_initialize(&emitter);
    yaml_emitter_set_output(&emitter, add_output, &emitted);
    yaml_emitter_set_width(&emitter, -1);
    yaml_emitter_set_unicode(&emitter, 1);
    yaml_emitter_dump(&emitter, &document); /* which deletes it */
    yaml_emitter_delete(&emitter);
    const char *line = buffer_text(&emitted);
    buffer_printf(text, "%s: %.*s\n", name, (int)strcspn(line, "\n"), line);
    buffer_release(&emitted);
}
