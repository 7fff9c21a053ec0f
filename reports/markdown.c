#include "reports/markdown.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "reports/causes.h"
#include "reports/console.h"
#include "reports/finding.h"
#include "reports/markup.h"
#include "reports/standing.h"
#include "reports/writes.h"

#include <stdlib.h>
#include <string.h>

/* Within a line: nothing in the text can start a link, a tag, a mention or another cell. */
static void add_inline(struct buffer *page, const char *before, const char *text, const char *after)
{
    buffer_printf(page, "%s", before);
    char *shown = screen_harmless(text ? text : "");
    for (const char *at = shown; *at; at++) {
        if (strchr("\\`*_[]<>|&~#!@$", *at) || text_starts(at, "://"))
            buffer_add(page, "\\", 1);
        buffer_add(page, at, 1);
    }
    free(shown);
    buffer_printf(page, "%s", after);
}

static void add_table(struct buffer *page, const json_t *sorted, bool unremarkable)
{
    bool has_heading = false;
    size_t index;
    const json_t *scenario;
    json_array_foreach (sorted, index, scenario) {
        enum standing standing = standing_of(scenario);
        if ((standing == STANDING_PASS || standing == STANDING_SKIP) != unremarkable)
            continue;
        if (!has_heading)
            buffer_printf(page, "| Verdict | Scenario | Reason |\n|---|---|---|\n");
        has_heading = true;
        add_inline(page, "| ", standing_words[standing].label, " | ");
        add_inline(page, "", scenario_label(scenario), " | ");
        char *summary = scenario_summary(scenario);
        add_inline(page, "", summary, " |\n");
        free(summary);
    }
    buffer_printf(page, "%s", has_heading ? "\n" : "");
}

static void add_writes(struct buffer *page, const json_t *result)
{
    json_auto_t *rows = writes_table(result);
    size_t i, j;
    const json_t *row, *cell;
    json_array_foreach (rows, i, row) {
        json_array_foreach (row, j, cell)
            add_inline(page, "| ", json_string_value(cell), " ");
        buffer_printf(page, "|\n");
        for (j = 0; !i && j <= json_array_size(row); j++)
            buffer_printf(page, j < json_array_size(row) ? "|---" : "|\n");
    }
    buffer_printf(page, "\n");
}

static void add_unused(struct buffer *page, const json_t *result)
{
    json_auto_t *unused = result_unused(result);
    size_t index;
    const json_t *name;
    json_array_foreach (unused, index, name)
        add_inline(page, index ? ", " : "**Unused:** ", json_string_value(name), "");
    buffer_printf(page, "%s", index ? " (" UNUSED_MEANING ").\n\n" : "");
}

static void add_stale(struct buffer *page, const json_t *stale)
{
    size_t index;
    const json_t *entry;
    json_array_foreach (stale, index, entry) {
        add_inline(page, "- **Stale in the baseline:** ", scenario_label(entry), ", ");
        char *name = finding_name(entry);
        add_inline(page, "", name, ": ");
        free(name);
        add_inline(page, "", member_text(entry, "why"), ".\n");
    }
    buffer_printf(page, "%s", json_array_size(stale) ? "\n" : "");
}

static void add_cause(struct buffer *page, const json_t *result, const json_t *cause, size_t index)
{
    struct text_screen memory;
    cause_print_account(text_screen_open(&memory), result, cause);
    char *account = text_screen_take(&memory);
    char *gravity = cause_gravity(cause);
    buffer_printf(page, "### %zu. ", index + 1);
    add_inline(page, "", member_text(cause, "summary"), " ");
    add_inline(page, "(", gravity, ")\n\n");
    markup_add(page, "<pre>\n%s</pre>\n\n", account);
    free(gravity);
    free(account);
}

static void add_causes(struct buffer *page, const json_t *result)
{
    json_auto_t *causes = causes_new(result);
    char *headline = causes_headline(result);
    if (json_array_size(causes))
        add_inline(page, "**", headline, "**\n\n");
    free(headline);
    for (size_t i = 0; i < json_array_size(causes); i++)
        add_cause(page, result, json_array_get(causes, i), i);
}

static void add_unexplained(struct buffer *page, const json_t *result)
{
    json_auto_t *rest = causes_unexplained(result);
    size_t index;
    const json_t *scenario;
    json_array_foreach (rest, index, scenario) {
        char *account = console_account(result, scenario);
        add_inline(page, "### ", scenario_label(scenario), "\n\n");
        markup_add(page, "<pre>\n%s</pre>\n\n", account);
        free(account);
    }
}

char *markdown_report(const json_t *result)
{
    struct buffer page = {0};
    json_t *sorted = standing_sort(result);
    char *tally = standing_tally(result);
    buffer_printf(&page, "## idemrig: %s\n\n", tally);
    add_inline(&page, "", member_text(result, "target"), ", ");
    add_inline(&page, "profile ", member_text(result, "profile"), ", ");
    buffer_printf(&page, "seed %lld\n\n", member_integer(result, "seed"));
    if (member_text(result, "problem"))
        markup_add(&page, "**Nothing could be checked.**\n\n<pre>\n%s\n</pre>\n\n",
                   member_text(result, "problem"));
    add_stale(&page, json_at(result, "/baseline/stale"));
    add_causes(&page, result);
    add_unexplained(&page, result);
    if (json_at(result, "/learned/design"))
        add_inline(&page, "**Design:** ", json_string_value(json_at(result, "/learned/design")),
                   "\n\n");
    if (result_has_writes(result))
        add_writes(&page, result);
    add_unused(&page, result);
    add_table(&page, sorted, false);
    /* With many writes this table would outgrow what a code host shows of a summary. */
    if (!result_has_writes(result)) {
        buffer_printf(&page, "<details><summary>Skipped and passed</summary>\n\n");
        add_table(&page, sorted, true);
        buffer_printf(&page, "</details>\n");
    }
    free(tally);
    json_decref(sorted);
    return buffer_take(&page);
}

static void add_group(struct buffer *page, const json_t *scenarios, const json_t *leader)
{
    const char *group = member_text(leader, "group");
    add_inline(page, "\n## ", group, "\n\n");
    add_inline(page, "Kind of target: ", member_text(leader, "kind"), ".\n\n");
    buffer_printf(page, "| Scenario | Checks that | Why | If it fails |\n|---|---|---|---|\n");
    size_t index;
    const json_t *scenario;
    json_array_foreach (scenarios, index, scenario) {
        if (!member_is(scenario, "group", group))
            continue;
        add_inline(page, "| ", member_text(scenario, "id"), " | ");
        add_inline(page, "", member_text(scenario, "title"), " | ");
        add_inline(page, "", member_text(scenario, "why"), " | ");
        add_inline(page, "", member_text(scenario, "fix"), " |\n");
    }
}

static void add_groups(struct buffer *page, const json_t *scenarios, bool for_servers)
{
    json_t *done = json_array();
    size_t index;
    const json_t *scenario;
    json_array_foreach (scenarios, index, scenario) {
        if (member_is(scenario, "kind", "server") != for_servers ||
            json_has_text(done, member_text(scenario, "group")))
            continue;
        json_array_append(done, json_object_get(scenario, "group"));
        add_group(page, scenarios, scenario);
    }
    json_decref(done);
}

char *markdown_scenarios(const json_t *scenarios)
{
    struct buffer page = {0};
    buffer_printf(&page, "# Scenarios\n\n"
                         "`make docs` writes this page from the scenario files. "
                         "`idemrig explain SCENARIO` shows the steps of one.\n");
    add_groups(&page, scenarios, true);
    add_groups(&page, scenarios, false);
    return buffer_take(&page);
}
