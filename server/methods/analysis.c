#include "server/methods/analysis.h"

#include <stdlib.h>

#include "server/methods/chain.h"

// Both methods take `inputs` and `deadline_ms`, and then two flags of their own.
enum { INPUTS, DEADLINE, FIRST_FLAG, KEY_COUNT = FIRST_FLAG + 2 };
enum { PER_CORE = FIRST_FLAG, TIMELINE };
enum { CANDIDATES = FIRST_FLAG, KERNEL_CHANGES };
static const char *const profile_keys[KEY_COUNT] = {"inputs", "deadline_ms", "per_core", "timeline"};
static const char *const tune_keys[KEY_COUNT] = {"inputs", "deadline_ms", "candidates", "kernel_changes"};

typedef struct {
  wp_work work;
  wp_chain chain;  // of one job
  bool flags[KEY_COUNT];
} analysis;

static wp_profile_options profile_options(const analysis *self) {
  return (wp_profile_options){self->flags[PER_CORE], self->flags[TIMELINE]};
}

static wp_tune_options tune_options(const analysis *self) {
  return (wp_tune_options){self->flags[CANDIDATES], self->flags[KERNEL_CHANGES]};
}

static wp_task *start_profile(const wp_work *work, const void *job) {
  return wp_profile_start(((const wp_chain_job *)job)->plan, profile_options((const analysis *)work));
}

static wp_task *start_tune(const wp_work *work, const void *job) {
  return wp_tune_start(((const wp_chain_job *)job)->plan, tune_options((const analysis *)work));
}

static bool reply(wp_work *work, wp_error *error) {
  (void)error;
  wp_result_begin(work->connection, work->msgid);
  wp_chain_write_lone(&((analysis *)work)->chain, work);
  wp_result_end(work->connection);
  return true;
}

static void destroy(wp_work *work) {
  wp_chain_release(&((analysis *)work)->chain);
  free(work);
}

static bool prepare(analysis *self, wp_connection *connection, const wp_request *request, bool tuning,
                    wp_error *error) {
  wp_work *work = &self->work;
  const msgpack_object *values[KEY_COUNT];
  const wp_key_set keys = {tuning ? WP_NAMES(tune_keys) : WP_NAMES(profile_keys), values};
  if (!wp_chain_decode_lone(&self->chain, connection, request, keys, error)) return false;
  const wp_plan *plan = self->chain.jobs->plan;
  if (!wp_check_compiled(plan, error) || !wp_decode_deadline(values[DEADLINE], work, error)) return false;
  if (!tuning) self->flags[PER_CORE] = true;
  for (int key = FIRST_FLAG; key < KEY_COUNT; key++) {
    if (!wp_optional_flag(values[key], wp_name_at(keys.names, key), &self->flags[key], error)) return false;
  }
  work->scratch_bytes = wp_analysis_bytes(plan, tuning);
  work->state_bytes = wp_plan_summarize(plan)->source_bytes;
  // Unless a single probe would hold the loop, it starts there, and most profiles end there too.
  work->cost = wp_plan_summarize(plan)->probe_work;
  work->reply_bytes = tuning ? wp_tune_report_bytes(tune_options(self))
                             : wp_profile_report_bytes(plan, profile_options(self));
  wp_work_add_step(work, tuning ? start_tune : start_profile, self->chain.jobs);
  return wp_requests_admit(connection, work, 0, error);
}

static bool analyse(wp_connection *connection, const wp_request *request, bool tuning, wp_error *error) {
  analysis *self = malloc(sizeof *self);
  if (!self) return wp_fail_for_memory(error);
  *self = (analysis){.work = {.reply = reply, .destroy = destroy}};
  return wp_submit_if(prepare(self, connection, request, tuning, error), connection, request, &self->work);
}

bool wp_method_profile(wp_connection *connection, const wp_request *request, wp_error *error) {
  return analyse(connection, request, false, error);
}

bool wp_method_tune(wp_connection *connection, const wp_request *request, wp_error *error) {
  const msgpack_object *source = wp_map_find(request->params, "source");
  if (source && source->type != MSGPACK_OBJECT_NIL) {
    return wp_fail(
        error, WP_INVALID_ARGUMENT,
        "tune does not take source, since it runs no data and cannot tell whether your kernel is still right "
        "under another tiling; compare overrides in a sweep");
  }
  return analyse(connection, request, true, error);
}
