/* What the HTTP driver's own files share. Nothing else includes it. */
#ifndef IDEMRIG_DRIVERS_HTTP_TRANSFER_H
#define IDEMRIG_DRIVERS_HTTP_TRANSFER_H

#include "harness/drivers/http.h"

#include <curl/curl.h>

struct http {
    struct loop *loop;
    CURLM *multi;
    int timer;
    size_t under_way; /* transfers */
    size_t received;  /* by those, and by any that overflowed beside them */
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

    /* The answer. */
    size_t received;
    size_t header_lines, header_bytes;
    bool has_whole_head;
    char cause[CURL_ERROR_SIZE];
};

/* http_request.c */
void transfer_set_request(struct transfer *transfer, const struct message *message);

/* http_answer.c: the first comes before libcurl starts, and the second when it has done. */
void transfer_await_answer(struct transfer *transfer);
void transfer_complete(struct transfer *transfer, CURLcode code);

#endif
