/* What the HTTP driver's own files share. Nothing else includes it. */
#ifndef IDEMRIG_DRIVERS_HTTP_TRANSFER_H
#define IDEMRIG_DRIVERS_HTTP_TRANSFER_H

#include "harness/drivers/http.h"

#include <curl/curl.h>

enum shared_host_state { SHARED_HOST_UNTRIED, SHARED_HOST_ACCEPTED, SHARED_HOST_DROPPED };

struct http {
    struct loop *loop;
    CURLM *multi;
    int timer;
    size_t under_way; /* transfers */
    size_t received;  /* by those, and by any that overflowed beside them */

    struct port *shared_port; /* of the shared Host, reserved when it is first used */
    enum shared_host_state shared_host;
};

struct transfer {
    struct exchange exchange;
    struct http *http;
    CURL *easy;

    /* The request. */
    struct curl_slist *headers;
    struct buffer body;
    size_t sent;
    bool holds_back;
    struct buffer preamble; /* see add_raw_header */
    int socket;
    enum host_use host_use;
    struct curl_slist *own_host_headers; /* to send if the shared Host is turned away, or NULL */
    struct answer refusal; /* what the shared Host got, while that second try is under way */

    /* The answer. */
    size_t received;
    size_t header_lines, header_bytes;
    bool has_whole_head;
    char cause[CURL_ERROR_SIZE];
};

/* http_request.c. The second gives a new list of lines for libcurl. */
void transfer_set_request(struct transfer *transfer, const struct message *message);
struct curl_slist *header_lines(json_t *headers);

/*
 * http_host.c. The second looks at an answer that has ended. If it is true, it has set the answer
 * aside and changed the headers, and the request is to go again.
 */
void transfer_set_headers(struct transfer *transfer, const char *origin, json_t *headers);
bool transfer_falls_back(struct transfer *transfer);

/* http_answer.c: the first comes before libcurl starts, and the second when it has done. */
void transfer_await_answer(struct transfer *transfer);
void transfer_complete(struct transfer *transfer, CURLcode code);

#endif
