#include "mutants/finder/ast_grep.h"

#include "harness/base/files.h"
#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "mutants/finder/rules.h"
#include "mutants/tool.h"

#include <stdlib.h>
#include <string.h>

#define SUPPRESSION "ast-grep-ignore"

/* For one source. ast-grep takes no limit above 65535. */
enum { MOST_MATCHES = 30000 };

bool ast_grep_is_installed(struct error *error)
{
    return tool_is_on_path("ast-grep") ||
           error_set(error, "ast-grep finds the mutants in every language but C, and it is not on "
                            "the PATH. Install it with one of:\n"
                            "  npm install --global @ast-grep/cli\n"
                            "  pip install ast-grep-cli\n"
                            "  conda install --channel conda-forge ast-grep");
}

/*
 * The text for ast-grep, in which every byte keeps its offset. ast-grep reads only UTF-8, and would
 * obey a comment that turns the user's own rules off. The caller frees.
 */
static char *text_to_parse(const struct buffer *source)
{
    char *text = text_copy(buffer_text(source));
    /* A form feed is white space in each language, and sets Python's indentation back to none. */
    if (text_starts(text, BYTE_ORDER_MARK))
        memset(text, '\f', strlen(BYTE_ORDER_MARK));
    if (!text_is_utf8(text))
        for (char *at = text; *at; at++)
            if (*at & 0x80)
                *at = '_';
    for (char *at = text; (at = strstr(at, SUPPRESSION));)
        *at = 'A';
    return text;
}

static bool write_in(const char *folder, const char *name, const char *text, struct error *error)
{
    char *path = text_format("%s/%s", folder, name);
    bool written = file_replace(path, text, strlen(text), error);
    free(path);
    return written;
}

/*
 * The source is copied beside the rules and named to ast-grep, which also gets an empty
 * configuration. So no ignore file or sgconfig.yml of the user's has a say.
 */
static bool run_in(const char *folder, const struct source_file *source, struct buffer *output,
                   struct error *error)
{
    const char *endings = language_endings(source->language);
    char *name = text_format("source%.*s", (int)strcspn(endings, " "), endings);
    char *limit = text_format("--max-results=%d", MOST_MATCHES + 1);
    char *text = text_to_parse(&source->text);
    const char *const command[] = {
        "ast-grep", "scan", "--config=/dev/null", "--rule=rules.yml", "--json=stream", limit,
        name,       NULL};
    bool ran = write_in(folder, name, text, error) &&
               (tool_run(folder, command, output, error) ||
                error_set(error, "ast-grep failed on %s. idemrig needs version 0.41 or later.\n%s",
                          source->name, error->text));
    free(text);
    free(limit);
    free(name);
    return ran;
}

static struct extent extent_of(const json_t *node)
{
    const json_t *offsets = json_object_get(json_object_get(node, "range"), "byteOffset");
    return (struct extent){(size_t)member_integer(offsets, "start"),
                           (size_t)member_integer(offsets, "end")};
}

static bool add_match(const json_t *printed, const struct source_file *source, struct list *matches)
{
    const char *rule = member_text(printed, "ruleId");
    if (!rule)
        return false;
    struct extent whole = {0, source->text.size};
    struct match *match = allocate(sizeof *match);
    *match = (struct match){strtoul(rule, NULL, 10), extent_of(printed), json_object()};
    list_append(matches, match);
    bool fits = extent_holds(whole, match->extent);
    const char *name;
    const json_t *node;
    json_object_foreach (json_at(printed, "/metaVariables/single"), name, node) {
        struct extent extent = extent_of(node);
        fits = fits && extent_holds(whole, extent);
        json_object_set_new(match->captures, name,
                            json_pack("[I, I]", (json_int_t)extent.start, (json_int_t)extent.end));
    }
    return fits;
}

static int compare_matches(const void *one, const void *other)
{
    const struct match *a = *(struct match *const *)one, *b = *(struct match *const *)other;
    if (a->extent.start != b->extent.start)
        return a->extent.start < b->extent.start ? -1 : 1;
    if (a->extent.end != b->extent.end)
        return a->extent.end > b->extent.end ? -1 : 1;
    return (a->role > b->role) - (a->role < b->role);
}

static bool scan_one(const char *folder, const struct source_file *source, struct list *matches,
                     struct error *error)
{
    struct buffer output = {0};
    bool scanned = run_in(folder, source, &output, error);
    for (char *rest = output.data; scanned && rest && *rest;) {
        json_auto_t *printed = json_loads(strsep(&rest, "\n"), 0, NULL);
        scanned =
            add_match(printed, source, matches) ||
            error_set(error, "ast-grep printed something that is not a match in %s", source->name);
    }
    buffer_release(&output);
    if (matches->count > MOST_MATCHES)
        return error_set(
            error, "%s has more than the limit of %d statements, strings and places to mutate",
            source->name, MOST_MATCHES);
    if (matches->count)
        qsort(matches->items, matches->count, sizeof(void *), compare_matches);
    return scanned;
}

bool ast_grep_scan(const struct list *sources, const json_t *rules, struct list *matches,
                   struct error *error)
{
    char *folder = folder_make_scratch(error);
    if (!folder)
        return false;
    struct buffer rule_file = {0};
    rules_write(rules, ((const struct source_file *)sources->items[0])->language, &rule_file);
    bool scanned = write_in(folder, "rules.yml", buffer_text(&rule_file), error);
    for (size_t i = 0; scanned && i < sources->count; i++)
        scanned = scan_one(folder, sources->items[i], &matches[i], error);
    buffer_release(&rule_file);
    folder_remove(folder);
    free(folder);
    return scanned;
}

bool match_capture(const struct match *match, const char *name, struct extent *extent)
{
    const json_t *pair = name ? json_object_get(match->captures, name) : NULL;
    if (pair)
        *extent = (struct extent){(size_t)json_integer_value(json_array_get(pair, 0)),
                                  (size_t)json_integer_value(json_array_get(pair, 1))};
    return pair != NULL;
}

void match_free(void *match)
{
    json_decref(((struct match *)match)->captures);
    free(match);
}

bool extent_holds(struct extent outer, struct extent inner)
{
    return outer.start <= inner.start && inner.start <= inner.end && inner.end <= outer.end;
}
