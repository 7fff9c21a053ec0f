#include "mutants/ranking.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "mutants/catalogue.h"
#include "mutants/verdict.h"

/* In trials. A fault may need the subject's steps mapped first, and a new instance after. */
enum { COST_OF_MAPPING = 10, COST_OF_FAULT = 3 };

/* How much likelier a test is to kill if it kills a named mutant in the function, and again if in
 * the statement. */
enum { ODDS_OF_NAMED_KILLER = 3 };

static json_int_t cost_of(const json_t *result)
{
    json_int_t faults = member_integer(result, "landed");
    return 1 + member_integer(result, "trials") + faults * COST_OF_FAULT +
           (faults ? COST_OF_MAPPING : 0);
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

static bool kills_named_within(const struct evidence *evidence, const struct c_source *source,
                               struct lines lines, const char *id)
{
    list_foreach (const struct mutant, mutant, evidence->named) {
        const json_t *edit = json_at(mutant->facts, "/edits/0");
        if (json_has_text(json_object_get(mutant->facts, "killed_by"), id) &&
            member_is(edit, "file", source->name) &&
            json_integer_value(json_at(edit, "/location/start/line")) <= lines.last &&
            json_integer_value(json_at(edit, "/location/end/line")) >= lines.first)
            return true;
    }
    return false;
}

/* Its cost times the odds against it. A way through the function that few tests take is what those
 * tests are about. */
static json_int_t rank_of(const struct evidence *evidence, const struct generated *mutant,
                          const char *id)
{
    const struct c_source *source = mutant->source;
    size_t rivals = coverage_rarest(evidence->coverage, source->path, function_of(mutant), id);
    json_int_t odds = (json_int_t)(rivals ? rivals : 2 * json_object_size(evidence->unmutated));
    if (!kills_named_within(evidence, source, function_of(mutant), id))
        odds *= ODDS_OF_NAMED_KILLER;
    if (!kills_named_within(evidence, source, statement_of(mutant), id))
        odds *= ODDS_OF_NAMED_KILLER;
    return text_is(id, "control") ? 0 : odds * cost_of(json_object_get(evidence->unmutated, id));
}

static void insert_ranked(json_t *ids, json_t *ranks, const char *id, json_int_t rank)
{
    size_t at = json_array_size(ids);
    while (at && member_integer(ranks, json_string_value(json_array_get(ids, at - 1))) > rank)
        at--;
    json_array_insert_new(ids, at, json_string(id));
    json_object_set_new(ranks, id, json_integer(rank));
}

json_t *ranking_find_reaching(const struct coverage *coverage, const struct generated *mutant)
{
    const char *path = mutant->source->path;
    json_t *reaching = coverage_within(coverage, path, statement_of(mutant));
    return reaching ? reaching : coverage_within(coverage, path, function_of(mutant));
}

json_t *ranking_choose(const struct evidence *evidence, const struct generated *mutant)
{
    json_t *reaching = ranking_find_reaching(evidence->coverage, mutant);
    /* `control` is credited with the server's start, which every scenario builds on. */
    bool is_common = json_has_text(reaching, "control");
    json_t *ids = json_array();
    json_t *ranks = json_object();
    const char *id;
    const json_t *result;
    json_object_foreach ((json_t *)evidence->unmutated, id, result)
        if (verdict_of(result) == VERDICT_PASS && (is_common || json_has_text(reaching, id)))
            insert_ranked(ids, ranks, id, rank_of(evidence, mutant, id));
    json_decref(ranks);
    json_decref(reaching);
    return ids;
}

void ranking_keep_cheap(const struct evidence *evidence, json_t *ids)
{
    for (size_t at = json_array_size(ids); at--;) {
        const char *id = json_string_value(json_array_get(ids, at));
        if (member_integer(json_object_get(evidence->unmutated, id), "landed"))
            json_array_remove(ids, at);
    }
}
