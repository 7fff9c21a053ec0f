#include "reports/check_page.h"

#include "harness/base/json.h"
#include "harness/judge/verdict.h"
#include "reports/diagrams.h"
#include "reports/finding.h"
#include "reports/markup.h"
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
    markup_add(page, "<h2>Writes</h2>\n<div class=\"scroll\" tabindex=\"0\"><table>");
    size_t i, j;
    const json_t *row, *cell;
    json_array_foreach (rows, i, row) {
        bool has_failed = text_is(json_string_value(json_array_get(row, 1)), "FAIL");
        markup_add(page, "\n<tr class=\"%s\">", has_failed ? "fail" : "");
        json_array_foreach (row, j, cell)
            markup_add(page, "<%s>%s", i ? "td" : "th", json_string_value(cell));
    }
    markup_add(page, "\n</table></div>\n");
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

/* One fold for each standing. Those that call for action start open. */
static void add_verdicts(struct buffer *page, const json_t *result, const json_t *sorted)
{
    markup_add(page, "<h2>Verdicts</h2>\n");
    for (size_t at = 0; at < json_array_size(sorted);) {
        enum standing standing = standing_of(json_array_get(sorted, at));
        size_t count = standing_count(result, standing);
        bool is_open = standing == STANDING_FAIL || scenario_is_open(json_array_get(sorted, at));
        markup_add(
            page,
            "<details%s><summary class=\"%s\">%zu %s</summary>\n<div class=\"scroll\"><table>"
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
    markup_add(page, "<p class=\"skip\">%s</p>\n", member_text(finding, "where"));
    diagram_add_sequence(page, json_object_get(finding, "timeline"));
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

static void add_failure(struct buffer *page, const json_t *result, const json_t *scenario)
{
    const char *id = scenario_label(scenario);
    markup_add(page, "<section id=\"scenario-%s\">\n<h3>%s</h3>\n", id, id);
    struct findings_layout layout = findings_lay_out(scenario);
    for (size_t i = 0; i < json_array_size(layout.groups); i++)
        add_group(page, json_array_get(layout.groups, i));
    add_folded(page, layout.others);
    add_folded(page, layout.known);
    findings_layout_release(&layout);
    struct rerun rerun = rerun_of_scenario(result, scenario);
    char *command = rerun_command(&rerun);
    markup_add(page, "<dl><dt>Fix<dd>%s<dt>Rerun<dd><code>%s</code></dl>\n</section>\n",
               member_text(scenario, "fix"), command);
    free(command);
}

static void add_failures(struct buffer *page, const json_t *result, const json_t *sorted)
{
    bool has_heading = false;
    size_t index;
    const json_t *scenario;
    json_array_foreach (sorted, index, scenario) {
        if (verdict_of(scenario) != VERDICT_FAIL)
            continue;
        if (!has_heading)
            markup_add(page, "<h2>Findings</h2>\n");
        has_heading = true;
        add_failure(page, result, scenario);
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
        markup_add(page, "<h2>Learned%s%s</h2>\n", write ? " of " : "", write ? write : "");
        buffer_printf(page, "<dl>%s</dl>\n", facts.data);
    }
    buffer_release(&facts);
}

char *check_page(const json_t *result)
{
    struct buffer page = {0};
    json_t *sorted = standing_sort(result);
    markup_open_page(&page, "check", member_text(result, "target"));
    add_summary(&page, result);
    if (result_has_writes(result))
        add_writes(&page, result);
    add_verdicts(&page, result, sorted);
    add_failures(&page, result, sorted);
    json_auto_t *parts = result_split(result);
    const char *name;
    json_t *part;
    json_object_foreach (parts, name, part) {
        const char *write = result_has_writes(result) ? name : NULL;
        diagram_add_step_map(&page, part, write);
        add_learned(&page, json_object_get(part, "learned"), write);
    }
    markup_close_page(&page);
    json_decref(sorted);
    return buffer_take(&page);
}
