/* A signed receiver under `profile: standard-webhooks`. */
#include "harness/base/files.h"
#include "tests/support/surfaces.h"

#define WEBHOOK                                                 \
    "profile: standard-webhooks\n" SURFACE_SERVER NOTES_EFFECTS \
    "write: {request: POST /notes, json: {type: paid, data: {note: '{{marker}}'}}}\n"

/* The target with `sign` as the manual prints it. Free it. */
static char *signed_webhook(void)
{
    offspring_run("sed -n '/^sign: /,/^```/p' \"$REPOSITORY/docs/surfaces.md\" | sed '$d' >sign");
    struct buffer sign = {0};
    struct error error;
    assert_true(file_read("sign", 4096, &sign, &error));
    char *target = text_format("%s%s", WEBHOOK, buffer_text(&sign));
    buffer_release(&sign);
    return target;
}

static void a_signed_receiver_is_checked(void **state)
{
    (void)state;
    char *target = signed_webhook();
    assert_surface_is_checked(target, "Webhook");
    free(target);
    assert_undecided(RUN(.yaml = WEBHOOK, .traits = "Webhook", .only = "control"), "control",
                     "bad signature");
}

static void a_failed_delivery_may_wait_for_its_lease(void **state)
{
    (void)state;
    char *target = signed_webhook();
    assert_clean(RUN(.yaml = target, .traits = "Webhook", .only = "failure-release"),
                 "failure-release");
    free(target);
}

/* No sender delivers again after a 2xx, so a later retry that would apply it does not count. */
static void a_receiver_must_not_acknowledge_what_is_only_claimed(void **state)
{
    (void)state;
    char *target = signed_webhook();
    const struct run *run =
        RUN(.yaml = target, .traits = "AcknowledgesEarly,Webhook", .only = "kill-anywhere");
    assert_caught_only(run, "kill-anywhere", "success-applied");
    free(target);
}

static void it_may_acknowledge_what_it_will_apply_by_itself(void **state)
{
    (void)state;
    char *target = signed_webhook();
    const struct run *run =
        RUN(.yaml = target, .traits = "Inbox,Webhook", .only = "kill-anywhere,failure-release");
    assert_clean(run, "kill-anywhere failure-release");
    assert_landed(run, "kill-anywhere failure-release");
    free(target);
}

static void what_it_applies_by_itself_must_keep_its_key(void **state)
{
    (void)state;
    char *target = signed_webhook();
    assert_caught_only(
        RUN(.yaml = target, .traits = "ForgetsSweptKeys,Webhook", .only = "kill-anywhere"),
        "kill-anywhere", "at-most-once");
    free(target);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_signed_receiver_is_checked),
        cmocka_unit_test(a_failed_delivery_may_wait_for_its_lease),
        cmocka_unit_test(a_receiver_must_not_acknowledge_what_is_only_claimed),
        cmocka_unit_test(it_may_acknowledge_what_it_will_apply_by_itself),
        cmocka_unit_test(what_it_applies_by_itself_must_keep_its_key),
    };
    return RUN_SYSTEM_TESTS(tests);
}
