/* One request and its answer, over whichever surface. */
#ifndef IDEMRIG_DRIVERS_EXCHANGE_H
#define IDEMRIG_DRIVERS_EXCHANGE_H

#include "harness/base/text.h"

#include <jansson.h>

enum { ANSWER_LIMIT = 64 << 20 };

struct answer {
    int status;      /* 0 if none came */
    json_t *headers; /* by lower-case name; repeated ones are joined by line feeds */
    struct buffer body;
    bool is_rpc;          /* the body is a JSON-RPC response, less its "jsonrpc" and "id" */
    bool is_failed_call;  /* and is an error, or a result with isError */
    bool breaks_protocol; /* or one of our limits: either way, nothing can be read into it */
    char *failure;        /* why the answer is missing or not whole, else NULL */
};

struct exchange {
    bool done;
    struct answer answer;

    bool poised; /* all but the last byte of a request that was to be held back has gone */

    /* The driver's own. `end` lets go of the connection or process, and is called once. */
    void (*send_rest)(struct exchange *exchange);
    void (*end)(struct exchange *exchange);

    /* For a protocol on top of the driver's: reworks the answer once it has ended. */
    void (*refine)(struct exchange *exchange);
    json_int_t call_id;
};

/* Hangs up and marks it done. `failure` may be NULL, and is ignored if it was done already. */
void exchange_finish(struct exchange *exchange, const char *failure);

/*
 * Adds to the answer's body. False, with the failure noted, once it would pass ANSWER_LIMIT
 * together with the `beside` bytes of other answers that are under way.
 */
bool exchange_receive(struct exchange *exchange, const char *data, size_t size, size_t beside);

/* Notes that the answer is too much to take in, and cannot be judged. Always returns false. */
bool exchange_overflow(struct exchange *exchange, const char *format, ...) PRINTF_LIKE(2);

/* Suits struct wait. */
bool exchange_is_done(void *exchange);

/* Hangs up if it is still under way. */
void exchange_free(struct exchange *exchange);

/* Frees what it holds, and zeroes it. */
void answer_release(struct answer *answer);

bool answer_is_ok(const struct answer *answer);

/* Borrowed, or NULL. */
const char *answer_header(const struct answer *answer, const char *name);

/* The body as a new value, or NULL if it is not JSON. json_exact.h tells of large numbers. */
json_t *answer_json(const struct answer *answer);

/* Whether the body holds a match for a POSIX extended expression. */
bool answer_matches(const struct answer *answer, const char *pattern);

struct answer_label {
    char text[24];
};

/* "201", "no answer", or for a tool call "result" or "error". */
struct answer_label answer_label(const struct answer *answer);

/* The status and the start of the body, on one line. The caller frees. */
char *answer_describe(const struct answer *answer);

#endif
