#include "harness/store/target.h"

#include "harness/base/json.h"
#include "harness/input/template.h"
#include "harness/store/play.h"
#include "harness/store/remote.h"

/* The adapters of one case. With `instances: 1`, a single adapter serves as both handles. */
struct adapters {
    const struct subject *subject;
    struct journal *journal;
    struct idemrig_store store;
    struct remote remotes[STORE_HANDLES];
    size_t count;
    size_t most;              /* the target's `instances` */
    int64_t start_timeout_ms; /* for the reply to hello */
};

static bool keeps_data_in_world(const json_t *store, const json_t *settings)
{
    const char *name;
    json_t *service;
    json_object_foreach (json_object_get(settings, "services"), name, service)
        if (template_uses(store, name))
            return true;
    return template_uses(store, "dir");
}

void store_target_read(struct node target, json_t *settings)
{
    json_t *store = subject_read(target, "store", (const char *const[]){"dir", NULL}, settings);
    json_object_set_new(store, "instances", json_integer(STORE_HANDLES));
    node_copy(node_member(target, "store"), "instances", store);
    /* A store outside the world allows one worker only: a sweep would delete another's keys. */
    json_object_set_new(settings, "shares_store",
                        json_boolean(!keeps_data_in_world(store, settings)));
}

static void *open_remote(void *context)
{
    struct adapters *adapters = context;
    const struct world *world = adapters->subject->world;
    if (adapters->count == adapters->most)
        return &adapters->remotes[0];
    struct remote *remote = &adapters->remotes[adapters->count++];
    *remote = (struct remote){adapter_start(adapters->subject), world->timeout_ms, NULL};
    if (remote_greet(remote, adapters->start_timeout_ms, &adapters->store))
        return remote;
    journal_remark(adapters->journal, CODE_DOWN, "%s", adapter_problem(remote->adapter));
    return NULL;
}

void store_target_play(struct subject *subject, const json_t *block, struct journal *journal)
{
    const struct world *world = subject->world;
    struct adapters adapters = {.subject = subject,
                                .journal = journal,
                                .most = (size_t)member_integer(subject_block(world), "instances"),
                                .start_timeout_ms = member_integer(world->server, "start_timeout")};
    struct idemrig_subject remote = {
        .store = &adapters.store, .open = open_remote, .error = remote_error, .context = &adapters};
    store_play_case(&remote, json_object_get(block, "steps"), rng_roll(subject->rng), journal);
    for (size_t i = 0; i < adapters.count; i++) {
        struct adapter *adapter = adapters.remotes[i].adapter;
        if (!remark_is_doubt(&journal->remark))
            adapter_finish(adapter, world->timeout_ms);
        if (adapter_problem(adapter))
            journal_remark(journal, CODE_DOWN, "%s", adapter_problem(adapter));
        adapter_free(adapter);
    }
}
