#include "mutants/coverage.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "mutants/tool.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* The member, made by `make` if it is missing. */
static json_t *member_made(json_t *object, const char *name, json_t *(*make)(void))
{
    if (!json_object_get(object, name))
        json_object_set_new_nocheck(object, name, make());
    return json_object_get(object, name);
}

/* A file may be compiled into several programs, so its counts are summed. Steals `place`. */
static void add_count(json_t *places, char *place, const json_t *counted)
{
    json_int_t sum = member_integer(places, place) + member_integer(counted, "count");
    json_object_set_new(places, place, json_integer(sum));
    free(place);
}

static void add_counts(json_t *counts, const char *copy, const json_t *report, const json_t *file)
{
    const char *name = member_text(file, "file");
    char real[PATH_MAX];
    char *path = text_format(
        "%s/%s", *name == '/' ? "" : member_text(report, "current_working_directory"), name);
    bool is_ours = realpath(path, real) && text_starts(real, copy);
    free(path);
    if (!is_ours)
        return;
    json_t *places = member_made(counts, real + strlen(copy), json_object);
    size_t i, j;
    const json_t *line, *branch;
    json_array_foreach (json_object_get(file, "lines"), i, line) {
        json_int_t number = member_integer(line, "line_number");
        add_count(places, text_format("%lld", number), line);
        json_array_foreach (json_object_get(line, "branches"), j, branch)
            add_count(places, text_format("%lld, branch %zu", number, j), branch);
    }
}

/* gcov prints one document a line. */
static json_t *read_counts(const char *copy, char *output)
{
    json_t *counts = json_object();
    for (char *line; (line = strsep(&output, "\n"));) {
        json_t *report = json_loads(line, 0, NULL);
        size_t index;
        const json_t *file;
        json_array_foreach (json_object_get(report, "files"), index, file)
            add_counts(counts, copy, report, file);
        json_decref(report);
    }
    return counts;
}

static json_t *tests_at(struct coverage *coverage, const char *path, const char *place)
{
    if (!coverage->tests)
        coverage->tests = json_object();
    return member_made(member_made(coverage->tests, path, json_object), place, json_array);
}

static void credit(struct coverage *coverage, json_t *counts, const json_t *ids)
{
    const char *path, *place;
    json_t *places, *count;
    json_object_foreach (counts, path, places) {
        json_object_foreach (places, place, count) {
            json_t *tests = tests_at(coverage, path, place);
            if (json_integer_value(count) !=
                member_integer(json_object_get(coverage->counts, path), place))
                json_array_extend(tests, (json_t *)ids);
        }
    }
}

bool coverage_add(struct coverage *coverage, const char *counters, const json_t *ids,
                  struct error *error)
{
    struct buffer output = {0};
    const char *command[] = {"sh", "harvest.sh", counters, coverage->copy, NULL};
    bool harvested = tool_run(coverage->tools, command, &output, error) ||
                     error_set(error, "cannot measure coverage: %s", error->text);
    json_t *counts = read_counts(coverage->copy, output.data);
    credit(coverage, counts, ids);
    json_decref(coverage->counts);
    coverage->counts = counts;
    buffer_release(&output);
    return harvested;
}

void coverage_credit(struct coverage *coverage, const char *path, const char *place,
                     const json_t *ids)
{
    json_array_extend(tests_at(coverage, path, place), (json_t *)ids);
}

void coverage_merge(struct coverage *coverage, const json_t *tests)
{
    const char *path, *place;
    json_t *places, *ids;
    json_object_foreach ((json_t *)tests, path, places)
        json_object_foreach (places, place, ids)
            coverage_credit(coverage, path, place, ids);
}

void coverage_release(struct coverage *coverage)
{
    json_decref(coverage->counts);
    json_decref(coverage->tests);
}

static bool lies_within(const char *place, struct lines lines)
{
    long line = strtol(place, NULL, 10);
    return line >= lines.first && line <= lines.last;
}

json_t *coverage_within(const struct coverage *coverage, const char *path, struct lines lines)
{
    json_t *ids = NULL;
    const char *place;
    json_t *tests;
    json_object_foreach (json_object_get(coverage->tests, path), place, tests) {
        if (lies_within(place, lines)) {
            ids = ids ? ids : json_array();
            json_array_extend(ids, tests);
        }
    }
    return ids;
}

size_t coverage_rarest(const struct coverage *coverage, const char *path, struct lines lines,
                       const char *id)
{
    size_t fewest = 0;
    const char *place;
    json_t *tests;
    json_object_foreach (json_object_get(coverage->tests, path), place, tests)
        if (lies_within(place, lines) && (!fewest || json_array_size(tests) < fewest) &&
            json_has_text(tests, id))
            fewest = json_array_size(tests);
    return fewest;
}
