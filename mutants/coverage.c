#include "mutants/coverage.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "mutants/catalogue.h"
#include "mutants/tool.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* In trials. A fault needs the subject's steps mapped first, and often a new instance after. */
enum { COST_OF_MAPPING = 30, COST_OF_FAULT = 3 };

/* How much likelier a test is to kill for each sign that it has to do with the mutant. */
enum { ODDS_PER_SIGN = 6 };

struct lines {
    long first, last;
};

bool coverage_snapshot(const char *counters, const char *snapshot, struct error *error)
{
    return tool_run("/", (const char *[]){"cp", "-R", "--", counters, snapshot, NULL}, NULL, error);
}

/* The member, made by `make` if it is missing. */
static json_t *member_made(json_t *object, const char *name, json_t *(*make)(void))
{
    if (!json_object_get(object, name))
        json_object_set_new_nocheck(object, name, make());
    return json_object_get(object, name);
}

/* A file may be compiled into several programs, so its counts are summed. */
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
    json_t *lines = member_made(counts, real + strlen(copy), json_object);
    size_t index;
    const json_t *line;
    json_array_foreach (json_object_get(file, "lines"), index, line) {
        char *key = text_format("%lld", member_integer(line, "line_number"));
        json_object_set_new(
            lines, key, json_integer(member_integer(lines, key) + member_integer(line, "count")));
        free(key);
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

static void credit(struct coverage *coverage, json_t *counts, const json_t *ids)
{
    const char *path, *line;
    json_t *lines, *count;
    json_object_foreach (counts, path, lines) {
        json_object_foreach (lines, line, count) {
            json_t *tests =
                member_made(member_made(coverage->tests, path, json_object), line, json_array);
            if (json_integer_value(count) !=
                member_integer(json_object_get(coverage->counts, path), line))
                json_array_extend(tests, (json_t *)ids);
        }
    }
}

bool coverage_add(struct coverage *coverage, const char *snapshot, const json_t *ids,
                  struct error *error)
{
    struct buffer output = {0};
    const char *command[] = {"sh", "harvest.sh", snapshot, coverage->copy, NULL};
    bool harvested = tool_run(coverage->tools, command, &output, error) ||
                     error_set(error, "cannot measure coverage: %s", error->text);
    json_t *counts = read_counts(coverage->copy, output.data);
    if (!coverage->tests)
        coverage->tests = json_object();
    credit(coverage, counts, ids);
    json_decref(coverage->counts);
    coverage->counts = counts;
    buffer_release(&output);
    return harvested;
}

void coverage_release(struct coverage *coverage)
{
    json_decref(coverage->counts);
    json_decref(coverage->tests);
}

/* NULL if gcov knows none of the lines. */
static json_t *tests_running(const json_t *file, struct lines lines)
{
    json_t *ids = NULL;
    for (long line = lines.first; line <= lines.last; line++) {
        char *key = text_format("%ld", line);
        json_t *tests = json_object_get(file, key);
        if (tests && !ids)
            ids = json_array();
        json_array_extend(ids, tests);
        free(key);
    }
    return ids;
}

static bool kills_within(const char *id, const struct c_source *source, struct lines lines,
                         const struct list *named)
{
    list_foreach (const struct mutant, mutant, named) {
        const json_t *edit = json_at(mutant->facts, "/edits/0");
        if (member_is(edit, "file", source->name) &&
            json_integer_value(json_at(edit, "/location/start/line")) <= lines.last &&
            json_integer_value(json_at(edit, "/location/end/line")) >= lines.first &&
            json_has_text(json_object_get(mutant->facts, "killed_by"), id))
            return true;
    }
    return false;
}

/* Counted and not timed, so that every shard and every run picks the same killer. */
static json_int_t cost_of(const json_t *result)
{
    json_int_t faults = member_integer(result, "landed");
    return 1 + member_integer(result, "trials") + faults * COST_OF_FAULT +
           (faults ? COST_OF_MAPPING : 0);
}

static void insert_ranked(json_t *ids, json_t *ranks, const char *id, json_int_t rank)
{
    size_t at = json_array_size(ids);
    while (at && member_integer(ranks, json_string_value(json_array_get(ids, at - 1))) > rank)
        at--;
    json_array_insert_new(ids, at, json_string(id));
    json_object_set_new(ranks, id, json_integer(rank));
}

json_t *coverage_choose(const struct coverage *coverage, const struct generated *mutant,
                        const json_t *baseline, const struct list *named)
{
    const json_t *file = json_object_get(coverage->tests, mutant->source->path);
    struct lines statement = {generated_line(mutant, mutant->site, "from"),
                              generated_line(mutant, mutant->site, "to")};
    struct lines function = {generated_line(mutant, mutant->function, "start") - 1,
                             generated_line(mutant, mutant->function, "end")};
    json_t *reaching = tests_running(file, statement);
    if (!reaching)
        reaching = tests_running(file, function);
    /* `control` is credited with the server's start, which every scenario builds on. */
    bool is_common = json_has_text(reaching, "control");
    json_t *ids = json_array();
    json_t *ranks = json_object();
    const char *id;
    const json_t *result;
    json_object_foreach ((json_t *)baseline, id, result) {
        bool reaches = json_has_text(reaching, id);
        if (!member_is(result, "verdict", "pass") || !(reaches || is_common))
            continue;
        json_int_t rank = cost_of(result) * (reaches ? 1 : ODDS_PER_SIGN);
        rank *= kills_within(id, mutant->source, function, named) ? 1 : ODDS_PER_SIGN;
        rank *= kills_within(id, mutant->source, statement, named) ? 1 : ODDS_PER_SIGN;
        insert_ranked(ids, ranks, id, text_is(id, "control") ? 0 : rank);
    }
    json_decref(ranks);
    json_decref(reaching);
    return ids;
}
