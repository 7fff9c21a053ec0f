#include "reports/mutation_page.h"

#include "harness/base/json.h"
#include "harness/base/list.h"
#include "reports/markup.h"
#include "reports/mutation_score.h"

#include <stdlib.h>
#include <string.h>

static bool is_missed(const json_t *mutant)
{
    return member_is(mutant, "status", "Survived") || member_is(mutant, "status", "NoCoverage");
}

static bool is_detected(const json_t *mutant)
{
    return member_is(mutant, "status", "Killed") || member_is(mutant, "status", "Timeout");
}

/*
 * The schema calls a crash and a broken answer Killed. A generated mutant, which has a diff, is
 * shown with the status that its reason starts with.
 */
static const char *label_of(const json_t *mutant)
{
    const char *reason = member_text(mutant, "statusReason");
    for (enum mutant_status status = STATUS_KILLED;
         member_text(mutant, "diff") && status < STATUSES; status++)
        if (text_starts(reason, status_name(status)))
            return status_name(status);
    return member_text(mutant, "status");
}

static const char *style_of(const json_t *mutant)
{
    if (is_missed(mutant))
        return "fail";
    return strcasecmp(label_of(mutant), "killed") == 0 ? "pass" : "inconclusive";
}

/* The members of each file's array `member`, as a new array. */
static json_t *gather(const json_t *files, const char *member)
{
    json_t *all = json_array();
    const char *name;
    const json_t *file;
    json_object_foreach ((json_t *)files, name, file)
        json_array_extend(all, json_object_get(file, member));
    return all;
}

static void add_names(struct buffer *page, const char *title, const json_t *names)
{
    if (json_array_size(names))
        markup_add(page, "<p><b class=\"fail\">%s</b>", title);
    for (size_t i = 0; i < json_array_size(names); i++)
        markup_add(page, " <code>%s</code>", json_string_value(json_array_get(names, i)));
}

static void add_tally(struct buffer *page, const json_t *mutants)
{
    size_t detected = 0;
    size_t missed = 0;
    size_t index;
    const json_t *item;
    json_array_foreach (mutants, index, item) {
        detected += is_detected(item);
        missed += is_missed(item);
    }
    markup_add(page, "<p class=\"tally %s\">%zu detected, %zu missed, %zu not judged</p>\n",
               missed || !detected ? "fail" : "pass", detected, missed,
               json_array_size(mutants) - detected - missed);
}

/* False if there is no score. */
static bool add_score(struct buffer *page, const json_t *score)
{
    char *killed = score_describe_killed(score), *detected = score_describe_detected(score);
    if (!killed)
        return false;
    const char *style = member_integer(score, "missed") ? "fail" : "inconclusive";
    if (member_integer(score, "killed") == member_integer(score, "judged"))
        style = "pass";
    markup_add(page, "<p class=\"tally %s\">%s</p>\n<p>%s</p>\n<p class=\"skip\">", style, killed,
               detected);
    const char *status, *separator = "";
    const json_t *count;
    json_object_foreach (json_object_get(score, "statuses"), status, count) {
        if (!json_integer_value(count))
            continue;
        markup_add(page, "%s%lld %s", separator, json_integer_value(count), status);
        separator = ", ";
    }
    markup_add(page, "</p>\n");
    free(detected);
    free(killed);
    return true;
}

static void add_summary(struct buffer *page, const json_t *report, const json_t *mutants)
{
    if (!add_score(page, json_at(report, "/config/score")))
        add_tally(page, mutants);
    const char *problem = member_text(json_object_get(report, "config"), "problem");
    if (problem)
        markup_add(page, "<h2>No mutant could be tried</h2>\n<pre>%s</pre>\n", problem);
    add_names(page, "Never red:", json_at(report, "/config/neverRed"));
    add_names(page, "Expectations never red:", json_at(report, "/config/expectations/neverRed"));
    size_t cut_off = json_array_size(json_at(report, "/config/notSeenRed"));
    if (cut_off)
        markup_add(page,
                   "<p>%zu test%s not seen red, but a run stops at its first failure. "
                   "<code>--matrix</code> says which no mutant turns red.</p>\n",
                   cut_off, cut_off == 1 ? " was" : "s were");
}

/* Adds the file's missed mutants to `risks`: for each consequence, the links to its mutants. */
static void gather_risks(json_t *risks, const char *name, const json_t *file)
{
    size_t index;
    const json_t *mutant;
    json_array_foreach (json_object_get(file, "mutants"), index, mutant) {
        const char *consequence = member_text(mutant, "consequence");
        if (!consequence || !is_missed(mutant))
            continue;
        struct buffer links = {0};
        buffer_printf(&links, "%s", member_text_or(risks, consequence, ""));
        markup_add(&links, "<li><a href=\"#mutant-%s\">%s:%lld</a> %s\n", member_text(mutant, "id"),
                   name, json_integer_value(json_at(mutant, "/location/start/line")),
                   member_text(mutant, "description"));
        json_object_set_new(risks, consequence, json_from_text(buffer_text(&links)));
        buffer_release(&links);
    }
}

static void add_risks(struct buffer *page, json_t *files)
{
    json_t *risks = json_object();
    const char *key;
    const json_t *value;
    json_object_foreach (files, key, value)
        gather_risks(risks, key, value);
    if (json_object_size(risks))
        markup_add(page, "<h2>What could break unnoticed</h2>\n");
    json_object_foreach (risks, key, value) {
        markup_add(page, "<p class=\"risk\"><b>%s</b></p>\n", key);
        buffer_printf(page, "<ul>\n%s</ul>\n", json_string_value(value));
    }
    json_decref(risks);
}

static void add_matrix_row(struct buffer *page, const json_t *mutant, const json_t *tests)
{
    const char *id = member_text(mutant, "id");
    markup_add(page, "<tr><th scope=\"row\"><a href=\"#mutant-%s\">%s</a><td class=\"%s\">%s", id,
               id, style_of(mutant), label_of(mutant));
    json_auto_t *covering = json_object(); /* as keys, since there may be hundreds */
    size_t index;
    const json_t *test;
    json_array_foreach (json_object_get(mutant, "coveredBy"), index, test)
        json_object_set(covering, json_string_value(test), json_true());
    json_array_foreach (tests, index, test) {
        if (json_has_text(json_object_get(mutant, "killedBy"), member_text(test, "id")))
            markup_add(page, "<td class=\"red\" title=\"%s\">✕", member_text(test, "name"));
        else if (json_object_get(covering, member_text(test, "id")))
            markup_add(page, "<td>○");
        else
            markup_add(page, "<td>");
    }
    markup_add(page, "\n");
}

static void add_matrix(struct buffer *page, const json_t *mutants, const json_t *tests)
{
    markup_add(page,
               "<h2>Mutants by scenarios</h2>\n"
               "<p class=\"skip\">✕ went red. ○ covers it, and passed or was not needed.</p>\n"
               "<div class=\"scroll tall\" tabindex=\"0\"><table class=\"matrix\">\n"
               "<thead><tr><th>Mutant<th>Status");
    size_t index;
    const json_t *item;
    json_array_foreach (tests, index, item)
        markup_add(page, "<th scope=\"col\"><span>%s</span>", member_text(item, "name"));
    markup_add(page, "</thead>\n");
    json_array_foreach (mutants, index, item)
        if (!is_detected(item))
            add_matrix_row(page, item, tests);
    json_array_foreach (mutants, index, item)
        if (is_detected(item))
            add_matrix_row(page, item, tests);
    markup_add(page, "</table></div>\n");
}

static void add_mutant(struct buffer *page, const json_t *mutant)
{
    const char *replacement = member_text(mutant, "replacement");
    markup_add(page,
               "<details class=\"mutant\" id=\"mutant-%s\"%s><summary><b class=\"%s\">%s</b> %s"
               "</summary><p>%s</p><pre>%s</pre><p class=\"skip\">%s</p></details>\n",
               member_text(mutant, "id"), is_missed(mutant) ? " open" : "", style_of(mutant),
               label_of(mutant), member_text(mutant, "mutatorName"),
               member_text(mutant, "description"),
               replacement && *replacement ? replacement : "(removed)",
               member_text(mutant, "statusReason"));
}

static size_t first_line_of(const json_t *mutant)
{
    return (size_t)member_integer(json_object_get(json_object_get(mutant, "location"), "start"),
                                  "line");
}

static void add_source_line(struct buffer *page, size_t number, const char *text,
                            const json_t *mutants)
{
    struct list here = {0};
    bool missed = false;
    bool covered = false;
    size_t index;
    json_t *mutant;
    json_array_foreach (mutants, index, mutant) {
        if (first_line_of(mutant) != number)
            continue;
        list_append(&here, mutant);
        missed |= is_missed(mutant);
        covered |= json_array_size(json_object_get(mutant, "coveredBy")) > 0;
    }
    const char *coverage = covered ? " covered" : " uncovered";
    markup_add(page, "<div class=\"line%s%s\"><span>%zu</span>%s</div>\n",
               here.count ? coverage : "", missed ? " missed" : "", number, text);
    list_foreach (const json_t, found, &here)
        add_mutant(page, found);
    list_release(&here, NULL);
}

static void add_source(struct buffer *page, const char *name, const json_t *file)
{
    markup_add(page, "<h3>%s</h3>\n<div class=\"source scroll tall\" tabindex=\"0\">\n", name);
    char *source = text_copy(member_text(file, "source") ? member_text(file, "source") : "");
    size_t number = 0;
    for (char *rest = source; rest;)
        add_source_line(page, ++number, strsep(&rest, "\n"), json_object_get(file, "mutants"));
    free(source);
    markup_add(page, "</div>\n");
}

char *mutation_page(const json_t *report)
{
    struct buffer page = {0};
    json_t *files = json_object_get(report, "files");
    json_t *mutants = gather(files, "mutants");
    json_t *tests = gather(json_object_get(report, "testFiles"), "tests");
    markup_open_page(&page, "mutate", member_text(json_object_get(report, "config"), "target"));
    add_summary(&page, report, mutants);
    add_risks(&page, files);
    add_matrix(&page, mutants, tests);
    markup_add(&page,
               "<h2>Sources</h2>\n<p class=\"skip\">A solid bar marks a line whose mutants a "
               "scenario covers, and a dotted bar one where none does. Lines with a missed "
               "mutant are shaded.</p>\n");
    const char *name;
    const json_t *file;
    json_object_foreach (files, name, file)
        add_source(&page, name, file);
    markup_close_page(&page);
    json_decref(tests);
    json_decref(mutants);
    return buffer_take(&page);
}
