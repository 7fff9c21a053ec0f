#include "mutants/set_aside.h"

#include "harness/base/files.h"
#include "harness/base/json.h"

#include <stdlib.h>
#include <string.h>

static bool reject(const struct document *file, const char *id, const char *why,
                   struct error *error)
{
    char *pointer = pointer_join("", id);
    document_reject_name(file, pointer, error, "%s", why);
    free(pointer);
    return false;
}

static bool check_entries(const struct document *file, struct error *error)
{
    if (!json_is_object(document_root(file)))
        return document_reject(file, "", error, "expected a map from a mutant's id to a reason");
    const char *id;
    const json_t *value;
    json_object_foreach (document_root(file), id, value) {
        const char *reason = json_string_value(value);
        if (text_is(id, "format") && json_integer_value(value) != 1)
            return reject(file, id, "the only format is 1", error);
        if (!text_is(id, "format") && (!reason || !reason[strspn(reason, " \t\n")]))
            return reject(file, id, "say why no test can detect this mutant", error);
    }
    return true;
}

bool set_aside_load(const struct target *target, struct document **file, struct error *error)
{
    const char *name = json_string_value(json_at(target->settings, "/mutate/set_aside"));
    *file = NULL;
    if (!name)
        return true;
    char *path = path_beside(target->path, name);
    *file = document_load(path, error);
    free(path);
    return *file && check_entries(*file, error);
}

bool set_aside_apply(const struct document *file, const struct list *mutants, struct error *error)
{
    json_t *entries = file ? document_root(file) : NULL;
    const char *id;
    json_t *reason;
    json_object_foreach (entries, id, reason) {
        struct mutant *mutant = mutants_find(mutants, id);
        if (mutant)
            mutant->set_aside = text_copy(json_string_value(reason));
        else if (!text_is(id, "format"))
            return reject(file, id, "stale entry: there is no such mutant now; delete it", error);
    }
    return true;
}
