/*
 * Whether any file's times could matter to the subject. Showing them on the fake clock takes two
 * stops at every stat, and a runtime makes thousands as it loads. But only a file that is changed
 * during the run has times that need it, and of those a database, a cache and a log outside the
 * world are not read for their age. Any other is a timed file.
 */
#ifndef IDEMRIG_SUPERVISOR_TIMED_FILES_H
#define IDEMRIG_SUPERVISOR_TIMED_FILES_H

#include "harness/supervisor/supervisor.h"

/* While set, and until a timed file is met, programs start with a stat that does not stop. */
void supervisor_skip_stats(struct supervisor *supervisor, bool skips);

/* Once true, it stays so. */
bool supervisor_has_met_timed_file(struct supervisor *supervisor);

/* Whether some program may have been shown such a file's real times since the clock was reset. */
bool supervisor_has_shown_real_times(struct supervisor *supervisor);

#endif
