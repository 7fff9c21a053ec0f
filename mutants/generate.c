#include "mutants/generate.h"

#include "harness/base/dice.h"
#include "harness/base/files.h"
#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "mutants/edit.h"
#include "mutants/tool.h"
#include "mutants/toolchain.h"
#include "mutants/tree.h"

#include <ctype.h>
#include <glob.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LARGEST_SOURCE = 16 << 20, LONGEST_QUOTE = 60 };

static bool find_finder(struct generation *generation, struct error *error)
{
    char self[PATH_MAX] = "";
    if (realpath("/proc/self/exe", self))
        *basename(self) = '\0';
    generation->finder = text_format("%sidemrig-sites", self);
    return access(generation->finder, X_OK) == 0 ||
           error_set(error,
                     "idemrig: generated mutants need %s, which is built only with libclang.\n"
                     "Install it (on Debian, libclang-14-dev) and run `make` again.",
                     generation->finder);
}

static bool add_source(struct generation *generation, const char *path, const char *name,
                       const struct list *roots, struct error *error)
{
    char real[PATH_MAX];
    if (!realpath(path, real) || !tree_holds(roots, real))
        return error_set(error, "%s leads outside the target's folder and `mutate.also`", name);
    if (!text_is(strrchr(name, '.'), ".c"))
        return error_set(error, "%s is not a .c file, and only C can be mutated this way", name);
    list_foreach (const struct c_source, known, &generation->sources)
        if (text_is(known->path, real))
            return true;
    struct c_source *source = allocate(sizeof *source);
    *source = (struct c_source){.name = text_copy(name), .path = text_copy(real)};
    list_append(&generation->sources, source);
    return file_read(real, LARGEST_SOURCE, &source->text, error);
}

static bool add_matches(struct generation *generation, const struct target *target,
                        const char *pattern, const struct list *roots, struct error *error)
{
    if (*pattern == '/')
        return error_set(error, "give %s relative to the target's folder", pattern);
    struct buffer whole = {0};
    for (const char *letter = target->folder; *letter; letter++)
        buffer_printf(&whole, "%s%c", strchr("*?[\\", *letter) ? "\\" : "", *letter);
    buffer_printf(&whole, "/%s", pattern);
    glob_t found = {0};
    bool added =
        glob(whole.data, 0, NULL, &found) == 0 || error_set(error, "`%s` matches no file", pattern);
    for (size_t i = 0; added && i < found.gl_pathc; i++)
        added = add_source(generation, found.gl_pathv[i],
                           found.gl_pathv[i] + strlen(target->folder) + 1, roots, error);
    globfree(&found);
    buffer_release(&whole);
    return added;
}

bool generation_open(struct generation *generation, const struct target *target,
                     const struct list *roots, struct error *error)
{
    const json_t *patterns = json_at(target->settings, "/mutate/sources");
    if (!json_array_size(patterns) || !json_at(target->settings, "/mutate/build"))
        return error_set(error,
                         "%s: to generate mutants, say how to build and what to mutate:\n"
                         "  mutate: {build: make, sources: [src/*.c]}",
                         target->path);
    for (size_t i = 0; i < json_array_size(patterns); i++)
        if (!add_matches(generation, target, json_string_value(json_array_get(patterns, i)), roots,
                         error))
            return error_set(error, "%s: mutate.sources: %s", target->path, error->text);
    return find_finder(generation, error);
}

json_t *generated_apply(const struct generated *mutant, struct buffer *text)
{
    size_t start = (size_t)member_integer(mutant->site, "start");
    buffer_add(text, mutant->source->text.data, mutant->source->text.size);
    return edit_apply(text, mutant->source->name, start,
                      (size_t)member_integer(mutant->site, "end") - start,
                      member_text(mutant->site, "replacement"));
}

long generated_line(const struct generated *mutant, const json_t *object, const char *name)
{
    return edit_line_at(&mutant->source->text, (size_t)member_integer(object, name));
}

/* Adds the source between two of the site's offsets, with each run of blanks as `blank`. */
static void add_squeezed(struct buffer *text, const struct generated *mutant, const char *from,
                         const char *to, const char *blank)
{
    const char *source = mutant->source->text.data;
    json_int_t end = member_integer(mutant->site, to);
    for (json_int_t at = member_integer(mutant->site, from); at < end; at++) {
        if (!isspace((unsigned char)source[at]))
            buffer_add(text, source + at, 1);
        else if (text->size && at + 1 < end && !isspace((unsigned char)source[at + 1]))
            buffer_printf(text, "%s", blank);
    }
}

static json_t *describe(const struct generated *mutant)
{
    if (member_text(mutant->site, "description"))
        return json_incref(json_object_get(mutant->site, "description"));
    const char *replacement = member_text(mutant->site, "replacement");
    struct buffer original = {0};
    struct buffer text = {0};
    add_squeezed(&original, mutant, "start", "end", " ");
    buffer_printf(&text, "`%.*s%s` ", LONGEST_QUOTE, buffer_text(&original),
                  original.size > LONGEST_QUOTE ? "..." : "");
    if (!*replacement || text_is(replacement, "(void)0"))
        buffer_printf(&text, "is removed");
    else if (text_starts(replacement, "!("))
        buffer_printf(&text, "is negated");
    else
        buffer_printf(&text, "becomes `%s`", replacement);
    json_t *description = json_from_bytes(text.data, text.size);
    buffer_release(&text);
    buffer_release(&original);
    return description;
}

/* Rests on the mutant's own statement, so that it outlasts edits elsewhere and reformatting. */
static json_t *make_id(const struct generated *mutant, json_t *taken)
{
    struct buffer change = {0};
    add_squeezed(&change, mutant, "from", "start", "");
    buffer_printf(&change, "\n");
    for (const char *letter = member_text(mutant->site, "replacement"); *letter; letter++)
        buffer_add(&change, letter, !isspace((unsigned char)*letter));
    buffer_printf(&change, "\n");
    add_squeezed(&change, mutant, "start", "to", "");
    struct dice dice;
    dice_init(&dice, 0, buffer_text(&change));
    buffer_release(&change);
    json_t *id = NULL;
    do { /* a function may hold the same statement twice */
        json_decref(id);
        id = must(json_sprintf(
            "%s:%s:%s:%06x", mutant->source->name, member_text(mutant->function, "name"),
            member_text(mutant->site, "operator"), (unsigned)(dice_roll(&dice) & 0xffffff)));
    } while (json_object_get(taken, json_string_value(id)));
    json_object_set_new(taken, json_string_value(id), json_true());
    return id;
}

static json_t *make_facts(const struct generated *mutant, json_t *source, json_t *taken)
{
    struct buffer text = {0};
    json_t *edit = generated_apply(mutant, &text);
    buffer_release(&text);
    char *diff = edit_diff(edit);
    json_t *facts = json_pack(
        "{s:o, s:o, s:O, s:O, s:s, s:[o], s:O}", "id", make_id(mutant, taken), "description",
        describe(mutant), "operator", json_object_get(mutant->site, "operator"), "function",
        json_object_get(mutant->function, "name"), "diff", diff, "edits", edit, "source", source);
    free(diff);
    return must(facts);
}

/* A macro that uses its argument twice yields each site twice. */
static bool is_repeat(const json_t *sites, size_t at)
{
    for (size_t earlier = 0; earlier < at; earlier++) {
        const json_t *one = json_array_get(sites, earlier), *other = json_array_get(sites, at);
        if (member_integer(one, "start") == member_integer(other, "start") &&
            member_integer(one, "end") == member_integer(other, "end") &&
            member_is(one, "replacement", member_text(other, "replacement")))
            return true;
    }
    return false;
}

static void add_mutants(struct generation *generation, const struct c_source *source)
{
    json_t *text = json_from_bytes(buffer_text(&source->text), source->text.size);
    json_t *taken = json_object();
    size_t index;
    const json_t *function;
    json_array_foreach (source->functions, index, function) {
        const json_t *sites = json_object_get(function, "sites");
        for (size_t at = 0; at < json_array_size(sites); at++) {
            if (is_repeat(sites, at))
                continue;
            struct generated *mutant = allocate(sizeof *mutant);
            list_append(&generation->mutants, mutant);
            *mutant = (struct generated){(int)generation->mutants.count, source, function,
                                         json_array_get(sites, at), NULL};
            mutant->facts = make_facts(mutant, text, taken);
        }
    }
    json_decref(taken);
    json_decref(text);
}

static bool parse(const char *finder, struct c_source *source, const char *copy, const char *tools,
                  struct error *error)
{
    struct list command = {0};
    struct buffer output = {0};
    list_append(&command, text_copy(finder));
    list_append(&command, text_format("%s%s", copy, source->path));
    bool has_flags = toolchain_flags(tools, list_last(&command), &command);
    list_append(&command, text_copy("-w"));
    list_append(&command, NULL);
    if (!has_flags)
        error_set(error, "`mutate.build` compiled no C file with the `cc` or `gcc` on the PATH. It "
                         "must compile `mutate.sources` so, whenever they are newer.");
    else if (!tool_run("/", (const char *const *)command.items, &output, error))
        error_set(error, "libclang cannot parse %s:\n%s", source->name, error->text);
    else if (!(source->functions = json_loads(buffer_text(&output), 0, NULL)))
        error_set(error, "%s printed no JSON for %s", finder, source->name);
    buffer_release(&output);
    list_release(&command, free);
    return source->functions != NULL;
}

bool generation_run(struct generation *generation, const char *copy, const char *tools,
                    struct error *error)
{
    list_foreach (struct c_source, source, &generation->sources) {
        if (!parse(generation->finder, source, copy, tools, error))
            return false;
        add_mutants(generation, source);
    }
    return generation->mutants.count || error_set(error, "`mutate.sources` hold nothing to mutate");
}

void generation_release(struct generation *generation)
{
    list_foreach (struct generated, mutant, &generation->mutants)
        json_decref(mutant->facts);
    list_foreach (struct c_source, source, &generation->sources) {
        json_decref(source->functions);
        buffer_release(&source->text);
        free(source->path);
        free(source->name);
    }
    list_release(&generation->mutants, free);
    list_release(&generation->sources, free);
    free(generation->finder);
}
