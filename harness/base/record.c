#include "harness/base/record.h"

#include "harness/base/json.h"

const char *text_intern(const char *text)
{
    static json_t *texts;
    if (!text)
        return NULL;
    if (!texts)
        texts = json_object();
    if (!json_object_get(texts, text))
        json_object_set_new_nocheck(texts, text, json_null());
    return json_object_iter_key(json_object_iter_at(texts, text));
}

static void read_flag(const json_t *value, void *field)
{
    *(bool *)field = json_is_true(value);
}

static json_t *write_flag(const void *field)
{
    return *(const bool *)field ? json_true() : NULL;
}

static void read_integer(const json_t *value, void *field)
{
    *(int64_t *)field = json_integer_value(value);
}

static json_t *write_integer(const void *field)
{
    int64_t number = *(const int64_t *)field;
    return number ? json_integer(number) : NULL;
}

static void read_text(const json_t *value, void *field)
{
    *(const char **)field = json_string_value(value);
}

static void read_word(const json_t *value, void *field)
{
    *(const char **)field = text_intern(json_string_value(value));
}

static json_t *write_text(const void *field)
{
    return json_from_text(*(const char *const *)field);
}

static void read_value(const json_t *value, void *field)
{
    *(const json_t **)field = value;
}

static json_t *write_value(const void *field)
{
    return json_deep_copy(*(const json_t *const *)field);
}

const struct field_type field_flag = {read_flag, write_flag};
const struct field_type field_integer = {read_integer, write_integer};
const struct field_type field_text = {read_text, write_text};
const struct field_type field_word = {read_word, write_text};
const struct field_type field_value = {read_value, write_value};

void record_read(const struct field *fields, const json_t *object, void *record)
{
    for (const struct field *field = fields; field->key; field++) {
        const json_t *value = json_object_get(object, field->key);
        if (value)
            field->type->read(value, (char *)record + field->offset);
    }
}

json_t *record_write(const struct field *fields, const void *record)
{
    json_t *object = json_object();
    for (const struct field *field = fields; field->key; field++) {
        json_t *value = field->type->write((const char *)record + field->offset);
        if (value)
            json_object_set_new(object, field->key, value);
    }
    return object;
}
