/*
 * A server of idempotent writes in miniature, which takes each request a step at a time. It knows
 * nothing of histories or rules. Every design without a flaw is correct.
 */
#ifndef IDEMRIG_TESTS_MODEL_SERVER_H
#define IDEMRIG_TESTS_MODEL_SERVER_H

#include <stdbool.h>

enum { MODEL_TENANTS = 2, MODEL_ROUTES = 2, MODEL_KEYS = 3, MODEL_REQUESTS = 3 };

/* A flaw shows under one key only, and one request is always refused. */
enum { FLAWED_KEY = MODEL_KEYS - 1, INVALID_REQUEST = MODEL_REQUESTS - 1 };

enum flaw {
    NO_FLAW,
    FORGETS_KEY,
    RECORDS_AFTER_COMMIT,
    COMMITS_UNGUARDED,
    LOSES_WRITE,
    IGNORES_REQUEST,
    IGNORES_TENANT,
    IGNORES_ROUTE,
    APPLIES_REFUSED,
    RENDERS_AFRESH,
    REFUSES_RETRY,
    NEVER_LAPSES,
    KEEPS_REFUSED_CLAIM,
    LAPSES_AT_ONCE,
    TAKES_DEAD_CLAIM,
    LACKS_FENCE,
};

struct design {
    int lease;              /* in seconds, or 0 for none */
    bool fences;            /* else the first to commit wins */
    bool takes_dead_claims; /* before their lease is over */
    bool keeps_keys;        /* past their retention */
    bool scopes_by_route;   /* else another route is another request */
    bool compares_early;    /* so that another request is refused even while the key is in flight */
    bool validates_early;   /* before it claims */
    bool frees_after_error;
    enum flaw flaw;
};

struct intent {
    int tenant, route, key, request;
};

enum phase { TO_CLAIM, TO_COMMIT, TO_ANSWER, ENDED };

struct model_call {
    struct intent intent;
    int *effects; /* what its commit adds one to */
    bool fails;   /* in place of its commit */

    enum phase phase;
    int token;
    int status;
    int id; /* of what a 201 says was made */
};

struct model_record {
    enum { KEY_FREE, KEY_CLAIMED, KEY_DONE } state;
    struct intent intent;
    int token, claimed_at, id;
    bool is_abandoned;
};

/* Zeroed but for its design, it is new. */
struct model_server {
    struct design design;
    int now; /* in seconds */
    int serial;
    struct model_record records[MODEL_TENANTS][MODEL_ROUTES][MODEL_KEYS];
};

void model_step(struct model_server *server, struct model_call *call);
void model_kill(struct model_server *server, struct model_call *call);
void model_end_retention(struct model_server *server);

#endif
