#include "mutants/ranking.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "mutants/catalogue.h"

#include <stdint.h>

/* In trials. A fault needs the subject's steps mapped first, and often a new instance after. */
enum { COST_OF_MAPPING = 30, COST_OF_FAULT = 3 };

/* How much likelier a test is to kill for each sign that it has to do with the mutant. */
enum { ODDS_PER_SIGN = 6 };

/* A place that no more than one test in this many runs is what those tests are about. */
enum { RARE = 4 };

static json_int_t cost_of(const json_t *result)
{
    json_int_t faults = member_integer(result, "landed");
    return 1 + member_integer(result, "trials") + faults * COST_OF_FAULT +
           (faults ? COST_OF_MAPPING : 0);
}

static json_t *named_killers_within(const struct evidence *evidence, const struct c_source *source,
                                    struct lines lines)
{
    json_t *ids = json_array();
    list_foreach (const struct mutant, mutant, evidence->named) {
        const json_t *edit = json_at(mutant->facts, "/edits/0");
        if (member_is(edit, "file", source->name) &&
            json_integer_value(json_at(edit, "/location/start/line")) <= lines.last &&
            json_integer_value(json_at(edit, "/location/end/line")) >= lines.first)
            json_array_extend(ids, json_object_get(mutant->facts, "killed_by"));
    }
    return ids;
}

/* Each sign is an array of the ids that show it. */
static void add_signs(json_t *signs, const struct evidence *evidence, const struct c_source *source,
                      struct lines lines)
{
    size_t few = json_object_size(evidence->baseline) / RARE;
    json_array_append_new(signs, named_killers_within(evidence, source, lines));
    json_array_append_new(signs, coverage_within(evidence->coverage, source->path, lines, few));
}

static json_int_t rank_of(const char *id, const json_t *result, const json_t *signs)
{
    json_int_t rank = text_is(id, "control") ? 0 : cost_of(result);
    for (size_t i = 0; i < json_array_size(signs); i++)
        rank *= json_has_text(json_array_get(signs, i), id) ? 1 : ODDS_PER_SIGN;
    return rank;
}

static void insert_ranked(json_t *ids, json_t *ranks, const char *id, json_int_t rank)
{
    size_t at = json_array_size(ids);
    while (at && member_integer(ranks, json_string_value(json_array_get(ids, at - 1))) > rank)
        at--;
    json_array_insert_new(ids, at, json_string(id));
    json_object_set_new(ranks, id, json_integer(rank));
}

static struct lines statement_of(const struct generated *mutant)
{
    return (struct lines){generated_line(mutant, mutant->site, "from"),
                          generated_line(mutant, mutant->site, "to")};
}

static struct lines function_of(const struct generated *mutant)
{
    return (struct lines){generated_line(mutant, mutant->function, "start") - 1,
                          generated_line(mutant, mutant->function, "end")};
}

json_t *ranking_find_reaching(const struct coverage *coverage, const struct generated *mutant)
{
    const char *path = mutant->source->path;
    json_t *reaching = coverage_within(coverage, path, statement_of(mutant), SIZE_MAX);
    return reaching ? reaching : coverage_within(coverage, path, function_of(mutant), SIZE_MAX);
}

json_t *ranking_choose(const struct evidence *evidence, const struct generated *mutant)
{
    json_t *reaching = ranking_find_reaching(evidence->coverage, mutant);
    json_t *signs = json_array();
    json_array_append(signs, reaching);
    add_signs(signs, evidence, mutant->source, statement_of(mutant));
    add_signs(signs, evidence, mutant->source, function_of(mutant));

    /* `control` is credited with the server's start, which every scenario builds on. */
    bool is_common = json_has_text(reaching, "control");
    json_t *ids = json_array();
    json_t *ranks = json_object();
    const char *id;
    const json_t *result;
    json_object_foreach ((json_t *)evidence->baseline, id, result)
        if (member_is(result, "verdict", "pass") && (is_common || json_has_text(reaching, id)))
            insert_ranked(ids, ranks, id, rank_of(id, result, signs));
    json_decref(ranks);
    json_decref(signs);
    json_decref(reaching);
    return ids;
}

void ranking_keep_cheap(const struct evidence *evidence, json_t *ids)
{
    for (size_t at = json_array_size(ids); at--;) {
        const char *id = json_string_value(json_array_get(ids, at));
        if (member_integer(json_object_get(evidence->baseline, id), "landed"))
            json_array_remove(ids, at);
    }
}
