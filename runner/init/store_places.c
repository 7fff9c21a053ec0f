#include "runner/init/store_places.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* Each costs a process to read. */
enum { MOST_IN_STORE = 200 };

struct listing {
    struct sandbox *sandbox;
    struct list places;
    struct buffer *unread;
};

void place_free(void *item)
{
    struct place *place = item;
    free(place->name);
    free(place->before_glob);
    json_decref(place->effect);
    json_decref(place->rows);
    free(place);
}

/* Steals `effect`. */
static struct place *place_new(const char *name, json_t *effect)
{
    struct place *place = allocate(sizeof *place);
    *place = (struct place){.name = text_copy(name), .effect = effect};
    return place;
}

/* Takes `command`. */
static json_t *running(char *command)
{
    json_t *effect = json_pack("{ss}", "run", command);
    free(command);
    return effect;
}

/* The server chose the name, so it goes into a command only if no shell, SQL or glob reads it. */
static bool is_plain(const char *name, const char *signs)
{
    const char *at = name;
    while (*at && (isalnum((unsigned char)*at) || strchr(signs, *at)))
        at++;
    return at > name && !*at && *name != '-';
}

/* The lines that the command prints, as a new array; NULL if it fails. Takes `command`. */
static json_t *lines_of(const struct listing *listing, char *command)
{
    json_auto_t *effect = running(command);
    char *text = sandbox_read(listing->sandbox, effect, NULL);
    json_t *lines = text ? json_array() : NULL;
    for (char *rest = text; rest && json_array_size(lines) < MOST_IN_STORE;) {
        const char *line = strsep(&rest, "\n");
        if (*line)
            json_array_append_new(lines, json_string(line));
    }
    free(text);
    return lines;
}

/* `client` takes a statement as its next argument, and `query` gives each table's name for SQL. */
static bool list_tables(struct listing *listing, const char *client, const char *query)
{
    json_auto_t *tables = lines_of(listing, text_format("%s \"%s\"", client, query));
    size_t index;
    const json_t *table;
    json_array_foreach (tables, index, table) {
        const char *name = json_string_value(table);
        if (!is_plain(name, "_.\""))
            continue;
        struct place *place =
            place_new(name, running(text_format("%s 'SELECT * FROM %s'", client, name)));
        place->rows = running(text_format("%s 'SELECT count(*) FROM %s'", client, name));
        list_append(&listing->places, place);
    }
    return tables;
}

static void note_unread(const struct listing *listing, const char *store, const char *program)
{
    buffer_printf(listing->unread, "\n%s was not searched: `%s` is missing, or failed.", store,
                  program);
}

static bool is_sqlite(const struct listing *listing, const char *path)
{
    json_auto_t *start = lines_of(listing, text_format("head -c 15 {{dir}}/%s", path));
    return text_is(json_string_value(json_array_get(start, 0)), "SQLite format 3");
}

static void list_sqlite(struct listing *listing, const char *path)
{
    char *client = text_format("sqlite3 -cmd '.timeout 2000' {{dir}}/%s", path);
    if (!list_tables(listing, client,
                     "SELECT char(34) || name || char(34) FROM sqlite_master WHERE type = 'table'"))
        note_unread(listing, path, "sqlite3");
    free(client);
}

static void add_file(struct listing *listing, const char *path)
{
    struct place *place = place_new(path, json_pack("{ss+}", "file", "{{dir}}/", path));
    place->before_glob = text_copy("cd {{dir}} && find . -type f -path './");
    place->after_glob = "' -exec cat {} +";
    list_append(&listing->places, place);
}

static bool is_in_preset(const char *path, json_t *services)
{
    const char *name;
    json_t *service;
    bool is_inside = false;
    json_object_foreach (services, name, service) {
        char *folder = text_format("%s.%s/", name, member_text_or(service, "use", ""));
        is_inside |= text_starts(path, folder);
        free(folder);
    }
    return is_inside;
}

static void list_files(struct listing *listing, json_t *services, const char *const sought[2])
{
    /* What SQLite has committed may still be in the log beside its file. */
    json_auto_t *paths = lines_of(
        listing,
        text_format("cd {{dir}} && grep -rlsF -e %s -e %s . | sed 's/^..//; s/-wal$//' | sort -u",
                    sought[0], sought[1]));
    size_t index;
    const json_t *line;
    json_array_foreach (paths, index, line) {
        const char *path = json_string_value(line);
        if (!is_plain(path, "_.-/@+=:%") || is_in_preset(path, services))
            continue;
        if (is_sqlite(listing, path))
            list_sqlite(listing, path);
        else
            add_file(listing, path);
    }
}

/* `line` is a type, a space and a key. */
static void add_redis_key(struct listing *listing, const char *client, const char *line)
{
    static const struct {
        const char *type, *command, *arguments, *in_lua;
    } types[] = {
        {"string ", "GET", "", ""},
        {"list ", "LRANGE", " 0 -1", ", 0, -1"},
        {"hash ", "HGETALL", "", ""},
        {"set ", "SMEMBERS", "", ""},
        {"zset ", "ZRANGE", " 0 -1", ", 0, -1"},
        {"stream ", "XRANGE", " - +", ", '-', '+'"},
    };
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        const char *key = text_starts(line, types[i].type) ? line + strlen(types[i].type) : "";
        if (!is_plain(key, "_.-/@+=:%#"))
            continue;
        struct place *place =
            place_new(key, running(text_format("%s %s '%s'%s", client, types[i].command, key,
                                               types[i].arguments)));
        place->before_glob = text_format(
            "%s EVAL \"local all = redis.call('KEYS', ARGV[1]) for i, key in ipairs(all) do "
            "all[i] = redis.pcall('%s', key%s) end return all\" 0 '",
            client, types[i].command, types[i].in_lua);
        place->after_glob = "'";
        list_append(&listing->places, place);
    }
}

/* A key that expires is a cache or the record of an idempotency key, and no lasting effect. */
static void list_redis(struct listing *listing, const char *service)
{
    char *client = text_format("redis-cli -u {{%s.url}}", service);
    json_auto_t *lines = lines_of(
        listing,
        text_format("%s EVAL \"local all = {} for _, key in ipairs(redis.call('KEYS', '*')) do "
                    "if redis.call('TTL', key) == -1 then all[#all + 1] = "
                    "redis.call('TYPE', key).ok .. ' ' .. key end end return all\" 0",
                    client));
    size_t index;
    const json_t *line;
    json_array_foreach (lines, index, line)
        add_redis_key(listing, client, json_string_value(line));
    if (!lines)
        note_unread(listing, service, "redis-cli");
    free(client);
}

static void list_postgres(struct listing *listing, const char *service)
{
    char *client = text_format("psql -XAt {{%s.url}} -c", service);
    if (!list_tables(listing, client,
                     "SELECT format('%I.%I', schemaname, tablename) FROM pg_tables "
                     "WHERE schemaname NOT IN ('pg_catalog', 'information_schema') ORDER BY 1"))
        note_unread(listing, service, "psql");
    free(client);
}

static bool list_mysql(struct listing *listing, const char *service, const char *program)
{
    char *client = text_format("%s --no-defaults -h {{%s.host}} -P {{%s.port}} -u root -NBe",
                               program, service, service);
    bool is_listed = list_tables(
        listing, client,
        "SELECT CONCAT(table_schema, '.', table_name) FROM information_schema.tables WHERE "
        "table_type = 'BASE TABLE' AND table_schema NOT IN ('mysql', 'sys', 'performance_schema')");
    free(client);
    return is_listed;
}

struct list store_places_list(struct sandbox *sandbox, json_t *services,
                              const char *const sought[2], struct buffer *unread)
{
    struct listing listing = {sandbox, .unread = unread};
    const char *name;
    json_t *service;
    json_object_foreach (services, name, service) {
        if (member_is(service, "use", "redis"))
            list_redis(&listing, name);
        else if (member_is(service, "use", "postgres"))
            list_postgres(&listing, name);
        else if (!member_is(service, "use", "mysql"))
            buffer_printf(unread, "\n%s was not searched: init has no client for it.", name);
        else if (!list_mysql(&listing, name, "mariadb") && !list_mysql(&listing, name, "mysql"))
            note_unread(&listing, name, "mysql");
    }
    list_files(&listing, services, sought);
    return listing.places;
}

/* Of two names, the glob keeps the words at each end that they share and that have no digit. */
static char *glob_for(const char *one, const char *other)
{
    size_t start = 0;
    while (one[start] && one[start] == other[start] && !isdigit((unsigned char)one[start]))
        start++;
    while (start && isalnum((unsigned char)one[start - 1]))
        start--;
    const char *end = strchr(one, 0);
    for (const char *theirs = strchr(other, 0);
         end > one + start && theirs > other + start && end[-1] == theirs[-1] &&
         !isdigit((unsigned char)end[-1]);
         theirs--)
        end--;
    while (isalnum((unsigned char)*end))
        end++;
    return text_format("%.*s*%s", (int)start, one, end);
}

struct place *place_merge(const struct place *one, const struct place *other)
{
    if (!text_is(one->before_glob, other->before_glob))
        return NULL;
    char *glob = glob_for(one->name, other->name);
    struct place *place =
        text_is(glob, "*")
            ? NULL
            : place_new(glob,
                        running(text_format("%s%s%s", one->before_glob, glob, one->after_glob)));
    free(glob);
    return place;
}
