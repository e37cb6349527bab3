#include "server/methods/check.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "protocol/job_codec.h"
#include "server/methods/operands.h"

enum { INPUTS, LOGGED, DEADLINE, KEY_COUNT };
static const char *const keys[KEY_COUNT] = {"inputs", "logged", "deadline_ms"};

enum { GIVEN, PLANNED, RUNS, PLANS = 3, REPLY_BYTES = 32 << 10, DIGEST_BYTES = 64 };

// A writer that keeps a digest's report, which is one text.
typedef struct {
  wp_writer writer;
  const wp_buffer *output;
  char text[DIGEST_BYTES];
} digest;

typedef struct {
  wp_work work;
  const wp_config *config;
  wp_job job;
  int input_count;
  wp_operand inputs[WP_MAX_INPUTS];
  wp_fields logged;
  wp_tiling_check check;
  wp_buffer *outputs[WP_MAX_OUTPUTS];
  digest digests[RUNS][WP_MAX_OUTPUTS];
  wp_error finding;  // why there are no outputs to compare, if there are none
} checking;

static const wp_plan_summary *summary_of(const checking *self) {
  return wp_plan_summarize(self->check.planned);
}

static wp_run_request request_of(const checking *self, int run) {
  return (wp_run_request){self->config->isa, .checked = run == GIVEN, .no_fused = self->config->no_fused};
}

static wp_task *start_run(const checking *self, int run, const wp_plan *plan) {
  wp_run_request request = request_of(self, run);
  request.threads = self->work.threads;
  for (int i = 0; i < self->input_count; i++) request.inputs[i] = self->inputs[i].buffer->data;
  for (int i = 0; i < summary_of(self)->output_count; i++) request.outputs[i] = self->outputs[i]->data;
  return wp_run_start(plan, &request);
}

static wp_task *start_given(const wp_work *work, const void *plan) {
  return start_run((const checking *)work, GIVEN, plan);
}

static wp_task *start_planned(const wp_work *work, const void *plan) {
  return start_run((const checking *)work, PLANNED, plan);
}

static wp_task *start_digest(const wp_work *work, const void *subject) {
  (void)work;
  const wp_buffer *output = ((const digest *)subject)->output;
  return wp_digest_start(&output->type, output->data);
}

static void keep_digest(wp_writer *out, const char *key, const char *text) {
  (void)key;
  snprintf(((digest *)out)->text, DIGEST_BYTES, "%s", text);
}

static void add_digests(checking *self, int run) {
  for (int i = 0; i < summary_of(self)->output_count; i++) {
    self->digests[run][i] = (digest){.writer.text = keep_digest, .output = self->outputs[i]};
    wp_work_add_step(&self->work, start_digest, &self->digests[run][i]);
  }
}

// A fault of the given tiling is a finding, and no failure of the request.
static void adopt_fault(wp_work *work, const wp_work_step *failed) {
  if (failed->start != start_given) return;
  if (work->error.code != WP_DEVICE_FAULT && work->error.code != WP_ILLEGAL_TILING) return;
  ((checking *)work)->finding = work->error;
  work->error.code = WP_OK;
}

static bool outputs_are_equal(checking *self) {
  for (int i = 0; i < summary_of(self)->output_count; i++) {
    digest *given = &self->digests[GIVEN][i], *planned = &self->digests[PLANNED][i];
    wp_work_report(&self->work, given, &given->writer);
    wp_work_report(&self->work, planned, &planned->writer);
    if (strcmp(given->text, planned->text) != 0) return false;
  }
  return true;
}

static void write_reply(checking *self, wp_connection *connection, uint32_t msgid) {
  wp_writer *out = wp_result_begin(connection, msgid);
  wp_tiling_check_write(&self->check, &self->logged, out);
  const bool has_run = self->finding.code == WP_OK;
  const bool equal = has_run && outputs_are_equal(self);
  if (has_run) {
    out->boolean(out, "outputs_equal", equal);
  } else {
    out->begin_map(out, self->finding.code == WP_TOO_LARGE ? "not_run" : "fault");
    wp_error_write(&self->finding, out);
    out->end(out);
  }
  out->boolean(out, "clean", equal && wp_tiling_check_agrees(&self->check));
  wp_result_end(connection);
}

static bool reply(wp_work *work, wp_error *error) {
  checking *self = (checking *)work;
  if (self->finding.code == WP_OK && !wp_plan_runs_fast(self->check.planned, error)) return false;
  write_reply(self, work->connection, work->msgid);
  return true;
}

static void destroy(wp_work *work) {
  checking *self = (checking *)work;
  for (int i = 0; i < WP_MAX_OUTPUTS; i++) wp_buffer_release(self->outputs[i]);
  wp_tiling_check_release(&self->check);
  for (int i = 0; i < self->input_count; i++) wp_buffer_release(self->inputs[i].buffer);
  free(self);
}

static void generate_inputs(checking *self) {
  const wp_plan_summary *summary = summary_of(self);
  self->input_count = summary->input_count;
  for (int i = 0; i < summary->input_count; i++) {
    self->inputs[i] = (wp_operand){wp_input_fields[i],
                                   {WP_TENSOR_GENERATED, .type = summary->inputs[i]},
                                   {wp_name_find(wp_fill_patterns, "random"), .seed = (uint64_t)i}};
  }
}

static bool decode_inputs(checking *self, wp_connection *connection, const msgpack_object *list,
                          wp_tensor_type *types, wp_error *error) {
  if (!wp_check_list(list, "inputs", WP_MAX_INPUTS, "tensors", error)) return false;
  self->input_count = wp_list_length(list);
  for (int i = 0; i < self->input_count; i++) {
    if (!wp_operand_decode(&self->inputs[i], connection, &list->via.array.ptr[i], wp_input_fields[i], error))
      return false;
    types[i] = self->inputs[i].wire.type;
  }
  return true;
}

static bool decode(checking *self, wp_connection *connection, const wp_request *request, wp_error *error) {
  const msgpack_object *values[KEY_COUNT];
  wp_tensor_type types[WP_MAX_INPUTS];
  if (!wp_job_decode(request->params, &(wp_key_set){WP_NAMES(keys), values}, &self->job, error) ||
      !decode_inputs(self, connection, values[INPUTS], types, error) ||
      !wp_decode_deadline(values[DEADLINE], &self->work, error) ||
      (values[LOGGED] && !wp_value_fields(values[LOGGED], "logged", &self->logged, error)) ||
      !wp_tiling_check_plan(&self->check, &self->job, types, self->input_count, error)) {
    return false;
  }
  if (self->input_count == 0) generate_inputs(self);
  for (int i = 0; i < self->input_count; i++) wp_fill_suit(&self->inputs[i].fill, self->check.planned, i);
  return true;
}

// Returns the bytes of the buffers that the runs will acquire.
static int64_t estimate(checking *self) {
  wp_work *work = &self->work;
  const wp_tiling_check *check = &self->check;
  const wp_plan_summary *summary = summary_of(self);
  const int threads = (int)self->config->threads;
  const wp_run_request checked = request_of(self, GIVEN), fast = request_of(self, PLANNED);
  work->cost = wp_add_sat(wp_run_work(check->given, &checked), wp_run_work(check->planned, &fast));
  work->scratch_bytes = wp_checked_bytes(check->given, threads) + threads * wp_thread_bytes() +
                        wp_fast_bytes(check->planned, &fast, threads);
  work->state_bytes = (int64_t)sizeof *self + PLANS * wp_plan_bytes();
  work->reply_bytes = REPLY_BYTES;
  int64_t bytes = 0;
  for (int i = 0; i < summary->input_count; i++) bytes += wp_operand_estimate(&self->inputs[i], work);
  for (int i = 0; i < summary->output_count; i++) {
    const wp_tensor_type *type = &summary->outputs[i];
    work->cost = wp_add_sat(work->cost, RUNS * wp_shape_elements(&type->shape));
    work->bytes += wp_tensor_bytes(type);
    bytes += wp_buffer_cost(wp_tensor_bytes(type));
  }
  return bytes;
}

static bool add_steps(checking *self, wp_connection *connection, wp_error *error) {
  wp_work *work = &self->work;
  const wp_plan_summary *summary = summary_of(self);
  if (!wp_check_taps(self->config, "job", wp_plan_summarize(self->check.given)->taps, error) ||
      !wp_requests_admit(connection, work, estimate(self), error) ||
      !wp_work_reserve_steps(work, summary->input_count + RUNS * (1 + summary->output_count), error)) {
    return false;
  }
  for (int i = 0; i < summary->input_count; i++) {
    if (!wp_operand_bind(&self->inputs[i], connection, work, error)) return false;
  }
  for (int i = 0; i < summary->output_count; i++) {
    self->outputs[i] = wp_buffer_acquire(&connection->account, &summary->outputs[i], "an output", error);
    if (!self->outputs[i]) return false;
  }
  wp_work_add_step(work, start_given, self->check.given);
  add_digests(self, GIVEN);
  // A plan that is known to fault is refused in the reply, unless the given tiling has a fault to show.
  if (wp_plan_runs_fast(self->check.planned, &(wp_error){0})) {
    wp_work_add_step(work, start_planned, self->check.planned);
    add_digests(self, PLANNED);
  }
  return true;
}

// Whether there is a verdict although nothing runs. `error` is why the steps were refused, if they were.
static bool settle_without_running(checking *self, const wp_error *error) {
  if (!self->check.given) {
    self->finding = self->check.refusal;
    return true;
  }
  // The jobs that wrap an index are huge. Their hazard settles the verdict, even where they cannot be run.
  self->finding = *error;
  return self->check.is_spoiled && error->code == WP_TOO_LARGE;
}

bool wp_method_check(wp_connection *connection, const wp_request *request, wp_error *error) {
  checking *self = malloc(sizeof *self);
  if (!self) return wp_fail_for_memory(error);
  *self =
      (checking){{.reply = reply, .explain = adopt_fault, .destroy = destroy}, &connection->server->config};
  const bool decoded = decode(self, connection, request, error);
  if (decoded && self->check.given && add_steps(self, connection, error)) {
    wp_requests_submit(connection, request->msgid, &self->work);
    return true;
  }
  const bool answers = decoded && settle_without_running(self, error);
  if (answers) write_reply(self, connection, request->msgid);
  wp_work_destroy(&self->work);
  return answers;
}
