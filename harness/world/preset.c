#include "harness/world/preset.h"

#include "harness/base/duration.h"
#include "harness/base/files.h"
#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/drivers/command.h"
#include "harness/input/presets.h"
#include "harness/input/shell_quote.h"
#include "harness/input/template.h"
#include "harness/process/probe.h"
#include "harness/world/guard.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <glob.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SEED_LIMIT_MS = 300000, PAUSE_MS = 10 };

/* What the commands of one service's preset are run with. */
struct setup {
    struct world *world;
    const struct preset *preset;
    const struct preset_build *build;
    struct buffer path; /* the folder of each of the build's programs, and a colon after it */
    struct error *error;
};

static int compare_newest_first(const void *one, const void *other)
{
    return strverscmp(*(char *const *)other, *(char *const *)one);
}

/* Where to look, in order: PATH, the active conda environment, and the preset's own folders. */
static struct list list_folders(const struct preset *preset)
{
    struct list folders = {0};
    char *path = text_copy(getenv("PATH") ? getenv("PATH") : "/usr/bin");
    for (char *rest = path; rest;)
        list_append(&folders, text_copy(strsep(&rest, ":")));
    free(path);
    if (getenv("CONDA_PREFIX"))
        list_append(&folders, text_format("%s/bin", getenv("CONDA_PREFIX")));
    for (size_t i = 0; i < json_array_size(preset->folders); i++) {
        glob_t found;
        if (glob(json_string_value(json_array_get(preset->folders, i)), 0, NULL, &found) != 0)
            continue;
        qsort((void *)found.gl_pathv, found.gl_pathc, sizeof(char *), compare_newest_first);
        for (size_t j = 0; j < found.gl_pathc; j++)
            list_append(&folders, text_copy(found.gl_pathv[j]));
        globfree(&found);
    }
    return folders;
}

static bool is_in(const char *folder, const json_t *program)
{
    char *file = text_format("%s/%s", folder, json_string_value(program));
    bool is_there = *folder && access(file, X_OK) == 0;
    free(file);
    return is_there;
}

static bool add_folder_of(const json_t *program, const struct list *folders, struct buffer *path)
{
    list_foreach (const char, folder, folders) {
        char *place = is_in(folder, program) ? realpath(folder, NULL) : NULL;
        if (place) {
            buffer_printf(path, "%s:", place);
            free(place);
            return true;
        }
    }
    return false;
}

static bool is_installed(const struct preset_build *build, const struct list *folders,
                         struct buffer *path)
{
    buffer_release(path);
    for (size_t i = 0; i < json_array_size(build->programs); i++)
        if (!add_folder_of(json_array_get(build->programs, i), folders, path))
            return false;
    return true;
}

static void report_missing(const struct preset *preset, const char *service, struct error *error)
{
    struct buffer lines = {0};
    const struct preset_build *usual = preset->builds.items[0];
    for (size_t i = 0; i < json_array_size(preset->install); i++)
        buffer_printf(&lines, "\n  %s", json_string_value(json_array_get(preset->install, i)));
    error_set(error,
              "the service %s needs %s, which was not found. Put the folder of %s on PATH, or "
              "install it with%s:%s",
              service, preset->title, json_string_value(json_array_get(usual->programs, 0)),
              json_array_size(preset->install) > 1 ? " one of" : "", buffer_text(&lines));
    buffer_release(&lines);
}

/* The build whose server comes first on PATH, so that the user can choose. */
static bool choose_build(struct setup *setup, const char *service)
{
    struct list folders = list_folders(setup->preset);
    list_foreach (const char, folder, &folders)
        list_foreach (const struct preset_build, build, &setup->preset->builds)
            if (!setup->build && is_in(folder, json_array_get(build->programs, 0)) &&
                is_installed(build, &folders, &setup->path))
                setup->build = build;
    list_release(&folders, free);
    if (!setup->build)
        report_missing(setup->preset, service, setup->error);
    return setup->build;
}

/*
 * Puts the store's own folder first on the PATH of all that this process starts. Its clients may be
 * nowhere else, and Debian's /usr/bin/psql is a Perl script that takes longer than most queries.
 */
static void offer_clients(const struct setup *setup)
{
    const struct preset *preset = setup->preset;
    char *found = text_format("%.*s/%s", (int)strcspn(setup->path.data, ":"), setup->path.data,
                              json_string_value(json_array_get(setup->build->programs, 0)));
    char *server = preset->owns_folders ? realpath(found, NULL) : NULL;
    const char *folder = server ? dirname(server) : "";
    const char *path = getenv("PATH");
    bool is_own = false;
    for (size_t i = 0; i < json_array_size(preset->folders); i++)
        is_own |= fnmatch(json_string_value(json_array_get(preset->folders, i)), folder, 0) == 0;
    if (is_own && path && !text_starts(path, folder)) {
        char *longer = text_format("%s:%s", folder, path);
        setenv("PATH", longer, 1);
        free(longer);
    }
    free(server);
    free(found);
}

/* `values` is stolen. Under the supervisor's stops, initdb would take four times as long. */
static bool run(const struct setup *setup, const char *template, json_t *values)
{
    struct loop *loop = setup->world->loop;
    char *command = must(template_fill(template, values, LANDS_SHELL, setup->error));
    struct launch launch = {.name = setup->preset->name,
                            .command = command,
                            .folder = "/",
                            .unprivileged = setup->preset->unprivileged,
                            .is_unwatched = true};
    struct exchange *exchange = command_start(loop, launch, NULL);
    loop_wait(loop, &(struct wait){exchange_is_done, exchange, SEED_LIMIT_MS, 0, 0});
    exchange_finish(exchange, "it did not end");
    bool is_done =
        !exchange->answer.failure || error_set(setup->error, "cannot make a data folder for %s: %s",
                                               setup->preset->title, exchange->answer.failure);
    if (!is_done && launch.unprivileged && geteuid() == 0)
        error_set(setup->error,
                  "%s\n%s runs as the user nobody, who must be able to reach %.*s and $TMPDIR.",
                  setup->error->text, setup->preset->title, (int)strcspn(setup->path.data, ":"),
                  setup->path.data);
    exchange_free(exchange);
    free(command);
    json_decref(values);
    return is_done;
}

/* A store that runs as nobody needs a folder of nobody's, as {{dir}} then is. */
static bool make_folder(const struct setup *setup, const char *path)
{
    struct stat dir;
    return (mkdir(path, S_IRWXU) == 0 && stat(setup->world->dir, &dir) == 0 &&
            chown(path, dir.st_uid, (gid_t)-1) == 0) ||
           error_set(setup->error, "cannot make %s: %s", path, strerror(errno));
}

/* The seed is made at `data` and then moved, so that no world finds half of one. */
static bool make_seed(const struct setup *setup, const char *data, const char *seed)
{
    char *template = text_format("export PATH={{path}}\"$PATH\" && %s", setup->build->seed);
    bool is_made = make_folder(setup, data) &&
                   run(setup, template,
                       json_pack("{soso}", "path", json_string_nocheck(setup->path.data), "data",
                                 json_string_nocheck(data)));
    free(template);
    if (is_made && rename(data, seed) != 0)
        return error_set(setup->error, "cannot make %s: %s", seed, strerror(errno));
    return is_made;
}

/* Job runners start side by side, so one makes the seed while the others wait for it. */
static bool have_seed(const struct setup *setup, const char *data, const char *seed)
{
    struct loop *loop = setup->world->loop;
    char *lock_path = text_format("%s.lock", seed);
    int lock = open(lock_path, O_RDONLY | O_CREAT | O_CLOEXEC, S_IRUSR);
    free(lock_path);
    if (lock < 0)
        return error_set(setup->error, "cannot lock %s: %s", seed, strerror(errno));
    while (flock(lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK && !loop_is_stopping(loop))
        loop_turn(loop, PAUSE_MS);
    bool is_there = loop_is_stopping(loop)
                        ? error_set(setup->error, "interrupted")
                        : access(seed, F_OK) == 0 || make_seed(setup, data, seed);
    close(lock);
    return is_there;
}

/* Making a store's first files is most of its start, so all the worlds of a run copy one set. */
static bool make_data(const struct setup *setup, const char *data)
{
    if (!setup->build->seed)
        return make_folder(setup, data);
    char *scratch = world_runs_scratch(setup->world->dir);
    char *seed = text_format("%s/%s.seed", scratch, setup->preset->name);
    bool is_made =
        have_seed(setup, data, seed) && run(setup, "cp -Rp {{seed}} {{data}}",
                                            json_pack("{soso}", "seed", json_string_nocheck(seed),
                                                      "data", json_string_nocheck(data)));
    free(seed);
    free(scratch);
    return is_made;
}

/* A template, like any service's `run`. {{data}} becomes a folder in {{dir}}. */
static char *write_command(const struct setup *setup, const char *folder, const char *args)
{
    struct buffer command = {0};
    buffer_printf(&command, "export PATH=");
    shell_quote_add(&command, setup->path.data);
    buffer_printf(&command, "\"$PATH\"\nset -- %s\n", args ? args : "");
    const char *rest = setup->build->run;
    for (struct placeholder found; template_find(rest, &found); rest = found.end) {
        if (text_is(found.name, "data"))
            buffer_printf(&command, "%.*s{{dir}}/%s", (int)(found.start - rest), rest, folder);
        else
            buffer_add(&command, rest, (size_t)(found.end - rest));
    }
    buffer_printf(&command, "%s", rest);
    return buffer_take(&command);
}

char *preset_folder(const struct program_config *service)
{
    return text_format("%s.%s", service->name, service->preset->name);
}

bool preset_empty(struct world *world, const struct program *service)
{
    struct error ignored;
    struct setup setup = {.world = world, .preset = service->config->preset, .error = &ignored};
    bool is_emptied =
        setup.preset && choose_build(&setup, service->config->name) && setup.build->empty;
    if (is_emptied) {
        char *template = text_format("export PATH={{path}}\"$PATH\"; %s", setup.build->empty);
        is_emptied = run(&setup, template,
                         json_pack("{sosi}", "path", json_string_nocheck(setup.path.data), "port",
                                   program_port(service)));
        free(template);
    }
    buffer_release(&setup.path);
    return is_emptied;
}

bool preset_set_up(struct world *world, struct program_config *service, struct error *error)
{
    struct setup setup = {.world = world, .preset = service->preset, .error = error};
    char *folder = preset_folder(service);
    char *data = text_format("%s/%s", world->dir, folder);
    bool is_set_up = choose_build(&setup, service->name) && make_data(&setup, data);
    if (is_set_up) {
        service->run = service->preset_run = write_command(&setup, folder, service->args);
        offer_clients(&setup);
    }
    buffer_release(&setup.path);
    free(data);
    free(folder);
    return is_set_up;
}

static bool await_answer(struct world *world, struct program *service, struct probe probe,
                         int64_t deadline, struct buffer *heard)
{
    while (program_is_alive(service) && !loop_is_stopping(world->loop) &&
           monotonic_ms() < deadline) {
        buffer_release(heard);
        if (probe_ask(world->loop, program_port(service), probe, deadline - monotonic_ms(), heard))
            return true;
        loop_wait(world->loop, &(struct wait){.limit_ms = PAUSE_MS});
    }
    return false;
}

bool preset_await_ready(struct world *world, struct program *service, struct error *error)
{
    const json_t *questions = service->config->preset->ready;
    int64_t limit_ms = world->config.start_timeout_ms;
    int64_t deadline = monotonic_ms() + limit_ms;
    struct buffer heard = {0};
    bool is_ready = true;
    for (size_t i = 0; i < json_array_size(questions) && is_ready; i++) {
        const json_t *question = json_array_get(questions, i);
        struct probe probe = {member_text(question, "send"), json_object_get(question, "expect")};
        is_ready = await_answer(world, service, probe, deadline, &heard);
    }
    if (!is_ready)
        loop_settle(world->loop); /* for the last lines of its log */
    if (!is_ready && program_is_alive(service))
        error_set(error, "%s was not ready within %s, the `start_timeout`: it answered \"%.200s\"",
                  service->config->name, duration_format(limit_ms).text, buffer_text(&heard));
    else if (!is_ready)
        error_set(error, "%s did not start", service->config->name);
    buffer_release(&heard);
    return is_ready || program_blame(service, error->text, error);
}

json_t *preset_url(const struct program *service)
{
    struct error ignored;
    char *url =
        must(template_fill(service->config->preset->url, service->values, LANDS_PLAIN, &ignored));
    json_t *value = json_string(url);
    free(url);
    return value;
}
