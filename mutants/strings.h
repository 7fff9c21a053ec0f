/*
 * Faults for the SQL, the Lua and the Redis commands that a program holds in strings.
 *
 * A string may be written in pieces, as in `"... WHERE a = " + a + " AND b"`. The mutators read a
 * view of it: a copy of the same length, in which each byte that is not of the text is a mark.
 */
#ifndef IDEMRIG_MUTANTS_STRINGS_H
#define IDEMRIG_MUTANTS_STRINGS_H

#include <jansson.h>

enum {
    MARK_GAP = '\v',      /* what counts as a blank: quotes and signs between pieces, or `\n` */
    MARK_INSERTED = '\1', /* a value that is put in from within a piece, as by `${a}` */
    MARK_ADDED = '\2',    /* a value between pieces */
};

/*
 * Marks the escapes that stand for blanks in `size` bytes of a view. Line breaks and indentation
 * are marked too, so that no change takes them away: a here document depends on them.
 */
void strings_mark_blanks(char *view, size_t size);

/*
 * `written` is the source of which `view` is the view. Returns a new array of {"operator", "start",
 * "end", "replacement"}, each to be applied to `written`, with "removes" if it adds no text.
 */
json_t *strings_mutations(const char *view, const char *written);

#endif
