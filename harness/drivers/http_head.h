/* The headers of an HTTP answer. libcurl reads them from 7.83 on, but Ubuntu 22.04 has 7.81. */
#ifndef IDEMRIG_DRIVERS_HTTP_HEAD_H
#define IDEMRIG_DRIVERS_HTTP_HEAD_H

#include <jansson.h>

/*
 * `head` is a status line and the lines after it. Returns a new object, which has each value under
 * its name in lower case. The values of a repeated header are joined by line feeds.
 */
json_t *http_head_read(const char *head);

#endif
