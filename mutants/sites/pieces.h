/*
 * The pieces of a function's body that can be put in braces and repeated without changing what the
 * function does. mutants/schemata.h repeats only the smallest piece around each mutant.
 */
#ifndef IDEMRIG_MUTANTS_SITES_PIECES_H
#define IDEMRIG_MUTANTS_SITES_PIECES_H

#include "mutants/sites/syntax.h"

/*
 * A new object with two arrays:
 *   "spans"         each piece as [start, end]; two that overlap lie one within the other
 *   "first_stores"  the offset of each assignment to a variable that was declared without a value
 */
json_t *pieces_find(const struct node *body);

#endif
