#include "harness/trial/services.h"

#include "harness/base/json.h"
#include "harness/trial/advice.h"
#include "harness/trial/jobs.h"
#include "harness/trial/lanes.h"
#include "harness/trial/tally.h"
#include "harness/trial/waits.h"

bool trial_restart_service(struct trial *trial, struct program *service)
{
    struct executor *executor = trial->executor;
    struct error error;
    history_tell(&trial->history, NULL, "%s is %sstarted again", service->config->name,
                 program_is_alive(service) ? "killed and " : "");
    trial_locate_program(trial, service);
    history_note(&trial->history, (struct incident){.kind = INCIDENT_SERVICE_RESTART});
    facts_note_struck(&executor->facts, service->config->name);
    trial->landings++;
    trial->broke_calls = trial->has_failure = trial->lost_a_store = true;
    trial->may_crash = trial->may_have_lost = trial->is_about_loss = true;
    if (json_array_size(executor->facts.doers))
        jobs_note_fault(trial);
    if (!world_restart_service(executor->world, service, &error)) {
        executor->is_wedged = true;
        return trial_give_up(trial, CODE_DOWN, advice_for("exec"), "after a kill, %s", error.text);
    }
    injector_watch_backends(&executor->injector);
    return true;
}

void trial_begin_lag(struct trial *trial)
{
    history_tell(&trial->history, NULL, "the links between the services lag");
    history_note(&trial->history, (struct incident){.kind = INCIDENT_LAG});
    trial->executor->injector.has_lag = true;
    trial->executor->injector.hits = 0;
}

bool trial_end_lag(struct trial *trial)
{
    struct injector *injector = &trial->executor->injector;
    history_tell(&trial->history, NULL, "the services catch up");
    injector_end_lag(injector);
    if (!injector->hits)
        return trial_give_up(trial, CODE_NO_WINDOW, NULL,
                             "a write sends nothing from one service to another");
    trial->landings++;
    return trial_await_all(trial) && tally_count(trial);
}
