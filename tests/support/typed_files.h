/* For tests of what idemrig reads: files in a scratch folder, and assertions on what comes back. */
#ifndef IDEMRIG_TESTS_TYPED_FILES_H
#define IDEMRIG_TESTS_TYPED_FILES_H

#include <jansson.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* The three settings that a target needs, one line each. */
#define TYPED_SERVER "server: {run: ./serve}\n"
#define TYPED_WRITE "write: {request: POST /notes, json: {text: '{{marker}}'}}\n"
#define TYPED_EFFECTS "effects: {request: GET /notes}\n"
#define TYPED_TARGET TYPED_SERVER TYPED_WRITE TYPED_EFFECTS

/* A group's set-up and tear-down: its tests run inside a scratch folder. */
int typed_files_enter(void **state);
int typed_files_leave(void **state);

void typed_file(const char *path, const char *text);

/* Asserts that `value` equals `expected`, which is YAML, or is NULL as `expected` is. */
void assert_value_is(const json_t *value, const char *expected);
void assert_mentions(const char *text, const char *part);

/* Each loads `target` as the file t.yaml. */
void assert_target_gives(const char *target, const char *pointer, const char *expected);
void assert_target_refused(const char *target, const char *message);

#endif
