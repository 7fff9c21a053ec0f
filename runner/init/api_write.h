/* One operation of an API as a member of `writes`: drafting it, and improving it by trying it. */
#ifndef IDEMRIG_RUNNER_INIT_API_WRITE_H
#define IDEMRIG_RUNNER_INIT_API_WRITE_H

#include "runner/init/api_client.h"

enum write_state {
    /* These go into the target. */
    WRITE_UNTRIED, /* the server did not start */
    WRITE_WORKS,
    WRITE_IGNORES_KEY,
    WRITE_IS_FAULTY, /* a plain write or retry does not pass, for some other reason */
    /* These become comments. */
    WRITE_UNFINISHED,
    WRITE_OVERWRITES, /* so a second run leaves nothing to count */
    WRITE_STATES,
};

struct api_write {
    const struct api_operation *operation;
    enum write_state state;
    json_t *settings;  /* as in the target, with its own `key`; NULL if nothing could be drafted */
    bool declares_key; /* the file says where its key travels */
    bool heeds_key;    /* a retry at the same instance added nothing */
    char *reason;      /* for its state, or NULL */
};

/* Whether it may be a write: a POST or a PATCH, or a PUT or a DELETE that declares a key. */
bool api_operation_may_write(const struct api *api, const struct api_operation *operation);

/* The header in which the file has this operation's key travel, interned; or NULL. */
const char *api_operation_key_header(const struct api *api, const struct api_operation *operation);

/* Sets all but `operation`, afresh. */
void api_write_draft(struct api_write *write, struct api_client *client);

/* Of a text with several lines, such as the end of a log, the first is kept. */
void api_write_set_state(struct api_write *write, enum write_state state, const char *reason);

bool api_write_is_in_target(const struct api_write *write);

/* Has the type that list_release takes. */
void api_write_free(void *pointer);

#endif
