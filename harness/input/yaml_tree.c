#include "harness/input/yaml_tree.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/input/yaml_scalar.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <yaml.h>

#define QUOTE_ADVICE \
    "\nYAML reads { as the start of a map: put quotes around a value with a {{placeholder}}"

struct reader {
    const struct source *source;
    const struct yaml_rules *rules;
    struct error *error;
    yaml_parser_t parser;
    yaml_event_t event; /* the one being read */
    json_t *anchors;    /* name -> [value, mark] */
    size_t values;
    size_t text;
};

static bool read_node(struct reader *reader, int depth, struct yaml_tree *node);

void yaml_tree_release(struct yaml_tree *tree)
{
    json_decref(tree->value);
    json_decref(tree->mark);
    *tree = (struct yaml_tree){0};
}

static struct position here(const struct reader *reader)
{
    return (struct position){reader->event.start_mark.line, reader->event.start_mark.column};
}

static json_t *position_json(struct position position)
{
    return json_pack("[II]", (json_int_t)position.line, (json_int_t)position.column);
}

static bool reject(const struct reader *reader, const char *message)
{
    return source_reject(reader->source, here(reader), reader->error, "%s", message);
}

/* The usual causes of libyaml's complaints, in the user's terms. */
static const char *syntax_advice(const struct source *source, struct position position)
{
    const char *text = buffer_text(&source->text);
    const char *line = text + source_offset(source, (struct position){position.line, 0});
    const char *at = text + source_offset(source, position);
    if (*at == '\t' || memchr(line, '\t', strspn(line, " \t")))
        return "\nYAML does not allow tabs here: indent with spaces";
    if (text_starts(at, "```"))
        return "\nThis is a Markdown fence: remove it and the one that closes it";
    if (text_starts(at, "{{"))
        return QUOTE_ADVICE;
    if (strstr(text, ":" NO_BREAK_SPACE))
        return "\nA colon in this file is followed by a no-break space (U+00A0): retype it";
    if (*at == ':')
        return "\nCheck the indentation, and put quotes around a value that contains ': '";
    return "";
}

static bool reject_syntax(const struct reader *reader)
{
    const yaml_parser_t *parser = &reader->parser;
    const struct source *source = reader->source;
    if (parser->error == YAML_READER_ERROR)
        return source_reject(source, source_position(source, parser->problem_offset), reader->error,
                             "%s\nSave the file as UTF-8 text", parser->problem);

    struct position position = {parser->problem_mark.line, parser->problem_mark.column};
    const char *advice = syntax_advice(source, position);
    if (!parser->context)
        return source_reject(source, position, reader->error, "%s%s", parser->problem, advice);
    return source_reject(source, position, reader->error, "%s, %s that starts on line %zu%s",
                         parser->problem, parser->context, parser->context_mark.line + 1, advice);
}

static bool advance(struct reader *reader)
{
    yaml_event_delete(&reader->event);
    return yaml_parser_parse(&reader->parser, &reader->event) || reject_syntax(reader);
}

static bool within_limits(struct reader *reader, int depth, size_t text)
{
    const struct yaml_rules *rules = reader->rules;
    if (depth > rules->deepest)
        return source_reject(reader->source, here(reader), reader->error,
                             "nested deeper than the limit of %d levels", rules->deepest);
    if (++reader->values > rules->most_values || (reader->text += text) > rules->most_text)
        return source_reject(reader->source, here(reader), reader->error,
                             "more than the limit of %zu values or %zu MiB, with aliases expanded",
                             rules->most_values, rules->most_text >> 20);
    return true;
}

static bool repeat_within_limits(struct reader *reader, int depth, json_t *value)
{
    if (!within_limits(reader, depth, json_string_length(value)))
        return false;
    const char *name = NULL;
    size_t index = 0;
    json_t *part = NULL;
    json_object_foreach (value, name, part) {
        reader->text += strlen(name);
        if (!repeat_within_limits(reader, depth + 1, part))
            return false;
    }
    json_array_foreach (value, index, part)
        if (!repeat_within_limits(reader, depth + 1, part))
            return false;
    return true;
}

static bool read_alias(struct reader *reader, int depth, struct yaml_tree *node)
{
    const char *name = (const char *)reader->event.data.alias.anchor;
    const json_t *anchor = json_object_get(reader->anchors, name);
    if (!anchor)
        return source_reject(reader->source, here(reader), reader->error,
                             "no anchor &%s is complete before this alias", name);
    if (!repeat_within_limits(reader, depth, json_array_get(anchor, 0)))
        return false;
    json_t *value = json_array_get(anchor, 0);
    node->value = reader->rules->is_foreign ? json_incref(value) : json_deep_copy(value);
    node->mark = json_copy(json_array_get(anchor, 1));
    return true;
}

static bool read_scalar(struct reader *reader, struct yaml_tree *node)
{
    const yaml_event_t *event = &reader->event;
    const char *text = (const char *)event->data.scalar.value;
    const char *tag = (const char *)event->data.scalar.tag;
    bool is_text = text_is(tag, YAML_STR_TAG);
    if (tag && !is_text && !reader->rules->is_foreign)
        return reject(reader, "YAML tags are not supported; quote a value that starts with !");
    if (is_text || event->data.scalar.style != YAML_PLAIN_SCALAR_STYLE) {
        node->value = json_from_bytes(text, event->data.scalar.length);
        return true;
    }
    node->value = yaml_scalar_value(text);
    if (!node->value && reader->rules->is_foreign)
        node->value = json_real(fmax(-DBL_MAX, fmin(strtod(text, NULL), DBL_MAX)));
    if (!node->value)
        return reject(reader, "this number is too large; put it in quotes to send it as text");
    if (!json_is_string(node->value))
        json_object_set_new(node->mark, "typed", json_string(text));
    return true;
}

static bool read_list(struct reader *reader, int depth, struct yaml_tree *list)
{
    json_object_set_new(list->mark, "parts", json_array());
    json_t *parts = json_object_get(list->mark, "parts");
    list->value = json_array();
    while (advance(reader)) {
        struct yaml_tree item = {0};
        if (reader->event.type == YAML_SEQUENCE_END_EVENT)
            return true;
        if (!read_node(reader, depth + 1, &item))
            return false;
        json_array_append_new(list->value, item.value);
        json_array_append_new(parts, item.mark);
    }
    return false;
}

/* `<<`: what the map says itself wins, and then the first of a list of maps. */
static bool merge_into(struct yaml_tree *map, json_t *value, const json_t *mark)
{
    json_t *parts = json_object_get(mark, "parts");
    if (!json_is_array(value)) {
        json_object_update_missing(json_object_get(map->mark, "parts"), parts);
        return json_object_update_missing(map->value, value) == 0;
    }
    for (size_t i = 0; i < json_array_size(value); i++)
        if (!merge_into(map, json_array_get(value, i), json_array_get(parts, i)))
            return false;
    return true;
}

/* `seen` maps the keys written in this map, as opposed to merged into it, to their lines. */
static bool check_key(const struct reader *reader, json_t *seen)
{
    if (reader->event.type == YAML_MAPPING_START_EVENT)
        return reject(reader, "a map cannot be a key" QUOTE_ADVICE);
    if (reader->event.type != YAML_SCALAR_EVENT)
        return reject(reader, "a key must be text");
    const char *key = (const char *)reader->event.data.scalar.value;
    if (strlen(key) != reader->event.data.scalar.length)
        return reject(reader, "a key cannot contain a NUL");
    if (json_object_get(seen, key))
        return source_reject(reader->source, here(reader), reader->error,
                             "duplicate key '%s'; it is first set on line %lld", key,
                             member_integer(seen, key));
    json_object_set_new(seen, key, json_integer((json_int_t)here(reader).line + 1));
    return true;
}

static bool read_member(struct reader *reader, int depth, struct yaml_tree *map)
{
    char *key = text_copy((const char *)reader->event.data.scalar.value);
    bool merges = text_is(key, "<<") && reader->event.data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
    struct position position = here(reader);
    struct yaml_tree member = {0};

    bool ok = advance(reader) && read_node(reader, depth + 1, &member);
    if (ok && merges) {
        ok = merge_into(map, member.value, member.mark) ||
             source_reject(reader->source, position, reader->error,
                           "<< takes a map or a list of maps");
    } else if (ok) {
        if (member.mark)
            json_object_set_new(member.mark, "key", position_json(position));
        json_object_set(json_object_get(map->mark, "parts"), key, member.mark);
        json_object_set(map->value, key, member.value);
    }
    yaml_tree_release(&member);
    free(key);
    return ok;
}

static bool read_map(struct reader *reader, int depth, struct yaml_tree *map)
{
    json_object_set_new(map->mark, "parts", json_object());
    map->value = json_object();
    json_t *seen = json_object();
    bool ok = advance(reader);
    while (ok && reader->event.type != YAML_MAPPING_END_EVENT)
        ok = check_key(reader, seen) && read_member(reader, depth, map) && advance(reader);
    json_decref(seen);
    return ok;
}

static const yaml_char_t *anchor_of(const yaml_event_t *event)
{
    if (event->type == YAML_SCALAR_EVENT)
        return event->data.scalar.anchor;
    return event->type == YAML_MAPPING_START_EVENT ? event->data.mapping_start.anchor
                                                   : event->data.sequence_start.anchor;
}

/* Reads the node that starts at the current event, and stops on its last. */
static bool read_node(struct reader *reader, int depth, struct yaml_tree *node)
{
    yaml_event_type_t type = reader->event.type;
    if (type == YAML_ALIAS_EVENT)
        return read_alias(reader, depth, node);
    if (!within_limits(reader, depth, 0))
        return false;

    json_t *anchor = json_string((const char *)anchor_of(&reader->event));
    if (!reader->rules->is_foreign)
        node->mark = must(json_pack("{so}", "value", position_json(here(reader))));
    bool ok = type == YAML_SCALAR_EVENT          ? read_scalar(reader, node)
              : type == YAML_MAPPING_START_EVENT ? read_map(reader, depth, node)
                                                 : read_list(reader, depth, node);
    if (!ok)
        yaml_tree_release(node);
    else if (anchor)
        json_object_set_new(reader->anchors, json_string_value(anchor),
                            json_pack("[OO*]", node->value, node->mark));
    json_decref(anchor);
    return ok;
}

static bool advance_past(struct reader *reader, yaml_event_type_t type)
{
    return advance(reader) && (reader->event.type != type || advance(reader));
}

static bool read_stream(struct reader *reader, struct yaml_tree *tree)
{
    if (!advance_past(reader, YAML_STREAM_START_EVENT))
        return false;
    if (reader->event.type == YAML_STREAM_END_EVENT)
        return reject(reader, "the file is empty");
    if (!advance(reader) || !read_node(reader, 1, tree) ||
        !advance_past(reader, YAML_DOCUMENT_END_EVENT))
        return false;
    return reader->event.type == YAML_STREAM_END_EVENT ||
           reject(reader, "a second YAML document starts here, but a file holds only one");
}

static void open_parser(struct reader *reader)
{
    const struct buffer *text = &reader->source->text;
    must(yaml_parser_initialize(&reader->parser) ? &reader->parser : NULL);
    yaml_parser_set_input_string(&reader->parser, (const unsigned char *)buffer_text(text),
                                 text->size);
}

static void close_parser(struct reader *reader)
{
    yaml_event_delete(&reader->event);
    yaml_parser_delete(&reader->parser);
}

bool yaml_tree_read(const struct source *source, const struct yaml_rules *rules,
                    struct yaml_tree *tree, struct error *error)
{
    struct reader reader = {source, rules, error, .anchors = json_object()};
    open_parser(&reader);
    *tree = (struct yaml_tree){0};
    bool ok = read_stream(&reader, tree);
    if (!ok)
        yaml_tree_release(tree);
    close_parser(&reader);
    json_decref(reader.anchors);
    return ok;
}

/* 1 at the start of a map or a list, -1 at its end, and otherwise 0. */
static int depth_change(const yaml_event_t *event)
{
    if (event->type == YAML_MAPPING_START_EVENT || event->type == YAML_SEQUENCE_START_EVENT)
        return 1;
    return -(event->type == YAML_MAPPING_END_EVENT || event->type == YAML_SEQUENCE_END_EVENT);
}

/* Moves from the start of a map or a list to the part that `token` names, if it has one. */
static bool find_part(struct reader *reader, const char *token, struct position *position)
{
    bool is_map = reader->event.type == YAML_MAPPING_START_EVENT;
    for (size_t index = 0; advance(reader) && depth_change(&reader->event) >= 0; index++) {
        struct position start = here(reader);
        bool is_wanted = is_map ? text_is((const char *)reader->event.data.scalar.value, token)
                                : index == strtoul(token, NULL, 10);
        if (is_map && !advance(reader))
            return false;
        if (is_wanted) {
            *position = depth_change(&reader->event) ? start : here(reader);
            return true;
        }
        for (int depth = depth_change(&reader->event); depth && advance(reader);)
            depth += depth_change(&reader->event);
    }
    return false;
}

struct position yaml_tree_locate(const struct source *source, const char *pointer)
{
    struct error unused; /* the file has been read once already */
    struct reader reader = {.source = source, .error = &unused};
    open_parser(&reader);
    bool is_found = advance_past(&reader, YAML_STREAM_START_EVENT) && advance(&reader);
    struct position position = here(&reader);
    while (is_found && *pointer && depth_change(&reader.event) > 0) {
        char *token = pointer_take(&pointer);
        is_found = find_part(&reader, token, &position);
        free(token);
    }
    close_parser(&reader);
    return position;
}
