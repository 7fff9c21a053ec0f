#include "runner/check/threshold.h"

#include "harness/base/json.h"
#include "harness/base/text.h"
#include "harness/diagnosis/catalogue.h"

static void list_ids(struct buffer *text, const char *heading, const struct list *grades)
{
    list_foreach (const struct grade, grade, grades)
        buffer_printf(text, "%s%s", grade_at ? ", " : heading, grade->id);
}

static bool refuse(const char *word, struct error *error)
{
    struct buffer known = {0};
    list_ids(&known, "\n  severities: ", severity_list());
    list_ids(&known, "\n  likelihoods: ", likelihood_list());
    error_set(error, "idemrig: --fail-on takes a severity, a likelihood or one of each, not `%s`%s",
              word, buffer_text(&known));
    buffer_release(&known);
    return false;
}

bool threshold_read(const struct list *words, struct threshold *threshold, struct error *error)
{
    *threshold = (struct threshold){0};
    list_foreach (const char, word, words) {
        const char **slot = grade_find(severity_list(), word)     ? &threshold->severity
                            : grade_find(likelihood_list(), word) ? &threshold->likelihood
                                                                  : NULL;
        if (!slot || *slot)
            return refuse(word, error);
        *slot = word;
    }
    return true;
}

static bool is_below(const struct list *grades, const char *id, const char *limit)
{
    return limit && grade_rank(grades, id) > grade_rank(grades, limit);
}

static json_t *excuse(const struct threshold *threshold, const json_t *finding)
{
    if (is_below(severity_list(), member_text(finding, "severity"), threshold->severity))
        return json_sprintf("milder than --fail-on %s", threshold->severity);
    if (is_below(likelihood_list(), member_text(finding, "likelihood"), threshold->likelihood))
        return json_sprintf("rarer than --fail-on %s", threshold->likelihood);
    return NULL;
}

void threshold_apply(const struct threshold *threshold, json_t *result)
{
    size_t i, j;
    json_t *scenario, *finding;
    json_array_foreach (json_object_get(result, "scenarios"), i, scenario)
        json_array_foreach (json_object_get(scenario, "findings"), j, finding)
            if (!member_text(finding, "known"))
                json_object_set_new(finding, "known", excuse(threshold, finding));
}
