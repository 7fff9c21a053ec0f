/* One line of an editor scenario, as a struct. The only verb is `send`, of a batch of patches. */
#ifndef IDEMRIG_EDITOR_ACTION_H
#define IDEMRIG_EDITOR_ACTION_H

#include "harness/input/node.h"

#include <stdbool.h>
#include <stdint.h>

/* How the mock answers the editor's acknowledgement. */
enum ack_reply {
    ACK_ACCEPTED,
    ACK_LATE,    /* with the answer for a patch that is no longer awaited */
    ACK_LOST,    /* the connection is closed without an answer */
    ACK_SILENCE, /* not until the editor has had time to give up, and then as late */
};

/* As a line's `ack` spells it. NULL for ACK_ACCEPTED, which is the default. */
const char *ack_reply_name(enum ack_reply reply);

/* Its texts are borrowed from the line. */
struct editor_action {
    const char *batch; /* its name; to send a name again is to repeat its patches */
    const char *like;  /* an earlier batch whose text is sent under new ids, or NULL */
    int64_t patches;   /* how many the batch has; 0 if the line gives no number */
    bool fills_memory; /* the batch has as many patches as the editor remembers */
    bool twice;        /* each patch is sent twice, without waiting in between */
    enum ack_reply ack;
};

/* The lines of one case, checked against each other, as a new array. */
json_t *editor_read_actions(struct node block);

/* Compiles a line that has passed the schema. */
struct editor_action editor_action_read(const json_t *line);

#endif
