#include "runner/openapi/references.h"

#include "harness/base/files.h"
#include "harness/base/json.h"
#include "harness/base/list.h"
#include "harness/base/memory.h"

#include <curl/curl.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { MOST_FILES = 10000, LONGEST_CHAIN = 100 };

struct file {
    struct document *document;
    json_t *anchors; /* the pointer of each schema with an `$anchor`, by name; made when needed */
};

/* A value, and where it stands. */
struct place {
    struct file *file;
    const json_t *value;
    char *pointer;
};

struct references {
    struct list files;      /* of struct file; the first is the one that was named */
    json_t *targets;        /* by the identity of the object that holds the `$ref` */
    struct list broken;     /* of struct place */
    json_t *broken_numbers; /* each one's index in that list, by its identity */
};

/* What is needed only while loading. */
struct loader {
    struct references *references;
    struct error *error;
    json_t *file_numbers; /* by real path */
    off_t size;           /* of all files together */
    struct list holders;  /* of struct place: the objects with a local `$ref` */
    struct list queue;    /* of struct place: the values to look through for more */
    json_t *queued;       /* as keys: their identities */
};

struct identity identity_of(const json_t *value)
{
    struct identity identity;
    snprintf(identity.text, sizeof identity.text, "%p", (const void *)value);
    return identity;
}

static void add_place(struct list *places, struct file *file, const json_t *value,
                      const char *pointer)
{
    struct place *place = allocate(sizeof *place);
    *place = (struct place){file, value, text_copy(pointer)};
    list_append(places, place);
}

static void free_place(void *place)
{
    free(((struct place *)place)->pointer);
    free(place);
}

static void enqueue(struct loader *loader, struct file *file, const json_t *value,
                    const char *pointer)
{
    if (json_object_get(loader->queued, identity_of(value).text))
        return;
    json_object_set_new(loader->queued, identity_of(value).text, json_true());
    add_place(&loader->queue, file, value, pointer);
}

static bool reject(struct error *error, const struct place *holder, const char *problem)
{
    char *pointer = pointer_join(holder->pointer, "$ref");
    document_reject(holder->file->document, pointer, error, "this $ref %s", problem);
    free(pointer);
    return false;
}

static struct file *add_file(struct loader *loader, struct document *document)
{
    struct list *files = &loader->references->files;
    struct file *file = allocate(sizeof *file);
    file->document = document;
    char *real = realpath(document_name(document), NULL);
    if (real)
        json_object_set_new_nocheck(loader->file_numbers, real,
                                    json_integer((json_int_t)files->count));
    free(real);
    list_append(files, file);
    return file;
}

/* Examples are copied into the target, so a reference may not reach just any file. */
static bool is_named_as_data(const char *path)
{
    const char *dot = strrchr(path, '.');
    return dot && text_has_word("json yaml yml", dot + 1);
}

static struct file *load_file(struct loader *loader, const struct place *holder, const char *path)
{
    struct stat status;
    struct error problem = {""};
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || !is_named_as_data(path))
        error_set(&problem, "names something other than a .yaml, .yml or .json file");
    else if (loader->references->files.count >= MOST_FILES ||
             (loader->size += status.st_size) > LARGEST_FOREIGN_FILE)
        error_set(&problem, "goes past the limit of %d files, or of %d MiB in them together",
                  MOST_FILES, LARGEST_FOREIGN_FILE >> 20);
    if (*problem.text) {
        reject(loader->error, holder, problem.text);
        return NULL;
    }
    struct document *document = document_load_foreign(path, loader->error);
    return document ? add_file(loader, document) : NULL;
}

/* False on a bad file. One that is missing gives NULL. */
static bool find_file(struct loader *loader, const struct place *holder, const char *name,
                      struct file **file)
{
    *file = *name ? NULL : holder->file;
    if (!*name || *name == '/')
        return true;
    char *path = path_beside(document_name(holder->file->document), name);
    char *real = realpath(path, NULL);
    const json_t *number = json_object_get(loader->file_numbers, real);
    if (real)
        *file = number ? loader->references->files.items[json_integer_value(number)]
                       : load_file(loader, holder, path);
    bool ok = *file || !real;
    free(real);
    free(path);
    return ok;
}

static void note_anchors(json_t *anchors, const json_t *value, const char *pointer)
{
    if (member_text(value, "$anchor"))
        json_object_set_new(anchors, member_text(value, "$anchor"), json_string(pointer));
    const char *name;
    size_t index;
    json_t *part;
    json_object_foreach ((json_t *)value, name, part) {
        char *below = pointer_join(pointer, name);
        note_anchors(anchors, part, below);
        free(below);
    }
    json_array_foreach (value, index, part) {
        char *below = text_format("%s/%zu", pointer, index);
        note_anchors(anchors, part, below);
        free(below);
    }
}

/*
 * The pointer, from the root of the file, that a fragment stands for; or NULL. Within a schema that
 * has an `$id`, whose pointer is `scope`, a fragment starts at that schema. The caller frees.
 */
static char *pointer_for(struct file *file, const char *fragment, const char *scope)
{
    const json_t *root = document_root(file->document);
    if (*fragment && *fragment != '/') {
        if (!file->anchors)
            note_anchors(file->anchors = json_object(), root, "");
        const char *anchored = member_text(file->anchors, fragment);
        return anchored ? text_copy(anchored) : NULL;
    }
    char *scoped = text_format("%s%s", scope, fragment);
    if (json_at(root, scoped))
        return scoped;
    free(scoped);
    return json_at(root, fragment) ? text_copy(fragment) : NULL;
}

static bool is_remote(const char *reference)
{
    return *reference == '/' || reference[strcspn(reference, ":/#")] == ':';
}

static bool resolve(struct loader *loader, const struct place *holder, const char *scope)
{
    const char *reference = member_text(holder->value, "$ref");
    size_t size = strcspn(reference, "#");
    char *name = must(curl_easy_unescape(NULL, size ? reference : "", (int)size, NULL));
    char *fragment = must(curl_easy_unescape(NULL, reference + size + !!reference[size], 0, NULL));
    struct file *file;
    bool ok = find_file(loader, holder, name, &file);
    char *pointer = file ? pointer_for(file, fragment, size ? "" : scope) : NULL;
    if (pointer) {
        json_t *target = json_at(document_root(file->document), pointer);
        json_object_set(loader->references->targets, identity_of(holder->value).text, target);
        add_place(&loader->holders, holder->file, holder->value, holder->pointer);
        enqueue(loader, file, target, pointer);
    } else if (!references_is_broken(loader->references, holder->value)) {
        struct list *broken = &loader->references->broken;
        json_object_set_new(loader->references->broken_numbers, identity_of(holder->value).text,
                            json_integer((json_int_t)broken->count));
        add_place(broken, holder->file, holder->value, holder->pointer);
    }
    free(pointer);
    curl_free(fragment);
    curl_free(name);
    return ok;
}

/* Whether a member of this name holds the author's own data, in which `$ref` means nothing. */
static bool holds_data(const char *name, const json_t *value)
{
    return text_has_word("example default const enum value", name) || text_starts(name, "x-") ||
           (text_is(name, "examples") && json_is_array(value));
}

/* Whether its members are named by the author, so that one may be called `default`. */
static bool holds_names(const char *name)
{
    return text_has_word("properties patternProperties $defs definitions schemas responses "
                         "parameters examples requestBodies headers securitySchemes pathItems",
                         name);
}

static bool look_through(struct loader *loader, const struct place *place, const char *scope,
                         bool has_names);

static bool look_at_part(struct loader *loader, const struct place *place, const char *token,
                         const json_t *value, const char *scope, bool has_names)
{
    if (!json_is_object(value) && !json_is_array(value))
        return true;
    struct place part = {place->file, value, pointer_join(place->pointer, token)};
    bool ok = look_through(loader, &part, scope, has_names);
    free(part.pointer);
    return ok;
}

static bool look_through(struct loader *loader, const struct place *place, const char *scope,
                         bool has_names)
{
    const char *reference = member_text(place->value, "$ref");
    if (member_text(place->value, "$id"))
        scope = place->pointer;
    if (reference && !is_remote(reference) && !references_step(loader->references, place->value) &&
        !resolve(loader, place, scope))
        return false;
    const char *name;
    size_t index;
    json_t *part;
    json_object_foreach ((json_t *)place->value, name, part)
        if ((has_names || !holds_data(name, part)) &&
            !look_at_part(loader, place, name, part, scope, !has_names && holds_names(name)))
            return false;
    json_array_foreach (place->value, index, part) {
        char token[24];
        snprintf(token, sizeof token, "%zu", index);
        if (!look_at_part(loader, place, token, part, scope, false))
            return false;
    }
    return true;
}

/* A schema may contain itself. But a reference must come to something other than a reference. */
static bool check_chains(const struct loader *loader)
{
    list_foreach (const struct place, holder, &loader->holders) {
        const json_t *value = holder->value;
        for (int steps = 0; (value = references_step(loader->references, value)); steps++) {
            if (value == holder->value)
                return reject(loader->error, holder, "leads only back to itself");
            if (steps == LONGEST_CHAIN)
                return reject(loader->error, holder,
                              "leads into a circle, or through more than 100 other references");
        }
    }
    return true;
}

struct references *references_resolve(struct document *document, struct error *error)
{
    struct references *references = allocate(sizeof *references);
    references->targets = json_object();
    references->broken_numbers = json_object();
    struct loader loader = {references, error, json_object(), .queued = json_object()};
    enqueue(&loader, add_file(&loader, document), document_root(document), "");
    bool ok = true;
    list_foreach (const struct place, place, &loader.queue)
        ok = ok && look_through(&loader, place, "", false);
    ok = ok && check_chains(&loader);
    list_release(&loader.queue, free_place);
    list_release(&loader.holders, free_place);
    json_decref(loader.queued);
    json_decref(loader.file_numbers);
    if (ok)
        return references;
    references_free(references);
    return NULL;
}

void references_free(struct references *references)
{
    if (!references)
        return;
    list_foreach (struct file, file, &references->files) {
        document_free(file->document);
        json_decref(file->anchors);
    }
    list_release(&references->files, free);
    json_decref(references->targets);
    json_decref(references->broken_numbers);
    list_release(&references->broken, free_place);
    free(references);
}

const json_t *references_step(const struct references *references, const json_t *value)
{
    if (!member_text(value, "$ref"))
        return NULL;
    return json_object_get(references->targets, identity_of(value).text);
}

const json_t *references_follow(const struct references *references, const json_t *value)
{
    for (const json_t *next; (next = references_step(references, value));)
        value = next;
    return value;
}

bool references_is_broken(const struct references *references, const json_t *holder)
{
    return json_object_get(references->broken_numbers, identity_of(holder).text) != NULL;
}

bool references_explain(const struct references *references, const json_t *holder,
                        struct error *error)
{
    const json_t *number = json_object_get(references->broken_numbers, identity_of(holder).text);
    if (number)
        return reject(error, references->broken.items[json_integer_value(number)],
                      "names something that is not there");
    return error_set(error, "it needs %.200s, and a remote reference is never fetched",
                     member_text(holder, "$ref"));
}

size_t references_count_broken(const struct references *references, struct error *first)
{
    if (references->broken.count)
        references_explain(references, ((const struct place *)references->broken.items[0])->value,
                           first);
    return references->broken.count;
}
