/* The cookies that curl's -b FILE would send. */
#ifndef IDEMRIG_RUNNER_INIT_CURL_COOKIES_H
#define IDEMRIG_RUNNER_INIT_CURL_COOKIES_H

#include "harness/base/text.h"

struct cookie_request {
    const char *host;
    const char *path;
    bool is_secure;
};

/*
 * Adds to a Cookie header's value those cookies that suit the request. `jar` is the text of files
 * in the Netscape format, or with Set-Cookie lines.
 */
void curl_cookies_add(struct buffer *header, const char *jar, struct cookie_request request);

#endif
