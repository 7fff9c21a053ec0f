#include "runner/init/curl_cookies.h"

#include "harness/base/list.h"
#include "harness/base/memory.h"

#include <curl/curl.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* The columns of the Netscape format, in which libcurl hands back what it has read. */
enum { DOMAIN, COVERS_SUBDOMAINS, PATH, IS_SECURE, EXPIRES, NAME, VALUE, COLUMNS };

struct cookie {
    const char *columns[COLUMNS];
};

static struct cookie *split(char *line)
{
    struct cookie *cookie = allocate(sizeof *cookie);
    line += text_starts(line, "#HttpOnly_") ? strlen("#HttpOnly_") : 0;
    for (size_t i = 0; i < COLUMNS; i++)
        cookie->columns[i] = line ? strsep(&line, "\t") : "";
    return cookie;
}

static bool suits_host(const struct cookie *cookie, const char *host)
{
    const char *domain = cookie->columns[DOMAIN] + (*cookie->columns[DOMAIN] == '.');
    size_t size = strlen(domain);
    const char *tail = strlen(host) > size ? host + strlen(host) - size : NULL;
    /*
     * libcurl calls the domain of a Set-Cookie line without one "unknown", and sends it anywhere.
     */
    return text_is(domain, "unknown") || strcasecmp(domain, host) == 0 ||
           (text_is(cookie->columns[COVERS_SUBDOMAINS], "TRUE") && tail && tail[-1] == '.' &&
            strcasecmp(tail, domain) == 0);
}

static bool suits(const struct cookie *cookie, struct cookie_request request)
{
    const char *path = cookie->columns[PATH];
    size_t size = strlen(path) - (*path && path[strlen(path) - 1] == '/');
    long long expires = strtoll(cookie->columns[EXPIRES], NULL, 10);
    return suits_host(cookie, request.host) && strncmp(request.path, path, size) == 0 &&
           strchr("/?", request.path[size]) && (!expires || expires > time(NULL)) &&
           (request.is_secure || !text_is(cookie->columns[IS_SECURE], "TRUE"));
}

/* Of two cookies with one name, a server takes the first, which must be the more specific. */
static int longest_path_first(const void *one, const void *other)
{
    const struct cookie *first = *(const struct cookie *const *)one;
    const struct cookie *second = *(const struct cookie *const *)other;
    int by_path = (int)strlen(second->columns[PATH]) - (int)strlen(first->columns[PATH]);
    return by_path ? by_path : strcmp(first->columns[NAME], second->columns[NAME]);
}

static struct curl_slist *read_jar(const char *jar)
{
    CURL *easy = must(curl_easy_init());
    char *copy = text_copy(jar);
    for (char *rest = copy; rest;)
        curl_easy_setopt(easy, CURLOPT_COOKIELIST, strsep(&rest, "\r\n"));
    struct curl_slist *lines = NULL;
    curl_easy_getinfo(easy, CURLINFO_COOKIELIST, &lines);
    curl_easy_cleanup(easy);
    free(copy);
    return lines;
}

void curl_cookies_add(struct buffer *header, const char *jar, struct cookie_request request)
{
    struct curl_slist *lines = *jar ? read_jar(jar) : NULL;
    struct list cookies = {0};
    for (struct curl_slist *line = lines; line; line = line->next)
        list_append(&cookies, split(line->data));
    if (cookies.count)
        qsort((void *)cookies.items, cookies.count, sizeof *cookies.items, longest_path_first);
    list_foreach (const struct cookie, cookie, &cookies)
        if (suits(cookie, request))
            buffer_printf(header, "%s%s=%s", header->size ? "; " : "", cookie->columns[NAME],
                          cookie->columns[VALUE]);
    list_release(&cookies, free);
    curl_slist_free_all(lines);
}
