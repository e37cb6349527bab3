// `profile` and `tune`: one task on a plan, with no data.
#include <stdlib.h>

#include "server/methods/planned_job.h"

// Both methods take `inputs` and `deadline_ms`, and then flags of their own.
enum { INPUTS, DEADLINE, FIRST_FLAG, MOST_KEYS = FIRST_FLAG + 2 };
enum { PER_CORE = FIRST_FLAG, TIMELINE };
enum { CANDIDATES = FIRST_FLAG, KERNEL_CHANGES };
static const char *const profile_keys[] = {"inputs", "deadline_ms", "per_core", "timeline"};
static const char *const tune_keys[] = {"inputs", "deadline_ms", "candidates", "kernel_changes"};

typedef struct {
  wp_work work;
  wp_planned_job planned;
  bool flags[MOST_KEYS];
} analysis;

static wp_profile_options profile_options(const analysis *self) {
  return (wp_profile_options){self->flags[PER_CORE], self->flags[TIMELINE]};
}

static wp_tune_options tune_options(const analysis *self) {
  return (wp_tune_options){self->flags[CANDIDATES], self->flags[KERNEL_CHANGES]};
}

static wp_task *start_profile(wp_work *work, int unused) {
  (void)unused;
  const analysis *self = (analysis *)work;
  return wp_profile_start(self->planned.plan, profile_options(self));
}

static wp_task *start_tune(wp_work *work, int unused) {
  (void)unused;
  const analysis *self = (analysis *)work;
  return wp_tune_start(self->planned.plan, tune_options(self));
}

static bool reply(wp_work *work, wp_error *error) {
  (void)error;
  wp_task *task = work->steps[0].task;
  wp_writer *out = wp_result_begin(work->connection, work->msgid);
  const wp_planned_job *planned = &((analysis *)work)->planned;
  if (planned->job.name[0]) out->text(out, "name", planned->job.name);
  out->begin_map(out, "plan");
  wp_plan_write(planned->plan, out);
  out->end(out);
  task->report(task, out);
  wp_result_end(work->connection);
  return true;
}

static void destroy(wp_work *work) {
  wp_planned_job_release(&((analysis *)work)->planned);
  free(work);
}

static bool analyse(wp_connection *connection, const wp_request *request, wp_names keys,
                    wp_task *(*start)(wp_work *work, int operand), wp_error *error) {
  analysis *self = malloc(sizeof *self);
  if (!self) return wp_fail(error, WP_OVERLOADED, "memory ran out");
  *self = (analysis){.work = {.reply = reply, .destroy = destroy}, .flags[PER_CORE] = start == start_profile};
  const msgpack_object *values[MOST_KEYS] = {0};
  bool valid =
      wp_planned_job_decode(&self->planned, connection, request, (wp_key_set){keys, values}, error) &&
      wp_check_compiled(self->planned.plan, error) &&
      wp_decode_deadline(values[DEADLINE], &self->work, error);
  for (int key = FIRST_FLAG; valid && key < keys.count; key++) {
    valid = !values[key] || wp_value_flag(values[key], wp_name_at(keys, key), &self->flags[key], error);
  }
  if (valid) {
    self->work.scratch_bytes = wp_analysis_bytes(self->planned.plan, start == start_tune);
    self->work.state_bytes = wp_plan_summarize(self->planned.plan)->source_bytes;
    // Unless a single probe would hold the loop, it starts there, and most profiles end there too.
    self->work.cost = wp_plan_summarize(self->planned.plan)->probe_work;
    self->work.reply_bytes = start == start_tune
                                 ? wp_tune_report_bytes(tune_options(self))
                                 : wp_profile_report_bytes(self->planned.plan, profile_options(self));
  }
  if (!valid || !wp_requests_admit(connection, &self->work, 0, error)) {
    destroy(&self->work);
    return false;
  }
  wp_work_add_step(&self->work, start, 0);
  wp_requests_submit(connection, request->msgid, &self->work);
  return true;
}

bool wp_method_profile(wp_connection *connection, const wp_request *request, wp_error *error) {
  return analyse(connection, request, WP_NAMES(profile_keys), start_profile, error);
}

bool wp_method_tune(wp_connection *connection, const wp_request *request, wp_error *error) {
  const msgpack_object *source = wp_map_find(request->params, "source");
  if (source && source->type != MSGPACK_OBJECT_NIL) {
    return wp_fail(
        error, WP_INVALID_ARGUMENT,
        "tune does not take source, since it runs no data and cannot tell whether your kernel is still right "
        "under another tiling; compare overrides in a sweep");
  }
  return analyse(connection, request, WP_NAMES(tune_keys), start_tune, error);
}
