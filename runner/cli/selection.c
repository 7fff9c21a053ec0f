#include "runner/cli/selection.h"

#include "harness/base/json.h"
#include "harness/input/nearest.h"
#include "reports/writes.h"

#include <fnmatch.h>

json_t *selection_ids(const json_t *objects)
{
    json_t *ids = json_array();
    for (size_t i = 0; i < json_array_size(objects); i++)
        json_array_append(ids, json_object_get(json_array_get(objects, i), "id"));
    return ids;
}

/* `item` is an id, or an object with an "id" and a "group". */
static const json_t *id_of(const json_t *item)
{
    return json_is_object(item) ? json_object_get(item, "id") : item;
}

bool selection_suggest(const json_t *ids, const char *typed, struct error *error)
{
    struct nearest nearest = {.typed = typed};
    for (size_t i = 0; i < json_array_size(ids); i++)
        nearest_offer(&nearest, json_string_value(id_of(json_array_get(ids, i))));
    return nearest.best && error_set(error, "%s; did you mean `%s`?", error->text, nearest.best);
}

/* A group must be named in full, or `s*` would choose all of `system`. */
static bool glob_matches(const char *glob, const json_t *item)
{
    return fnmatch(glob, json_string_value(id_of(item)), 0) == 0 || member_is(item, "group", glob);
}

static bool any_glob_matches(const struct list *globs, const json_t *item)
{
    list_foreach (const char, glob, globs)
        if (glob_matches(glob, item))
            return true;
    return false;
}

static bool each_glob_matches(const char *option, const struct list *globs, const json_t *ids,
                              const char *noun, struct error *error)
{
    list_foreach (const char, glob, globs) {
        bool matched = false;
        for (size_t i = 0; i < json_array_size(ids); i++)
            matched |= glob_matches(glob, json_array_get(ids, i));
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
            json_array_append(chosen, (json_t *)id_of(id));
    if (json_array_size(chosen))
        return chosen;
    error_set(error, "idemrig: --skip leaves no %s to run", noun);
    json_decref(chosen);
    return NULL;
}

json_t *selection_choose_writes(const json_t *names, const struct options *options,
                                struct error *error)
{
    if (!each_glob_matches("--write", &options->writes, names, "write", error))
        return NULL;
    json_t *chosen = json_array();
    size_t index;
    json_t *name;
    json_array_foreach (names, index, name)
        if (!options->writes.count || any_glob_matches(&options->writes, name))
            json_array_append(chosen, name);
    return chosen;
}

bool selection_narrow_writes(struct target *target, const struct options *options,
                             struct error *error)
{
    json_auto_t *names = json_array();
    for (const json_t *write; (write = target_write_at(target, json_array_size(names)));)
        json_array_append_new(names, json_string(member_text_or(write, "write_name", PLAIN_WRITE)));
    if (!each_glob_matches("--write", &options->writes, names, "write", error))
        return false;
    json_auto_t *left_out = json_array();
    for (size_t at = json_array_size(names); options->writes.count && at--;) {
        if (any_glob_matches(&options->writes, json_array_get(names, at)))
            continue;
        json_array_remove(json_object_get(target->settings, "writes"), at);
        json_array_insert(left_out, 0, json_array_get(names, at));
        json_object_set(target->settings, "writes_left_out", left_out);
    }
    return true;
}

bool selection_includes(const json_t *ids, const json_t *scenario)
{
    return member_is(scenario, "id", "control") || json_has_text(ids, member_text(scenario, "id"));
}

json_t *selection_scenarios(const json_t *scenarios, const json_t *ids)
{
    json_t *selected = json_array();
    size_t index;
    json_t *scenario;
    json_array_foreach (scenarios, index, scenario)
        if (selection_includes(ids, scenario))
            json_array_append(selected, scenario);
    return selected;
}
