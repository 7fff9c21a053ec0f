/* Follows a request's connection, from its socket to the moment at which the request goes out. */
#include "harness/drivers/http_transfer.h"

#include <stdlib.h>

static int note_socket(void *context, curl_socket_t fd, curlsocktype purpose)
{
    (void)purpose;
    ((struct transfer *)context)->socket = fd;
    return CURL_SOCKOPT_OK;
}

static struct connection *connection_of(struct transfer *transfer)
{
    if (!transfer->connection)
        transfer->connection = connections_add(&transfer->http->connections, transfer->socket);
    return transfer->connection;
}

void transfer_forget_connection(struct transfer *transfer)
{
    if (transfer->connection)
        transfer->connection->is_closed = true;
    transfer->connection = NULL;
}

static CURLcode before_handshake(CURL *easy, void *tls_context, void *context)
{
    (void)easy;
    struct connection *connection = connection_of(context);
    connection->has_tls = true;
    tls_prepare(tls_context, &connection->reader);
    return CURLE_OK;
}

/* NULL if it is in the clear. */
static SSL *tls_of(const struct transfer *transfer)
{
    struct curl_tlssessioninfo *session = NULL;
    if (transfer->scheme == SCHEME_HTTPS)
        curl_easy_getinfo(transfer->easy, CURLINFO_TLS_SSL_PTR, &session);
    return session ? session->internals : NULL;
}

static bool send_preamble(struct transfer *transfer, SSL *tls)
{
    const struct buffer *preamble = &transfer->preamble;
    if (!tls)
        return send(transfer->socket, preamble->data, preamble->size, MSG_NOSIGNAL | MSG_MORE) ==
               (ssize_t)preamble->size;
    if (tls_has_agreed(tls, "h2"))
        transfer->version = MET_HTTP2;
    else if (transfer->version == OFFERS_BOTH || tls_has_agreed(tls, "http/1.1"))
        transfer->version = HAS_HTTP1;
    return transfer->version == HAS_HTTP1 && tls_send(tls, transfer->socket, preamble);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the type is libcurl's. */
static int before_request(void *context, char *peer, char *local, int peer_port, int local_port)
{
    (void)peer, (void)local, (void)peer_port, (void)local_port;
    struct transfer *transfer = context;
    struct connection *connection = connection_of(transfer);
    SSL *tls = tls_of(transfer);
    if (transfer->preamble.size && !send_preamble(transfer, tls))
        return CURL_PREREQFUNC_ABORT;
    if (tls)
        tls_learn_keys(&connection->reader, tls);
    connection->awaits_answer = !transfer->options.is_aside;
    return CURL_PREREQFUNC_OK;
}

void transfer_set_endpoint(struct transfer *transfer, const struct endpoint *endpoint,
                           const char *path)
{
    static const long versions[SCHEMES] = {[SCHEME_HTTP] = CURL_HTTP_VERSION_1_1,
                                           [SCHEME_HTTPS] = CURL_HTTP_VERSION_2TLS,
                                           [SCHEME_H2C] = CURL_HTTP_VERSION_2_PRIOR_KNOWLEDGE};
    CURL *easy = transfer->easy;
    char *url = endpoint_url(endpoint, path);
    curl_easy_setopt(easy, CURLOPT_URL, url);
    free(url);
    transfer->scheme = endpoint->scheme;
    curl_easy_setopt(easy, CURLOPT_PROTOCOLS, (long)(CURLPROTO_HTTP | CURLPROTO_HTTPS));
    curl_easy_setopt(easy, CURLOPT_HTTP_VERSION, versions[endpoint->scheme]);
    curl_easy_setopt(easy, CURLOPT_PROXY, "");
    curl_easy_setopt(easy, CURLOPT_SSL_VERIFYPEER, (long)endpoint->is_verified);
    curl_easy_setopt(easy, CURLOPT_SSL_VERIFYHOST, endpoint->is_verified ? 2L : 0L);
    if (endpoint->ca) {
        curl_easy_setopt(easy, CURLOPT_CAINFO, endpoint->ca);
        curl_easy_setopt(easy, CURLOPT_CAPATH, NULL);
    }
    /* When a reused connection dies, libcurl sends the request again and reports one answer. */
    transfer->is_kept = transfer->http->kept && endpoint->scheme == SCHEME_HTTP;
    curl_easy_setopt(easy, CURLOPT_SHARE, transfer->is_kept ? transfer->http->kept : NULL);
    curl_easy_setopt(easy, CURLOPT_FRESH_CONNECT, (long)!transfer->is_kept);
    curl_easy_setopt(easy, CURLOPT_FORBID_REUSE, (long)!transfer->is_kept);
    curl_easy_setopt(easy, CURLOPT_SOCKOPTFUNCTION, note_socket);
    curl_easy_setopt(easy, CURLOPT_SOCKOPTDATA, transfer);
    curl_easy_setopt(easy, CURLOPT_SSL_CTX_FUNCTION, before_handshake);
    curl_easy_setopt(easy, CURLOPT_SSL_CTX_DATA, transfer);
    curl_easy_setopt(easy, CURLOPT_PREREQFUNCTION, before_request);
    curl_easy_setopt(easy, CURLOPT_PREREQDATA, transfer);
}

const char *http_find_lack(enum scheme scheme)
{
    const curl_version_info_data *build = curl_version_info(CURLVERSION_NOW);
    if (scheme == SCHEME_HTTPS && !text_starts(build->ssl_version, "OpenSSL/"))
        return "no answer (https needs a libcurl that was built with OpenSSL)";
    if (scheme == SCHEME_H2C && !(build->features & CURL_VERSION_HTTP2))
        return "no answer (h2c needs a libcurl that was built with HTTP/2)";
    return NULL;
}
