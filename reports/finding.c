#include "reports/finding.h"

#include "harness/base/json.h"

#include <stdlib.h>
#include <string.h>

/* One long line should not push every answer off the screen. */
enum { WIDEST_ALIGNED_TEXT = 56, WIDEST_ALIGNED_ANSWER = 24 };

static bool is_dialect(const json_t *finding)
{
    return member_is(finding, "rule", "dialect");
}

bool findings_are_unsafe(const json_t *scenario)
{
    size_t index;
    const json_t *finding;
    json_array_foreach (json_object_get(scenario, "findings"), index, finding)
        if (!is_dialect(finding))
            return true;
    return false;
}

static size_t column_width(const json_t *timeline, const char *member, size_t limit)
{
    size_t widest = 0;
    size_t index;
    const json_t *event;
    json_array_foreach (timeline, index, event) {
        size_t width = screen_measure(member_text(event, member));
        if (width > widest && width <= limit)
            widest = width;
    }
    return widest ? widest + 2 : 0;
}

static void put_cell(struct screen *screen, size_t column, enum style style, const char *label,
                     const char *text)
{
    if (!text)
        return;
    screen_pad(screen, screen->column + 2 > column ? screen->column + 2 : column);
    screen_put(screen, style, "%s%s", label, text);
}

static void print_timeline(struct screen *screen, const json_t *timeline)
{
    size_t text_at = 2 + column_width(timeline, "actor", WIDEST_ALIGNED_ANSWER);
    size_t answer_at = text_at + column_width(timeline, "text", WIDEST_ALIGNED_TEXT);
    size_t effects_at = answer_at + column_width(timeline, "answer", WIDEST_ALIGNED_ANSWER);
    size_t index;
    const json_t *event;
    json_array_foreach (timeline, index, event) {
        put_cell(screen, 2, STYLE_BOLD, "", member_text(event, "actor"));
        put_cell(screen, text_at, STYLE_PLAIN, "", member_text(event, "text"));
        put_cell(screen, answer_at, STYLE_PLAIN, "", member_text(event, "answer"));
        put_cell(screen, effects_at, STYLE_PLAIN, "effects: ", member_text(event, "effects"));
        put_cell(screen, answer_at, STYLE_BAD, "<- ", member_text(event, "note"));
        screen_end_line(screen);
    }
}

static bool is_first_at_its_place(const json_t *findings, size_t index)
{
    const char *where = member_text(json_array_get(findings, index), "where");
    for (size_t earlier = 0; earlier < index; earlier++) {
        const char *other = member_text(json_array_get(findings, earlier), "where");
        if (text_is(where, other) || (!where && !other))
            return false;
    }
    return true;
}

static void print_heading(struct screen *screen, const json_t *scenario, const json_t *finding)
{
    screen_put(screen, is_dialect(finding) ? STYLE_DOUBT : STYLE_BAD, "FAIL  ");
    screen_put(screen, STYLE_BOLD, "%s   ", member_text(scenario, "id"));
    screen_put(screen, STYLE_PLAIN, "%s: %s", member_text(finding, "rule"),
               member_text(finding, "message"));
    json_int_t trials = member_integer(finding, "trials");
    if (trials > 1)
        screen_put(screen, STYLE_DIM, "  (in %lld trials)", trials);
    screen_end_line(screen);
}

void findings_print(struct screen *screen, const json_t *scenario)
{
    const json_t *findings = json_object_get(scenario, "findings");
    size_t index;
    const json_t *finding;
    json_array_foreach (findings, index, finding) {
        print_heading(screen, scenario, finding);
        const json_t *timeline = json_object_get(finding, "timeline");
        if (is_first_at_its_place(findings, index) && json_array_size(timeline)) {
            screen_block(screen, STYLE_DIM, "      ", member_text(finding, "where"));
            screen_end_line(screen);
            print_timeline(screen, timeline);
        }
        screen_end_line(screen);
    }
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

void rerun_print(struct screen *screen, const char *command, const json_t *result, const char *id)
{
    struct buffer line = {0};
    buffer_printf(&line, "idemrig %s", command);
    const char *target = member_text(result, "target");
    if (target && !text_is(target, "idemrig.yaml")) {
        buffer_printf(&line, " %s", target[0] == '-' ? "./" : "");
        add_shell_word(&line, target);
    }
    buffer_printf(&line, " --only ");
    add_shell_word(&line, id);
    screen_put(screen, STYLE_BOLD, "  rerun:  ");
    screen_line(screen, STYLE_PLAIN, "%s --seed %lld", buffer_text(&line),
                member_integer(result, "seed"));
    buffer_release(&line);
}
