#include "reports/check_page.h"

#include "harness/base/json.h"
#include "harness/judge/verdict.h"
#include "reports/causes.h"
#include "reports/diagrams.h"
#include "reports/finding.h"
#include "reports/markup.h"
#include "reports/sequence.h"
#include "reports/standing.h"
#include "reports/writes.h"

#include <stdlib.h>

static void add_summary(struct buffer *page, const json_t *result)
{
    const json_t *stale = json_at(result, "/baseline/stale");
    enum standing worst = standing_count(result, STANDING_FAIL) || json_array_size(stale)
                              ? STANDING_FAIL
                              : STANDING_PASS;
    size_t index;
    const json_t *item;
    json_array_foreach (json_object_get(result, "scenarios"), index, item)
        if (worst == STANDING_PASS && scenario_is_undecided(item))
            worst = STANDING_INCONCLUSIVE;
    char *tally = standing_tally(result);
    markup_add(page, "<p class=\"tally %s\">%s</p>\n<p class=\"skip\">Profile %s, seed %lld</p>\n",
               standing_words[worst].name, tally, member_text(result, "profile"),
               member_integer(result, "seed"));
    free(tally);
    if (member_text(result, "problem"))
        markup_add(page, "<h2>Nothing could be checked</h2>\n<pre>%s</pre>\n",
                   member_text(result, "problem"));
    json_auto_t *unused = result_unused(result);
    json_array_foreach (unused, index, item)
        markup_add(page, "<p><b>Unused:</b> %s: " UNUSED_MEANING ".</p>\n",
                   json_string_value(item));
    json_array_foreach (stale, index, item) {
        char *name = finding_name(item);
        markup_add(page, "<p><b class=\"fail\">Stale in the baseline:</b> %s, %s: %s.</p>\n",
                   scenario_label(item), name, member_text(item, "why"));
        free(name);
    }
}

static void add_writes(struct buffer *page, const json_t *result)
{
    json_auto_t *rows = writes_table(result);
    markup_add(page,
               "<details><summary>Writes</summary>\n<div class=\"scroll\" tabindex=\"0\"><table>");
    size_t i, j;
    const json_t *row, *cell;
    json_array_foreach (rows, i, row) {
        bool has_failed = text_is(json_string_value(json_array_get(row, 1)), "FAIL");
        markup_add(page, "\n<tr class=\"%s\">", has_failed ? "fail" : "");
        json_array_foreach (row, j, cell)
            markup_add(page, "<%s>%s", i ? "td" : "th", json_string_value(cell));
    }
    markup_add(page, "\n</table></div></details>\n");
}

static void add_verdict(struct buffer *page, const json_t *scenario)
{
    const struct standing_words *words = &standing_words[standing_of(scenario)];
    const char *id = scenario_label(scenario);
    markup_add(page, "<tr><td class=\"%s\"><b>%s</b><td class=\"id\">", words->name, words->label);
    if (verdict_of(scenario) == VERDICT_FAIL)
        markup_add(page, "<a href=\"#scenario-%s\">%s</a>", id, id);
    else
        markup_add(page, "%s", id);
    char *summary = scenario_summary(scenario);
    markup_add(page, "<td>%s <div class=\"skip\">%s</div>", member_text(scenario, "title"),
               summary);
    free(summary);
    const json_t *proof = json_object_get(scenario, "proof");
    if (member_text(proof, "by"))
        markup_add(page, "<div>Proved: %s, by %s</div>", member_text(proof, "rule"),
                   member_text(proof, "by"));
    else if (proof)
        markup_add(page, "<div>Unproved: %s</div>", member_text(proof, "none"));
    if (member_text(scenario, "details"))
        markup_add(page, "<pre>%s</pre>", member_text(scenario, "details"));
    if (member_text(scenario, "advice"))
        markup_add(page, "<pre>%s</pre>", member_text(scenario, "advice"));
    markup_add(page, "<td class=\"id\">%lld", member_integer(scenario, "trials"));
    if (member_integer(scenario, "landed"))
        markup_add(page, ", %lld with a fault", member_integer(scenario, "landed"));
    markup_add(page, "\n");
}

/*
 * One fold for each standing. Only what is undecided starts open: the causes tell of the failures.
 */
static void add_verdicts(struct buffer *page, const json_t *result, const json_t *sorted)
{
    markup_add(page, "<h2>Verdicts</h2>\n");
    for (size_t at = 0; at < json_array_size(sorted);) {
        enum standing standing = standing_of(json_array_get(sorted, at));
        size_t count = standing_count(result, standing);
        bool is_open = scenario_is_open(json_array_get(sorted, at));
        markup_add(page,
                   "<details%s><summary class=\"%s\">%zu %s</summary>\n<div "
                   "class=\"scroll\"><table class=\"verdicts\">"
                   "<tr><th>Verdict<th>Scenario<th>Checks that<th>Trials\n",
                   is_open ? " open" : "", standing_words[standing].name, count,
                   standing_words[standing].counted_as);
        for (; count; count--)
            add_verdict(page, json_array_get(sorted, at++));
        markup_add(page, "</table></div></details>\n");
    }
}

static void add_rule(struct buffer *page, const char *name, const json_t *finding)
{
    const char *known = member_text(finding, "known");
    markup_add(page, "<b class=\"%s\">%s</b> %s", known ? "known" : "fail", name,
               member_text(finding, "message"));
    if (member_flag(finding, "chance"))
        markup_add(page, " <span class=\"skip\">(by chance: a rerun may miss it)</span>");
    if (known)
        markup_add(page, " <span class=\"skip\">(known: %s)</span>", known);
}

static void add_timeline(struct buffer *page, const json_t *finding)
{
    if (member_text(finding, "where"))
        markup_add(page, "<p class=\"skip\">%s</p>\n", member_text(finding, "where"));
    sequence_add(page, json_object_get(finding, "timeline"));
}

static void add_log(struct buffer *page, const json_t *finding)
{
    if (*member_text_or(finding, "log", ""))
        markup_add(page, "<p>The end of the log:</p>\n<pre class=\"log\">%s</pre>\n",
                   member_text(finding, "log"));
}

static void add_group(struct buffer *page, const json_t *group)
{
    size_t index;
    const json_t *finding;
    json_array_foreach (group, index, finding) {
        markup_add(page, "<p>");
        add_rule(page, member_text(finding, "rule"), finding);
        markup_add(page, "</p>\n");
    }
    add_timeline(page, json_array_get(group, 0));
    json_array_foreach (group, index, finding)
        add_log(page, finding);
}

static void add_folded(struct buffer *page, const json_t *findings)
{
    size_t index;
    const json_t *finding;
    json_array_foreach (findings, index, finding) {
        char *name = finding_name(finding);
        markup_add(page, "<details><summary>");
        add_rule(page, name, finding);
        markup_add(page, "</summary>\n");
        add_timeline(page, finding);
        add_log(page, finding);
        markup_add(page, "</details>\n");
        free(name);
    }
}

/* The last entries of a list of terms, which the caller has opened. */
static void add_remedy(struct buffer *page, const json_t *result, const json_t *scenario,
                       const char *advice)
{
    if (advice)
        markup_add(page, "<dt>If it is meant<dd><pre>%s</pre>", advice);
    struct rerun rerun = rerun_of_scenario(result, scenario);
    char *command = rerun_command(&rerun);
    markup_add(page, "<dt>Rerun<dd><code>%s</code></dl>\n", command);
    free(command);
}

static void add_findings(struct buffer *page, const json_t *result, const json_t *scenario)
{
    struct findings_layout layout = findings_lay_out(scenario);
    for (size_t i = 0; i < json_array_size(layout.groups); i++)
        add_group(page, json_array_get(layout.groups, i));
    add_folded(page, layout.others);
    add_folded(page, layout.known);
    findings_layout_release(&layout);
    /* A cause's fix fits the design that was seen, which the scenario's own may not. */
    const json_t *cause =
        json_find_where(json_object_get(result, "causes"), "id",
                        json_string_value(json_at(scenario, "/findings/0/cause")));
    markup_add(page, "<dl><dt>Fix<dd>%s", member_text(cause ? cause : scenario, "fix"));
    add_remedy(page, result, scenario, member_text(scenario, "advice"));
}

static void add_sightings(struct buffer *page, const json_t *result, const json_t *cause)
{
    const char *separator = "";
    size_t index;
    const json_t *scenario;
    markup_add(page, "<dt>Seen in<dd>");
    json_array_foreach (json_object_get(result, "scenarios"), index, scenario) {
        const char *label = scenario_label(scenario);
        if (json_find_where(json_object_get(scenario, "findings"), "cause",
                            member_text(cause, "id"))) {
            markup_add(page, "%s<a href=\"#scenario-%s\">%s</a>", separator, label, label);
            separator = ", ";
        }
    }
}

/* All but its heading. */
static void add_account(struct buffer *page, const json_t *result, const json_t *cause)
{
    const json_t *scenario = cause_scenario(result, cause);
    const json_t *finding = cause_finding(result, cause);
    markup_add(page, "<p class=\"why\">%s %s</p>\n", member_text(cause, "why"),
               member_text(cause, "beyond_library"));
    json_auto_t *group = json_pack("[O]", finding);
    add_group(page, group);
    markup_add(page, "<dl><dt>Fix<dd>%s", member_text(cause, "fix"));
    const json_t *source = json_object_get(finding, "source");
    if (member_text(source, "file"))
        markup_add(page, "<dt>Source<dd><code>%s:%lld</code>%s%s", member_text(source, "file"),
                   member_integer(source, "line"), member_text(source, "function") ? ", in " : "",
                   member_text(source, "function"));
    add_sightings(page, result, cause);
    bool leads = member_is(json_at(scenario, "/findings/0"), "cause", member_text(cause, "id"));
    add_remedy(page, result, scenario, leads ? member_text(scenario, "advice") : NULL);
}

static void add_cause(struct buffer *page, const json_t *result, const json_t *cause, size_t number)
{
    const char *id = member_text(cause, "id");
    const char *summary = member_text(cause, "summary");
    char *gravity = cause_gravity(cause);
    bool is_known = member_flag(cause, "known");
    if (is_known)
        markup_add(
            page,
            "<details class=\"cause\" id=\"cause-%s\"><summary><span class=\"known\">Known:</span> "
            "%s <span class=\"skip\">(%s)</span></summary>\n<section>\n",
            id, summary, gravity);
    else
        markup_add(page,
                   "<section class=\"cause%s\" id=\"cause-%s\">\n"
                   "<header><h3>%zu. %s</h3> <b class=\"gravity\">%s</b></header>\n",
                   member_is(cause, "severity", "wording") ? " mild" : "", id, number, summary,
                   gravity);
    add_account(page, result, cause);
    buffer_printf(page, "</section>%s\n", is_known ? "</details>" : "");
    free(gravity);
}

/* With several, they are first listed, since each takes most of a screen. */
static void add_contents(struct buffer *page, const json_t *causes)
{
    if (json_array_size(causes) < 2)
        return;
    size_t index;
    const json_t *cause;
    markup_add(page, "<ol class=\"contents\">\n");
    json_array_foreach (causes, index, cause) {
        char *gravity = cause_gravity(cause);
        markup_add(page, "<li><a href=\"#cause-%s\">%s</a> <span class=\"skip\">(%s)</span>\n",
                   member_text(cause, "id"), member_text(cause, "summary"), gravity);
        free(gravity);
    }
    markup_add(page, "</ol>\n");
}

static void add_causes(struct buffer *page, const json_t *result)
{
    json_auto_t *causes = causes_new(result);
    const json_t *all = json_object_get(result, "causes");
    char *headline = causes_headline(result);
    if (json_array_size(all))
        markup_add(page, "<h2>%s</h2>\n", json_array_size(causes) ? headline : "Known faults");
    free(headline);
    add_contents(page, causes);
    size_t index;
    const json_t *cause;
    json_array_foreach (causes, index, cause)
        add_cause(page, result, cause, index + 1);
    json_array_foreach (all, index, cause)
        if (member_flag(cause, "known"))
            add_cause(page, result, cause, 0);
}

static void add_unexplained(struct buffer *page, const json_t *result)
{
    json_auto_t *rest = causes_unexplained(result);
    if (json_array_size(rest))
        markup_add(page, "<h2>Findings%s</h2>\n",
                   json_at(result, "/causes/0") ? " that fit no cause" : "");
    size_t index;
    const json_t *scenario;
    json_array_foreach (rest, index, scenario) {
        markup_add(page, "<section class=\"unexplained\">\n<h3>%s</h3>\n",
                   scenario_label(scenario));
        add_findings(page, result, scenario);
        markup_add(page, "</section>\n");
    }
}

/* `parts` is from result_split. */
static void add_designs(struct buffer *page, const json_t *result, json_t *parts)
{
    /* Writes often share a design, and then its paragraph is given once. */
    json_auto_t *writes_by_design = json_object();
    const char *name, *design;
    json_t *part, *writes;
    json_object_foreach (parts, name, part) {
        design = json_string_value(json_at(part, "/learned/design"));
        if (design && !json_object_get(writes_by_design, design))
            json_object_set_new(writes_by_design, design, json_array());
        if (design)
            json_array_append_new(json_object_get(writes_by_design, design), json_string(name));
    }
    if (json_object_size(writes_by_design))
        markup_add(page, "<h2>The design, as observed</h2>\n");
    json_object_foreach (writes_by_design, design, writes) {
        char *whose = result_has_writes(result) ? writes_in_words(writes, parts) : text_copy("");
        markup_add(page, "<p class=\"design\"><b>%s%s</b>%s</p>\n", whose, *whose ? ": " : "",
                   design);
        free(whose);
    }
}

/* A link's target is inside its fold, so that following the link opens it. */
static void add_failures(struct buffer *page, const json_t *result, const json_t *sorted)
{
    size_t index;
    const json_t *scenario;
    json_array_foreach (sorted, index, scenario) {
        const char *label = scenario_label(scenario);
        size_t count = json_array_size(json_object_get(scenario, "findings"));
        if (verdict_of(scenario) != VERDICT_FAIL)
            continue;
        markup_add(page,
                   "<details><summary>%s <span class=\"skip\">%zu finding%s</span></summary>\n"
                   "<section id=\"scenario-%s\">\n<h3>%s</h3>\n",
                   label, count, plural(count), label, member_text(scenario, "title"));
        add_findings(page, result, scenario);
        markup_add(page, "</section></details>\n");
    }
}

static void add_learned(struct buffer *page, const json_t *learned, const char *write)
{
    struct buffer facts = {0};
    if (member_text(learned, "lease"))
        markup_add(&facts, "<dt>Lease<dd>%s", member_text(learned, "lease"));
    if (member_text(learned, "retention"))
        markup_add(&facts, "<dt>Retention<dd>%s", member_text(learned, "retention"));
    size_t index;
    const json_t *item;
    json_array_foreach (json_object_get(learned, "unobserved"), index, item)
        markup_add(&facts, "<dt>Unobserved<dd>%s: touched by a write, seen by no effect",
                   json_string_value(item));
    json_array_foreach (json_object_get(learned, "notes"), index, item)
        markup_add(&facts, "<dt>Note<dd>%s", json_string_value(item));
    if (facts.size) {
        markup_add(page, "<details><summary>What was learned%s%s</summary>\n", write ? " of " : "",
                   write);
        buffer_printf(page, "<dl>%s</dl></details>\n", facts.data);
    }
    buffer_release(&facts);
}

static void add_details(struct buffer *page, const json_t *result, const json_t *sorted,
                        json_t *parts)
{
    struct buffer folds = {0};
    if (result_has_writes(result))
        add_writes(&folds, result);
    add_failures(&folds, result, sorted);
    const char *name;
    json_t *part;
    json_object_foreach (parts, name, part) {
        const char *write = result_has_writes(result) ? name : NULL;
        diagram_add_step_map(&folds, part, write);
        add_learned(&folds, json_object_get(part, "learned"), write);
    }
    if (folds.size)
        buffer_printf(page, "<h2>In detail</h2>\n%s", folds.data);
    buffer_release(&folds);
}

char *check_page(const json_t *result)
{
    struct buffer page = {0};
    json_auto_t *sorted = standing_sort(result);
    json_auto_t *parts = result_split(result);
    markup_open_page(&page, "check", member_text(result, "target"));
    add_summary(&page, result);
    add_causes(&page, result);
    add_unexplained(&page, result);
    add_designs(&page, result, parts);
    add_verdicts(&page, result, sorted);
    add_details(&page, result, sorted, parts);
    markup_close_page(&page);
    return buffer_take(&page);
}
