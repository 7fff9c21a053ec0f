/*
 * The kind `editor` (harness/input/kind.h): a program that follows a stream of patches from a
 * server, which we play, and applies and acknowledges each.
 */
#ifndef IDEMRIG_EDITOR_EDITOR_H
#define IDEMRIG_EDITOR_EDITOR_H

#include "harness/judge/journal.h"
#include "harness/subject/subject.h"

void editor_read_target(struct node target, json_t *settings);
json_t *editor_read_steps(struct node block);
void editor_play(struct subject *subject, const json_t *block, struct journal *journal);

#endif
