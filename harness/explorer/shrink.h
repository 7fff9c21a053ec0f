/* Cuts a schedule that broke a rule down to the fewest moves that still do. */
#ifndef IDEMRIG_EXPLORER_SHRINK_H
#define IDEMRIG_EXPLORER_SHRINK_H

#include "harness/explorer/moves.h"

/* `breaks` plays a schedule and says whether it still shows the finding. */
void moves_shrink(struct moves *moves, bool (*breaks)(const struct moves *moves, void *context),
                  void *context);

#endif
