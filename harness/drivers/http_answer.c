/* Takes an answer in from libcurl, within limits, and says why one is missing or broken. */
#include "harness/drivers/http_transfer.h"

#include "harness/drivers/http_head.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* Limits on the headers of one answer, including interim answers and trailers. */
enum { MOST_HEADERS = 2000, HEADER_LIMIT = 1 << 20 };

/* CURLE_TOO_LARGE, which libcurl has from 8.6 on. Before that it gave CURLE_OUT_OF_MEMORY. */
enum { TOO_LARGE = 100 };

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
    transfer_ring_bell(transfer);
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

void transfer_await_answer(struct transfer *transfer)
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

void transfer_read_answer(struct transfer *transfer, CURLcode code)
{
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
}

void transfer_forget_answer(struct transfer *transfer)
{
    transfer->http->received -= transfer->received;
    transfer->received = transfer->header_lines = transfer->header_bytes = 0;
    transfer->has_whole_head = transfer->has_unknown_coding = false;
    buffer_release(&transfer->head);
    curl_easy_setopt(transfer->easy, CURLOPT_HTTP_CONTENT_DECODING, 1L);
}
