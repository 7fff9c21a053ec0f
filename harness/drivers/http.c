/*
 * In four parts: handing a request to libcurl, following its connection, taking its answer in, and
 * running libcurl on the worker's loop.
 */

/* The successor of CURLOPT_PROTOCOLS needs libcurl 7.85, and Ubuntu 22.04 has 7.81. */
#define CURL_DISABLE_DEPRECATION

#include "harness/drivers/http.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/drivers/connections.h"
#include "harness/drivers/driver.h"
#include "harness/drivers/http_head.h"

#include <ctype.h>
#include <curl/curl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/timerfd.h>
#include <unistd.h>

/* Limits on the headers of one answer, including interim answers and trailers. */
enum { MOST_HEADERS = 2000, HEADER_LIMIT = 1 << 20 };

/* CURLE_TOO_LARGE, which libcurl has from 8.6 on. Before that it gave CURLE_OUT_OF_MEMORY. */
enum { TOO_LARGE = 100 };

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

static void ring_bell(const struct transfer *transfer)
{
    if (transfer->options.bell)
        eventfd_write(*transfer->options.bell, 1);
}

/* The request, which is sent whole or but for its last byte. */

static size_t give_body(char *data, size_t size, size_t count, void *context)
{
    struct transfer *transfer = context;
    size_t left = transfer->body.size - transfer->sent;
    if (transfer->holds_back && left == 1) {
        transfer->exchange.poised = true;
        ring_bell(transfer);
        return CURL_READFUNC_PAUSE;
    }
    left -= transfer->holds_back;
    left = left < size * count ? left : size * count;
    memcpy(data, buffer_text(&transfer->body) + transfer->sent, left);
    transfer->sent += left;
    return left;
}

/*
 * libcurl cannot carry a NUL in a header. So we send the request line and that header ourselves,
 * then open one more header, whose value is the request line that libcurl goes on to send.
 */
static void add_raw_header(struct transfer *transfer, const struct message *message,
                           const char *name, const json_t *value)
{
    buffer_printf(&transfer->preamble, "%s %s HTTP/1.1\r\n%s: ", message->method, message->path,
                  name);
    buffer_add(&transfer->preamble, json_string_value(value), json_string_length(value));
    buffer_printf(&transfer->preamble, "\r\nX-Idemrig-Line: ");
}

static bool holds_nul(const json_t *value)
{
    return json_is_string(value) && strlen(json_string_value(value)) < json_string_length(value);
}

static struct curl_slist *add_header(struct curl_slist *lines, const char *name, json_t *value)
{
    size_t index;
    json_t *item;
    json_array_foreach (value, index, item)
        lines = add_header(lines, name, item);
    if (json_array_size(value) || holds_nul(value))
        return lines;
    /* To libcurl, "Name;" is an empty header, and "Name:" is none at all. */
    const char *text = json_string_value(value);
    char *line =
        !text ? text_format("%s:", name) : text_format(*text ? "%s: %s" : "%s;%s", name, text);
    lines = must(curl_slist_append(lines, line));
    free(line);
    return lines;
}

static struct curl_slist *header_lines(const struct transfer *transfer, json_t *headers)
{
    /*
     * With "Connection: close", an answer shorter than its stated length is noticed at once. A name
     * with no value keeps libcurl from adding that header itself.
     */
    static const char *const ours[] = {"Expect:", "Content-Type:", "Accept-Encoding:"};
    struct curl_slist *lines = NULL;
    const char *name;
    json_t *value;
    json_object_foreach (headers, name, value)
        lines = add_header(lines, name, value);
    if (!transfer->is_kept)
        lines = must(curl_slist_append(lines, "Connection: close"));
    for (size_t i = 0; i < COUNT_OF(ours); i++)
        lines = must(curl_slist_append(lines, ours[i]));
    return lines;
}

static void set_body(struct transfer *transfer, const struct message *message)
{
    if (!message->has_body &&
        (text_is(message->method, "GET") || text_is(message->method, "DELETE")))
        return;
    buffer_add(&transfer->body, message->body.data, message->body.size);
    transfer->holds_back = message->holds_back && message->body.size;
    curl_easy_setopt(transfer->easy, CURLOPT_POST, 1L);
    curl_easy_setopt(transfer->easy, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)message->body.size);
    if (transfer->holds_back) {
        curl_easy_setopt(transfer->easy, CURLOPT_READFUNCTION, give_body);
        curl_easy_setopt(transfer->easy, CURLOPT_READDATA, transfer);
    } else {
        curl_easy_setopt(transfer->easy, CURLOPT_POSTFIELDS, transfer->body.data);
    }
}

static void send_rest(struct exchange *exchange)
{
    struct transfer *transfer = (struct transfer *)exchange;
    transfer->holds_back = false;
    curl_easy_pause(transfer->easy, CURLPAUSE_CONT);
}

static void transfer_set_request(struct transfer *transfer, const struct message *message)
{
    curl_easy_setopt(transfer->easy, CURLOPT_CUSTOMREQUEST, message->method);
    curl_easy_setopt(transfer->easy, CURLOPT_NOBODY, (long)text_is(message->method, "HEAD"));
    const char *name;
    json_t *value;
    json_object_foreach (message->headers, name, value)
        if (holds_nul(value))
            add_raw_header(transfer, message, name, value);
    set_body(transfer, message);
    transfer->exchange.send_rest = send_rest;
    transfer->exchange.poised = !transfer->holds_back;
}

static void transfer_set_headers(struct transfer *transfer, const char *address, json_t *headers)
{
    struct shared_host *host = &transfer->http->shared_host;
    json_t *shared = shared_host_headers(host, transfer->options.host_use, address, headers);
    transfer->headers = header_lines(transfer, shared ? shared : headers);
    if (shared && host->state == SHARED_HOST_UNTRIED)
        transfer->own_host_headers = header_lines(transfer, headers);
    json_decref(shared);
    curl_easy_setopt(transfer->easy, CURLOPT_HTTPHEADER, transfer->headers);
}

/* The connection, from its socket to the moment at which the request goes out. */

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

static void forget_connection(struct transfer *transfer)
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

static void transfer_set_endpoint(struct transfer *transfer, const struct endpoint *endpoint,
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

/* What libcurl was built without, which the scheme needs; or NULL. */
static const char *find_lack(enum scheme scheme)
{
    const curl_version_info_data *build = curl_version_info(CURLVERSION_NOW);
    if (scheme == SCHEME_HTTPS && !text_starts(build->ssl_version, "OpenSSL/"))
        return "no answer (https needs a libcurl that was built with OpenSSL)";
    if (scheme == SCHEME_H2C && !(build->features & CURL_VERSION_HTTP2))
        return "no answer (h2c needs a libcurl that was built with HTTP/2)";
    return NULL;
}

/* The answer, which is taken in within limits. */

/* RFC 9113, section 8.2.1, has a server refuse such a request before any handler sees it. */
static void finish_as_unsendable(struct transfer *transfer)
{
    transfer->exchange.answer.was_not_sent = true;
    exchange_finish(&transfer->exchange, "HTTP/2 cannot carry a NUL in a header");
}

static void lower_case(char *text)
{
    for (; *text; text++)
        *text = (char)tolower((unsigned char)*text);
}

/* libcurl has decoded these bytes, so the limit holds however well they were compressed. */
static size_t take_body(char *data, size_t size, size_t count, void *context)
{
    struct transfer *transfer = context;
    size_t beside = transfer->http->received - transfer->received;
    transfer->received += size * count;
    transfer->http->received += size * count;
    ring_bell(transfer);
    return exchange_receive(&transfer->exchange, data, size * count, beside) ? size * count : 0;
}

static bool is_known_coding(const char *coding)
{
    int features = curl_version_info(CURLVERSION_NOW)->features;
    return text_is(coding, "identity") ||
           (features & CURL_VERSION_LIBZ && text_has_word("gzip x-gzip deflate", coding)) ||
           (features & CURL_VERSION_BROTLI && text_is(coding, "br")) ||
           (features & CURL_VERSION_ZSTD && text_is(coding, "zstd"));
}

/*
 * Whether this header line is a Content-Encoding that libcurl cannot decode. Some servers put
 * values such as "utf-8" there. Other clients then take the body as it is, but libcurl would call
 * the answer broken.
 */
static bool names_unknown_coding(const char *line, size_t size)
{
    static const char name[] = "content-encoding:";
    if (size < strlen(name) || strncasecmp(line, name, strlen(name)) != 0)
        return false;
    char *codings = text_format("%.*s", (int)(size - strlen(name)), line + strlen(name));
    lower_case(codings);
    char *rest = NULL;
    const char *coding = strtok_r(codings, ", \t\r\n", &rest);
    while (coding && is_known_coding(coding))
        coding = strtok_r(NULL, ", \t\r\n", &rest);
    bool is_unknown = coding != NULL;
    free(codings);
    return is_unknown;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the type is libcurl's. */
static size_t take_header(char *line, size_t size, size_t count, void *context)
{
    struct transfer *transfer = context;
    long status = 0;
    curl_easy_getinfo(transfer->easy, CURLINFO_RESPONSE_CODE, &status);
    if (memchr(line, '\0', size * count)) { /* which libcurl 7.81 lets through */
        transfer->exchange.answer.failure = text_copy("a broken answer (Nul byte in header)");
        return 0;
    }
    if (status / 100 != 1 && !transfer->has_whole_head) {
        buffer_add(&transfer->head, line, size * count);
        transfer->has_whole_head = line[0] == '\r' || line[0] == '\n';
    }
    if (names_unknown_coding(line, size * count)) {
        transfer->has_unknown_coding = true;
        curl_easy_setopt(transfer->easy, CURLOPT_HTTP_CONTENT_DECODING, 0L);
    }
    transfer->header_bytes += size * count;
    if (++transfer->header_lines <= MOST_HEADERS && transfer->header_bytes <= HEADER_LIMIT)
        return size * count;
    return exchange_overflow(&transfer->exchange,
                             "an answer with more than %d headers or %d MiB of them", MOST_HEADERS,
                             HEADER_LIMIT >> 20);
}

static void transfer_await_answer(struct transfer *transfer)
{
    /* This turns decoding on. Whether compression is asked for is left to the message. */
    curl_easy_setopt(transfer->easy, CURLOPT_ACCEPT_ENCODING, "");
    curl_easy_setopt(transfer->easy, CURLOPT_WRITEFUNCTION, take_body);
    curl_easy_setopt(transfer->easy, CURLOPT_WRITEDATA, transfer);
    curl_easy_setopt(transfer->easy, CURLOPT_HEADERFUNCTION, take_header);
    curl_easy_setopt(transfer->easy, CURLOPT_HEADERDATA, transfer);
    curl_easy_setopt(transfer->easy, CURLOPT_ERRORBUFFER, transfer->cause);
}

/* Why the answer is missing or incomplete, or NULL if it is whole. The caller frees. */
static char *describe_failure(const struct transfer *transfer, CURLcode code)
{
    const char *what = transfer->exchange.answer.status ? "a broken answer" : "no answer";
    /* libcurl takes a connection that closes among the headers for an answer with no body. */
    if (code == CURLE_OK)
        return transfer->has_whole_head ? NULL : text_format("%s (it ended in its headers)", what);
    if (code == CURLE_UNSUPPORTED_PROTOCOL)
        return text_copy("an answer that is not HTTP");
    if ((code == CURLE_OUT_OF_MEMORY || (int)code == TOO_LARGE) && !transfer->has_whole_head)
        return text_format("%s (a header is too long)", what);
    if (code == CURLE_PEER_FAILED_VERIFICATION)
        return text_format("%s (%s; `ca`, beside `url`, names a file of certificates to trust)",
                           what, transfer->cause);
    /* The fuller text of a refused connection has a port and a time, which differ between runs. */
    bool is_detailed = *transfer->cause && code != CURLE_COULDNT_CONNECT;
    return text_format("%s (%s)", what, is_detailed ? transfer->cause : curl_easy_strerror(code));
}

static void swap_answers(struct transfer *transfer)
{
    struct answer latest = transfer->exchange.answer;
    transfer->exchange.answer = transfer->refusal;
    transfer->refusal = latest;
}

/*
 * Looks at an answer that has ended. True if the request is to go again under its own Host, in
 * which case the answer has been set aside and the headers changed.
 */
static bool transfer_falls_back(struct transfer *transfer)
{
    struct shared_host *host = &transfer->http->shared_host;
    const struct answer *answer = &transfer->exchange.answer;
    if (transfer->refusal.status) {
        if (!shared_host_note_second_answer(host, answer->status))
            swap_answers(transfer);
        return false;
    }
    if (!transfer->own_host_headers || !answer->status || answer->breaks_protocol ||
        !shared_host_note_answer(host, transfer->options.host_use, answer->status))
        return false;
    swap_answers(transfer);
    curl_easy_setopt(transfer->easy, CURLOPT_HTTPHEADER, transfer->own_host_headers);
    return true;
}

/* Has libcurl make the request again on a new connection. */
static void start_again(struct transfer *transfer)
{
    transfer->http->received -= transfer->received;
    transfer->received = transfer->header_lines = transfer->header_bytes = transfer->sent = 0;
    transfer->has_whole_head = transfer->has_unknown_coding = false;
    buffer_release(&transfer->head);
    curl_multi_remove_handle(transfer->http->multi, transfer->easy);
    forget_connection(transfer);
    curl_easy_setopt(transfer->easy, CURLOPT_HTTP_CONTENT_DECODING, 1L);
    curl_multi_add_handle(transfer->http->multi, transfer->easy);
}

static void transfer_complete(struct transfer *transfer, CURLcode code)
{
    if (transfer->version == MET_HTTP2) {
        transfer->version = OFFERS_HTTP1;
        curl_easy_setopt(transfer->easy, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
        start_again(transfer);
        return;
    }
    if (transfer->version == OFFERS_HTTP1) {
        finish_as_unsendable(transfer);
        return;
    }
    long status = 0;
    curl_easy_getinfo(transfer->easy, CURLINFO_RESPONSE_CODE, &status);
    struct answer *answer = &transfer->exchange.answer;
    answer->status = (int)status;
    answer->headers = http_head_read(buffer_text(&transfer->head));
    /* A newer libcurl chooses its decoders before we see the header. No server is to blame. */
    if (code == CURLE_BAD_CONTENT_ENCODING && transfer->has_unknown_coding)
        exchange_overflow(&transfer->exchange,
                          "an answer whose Content-Encoding this libcurl does not know");
    if (!answer->failure)
        answer->failure = describe_failure(transfer, code);
    if (transfer_falls_back(transfer))
        start_again(transfer);
    else
        exchange_finish(&transfer->exchange, NULL);
}

/* libcurl's sockets and timer, on the worker's loop. */

static void drive(struct http *http, curl_socket_t fd, int events)
{
    int count;
    curl_multi_socket_action(http->multi, fd, events, &count);
    for (const CURLMsg *news; (news = curl_multi_info_read(http->multi, &count));) {
        char *transfer = NULL;
        curl_easy_getinfo(news->easy_handle, CURLINFO_PRIVATE, &transfer);
        transfer_complete((struct transfer *)transfer, news->data.result);
    }
}

static void on_socket_ready(void *context, int fd, short events)
{
    drive(context, fd,
          (events & (POLLIN | POLLHUP | POLLERR) ? CURL_CSELECT_IN : 0) |
              (events & POLLOUT ? CURL_CSELECT_OUT : 0));
}

static void on_timer(void *context, int fd, short events)
{
    (void)events;
    uint64_t expirations;
    if (read(fd, &expirations, sizeof expirations) > 0)
        drive(context, CURL_SOCKET_TIMEOUT, 0);
}

static int watch_socket(CURL *easy, curl_socket_t fd, int what, void *context, void *unused)
{
    (void)easy;
    (void)unused;
    struct http *http = context;
    short events =
        (short)((what & CURL_POLL_IN ? POLLIN : 0) | (what & CURL_POLL_OUT ? POLLOUT : 0));
    if (what == CURL_POLL_REMOVE)
        loop_unwatch(http->loop, fd);
    else
        loop_watch(http->loop, fd, events, on_socket_ready, http);
    return 0;
}

static int set_timer(CURLM *multi, long ms, void *context)
{
    (void)multi;
    const struct http *http = context;
    struct itimerspec when = {0};
    if (ms >= 0)
        when.it_value = (struct timespec){ms / 1000, ms % 1000 * 1000000 + 1};
    return timerfd_settime(http->timer, 0, &when, NULL);
}

struct http *http_new(struct loop *loop)
{
    struct http *http = allocate(sizeof *http);
    *http = (struct http){.loop = loop,
                          .multi = must(curl_multi_init()),
                          .timer = timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK | TFD_CLOEXEC)};
    loop_watch(loop, http->timer, POLLIN, on_timer, http);
    curl_multi_setopt(http->multi, CURLMOPT_SOCKETFUNCTION, watch_socket);
    curl_multi_setopt(http->multi, CURLMOPT_SOCKETDATA, http);
    curl_multi_setopt(http->multi, CURLMOPT_TIMERFUNCTION, set_timer);
    curl_multi_setopt(http->multi, CURLMOPT_TIMERDATA, http);
    return http;
}

void http_doubt_shared_host(struct http *http)
{
    http->shared_host.state = SHARED_HOST_UNTRIED;
}

void http_keep_connections(struct http *http, bool keeps)
{
    if (keeps && !http->kept) {
        http->kept = must(curl_share_init());
        curl_share_setopt(http->kept, CURLSHOPT_SHARE, CURL_LOCK_DATA_CONNECT);
    } else if (!keeps && http->kept) {
        curl_share_cleanup(http->kept);
        http->kept = NULL;
    }
}

void http_free(struct http *http)
{
    http_keep_connections(http, false);
    curl_multi_cleanup(http->multi);
    loop_unwatch(http->loop, http->timer);
    close(http->timer);
    shared_host_release(&http->shared_host);
    connections_release(&http->connections);
    free(http);
}

static void end(struct exchange *exchange)
{
    struct transfer *transfer = (struct transfer *)exchange;
    struct http *http = transfer->http;
    if (!--http->under_way)
        http->received = 0;
    else if (!exchange->answer.breaks_protocol)
        http->received -= transfer->received;
    curl_multi_remove_handle(http->multi, transfer->easy);
    curl_easy_cleanup(transfer->easy);
    forget_connection(transfer);
    ring_bell(transfer);
    curl_slist_free_all(transfer->headers);
    curl_slist_free_all(transfer->own_host_headers);
    answer_release(&transfer->refusal);
    buffer_release(&transfer->body);
    buffer_release(&transfer->preamble);
    buffer_release(&transfer->head);
}

struct exchange *http_send(struct http *http, const struct endpoint *endpoint,
                           const struct message *message, struct http_options options)
{
    struct transfer *transfer = allocate(sizeof *transfer);
    CURL *easy = must(curl_easy_init());
    *transfer = (struct transfer){{.end = end}, http, easy, options, .socket = -1};
    curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(easy, CURLOPT_PRIVATE, transfer);
    transfer_set_endpoint(transfer, endpoint, message->path);
    transfer_set_request(transfer, message);
    transfer_set_headers(transfer, endpoint->address, message->headers);
    transfer_await_answer(transfer);
    http->under_way++;
    if (find_lack(endpoint->scheme)) {
        exchange_finish(&transfer->exchange, find_lack(endpoint->scheme));
    } else if (transfer->preamble.size && endpoint->scheme == SCHEME_H2C) {
        finish_as_unsendable(transfer);
    } else {
        curl_multi_add_handle(http->multi, easy);
        drive(http, CURL_SOCKET_TIMEOUT, 0);
    }
    return &transfer->exchange;
}

struct exchange *http_sign_and_send(const struct destination *to, struct message *message)
{
    if (!to->sign(to->context, message))
        return NULL;
    return http_send(to->http, to->endpoint, message,
                     (struct http_options){.host_use = to->host_use});
}

bool http_is_answer(const struct http *http, int server_port, const struct step *step)
{
    return connections_carry_answer(&http->connections, server_port, step);
}

char *http_point_links_at(const struct http *http, const struct endpoint *endpoint,
                          const char *text)
{
    return shared_host_point_links_at(&http->shared_host, endpoint->address, text);
}

static bool takes_any_program(const json_t *program_settings)
{
    (void)program_settings;
    return true;
}

static struct exchange *send_message(void *state, const struct destination *to,
                                     struct message *message)
{
    (void)state;
    return http_sign_and_send(to, message);
}

const struct driver http_driver = {.is_chosen = takes_any_program, .send = send_message};
