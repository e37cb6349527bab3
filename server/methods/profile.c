#include <stdlib.h>

#include "server/methods/planned_job.h"

enum { INPUTS, PER_CORE, TIMELINE, PROFILE_KEY_COUNT };
static const char *const profile_keys[PROFILE_KEY_COUNT] = {"inputs", "per_core", "timeline"};

typedef struct {
  wp_work work;
  wp_planned_job planned;
  wp_profile_options options;
} profile_work;

static wp_task *start_profile(wp_work *work, int unused) {
  (void)unused;
  const profile_work *profile = (profile_work *)work;
  return wp_profile_start(profile->planned.plan, profile->options);
}

static bool reply_to_profile(wp_work *work, wp_error *error) {
  (void)error;
  wp_task *task = work->steps[0].task;
  wp_writer *out = wp_result_begin(work->connection, work->msgid);
  wp_planned_job_write(&((profile_work *)work)->planned, out);
  task->report(task, out);
  wp_result_end(work->connection);
  return true;
}

static void destroy_profile(wp_work *work) {
  wp_planned_job_release(&((profile_work *)work)->planned);
  free(work);
}

static bool decode_option(const msgpack_object *const *values, int key, bool *option, wp_error *error) {
  return !values[key] || wp_value_flag(values[key], profile_keys[key], option, error);
}

bool wp_method_profile(wp_connection *connection, const wp_request *request, wp_error *error) {
  profile_work *profile = malloc(sizeof *profile);
  if (!profile) return wp_fail(error, WP_OVERLOADED, "memory ran out");
  // Its cost stays 0, so it starts on the loop, where most profiles end.
  *profile = (profile_work){.work = {.reply = reply_to_profile, .destroy = destroy_profile},
                            .options.per_core = true};
  const msgpack_object *values[PROFILE_KEY_COUNT];
  if (!wp_planned_job_decode(&profile->planned, connection, request,
                             (wp_key_set){WP_NAMES(profile_keys), values}, error) ||
      !decode_option(values, PER_CORE, &profile->options.per_core, error) ||
      !decode_option(values, TIMELINE, &profile->options.timeline, error)) {
    destroy_profile(&profile->work);
    return false;
  }
  wp_work_add_step(&profile->work, start_profile, 0);
  wp_connection_submit(connection, request->msgid, &profile->work);
  return true;
}
