/* Hands a request to libcurl, to be sent whole or but for its last byte. */
#include "harness/drivers/http_transfer.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"

#include <stdlib.h>
#include <string.h>

static size_t give_body(char *data, size_t size, size_t count, void *context)
{
    struct transfer *transfer = context;
    size_t left = transfer->body.size - transfer->sent;
    if (transfer->holds_back && left == 1) {
        transfer->exchange.poised = true;
        transfer_ring_bell(transfer);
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

void transfer_set_request(struct transfer *transfer, const struct message *message)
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

void transfer_set_headers(struct transfer *transfer, const char *address, json_t *headers)
{
    struct shared_host *host = &transfer->http->shared_host;
    json_t *shared = shared_host_headers(host, transfer->options.host_use, address, headers);
    transfer->headers = header_lines(transfer, shared ? shared : headers);
    if (shared && host->state == SHARED_HOST_UNTRIED)
        transfer->own_host_headers = header_lines(transfer, headers);
    json_decref(shared);
    curl_easy_setopt(transfer->easy, CURLOPT_HTTPHEADER, transfer->headers);
}
