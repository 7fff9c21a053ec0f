/* One call to a function of store.h, as a value, so that it can be built, sent and made. */
#ifndef IDEMRIG_STORE_CALL_H
#define IDEMRIG_STORE_CALL_H

#include "harness/include/idemrig/check.h"
#include "harness/store/action.h"

/* Only the arguments that the verb takes (see store_verbs) are used. The call owns none. */
struct store_call {
    enum store_verb verb; /* never STORE_CLOCK */
    struct idemrig_key key;
    const char *request_hash;
    const char *token;
    const char *workspace;
    int64_t now;
    struct idemrig_answer answer;
    const char *note;
};

struct store_reply {
    enum idemrig_result result;
    bool has_record; /* the call was a `claim` or a `look_up`, and it succeeded */
    struct idemrig_record record;
    const char *error; /* why it failed, if the store says; valid until the next call */
};

/* Makes the call on the handle `self`. The caller releases the reply's record. */
struct store_reply store_call_make(const struct store_call *call,
                                   const struct idemrig_subject *subject, void *self);

enum store_outcome store_reply_outcome(const struct store_reply *reply);

#endif
