/* A request as somebody without its credentials would send it, for `tenant: none`. */
#ifndef IDEMRIG_DRIVERS_ANONYMOUS_H
#define IDEMRIG_DRIVERS_ANONYMOUS_H

#include <jansson.h>

/* A new request, not yet filled in, with no credential in its headers, path, query or body. */
json_t *request_without_credentials(const json_t *request);

#endif
