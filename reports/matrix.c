#include "reports/matrix.h"

#include "harness/base/json.h"
#include "harness/judge/verdict.h"

enum { PAGE_WIDTH = 100, GROUP = 5, ROWS_UNDER_NUMBERS = 40 };

/* The scenarios from `first` up to `end`, drawn from the screen's column `margin` on. */
struct band {
    const struct list *ids;
    size_t first;
    size_t end;
    size_t margin;
};

static void move_to_cell(struct screen *screen, const struct band *band, size_t at)
{
    size_t offset = at - band->first;
    screen_pad(screen, band->margin + offset + offset / GROUP);
}

/* Each scenario's number, written downwards. */
static void print_numbers(struct screen *screen, const struct band *band)
{
    size_t place = 1;
    while (place * 10 <= band->end)
        place *= 10;
    for (; place; place /= 10) {
        for (size_t at = band->first; at < band->end; at++) {
            move_to_cell(screen, band, at);
            if (at + 1 >= place)
                screen_put(screen, STYLE_DIM, "%zu", (at + 1) / place % 10);
        }
        screen_end_line(screen);
    }
}

static void put_cell(struct screen *screen, const struct matrix_row *row, const char *id)
{
    const json_t *scenario = json_object_get(row->results, id);
    if (json_has_text(row->red, id))
        screen_put(screen, STYLE_BAD, "X");
    else if (!scenario)
        screen_put(screen, STYLE_DIM, ".");
    else if (verdict_of(scenario) == VERDICT_PASS)
        screen_put(screen, STYLE_GOOD, "o");
    else
        screen_put(screen, STYLE_DOUBT, "?");
}

static void print_band(struct screen *screen, const struct band *band, const struct list *rows)
{
    for (size_t index = 0; index < rows->count; index++) {
        const struct matrix_row *row = rows->items[index];
        if (index % ROWS_UNDER_NUMBERS == 0)
            print_numbers(screen, band);
        screen_put(screen, row->marked ? STYLE_BAD : STYLE_PLAIN, "%c %s", row->marked ? '!' : ' ',
                   row->label);
        for (size_t at = band->first; at < band->end; at++) {
            move_to_cell(screen, band, at);
            put_cell(screen, row, band->ids->items[at]);
        }
        screen_end_line(screen);
    }
    screen_end_line(screen);
}

static void print_key(struct screen *screen, const struct list *ids)
{
    size_t width = 0;
    list_foreach (const char, id, ids)
        if (screen_measure(id) > width)
            width = screen_measure(id);
    width += sizeof "  12 ";
    size_t across = width < PAGE_WIDTH ? PAGE_WIDTH / width : 1;
    size_t rows = (ids->count + across - 1) / across;
    for (size_t row = 0; row < rows; row++) {
        for (size_t at = row; at < ids->count; at += rows) {
            screen_pad(screen, at / rows * width);
            screen_put(screen, STYLE_DIM, "%4zu ", at + 1);
            screen_put(screen, STYLE_PLAIN, "%s", (const char *)ids->items[at]);
        }
        screen_end_line(screen);
    }
    screen_line(screen, STYLE_DIM,
                "  X red   o passed   . not run   ? undecided, skipped or red unmutated"
                "   ! not killed");
    screen_end_line(screen);
}

void matrix_print(struct screen *screen, const json_t *unmutated, const struct list *rows)
{
    struct list ids = {0};
    const char *id;
    const json_t *scenario;
    json_object_foreach ((json_t *)unmutated, id, scenario)
        if (verdict_of(scenario) != VERDICT_SKIP)
            list_append(&ids, (void *)id);

    struct band band = {.ids = &ids};
    list_foreach (const struct matrix_row, row, rows) {
        size_t margin = screen_measure(row->label) + 4;
        if (margin > band.margin)
            band.margin = margin;
    }
    size_t groups = band.margin + GROUP < PAGE_WIDTH ? (PAGE_WIDTH - band.margin) / (GROUP + 1) : 1;
    for (; band.first < ids.count; band.first = band.end) {
        band.end = band.first + groups * GROUP;
        if (band.end > ids.count)
            band.end = ids.count;
        print_band(screen, &band, rows);
    }
    print_key(screen, &ids);
    list_release(&ids, NULL);
}
