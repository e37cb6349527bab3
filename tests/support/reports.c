#include "tests/support/reports.h"

#include <check.h>
#include <string.h>

json_t *report_of(wp_task *task, wp_slice slice, wp_error *error) {
  ck_assert_ptr_nonnull(task);
  wp_task_state state = WP_TASK_RUNNING;
  while (state == WP_TASK_RUNNING) state = task->advance(task, slice, error);
  json_t *report = NULL;
  if (state == WP_TASK_DONE) {
    recorder record = recorder_start();
    if (task->report) task->report(task, &record.writer);
    report = recorder_finish(&record);
  }
  task->destroy(task);
  return report;
}

static json_t *profile_with(const wp_job *job, wp_profile_options options) {
  wp_plan *plan = plan_job(job);
  wp_error error = {0};
  json_t *profile = report_of(wp_profile_start(plan, options), (wp_slice){.threads = 1}, &error);
  wp_plan_destroy(plan);
  ck_assert_msg(profile, "%s, for%s", error.message, describe_job(job).text);
  return profile;
}

json_t *profile_of(const wp_job *job) {
  return profile_with(job, (wp_profile_options){.per_core = true, .timeline = true});
}

void assert_profile_agrees(const json_t *report, const wp_job *job) {
  json_t *profile = profile_with(job, (wp_profile_options){.per_core = true});
  ck_assert_msg(json_is_false(json_object_get(profile, "exact")) ||
                    json_equal(profile, json_object_get(report, "profile")),
                "the profile differs from a checked run, for%s", describe_job(job).text);
  json_decref(profile);
}

int64_t counter_at(const json_t *profile, const char *name) {
  return integer_at(json_object_get(profile, "counters"), name);
}

double estimate_at(const json_t *profile, const char *name) {
  const json_t *value = json_object_get(json_object_get(profile, "estimate"), name);
  ck_assert_msg(json_is_real(value), "the estimate lacks %s", name);
  return json_real_value(value);
}

wp_detail detail_at(const wp_error *error, const char *key) {
  for (int i = 0; i < error->detail_count; i++) {
    if (strcmp(error->details[i].key, key) == 0) return error->details[i];
  }
  ck_abort_msg("\"%s\" lacks the detail %s", error->message, key);
  return (wp_detail){0};
}
