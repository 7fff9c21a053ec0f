#include "runner/init/curl_command.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "runner/init/curl_cookies.h"
#include "runner/init/curl_form.h"

#include <ctype.h>
#include <curl/curl.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

enum {
    RAW = 256,
    BINARY,
    ENCODED,
    JSON,
    FORM_STRING,
    URL,
    QUERY,
    BEARER,
    COMPRESSED,
    H2C,
    IGNORED
};

/* Those without a case below change only what curl prints or how it connects. */
static const char letters[] = ":X:H:d:F:Gu:b:A:e:o:w:m:c:D:sSivkLfgN#46";
static const struct option known[] = {
    {"request", required_argument, NULL, 'X'},
    {"header", required_argument, NULL, 'H'},
    {"data", required_argument, NULL, 'd'},
    {"data-ascii", required_argument, NULL, 'd'},
    {"data-binary", required_argument, NULL, BINARY},
    {"data-raw", required_argument, NULL, RAW},
    {"data-urlencode", required_argument, NULL, ENCODED},
    {"json", required_argument, NULL, JSON},
    {"form", required_argument, NULL, 'F'},
    {"form-string", required_argument, NULL, FORM_STRING},
    {"get", no_argument, NULL, 'G'},
    {"url", required_argument, NULL, URL},
    {"url-query", required_argument, NULL, QUERY},
    {"user", required_argument, NULL, 'u'},
    {"oauth2-bearer", required_argument, NULL, BEARER},
    {"cookie", required_argument, NULL, 'b'},
    {"user-agent", required_argument, NULL, 'A'},
    {"referer", required_argument, NULL, 'e'},
    {"compressed", no_argument, NULL, COMPRESSED},
    {"http2-prior-knowledge", no_argument, NULL, H2C},
    {"output", required_argument, NULL, IGNORED},
    {"write-out", required_argument, NULL, IGNORED},
    {"dump-header", required_argument, NULL, IGNORED},
    {"cookie-jar", required_argument, NULL, IGNORED},
    {"max-time", required_argument, NULL, IGNORED},
    {"connect-timeout", required_argument, NULL, IGNORED},
    {"retry", required_argument, NULL, IGNORED},
    {"resolve", required_argument, NULL, IGNORED},
    {"cacert", required_argument, NULL, IGNORED},
    {"silent", no_argument, NULL, IGNORED},
    {"show-error", no_argument, NULL, IGNORED},
    {"no-progress-meter", no_argument, NULL, IGNORED},
    {"include", no_argument, NULL, IGNORED},
    {"verbose", no_argument, NULL, IGNORED},
    {"insecure", no_argument, NULL, IGNORED},
    {"location", no_argument, NULL, IGNORED},
    {"fail", no_argument, NULL, IGNORED},
    {"fail-with-body", no_argument, NULL, IGNORED},
    {"globoff", no_argument, NULL, IGNORED},
    {"basic", no_argument, NULL, IGNORED},
    {"http1.1", no_argument, NULL, IGNORED},
    {0},
};

struct reading {
    const char *method;
    const char *url;
    bool is_h2c;

    json_t *headers; /* those of -H, as a target has them */
    json_t *implied; /* those of other options, which one of -H replaces */
    struct buffer cookies;
    struct buffer jar; /* the text of each -b FILE */

    struct buffer data;
    bool has_data;
    bool data_is_query;
    struct buffer query;
    json_t *form; /* of -F */

    file_reader *read;
    struct error *error;
};

/* The parts of a URL, each for curl_free. Any that it lacks is NULL. */
struct address {
    char *scheme, *user, *password, *host, *port, *stated_port, *path, *query;
};

/* What HTTP allows as a method or a header's name. */
static bool is_token(const char *text)
{
    const char *at = text;
    while (*at && (isalnum((unsigned char)*at) || strchr("!#$%&'*+-.^_`|~", *at)))
        at++;
    return at > text && !*at;
}

/* The name as `headers` spells it, or else as it is. */
static const char *spelling_of(json_t *headers, const char *name)
{
    const char *spelling;
    json_t *unused;
    json_object_foreach (headers, spelling, unused)
        if (strcasecmp(spelling, name) == 0)
            return spelling;
    return name;
}

static json_t *find_header(json_t *headers, const char *name)
{
    return json_object_get(headers, spelling_of(headers, name));
}

/* With no value, it only keeps curl's own header of that name from being sent. */
static void add_header(json_t *headers, const char *name, const char *value)
{
    json_t *earlier = find_header(headers, name);
    name = spelling_of(headers, name);
    if (!value && !earlier)
        json_object_set_new(headers, name, json_array());
    else if (value && json_is_string(earlier))
        json_object_set_new(headers, name, json_pack("[Oo]", earlier, json_from_text(value)));
    else if (value && json_array_size(earlier))
        json_array_append_new(earlier, json_from_text(value));
    else if (value)
        json_object_set_new(headers, name, json_from_text(value));
}

static bool check_header(const struct reading *reading, const char *name, const char *value)
{
    return (is_token(name) && !strpbrk(value, "\r\n")) ||
           error_set(reading->error, "idemrig: HTTP cannot carry curl's header \"%.*s\"",
                     (int)strcspn(name, " ="), name);
}

/* An empty value leaves the header out. */
static bool imply_header(struct reading *reading, const char *name, const char *value)
{
    value += strspn(value, " \t");
    json_object_set_new(reading->implied, name, *value ? json_from_text(value) : json_array());
    return check_header(reading, name, value);
}

/* "Name: value", or "Name;" for an empty header, or "Name:" for none. */
static bool take_header(struct reading *reading, const char *line)
{
    const char *sign = line + strcspn(line, ":;");
    if (!*sign || (*sign == ';' && sign[1]))
        return error_set(reading->error, "idemrig: curl's -H takes \"Name: value\"");
    char *name = text_format("%.*s", (int)(sign - line), line);
    const char *value = sign + 1 + strspn(sign + 1, " \t");
    bool is_valid = check_header(reading, name, value);
    /* These two describe one message on one connection, and the driver has its own. */
    if (is_valid && strcasecmp(name, "Content-Length") != 0 && strcasecmp(name, "Connection") != 0)
        add_header(reading->headers, name, *value || *sign == ';' ? value : NULL);
    free(name);
    return is_valid;
}

static bool take_header_file(struct reading *reading, const char *path)
{
    struct buffer file = {0};
    bool is_taken = curl_text_file(path, reading->read, &file, reading->error);
    for (char *rest = file.data; rest && is_taken;) {
        const char *line = strsep(&rest, "\r\n");
        is_taken = !*line || take_header(reading, line);
    }
    buffer_release(&file);
    return is_taken;
}

/* A user and a password stay apart and readable here. The driver encodes them. */
static bool take_credential(struct reading *reading, int option, const char *credential)
{
    bool lacks_colon = option != BEARER && !strchr(credential, ':');
    char *value = text_format("%s %s%s", option == BEARER ? "Bearer" : "Basic", credential,
                              lacks_colon ? ":" : "");
    bool taken = imply_header(reading, "Authorization", value);
    free(value);
    return taken;
}

static bool take_cookies(struct reading *reading, const char *value)
{
    if (strchr(value, '=')) {
        buffer_printf(&reading->cookies, "%s%s", reading->cookies.size ? "; " : "", value);
        return true;
    }
    buffer_printf(&reading->jar, "\n");
    return !*value ||
           curl_text_file(value + (*value == '@'), reading->read, &reading->jar, reading->error);
}

static bool take_referer(struct reading *reading, const char *value)
{
    char *url = text_copy(value);
    if (strstr(url, ";auto"))
        *strstr(url, ";auto") = '\0';
    bool taken = !*url || imply_header(reading, "Referer", url);
    free(url);
    return taken;
}

static bool take_compressed(struct reading *reading)
{
    int features = curl_version_info(CURLVERSION_NOW)->features;
    char *codings = text_format("deflate, gzip%s%s", features & CURL_VERSION_BROTLI ? ", br" : "",
                                features & CURL_VERSION_ZSTD ? ", zstd" : "");
    bool taken = imply_header(reading, "Accept-Encoding", codings);
    free(codings);
    return taken;
}

static bool take_data(struct reading *reading, enum data_kind kind, const char *value)
{
    reading->has_data = true;
    if (kind == DATA_JSON) {
        imply_header(reading, "Content-Type", "application/json");
        imply_header(reading, "Accept", "application/json");
    }
    return curl_data_add(&reading->data, kind, value, reading->read, reading->error);
}

static bool take_option(struct reading *reading, int option, const char *value)
{
    switch (option) {
    case 'H':
        return *value == '@' ? take_header_file(reading, value + 1) : take_header(reading, value);
    case 'd':
        return take_data(reading, DATA_LINES, value);
    case RAW:
        return take_data(reading, DATA_RAW, value);
    case BINARY:
        return take_data(reading, DATA_BINARY, value);
    case ENCODED:
        return take_data(reading, DATA_ENCODED, value);
    case JSON:
        return take_data(reading, DATA_JSON, value);
    case 'F':
    case FORM_STRING:
        return curl_form_add(reading->form, value, option == FORM_STRING, reading->read,
                             reading->error);
    case QUERY:
        return curl_data_add(&reading->query, *value == '+' ? DATA_RAW : DATA_ENCODED,
                             value + (*value == '+'), reading->read, reading->error);
    case 'X':
        reading->method = value;
        return is_token(value) || error_set(reading->error, "idemrig: curl's -X takes a method");
    case 'u':
    case BEARER:
        return take_credential(reading, option, value);
    case 'b':
        return take_cookies(reading, value);
    case 'A':
        return imply_header(reading, "User-Agent", value);
    case 'e':
        return take_referer(reading, value);
    case COMPRESSED:
        return take_compressed(reading);
    default:
        reading->url = option == URL ? value : reading->url;
        reading->data_is_query |= option == 'G';
        reading->is_h2c |= option == H2C;
        return true;
    }
}

static bool take_words(struct reading *reading, char **words)
{
    int count = 0;
    for (; words[count]; count++)
        if (!text_is_utf8(words[count]))
            return error_set(reading->error, "idemrig: the curl command is not UTF-8 text");
    optind = 0;
    for (int option; (option = getopt_long(count, words, letters, known, NULL)) != -1;) {
        if (option == ':')
            return error_set(reading->error, "idemrig: curl's %s needs a value", words[optind - 1]);
        if (option == '?' && optopt > 0 && optopt < RAW)
            return error_set(reading->error, "idemrig: init does not read curl's -%c", optopt);
        if (option == '?')
            return error_set(reading->error, "idemrig: init does not read curl's %.*s",
                             (int)strcspn(words[optind - 1], "="), words[optind - 1]);
        if (!take_option(reading, option, optarg))
            return false;
    }
    if (!reading->url && optind < count)
        reading->url = words[optind++];
    if (reading->has_data && json_object_size(reading->form))
        return error_set(reading->error, "idemrig: curl takes -F or -d, but not both");
    return (reading->url && optind == count) ||
           error_set(reading->error, "idemrig: the curl command needs exactly one URL");
}

static bool read_address(const char *text, struct address *address, struct error *error)
{
    CURLU *url = must(curl_url());
    if (!curl_url_set(url, CURLUPART_URL, text, CURLU_GUESS_SCHEME)) {
        curl_url_get(url, CURLUPART_SCHEME, &address->scheme, 0);
        curl_url_get(url, CURLUPART_USER, &address->user, CURLU_URLDECODE);
        curl_url_get(url, CURLUPART_PASSWORD, &address->password, CURLU_URLDECODE);
        curl_url_get(url, CURLUPART_HOST, &address->host, 0);
        curl_url_get(url, CURLUPART_PORT, &address->port, CURLU_DEFAULT_PORT);
        curl_url_get(url, CURLUPART_PORT, &address->stated_port, CURLU_NO_DEFAULT_PORT);
        curl_url_get(url, CURLUPART_PATH, &address->path, 0);
        curl_url_get(url, CURLUPART_QUERY, &address->query, 0);
    }
    curl_url_cleanup(url);
    bool is_web = text_is(address->scheme, "http") || text_is(address->scheme, "https");
    return (is_web && address->host && address->port && address->path) ||
           error_set(error, "idemrig: the curl command's URL is not valid, or not for HTTP");
}

static void address_release(struct address *address)
{
    char *parts[] = {address->scheme, address->user,        address->password, address->host,
                     address->port,   address->stated_port, address->path,     address->query};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        curl_free(parts[i]);
}

static bool is_loopback(const char *host)
{
    return strcasecmp(host, "localhost") == 0 || text_has_word("127.0.0.1 [::1] 0.0.0.0", host);
}

static bool add_path(json_t *request, struct reading *reading, const struct address *address)
{
    /* As in curl, the data of -G takes the place of --url-query. */
    const char *more =
        buffer_text(reading->data_is_query && reading->has_data ? &reading->data : &reading->query);
    const char *query = address->query ? address->query : "";
    char *path = text_format("%s%s%s%s%s", address->path, *query || *more ? "?" : "", query,
                             *query && *more ? "&" : "", more);
    json_object_set_new(request, "path", json_from_text(path));
    free(path);
    for (const char *at = more; *at; at++)
        if (isspace((unsigned char)*at) || iscntrl((unsigned char)*at) || *at == '#')
            return error_set(reading->error, "idemrig: a URL cannot carry this data as it is; "
                                             "give it with --data-urlencode");
    return true;
}

/*
 * The server gets another port than the URL's, so a loopback Host is left to the driver. It is kept
 * if Origin or Referer names it, since a guard against forged requests compares those with Host.
 */
static void imply_host(json_t *request, struct reading *reading, const struct address *address)
{
    const char *port = address->stated_port;
    char *host = text_format("%s%s%s", address->host, port ? ":" : "", port ? port : "");
    bool matters = !is_loopback(address->host);
    for (const char *const *name = (const char *const[]){"Origin", "Referer", NULL}; *name;
         name++) {
        const json_t *given = find_header(reading->headers, *name);
        const char *url = json_string_value(given ? given : find_header(reading->implied, *name));
        const char *slashes = url ? strstr(url, "//") : NULL;
        matters |=
            slashes && text_starts(slashes + 2, host) && strchr("/", slashes[2 + strlen(host)]);
    }
    if (matters && !find_header(reading->headers, "Host")) {
        imply_header(reading, "Host", host);
        json_object_set_new(request, "url_host", json_from_text(host));
    }
    free(host);
}

/* As in curl, USER:PASSWORD@ in the URL is Basic authentication unless an option gave some. */
static bool imply_userinfo(struct reading *reading, const struct address *address)
{
    char *pair = text_format("%s:%s", address->user ? address->user : "",
                             address->password ? address->password : "");
    bool taken = text_is(pair, ":") || json_object_get(reading->implied, "Authorization") ||
                 take_credential(reading, 'u', pair);
    free(pair);
    return taken;
}

/* As in curl, a Cookie of -H replaces the texts of -b, and the files of -b get a line before it. */
static bool add_cookies(struct reading *reading, const struct address *address)
{
    const char *given = json_string_value(find_header(reading->headers, "Host"));
    char *host =
        given ? text_format("%.*s", (int)strcspn(given, ":"), given) : text_copy(address->host);
    struct buffer line = {0};
    curl_cookies_add(
        &line, buffer_text(&reading->jar),
        (struct cookie_request){host, address->path,
                                text_is(address->scheme, "https") || is_loopback(host)});
    if (reading->cookies.size && !find_header(reading->headers, "Cookie"))
        buffer_printf(&line, "%s%s", line.size ? "; " : "", reading->cookies.data);
    bool is_valid = check_header(reading, "Cookie", buffer_text(&line));
    json_t *typed = find_header(reading->headers, "Cookie");
    if (line.size) {
        json_t *lines = json_pack("[o]", json_from_text(line.data + strspn(line.data, " \t")));
        if (json_array_extend(lines, typed) != 0)
            json_array_append(lines, typed);
        json_object_set(reading->headers, spelling_of(reading->headers, "Cookie"),
                        json_array_size(lines) > 1 ? lines : json_array_get(lines, 0));
        json_decref(lines);
    }
    buffer_release(&line);
    free(host);
    return is_valid;
}

static void add_implied_headers(struct reading *reading)
{
    const char *name;
    json_t *value;
    json_object_foreach (reading->implied, name, value)
        if (!find_header(reading->headers, name))
            json_object_set(reading->headers, name, value);
}

static bool add_body(json_t *request, struct reading *reading)
{
    bool is_multipart = json_object_size(reading->form);
    bool has_data = reading->has_data && !reading->data_is_query;
    const char *usual_method = is_multipart || has_data ? "POST" : "GET";
    json_object_set_new(request, "method",
                        json_string(reading->method ? reading->method : usual_method));
    if (!is_multipart && !has_data)
        return true;
    if (!find_header(reading->headers, "Content-Type"))
        add_header(reading->headers, "Content-Type",
                   is_multipart ? "multipart/form-data" : URLENCODED_TYPE);
    const char *type = json_string_value(find_header(reading->headers, "Content-Type"));
    if (is_multipart)
        return (type && strncasecmp(type, "multipart/", strlen("multipart/")) == 0 &&
                !strstr(type, "boundary="))
                   ? json_object_set(request, "form", reading->form) == 0
                   : error_set(reading->error, "idemrig: leave out the Content-Type beside curl's "
                                               "-F, or give a multipart one with no boundary");
    if (!curl_data_set_body(request, buffer_text(&reading->data), type, reading->error))
        return false;
    /* The driver sends these by itself. */
    if ((json_object_get(request, "json") && text_is(type, "application/json")) ||
        (json_object_get(request, "form") && text_is(type, URLENCODED_TYPE)))
        json_object_del(reading->headers, spelling_of(reading->headers, "Content-Type"));
    return true;
}

static bool add_request(json_t *request, struct reading *reading, const struct address *address)
{
    bool is_h2c = reading->is_h2c && text_is(address->scheme, "http");
    json_object_update_new(request, json_pack("{ssss}", "scheme", is_h2c ? "h2c" : address->scheme,
                                              "port", address->port));
    imply_host(request, reading, address);
    if (!add_path(request, reading, address) || !imply_userinfo(reading, address) ||
        !add_cookies(reading, address))
        return false;
    add_implied_headers(reading);
    return add_body(request, reading);
}

json_t *curl_command_read(char **words, file_reader *read, struct error *error)
{
    json_auto_t *implied = json_object();
    json_auto_t *form = json_object();
    struct reading reading = {
        .headers = json_object(), .implied = implied, .form = form, .read = read, .error = error};
    json_auto_t *request = json_pack("{so}", "headers", reading.headers);
    struct address address = {0};
    bool is_read = take_words(&reading, words) && read_address(reading.url, &address, error) &&
                   add_request(request, &reading, &address);
    address_release(&address);
    buffer_release(&reading.cookies);
    buffer_release(&reading.jar);
    buffer_release(&reading.data);
    buffer_release(&reading.query);
    return is_read ? json_incref(request) : NULL;
}
