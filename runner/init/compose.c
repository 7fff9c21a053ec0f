#include "runner/init/compose.h"

#include "harness/base/files.h"
#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/input/node.h"
#include "runner/init/dotenv.h"
#include "runner/init/store_variables.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_SERVICES = 500, MOST_STORES = 8, MOST_ENV_FILES = 16, LONGEST_NAME = 40 };

struct reader {
    const char *path;
    struct node services;
    json_t *dotenv;     /* the .env beside the file, from which ${NAME} is filled */
    struct list stores; /* of struct compose_store */
    struct compose *compose;
};

char *compose_find(const char *target)
{
    static const char *const names[] = {"compose.yaml", "compose.yml", "docker-compose.yaml",
                                        "docker-compose.yml"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        char *path = path_beside(target, names[i]);
        if (access(path, F_OK) == 0)
            return path;
        free(path);
    }
    return NULL;
}

/* The name of the service in this file that it extends, or NULL. */
static const char *base_of(const json_t *service)
{
    const json_t *extends = json_object_get(service, "extends");
    if (json_object_get(extends, "file"))
        return NULL;
    return json_is_string(extends) ? json_string_value(extends) : member_text(extends, "service");
}

/* The names of the services that one leads to by `extends` or `depends_on`, as a new array. */
static json_t *names_in(const json_t *service, const char *relation)
{
    if (text_is(relation, "extends"))
        return json_pack("[s*]", base_of(service));
    json_t *value = json_object_get(service, relation);
    json_t *names = json_is_array(value) ? json_copy(value) : json_array();
    const char *name;
    json_t *unused;
    json_object_foreach (value, name, unused)
        json_array_append_new(names, json_string(name));
    return names;
}

/* `states` has false for a service that is being visited, and true for one that is in no circle. */
static void check_no_circle(struct node services, const char *name, const char *relation,
                            json_t *states)
{
    struct node service = node_member(services, name);
    if (!service.value || json_object_get(states, name))
        return;
    json_object_set_new(states, name, json_false());
    json_auto_t *names = names_in(service.value, relation);
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *next = json_string_value(json_array_get(names, i));
        if (json_is_false(json_object_get(states, next)))
            node_reject(node_member(service, relation), "`%s` goes round in a circle, back to '%s'",
                        relation, next);
        else if (next)
            check_no_circle(services, next, relation, states);
    }
    json_object_set_new(states, name, json_true());
}

static void check_services(struct node services)
{
    if (!json_is_object(services.value))
        node_reject(services, "expected `services`, a map of this Compose file's services");
    if (json_object_size(services.value) > MOST_SERVICES)
        node_reject(services, "more than the limit of %d services", MOST_SERVICES);
    node_foreach (service, services) {
        struct node image = node_member(service, "image");
        struct node env = node_member(service, "environment");
        if (!json_is_object(service.value))
            node_reject(service, "expected a map of this service's settings");
        if (image.value && !json_is_string(image.value) && !json_is_null(image.value))
            node_reject(image, "expected the name of an image");
        if (env.value && !json_is_object(env.value) && !json_is_array(env.value) &&
            !json_is_null(env.value))
            node_reject(env, "expected a map, or a list of NAME=VALUE");
        if (base_of(service.value) && !json_object_get(services.value, base_of(service.value)))
            node_reject(node_member(service, "extends"), "there is no service '%s'",
                        base_of(service.value));
    }
    static const char *const relations[] = {"extends", "depends_on"};
    for (size_t i = 0; i < COUNT_OF(relations) && !services.reading->failed; i++) {
        json_auto_t *states = json_object();
        node_foreach (service, services)
            check_no_circle(services, service.name, relations[i], states);
    }
}

/* A setting of the service, or of one that it extends. */
static json_t *setting_of(const struct reader *reader, const json_t *service, const char *name)
{
    while (service && !json_object_get(service, name))
        service = json_object_get(reader->services.value, base_of(service));
    return json_object_get(service, name);
}

/* A scalar with each ${NAME} filled in. The caller frees. */
static char *text_of(const struct reader *reader, const json_t *value)
{
    char *typed = json_is_object(value) || json_is_array(value) || json_is_null(value)
                      ? text_copy("")
                      : json_to_text(value);
    char *filled = dotenv_fill(typed, reader->dotenv);
    free(typed);
    return filled;
}

static void add_variable(const struct reader *reader, json_t *env, const char *name,
                         const json_t *value)
{
    /* A name without a value is passed on from outside. */
    char *text = text_of(
        reader, value && !json_is_null(value) ? value : json_object_get(reader->dotenv, name));
    json_object_set_new(env, name, json_from_text(text));
    free(text);
}

static void add_environment(const struct reader *reader, const json_t *service, json_t *env)
{
    if (!service)
        return;
    add_environment(reader, json_object_get(reader->services.value, base_of(service)), env);
    const json_t *files = json_object_get(service, "env_file");
    for (size_t i = 0;
         i < (json_is_array(files) ? json_array_size(files) : 1) && i < MOST_ENV_FILES; i++) {
        const json_t *file = json_is_array(files) ? json_array_get(files, i) : files;
        const char *name =
            json_is_string(file) ? json_string_value(file) : member_text(file, "path");
        char *path = name ? path_beside(reader->path, name) : NULL;
        if (path)
            dotenv_read(path, env);
        free(path);
    }
    const char *name;
    size_t index;
    json_t *value;
    json_object_foreach (json_object_get(service, "environment"), name, value)
        add_variable(reader, env, name, value);
    json_array_foreach (json_object_get(service, "environment"), index, value) {
        char *pair = json_to_text(value);
        char *rest = pair;
        name = strsep(&rest, "=");
        json_auto_t *text = json_from_text(rest);
        add_variable(reader, env, name, text);
        free(pair);
    }
}

/* The port of the machine at which a store listens, or 0: "5433:5432" gives 5433. */
static long published_port(const struct reader *reader, const json_t *service)
{
    const json_t *first = json_array_get(setting_of(reader, service, "ports"), 0);
    char *text =
        text_of(reader, json_is_object(first) ? json_object_get(first, "published") : first);
    char *colon = strrchr(text, ':');
    if (colon)
        *colon = '\0';
    colon = strrchr(text, ':');
    long port = strtol(colon ? colon + 1 : text, NULL, 10);
    free(text);
    return port;
}

/* The service's own name if a target can have it, and otherwise the preset's. The caller frees. */
static char *name_for(const struct reader *reader, const char *own, const struct preset *preset)
{
    bool is_usable = isalpha((unsigned char)*own) && strlen(own) <= LONGEST_NAME &&
                     !text_has_word("dir env key marker op port provider tenant trial", own);
    for (const char *at = own; *at; at++)
        is_usable &= isalnum((unsigned char)*at) || strchr("_-", *at);
    const char *stem = is_usable ? own : preset->name;
    char *name = text_copy(stem);
    for (int number = 2; json_object_get(reader->compose->services, name); number++) {
        free(name);
        name = text_format("%s%d", stem, number);
    }
    return name;
}

static void add_note(const struct reader *reader, const char *name, const char *remark)
{
    char *note = text_format("%.80s %s", name, remark);
    json_array_append_new(reader->compose->notes, json_from_text(note));
    free(note);
}

static void add_store(struct reader *reader, struct node service, const struct preset *preset)
{
    struct compose_store *store = allocate(sizeof *store);
    *store = (struct compose_store){name_for(reader, service.name, preset), preset,
                                    json_pack("[sO*O*]", service.name,
                                              json_object_get(service.value, "hostname"),
                                              json_object_get(service.value, "container_name")),
                                    published_port(reader, service.value)};
    list_append(&reader->stores, store);
    json_object_set_new(reader->compose->services, store->name,
                        json_pack("{ss}", "use", preset->name));
    char *volumes = json_to_text(setting_of(reader, service.value, "volumes"));
    if (strstr(volumes, "/docker-entrypoint-initdb.d"))
        add_note(reader, service.name,
                 "has scripts for its first start, which are not run: use --prepare");
    free(volumes);
}

static const struct preset *preset_of(const struct reader *reader, const json_t *service)
{
    char *image = text_of(reader, setting_of(reader, service, "image"));
    const struct preset *preset = *image ? preset_for_image(image) : NULL;
    free(image);
    return preset;
}

/* A service with `profiles` starts only when it is asked for. */
static bool starts_by_default(const struct reader *reader, const json_t *service)
{
    return !json_array_size(setting_of(reader, service, "profiles"));
}

static void find_stores(struct reader *reader)
{
    node_foreach (service, reader->services) {
        const struct preset *preset = preset_of(reader, service.value);
        if (!starts_by_default(reader, service.value))
            continue;
        if (preset && reader->stores.count == MOST_STORES)
            node_reject(
                service,
                "more than the limit of %d stores: name those that are needed with --service",
                MOST_STORES);
        else if (preset)
            add_store(reader, service, preset);
        else if (json_at(service.value, "/extends/file"))
            add_note(reader, service.name, "extends another file, which is not read");
        else if (!setting_of(reader, service.value, "build"))
            add_note(reader, service.name, "has no preset, and is left out");
    }
}

/*
 * The app is whatever is built from source. If nothing is, it may be any other service. And where
 * the file has stores alone, it runs outside, with its variables in .env.
 */
static void find_variables(struct reader *reader)
{
    json_t *found = reader->compose->env;
    for (int is_built = 1; is_built >= 0 && !json_object_size(found); is_built--) {
        node_foreach (service, reader->services) {
            if (preset_of(reader, service.value) ||
                (setting_of(reader, service.value, "build") != NULL) != is_built)
                continue;
            json_auto_t *env = json_object();
            add_environment(reader, service.value, env);
            store_variables_propose(&reader->stores, env, found);
        }
        if (!json_object_size(found))
            store_variables_propose(&reader->stores, reader->dotenv, found);
    }
}

bool compose_read(const char *path, struct compose *compose, struct error *error)
{
    *compose = (struct compose){json_object(), json_object(), json_array()};
    struct document *document = document_load_foreign(path, error);
    if (!document)
        return false;
    struct reading reading = {.error = error};
    struct node root = node_root(document, &reading);
    struct reader reader = {path, node_member(root, "services"), json_object(), .compose = compose};
    if (node_member(root, "include").value)
        add_note(&reader, "`include`", "names other files, which are not read");
    if (reader.services.value || !node_member(root, "include").value)
        check_services(reader.services);
    if (!reading.failed) {
        char *dotenv = path_beside(path, ".env");
        dotenv_read(dotenv, reader.dotenv);
        free(dotenv);
        find_stores(&reader);
        find_variables(&reader);
    }
    list_foreach (struct compose_store, store, &reader.stores) {
        free(store->name);
        json_decref(store->hosts);
    }
    list_release(&reader.stores, free);
    json_decref(reader.dotenv);
    document_free(document);
    return !reading.failed;
}

void compose_release(struct compose *compose)
{
    json_decref(compose->services);
    json_decref(compose->env);
    json_decref(compose->notes);
}
