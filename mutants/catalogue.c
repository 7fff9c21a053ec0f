#include "mutants/catalogue.h"

#include "harness/base/files.h"
#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/diagnosis/catalogue.h"
#include "harness/input/nearest.h"
#include "harness/input/schema.h"
#include "mutants/tree.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#define USUAL_FOLDER "mutants"

enum { LARGEST_SOURCE = 64 << 20, POINTER_SIZE = 64 };

/* One mutant file being read. */
struct reading {
    const struct target *target;
    const struct list *roots;
    const json_t *scenarios;
    struct document *document;
    struct mutant *mutant;
    struct error *error;
};

static bool check_known(const struct reading *reading, const char *at, const char *id)
{
    struct nearest nearest = {.typed = id};
    size_t index;
    const json_t *scenario;
    json_array_foreach (reading->scenarios, index, scenario) {
        if (member_is(scenario, "id", id))
            return true;
        nearest_offer(&nearest, member_text(scenario, "id"));
    }
    if (nearest.best)
        return document_reject(reading->document, at, reading->error,
                               "unknown scenario `%s`; did you mean `%s`?", id, nearest.best);
    return document_reject(reading->document, at, reading->error,
                           "unknown scenario `%s`; `idemrig list` shows them all", id);
}

static bool check_cause(const struct reading *reading)
{
    const char *id = reading->mutant->cause;
    if (!id || cause_find(id))
        return true;
    struct nearest nearest = {.typed = id};
    list_foreach (const struct cause, cause, cause_list())
        nearest_offer(&nearest, cause->id);
    return document_reject(reading->document, "/cause", reading->error, "unknown cause `%s`%s%s%s",
                           id, nearest.best ? "; did you mean `" : "",
                           nearest.best ? nearest.best : "", nearest.best ? "`?" : "");
}

static bool check_ids(const struct reading *reading, const char *member, const json_t *ids)
{
    const struct mutant *mutant = reading->mutant;
    size_t index;
    const json_t *item;
    json_array_foreach (ids, index, item) {
        const char *id = json_string_value(item);
        char at[POINTER_SIZE];
        snprintf(at, sizeof at, "/%s/%zu", member, index);
        if (!check_known(reading, at, id))
            return false;
        if (ids == mutant->survives &&
            (json_has_text(mutant->killed_by, id) || json_has_text(mutant->also_killed_by, id)))
            return document_reject(reading->document, at, reading->error,
                                   "`%s` cannot both kill this mutant and pass", id);
    }
    return true;
}

/* The file as this mutant's earlier edits left it. Borrowed; NULL if it cannot be edited. */
static struct edited_file *open_file(const struct reading *reading, const char *name,
                                     struct error *error)
{
    char real[PATH_MAX];
    char *path = text_format("%s/%s", reading->target->folder, name);
    int failure = realpath(path, real) ? 0 : errno;
    free(path);
    if (name[0] == '/' || failure) {
        error_set(error, "cannot edit %s: %s", name,
                  name[0] == '/' ? "give it relative to the target's folder" : strerror(failure));
        return NULL;
    }
    if (!tree_holds(reading->roots, real)) {
        error_set(error, "%s leads to %s, outside the target's folder and `mutate.also`", name,
                  real);
        return NULL;
    }
    list_foreach (struct edited_file, file, &reading->mutant->files)
        if (text_is(file->path, real))
            return file;
    struct edited_file *file = allocate(sizeof *file);
    file->path = text_copy(real);
    list_append(&reading->mutant->files, file);
    return file_read(real, LARGEST_SOURCE, &file->contents, error) ? file : NULL;
}

static const char *find_from(const struct buffer *contents, const char *from, const char *find)
{
    return memmem(from, contents->size - (size_t)(from - buffer_text(contents)), find,
                  strlen(find));
}

/* YAML reads every line end as LF. So an edit that is not found as it stands is tried with CRLF. */
static void use_crlf(json_t *text)
{
    struct buffer changed = {0};
    for (const char *at = json_string_value(text); *at; at++)
        buffer_printf(&changed, *at == '\n' ? "\r%c" : "%c", *at);
    json_string_set(text, buffer_text(&changed));
    buffer_release(&changed);
}

static bool apply_edit(const struct reading *reading, size_t index, const json_t *edit)
{
    char at[POINTER_SIZE];
    struct error why;
    const char *name = member_text(edit, "file");
    struct edited_file *file = open_file(reading, name, &why);
    snprintf(at, sizeof at, "/edits/%zu/%s", index, file ? "find" : "file");
    if (!file)
        return document_reject(reading->document, at, reading->error, "%s", why.text);

    const char *text = buffer_text(&file->contents);
    if (!find_from(&file->contents, text, member_text(edit, "find"))) {
        use_crlf(json_object_get(edit, "find"));
        use_crlf(json_object_get(edit, "replace"));
    }
    const char *find = member_text(edit, "find");
    const char *found = *find ? find_from(&file->contents, text, find) : NULL;
    if (!found)
        return document_reject(reading->document, at, reading->error,
                               "this text does not occur in %s", name);
    if (find_from(&file->contents, found + 1, find))
        return document_reject(reading->document, at, reading->error,
                               "this text occurs more than once in %s; quote more of it", name);
    if (member_is(edit, "replace", find))
        return document_reject(reading->document, at, reading->error,
                               "`find` and `replace` are the same, so this edit changes nothing");

    struct mutant *mutant = reading->mutant;
    if (index == 0)
        mutant->source = json_from_bytes(text, file->contents.size);
    list_append(&mutant->edits, edit_apply(&file->contents, name, (size_t)(found - text),
                                           strlen(find), member_text(edit, "replace")));
    return true;
}

/* The mutant without its edits. The caller frees. */
static struct mutant *new_mutant(const json_t *root, const char *file_name)
{
    json_t *id = json_from_bytes(file_name, (size_t)(strrchr(file_name, '.') - file_name));
    struct mutant *mutant =
        mutant_new(MUTANT_NAMED, json_string_value(id), member_text(root, "description"));
    json_decref(id);
    json_array_extend(mutant->killed_by, json_object_get(root, "killed_by"));
    json_array_extend(mutant->also_killed_by, json_object_get(root, "also_killed_by"));
    json_array_extend(mutant->survives, json_object_get(root, "survives"));
    mutant->cause = member_text(root, "cause") ? text_copy(member_text(root, "cause")) : NULL;
    return mutant;
}

static bool read_mutant(struct reading *reading, const char *file_name, struct list *mutants)
{
    if (!schema_check(reading->document, "mutant", reading->error))
        return false;
    const json_t *root = document_root(reading->document);
    struct mutant *mutant = new_mutant(root, file_name);
    list_append(mutants, mutant);
    reading->mutant = mutant;
    size_t index;
    const json_t *edit;
    json_array_foreach (json_object_get(root, "edits"), index, edit)
        if (!apply_edit(reading, index, edit))
            return false;
    return check_cause(reading) && check_ids(reading, "killed_by", mutant->killed_by) &&
           check_ids(reading, "also_killed_by", mutant->also_killed_by) &&
           check_ids(reading, "survives", mutant->survives);
}

/* NAME.yaml and NAME.yml would share an id, as would one name in two folders. */
static bool check_unique(const struct reading *reading, const struct list *mutants)
{
    const char *id = reading->mutant->id;
    return mutants_find(mutants, id) == reading->mutant ||
           document_reject(reading->document, "", reading->error,
                           "there is another mutant named `%s`", id);
}

static bool load_mutant(struct reading reading, const char *folder, const char *file_name,
                        struct list *mutants)
{
    char *path = text_format("%s%s%s", folder, *basename(folder) ? "/" : "", file_name);
    reading.document = document_load(path, reading.error);
    bool loaded = reading.document && read_mutant(&reading, file_name, mutants) &&
                  check_unique(&reading, mutants);
    if (reading.document)
        document_free(reading.document);
    free(path);
    return loaded;
}

static int is_yaml(const struct dirent *entry)
{
    const char *extension = strrchr(entry->d_name, '.');
    return entry->d_name[0] != '.' && (text_is(extension, ".yaml") || text_is(extension, ".yml"));
}

static bool load_folder(struct reading reading, const char *name, struct list *mutants)
{
    const struct target *target = reading.target;
    char *folder = path_beside(target->path, name);
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, is_yaml, alphasort);
    bool loaded = count > 0;
    if (!loaded)
        error_set(reading.error,
                  "no mutants in %s: %s\n"
                  "Write one NAME.yaml for each, and name their folder in %s:\n"
                  "  mutate: {mutants: mutants/, build: make}",
                  folder, count ? strerror(errno) : "it has no .yaml file", target->path);
    for (int i = 0; i < count; i++) {
        loaded = loaded && load_mutant(reading, folder, entries[i]->d_name, mutants);
        free(entries[i]);
    }
    free(entries);
    free(folder);
    return loaded;
}

bool catalogue_exists(const struct target *target)
{
    char *folder = path_beside(target->path, USUAL_FOLDER);
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, is_yaml, NULL);
    for (int i = 0; i < count; i++)
        free(entries[i]);
    free(entries);
    free(folder);
    return count > 0 || json_array_size(json_at(target->settings, "/mutate/mutants"));
}

bool catalogue_load(const struct target *target, const struct list *roots, const json_t *scenarios,
                    struct list *mutants, struct error *error)
{
    struct reading reading = {
        .target = target, .roots = roots, .scenarios = scenarios, .error = error};
    const json_t *folders = json_at(target->settings, "/mutate/mutants");
    for (size_t i = 0; i < json_array_size(folders); i++)
        if (!load_folder(reading, json_string_value(json_array_get(folders, i)), mutants))
            return false;
    return json_array_size(folders) || load_folder(reading, USUAL_FOLDER, mutants);
}
