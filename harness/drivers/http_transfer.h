/* One request on its way through libcurl, as the files of the HTTP driver share it. */
#ifndef IDEMRIG_DRIVERS_HTTP_TRANSFER_H
#define IDEMRIG_DRIVERS_HTTP_TRANSFER_H

/* The successor of CURLOPT_PROTOCOLS needs libcurl 7.85, and Ubuntu 22.04 has 7.81. */
#define CURL_DISABLE_DEPRECATION

#include "harness/drivers/connections.h"
#include "harness/drivers/http.h"

#include <curl/curl.h>
#include <sys/eventfd.h>

struct http {
    struct loop *loop;
    CURLM *multi;
    CURLSH *kept; /* see http_keep_connections; or NULL */
    int timer;
    size_t under_way; /* how many transfers */
    size_t received;  /* bytes of their bodies, and of any that overflowed meanwhile */

    struct shared_host shared_host;
    struct connections connections;
};

struct transfer {
    struct exchange exchange;
    struct http *http;
    CURL *easy;
    struct http_options options;

    /* The request. */
    struct curl_slist *headers;
    struct buffer body;
    size_t sent;
    bool holds_back;
    struct buffer preamble;              /* see add_raw_header */
    struct curl_slist *own_host_headers; /* to send if the shared Host is turned away, or NULL */
    struct answer refusal; /* what the shared Host got, while that second try is under way */

    /* The connection. */
    enum scheme scheme;
    bool is_kept;
    int socket;
    struct connection *connection; /* NULL until the socket is connected */
    enum {
        OFFERS_BOTH,
        MET_HTTP2,    /* in which the preamble cannot be sent */
        OFFERS_HTTP1, /* alone, on a second connection */
        HAS_HTTP1,
    } version;

    /* The answer. */
    size_t received;
    size_t header_lines, header_bytes;
    struct buffer head; /* the status line and headers, without interim answers or trailers */
    bool has_whole_head;
    bool has_unknown_coding;
    char cause[CURL_ERROR_SIZE];
};

static inline void transfer_ring_bell(const struct transfer *transfer)
{
    if (transfer->options.bell)
        eventfd_write(*transfer->options.bell, 1);
}

/* http_request.c */

/* All of the message but its usual headers. */
void transfer_set_request(struct transfer *transfer, const struct message *message);

/* Needs the endpoint to be set, as that decides whether the connection is kept. */
void transfer_set_headers(struct transfer *transfer, const char *address, json_t *headers);

/* http_connection.c */

void transfer_set_endpoint(struct transfer *transfer, const struct endpoint *endpoint,
                           const char *path);

/* Call this once libcurl has let go of the socket. */
void transfer_forget_connection(struct transfer *transfer);

/* What libcurl was built without, which the scheme needs; or NULL. */
const char *http_find_lack(enum scheme scheme);

/* http_answer.c */

void transfer_await_answer(struct transfer *transfer);

/* Fills in the exchange's answer, once libcurl has ended with that code. */
void transfer_read_answer(struct transfer *transfer, CURLcode code);

/* Makes ready for another answer to the same request. */
void transfer_forget_answer(struct transfer *transfer);

#endif
