#include "reports/timeline_text.h"

#include "harness/base/json.h"

/* One long line should not push every answer off the screen. */
enum { WIDEST_ALIGNED_TEXT = 56, WIDEST_ALIGNED_ANSWER = 24 };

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

void timeline_print(struct screen *screen, const json_t *timeline)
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
