/* JSON messages over a stream socket, each preceded by its length. */
#ifndef IDEMRIG_RUNNER_JOBS_CHANNEL_H
#define IDEMRIG_RUNNER_JOBS_CHANNEL_H

#include <jansson.h>
#include <stdbool.h>

/* False if the other end is gone. */
bool channel_send(int socket, const json_t *message);

/* Waits for a whole message, a new reference. NULL if the other end is gone before that. */
json_t *channel_receive(int socket);

#endif
