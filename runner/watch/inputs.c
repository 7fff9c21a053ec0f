#include "runner/watch/inputs.h"

#include "harness/base/json.h"
#include "harness/input/template.h"
#include "harness/sources/project.h"
#include "harness/supervisor/file_names.h"

#include <elf.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define WORD_ENDS " \t\n;&|()<>'\"`=:,"

const struct field inputs_fields[] = {
    FIELD(struct inputs, documents),
    FIELD(struct inputs, programs),
    FIELD(struct inputs, binaries),
    FIELD(struct inputs, sources),
    FIELD(struct inputs, folders),
    FIELD(struct inputs, may_change),
    {0},
};

/* What the commands of a target name, from its folder. */
struct named {
    const char *folder;
    json_t *programs, *binaries, *folders;
};

char *inputs_locate(const char *folder, const char *path)
{
    char present[PATH_MAX], whole[PATH_MAX];
    if (!folder)
        folder = getcwd(present, sizeof present) ? present : "";
    char *joined = *path == '/' ? text_copy(path) : text_format("%s/%s", folder, path);
    snprintf(whole, sizeof whole, "%s", joined);
    free(joined);
    path_resolve(whole, true);
    return text_copy(whole);
}

static void add_paths(json_t *paths, const char *folder, const json_t *typed)
{
    for (size_t i = 0; i < json_array_size(typed); i++) {
        char *path = inputs_locate(folder, json_string_value(json_array_get(typed, i)));
        json_array_append_new(paths, json_from_text(path));
        free(path);
    }
}

/* A link leads to somebody else's program, as venv/bin/python does. */
static bool is_binary(const char *folder, const char *word)
{
    char *path = text_format("%s/%s", folder, word);
    int file = open(path, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
    free(path);
    if (file < 0)
        return false;
    char magic[SELFMAG];
    bool is_elf = read(file, magic, SELFMAG) == SELFMAG && memcmp(magic, ELFMAG, SELFMAG) == 0;
    close(file);
    return is_elf || text_is(name_extension(word), ".jar");
}

/*
 * A script loads the files beside it, as dist/server.js does, so its folder is watched. An absolute
 * path may lead into the system, where only a file that is there is of interest.
 */
static void add_word(const struct named *named, const char *word)
{
    char *path = inputs_locate(named->folder, word);
    struct stat facts;
    bool exists = stat(path, &facts) == 0;
    bool is_relative = *word != '/';
    if (exists && S_ISDIR(facts.st_mode) && is_relative) {
        json_array_append_new(named->folders, json_from_text(path));
    } else if (exists ? S_ISREG(facts.st_mode) : is_relative) {
        json_array_append_new(named->programs, json_from_text(path));
        if (is_relative && is_binary(named->folder, word))
            json_array_append_new(named->binaries, json_from_text(word));
        if (is_relative && project_is_source_name(basename(path)) && path_go_up(path))
            json_array_append_new(named->folders, json_from_text(path));
    }
    free(path);
}

static void add_command(const struct named *named, const char *command)
{
    char *words = text_copy(command), *rest = NULL;
    for (char *word = strtok_r(words, WORD_ENDS, &rest); word;
         word = strtok_r(NULL, WORD_ENDS, &rest)) {
        struct error ignored; /* a word with {{port}} or {{dir}} names nothing of the user's */
        char *filled = template_fill(word, NULL, LANDS_PLAIN, &ignored);
        if (filled && *filled && *filled != '-' && !strpbrk(filled, "$*"))
            add_word(named, filled);
        free(filled);
    }
    free(words);
}

/* Each kind of subject keeps its commands in other places, but always under "run". */
static void add_commands(const struct named *named, const json_t *settings)
{
    size_t index;
    const char *name;
    json_t *value;
    json_array_foreach (settings, index, value)
        add_commands(named, value);
    json_object_foreach ((json_t *)settings, name, value) {
        if (text_is(name, "run") && json_is_string(value))
            add_command(named, json_string_value(value));
        else if (!text_has_word("json env", name))
            add_commands(named, value);
    }
}

/* A glob has to be watched from the last folder before its first wildcard. */
static void add_roots_of_globs(json_t *folders, const json_t *globs)
{
    for (size_t i = 0; i < json_array_size(globs); i++) {
        char *root = text_copy(json_string_value(json_array_get(globs, i)));
        while (strpbrk(root, "*?[") && path_go_up(root))
            continue;
        json_array_append_new(folders, json_string(root));
        free(root);
    }
}

json_t *inputs_list(const struct target *target, const json_t *loaded)
{
    json_auto_t *documents = json_array();
    add_paths(documents, NULL, loaded);
    if (!target)
        return record_write(inputs_fields, &(struct inputs){.documents = documents});
    json_auto_t *programs = json_array(), *binaries = json_array(), *sources = json_array();
    json_auto_t *folders = json_array(), *may_change = json_array();
    struct named named = {target->folder, programs, binaries, folders};
    const json_t *settings = target->settings, *prepare = json_object_get(settings, "prepare");
    add_paths(documents, target->folder, json_object_get(settings, "scenarios"));
    add_commands(&named, settings);
    for (size_t i = 0; i < json_array_size(prepare); i++)
        add_command(&named, json_string_value(json_array_get(prepare, i)));
    add_paths(sources, target->folder, json_at(settings, "/mutate/sources"));
    add_roots_of_globs(folders, sources);
    add_paths(folders, target->folder, json_at(settings, "/mutate/also"));
    add_paths(may_change, target->folder, json_object_get(settings, "may_change"));
    return record_write(inputs_fields, &(struct inputs){documents, programs, binaries, sources,
                                                        folders, may_change});
}
