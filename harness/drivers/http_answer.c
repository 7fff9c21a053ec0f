/* Takes an answer in, within limits, and says what is wrong with one that is not whole. */
#include "harness/drivers/http_transfer.h"

#include "harness/base/json.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* Over interim answers and trailers too. libcurl takes quadratic time to hand headers back. */
enum { MOST_HEADERS = 2000, HEADER_LIMIT = 1 << 20 };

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
 * Servers put such things as "utf-8" in Content-Encoding. Clients then take the body as it is,
 * where libcurl would call the answer broken.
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
static size_t count_header(char *line, size_t size, size_t count, void *context)
{
    struct transfer *transfer = context;
    long status = 0;
    curl_easy_getinfo(transfer->easy, CURLINFO_RESPONSE_CODE, &status);
    transfer->has_whole_head |= status / 100 != 1 && (line[0] == '\r' || line[0] == '\n');
    if (names_unknown_coding(line, size * count))
        curl_easy_setopt(transfer->easy, CURLOPT_HTTP_CONTENT_DECODING, 0L);
    transfer->header_bytes += size * count;
    if (++transfer->header_lines <= MOST_HEADERS && transfer->header_bytes <= HEADER_LIMIT)
        return size * count;
    return exchange_overflow(&transfer->exchange,
                             "an answer with more than %d headers or %d MiB of them", MOST_HEADERS,
                             HEADER_LIMIT >> 20);
}

void transfer_await_answer(struct transfer *transfer)
{
    /* This turns decoding on. Whether compression is asked for is left to the message. */
    curl_easy_setopt(transfer->easy, CURLOPT_ACCEPT_ENCODING, "");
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
        lower_case(name);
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

/* Has libcurl make the request again on a new connection. */
static void start_again(struct transfer *transfer)
{
    transfer->http->received -= transfer->received;
    transfer->received = transfer->header_lines = transfer->header_bytes = transfer->sent = 0;
    transfer->has_whole_head = false;
    curl_multi_remove_handle(transfer->http->multi, transfer->easy);
    curl_easy_setopt(transfer->easy, CURLOPT_HTTP_CONTENT_DECODING, 1L);
    curl_multi_add_handle(transfer->http->multi, transfer->easy);
}

void transfer_complete(struct transfer *transfer, CURLcode code)
{
    long status = 0;
    curl_easy_getinfo(transfer->easy, CURLINFO_RESPONSE_CODE, &status);
    struct answer *answer = &transfer->exchange.answer;
    answer->status = (int)status;
    collect_headers(transfer);
    if (!answer->failure)
        answer->failure = describe_failure(transfer, code);
    if (transfer_falls_back(transfer))
        start_again(transfer);
    else
        exchange_finish(&transfer->exchange, NULL);
}
