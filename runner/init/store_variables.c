#include "runner/init/store_variables.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/input/credentials.h"
#include "harness/input/template.h"
#include "runner/openapi/nouns.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_PROPOSED = 100 };

#define HOST_WORDS "host hostname server addr address"

/* Some text that is borrowed, and need not end with a NUL. */
struct piece {
    const char *start;
    int size;
};

struct url {
    struct piece scheme, user, host, path, query;
    long port; /* 0 if it names none */
};

enum part { PART_NONE, PART_HOST, PART_PORT, PART_USER, PART_PASSWORD, PART_DATABASE };

static struct piece piece_until(const char *start, const char *ends)
{
    return (struct piece){start, (int)strcspn(start, ends)};
}

static bool piece_is(struct piece piece, const char *text)
{
    return text && strlen(text) == (size_t)piece.size &&
           strncasecmp(piece.start, text, (size_t)piece.size) == 0;
}

/* Not by libcurl, which takes neither `jdbc:mysql://` nor a password with an @ in it. */
static struct url split_url(const char *text)
{
    const char *slashes = strstr(text, "://");
    const char *authority = slashes + strlen("://");
    const char *at_sign = memrchr(authority, '@', strcspn(authority, "?"));
    struct url url = {.scheme = {text, (int)(slashes - text)}, .user = {"", 0}};
    if (at_sign)
        url.user = piece_until(authority, ":@");
    url.host = piece_until(at_sign ? at_sign + 1 : authority, ":/?,;");
    const char *after = url.host.start + url.host.size;
    url.port = *after == ':' ? strtol(after + 1, NULL, 10) : 0;
    url.path = piece_until(after + strcspn(after, "/?"), "?");
    const char *mark = strchr(url.path.start, '?');
    url.query = piece_until(mark ? mark + 1 : "", "#");
    return url;
}

static const struct compose_store *store_at(const struct list *stores, struct piece host, long port)
{
    bool is_local = piece_is(host, "localhost") || piece_is(host, "127.0.0.1") ||
                    piece_is(host, "host.docker.internal");
    list_foreach (const struct compose_store, store, stores) {
        if (is_local && port &&
            port == (store->published_port ? store->published_port : store->preset->port))
            return store;
        for (size_t i = 0; i < json_array_size(store->hosts); i++)
            if (piece_is(host, json_string_value(json_array_get(store->hosts, i))))
                return store;
    }
    return NULL;
}

static void add_text(struct buffer *out, struct piece piece)
{
    char *text = text_format("%.*s", piece.size, piece.start);
    char *escaped = template_escape(text);
    buffer_printf(out, "%s", escaped);
    free(escaped);
    free(text);
}

static enum part part_named(const char *name)
{
    static const char *const names[][6] = {
        [PART_HOST] = {"host", "server", "hostname", "data source"},
        [PART_PORT] = {"port"},
        [PART_USER] = {"user", "username", "uid", "user id"},
        [PART_PASSWORD] = {"password", "pass", "pwd", "passwd"},
        [PART_DATABASE] = {"database", "dbname", "db", "name", "database name"},
    };
    for (enum part part = PART_HOST; part < COUNT_OF(names); part++)
        for (const char *const *known = names[part]; *known; known++)
            if (names_match(name, *known))
                return part;
    return PART_NONE;
}

/* What the preset has for this part. It has no password. False if it has no use for the part. */
static bool add_part(struct buffer *out, const struct compose_store *store, enum part part)
{
    struct url own = split_url(store->preset->url);
    if (part == PART_HOST || part == PART_PORT)
        buffer_printf(out, "{{%s.%s}}", store->name, part == PART_HOST ? "host" : "port");
    else if (part == PART_USER)
        add_text(out, own.user);
    else if (part == PART_DATABASE && own.path.size)
        add_text(out, (struct piece){own.path.start + 1, own.path.size - 1});
    return part && (part != PART_DATABASE || own.path.size);
}

/* Options such as sslmode=disable stay. Those about logging in, TLS or a cluster would not work. */
static void add_query(struct buffer *out, const struct compose_store *store, struct piece query)
{
    char *copy = text_format("%.*s", query.size, query.start);
    char separator = '?';
    for (char *rest = copy; rest && *rest;) {
        char *value = strsep(&rest, "&");
        const char *name = strsep(&value, "=");
        bool wants_tls = (strcasestr(name, "ssl") || strcasestr(name, "tls")) &&
                         !text_has_word("disable disabled DISABLED false", value);
        enum part part = part_named(name);
        if (!value || wants_tls || name_is_credential(name) || text_is(name, "replicaSet") ||
            part == PART_PASSWORD || value_is_opaque(value, strlen(value)))
            continue;
        buffer_add(out, &separator, 1);
        add_text(out, piece_until(name, ""));
        buffer_add(out, "=", 1);
        if (!add_part(out, store, part))
            add_text(out, piece_until(value, ""));
        separator = '&';
    }
    free(copy);
}

static const struct compose_store *turn_url(const struct list *stores, const char *value,
                                            struct buffer *out)
{
    struct url url = split_url(value);
    const struct compose_store *store = store_at(stores, url.host, url.port);
    /* Without a port, localhost is the store whose scheme it is. */
    list_foreach (const struct compose_store, each, stores)
        if (!store && !url.port && url.scheme.size &&
            strncmp(each->preset->url, value, (size_t)url.scheme.size) == 0)
            store = store_at(stores, url.host, each->preset->port);
    if (!store)
        return NULL;
    struct url own = split_url(store->preset->url);
    /* A scheme such as postgresql+asyncpg names a driver, and has to stay. */
    if (url.scheme.size <= own.scheme.size &&
        strncmp(own.scheme.start, value, (size_t)url.scheme.size) == 0) {
        buffer_printf(out, "{{%s.url}}", store->name);
    } else {
        add_text(out, url.scheme);
        buffer_printf(out, "://");
        if (own.user.size && !text_starts(value, "jdbc:"))
            buffer_printf(out, "%.*s@", own.user.size, own.user.start);
        buffer_printf(out, "{{%s.host}}:{{%s.port}}%.*s", store->name, store->name, own.path.size,
                      own.path.start);
    }
    if (!own.path.size) /* the number of a Redis database */
        add_text(out, url.path);
    add_query(out, store, url.query);
    return store;
}

/* As Go's MySQL driver takes it: user:password@tcp(db:3306)/name?options */
static const struct compose_store *turn_tcp(const struct list *stores, const char *address,
                                            struct buffer *out)
{
    struct piece host = piece_until(address, ":)");
    const struct compose_store *store = store_at(
        stores, host, host.start[host.size] ? strtol(host.start + host.size + 1, NULL, 10) : 0);
    if (!store)
        return NULL;
    add_part(out, store, PART_USER);
    buffer_printf(out, "@tcp({{%s.host}}:{{%s.port}})/", store->name, store->name);
    add_part(out, store, PART_DATABASE);
    add_query(out, store, piece_until(strchr(address, '?') ? strchr(address, '?') + 1 : "", ""));
    return store;
}

/* As in "host=db user=app" and "Server=db;User Id=app". */
static const struct compose_store *turn_keywords(const struct list *stores, const char *value,
                                                 struct buffer *out)
{
    const char *separator = strchr(value, ';') ? ";" : " ";
    json_auto_t *pairs = json_object();
    const struct compose_store *store = NULL;
    char *copy = text_copy(value);
    for (char *rest = copy; rest;) {
        char *setting = strsep(&rest, separator);
        const char *name = strsep(&setting, "=");
        if (setting && part_named(name) == PART_HOST)
            store = store_at(stores, piece_until(setting, ",:"), 0);
        if (setting && part_named(name) != PART_PORT &&
            (part_named(name) || !name_is_credential(name)))
            json_object_set_new(pairs, name, json_from_text(setting));
    }
    free(copy);
    if (!store)
        return NULL;
    json_object_set_new(pairs, "port", json_string(""));
    const char *name;
    json_t *setting;
    json_object_foreach (pairs, name, setting) {
        if (part_named(name) == PART_PASSWORD)
            continue;
        buffer_printf(out, "%s", out->size ? separator : "");
        add_text(out, piece_until(name, ""));
        buffer_add(out, "=", 1);
        if (!add_part(out, store, part_named(name)))
            add_text(out, piece_until(json_string_value(setting), ""));
    }
    return store;
}

/* How much of the name is left without a last word such as HOST or URL: "DB_", or "PG". */
static int prefix_size(const char *name, const char *words)
{
    for (const char *word = words; *word; word += strspn(word, " ")) {
        size_t size = strcspn(word, " ");
        if (strlen(name) >= size && strncasecmp(name + strlen(name) - size, word, size) == 0)
            return (int)(strlen(name) - size);
        word += size;
    }
    return -1;
}

static void propose(json_t *proposed, const char *name, struct buffer *value)
{
    if (!json_object_get(proposed, name) && *name && !strpbrk(name, "{ \t\r\n=") &&
        json_object_size(proposed) < MOST_PROPOSED)
        json_object_set_new(proposed, name, json_from_text(buffer_text(value)));
    buffer_release(value);
}

static void propose_siblings(const struct compose_store *store, const json_t *env,
                             struct piece prefix, json_t *proposed)
{
    const char *name;
    json_t *unused;
    json_object_foreach ((json_t *)env, name, unused) {
        enum part part = strncmp(name, prefix.start, (size_t)prefix.size) == 0
                             ? part_named(name + prefix.size)
                             : PART_NONE;
        struct buffer value = {0};
        if (part > PART_HOST && add_part(&value, store, part))
            propose(proposed, name, &value);
    }
}

/* A bare name counts only in a variable such as DB_HOST, since CACHE_DRIVER=redis is no address. */
static const struct compose_store *turn_host(const struct list *stores, const json_t *env,
                                             const char *name, struct buffer *out, json_t *proposed)
{
    const char *value = member_text(env, name);
    struct piece host = piece_until(value, ":");
    int prefix = prefix_size(name, HOST_WORDS);
    if (value[host.size]) {
        const char *port = value + host.size + 1;
        const struct compose_store *store = *port && !port[strspn(port, "0123456789")]
                                                ? store_at(stores, host, strtol(port, NULL, 10))
                                                : NULL;
        if (store)
            buffer_printf(out, "{{%s.host}}:{{%s.port}}", store->name, store->name);
        return store;
    }
    if (prefix <= 0)
        return NULL;
    /* A preset never has the usual port, so the app is given one even if the file leaves it out. */
    char *port_name = text_format("%.*sPORT", prefix, name);
    const struct compose_store *store =
        store_at(stores, host, strtol(member_text_or(env, port_name, ""), NULL, 10));
    struct buffer port = {0};
    if (store && add_part(out, store, PART_HOST) && add_part(&port, store, PART_PORT))
        propose(proposed, port_name, &port);
    free(port_name);
    return store;
}

void store_variables_propose(const struct list *stores, const json_t *env, json_t *proposed)
{
    const char *name;
    json_t *typed;
    json_object_foreach ((json_t *)env, name, typed) {
        if (json_object_size(proposed) >= MOST_PROPOSED)
            return;
        const char *value = json_string_value(typed);
        const char *tcp = strstr(value, "tcp(");
        struct buffer out = {0};
        const struct compose_store *store = strstr(value, "://") ? turn_url(stores, value, &out)
                                            : tcp ? turn_tcp(stores, tcp + strlen("tcp("), &out)
                                            : strchr(value, '=')
                                                ? turn_keywords(stores, value, &out)
                                                : turn_host(stores, env, name, &out, proposed);
        if (!store)
            continue;
        propose(proposed, name, &out);
        int prefix = prefix_size(name, HOST_WORDS " url uri dsn");
        if (prefix > 0)
            propose_siblings(store, env, (struct piece){name, prefix}, proposed);
    }
}
