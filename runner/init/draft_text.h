/* The layout and the comments of the file that `init` writes. */
#ifndef IDEMRIG_RUNNER_INIT_DRAFT_TEXT_H
#define IDEMRIG_RUNNER_INIT_DRAFT_TEXT_H

#include <jansson.h>

/* A draft's member that is no setting: effects by name, which are written as comments after its
 * own. */
#define OTHER_EFFECTS "other_effects"

/* The file, with its comments and then `ending`. The caller frees. */
char *draft_text(const json_t *draft, const char *ending);

#endif
