/* Takes an answer in, within limits, and says what is wrong with one that is not whole. */
#include "harness/drivers/http_transfer.h"

#include "harness/base/json.h"

#include <ctype.h>
#include <stdlib.h>

/* Over interim answers and trailers too. libcurl takes quadratic time to hand headers back. */
enum { MOST_HEADERS = 2000, HEADER_LIMIT = 1 << 20 };

static size_t take_body(char *data, size_t size, size_t count, void *context)
{
    struct transfer *transfer = context;
    size_t beside = transfer->http->received - transfer->received;
    transfer->received += size * count;
    transfer->http->received += size * count;
    return exchange_receive(&transfer->exchange, data, size * count, beside) ? size * count : 0;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the type is libcurl's. */
static size_t count_header(char *line, size_t size, size_t count, void *context)
{
    struct transfer *transfer = context;
    long status = 0;
    curl_easy_getinfo(transfer->easy, CURLINFO_RESPONSE_CODE, &status);
    transfer->has_whole_head |= status / 100 != 1 && (line[0] == '\r' || line[0] == '\n');
    transfer->header_bytes += size * count;
    if (++transfer->header_lines <= MOST_HEADERS && transfer->header_bytes <= HEADER_LIMIT)
        return size * count;
    return exchange_overflow(&transfer->exchange,
                             "an answer with more than %d headers or %d MiB of them", MOST_HEADERS,
                             HEADER_LIMIT >> 20);
}

void transfer_await_answer(struct transfer *transfer)
{
    curl_easy_setopt(transfer->easy, CURLOPT_WRITEFUNCTION, take_body);
    curl_easy_setopt(transfer->easy, CURLOPT_WRITEDATA, transfer);
    curl_easy_setopt(transfer->easy, CURLOPT_HEADERFUNCTION, count_header);
    curl_easy_setopt(transfer->easy, CURLOPT_HEADERDATA, transfer);
    curl_easy_setopt(transfer->easy, CURLOPT_ERRORBUFFER, transfer->cause);
}

static void collect_headers(struct transfer *transfer)
{
    json_t *headers = transfer->exchange.answer.headers = json_object();
    struct curl_header *header = NULL;
    while ((header = curl_easy_nextheader(transfer->easy, CURLH_HEADER, -1, header))) {
        char *name = text_copy(header->name);
        for (char *at = name; *at; at++)
            *at = (char)tolower((unsigned char)*at);
        const char *earlier = member_text(headers, name);
        char *value =
            text_format("%s%s%s", earlier ? earlier : "", earlier ? "\n" : "", header->value);
        json_object_set_new(headers, name, json_from_text(value));
        free(value);
        free(name);
    }
}

/* NULL for a whole answer. The caller frees. */
static char *describe_failure(const struct transfer *transfer, CURLcode code)
{
    const char *what = transfer->exchange.answer.status ? "a broken answer" : "no answer";
    /* libcurl takes a connection that closes among the headers for an answer with no body. */
    if (code == CURLE_OK)
        return transfer->has_whole_head ? NULL : text_format("%s (it ended in its headers)", what);
    if (code == CURLE_UNSUPPORTED_PROTOCOL)
        return text_copy("an answer that is not HTTP");
    if (code == CURLE_OUT_OF_MEMORY && !transfer->has_whole_head)
        return text_format("%s (a header is too long)", what);
    /* The fuller text of a refused connection has a port and a time, which differ between runs. */
    bool is_detailed = *transfer->cause && code != CURLE_COULDNT_CONNECT;
    return text_format("%s (%s)", what, is_detailed ? transfer->cause : curl_easy_strerror(code));
}

void transfer_complete(struct transfer *transfer, CURLcode code)
{
    long status = 0;
    curl_easy_getinfo(transfer->easy, CURLINFO_RESPONSE_CODE, &status);
    transfer->exchange.answer.status = (int)status;
    collect_headers(transfer);
    char *failure = describe_failure(transfer, code);
    exchange_finish(&transfer->exchange, failure);
    free(failure);
}
