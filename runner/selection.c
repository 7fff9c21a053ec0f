#include "runner/selection.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

json_t *selection_ids(const json_t *objects)
{
    json_t *ids = json_array();
    for (size_t i = 0; i < json_array_size(objects); i++)
        json_array_append(ids, json_object_get(json_array_get(objects, i), "id"));
    return ids;
}

static size_t least(size_t one, size_t other)
{
    return one < other ? one : other;
}

static size_t edit_distance(const char *one, const char *other)
{
    size_t length = strlen(other);
    size_t *row = allocate((length + 1) * sizeof *row);
    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (; *one; one++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            size_t replaced = diagonal + (*one != other[j - 1]);
            diagonal = row[j];
            row[j] = least(replaced, least(row[j], row[j - 1]) + 1);
        }
    }
    size_t distance = row[length];
    free(row);
    return distance;
}

bool selection_suggest(const json_t *ids, const char *typed, struct error *error)
{
    const char *nearest = NULL;
    size_t shortest = strlen(typed) / 2 + 1;
    for (size_t i = 0; i < json_array_size(ids); i++) {
        const char *id = json_string_value(json_array_get(ids, i));
        size_t distance = *typed && strstr(id, typed) ? 1 : edit_distance(typed, id);
        if (distance < shortest) {
            shortest = distance;
            nearest = id;
        }
    }
    return nearest && error_set(error, "%s; did you mean `%s`?", error->text, nearest);
}

static bool any_glob_matches(const struct list *globs, const json_t *id)
{
    list_foreach (const char, glob, globs)
        if (fnmatch(glob, json_string_value(id), 0) == 0)
            return true;
    return false;
}

static bool each_glob_matches(const char *option, const struct list *globs, const json_t *ids,
                              const char *noun, struct error *error)
{
    list_foreach (const char, glob, globs) {
        bool matched = false;
        for (size_t i = 0; i < json_array_size(ids); i++)
            matched |= fnmatch(glob, json_string_value(json_array_get(ids, i)), 0) == 0;
        if (!matched) {
            error_set(error, "idemrig: %s `%s` matches no %s", option, glob, noun);
            return selection_suggest(ids, glob, error);
        }
    }
    return true;
}

json_t *selection_choose(const json_t *ids, const struct options *options, const char *noun,
                         struct error *error)
{
    if (!each_glob_matches("--only", &options->only, ids, noun, error) ||
        !each_glob_matches("--skip", &options->skip, ids, noun, error))
        return NULL;
    json_t *chosen = json_array();
    size_t index;
    json_t *id;
    json_array_foreach (ids, index, id)
        if ((!options->only.count || any_glob_matches(&options->only, id)) &&
            !any_glob_matches(&options->skip, id))
            json_array_append(chosen, id);
    if (json_array_size(chosen))
        return chosen;
    error_set(error, "idemrig: --skip leaves no %s to run", noun);
    json_decref(chosen);
    return NULL;
}

json_t *selection_scenarios(const json_t *scenarios, const json_t *ids)
{
    json_t *selected = json_array();
    size_t index;
    json_t *scenario;
    json_array_foreach (scenarios, index, scenario)
        if (member_is(scenario, "id", "control") || json_has_text(ids, member_text(scenario, "id")))
            json_array_append(selected, scenario);
    return selected;
}
