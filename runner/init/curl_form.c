#include "runner/init/curl_form.h"

#include "harness/base/base64.h"
#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/input/template.h"

#include <stdlib.h>
#include <string.h>

/* In base64, two files of this size still fit in a target. */
enum { FILE_LIMIT = 256 << 10 };

/* The type that curl gives a file by its name, or NULL. */
static const char *type_by_name(const char *name)
{
    static const char *const types[][2] = {
        {".gif", "image/gif"},       {".jpg", "image/jpeg"},    {".jpeg", "image/jpeg"},
        {".png", "image/png"},       {".svg", "image/svg+xml"}, {".txt", "text/plain"},
        {".htm", "text/html"},       {".html", "text/html"},    {".pdf", "application/pdf"},
        {".xml", "application/xml"},
    };
    const char *ending = name ? strrchr(name, '.') : NULL;
    for (size_t i = 0; ending && i < COUNT_OF(types); i++)
        if (strcasecmp(ending, types[i][0]) == 0)
            return types[i][1];
    return NULL;
}

/* Takes a word in double quotes, or else up to one of `ends`, and moves past it. A new string. */
static json_t *take_word(const char **at, const char *ends)
{
    const char *start = *at + strspn(*at, " \t");
    struct buffer quoted = {0};
    const char *end = start + (*start == '"');
    for (; *start == '"' && *end && *end != '"'; end++) {
        end += *end == '\\' && (end[1] == '"' || end[1] == '\\');
        buffer_add(&quoted, end, 1);
    }
    bool is_quoted = *start == '"' && *end;
    end = is_quoted ? end + strcspn(end, ends) : start + strcspn(start, ends);
    *at = end;
    while (end > start && strchr(" \t", end[-1]))
        end--;
    json_t *word = is_quoted ? json_from_text(buffer_text(&quoted))
                             : json_from_bytes(start, (size_t)(end - start));
    buffer_release(&quoted);
    return word;
}

/*
 * Reads ;type= and ;filename= into `part`. What follows a type, such as ;charset=, is part of it.
 */
static bool take_attributes(const char *at, json_t *part, const char *ends)
{
    bool follows_type = false;
    while (*at == ';') {
        at += 1 + strspn(at + 1, " \t");
        bool is_type = text_starts(at, "type=");
        if (is_type || text_starts(at, "filename=")) {
            at = strchr(at, '=') + 1;
            json_object_set_new(part, is_type ? "type" : "filename", take_word(&at, ends));
            follows_type = is_type;
            continue;
        }
        if (!follows_type || text_starts(at, "headers=") || text_starts(at, "encoder="))
            return false;
        const char *start = at;
        while (*--start != ';')
            continue;
        at += strcspn(at, ends);
        json_object_set_new(
            part, "type",
            json_sprintf("%s%.*s", member_text(part, "type"), (int)(at - start), start));
    }
    return !*at;
}

static bool add_file(json_t *part, const char *path, file_reader *read, struct error *error)
{
    struct buffer file = {0};
    bool is_read = read(path, FILE_LIMIT, &file, error);
    const char *bytes = buffer_text(&file);
    bool is_text = strlen(bytes) == file.size && text_is_utf8(bytes);
    char *content = is_text ? template_escape(bytes) : base64_encode(bytes, file.size);
    json_object_set_new(part, is_text ? "text" : "base64", json_string(content));
    free(content);
    buffer_release(&file);
    return is_read;
}

static void guess_type(json_t *part, const char *path)
{
    const char *filename = member_text(part, "filename");
    const char *type = type_by_name(filename) ? type_by_name(filename) : type_by_name(path);
    if (!type && path && filename)
        type = "application/octet-stream";
    if (type && !member_text(part, "type") && (filename || !text_is(type, "text/plain")))
        json_object_set_new(part, "type", json_string(type));
}

/* TEXT, @FILE or <FILE, each with its attributes. A new value, or NULL. */
static json_t *read_content(const char *at, file_reader *read, struct error *error)
{
    bool is_upload = *at == '@';
    bool is_file = is_upload || *at == '<';
    const char *ends = is_upload ? ";," : ";";
    at += is_file;
    json_auto_t *word = take_word(&at, ends);
    const char *path = is_file ? json_string_value(word) : NULL;
    json_auto_t *part = json_object();
    if (is_upload)
        json_object_set_new(part, "filename",
                            json_string(strrchr(path, '/') ? strrchr(path, '/') + 1 : path));
    if (!take_attributes(at, part, ends)) {
        error_set(error, "idemrig: of curl's -F, init reads one text or file, with ;type= and "
                         ";filename=. For a text with a semicolon, use --form-string");
        return NULL;
    }
    if (is_file && !is_upload)
        json_object_del(part, "filename");
    guess_type(part, path);
    if (!is_file)
        json_object_set(part, "text", word);
    else if (!add_file(part, path, read, error))
        return NULL;
    bool is_plain = json_object_size(part) == 1 && member_text(part, "text");
    return json_incref(is_plain ? json_object_get(part, "text") : part);
}

bool curl_form_add(json_t *form, const char *field, bool is_literal, file_reader *read,
                   struct error *error)
{
    const char *equals = strchr(field, '=');
    if (!equals || equals == field || (!is_literal && equals[1] == '('))
        return error_set(error, "idemrig: of curl's -F, init reads NAME=CONTENT");
    json_t *value = is_literal ? json_from_text(equals + 1) : read_content(equals + 1, read, error);
    char *name = text_format("%.*s", (int)(equals - field), field);
    bool is_added =
        value && (form_add_field(form, name, value) ||
                  error_set(error, "idemrig: put the -F fields named %s next to each other", name));
    free(name);
    return is_added;
}
