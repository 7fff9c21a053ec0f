#include "reports/sarif.h"

#include "harness/base/files.h"
#include "harness/base/json.h"
#include "reports/standing.h"
#include "reports/writes.h"

#include <ctype.h>
#include <openssl/sha.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SCHEMA "https://json.schemastore.org/sarif-2.1.0.json"

enum { FINGERPRINT_BYTES = 16 };

struct report {
    const json_t *result;
    char *folder;       /* the target's, as the start of a path: empty, or ending in a slash */
    const char *target; /* its name in that folder */
    json_t *rules;
    json_t *results;
};

/* The length of the start of an absolute folder's path that is its repository's root, or -1. */
static long find_repository(const char *folder)
{
    for (long length = (long)strlen(folder); length >= 0; length--) {
        if (folder[length] != '/')
            continue;
        char *probe = text_format("%.*s/.git", (int)length, folder);
        bool is_root = access(probe, F_OK) == 0;
        free(probe);
        if (is_root)
            return length;
    }
    return -1;
}

/* Outside a repository, or if it is not there, as in a merge elsewhere, it is as it was given. */
static char *name_folder(const char *target)
{
    char *given = path_beside(target, "");
    char *real = realpath(*given ? given : ".", NULL);
    char *folder = real ? text_format("%s/", real) : NULL;
    long root = folder ? find_repository(folder) : -1;
    char *name =
        text_copy(root >= 0 ? folder + root + 1 : given + (text_starts(given, "./") ? 2 : 0));
    free(folder);
    free(real);
    free(given);
    return name;
}

static json_t *describe_file(const struct report *report, const char *file)
{
    struct buffer uri = {0};
    char *path = text_format("%s%s", report->folder, file);
    buffer_printf(&uri, "%s", path[0] == '/' ? "file://" : "");
    for (const unsigned char *at = (unsigned char *)path; *at; at++)
        buffer_printf(&uri, isalnum(*at) || strchr("/-._~", *at) ? "%c" : "%%%02X", *at);
    json_t *location = json_pack("{ss}", "uri", buffer_text(&uri));
    buffer_release(&uri);
    free(path);
    return location;
}

/* A message makes links of square brackets and placeholders of braces, unless they are escaped. */
static json_t *describe_message(const char *text)
{
    struct buffer escaped = {0};
    for (; *text; text++) {
        if (strchr("[]\\", *text))
            buffer_add(&escaped, "\\", 1);
        else if (strchr("{}", *text))
            buffer_add(&escaped, text, 1);
        buffer_add(&escaped, text, 1);
    }
    json_t *message = json_pack("{so}", "text", json_from_text(buffer_text(&escaped)));
    buffer_release(&escaped);
    return message;
}

/* Of a `source`, or without one of the target file. */
static json_t *describe_location(const struct report *report, const json_t *source)
{
    const char *file = member_text(source, "file");
    json_int_t line = file ? member_integer(source, "line") : 0;
    const char *function = member_text(source, "function");
    return json_pack("{s{sos{sI}}so*}", "physicalLocation", "artifactLocation",
                     describe_file(report, file ? file : report->target), "region", "startLine",
                     line > 0 ? line : 1, "logicalLocations",
                     function ? json_pack("[{ssss}]", "name", function, "kind", "function") : NULL);
}

static void add_part(struct buffer *text, const char *before, const char *part)
{
    if (part && *part)
        buffer_printf(text, "%s%s", text->size ? before : "", part);
}

/* The timeline, as the path that a code host lets its reader step through. */
static json_t *describe_flows(const struct report *report, const json_t *timeline)
{
    json_auto_t *steps = json_array();
    size_t index;
    const json_t *event;
    json_array_foreach (timeline, index, event) {
        struct buffer text = {0};
        add_part(&text, "", member_text(event, "actor"));
        add_part(&text, ": ", member_text(event, "text"));
        add_part(&text, ", answer: ", member_text(event, "answer"));
        add_part(&text, ", effects: ", member_text(event, "effects"));
        add_part(&text, " <- ", member_text(event, "note"));
        json_t *location = describe_location(report, json_object_get(event, "source"));
        json_object_set_new(location, "message", describe_message(buffer_text(&text)));
        json_array_append_new(steps, json_pack("{so}", "location", location));
        buffer_release(&text);
    }
    return json_array_size(steps) ? json_pack("[{s[{sO}]}]", "threadFlows", "locations", steps)
                                  : NULL;
}

static json_t *describe_stacks(const struct report *report, const json_t *source)
{
    const json_t *callers = json_object_get(source, "callers");
    if (!json_array_size(callers))
        return NULL;
    json_t *frames = json_pack("[{so}]", "location", describe_location(report, source));
    size_t index;
    const json_t *caller;
    json_array_foreach (callers, index, caller)
        json_array_append_new(frames,
                              json_pack("{so}", "location", describe_location(report, caller)));
    return json_pack("[{so}]", "frames", frames);
}

/* A result that was saved before findings had a severity has only their rules. */
static const char *level_of(const char *severity, const char *rule)
{
    if (severity ? text_is(severity, "wording") : text_is(rule, "dialect"))
        return "note";
    return severity && text_has_word("wrong-answer stuck-key outage", severity) ? "warning"
                                                                                : "error";
}

static json_t *describe_rule(const char *id, const json_t *cause, const json_t *finding)
{
    struct buffer help = {0};
    add_part(&help, "", member_text(cause, "fix"));
    add_part(&help, "\n", member_text(cause, "beyond_library"));
    const char *why = member_text(cause, "why");
    const char *severity = member_text(cause ? cause : finding, "severity");
    char *broken = text_format("The rule %s is broken", member_text(finding, "rule"));
    json_t *rule = json_pack("{sssoso*so*s{ss}}", "id", id, "shortDescription",
                             describe_message(member_text_or(cause, "summary", broken)),
                             "fullDescription", why ? describe_message(why) : NULL, "help",
                             help.size ? describe_message(help.data) : NULL, "defaultConfiguration",
                             "level", level_of(severity, member_text(finding, "rule")));
    free(broken);
    buffer_release(&help);
    return rule;
}

static json_int_t index_of_rule(struct report *report, const char *id, const json_t *cause,
                                const json_t *finding)
{
    size_t index;
    const json_t *rule;
    json_array_foreach (report->rules, index, rule)
        if (member_is(rule, "id", id))
            return (json_int_t)index;
    json_array_append_new(report->rules, describe_rule(id, cause, finding));
    return (json_int_t)index;
}

/* Of what a baseline knows a finding by, so no seed, step or line moves it. */
static json_t *fingerprint(const struct report *report, const json_t *scenario,
                           const json_t *finding)
{
    char *identity = text_format(
        "%s%s\n%s\n%s\n%s\n%s", report->folder, report->target, scenario_label(scenario),
        member_text(finding, "rule"), member_text_or(finding, "about", ""),
        member_flag(finding, "chance") ? "" : member_text_or(finding, "place", ""));
    unsigned char digest[SHA256_DIGEST_LENGTH];
    SHA256((unsigned char *)identity, strlen(identity), digest);
    struct buffer hex = {0};
    for (size_t i = 0; i < FINGERPRINT_BYTES; i++)
        buffer_printf(&hex, "%02x", digest[i]);
    json_t *prints = json_pack("{ss}", "idemrigFinding/v1", hex.data);
    buffer_release(&hex);
    free(identity);
    return prints;
}

static void add_finding(struct report *report, const json_t *scenario, const json_t *finding)
{
    const char *rule = member_text(finding, "rule");
    const char *id = member_text_or(finding, "cause", rule);
    const json_t *cause = json_find_where(json_object_get(report->result, "causes"), "id",
                                          member_text(finding, "cause"));
    const json_t *source = json_object_get(finding, "source");
    const char *known = member_text(finding, "known");
    struct buffer text = {0};
    add_part(&text, "", member_text(cause, "summary"));
    add_part(&text, ".\n", scenario_label(scenario));
    add_part(&text, ", ", rule);
    add_part(&text, ": ", member_text(finding, "message"));
    add_part(&text, "\n", member_text(finding, "where"));
    add_part(&text, "\nfix: ", member_text(cause ? cause : scenario, "fix"));
    json_array_append_new(
        report->results,
        json_pack("{sssIsssos[o]soso*so*so}", "ruleId", id, "ruleIndex",
                  index_of_rule(report, id, cause, finding), "level",
                  level_of(member_text(finding, "severity"), rule), "message",
                  describe_message(buffer_text(&text)), "locations",
                  describe_location(report, source), "partialFingerprints",
                  fingerprint(report, scenario, finding), "codeFlows",
                  describe_flows(report, json_object_get(finding, "timeline")), "stacks",
                  describe_stacks(report, source), "suppressions",
                  known ? json_pack("[{ssss}]", "kind", "external", "justification", known)
                        : json_array()));
    buffer_release(&text);
}

/* Without this, a run that could check nothing would read as one that found nothing. */
static json_t *describe_invocation(const json_t *result)
{
    json_t *notices = json_array();
    const char *problem = member_text(result, "problem");
    if (problem)
        json_array_append_new(
            notices, json_pack("{ssso}", "level", "error", "message", describe_message(problem)));
    size_t index;
    const json_t *scenario;
    json_array_foreach (json_object_get(result, "scenarios"), index, scenario) {
        if (!scenario_is_open(scenario))
            continue;
        char *caveat = scenario_caveat(scenario);
        char *text = text_format("%s is undecided: %s", scenario_label(scenario), caveat);
        json_array_append_new(
            notices, json_pack("{ssso}", "level", "error", "message", describe_message(text)));
        free(text);
        free(caveat);
    }
    return json_pack("{sbso}", "executionSuccessful", !json_array_size(notices),
                     "toolExecutionNotifications", notices);
}

char *sarif_report(const json_t *result)
{
    const char *target = member_text_or(result, "target", "");
    const char *slash = strrchr(target, '/');
    struct report report = {result, name_folder(target), slash ? slash + 1 : target, json_array(),
                            json_array()};
    size_t i, j;
    const json_t *scenario, *finding;
    json_array_foreach (json_object_get(result, "scenarios"), i, scenario)
        json_array_foreach (json_object_get(scenario, "findings"), j, finding)
            add_finding(&report, scenario, finding);
    json_t *log = json_pack("{sssss[{s{s{ssso}}s[o]so}]}", "$schema", SCHEMA, "version", "2.1.0",
                            "runs", "tool", "driver", "name", "idemrig", "rules", report.rules,
                            "invocations", describe_invocation(result), "results", report.results);
    char *json = json_dumps(log, JSON_INDENT(2));
    char *text = text_format("%s\n", json);
    free(json);
    json_decref(log);
    free(report.folder);
    return text;
}
