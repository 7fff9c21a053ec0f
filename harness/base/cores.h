#ifndef IDEMRIG_BASE_CORES_H
#define IDEMRIG_BASE_CORES_H

#include <stddef.h>

/* How many this process may run on. */
size_t usable_cores(void);

#endif
