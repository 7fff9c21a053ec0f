/*
 * Text for a person. Whatever is printed stays text: control characters in it, line breaks
 * included, are shown as escapes, so that a subject cannot steer the terminal.
 */
#ifndef IDEMRIG_REPORTS_SCREEN_H
#define IDEMRIG_REPORTS_SCREEN_H

#include "harness/base/text.h"

#include <stdio.h>

enum style { STYLE_PLAIN, STYLE_BOLD, STYLE_DIM, STYLE_BAD, STYLE_GOOD, STYLE_DOUBT };

struct screen {
    FILE *file;
    bool colour;
    bool lists_skips; /* otherwise they are folded into a line */
    size_t width;     /* of the terminal; 0 when the file is not one */
    size_t column;    /* characters on the current line so far */
};

/* A screen that prints into memory. It must stay in place until its text has been taken. */
struct text_screen {
    struct screen screen;
    char *text;
    size_t size;
};

struct screen *text_screen_open(struct text_screen *memory);

/* Closes it. The caller frees. */
char *text_screen_take(struct text_screen *memory);

/* Colours only a terminal, and not under NO_COLOR. The file stays the caller's. */
struct screen screen_open(FILE *file);

void screen_put(struct screen *screen, enum style style, const char *format, ...) PRINTF_LIKE(3);
void screen_line(struct screen *screen, enum style style, const char *format, ...) PRINTF_LIKE(3);
void screen_end_line(struct screen *screen);

/* Adds spaces up to `column`. */
void screen_pad(struct screen *screen, size_t column);

/* Ends the line with prose, which on a terminal wraps back to the current column. */
void screen_prose(struct screen *screen, const char *text);

/* Prints each line of `text` after `prefix`. */
void screen_block(struct screen *screen, enum style style, const char *prefix, const char *text);

/* On a terminal, shows a line that stays until the next call. Pass "" before printing more. */
void screen_status(struct screen *screen, const char *text);

/* The text as screen_put would show it: valid UTF-8 on one line. The caller frees. */
char *screen_harmless(const char *text);

/* The columns that screen_put would fill. NULL fills none. */
size_t screen_measure(const char *text);

/* "s", or "" for one. */
const char *plural(size_t count);

#endif
