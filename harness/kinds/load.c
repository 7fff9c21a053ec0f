#include "harness/kinds/load.h"

#include "harness/base/files.h"
#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/input/builtin.h"
#include "harness/input/scenario.h"
#include "harness/input/schema.h"
#include "harness/kinds/kinds.h"

#include <dirent.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#define BUILTIN_FOLDER "scenarios/"

enum { FILE_LIMIT = 1 << 20 };

struct target *target_load(const char *path, struct error *error)
{
    struct document *document = document_load(path, error);
    if (!document)
        return NULL;
    struct reading reading = {.error = error};
    struct node root = node_root(document, &reading);
    const struct kind *kind = kind_of_target(root);
    bool is_valid = schema_check(document, kind->target_schema, error);
    struct target *target = is_valid ? target_read(root, kind, path) : NULL;
    document_free(document);
    return target;
}

/* The scenarios loaded so far, and for what. */
struct shelf {
    json_t *scenarios;
    const struct target *target;
};

static void insert_in_order(json_t *scenarios, json_t *scenario)
{
    size_t at = json_array_size(scenarios);
    while (at && member_integer(json_array_get(scenarios, at - 1), "order") >
                     member_integer(scenario, "order"))
        at--;
    json_array_insert(scenarios, at, scenario);
}

/*
 * A user's scenario takes the place of a built-in one, or a release that added its name would stop
 * their file from opening. The Core scenarios cannot be replaced.
 */
static void claim_id(struct node root, json_t *scenarios, const json_t *scenario)
{
    const char *id = member_text(scenario, "id");
    size_t i;
    json_t *other;
    if (id[strspn(id, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.")])
        node_reject(root,
                    "a scenario's id is its file's name, which may hold only letters, digits, "
                    "'-', '_' and '.'");
    json_array_foreach (scenarios, i, other) {
        if (!member_is(other, "id", id) || !member_is(other, "kind", member_text(scenario, "kind")))
            continue;
        if (text_has_word("wider system", member_text(other, "group")))
            json_array_remove(scenarios, i);
        else
            node_reject(root, "there is already a scenario named %s; rename this file", id);
    }
}

static bool suits(const struct target *target, struct node root, const struct kind *kind)
{
    if (!target || target->kind != kind)
        return !target;
    const json_t *write;
    for (size_t i = 0; (write = target_write_at(target, i)); i++)
        if (setting_is_set(write, member_text(root.value, "only_with")))
            return true;
    return false;
}

static bool add_document(struct shelf *shelf, const struct document *document,
                         const struct builtin *file, const char *group, struct error *error)
{
    struct reading reading = {.error = error};
    struct node root = node_root(document, &reading);
    const struct kind *kind = kind_of_scenario(root);
    bool is_wanted = suits(shelf->target, root, kind);
    /* A user's file is checked in any case, or one that forgot its `kind` would vanish unseen. */
    if (!is_wanted && !text_is(group, "own"))
        return true;
    if (!kind || !schema_check(document, kind->scenario_schema, error))
        return false;
    json_t *scenario = scenario_read(root, kind, file, group);
    claim_id(root, shelf->scenarios, scenario);
    if (is_wanted)
        insert_in_order(shelf->scenarios, scenario);
    json_decref(scenario);
    return !reading.failed;
}

static bool add_scenario(struct shelf *shelf, const struct builtin *file, const char *group,
                         struct error *error)
{
    struct document *document = document_parse(file->path, file->text, file->size, error);
    bool added = document && add_document(shelf, document, file, group, error);
    document_free(document);
    return added;
}

static bool add_builtins(struct shelf *shelf, struct error *error)
{
    bool added = true;
    for (const struct builtin *file = builtins; added && file->path; file++) {
        if (!text_starts(file->path, BUILTIN_FOLDER))
            continue;
        const char *folder = file->path + strlen(BUILTIN_FOLDER);
        char *group = text_format("%.*s", (int)strcspn(folder, "/"), folder);
        added = add_scenario(shelf, file, group, error);
        free(group);
    }
    return added;
}

static bool add_file(struct shelf *shelf, const char *path, struct error *error)
{
    struct buffer text = {0};
    bool added =
        file_read(path, FILE_LIMIT, &text, error) &&
        add_scenario(shelf, &(struct builtin){path, buffer_text(&text), text.size}, "own", error);
    buffer_release(&text);
    return added;
}

static int is_yaml(const struct dirent *entry)
{
    const char *dot = strrchr(entry->d_name, '.');
    return entry->d_name[0] != '.' && (text_is(dot, ".yaml") || text_is(dot, ".yml"));
}

static bool add_own(struct shelf *shelf, const char *path, struct error *error)
{
    struct dirent **entries;
    int count = scandir(path, &entries, is_yaml, alphasort);
    if (count < 0)
        return add_file(shelf, path, error);
    bool added = count > 0 || error_set(error, "%s: this folder holds no .yaml file", path);
    for (int i = 0; i < count; i++) {
        char *file = text_format("%s/%s", path, entries[i]->d_name);
        added = added && add_file(shelf, file, error);
        free(file);
        free(entries[i]);
    }
    free(entries);
    return added;
}

static bool id_matches(const json_t *scenario, const json_t *glob)
{
    return fnmatch(json_string_value(glob), member_text(scenario, "id"), 0) == 0;
}

/* Keeps `control` and what the target's `only` matches. */
static bool narrow(json_t *scenarios, const struct target *target, struct error *error)
{
    const json_t *globs = target ? json_object_get(target->settings, "only") : NULL;
    json_t *idle = json_deep_copy(globs); /* each turns null once it has matched */
    for (size_t at = json_array_size(scenarios); globs && at--;) {
        const json_t *scenario = json_array_get(scenarios, at);
        bool is_kept = member_is(scenario, "id", "control");
        for (size_t i = 0; i < json_array_size(globs); i++) {
            if (id_matches(scenario, json_array_get(globs, i))) {
                json_array_set_new(idle, i, json_null());
                is_kept = true;
            }
        }
        if (!is_kept)
            json_array_remove(scenarios, at);
    }
    bool all_match = true;
    for (size_t i = 0; target && all_match && i < json_array_size(idle); i++)
        if (json_is_string(json_array_get(idle, i)))
            all_match = error_set(error, "%s: only: `%s` matches no scenario for this target",
                                  target->path, json_string_value(json_array_get(idle, i)));
    json_decref(idle);
    return all_match;
}

json_t *scenarios_load(const struct target *target, struct error *error)
{
    struct shelf shelf = {json_array(), target};
    bool loaded = add_builtins(&shelf, error);
    size_t i;
    json_t *path;
    json_array_foreach (target ? json_object_get(target->settings, "scenarios") : NULL, i, path)
        loaded = loaded && add_own(&shelf, json_string_value(path), error);
    if (loaded && narrow(shelf.scenarios, target, error))
        return shelf.scenarios;
    json_decref(shelf.scenarios);
    return NULL;
}
