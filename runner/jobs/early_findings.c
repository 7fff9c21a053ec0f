#include "runner/jobs/early_findings.h"

#include "harness/base/json.h"
#include "harness/explorer/batch.h"
#include "harness/process/secrets.h"
#include "harness/scheduling/job.h"
#include "runner/jobs/channel.h"

void early_findings_send(void *socket, const json_t *findings)
{
    json_auto_t *message = json_pack("{s{so}}", "so_far", "findings", json_deep_copy(findings));
    secrets_mask_result(message);
    channel_send(*(const int *)socket, message);
}

static void show(const struct onlooker *onlooker, const struct job *job, const json_t *findings)
{
    if (!onlooker->see || !json_array_size(findings))
        return;
    json_auto_t *scenario = json_pack("{ssss*ssso}", "id", job->name, "write", job->write,
                                      "verdict", "fail", "findings", json_deep_copy(findings));
    onlooker->see(onlooker->owner, scenario);
}

bool early_findings_take(const struct onlooker *onlooker, const json_t *job_message,
                         const json_t *message)
{
    struct job job = {0};
    record_read(job_fields, job_message, &job);
    const json_t *so_far = json_object_get(message, "so_far");
    if (so_far) {
        /* `control` may be played again, or its finding put down to the set-up. */
        if (!text_is(job.name, "control"))
            show(onlooker, &job, json_object_get(so_far, "findings"));
        return true;
    }
    struct job_reply reply = {0};
    record_read(job_reply_fields, message, &reply);
    show(onlooker, &job, json_object_get(reply.result, "findings"));
    for (size_t i = 0; i < json_array_size(reply.reports); i++) {
        struct plan_report report = {0};
        record_read(plan_report_fields, json_array_get(reply.reports, i), &report);
        show(onlooker, &job, report.findings);
    }
    return false;
}
