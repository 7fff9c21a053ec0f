/* Runs build/leased for a group of tests, and calls it. */
#ifndef TESTS_SUPPORT_LEASED_H
#define TESTS_SUPPORT_LEASED_H

#include <curl/curl.h>
#include <jansson.h>
#include <setjmp.h>
#include <stdarg.h>
#include <sys/types.h>

#include <cmocka.h>

#define ADA "Authorization: Bearer ada-at-acme"
#define BOB "Authorization: Bearer bob-at-acme"
#define KEY "Idempotency-Key: k"
#define INSERT "/documents/notes/insert"
#define HELLO "{\"after\": \"top\", \"text\": \"hello\"}"
#define HEADERS(...) ((const char *[]){__VA_ARGS__, NULL})

enum { PATIENCE_S = 30 };

extern struct leased_server {
    char folder[32];
    pid_t pid;
    char url[64];
} leased;

/* The answer to the latest call. */
extern struct leased_answer {
    json_t *headers;
    char *body;
    size_t size;
    json_t *json;
} leased_last;

/* Set-up and tear-down functions for cmocka. The server inherits the environment. */
int leased_start(void **state);
int leased_stop(void **state);
int leased_empty_workspace(void **state);

/* Kills the server, and starts it again on the same data and another port. */
void leased_restart(void);

/* The caller cleans the handle up. */
CURL *leased_new_client(const char *path);

/* Both return the status. */
long leased_call(const char *method, const char *path, const char **headers, const char *body);
long leased_insert(const char **headers, const char *body);

/* Of the latest answer; empty if it is absent. */
const char *leased_header(const char *name);

void leased_assert_error(long status, long expected_status, const char *expected_code);

/* `expected` is the texts of the blocks of `notes`, each followed by a space. */
void leased_assert_blocks(const char *query, const char *expected);

#endif
