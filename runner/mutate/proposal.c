#include "runner/mutate/proposal.h"

#include "harness/base/files.h"
#include "harness/base/json.h"
#include "harness/sources/code_search.h"
#include "harness/sources/project.h"
#include "harness/trial/facts.h"
#include "runner/mutate/probed.h"

#include <ctype.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>

#define NAME_SOURCES "Say what to mutate:\n  mutate: {sources: [src/keys.py]}"

struct survey {
    struct context *context;
    struct builds builds; /* its sources are all the files that might be chosen */
    regex_t test_names;
    struct error refusal; /* why the last file that could not be mutated cannot, or "" */
    struct coverage coverage;
    json_t *with_statements; /* an array of the names of files */
};

static void add_candidate(const char *name, const struct buffer *contents, void *argument)
{
    (void)contents;
    struct survey *survey = argument;
    const struct context *context = survey->context;
    if (language_of(name) != LANGUAGE_UNKNOWN && regexec(&survey->test_names, name, 0, NULL, 0))
        generation_add(&survey->builds.generation, context->invocation->target, name,
                       &context->roots, &survey->refusal);
}

static int compare_names(const void *one, const void *other)
{
    return strcmp((*(struct source_file *const *)one)->name,
                  (*(struct source_file *const *)other)->name);
}

static bool find_candidates(struct survey *survey)
{
    struct context *context = survey->context;
    const struct target *target = context->invocation->target;
    struct list *sources = &survey->builds.generation.sources;
    regcomp(&survey->test_names, "(^|[/._-])(tests?|specs?)[/._-]|Tests?\\.[a-z]+$",
            REG_EXTENDED | REG_NOSUB);
    bool saw_all = project_visit_sources(target->folder, add_candidate, survey);
    regfree(&survey->test_names);
    if (saw_all && sources->count) {
        qsort(sources->items, sources->count, sizeof(void *), compare_names);
        return true;
    }
    if (saw_all && *survey->refusal.text)
        error_set(context->error, "%s: %s", target->path, survey->refusal.text);
    else
        error_set(context->error, "%s: its folder holds %s. " NAME_SOURCES, target->path,
                  saw_all ? "no source that can be mutated" : "too many files to search");
    return context_refuse(context);
}

static void note_statements(struct survey *survey, const json_t *reply)
{
    struct facts facts = {0};
    facts_add_json(&facts, json_object_get(reply, "facts"));
    path_foreach (step, &facts.path) {
        const char *project = survey->context->invocation->target->folder;
        const char *file = step->code ? code_search(project, step->code).file : NULL;
        json_array_append_new(survey->with_statements, json_from_text(file));
    }
    facts_release(&facts);
}

static bool trace(struct survey *survey)
{
    struct context *context = survey->context;
    struct task task = {
        .run = builds_trace_covered, .builds = &survey->builds, .ids = json_array()};
    if (json_find_where(context->scenarios, "id", "replay"))
        json_array_append_new(task.ids, json_string("replay"));
    list_foreach (struct source_file, source, &survey->builds.generation.sources)
        list_append(&context->edited, source->path);
    bool traced = probed_build_and_run(context, &survey->builds, &task) &&
                  task_succeeded(context, &task, UNMUTATED_DOES_NOT_WORK) &&
                  context_control_passes(context, task.result.tests);
    list_release(&context->edited, NULL);
    coverage_merge(&survey->coverage, task.result.coverage);
    const char *write;
    const json_t *reply;
    json_object_foreach (json_object_get(task.result.replies, "control"), write, reply)
        note_statements(survey, reply);
    task_release(&task);
    return traced;
}

/* In lower case, and without what `Idempotency-Key` and `idempotency_key` differ in. */
static char *squeeze(const char *text)
{
    struct buffer squeezed = {0};
    for (; *text; text++)
        if (*text != '-' && *text != '_')
            buffer_add(&squeezed, &(char){(char)tolower((unsigned char)*text)}, 1);
    return buffer_take(&squeezed);
}

static bool mentions(const struct source_file *source, const char *name)
{
    char *text = squeeze(buffer_text(&source->text));
    char *wanted = squeeze(name);
    bool found = strstr(text, wanted) != NULL;
    free(wanted);
    free(text);
    return found;
}

/* Whether it names a header, a member or a field in which the key of some write travels. */
static bool names_key(const struct source_file *source, const struct target *target)
{
    bool found = false;
    for (size_t i = 0; target_write_at(target, i); i++) {
        const char *carrier;
        const json_t *name;
        json_object_foreach (json_object_get(target_write_at(target, i), "key"), carrier, name)
            found |= json_is_string(name) && mentions(source, basename(json_string_value(name)));
    }
    return found;
}

/* Code that a retry runs and a first request does not is key handling, whatever it is called. */
static bool handles_retry(const struct survey *survey, const struct source_file *source)
{
    const char *place;
    const json_t *tests;
    json_object_foreach (json_object_get(survey->coverage.tests, source->path), place, tests)
        if (json_has_text(tests, "replay") && !json_has_text(tests, "control"))
            return true;
    return false;
}

/* Why the source is to be mutated, or NULL. */
static const char *find_reason(const struct survey *survey, const struct source_file *source)
{
    bool is_measured = false;
    list_foreach (const struct source_file, other, &survey->builds.generation.sources)
        is_measured |= probes_were_met(&survey->coverage, other);
    if (is_measured && !probes_were_met(&survey->coverage, source))
        return NULL;
    /* The server is in C, then, and its scripts cannot be mutated along with it. */
    if (!is_measured && source->language != LANGUAGE_C &&
        generation_has(&survey->builds.generation, LANGUAGE_C))
        return NULL;
    if (json_has_text(survey->with_statements, source->name))
        return "holds a statement of a write";
    if (handles_retry(survey, source))
        return "has code that only a retry runs";
    if (names_key(source, survey->context->invocation->target))
        return "names the key";
    return !is_measured && mentions(source, "idempoten") ? "speaks of idempotency" : NULL;
}

static bool choose(const struct survey *survey, struct generation *generation)
{
    struct context *context = survey->context;
    const struct target *target = context->invocation->target;
    struct screen *screen = context->invocation->screen;
    list_foreach (const struct source_file, source, &survey->builds.generation.sources) {
        const char *reason = find_reason(survey, source);
        if (!reason)
            continue;
        if (!generation_add(generation, target, source->name, &context->roots, context->error))
            return context_refuse(context);
        if (generation->sources.count == 1)
            screen_line(screen, STYLE_PLAIN,
                        "The target has no `mutate.sources`, so these are used:");
        screen_line(screen, STYLE_PLAIN, "  %s, which %s", source->name, reason);
    }
    if (!generation->sources.count)
        error_set(context->error,
                  "%s: no file in its folder was seen to handle a key. " NAME_SOURCES,
                  target->path);
    return generation->sources.count || context_refuse(context);
}

bool proposal_make(struct context *context, struct generation *generation)
{
    struct survey survey = {.context = context,
                            .builds.covered = text_format("%s/traced", context->scratch),
                            .with_statements = json_array()};
    bool has_candidates = find_candidates(&survey);
    if (has_candidates)
        screen_line(context->invocation->screen, STYLE_BOLD,
                    "Tracing a write, to see what to mutate");
    bool made = has_candidates && trace(&survey) && choose(&survey, generation);
    json_decref(survey.with_statements);
    coverage_release(&survey.coverage);
    probes_release(&survey.builds.probes);
    generation_release(&survey.builds.generation);
    folder_remove(survey.builds.covered);
    free(survey.builds.covered);
    return made;
}
