#include "mutants/mutation.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"

#include <stdlib.h>

/* A copy that JSON can hold. The caller frees. */
static char *as_utf8(const char *text)
{
    json_t *string = json_from_text(text);
    char *valid = text_copy(json_string_value(string));
    json_decref(string);
    return valid;
}

struct mutation *mutation_new(enum mutant_kind kind, const char *target, uint64_t seed)
{
    struct mutation *mutation = allocate(sizeof *mutation);
    *mutation = (struct mutation){
        .kind = kind,
        .target = as_utf8(target),
        .seed = seed,
        .chosen = json_array(),
        .unmutated = json_object(),
        .never_red = json_array(),
    };
    return mutation;
}

void mutation_free(struct mutation *mutation)
{
    if (!mutation)
        return;
    mutants_release(&mutation->mutants);
    json_decref(mutation->chosen);
    json_decref(mutation->unmutated);
    json_decref(mutation->never_red);
    json_decref(mutation->expectations_never_red);
    free(mutation->problem);
    free(mutation->writes);
    free(mutation->target);
    free(mutation);
}

void mutation_set_problem(struct mutation *mutation, const char *text)
{
    free(mutation->problem);
    mutation->problem = as_utf8(text);
}

bool mutation_cut_off(const struct mutation *mutation, const char *id)
{
    list_foreach (const struct mutant, mutant, &mutation->mutants) {
        if (json_object_get(mutant->results, id))
            continue;
        const char *other;
        const json_t *result;
        json_object_foreach (mutant->results, other, result)
            if (member_flag(result, "stopped_run"))
                return true;
    }
    return false;
}

struct score mutation_score(const struct mutation *mutation)
{
    struct score score = {0};
    list_foreach (const struct mutant, mutant, &mutation->mutants) {
        score.with_status[mutant->status]++;
        score.detected += mutant_counts_as(mutant) == COUNTS_DETECTED;
        score.missed += mutant_counts_as(mutant) == COUNTS_MISSED;
        score.undecided += mutant_counts_as(mutant) == COUNTS_UNDECIDED;
        score.stale += mutant->stale;
    }
    return score;
}
