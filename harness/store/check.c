/* The store scenarios against a store that is linked in. */
#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/input/builtin.h"
#include "harness/input/document.h"
#include "harness/store/play.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#define FOLDER "scenarios/store/"

/* The files as typed, each with its "id". They were checked when `idemrig` itself loaded them. */
static json_t *scenarios;

static json_t *parse(const struct builtin *file)
{
    struct error error;
    struct document *document = must(document_parse(file->path, file->text, file->size, &error));
    json_t *scenario = json_incref(document_root(document));
    const char *name = file->path + strlen(FOLDER);
    json_object_set_new(scenario, "id", json_stringn(name, strcspn(name, ".")));
    document_free(document);
    return scenario;
}

static void load(void)
{
    scenarios = json_array();
    for (const struct builtin *file = builtins; file->path; file++)
        if (text_starts(file->path, FOLDER))
            json_array_append_new(scenarios, parse(file));
}

static const json_t *all_scenarios(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    return scenarios;
}

size_t idemrig_scenario_count(void)
{
    return json_array_size(all_scenarios());
}

const char *idemrig_scenario_id(size_t index)
{
    return member_text(json_array_get(all_scenarios(), index), "id");
}

static void print_timeline(FILE *report, const json_t *timeline)
{
    size_t i;
    json_t *line;
    json_array_foreach (timeline, i, line) {
        fprintf(report, "  %-2s %-*s", member_text_or(line, "actor", ""),
                member_text(line, "answer") ? 44 : 0, member_text(line, "text"));
        if (member_text(line, "answer"))
            fprintf(report, "  %s", member_text(line, "answer"));
        if (member_text(line, "note"))
            fprintf(report, "  <- %s", member_text(line, "note"));
        fputc('\n', report);
    }
}

static enum idemrig_verdict judge(const struct journal *journal, const json_t *scenario,
                                  FILE *report)
{
    const char *id = member_text(scenario, "id");
    const json_t *finding = json_array_get(journal->findings, 0);
    if (finding) {
        fprintf(report, "FAIL  %s   %s: %s\n", id, member_text(finding, "rule"),
                member_text(finding, "message"));
        print_timeline(report, journal->timeline);
        fprintf(report, "  fix:  %s\n", member_text(scenario, "fix"));
        return IDEMRIG_FAIL;
    }
    if (remark_is_doubt(&journal->remark)) {
        fprintf(report, "inconclusive  %s   %s\n", id, journal->remark.reason.text);
        print_timeline(report, journal->timeline);
        return IDEMRIG_INCONCLUSIVE;
    }
    if (journal->remark.code)
        fprintf(report, "skip  %s   %s\n", id, journal->remark.reason.text);
    return journal->remark.code ? IDEMRIG_SKIP : IDEMRIG_PASS;
}

static enum idemrig_verdict check_case(const struct idemrig_subject *subject,
                                       const json_t *scenario, const json_t *block, FILE *report)
{
    uint64_t salt;
    struct journal journal;
    arc4random_buf(&salt, sizeof salt);
    journal_init(&journal);
    store_play_steps(subject, json_object_get(block, "steps"), salt, &journal);
    enum idemrig_verdict verdict = judge(&journal, scenario, report);
    journal_release(&journal);
    return verdict;
}

static enum idemrig_verdict check_scenario(const struct idemrig_subject *subject,
                                           const json_t *scenario, FILE *report)
{
    const json_t *cases = json_object_get(scenario, "cases");
    if (!cases)
        return check_case(subject, scenario, scenario, report);
    enum idemrig_verdict overall = IDEMRIG_SKIP;
    for (size_t i = 0; i < json_array_size(cases); i++) {
        enum idemrig_verdict verdict =
            check_case(subject, scenario, json_array_get(cases, i), report);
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
    const json_t *scenario = json_find_where(all_scenarios(), "id", id);
    if (scenario)
        return check_scenario(subject, scenario, report);
    fprintf(report, "inconclusive  %s   there is no such store scenario\n", id);
    return IDEMRIG_INCONCLUSIVE;
}
