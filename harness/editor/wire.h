/* The messages between an editor and its server, as the target's `editor` block describes them. */
#ifndef IDEMRIG_EDITOR_WIRE_H
#define IDEMRIG_EDITOR_WIRE_H

#include "harness/editor/settings.h"
#include "harness/mock/mock.h"

/* What fills the placeholders of a patch's message. */
struct patch_content {
    json_t *id;     /* a string or an integer */
    json_t *marker; /* a string */
};

/* Whether the request is the one that opens the stream. If so, opens it and sends `hello`. */
bool wire_accept(const struct editor_settings *editor, struct mock_request *request);

bool wire_send_patch(const struct editor_settings *editor, struct mock_request *stream,
                     const struct patch_content *patch, struct error *error);
bool wire_is_ack(const struct editor_settings *editor, const struct mock_request *request,
                 const struct patch_content *patch);

#endif
