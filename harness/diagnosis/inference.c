#include "harness/diagnosis/inference.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/diagnosis/catalogue.h"
#include "harness/judge/evidence.h"
#include "harness/judge/habits.h"

#include <stdlib.h>

struct clue {
    json_t *finding;
    json_t *words; /* all that a pattern may ask about it */
};

json_t *inference_habits(const json_t *scenarios)
{
    json_t *habits = json_object();
    for (size_t i = 0; i < json_array_size(scenarios); i++)
        habits_merge(&habits, json_object_get(json_array_get(scenarios, i), "habits"));
    return habits;
}

static struct list gather_clues(const json_t *scenarios)
{
    struct list clues = {0};
    json_auto_t *habits = inference_habits(scenarios);
    size_t i, j;
    json_t *scenario, *finding;
    json_array_foreach (scenarios, i, scenario) {
        json_array_foreach (json_object_get(scenario, "findings"), j, finding) {
            struct clue *clue = allocate(sizeof *clue);
            *clue = (struct clue){finding, json_deep_copy(habits)};
            habits_merge(&clue->words, json_object_get(finding, "evidence"));
            words_add(clue->words, "rule", member_text(finding, "rule"));
            json_object_del(finding, "cause");
            list_append(&clues, clue);
        }
    }
    return clues;
}

static void clue_free(void *item)
{
    json_decref(((struct clue *)item)->words);
    free(item);
}

/* What is grave counts, and what is rare: a crash in a race needs the crash. */
static void grade_clue(const struct clue *clue)
{
    const struct grade *severity = NULL, *likelihood = NULL;
    list_foreach (const struct grade, grade, severity_list())
        severity = !severity && patterns_fit(grade->of, clue->words) ? grade : severity;
    list_foreach (const struct grade, grade, likelihood_list())
        likelihood = patterns_fit(grade->of, clue->words) ? grade : likelihood;
    json_object_update_new(clue->finding,
                           json_pack("{ss*ss*}", "severity", severity ? severity->id : NULL,
                                     "likelihood", likelihood ? likelihood->id : NULL));
}

static bool is_open(const struct clue *clue)
{
    return !member_text(clue->finding, "cause");
}

static bool is_established(const struct cause *cause, const struct list *clues,
                           const json_t *unheard)
{
    list_foreach (const struct clue, clue, clues)
        if (is_open(clue) && patterns_fit(cause->shown_by, clue->words) &&
            !patterns_fit(unheard, clue->words))
            return true;
    return false;
}

/*
 * A basic cause takes what it explains out of play, so that no lesser one is read into that. Clues
 * that fit `unheard` can be explained, but establish nothing.
 */
static void assign_causes(const struct list *clues, const json_t *unheard)
{
    list_foreach (const struct cause, cause, cause_list()) {
        if (!is_established(cause, clues, unheard))
            continue;
        list_foreach (const struct clue, clue, clues)
            if (is_open(clue) && (patterns_fit(cause->shown_by, clue->words) ||
                                  patterns_fit(cause->explains, clue->words)))
                json_object_set_new(clue->finding, "cause", json_string(cause->id));
    }
}

void inference_label(const json_t *scenarios)
{
    struct list clues = gather_clues(scenarios);
    list_foreach (const struct clue, clue, &clues)
        grade_clue(clue);
    assign_causes(&clues, intricate_patterns());
    assign_causes(&clues, NULL);
    list_release(&clues, clue_free);
}

static int compare_grades(const struct list *grades, const char *member, const json_t *one,
                          const json_t *other)
{
    return (int)grade_rank(grades, member_text(one, member)) -
           (int)grade_rank(grades, member_text(other, member));
}

int inference_compare_severity(const json_t *one, const json_t *other)
{
    return compare_grades(severity_list(), "severity", one, other);
}

int inference_compare(const json_t *one, const json_t *other)
{
    int by_severity = inference_compare_severity(one, other);
    return by_severity ? by_severity : compare_grades(likelihood_list(), "likelihood", one, other);
}
