/*
 * One request and its answer, whether it travels by a driver or is a shell command. A driver
 * allocates a struct of its own whose first member is the exchange. It fills in `answer` from the
 * loop's callbacks, and then calls exchange_finish. exchange_free frees that whole struct.
 */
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
    bool is_failed_call;  /* that response is an error, or a result with isError */
    bool is_command;      /* it is what a command printed, and `status` only stands for */
    int exit_status;      /* this */
    bool breaks_protocol; /* it broke the protocol or a size limit, so cannot be judged */
    bool was_not_sent;    /* the transport has no way to say such a request */
    char *failure;        /* why the answer is missing or not whole, else NULL */
};

struct exchange {
    bool done;
    struct answer answer;

    /*
     * A burst holds back the end of each request (`holds_back` in struct message), and then lets
     * them all go at once. The driver sets `poised` when only send_rest remains to be called, or
     * at the start if it holds nothing back.
     */
    bool poised;

    /*
     * Set by the driver. `send_rest` sends what was held back. `end` closes the connection or ends
     * the process, and is called once.
     */
    void (*send_rest)(struct exchange *exchange);
    void (*end)(struct exchange *exchange);

    /* Optional, for a protocol on top of HTTP: rewrites the answer once it has ended. */
    void (*refine)(struct exchange *exchange);
    json_int_t call_id;
};

/* Hangs up and marks it done. `failure` may be NULL, and is ignored if it was done already. */
void exchange_finish(struct exchange *exchange, const char *failure);

/*
 * Adds to the answer's body. `beside` is the size of the other answers that are under way. Returns
 * false, and records the failure, if all of them together would pass ANSWER_LIMIT.
 */
bool exchange_receive(struct exchange *exchange, const char *data, size_t size, size_t beside);

/* Notes that the answer is too much to take in, and cannot be judged. Always returns false. */
bool exchange_overflow(struct exchange *exchange, const char *format, ...) PRINTF_LIKE(2);

/* Has the type of `is_done` in struct wait. */
bool exchange_is_done(void *exchange);

/* Hangs up if it is still under way. */
void exchange_free(struct exchange *exchange);

/* Frees what it holds, and zeroes it. */
void answer_release(struct answer *answer);

bool answer_is_ok(const struct answer *answer);

/* Borrowed, or NULL. */
const char *answer_header(const struct answer *answer, const char *name);

/* The body as a new value, or NULL if it is not JSON. For large numbers, see json_exact.h. */
json_t *answer_json(const struct answer *answer);

/* Whether the body holds a match for a POSIX extended expression. */
bool answer_matches(const struct answer *answer, const char *pattern);

struct answer_label {
    char text[24];
};

/* "201", "no answer", "exit 0", or for a tool call "result" or "error". */
struct answer_label answer_label(const struct answer *answer);

/* The status and the start of the body, on one line. The caller frees. */
char *answer_describe(const struct answer *answer);

#endif
