/*
 * The interpreter of editor scenarios. An editor is a program that follows a stream of patches from
 * a server, and applies and acknowledges each. Each case starts the editor against a mock server,
 * sends the actions' patches, and counts how often each was applied.
 */
#ifndef IDEMRIG_EDITOR_PLAY_H
#define IDEMRIG_EDITOR_PLAY_H

#include "harness/judge/journal.h"
#include "harness/subject/subject.h"

/* Plays one case. It is the `play` of this kind (harness/input/kind.h). */
void editor_play(struct subject *subject, const json_t *block, struct journal *journal);

#endif
