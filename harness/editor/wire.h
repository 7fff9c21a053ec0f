/* The messages between an editor and its server, as the target's `editor` block describes them. */
#ifndef IDEMRIG_EDITOR_WIRE_H
#define IDEMRIG_EDITOR_WIRE_H

#include "harness/mock/mock.h"

/* Whether the request opens the stream; if so it is answered, and the editor greeted. */
bool wire_accept(const json_t *editor, struct mock_request *request);

/* In these two, `values` has the patch's "patch_id" and "marker". */
bool wire_send_patch(const json_t *editor, struct mock_request *stream, const json_t *values,
                     struct error *error);
bool wire_is_ack(const json_t *editor, const struct mock_request *request, const json_t *values);

#endif
