#include "harness/judge/parts.h"

#include "harness/base/json.h"
#include "harness/base/text.h"

const char *write_of(const json_t *object)
{
    return member_text_or(object, "write", PLAIN_WRITE);
}

json_t *result_find(const json_t *result, const char *write, const char *id)
{
    size_t index;
    json_t *scenario;
    json_array_foreach (json_object_get(result, "scenarios"), index, scenario)
        if (member_is(scenario, "id", id) && text_is(write_of(scenario), write))
            return scenario;
    return NULL;
}

json_t *result_split(const json_t *result)
{
    json_t *learned = json_object_get(result, "learned");
    json_t *parts = json_object();
    size_t index;
    json_t *scenario;
    json_array_foreach (json_object_get(result, "scenarios"), index, scenario) {
        const char *name = member_text(scenario, "write");
        json_t *own = name ? json_object_get(json_object_get(learned, "writes"), name) : learned;
        json_object_update_missing_new(
            parts, json_pack("{s{s[]sO*}}", write_of(scenario), "scenarios", "learned", own));
        json_array_append(json_object_get(json_object_get(parts, write_of(scenario)), "scenarios"),
                          scenario);
    }
    return parts;
}
