#include "runner/watch/changes.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/input/paths.h"
#include "harness/process/loop.h"
#include "harness/sources/project.h"
#include "harness/supervisor/file_names.h"
#include "harness/supervisor/ledger.h"
#include "runner/watch/file_events.h"
#include "runner/watch/suspects.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Besides sources: settings, schemas, lists of dependencies, and what a build makes to be run. */
static const char other_extensions[] =
    ".cfg .class .conf .csproj .cts .dll .env .gql .gradle .graphql .ini .jar .json .kts .mod "
    ".properties .proto .ru .so .toml .war .wasm .yaml .yml";
static const char other_names[] = "CMakeLists.txt Gemfile Gemfile.lock Makefile requirements.txt";

struct changes {
    struct file_events *events;
    char *project;
    json_t *documents, *programs, *reports; /* as keys */
    json_t *sources, *may_change;           /* arrays */
    struct suspects *suspects;

    /* Of the present or the last run. */
    enum writer writer;
    char *scratch;
    struct ledger ledger; /* open during WRITER_CHECK */
    json_t *changed;      /* as keys */
    int64_t last_ms;
    bool has_document;
};

static void add_key(json_t *set, const char *key)
{
    json_object_set_new_nocheck(set, key, json_true());
}

static bool holds_file(const char *folder, const char *name)
{
    char *path = text_format("%s/%s", folder, name);
    bool is_there = access(path, F_OK) == 0;
    free(path);
    return is_there;
}

static bool skips_folder(void *owner, const char *folder)
{
    const struct changes *changes = owner;
    return project_is_foreign_folder(basename(folder)) ||
           text_has_word("coverage tmp", basename(folder)) || text_is(folder, changes->scratch) ||
           holds_file(folder, "pyvenv.cfg") || holds_file(folder, "CACHEDIR.TAG");
}

static bool is_document(const struct changes *changes, const char *path)
{
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s", path);
    return json_object_get(changes->documents, path) ||
           (*basename(path) != '.' && text_has_word(".yaml .yml", name_extension(basename(path))) &&
            path_go_up(folder) && json_object_get(changes->documents, folder));
}

/* Editors keep their locks and drafts in hidden files, such as .#server.py. */
static bool is_source(const struct changes *changes, const char *path)
{
    for (size_t i = 0; i < json_array_size(changes->sources); i++)
        if (fnmatch(json_string_value(json_array_get(changes->sources, i)), path,
                    FNM_PATHNAME | FNM_PERIOD) == 0)
            return true;
    return *basename(path) != '.' && project_is_source_name(basename(path));
}

/* A command may also name its log or its database. */
static bool is_program(const struct changes *changes, const char *path)
{
    struct stat facts;
    return json_object_get(changes->programs, path) && stat(path, &facts) == 0 &&
           facts.st_mode & S_IXUSR;
}

/* Logs and databases never count, since the user may be running the server too. */
static bool is_setting_or_library(const char *name)
{
    if (*name == '.')
        return text_is(name, ".env") ||
               (text_starts(name, ".env.") && fnmatch("*~", name, 0) && fnmatch("*.sw?", name, 0));
    return text_has_word(other_extensions, name_extension(name)) ||
           text_has_word(other_names, name);
}

static bool is_given_up(const struct changes *changes, const char *path)
{
    for (size_t i = 0; i < json_array_size(changes->may_change); i++)
        if (path_is_within(path, json_string_value(json_array_get(changes->may_change, i))))
            return true;
    return path_is_cache(path, changes->project);
}

/* The guard records a file before it lets a program of the run change it. */
static bool is_in_ledger(struct changes *changes, const char *path)
{
    ledger_catch_up(&changes->ledger);
    char above[PATH_MAX];
    snprintf(above, sizeof above, "%s", path);
    while (path_go_up(above))
        if (ledger_find(&changes->ledger, above) == MADE_BY_RUN)
            return true;
    return ledger_find(&changes->ledger, path) != NOT_RECORDED;
}

/* What is run needs no further build, since the check that follows will find it as it is. */
static bool is_output_of_build(const struct changes *changes, const char *path)
{
    char above[PATH_MAX];
    snprintf(above, sizeof above, "%s", path);
    while (path_go_up(above) && !path_is_within(changes->project, above))
        if (project_is_foreign_folder(basename(above)))
            return true;
    return json_object_get(changes->programs, path);
}

static bool counts(struct changes *changes, const char *path, bool is_folder)
{
    if (json_object_get(changes->reports, path))
        return false;
    bool is_code = !is_folder && (is_document(changes, path) || is_source(changes, path) ||
                                  is_program(changes, path));
    if (!is_code && !is_folder && !is_setting_or_library(basename(path)))
        return false;
    bool is_free = is_given_up(changes, path); /* the ledger has no record of these */
    if (!is_code && is_free)
        return false;
    switch (changes->writer) {
    case WRITER_BUILD:
        return !is_output_of_build(changes, path) && suspects_note(changes->suspects, path);
    case WRITER_CHECK:
        if (is_in_ledger(changes, path))
            return false;
        if (!is_code || is_free)
            return suspects_note(changes->suspects, path);
        break;
    case WRITER_NONE:
        break;
    }
    suspects_clear(changes->suspects, path);
    return true;
}

static void hear(void *owner, const char *path, bool is_folder)
{
    struct changes *changes = owner;
    if (!counts(changes, path, is_folder))
        return;
    add_key(changes->changed, path);
    changes->last_ms = monotonic_ms();
    changes->has_document |= is_document(changes, path);
}

/* `set` may be NULL. */
static bool add_roots(struct changes *changes, const json_t *paths, json_t *set,
                      struct error *error)
{
    for (size_t i = 0; i < json_array_size(paths); i++) {
        const char *path = json_string_value(json_array_get(paths, i));
        if (set)
            add_key(set, path);
        if (!file_events_add_root(changes->events, path, error))
            return false;
    }
    return true;
}

/* What a target has once named stays watched, since a broken one names nothing. */
bool changes_add_inputs(struct changes *changes, const struct inputs *inputs, struct error *error)
{
    if (inputs->sources) {
        json_array_clear(changes->sources);
        json_array_extend(changes->sources, (json_t *)inputs->sources);
        json_array_clear(changes->may_change);
        json_array_extend(changes->may_change, (json_t *)inputs->may_change);
    }
    return add_roots(changes, inputs->documents, changes->documents, error) &&
           add_roots(changes, inputs->programs, changes->programs, error) &&
           add_roots(changes, inputs->folders, NULL, error);
}

static void add_typed(json_t *set, const char *typed)
{
    char *path = typed ? inputs_locate(NULL, typed) : NULL;
    if (path)
        add_key(set, path);
    free(path);
}

struct changes *changes_new(const struct options *options, struct error *error)
{
    struct changes *changes = allocate(sizeof *changes);
    *changes = (struct changes){.project = path_folder(options->target),
                                .documents = json_object(),
                                .programs = json_object(),
                                .reports = json_object(),
                                .sources = json_array(),
                                .may_change = json_array(),
                                .suspects = suspects_new(),
                                .changed = json_object()};
    const char *reports[] = {options->json, options->junit, options->sarif, options->markdown,
                             options->html};
    for (size_t i = 0; i < COUNT_OF(reports); i++)
        add_typed(changes->reports, reports[i]);
    changes->events = file_events_new((struct file_listener){skips_folder, hear, changes}, error);
    if (changes->events && file_events_add_root(changes->events, changes->project, error))
        return changes;
    changes_free(changes);
    return NULL;
}

void changes_free(struct changes *changes)
{
    changes_set_writer(changes, WRITER_NONE);
    file_events_free(changes->events);
    suspects_free(changes->suspects);
    json_t *values[] = {changes->documents, changes->programs,   changes->reports,
                        changes->sources,   changes->may_change, changes->changed};
    for (size_t i = 0; i < COUNT_OF(values); i++)
        json_decref(values[i]);
    free(changes->scratch);
    free(changes->project);
    free(changes);
}

bool changes_read(struct changes *changes, struct error *error)
{
    return file_events_read(changes->events, error);
}

int changes_fd(const struct changes *changes)
{
    return file_events_fd(changes->events);
}

void changes_begin_run(struct changes *changes, const char *scratch)
{
    free(changes->scratch);
    changes->scratch = text_copy(scratch);
    json_object_clear(changes->changed);
    changes->last_ms = 0;
    changes->has_document = false;
    suspects_begin_run(changes->suspects);
}

void changes_set_writer(struct changes *changes, enum writer writer)
{
    if (changes->writer == WRITER_CHECK)
        ledger_close(&changes->ledger);
    if (writer == WRITER_CHECK)
        ledger_open(&changes->ledger, changes->scratch);
    changes->writer = writer;
}

int64_t changes_last_ms(const struct changes *changes)
{
    return changes->last_ms;
}

bool changes_include_document(const struct changes *changes)
{
    return changes->has_document;
}

/* The first key of a set of paths, and how many follow. NULL if it is empty. */
static char *describe(const struct changes *changes, json_t *paths)
{
    if (!json_object_size(paths))
        return NULL;
    const char *path = json_object_iter_key(json_object_iter(paths));
    if (path_is_within(path, changes->project) && !text_is(path, changes->project))
        path += strlen(changes->project) + 1;
    size_t more = json_object_size(paths) - 1;
    return more ? text_format("%s and %zu more", path, more) : text_copy(path);
}

char *changes_describe(const struct changes *changes)
{
    return describe(changes, changes->changed);
}

char *changes_describe_disregarded(const struct changes *changes)
{
    json_auto_t *paths = suspects_list_disregarded(changes->suspects);
    return describe(changes, paths);
}
