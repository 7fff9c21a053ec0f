#include "mutants/probes.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "mutants/finder/ast_grep.h"
#include "mutants/finder/rules.h"
#include "mutants/runtime.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

/* The rules that are scanned for, in place of a language's operators. */
enum { ROLE_PROBED = ROLE_OPERATOR, ROLE_PRELUDE };

/* Ends the name of a place (coverage.h) that has no probe. */
#define UNPROBED ", unprobed"

struct probe {
    const struct source_file *source;
    struct extent statement;
    size_t prelude_at; /* where its file's prelude goes, if the language has one */
};

static void place_in(struct probes *probes, const struct source_file *source,
                     const struct list *matches)
{
    size_t prelude_at = 0, function_end = 0;
    list_foreach (const struct match, match, matches) {
        if (match->role == ROLE_PRELUDE) {
            prelude_at = match->extent.end;
        } else if (match->role == ROLE_FUNCTION && match->extent.end > function_end) {
            function_end = match->extent.end;
        } else if (match->role == ROLE_PROBED && match->extent.start < function_end) {
            /* Code outside functions may run once, for the first of all the tests that need it. */
            struct probe *probe = allocate(sizeof *probe);
            *probe = (struct probe){source, match->extent, prelude_at};
            list_append(&probes->all, probe);
        }
    }
}

static bool place_among(struct probes *probes, const struct list *sources, enum language language,
                        struct error *error)
{
    struct runtime runtime = runtime_of(language);
    json_auto_t *rules = rules_load(language);
    json_t *wanted = json_pack("[{sO}]", "rule", runtime.probed);
    json_array_append_new(wanted,
                          json_pack("{sO}", "rule", json_object_get(runtime.prelude, "after")));
    json_object_set_new(rules, "operators", wanted);
    struct list *matches = allocate(sources->count * sizeof *matches);
    bool scanned = ast_grep_scan(sources, rules, matches, error);
    for (size_t i = 0; i < sources->count; i++) {
        if (scanned)
            place_in(probes, sources->items[i], &matches[i]);
        list_release(&matches[i], match_free);
    }
    free(matches);
    return scanned;
}

bool probes_place(struct probes *probes, const struct generation *generation, struct error *error)
{
    bool placed = true;
    for (enum language language = 0; placed && language < LANGUAGE_COUNT; language++) {
        struct list sources = {0};
        list_foreach (struct source_file, source, &generation->sources)
            if (source->language == language && runtime_of(language).probe)
                list_append(&sources, source);
        placed = !sources.count || place_among(probes, &sources, language, error);
        list_release(&sources, NULL);
    }
    return placed;
}

void probes_release(struct probes *probes)
{
    list_release(&probes->all, free);
}

/* A statement that begins its line still does so afterwards, as Python's blocks must. */
static void add_probe(struct buffer *text, const char *form, size_t number, const char *source,
                      size_t offset)
{
    const char *gap = strstr(form, "NUMBER");
    buffer_printf(text, "%.*s%zu%s; ", (int)(gap - form), form, number, gap + strlen("NUMBER"));
    size_t line = offset;
    while (line && (source[line - 1] == ' ' || source[line - 1] == '\t'))
        line--;
    if (line && source[line - 1] == '\n')
        buffer_printf(text, "\n%.*s", (int)(offset - line), source + line);
}

void probes_write(const struct probes *probes, const struct source_file *source,
                  struct buffer *text)
{
    struct runtime runtime = runtime_of(source->language);
    const char *original = buffer_text(&source->text);
    size_t done = 0;
    for (size_t number = 0; number < probes->all.count; number++) {
        const struct probe *probe = probes->all.items[number];
        if (probe->source != source)
            continue;
        if (probe->prelude_at > done) {
            buffer_add(text, original, probe->prelude_at);
            buffer_printf(text, "%s", member_text(runtime.prelude, "text"));
            done = probe->prelude_at;
        }
        buffer_add(text, original + done, probe->statement.start - done);
        done = probe->statement.start;
        add_probe(text, runtime.probe, number, original, done);
    }
    buffer_add(text, original + done, source->text.size - done);
}

bool probes_were_met(const struct coverage *coverage, const struct source_file *source)
{
    const char *place;
    const json_t *tests;
    json_object_foreach (json_object_get(coverage->tests, source->path), place, tests)
        if (json_array_size(tests) && !strstr(place, UNPROBED))
            return true;
    return false;
}

struct watched {
    json_t *places; /* by path, then as keys: those that the probe speaks for */
    char *file;
    int descriptor; /* of its inotify watch */
    bool was_met;
};

struct probe_watch {
    int inotify;
    struct watched *probes;
    size_t count;
    json_t *unprobed; /* likewise: the places of the sites that no probe speaks for */
};

static void add_place(json_t *places, const struct source_file *source, size_t offset,
                      const char *ending)
{
    if (!json_object_get(places, source->path))
        json_object_set_new_nocheck(places, source->path, json_object());
    char *place = text_format("%ld%s", edit_line_at(&source->text, offset), ending);
    json_object_set_new(json_object_get(places, source->path), place, json_true());
    free(place);
}

/* A site belongs to the innermost statement around it that has a probe. */
static void add_site(struct probe_watch *watch, const struct probes *probes,
                     const struct site *site)
{
    for (size_t number = probes->all.count; number--;) {
        const struct probe *probe = probes->all.items[number];
        if (probe->source == site->source &&
            extent_holds(probe->statement, (struct extent){site->start, site->end})) {
            add_place(watch->probes[number].places, site->source, site->start, "");
            return;
        }
    }
    add_place(watch->unprobed, site->source, site->start, UNPROBED);
}

/* A watch ends at its first event, so that a probe in a loop cannot flood the queue. */
static bool arm(const struct probe_watch *watch, struct watched *probe)
{
    probe->descriptor = inotify_add_watch(watch->inotify, probe->file, IN_OPEN | IN_ONESHOT);
    probe->was_met = probe->descriptor < 0;
    return !probe->was_met;
}

struct probe_watch *probe_watch_new(const struct probes *probes,
                                    const struct generation *generation, const char *folder,
                                    struct error *error)
{
    struct probe_watch *watch = allocate(sizeof *watch);
    *watch =
        (struct probe_watch){.inotify = inotify_init1(IN_NONBLOCK | IN_CLOEXEC),
                             .probes = allocate((probes->all.count + 1) * sizeof(struct watched)),
                             .unprobed = json_object()};
    list_foreach (const struct probe, probe, &probes->all) {
        struct watched *watched = &watch->probes[watch->count];
        watched->file = text_format("%s/%zu", folder, watch->count++);
        watched->places = json_object();
        add_place(watched->places, probe->source, probe->statement.start, "");
        if (mknod(watched->file, S_IFREG, 0) != 0 || chmod(watched->file, 0444) != 0 ||
            !arm(watch, watched)) {
            error_set(error, "cannot watch %zu probes with inotify: %s", probes->all.count,
                      strerror(errno));
            probe_watch_free(watch);
            return NULL;
        }
    }
    list_foreach (const struct site, site, &generation->sites)
        add_site(watch, probes, site);
    setenv("IDEMRIG_PROBES", folder, 1);
    return watch;
}

static void read_events(struct probe_watch *watch)
{
    struct inotify_event event; /* those of a file have no name after them */
    while (read(watch->inotify, &event, sizeof event) == sizeof event)
        for (size_t i = 0; i < watch->count; i++)
            watch->probes[i].was_met |=
                watch->probes[i].descriptor == event.wd || event.mask & IN_Q_OVERFLOW;
}

static void credit_places(struct coverage *coverage, json_t *by_path, const json_t *ids)
{
    const char *path, *place;
    json_t *places, *unused;
    json_object_foreach (by_path, path, places)
        json_object_foreach (places, place, unused)
            coverage_credit(coverage, path, place, ids);
}

void probe_watch_credit(struct probe_watch *watch, struct coverage *coverage, const json_t *ids)
{
    read_events(watch);
    credit_places(coverage, watch->unprobed, ids);
    for (size_t i = 0; i < watch->count; i++) {
        struct watched *probe = &watch->probes[i];
        credit_places(coverage, probe->places, probe->was_met ? ids : NULL);
        if (probe->was_met)
            arm(watch, probe);
    }
}

void probe_watch_free(struct probe_watch *watch)
{
    if (!watch)
        return;
    for (size_t i = 0; i < watch->count; i++) {
        json_decref(watch->probes[i].places);
        free(watch->probes[i].file);
    }
    json_decref(watch->unprobed);
    close(watch->inotify);
    free(watch->probes);
    free(watch);
}
