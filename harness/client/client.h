/* The kind `client` (harness/input/kind.h): a command that writes to a server, which we play. */
#ifndef IDEMRIG_CLIENT_CLIENT_H
#define IDEMRIG_CLIENT_CLIENT_H

#include "harness/judge/journal.h"
#include "harness/subject/subject.h"

void client_read_target(struct node target, json_t *settings);
json_t *client_read_steps(struct node block);
void client_play(struct subject *subject, const json_t *block, struct journal *journal);

#endif
