/* The guard's state, and its refusals as the user reads them. */
#include "harness/supervisor/guarding.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/supervisor/file_names.h"
#include "harness/supervisor/mentions.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_ADDRESSES = 100 };

void set_add(json_t *set, const char *member)
{
    json_object_set_new_nocheck(set, member, json_true());
}

bool set_has(const json_t *set, const char *member)
{
    return json_object_get(set, member);
}

struct guard *guard_new(void)
{
    struct guard *guard = allocate(sizeof *guard);
    *guard = (struct guard){.ports = json_object(),
                            .ledger.file = -1,
                            .read = json_object(),
                            .updated = json_object(),
                            .dropped = json_object(),
                            .watcher = -1,
                            .watched = json_object(),
                            .certificate_files = json_object()};
    return guard;
}

static void refusal_free(void *item)
{
    struct refusal *refusal = item;
    if (!refusal)
        return;
    free(refusal->subject);
    free(refusal->reason);
    free(refusal->advice);
    free(refusal);
}

static void service_free(void *item)
{
    struct service_address *service = item;
    free(service->host);
    free(service);
}

static void forget_terms(struct guard *guard)
{
    free(guard->project);
    free(guard->scratch);
    list_release(&guard->may_change, free);
    list_release(&guard->services, service_free);
    json_object_clear(guard->ports);
    json_object_clear(guard->certificate_files);
    ledger_close(&guard->ledger);
}

void guard_free(struct guard *guard)
{
    forget_terms(guard);
    json_t *sets[] = {guard->ports,   guard->read,    guard->updated,
                      guard->dropped, guard->watched, guard->certificate_files};
    for (size_t i = 0; i < COUNT_OF(sets); i++)
        json_decref(sets[i]);
    if (guard->watcher >= 0)
        close(guard->watcher);
    refusal_free(guard->refused_data);
    list_release(&guard->refused_addresses, refusal_free);
    free(guard);
}

struct guard *guard_of(const struct task *task)
{
    return task->tree->supervisor->guard;
}

static char *copy_resolved(const char *path)
{
    char resolved[PATH_MAX];
    snprintf(resolved, sizeof resolved, "%s", path);
    if (resolved[0] == '/')
        path_resolve(resolved, true);
    return text_copy(resolved);
}

void guard_arm(struct supervisor *supervisor, const struct guard_terms *terms)
{
    struct guard *guard = supervisor->guard;
    forget_terms(guard);
    guard->is_armed = true;
    guard->clock_has_moved = false;
    guard->fatal_address = NULL;
    guard->project = copy_resolved(terms->project);
    guard->scratch = copy_resolved(terms->scratch);
    size_t i;
    json_t *path;
    json_array_foreach (terms->may_change, i, path)
        list_append(&guard->may_change, copy_resolved(json_string_value(path)));
    ledger_open(&guard->ledger, guard->scratch);
}

void guard_disarm(struct supervisor *supervisor)
{
    if (supervisor->guard->is_armed)
        ledger_tidy(&supervisor->guard->ledger);
    supervisor->guard->is_armed = false;
}

void guard_allow_port(struct supervisor *supervisor, int port)
{
    char number[16];
    snprintf(number, sizeof number, "%d", port);
    if (supervisor->guard->is_armed)
        set_add(supervisor->guard->ports, number);
}

void guard_allow_service(struct supervisor *supervisor, const char *host, int port)
{
    if (!supervisor->guard->is_armed)
        return;
    struct service_address *service = allocate(sizeof *service);
    *service = (struct service_address){copy_resolved(host), port};
    list_append(&supervisor->guard->services, service);
}

void guard_note_effects_file(struct supervisor *supervisor, const char *path)
{
    char *resolved = copy_resolved(path);
    if (supervisor->guard->is_armed)
        reads_note(supervisor->guard, resolved);
    free(resolved);
}

bool guard_knows_as_log(const struct supervisor *supervisor, const char *path)
{
    return path_is_named_as_log(path) && !set_has(supervisor->guard->read, path) &&
           !set_has(supervisor->guard->updated, path);
}

void guard_set_preparing(struct supervisor *supervisor, bool is_preparing)
{
    supervisor->guard->is_preparing = is_preparing;
}

void guard_note_jump(struct supervisor *supervisor)
{
    supervisor->guard->clock_has_moved = true;
}

void guard_note_start(struct supervisor *supervisor, bool has_succeeded)
{
    struct guard *guard = supervisor->guard;
    list_foreach (struct refusal, refusal, &guard->refused_addresses) {
        refusal->is_survivable |= has_succeeded;
        if (!refusal->is_survivable && !guard->fatal_address)
            guard->fatal_address = refusal;
    }
}

const struct refusal *guard_find_fatal(const struct supervisor *supervisor)
{
    struct guard *guard = supervisor->guard;
    reads_collect(guard);
    return guard->refused_data ? guard->refused_data : guard->fatal_address;
}

const struct list *guard_list_addresses(const struct supervisor *supervisor)
{
    return &supervisor->guard->refused_addresses;
}

bool guard_is_confining(const struct supervisor *supervisor)
{
    return supervisor->guard->is_armed && !supervisor->traces && guard_can_confine();
}

/* A JSON string is a YAML one too. The caller frees. */
static char *quote(const char *text)
{
    json_t *string = json_from_text(text);
    char *quoted = must(json_dumps(string, JSON_ENCODE_ANY));
    json_decref(string);
    return quoted;
}

static const char *shorten(const struct guard *guard, const char *path)
{
    if (text_is(path, guard->project))
        return ".";
    return path_is_within(path, guard->project) ? path + strlen(guard->project) + 1 : path;
}

static char *advise_on_data(const struct guard *guard, pid_t process, const char *store)
{
    struct mention mention;
    struct buffer advice = {0};
    if (environment_mentions_path(process, guard->project, store, &mention)) {
        char *value =
            text_format("%s{{dir}}%s%s", mention.scheme, *mention.file ? "/" : "", mention.file);
        char *quoted = quote(value);
        buffer_printf(&advice, "server: {env: {%s: %s}}   # a store of the run's own\n",
                      mention.variable, quoted);
        free(quoted);
        free(value);
    } else {
        buffer_printf(&advice, "server: {env: {DATA_DIR: \"{{dir}}\"}}   # or however it is told "
                               "where to keep its data\n");
    }
    char *quoted = quote(shorten(guard, store));
    buffer_printf(&advice, "may_change: [%s]   # or this, if what it holds may be lost", quoted);
    free(quoted);
    return buffer_take(&advice);
}

void guard_refuse_data(struct guard *guard, const char *who, pid_t process, const char *path)
{
    if (guard->refused_data) {
        guard->refused_data->count++;
        return;
    }
    char store[PATH_MAX];
    snprintf(store, sizeof store, "%s", path);
    bool is_addition = !ownership_find_main_file(guard, store) &&
                       ledger_find(&guard->ledger, path) == JOINS_USERS && path_go_up(store);
    guard->refused_data = allocate(sizeof *guard->refused_data);
    *guard->refused_data = (struct refusal){
        .kind = REFUSED_DATA,
        .subject = text_copy(store),
        .reason = text_format("%s tried to %s %s, which holds data from before this run, so "
                              "idemrig did not let it",
                              who, is_addition ? "add a file to" : "change", store),
        .advice = advise_on_data(guard, process, store),
        .count = 1};
}

void guard_refuse_address(struct guard *guard, const char *who, const char *address)
{
    list_foreach (struct refusal, refusal, &guard->refused_addresses) {
        if (text_is(refusal->subject, address)) {
            refusal->count++;
            return;
        }
    }
    if (guard->refused_addresses.count == MOST_ADDRESSES)
        return;
    bool is_bare_name = address_is_unix(address) && address[0] != '@' && !strchr(address, '/');
    char *declared = text_format("%s%s", is_bare_name ? "./" : "", address);
    char *quoted = quote(declared);
    free(declared);
    struct refusal *refusal = allocate(sizeof *refusal);
    *refusal = (struct refusal){
        .kind = REFUSED_ADDRESS,
        .subject = text_copy(address),
        .reason = text_format("%s tried to connect to %s, which the target neither starts nor "
                              "declares, so idemrig did not let it",
                              who, address),
        .advice = text_format("services: {store: {run: \"COMMAND --port {{port}}\"}}   # one of "
                              "the run's own, at {{store.port}}\n"
                              "services: {store: {external: %s}}   # or this, if test writes may "
                              "go there",
                              quoted),
        .count = 1};
    list_append(&guard->refused_addresses, refusal);
    free(quoted);
}
