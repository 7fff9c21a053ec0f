#include "reports/finding.h"

#include "harness/base/json.h"
#include "reports/timeline_text.h"
#include "reports/writes.h"

#include <stdlib.h>
#include <string.h>

static bool is_dialect(const json_t *finding)
{
    return member_is(finding, "rule", "dialect");
}

const json_t *findings_first_new(const json_t *scenario)
{
    size_t index;
    const json_t *finding;
    json_array_foreach (json_object_get(scenario, "findings"), index, finding)
        if (!member_text(finding, "known"))
            return finding;
    return NULL;
}

static bool is_shown(const json_t *scenario, const json_t *finding)
{
    return !member_text(finding, "known") || !findings_first_new(scenario);
}

bool findings_are_unsafe(const json_t *scenario)
{
    size_t index;
    const json_t *finding;
    json_array_foreach (json_object_get(scenario, "findings"), index, finding)
        if (is_shown(scenario, finding) && !is_dialect(finding))
            return true;
    return false;
}

char *finding_name(const json_t *finding)
{
    struct buffer name = {0};
    buffer_printf(&name, "%s", member_text(finding, "rule"));
    if (member_text(finding, "about"))
        buffer_printf(&name, " (%s)", member_text(finding, "about"));
    if (member_text(finding, "place"))
        buffer_printf(&name, ", %s", member_text(finding, "place"));
    return buffer_take(&name);
}

static json_t *find_group(const json_t *groups, const char *where)
{
    size_t index;
    json_t *group;
    json_array_foreach (groups, index, group) {
        const char *other = member_text(json_array_get(group, 0), "where");
        if (text_is(where, other) || (!where && !other))
            return group;
    }
    return NULL;
}

struct findings_layout findings_lay_out(const json_t *scenario)
{
    struct findings_layout layout = {json_array(), json_array(), json_array()};
    json_t *rules = json_array(); /* those that have a timeline already */
    size_t index;
    json_t *finding;
    json_array_foreach (json_object_get(scenario, "findings"), index, finding) {
        json_t *group = find_group(layout.groups, member_text(finding, "where"));
        if (!is_shown(scenario, finding)) {
            json_array_append(layout.known, finding);
        } else if (json_has_text(rules, member_text(finding, "rule")) &&
                   !member_text(finding, "scenario")) {
            json_array_append(layout.others, finding);
        } else {
            json_array_append(rules, json_object_get(finding, "rule"));
            if (!group)
                json_array_append_new(layout.groups, group = json_array());
            json_array_append(group, finding);
        }
    }
    json_decref(rules);
    return layout;
}

void findings_layout_release(struct findings_layout *layout)
{
    json_decref(layout->groups);
    json_decref(layout->others);
    json_decref(layout->known);
}

static void print_finding(struct screen *screen, const char *name, const json_t *finding)
{
    screen_put(screen, STYLE_PLAIN, "%s: %s", name, member_text(finding, "message"));
    json_int_t trials = member_integer(finding, "trials");
    if (trials > 1)
        screen_put(screen, STYLE_DIM, "  (in %lld trials)", trials);
    if (member_flag(finding, "chance"))
        screen_put(screen, STYLE_DIM, "  (by chance: a rerun may miss it)");
    if (member_text(finding, "known"))
        screen_put(screen, STYLE_DIM, "  (known)");
    screen_end_line(screen);
}

static void print_log(struct screen *screen, const char *log)
{
    if (!log || !*log)
        return;
    screen_line(screen, STYLE_BOLD, "  the end of the log:");
    screen_block(screen, STYLE_PLAIN, "    ", log);
    screen_end_line(screen);
}

static void print_place(struct screen *screen, const char *label, const json_t *source)
{
    const char *function = member_text(source, "function");
    screen_put(screen, STYLE_BOLD, "  %-8s", label);
    screen_line(screen, STYLE_PLAIN, "%s:%lld%s%s", member_text(source, "file"),
                member_integer(source, "line"), function ? ", in " : "", function ? function : "");
}

static void print_source(struct screen *screen, const json_t *source)
{
    if (!member_text(source, "file"))
        return;
    print_place(screen, "at:", source);
    size_t index;
    const json_t *caller;
    json_array_foreach (json_object_get(source, "callers"), index, caller)
        if (member_text(caller, "file"))
            print_place(screen, index ? "" : "from:", caller);
}

static void print_group(struct screen *screen, const char *id, const json_t *group)
{
    const json_t *first = json_array_get(group, 0);
    screen_put(screen, is_dialect(first) ? STYLE_DOUBT : STYLE_BAD, "FAIL  ");
    screen_put(screen, STYLE_BOLD, "%s   ", id);
    size_t margin = screen->column;
    size_t index;
    const json_t *finding;
    json_array_foreach (group, index, finding) {
        screen_pad(screen, margin);
        print_finding(screen, member_text(finding, "rule"), finding);
    }
    screen_block(screen, STYLE_DIM, "      ", member_text(first, "where"));
    screen_end_line(screen);
    if (json_at(first, "/timeline/0")) {
        timeline_print(screen, json_object_get(first, "timeline"));
        screen_end_line(screen);
    }
    json_array_foreach (group, index, finding)
        print_log(screen, member_text(finding, "log"));
    print_source(screen, json_object_get(first, "source"));
}

void finding_print(struct screen *screen, const json_t *scenario, const json_t *finding)
{
    json_auto_t *group = json_pack("[O]", finding);
    size_t index;
    json_t *other;
    json_array_foreach (json_object_get(scenario, "findings"), index, other)
        if (members_agree(other, finding, "cause") && members_agree(other, finding, "where") &&
            members_agree(other, finding, "place") && is_shown(scenario, other) &&
            !json_find_where(group, "rule", member_text(other, "rule")))
            json_array_append(group, other);
    print_group(screen, scenario_label(scenario), group);
}

void findings_print(struct screen *screen, const json_t *scenario)
{
    struct findings_layout layout = findings_lay_out(scenario);
    size_t index;
    const json_t *item;
    json_array_foreach (layout.groups, index, item)
        print_group(screen, scenario_label(scenario), item);
    json_array_foreach (layout.others, index, item) {
        char *name = finding_name(item);
        screen_put(screen, STYLE_BOLD, "  also:   ");
        print_finding(screen, name, item);
        free(name);
    }
    size_t known = json_array_size(layout.known);
    if (known) {
        screen_put(screen, STYLE_BOLD, "  known:  ");
        screen_line(screen, STYLE_DIM, "%zu more finding%s, which the baseline lists", known,
                    plural(known));
    }
    findings_layout_release(&layout);
}

static void add_shell_word(struct buffer *command, const char *word)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                "0123456789_-+./:@%";
    if (word[strspn(word, plain)] == '\0') {
        buffer_printf(command, "%s", word);
        return;
    }
    buffer_printf(command, "'");
    for (; *word; word++) {
        if (*word == '\'')
            buffer_printf(command, "'\\''");
        else
            buffer_add(command, word, 1);
    }
    buffer_printf(command, "'");
}

struct rerun rerun_of_scenario(const json_t *result, const json_t *scenario)
{
    json_int_t faults = 0;
    size_t index;
    const json_t *finding;
    json_array_foreach (json_object_get(scenario, "findings"), index, finding)
        if (member_integer(finding, "faults") > faults)
            faults = member_integer(finding, "faults");
    return (struct rerun){faults ? "explore" : "check",
                          member_text(result, "target"),
                          member_text(scenario, "id"),
                          (uint64_t)member_integer(result, "seed"),
                          result_has_writes(result) ? write_of(scenario) : NULL,
                          (int)faults};
}

char *rerun_command(const struct rerun *rerun)
{
    struct buffer line = {0};
    buffer_printf(&line, "idemrig %s", rerun->command);
    const char *target = rerun->target;
    if (target && !text_is(target, "idemrig.yaml")) {
        buffer_printf(&line, " %s", target[0] == '-' ? "./" : "");
        add_shell_word(&line, target);
    }
    if (rerun->write) {
        buffer_printf(&line, " --write ");
        add_shell_word(&line, rerun->write);
    }
    if (rerun->faults) {
        buffer_printf(&line, " --faults %d", rerun->faults);
    } else {
        buffer_printf(&line, " --only ");
        add_shell_word(&line, rerun->id);
    }
    buffer_printf(&line, " --seed %llu", (unsigned long long)rerun->seed);
    return buffer_take(&line);
}

void rerun_print(struct screen *screen, const struct rerun *rerun)
{
    char *line = rerun_command(rerun);
    screen_put(screen, STYLE_BOLD, "  rerun:  ");
    screen_line(screen, STYLE_PLAIN, "%s", line);
    free(line);
}
