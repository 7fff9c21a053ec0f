#include "reports/junit.h"

#include "harness/base/json.h"
#include "reports/console.h"
#include "reports/finding.h"
#include "reports/markup.h"
#include "reports/standing.h"
#include "reports/writes.h"

#include <stdlib.h>

static void add_outcome(struct buffer *xml, const json_t *result, const json_t *scenario)
{
    enum standing standing = standing_of(scenario);
    char *summary = scenario_summary(scenario);
    char *account = console_account(result, scenario);
    if (standing == STANDING_FAIL)
        markup_add(xml, "<failure type=\"%s\" message=\"%s\">%s</failure>",
                   member_text(findings_first_new(scenario), "rule"), summary, account);
    else if (standing == STANDING_INCONCLUSIVE || standing == STANDING_PARTLY_KNOWN)
        markup_add(xml, "<error type=\"inconclusive\" message=\"%s\">%s</error>", summary, account);
    else if (standing != STANDING_PASS)
        markup_add(xml, "<skipped>%s: %s</skipped>", standing_words[standing].counted_as, summary);
    else if (*summary)
        markup_add(xml, "<system-out>%s</system-out>", summary);
    free(account);
    free(summary);
}

static void add_stale(struct buffer *xml, const json_t *entry)
{
    char *name = finding_name(entry);
    markup_add(xml,
               "    <testcase classname=\"baseline\" name=\"%s %s\"><failure type=\"stale\" "
               "message=\"%s\">Remove this entry from the baseline.</failure></testcase>\n",
               scenario_label(entry), name, member_text(entry, "why"));
    free(name);
}

char *junit_report(const json_t *result)
{
    const json_t *scenarios = json_object_get(result, "scenarios");
    const json_t *stale = json_at(result, "/baseline/stale");
    const char *target = member_text(result, "target");
    struct buffer xml = {0};
    markup_add(&xml,
               "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"idemrig\">\n"
               "  <testsuite name=\"%s\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" "
               "skipped=\"%zu\" time=\"%.3f\">\n"
               "    <properties><property name=\"profile\" value=\"%s\"/>"
               "<property name=\"seed\" value=\"%lld\"/></properties>\n",
               target, json_array_size(scenarios) + json_array_size(stale),
               standing_count(result, STANDING_FAIL) + json_array_size(stale),
               standing_count(result, STANDING_INCONCLUSIVE) +
                   standing_count(result, STANDING_PARTLY_KNOWN),
               standing_count(result, STANDING_SKIP) + standing_count(result, STANDING_BLOCKED) +
                   standing_count(result, STANDING_KNOWN) +
                   standing_count(result, STANDING_ACCEPTED),
               json_number_value(json_object_get(result, "seconds")),
               member_text(result, "profile"), member_integer(result, "seed"));
    size_t index;
    const json_t *item;
    json_array_foreach (scenarios, index, item) {
        const char *write = member_text(item, "write");
        markup_add(&xml, "    <testcase classname=\"%s%s%s\" name=\"%s\" time=\"%.3f\">", target,
                   write ? ": " : "", write ? write : "", member_text(item, "id"),
                   json_number_value(json_object_get(item, "seconds")));
        add_outcome(&xml, result, item);
        markup_add(&xml, "</testcase>\n");
    }
    json_array_foreach (stale, index, item)
        add_stale(&xml, item);
    if (member_text(result, "problem"))
        markup_add(&xml, "    <system-err>%s</system-err>\n", member_text(result, "problem"));
    markup_add(&xml, "  </testsuite>\n</testsuites>\n");
    return buffer_take(&xml);
}
