#include "runner/init/curl_command.h"

#include "harness/base/files.h"
#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/input/source.h"

#include <ctype.h>
#include <curl/curl.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

enum { BODY_LIMIT = 1 << 20 };
enum { RAW = 256, BINARY, ENCODED, JSON, URL, BEARER, IGNORED };

/* Those without a case below change only what curl prints or how it connects. */
static const char letters[] = ":X:H:d:u:b:A:e:o:w:m:sSivkLfg";
static const struct option known[] = {
    {"request", required_argument, NULL, 'X'},
    {"header", required_argument, NULL, 'H'},
    {"data", required_argument, NULL, 'd'},
    {"data-binary", required_argument, NULL, BINARY},
    {"data-raw", required_argument, NULL, RAW},
    {"data-urlencode", required_argument, NULL, ENCODED},
    {"json", required_argument, NULL, JSON},
    {"url", required_argument, NULL, URL},
    {"user", required_argument, NULL, 'u'},
    {"oauth2-bearer", required_argument, NULL, BEARER},
    {"cookie", required_argument, NULL, 'b'},
    {"user-agent", required_argument, NULL, IGNORED},
    {"output", required_argument, NULL, IGNORED},
    {"write-out", required_argument, NULL, IGNORED},
    {"max-time", required_argument, NULL, IGNORED},
    {"silent", no_argument, NULL, IGNORED},
    {"show-error", no_argument, NULL, IGNORED},
    {"include", no_argument, NULL, IGNORED},
    {"verbose", no_argument, NULL, IGNORED},
    {"insecure", no_argument, NULL, IGNORED},
    {"location", no_argument, NULL, IGNORED},
    {"fail", no_argument, NULL, IGNORED},
    {"fail-with-body", no_argument, NULL, IGNORED},
    {"globoff", no_argument, NULL, IGNORED},
    {"compressed", no_argument, NULL, IGNORED},
    {0},
};

struct reading {
    const char *method;
    const char *url;
    const char *content_type;
    json_t *headers;
    struct buffer data;
    struct error *error;
};

/* What HTTP allows as a method or a header's name. */
static bool is_token(const char *text)
{
    const char *at = text;
    while (*at && (isalnum((unsigned char)*at) || strchr("!#$%&'*+-.^_`|~", *at)))
        at++;
    return at > text && !*at;
}

/* What a browser adds to "copy as cURL", and what the driver sets for itself. */
static bool is_noise(const char *name)
{
    static const char *const names[] = {"host",       "content-length",  "connection",
                                        "user-agent", "accept-encoding", "accept-language"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strcasecmp(name, names[i]) == 0)
            return true;
    return strncasecmp(name, "sec-", strlen("sec-")) == 0;
}

static bool set_header(struct reading *reading, const char *name, const char *value)
{
    if (!is_token(name) || strpbrk(value, "\r\n"))
        return error_set(reading->error, "idemrig: HTTP cannot carry curl's header \"%.*s\"",
                         (int)strcspn(name, " ="), name);
    value += strspn(value, " \t");
    if (strcasecmp(name, "content-type") == 0)
        reading->content_type = value;
    else if (*value && !is_noise(name))
        json_object_set_new(reading->headers, name, json_from_text(value));
    return true;
}

static bool take_header(struct reading *reading, const char *line)
{
    const char *colon = strchr(line, ':');
    if (!colon)
        return error_set(reading->error, "idemrig: curl's -H takes \"Name: value\"");
    char *name = text_format("%.*s", (int)(colon - line), line);
    bool taken = set_header(reading, name, colon + 1);
    free(name);
    return taken;
}

/* A user and a password stay apart and readable here. The driver encodes them. */
static bool take_credential(struct reading *reading, int option, const char *credential)
{
    bool lacks_colon = option != BEARER && !strchr(credential, ':');
    char *value = text_format("%s %s%s", option == BEARER ? "Bearer" : "Basic", credential,
                              lacks_colon ? ":" : "");
    bool taken = set_header(reading, "Authorization", value);
    free(value);
    return taken;
}

/* As in curl, -d drops a file's line ends. */
static bool take_file(struct reading *reading, int option, const char *path)
{
    struct buffer file = {0};
    bool is_text =
        file_read(path, BODY_LIMIT, &file, reading->error) &&
        (strlen(buffer_text(&file)) == file.size ||
         error_set(reading->error, "idemrig: %s holds a NUL; save it as UTF-8 text", path));
    for (const char *at = without_byte_order_mark(buffer_text(&file)); *at; at++)
        if (option != 'd' || !strchr("\r\n", *at))
            buffer_add(&reading->data, at, 1);
    buffer_release(&file);
    return is_text;
}

static bool take_data(struct reading *reading, int option, const char *value)
{
    buffer_printf(&reading->data, "%s", reading->data.size && option != JSON ? "&" : "");
    if (option == JSON)
        reading->content_type = "application/json";
    if (*value == '@' && option != RAW && option != ENCODED)
        return take_file(reading, option, value + 1);
    const char *equals = strchr(value, '=');
    size_t plain = option != ENCODED ? strlen(value) : equals ? (size_t)(equals + 1 - value) : 0;
    char *encoded = must(curl_easy_escape(NULL, value + plain, 0));
    buffer_printf(&reading->data, "%.*s%s", (int)plain, value, encoded);
    curl_free(encoded);
    return true;
}

static bool take_option(struct reading *reading, int option, const char *value)
{
    switch (option) {
    case 'H':
        return take_header(reading, value);
    case 'd':
    case RAW:
    case BINARY:
    case ENCODED:
    case JSON:
        return take_data(reading, option, value);
    case 'X':
        reading->method = value;
        return is_token(value) || error_set(reading->error, "idemrig: curl's -X takes a method");
    case URL:
        reading->url = value;
        break;
    case 'u':
    case BEARER:
        return take_credential(reading, option, value);
    case 'b':
        return set_header(reading, "Cookie", value);
    default:
        break;
    }
    return true;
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
        if (option == '?' && optopt)
            return error_set(reading->error, "idemrig: init does not read curl's -%c", optopt);
        if (option == '?')
            return error_set(reading->error, "idemrig: init does not read curl's %.*s",
                             (int)strcspn(words[optind - 1], "="), words[optind - 1]);
        if (!take_option(reading, option, optarg))
            return false;
    }
    if (!reading->url && optind < count)
        reading->url = words[optind++];
    return (reading->url && optind == count) ||
           error_set(reading->error, "idemrig: the curl command needs exactly one URL");
}

/* As in curl, USER:PASSWORD@ in the URL is Basic authentication unless an option gave some. */
static bool take_userinfo(struct reading *reading, CURLU *url)
{
    const char *name;
    json_t *value;
    json_object_foreach (reading->headers, name, value)
        if (strcasecmp(name, "Authorization") == 0)
            return true;
    char *user = NULL;
    char *password = NULL;
    curl_url_get(url, CURLUPART_USER, &user, CURLU_URLDECODE);
    curl_url_get(url, CURLUPART_PASSWORD, &password, CURLU_URLDECODE);
    char *pair = text_format("%s:%s", user ? user : "", password ? password : "");
    bool taken = text_is(pair, ":") || take_credential(reading, 'u', pair);
    free(pair);
    curl_free(user);
    curl_free(password);
    return taken;
}

static bool add_address(json_t *request, struct reading *reading)
{
    CURLU *url = must(curl_url());
    char *port = NULL;
    char *path = NULL;
    char *query = NULL;
    bool valid = !curl_url_set(url, CURLUPART_URL, reading->url, CURLU_GUESS_SCHEME) &&
                 !curl_url_get(url, CURLUPART_PORT, &port, CURLU_DEFAULT_PORT) &&
                 !curl_url_get(url, CURLUPART_PATH, &path, 0);
    if (valid) {
        curl_url_get(url, CURLUPART_QUERY, &query, 0);
        char *whole = text_format("%s%s%s", path, query ? "?" : "", query ? query : "");
        json_object_update_new(request,
                               json_pack("{ssso}", "port", port, "path", json_from_text(whole)));
        free(whole);
    }
    curl_free(port);
    curl_free(path);
    curl_free(query);
    bool added = valid ? take_userinfo(reading, url)
                       : error_set(reading->error, "idemrig: the curl command's URL is not valid");
    curl_url_cleanup(url);
    return added;
}

/* NULL if what it stands for is not text. */
static json_t *form_decode(char *text)
{
    for (char *plus = strchr(text, '+'); plus; plus = strchr(plus, '+'))
        *plus = ' ';
    int size = 0;
    char *decoded = must(curl_easy_unescape(NULL, text, 0, &size));
    json_t *value = strlen(decoded) == (size_t)size ? json_string(decoded) : NULL;
    curl_free(decoded);
    return value;
}

/* NULL unless the text is fields of text with different names. */
static json_t *read_form(const char *text)
{
    json_t *form = json_object();
    char *copy = text_copy(text);
    for (char *rest = copy; rest && form;) {
        char *value = strsep(&rest, "&");
        json_t *name = form_decode(strsep(&value, "="));
        if (!value || json_object_get(form, json_string_value(name)) ||
            json_object_set_new(form, json_string_value(name), form_decode(value)) != 0) {
            json_decref(form);
            form = NULL;
        }
        json_decref(name);
    }
    free(copy);
    return form;
}

static bool add_body(json_t *request, const struct reading *reading)
{
    const char *data = buffer_text(&reading->data);
    const char *type = reading->content_type;
    bool is_form = !type || text_starts(type, "application/x-www-form-urlencoded");
    json_error_t flaw;
    json_t *json = json_loads(data, JSON_REJECT_DUPLICATES, &flaw);
    bool is_meant_as_json = text_starts(type, "application/json") && *data && !strstr(data, "{{");
    /* jansson quotes the text at the mistake, which may be part of a secret. */
    char *quotation = json ? NULL : strstr(flaw.text, " near ");
    if (quotation)
        *quotation = '\0';
    if (!json && (is_meant_as_json || json_error_code(&flaw) == json_error_duplicate_key))
        return error_set(reading->error,
                         "idemrig: the curl command's body is not JSON: line %d, column %d: %s",
                         flaw.line, flaw.column, flaw.text);
    json_t *form = !json && is_form ? read_form(data) : NULL;
    if (json || form)
        json_object_set_new(request, json ? "json" : "form", json ? json : form);
    else if (*data)
        json_object_set_new(request, "body", json_from_text(data));
    if (type && !form && !(json && text_starts(type, "application/json")))
        json_object_set_new(reading->headers, "Content-Type", json_from_text(type));
    return true;
}

json_t *curl_command_read(char **words, struct error *error)
{
    struct reading reading = {.headers = json_object(), .error = error};
    json_t *request = json_pack("{so}", "headers", reading.headers);
    if (take_words(&reading, words) && add_address(request, &reading) &&
        add_body(request, &reading)) {
        json_object_set_new(request, "method",
                            json_from_text(reading.method ? reading.method : "POST"));
    } else {
        json_decref(request);
        request = NULL;
    }
    buffer_release(&reading.data);
    return request;
}
