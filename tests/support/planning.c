#include "tests/support/planning.h"

#include <check.h>
#include <string.h>

wp_plan *plan_job(const wp_job *job) {
  wp_error error = {0};
  wp_plan *plan = wp_plan_create(job, NULL, 0, &error);
  if (!plan) ck_abort_msg("refused%s: %s", describe_job(job).text, error.message);
  return plan;
}

json_t *plan_fields(const wp_job *job) {
  wp_plan *plan = plan_job(job);
  recorder record = recorder_start();
  wp_plan_write(plan, &record.writer);
  wp_plan_destroy(plan);
  return recorder_finish(&record);
}

const json_t *hazard_in(const json_t *plan, const char *code) {
  size_t at;
  json_t *hazard;
  json_array_foreach(json_object_get(plan, "hazards"), at, hazard) {
    if (strcmp(text_at(hazard, "code"), code) == 0) return hazard;
  }
  return NULL;
}

wp_error refusal_of(const wp_job *job) {
  wp_error error = {0};
  if (wp_plan_create(job, NULL, 0, &error)) ck_abort_msg("accepted%s", describe_job(job).text);
  return error;
}

void assert_mentions(const char *message, const char *const phrases[MAX_PHRASES]) {
  for (int i = 0; i < MAX_PHRASES && phrases[i]; i++) {
    ck_assert_msg(strstr(message, phrases[i]), "\"%s\" does not mention \"%s\"", message, phrases[i]);
  }
}
