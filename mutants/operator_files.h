/*
 * The files of fixtures/operators, and those of their regular expressions that idemrig matches
 * itself. These are POSIX extended ones, with GNU's \b, \s and \w.
 */
#ifndef IDEMRIG_MUTANTS_OPERATOR_FILES_H
#define IDEMRIG_MUTANTS_OPERATOR_FILES_H

#include <jansson.h>
#include <regex.h>
#include <stdbool.h>

/* The value of fixtures/operators/NAME.yaml. It is read once, and borrowed. */
const json_t *operator_file(const char *name);

/*
 * The member `name` of an entry of such a file, compiled once and borrowed; NULL if there is none.
 * It ignores case unless the entry has `upper_case`.
 */
const regex_t *pattern_of(const json_t *entry, const char *name);

/* Whether `text` matches that member, or there is none. */
bool pattern_allows(const json_t *entry, const char *name, const char *text);

#endif
