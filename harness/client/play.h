/*
 * The interpreter of client scenarios. A client is a command that writes to a server. Each action
 * runs the command once against a mock server, which answers as the action says, and then judges
 * the client's retries and its exit status.
 */
#ifndef IDEMRIG_CLIENT_PLAY_H
#define IDEMRIG_CLIENT_PLAY_H

#include "harness/judge/journal.h"
#include "harness/subject/subject.h"

/* Plays one case. It is the `play` of this kind (harness/input/kind.h). */
void client_play(struct subject *subject, const json_t *block, struct journal *journal);

#endif
