#include "reports/timeline_text.h"

#include "harness/base/json.h"

/* One long line should not push every answer off the screen. */
enum { WIDEST_ALIGNED_TEXT = 56, WIDEST_ALIGNED_ANSWER = 24, WIDEST_LOG_LINE = 80 };

bool timeline_has_several_instances(const json_t *timeline)
{
    size_t i, j;
    const json_t *event, *number;
    json_array_foreach (timeline, i, event)
        json_array_foreach (json_object_get(event, "instances"), j, number)
            if (json_integer_value(number) > 1)
                return true;
    return false;
}

static void add_instances(struct buffer *text, const json_t *event)
{
    const json_t *numbers = json_object_get(event, "instances");
    size_t index;
    const json_t *number;
    json_array_foreach (numbers, index, number) {
        if (!index)
            buffer_printf(text, "instance%s ", plural(json_array_size(numbers)));
        buffer_printf(text, "%s%lld", index ? ", " : "", json_integer_value(number));
    }
}

/* Who printed it comes first, as Docker Compose has it. */
static void add_log_line(struct buffer *text, const json_t *event, bool names_instances)
{
    const char *line = member_text_or(event, "text", "");
    size_t shown = text_whole_characters(line, WIDEST_LOG_LINE);
    json_int_t more = member_integer(event, "more");
    if (names_instances)
        add_instances(text, event);
    if (!text->size)
        buffer_printf(text, "%s", member_text_or(event, "worker", "server"));
    buffer_printf(text, " | %.*s%s", (int)shown, line, line[shown] ? "…" : "");
    if (more)
        buffer_printf(text, "  (+%lld line%s)", more, plural((size_t)more));
}

/* The timeline with each `text` as it is to be printed. A new array. */
static json_t *spell_out(const json_t *timeline)
{
    bool names_instances = timeline_has_several_instances(timeline);
    json_t *rows = json_deep_copy(timeline);
    size_t index;
    json_t *row;
    json_array_foreach (rows, index, row) {
        struct buffer text = {0};
        if (member_flag(row, "log")) {
            add_log_line(&text, row, names_instances);
        } else {
            if (names_instances)
                add_instances(&text, row);
            buffer_printf(&text, "%s%s", text.size ? "  " : "", member_text_or(row, "text", ""));
        }
        json_object_set_new(row, "text", json_from_text(buffer_text(&text)));
        buffer_release(&text);
    }
    return rows;
}

static size_t column_width(const json_t *rows, const char *member, size_t limit)
{
    size_t widest = 0;
    size_t index;
    const json_t *row;
    json_array_foreach (rows, index, row) {
        size_t width = screen_measure(member_text(row, member));
        if (width > widest && width <= limit && !member_flag(row, "log"))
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

void timeline_print(struct screen *screen, const json_t *timeline)
{
    json_auto_t *rows = spell_out(timeline);
    size_t text_at = 2 + column_width(rows, "actor", WIDEST_ALIGNED_ANSWER);
    size_t answer_at = text_at + column_width(rows, "text", WIDEST_ALIGNED_TEXT);
    size_t effects_at = answer_at + column_width(rows, "answer", WIDEST_ALIGNED_ANSWER);
    size_t index;
    const json_t *row;
    json_array_foreach (rows, index, row) {
        enum style style = member_flag(row, "log") ? STYLE_DIM : STYLE_PLAIN;
        put_cell(screen, 2, STYLE_BOLD, "", member_text(row, "actor"));
        put_cell(screen, text_at, style, "", member_text(row, "text"));
        put_cell(screen, answer_at, STYLE_PLAIN, "", member_text(row, "answer"));
        put_cell(screen, effects_at, STYLE_PLAIN, "effects: ", member_text(row, "effects"));
        put_cell(screen, answer_at, STYLE_BAD, "<- ", member_text(row, "note"));
        const json_t *source = json_object_get(row, "source");
        if (member_text(source, "file"))
            screen_put(screen, STYLE_DIM, "  %s:%lld", member_text(source, "file"),
                       member_integer(source, "line"));
        screen_end_line(screen);
    }
}
