/* Runs the store scenarios on a store that is linked in. The header is idemrig/check.h. */
#include "harness/base/json.h"
#include "harness/base/list.h"
#include "harness/base/memory.h"
#include "harness/base/record.h"
#include "harness/base/rng.h"
#include "harness/input/builtin.h"
#include "harness/input/document.h"
#include "harness/store/play.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#define FOLDER "scenarios/store/"

struct scenario {
    char *id;
    const char *fix;
    const json_t *cases; /* or NULL, and then it has `steps` of its own */
    const json_t *steps;
};

static const struct field scenario_fields[] = {
    FIELD(struct scenario, fix),
    FIELD(struct scenario, cases),
    FIELD(struct scenario, steps),
    {0},
};

/* They last as long as the process. Their files are not checked here: `idemrig` does that. */
static struct list scenarios;
static json_t *files; /* owns the values that the scenarios point to */

static void add_scenario(const struct builtin *file)
{
    struct error error;
    struct document *document = must(document_parse(file->path, file->text, file->size, &error));
    struct scenario *scenario = allocate(sizeof *scenario);
    const char *name = file->path + strlen(FOLDER);
    scenario->id = text_format("%.*s", (int)strcspn(name, "."), name);
    record_read(scenario_fields, document_root(document), scenario);
    list_append(&scenarios, scenario);
    json_array_append(files, document_root(document));
    document_free(document);
}

static void load(void)
{
    files = json_array();
    for (const struct builtin *file = builtins; file->path; file++)
        if (text_starts(file->path, FOLDER))
            add_scenario(file);
}

static const struct list *all_scenarios(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    return &scenarios;
}

size_t idemrig_scenario_count(void)
{
    return all_scenarios()->count;
}

const char *idemrig_scenario_id(size_t index)
{
    if (index >= idemrig_scenario_count())
        return NULL;
    const struct scenario *scenario = all_scenarios()->items[index];
    return scenario->id;
}

static void print_timeline(FILE *report, const struct timeline *timeline)
{
    list_foreach (struct event, event, &timeline->events) {
        const char *actor = event->columns[COLUMN_ACTOR];
        const char *answer = event->columns[COLUMN_ANSWER];
        fprintf(report, "  %-2s %-*s", actor ? actor : "", answer ? 44 : 0,
                event->columns[COLUMN_TEXT]);
        if (answer)
            fprintf(report, "  %s", answer);
        if (event->columns[COLUMN_NOTE])
            fprintf(report, "  <- %s", event->columns[COLUMN_NOTE]);
        fputc('\n', report);
    }
}

static enum idemrig_verdict judge(const struct journal *journal, const struct scenario *scenario,
                                  FILE *report)
{
    const char *id = scenario->id;
    if (journal->findings.count) {
        const struct journal_finding *finding = journal->findings.items[0];
        fprintf(report, "FAIL  %s   %s: %s\n", id, rule_name(finding->rule), finding->message);
        print_timeline(report, &journal->timeline);
        fprintf(report, "  fix:  %s\n", scenario->fix);
        return IDEMRIG_FAIL;
    }
    if (remark_is_doubt(&journal->remark)) {
        fprintf(report, "inconclusive  %s   %s\n", id, journal->remark.reason.text);
        print_timeline(report, &journal->timeline);
        return IDEMRIG_INCONCLUSIVE;
    }
    if (journal->remark.code)
        fprintf(report, "skip  %s   %s\n", id, journal->remark.reason.text);
    return journal->remark.code ? IDEMRIG_SKIP : IDEMRIG_PASS;
}

static enum idemrig_verdict check_case(const struct idemrig_subject *subject,
                                       const struct scenario *scenario, const json_t *lines,
                                       FILE *report)
{
    uint64_t salt = (uint64_t)rng_roll_unseeded() << 32 | rng_roll_unseeded();
    struct journal journal;
    journal_init(&journal);
    store_play_case(subject, lines, salt, &journal);
    enum idemrig_verdict verdict = judge(&journal, scenario, report);
    journal_release(&journal);
    return verdict;
}

static enum idemrig_verdict check_scenario(const struct idemrig_subject *subject,
                                           const struct scenario *scenario, FILE *report)
{
    const json_t *cases = scenario->cases;
    if (!cases)
        return check_case(subject, scenario, scenario->steps, report);
    enum idemrig_verdict overall = IDEMRIG_SKIP;
    for (size_t i = 0; i < json_array_size(cases); i++) {
        enum idemrig_verdict verdict = check_case(
            subject, scenario, json_object_get(json_array_get(cases, i), "steps"), report);
        if (verdict == IDEMRIG_FAIL || verdict == IDEMRIG_INCONCLUSIVE)
            return verdict;
        if (verdict == IDEMRIG_PASS)
            overall = verdict;
    }
    return overall;
}

enum idemrig_verdict idemrig_check(const struct idemrig_subject *subject, const char *id,
                                   FILE *report)
{
    list_foreach (struct scenario, scenario, all_scenarios())
        if (text_is(scenario->id, id))
            return check_scenario(subject, scenario, report);
    fprintf(report, "inconclusive  %s   there is no such store scenario\n", id);
    return IDEMRIG_INCONCLUSIVE;
}
