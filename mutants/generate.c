#include "mutants/generate.h"

#include "harness/base/files.h"
#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/base/rng.h"
#include "mutants/consequence.h"
#include "mutants/finder/finder.h"
#include "mutants/finder/rules.h"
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

static void source_free(void *item)
{
    struct source_file *source = item;
    list_release(&source->functions, free);
    json_decref(source->parsed);
    buffer_release(&source->text);
    free(source->path);
    free(source->name);
    free(source);
}

/* The path of idemrig-sites, which the caller frees. NULL if it is missing. */
static char *find_c_finder(struct error *error)
{
    char self[PATH_MAX] = "";
    if (realpath("/proc/self/exe", self))
        *basename(self) = '\0';
    char *finder = text_format("%sidemrig-sites", self);
    if (access(finder, X_OK) == 0)
        return finder;
    error_set(error,
              "generated mutants need %s, which is built only with libclang.\n"
              "Install it (on Debian, libclang-dev) and run `make` again.",
              finder);
    free(finder);
    return NULL;
}

static bool accepts_c(const struct target *target, struct error *error)
{
    if (!json_at(target->settings, "/mutate/build"))
        return error_set(error, "to generate mutants in C, say how to build and what to mutate:\n"
                                "  mutate: {build: make, sources: [src/*.c]}");
    char *finder = find_c_finder(error);
    bool found = finder != NULL;
    free(finder);
    return found;
}

static bool refuse_language(const char *name, struct error *error)
{
    struct buffer endings = {0};
    for (int language = LANGUAGE_C; language < LANGUAGE_COUNT; language++)
        buffer_printf(&endings, " %s", language_endings(language));
    error_set(error, "%s is in no language that can be mutated this way. Those end in%s", name,
              buffer_text(&endings));
    buffer_release(&endings);
    return false;
}

bool generation_add(struct generation *generation, const struct target *target, const char *name,
                    const struct list *roots, struct error *error)
{
    char real[PATH_MAX];
    char *path = text_format("%s/%s", target->folder, name);
    bool is_within = realpath(path, real) && tree_holds(roots, real);
    free(path);
    if (!is_within)
        return error_set(error, "%s leads outside the target's folder and `mutate.also`", name);
    enum language language = language_of(name);
    if (language == LANGUAGE_UNKNOWN)
        return refuse_language(name, error);
    list_foreach (const struct source_file, known, &generation->sources)
        if (text_is(known->path, real))
            return true;
    struct source_file *source = allocate(sizeof *source);
    *source = (struct source_file){
        .name = text_copy(name), .path = text_copy(real), .language = language};
    bool added =
        file_read(real, LARGEST_SOURCE, &source->text, error) &&
        (language == LANGUAGE_C ? accepts_c(target, error) : finder_accepts(source, error));
    if (added)
        list_append(&generation->sources, source);
    else
        source_free(source);
    return added;
}

bool generation_has(const struct generation *generation, enum language language)
{
    list_foreach (const struct source_file, source, &generation->sources)
        if (source->language == language)
            return true;
    return false;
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
        added = generation_add(generation, target, found.gl_pathv[i] + strlen(target->folder) + 1,
                               roots, error);
    globfree(&found);
    buffer_release(&whole);
    return added;
}

bool generation_open(struct generation *generation, const struct target *target,
                     const struct list *roots, struct error *error)
{
    const json_t *patterns = json_at(target->settings, "/mutate/sources");
    if (!json_array_size(patterns))
        return error_set(error,
                         "%s: to generate mutants, say how to build and what to mutate:\n"
                         "  mutate: {build: make, sources: [src/*.c]}",
                         target->path);
    for (size_t i = 0; i < json_array_size(patterns); i++)
        if (!add_matches(generation, target, json_string_value(json_array_get(patterns, i)), roots,
                         error))
            return error_set(error, "%s: mutate.sources: %s", target->path, error->text);
    return true;
}

const struct site *generation_site(const struct generation *generation, const struct mutant *mutant)
{
    return generation->sites.items[mutant->number - 1];
}

static struct edit *apply_change(const struct site *site, struct buffer *text)
{
    buffer_add(text, site->source->text.data, site->source->text.size);
    return edit_apply(text, site->source->name, site->start, site->end - site->start,
                      site->replacement);
}

/* Only a byte order mark and a `#!` line come before it. */
static void insert_first_line(struct buffer *text, const char *line)
{
    const char *whole = buffer_text(text);
    size_t at = text_starts(whole, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    if (text_starts(whole + at, "#!") && strchr(whole, '\n'))
        at = strcspn(whole, "\n") + 1;
    char *inserted = text_format("%s\n", line);
    edit_free(edit_apply(text, "", at, 0, inserted));
    free(inserted);
}

struct edit *site_apply(const struct site *site, struct buffer *text)
{
    struct edit *edit = apply_change(site, text);
    enum language language = site->source->language;
    if (language != LANGUAGE_C && rules_first_line(language))
        insert_first_line(text, rules_first_line(language));
    return edit;
}

/* Adds the source between two offsets, with each run of white space as `blank`. */
static void add_squeezed(struct buffer *text, const char *source, size_t start, size_t end,
                         const char *blank)
{
    for (size_t at = start; at < end; at++) {
        if (!isspace((unsigned char)source[at]))
            buffer_add(text, source + at, 1);
        else if (text->size && at + 1 < end && !isspace((unsigned char)source[at + 1]))
            buffer_printf(text, "%s", blank);
    }
}

static void add_quoted(struct buffer *text, const char *code)
{
    struct buffer line = {0};
    add_squeezed(&line, code, 0, strlen(code), " ");
    buffer_printf(text, "`%.*s%s`", (int)text_whole_characters(buffer_text(&line), LONGEST_QUOTE),
                  buffer_text(&line), line.size > LONGEST_QUOTE ? "..." : "");
    buffer_release(&line);
}

/* The change in words, as a new string. `does` may be NULL. */
static json_t *describe(const char *term, const char *does, const char *replacement)
{
    struct buffer text = {0};
    add_quoted(&text, term);
    if (does) {
        buffer_printf(&text, " %s", does);
    } else if (!*replacement || text_is(replacement, "(void)0")) {
        buffer_printf(&text, " is removed");
    } else if (text_starts(replacement, "!(")) {
        buffer_printf(&text, " is negated");
    } else {
        buffer_printf(&text, " becomes ");
        add_quoted(&text, replacement);
    }
    json_t *description = json_from_bytes(text.data, text.size);
    buffer_release(&text);
    return description;
}

static void add_c_identity(struct buffer *change, const struct site *site)
{
    add_squeezed(change, site->source->text.data, site->statement_start, site->start, "");
    buffer_printf(change, "\n");
    for (const char *letter = site->replacement; *letter; letter++)
        buffer_add(change, letter, !isspace((unsigned char)*letter));
    buffer_printf(change, "\n");
    add_squeezed(change, site->source->text.data, site->start, site->statement_end, "");
}

/*
 * The id depends only on the mutant's own statement, so that it stays the same after reformatting
 * and after edits elsewhere. `taken` holds the ids so far, and gets this one. The caller frees.
 */
static char *make_id(const struct site *site, const json_t *parsed, json_t *taken)
{
    const char *operator_name = member_text(parsed, "operator");
    struct buffer change = {0};
    if (site->source->language == LANGUAGE_C)
        add_c_identity(&change, site);
    else
        buffer_printf(&change, "%s", member_text(parsed, "identity"));
    struct rng rng;
    rng_init(&rng, 0, buffer_text(&change));
    buffer_release(&change);
    char *id = NULL;
    do { /* a function may hold the same statement twice */
        free(id);
        id = text_format("%s:%s:%s:%06x", site->source->name, site->function->name, operator_name,
                         (unsigned)(rng_roll(&rng) & 0xffffff));
    } while (json_object_get(taken, id));
    json_object_set_new(taken, id, json_true());
    return id;
}

/* The member, or else the source between two offsets. The caller frees. */
static char *given_or_written(const struct site *site, const json_t *parsed, const char *member,
                              size_t start, size_t end)
{
    const char *given = member_text(parsed, member);
    return given ? text_copy(given)
                 : text_format("%.*s", (int)(end - start), site->source->text.data + start);
}

/* `parsed` is the site as its finder gave it. The caller frees. */
static struct mutant *new_mutant(const struct site *site, const json_t *parsed, json_t *taken)
{
    const char *operator_name = member_text(parsed, "operator");
    char *id = make_id(site, parsed, taken);
    char *term = given_or_written(site, parsed, "term", site->start, site->end);
    char *statement =
        given_or_written(site, parsed, "statement", site->statement_start, site->statement_end);
    json_auto_t *words = describe(term, member_text(parsed, "does"),
                                  member_text_or(parsed, "term_becomes", site->replacement));
    struct mutant *mutant = mutant_new(MUTANT_GENERATED, id, json_string_value(words));
    const char *consequence = consequence_of(operator_name, term, statement);
    mutant->consequence = consequence ? text_copy(consequence) : NULL;
    free(statement);
    free(term);
    free(id);
    struct buffer text = {0};
    list_append(&mutant->edits, apply_change(site, &text));
    buffer_release(&text);
    mutant->diff = edit_diff(mutant_first_edit(mutant));
    mutant->operator_name = text_copy(operator_name);
    mutant->function = text_copy(site->function->name);
    return mutant;
}

static struct function *add_function(struct source_file *source, const json_t *parsed)
{
    struct function *function = allocate(sizeof *function);
    *function = (struct function){
        .name = member_text(parsed, "name"),
        .start = (size_t)member_integer(parsed, "start"),
        .end = (size_t)member_integer(parsed, "end"),
        .labels = json_object_get(parsed, "labels"),
        .pieces = json_object_get(parsed, "pieces"),
        .is_top_level = member_flag(parsed, "top_level"),
    };
    list_append(&source->functions, function);
    return function;
}

/* Whether the function has this change already. A macro may use its argument more than once. */
static bool is_repeat(const struct list *sites, const struct site *site)
{
    for (size_t at = sites->count; at--;) {
        const struct site *earlier = sites->items[at];
        if (earlier->function != site->function)
            break;
        if (earlier->start == site->start && earlier->end == site->end &&
            text_is(earlier->replacement, site->replacement))
            return true;
    }
    return false;
}

/* Borrowed from the generation. NULL for a repeat. */
static struct site *add_site(struct generation *generation, const struct source_file *source,
                             const struct function *function, const json_t *parsed)
{
    struct site *site = allocate(sizeof *site);
    *site = (struct site){
        .source = source,
        .function = function,
        .start = (size_t)member_integer(parsed, "start"),
        .end = (size_t)member_integer(parsed, "end"),
        .line = edit_line_at(&source->text, (size_t)member_integer(parsed, "start")),
        .statement_start = (size_t)member_integer(parsed, "from"),
        .statement_end = (size_t)member_integer(parsed, "to"),
        .replacement = member_text(parsed, "replacement"),
    };
    if (is_repeat(&generation->sites, site)) {
        free(site);
        return NULL;
    }
    list_append(&generation->sites, site);
    return site;
}

static void add_mutants(struct generation *generation, struct source_file *source,
                        struct list *mutants)
{
    json_t *text = json_from_bytes(buffer_text(&source->text), source->text.size);
    json_t *taken = json_object();
    size_t i, j;
    const json_t *parsed_function, *parsed_site;
    json_array_foreach (source->parsed, i, parsed_function) {
        const struct function *function = add_function(source, parsed_function);
        json_array_foreach (json_object_get(parsed_function, "sites"), j, parsed_site) {
            struct site *site = add_site(generation, source, function, parsed_site);
            if (!site)
                continue;
            struct mutant *mutant = new_mutant(site, parsed_site, taken);
            mutant->number = (int)generation->sites.count;
            mutant->source = json_incref(text);
            site->mutant = mutant;
            list_append(mutants, mutant);
        }
    }
    json_decref(taken);
    json_decref(text);
}

static bool start_c_parser(const struct source_file *source, const char *copy, const char *tools,
                           struct tool *parser, struct error *error)
{
    char *finder = find_c_finder(error);
    if (!finder)
        return false;
    struct list command = {0};
    list_append(&command, finder);
    list_append(&command, text_format("%s%s", copy, source->path));
    bool has_flags = toolchain_flags(tools, list_last(&command), &command);
    list_append(&command, text_copy("-w"));
    list_append(&command, NULL);
    if (has_flags)
        *parser = tool_start("/", (const char *const *)command.items);
    else
        error_set(error, "`mutate.build` compiled no C file with the `cc` or `gcc` on the PATH. It "
                         "must compile `mutate.sources` so, whenever they are newer.");
    list_release(&command, free);
    return has_flags;
}

static bool finish_c_parser(struct source_file *source, struct tool parser, struct error *error)
{
    struct buffer output = {0};
    if (!tool_finish(parser, &output, error))
        error_set(error, "libclang cannot parse %s:\n%s", source->name, error->text);
    else if (!(source->parsed = json_loads(buffer_text(&output), 0, NULL)))
        error_set(error, "%s printed no JSON for %s", parser.name, source->name);
    buffer_release(&output);
    return source->parsed != NULL;
}

/* A few at a time. After a failure the rest are only waited for, so its message stands. */
static bool parse_c(const struct list *sources, const char *copy, const char *tools,
                    struct error *error)
{
    enum { AT_ONCE = 4 };
    bool are_parsed = true;
    for (size_t first = 0; are_parsed && first < sources->count; first += AT_ONCE) {
        struct tool parsers[AT_ONCE] = {0};
        for (size_t i = 0; are_parsed && i < AT_ONCE && first + i < sources->count; i++) {
            const struct source_file *source = sources->items[first + i];
            if (source->language == LANGUAGE_C)
                are_parsed = start_c_parser(source, copy, tools, &parsers[i], error);
        }
        for (size_t i = 0; i < AT_ONCE; i++) {
            struct error later;
            if (parsers[i].name)
                are_parsed &= finish_c_parser(sources->items[first + i], parsers[i],
                                              are_parsed ? error : &later);
        }
    }
    return are_parsed;
}

bool generation_run(struct generation *generation, const char *copy, const char *tools,
                    struct list *mutants, struct error *error)
{
    for (int language = LANGUAGE_C + 1; language < LANGUAGE_COUNT; language++)
        if (!finder_parse(&generation->sources, language, error))
            return false;
    if (!parse_c(&generation->sources, copy, tools, error))
        return false;
    list_foreach (struct source_file, source, &generation->sources)
        add_mutants(generation, source, mutants);
    return generation->sites.count || error_set(error, "`mutate.sources` hold nothing to mutate");
}

void generation_release(struct generation *generation)
{
    list_release(&generation->sites, free);
    list_release(&generation->sources, source_free);
}
