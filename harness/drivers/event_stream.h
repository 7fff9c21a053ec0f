/* Reads server-sent events. In a stream of JSON lines, each line counts as an event. */
#ifndef IDEMRIG_DRIVERS_EVENT_STREAM_H
#define IDEMRIG_DRIVERS_EVENT_STREAM_H

#include "harness/base/text.h"

/*
 * Replaces `data` with that of the first whole event past `*offset` that has any, and moves the
 * offset past it. False if there is none yet.
 */
bool event_stream_next(const struct buffer *stream, size_t *offset, struct buffer *data);

#endif
