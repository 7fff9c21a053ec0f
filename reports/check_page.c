/* The result of `check` as one HTML page, with no script and nothing to fetch. */
#include "harness/base/json.h"
#include "reports/diagrams.h"
#include "reports/finding.h"
#include "reports/formats.h"
#include "reports/markup.h"
#include "reports/standing.h"

#include <stdlib.h>

static void add_summary(struct buffer *page, const json_t *result)
{
    const json_t *stale = json_at(result, "/baseline/stale");
    enum standing worst = standing_count(result, STANDING_FAIL) || json_array_size(stale)
                              ? STANDING_FAIL
                              : STANDING_PASS;
    if (worst == STANDING_PASS && standing_count(result, STANDING_INCONCLUSIVE))
        worst = STANDING_INCONCLUSIVE;
    char *tally = standing_tally(result);
    markup_add(page, "<p class=\"tally %s\">%s</p>\n<p class=\"skip\">Profile %s, seed %lld</p>\n",
               standing_words[worst].name, tally, member_text(result, "profile"),
               member_integer(result, "seed"));
    free(tally);
    if (member_text(result, "problem"))
        markup_add(page, "<h2>Nothing could be checked</h2>\n<pre>%s</pre>\n",
                   member_text(result, "problem"));
    size_t index;
    const json_t *entry;
    json_array_foreach (stale, index, entry)
        markup_add(page, "<p><b class=\"fail\">Stale in the baseline:</b> %s, %s: %s.</p>\n",
                   member_text(entry, "scenario"), member_text(entry, "rule"),
                   member_text(entry, "why"));
}

static void add_verdict(struct buffer *page, const json_t *scenario)
{
    const struct standing_words *words = &standing_words[standing_of(scenario)];
    const char *id = member_text(scenario, "id");
    markup_add(page, "<tr><td class=\"%s\"><b>%s</b><td class=\"id\">", words->name, words->label);
    if (member_is(scenario, "verdict", "fail"))
        markup_add(page, "<a href=\"#scenario-%s\">%s</a>", id, id);
    else
        markup_add(page, "%s", id);
    markup_add(page, "<td>%s <div class=\"skip\">%s</div>", member_text(scenario, "title"),
               member_text(scenario, "reason"));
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
        markup_add(
            page,
            "<details%s><summary class=\"%s\">%zu %s</summary>\n<div class=\"scroll\"><table>"
            "<tr><th>Verdict<th>Scenario<th>Checks that<th>Trials\n",
            standing == STANDING_FAIL || standing == STANDING_INCONCLUSIVE ? " open" : "",
            standing_words[standing].name, count, standing_words[standing].counted_as);
        for (; count; count--)
            add_verdict(page, json_array_get(sorted, at++));
        markup_add(page, "</table></div></details>\n");
    }
}

static void add_rule(struct buffer *page, const json_t *finding)
{
    const char *known = member_text(finding, "known");
    markup_add(page, "<p><b class=\"%s\">%s</b> %s", known ? "known" : "fail",
               member_text(finding, "rule"), member_text(finding, "message"));
    if (known)
        markup_add(page, " <span class=\"skip\">(known: %s)</span>", known);
    markup_add(page, "</p>\n");
}

static void add_failure(struct buffer *page, const json_t *result, const json_t *scenario)
{
    const char *id = member_text(scenario, "id");
    markup_add(page, "<section id=\"scenario-%s\">\n<h3>%s</h3>\n", id, id);
    json_t *groups = findings_group(scenario);
    size_t i, j;
    const json_t *group, *finding;
    json_array_foreach (groups, i, group) {
        json_array_foreach (group, j, finding)
            add_rule(page, finding);
        finding = json_array_get(group, 0);
        markup_add(page, "<p class=\"skip\">%s</p>\n", member_text(finding, "where"));
        diagram_add_sequence(page, json_object_get(finding, "timeline"));
    }
    json_decref(groups);
    char *rerun = rerun_command("check", result, id);
    markup_add(page, "<dl><dt>Fix<dd>%s<dt>Rerun<dd><code>%s</code></dl>\n</section>\n",
               member_text(scenario, "fix"), rerun);
    free(rerun);
}

static void add_learned(struct buffer *page, const json_t *learned)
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
    if (facts.size)
        buffer_printf(page, "<h2>Learned</h2>\n<dl>%s</dl>\n", facts.data);
    buffer_release(&facts);
}

char *check_page(const json_t *result)
{
    struct buffer page = {0};
    json_t *sorted = standing_sort(result);
    markup_open_page(&page, "check", member_text(result, "target"));
    add_summary(&page, result);
    add_verdicts(&page, result, sorted);
    if (standing_count(result, STANDING_FAIL) || standing_count(result, STANDING_KNOWN))
        markup_add(&page, "<h2>Findings</h2>\n");
    size_t index;
    const json_t *scenario;
    json_array_foreach (sorted, index, scenario)
        if (member_is(scenario, "verdict", "fail"))
            add_failure(&page, result, scenario);
    diagram_add_step_map(&page, result);
    add_learned(&page, json_object_get(result, "learned"));
    markup_close_page(&page);
    json_decref(sorted);
    return buffer_take(&page);
}
