/* Fits a statement into a line of a timeline. */
#ifndef IDEMRIG_PROTOCOLS_BRIEF_H
#define IDEMRIG_PROTOCOLS_BRIEF_H

/*
 * A long one first loses its lists, such as of columns, because what follows them says more: the
 * table, a condition, ON CONFLICT. Then it loses its end. The caller frees.
 */
char *statement_in_brief(const char *text);

#endif
