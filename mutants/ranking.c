#include "mutants/ranking.h"

#include "harness/base/json.h"
#include "harness/judge/verdict.h"

/*
 * Costs are counted in trials. A test with faults costs more: the steps of a write may have to be
 * mapped first, and each fault may need a new instance afterwards.
 */
enum { COST_OF_MAPPING = 10, COST_OF_FAULT = 3 };

/* A crowd is one trial with thousands of writes, and comes last whatever its odds. */
enum { COST_OF_CROWD = 1000000 };

/*
 * A test that kills a named mutant in the same function is taken to be this many times likelier to
 * kill. The factor applies again if that mutant is in the same statement. Generated mutants that it
 * has detected count likewise, and once more if one has the same operator.
 */
enum { ODDS_OF_KILLER = 3 };

static json_int_t cost_of(const json_t *result)
{
    json_int_t faults = member_integer(result, "landed");
    return 1 + member_integer(result, "trials") + faults * COST_OF_FAULT +
           (faults ? COST_OF_MAPPING : 0);
}

static struct lines statement_of(const struct site *site)
{
    const struct buffer *text = &site->source->text;
    return (struct lines){edit_line_at(text, site->statement_start),
                          edit_line_at(text, site->statement_end)};
}

/* gcov counts the calls of a function on the line of its name, which may be above the body. */
static struct lines function_of(const struct site *site)
{
    const struct buffer *text = &site->source->text;
    return (struct lines){edit_line_at(text, site->function->start) - 1,
                          edit_line_at(text, site->function->end)};
}

static bool kills(const struct mutant *mutant, const char *id)
{
    return json_has_text(mutant->killed_by, id) || json_has_text(mutant->detected_by, id);
}

static bool kills_within(const struct list *mutants, const struct source_file *source,
                         struct lines lines, const char *id)
{
    list_foreach (const struct mutant, mutant, mutants) {
        const struct edit *edit = mutant_first_edit(mutant);
        if (kills(mutant, id) && text_is(edit->file, source->name) &&
            edit->start.line <= lines.last && edit->end.line >= lines.first)
            return true;
    }
    return false;
}

static bool kills_same_operator(const struct list *mutants, const struct site *site, const char *id)
{
    list_foreach (const struct mutant, mutant, mutants)
        if (kills(mutant, id) && text_is(mutant->operator_name, site->mutant->operator_name))
            return true;
    return false;
}

/* How much the odds against the test grow, for its having killed none of `mutants` nearby. */
static json_int_t doubt_from(const struct list *mutants, const struct site *site, const char *id)
{
    return (kills_within(mutants, site->source, function_of(site), id) ? 1 : ODDS_OF_KILLER) *
           (kills_within(mutants, site->source, statement_of(site), id) ? 1 : ODDS_OF_KILLER);
}

/*
 * A test's rank is its cost times the odds against it killing, and the lowest runs first. A test
 * that takes a branch which few other tests take is probably about that function, so its odds are
 * the number of tests that share its rarest branch.
 */
static json_int_t rank_of(const struct evidence *evidence, const struct site *site, const char *id)
{
    const struct source_file *source = site->source;
    size_t rivals = coverage_rarest(evidence->coverage, source->path, function_of(site), id);
    json_int_t odds = (json_int_t)(rivals ? rivals : 2 * json_object_size(evidence->unmutated));
    odds *= doubt_from(evidence->named, site, id);
    if (evidence->tried)
        odds *= doubt_from(evidence->tried, site, id) *
                (kills_same_operator(evidence->tried, site, id) ? 1 : ODDS_OF_KILLER);
    json_int_t cost = json_has_text(evidence->crowds, id)
                          ? COST_OF_CROWD
                          : cost_of(json_object_get(evidence->unmutated, id));
    return text_is(id, "control") ? 0 : odds * cost;
}

static void insert_ranked(json_t *ids, json_t *ranks, const char *id, json_int_t rank)
{
    size_t at = json_array_size(ids);
    while (at && member_integer(ranks, json_string_value(json_array_get(ids, at - 1))) > rank)
        at--;
    json_array_insert_new(ids, at, json_string(id));
    json_object_set_new(ranks, id, json_integer(rank));
}

json_t *ranking_find_reaching(const struct coverage *coverage, const struct site *site)
{
    const char *path = site->source->path;
    json_t *reaching = coverage_within(coverage, path, statement_of(site));
    return reaching ? reaching : coverage_within(coverage, path, function_of(site));
}

json_t *ranking_choose(const struct evidence *evidence, const struct site *site)
{
    json_t *reaching = ranking_find_reaching(evidence->coverage, site);
    /* A mutant in code that `control` runs, such as start-up, is tried against every scenario. */
    bool is_common = json_has_text(reaching, "control");
    json_t *ids = json_array();
    json_t *ranks = json_object();
    const char *id;
    const json_t *result;
    json_object_foreach ((json_t *)evidence->unmutated, id, result)
        if (verdict_of(result) == VERDICT_PASS && (is_common || json_has_text(reaching, id)))
            insert_ranked(ids, ranks, id, rank_of(evidence, site, id));
    json_decref(ranks);
    json_decref(reaching);
    return ids;
}

void ranking_keep_cheap(const struct evidence *evidence, json_t *ids)
{
    for (size_t at = json_array_size(ids); at--;) {
        const char *id = json_string_value(json_array_get(ids, at));
        if (member_integer(json_object_get(evidence->unmutated, id), "landed") ||
            json_has_text(evidence->crowds, id))
            json_array_remove(ids, at);
    }
}
