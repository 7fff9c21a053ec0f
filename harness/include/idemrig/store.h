/*
 * A store of idempotency keys with leased claims, as a table of functions.
 *
 * A request claims its key, does its write between `begin` and `commit`, and calls `complete`
 * inside that transaction, so a key is done exactly when its write has committed. A claim whose
 * lease has lapsed therefore wrote nothing, and a retry takes it over under a new token.
 *
 * `self` is the store's own handle, such as a database connection, used by one thread at a time.
 * Handles on the same data may be used at once, from any number of processes. A store never reads
 * a clock: `now` is the caller's, in milliseconds since the Unix epoch. Arguments are borrowed.
 */
#ifndef IDEMRIG_STORE_H
#define IDEMRIG_STORE_H

#include <stddef.h>
#include <stdint.h>

enum { IDEMRIG_TOKEN_SIZE = 64 };

/* Two keys are the same only if all three parts are, byte for byte. */
struct idemrig_key {
    const char *workspace;
    const char *user;
    const char *name;
};

/* What a completed request was told. The store keeps it without interpreting it. */
struct idemrig_answer {
    int status;
    char *headers; /* UTF-8 text */
    void *body;    /* any bytes; may be NULL when there are none */
    size_t body_size;
};

enum idemrig_state {
    IDEMRIG_FREE,      /* never claimed, released, lapsed or past retention; only from `look_up` */
    IDEMRIG_CLAIMED,   /* the caller now holds the key; only from `claim` */
    IDEMRIG_IN_FLIGHT, /* the same request holds it, inside its lease */
    IDEMRIG_DONE,      /* the same request has completed */
    IDEMRIG_UNKNOWN,   /* the same request may or may not have been applied */
    IDEMRIG_REUSED,    /* it belongs to a request with another hash */
};

/*
 * How a key stands for one request. The store overwrites all of it, also when it fails. Its
 * pointers are NULL or come from malloc, and the caller frees them.
 */
struct idemrig_record {
    enum idemrig_state state;
    char token[IDEMRIG_TOKEN_SIZE]; /* CLAIMED and UNKNOWN: a string that no other claim has */
    struct idemrig_answer answer;   /* DONE */
    char *note;                     /* UNKNOWN: what `record_unknown` was given */
};

enum idemrig_result {
    IDEMRIG_OK,
    IDEMRIG_LOST,   /* the token does not hold the key (any more); nothing was changed */
    IDEMRIG_FAILED, /* the store failed, and the change may or may not have been made */
};

struct idemrig_store {
    int64_t lease;     /* a claim made at T has lapsed from T + lease on */
    int64_t retention; /* a key last changed at T is free from T + retention on, swept or not */

    /*
     * Takes the key if it is free, and otherwise says how it stands. Of any number of rivals, one
     * is told CLAIMED. Called outside a transaction, so that the others see the claim at once.
     */
    enum idemrig_result (*claim)(void *self, const struct idemrig_key *key,
                                 const char *request_hash, int64_t now,
                                 struct idemrig_record *record);

    /* Says how the key stands, and changes nothing. */
    enum idemrig_result (*look_up)(void *self, const struct idemrig_key *key,
                                   const char *request_hash, int64_t now,
                                   struct idemrig_record *record);

    /*
     * Records the answer of a claimed or unknown key, inside the write's transaction. A lapsed
     * claim still completes unless it was taken over. On LOST the caller must roll back.
     */
    enum idemrig_result (*complete)(void *self, const struct idemrig_key *key, const char *token,
                                    const struct idemrig_answer *answer, int64_t now);

    /*
     * Frees a claimed key. One that is done or unknown stays (LOST), which makes this safe after
     * a commit that was reported as failed and yet went through.
     */
    enum idemrig_result (*release)(void *self, const struct idemrig_key *key, const char *token,
                                   int64_t now);

    /*
     * Records that the write was handed to a party that did not say whether it applied it. The
     * key is then never taken over: retries get the note (UTF-8), and the token to complete it.
     */
    enum idemrig_result (*record_unknown)(void *self, const struct idemrig_key *key,
                                          const char *token, const char *note, int64_t now);

    /* Deletes the keys that are past retention. */
    enum idemrig_result (*sweep)(void *self, int64_t now);

    /* Deletes every key of a workspace, as part of the transaction if there is one. */
    enum idemrig_result (*purge)(void *self, const char *workspace);

    /* The write's transaction. After a failed `begin` or `commit`, call `rollback`. */
    enum idemrig_result (*begin)(void *self);
    enum idemrig_result (*commit)(void *self);
    void (*rollback)(void *self);
};

#endif
