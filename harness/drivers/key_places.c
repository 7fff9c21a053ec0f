#include "harness/drivers/key_places.h"

#include "harness/base/json.h"
#include "harness/base/text.h"
#include "harness/input/template.h"

#include <stdlib.h>
#include <string.h>

static const char *const maps[] = {"headers", "json", "form", NULL};

static bool holds_key(const char *text, size_t size)
{
    json_auto_t *part = json_stringn_nocheck(text, size);
    return template_uses(part, "key");
}

static void remove_members(json_t *value)
{
    size_t index;
    const char *name;
    json_t *part;
    void *next;
    json_array_foreach (value, index, part)
        remove_members(part);
    json_object_foreach_safe (value, next, name, part) {
        if (json_is_string(part) && template_uses(part, "key"))
            json_object_del(value, name);
        else
            remove_members(part);
    }
}

static void remove_parameters(json_t *path)
{
    const char *rest = json_string_value(path);
    struct buffer kept = {0};
    buffer_add(&kept, rest, strcspn(rest, "?"));
    rest += kept.size;
    for (const char *separator = "?"; *rest;) {
        size_t size = strcspn(++rest, "&");
        if (!holds_key(rest, size)) {
            buffer_printf(&kept, "%s%.*s", separator, (int)size, rest);
            separator = "&";
        }
        rest += size;
    }
    json_string_set(path, buffer_text(&kept));
    buffer_release(&kept);
}

json_t *request_without_key(const json_t *request)
{
    json_t *copy = json_deep_copy(request);
    for (const char *const *map = maps; *map; map++)
        remove_members(json_object_get(copy, *map));
    if (member_text(copy, "path"))
        remove_parameters(json_object_get(copy, "path"));
    json_object_del(copy, "before"); /* these are not sent with it */
    json_object_del(copy, "effects");
    if (!template_uses(copy, "key"))
        return copy;
    json_decref(copy);
    return NULL;
}

bool request_has_key_in_path(const json_t *request)
{
    const char *path = member_text_or(request, "path", "");
    return holds_key(path, strcspn(path, "?"));
}

bool request_takes_nul_in_key(const json_t *request)
{
    return !template_uses(json_object_get(request, "headers"), "key") &&
           !template_uses(json_object_get(request, "body"), "key") &&
           !template_uses(json_object_get(request, "run"), "key");
}
