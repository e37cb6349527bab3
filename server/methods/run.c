#include <assert.h>
#include <inttypes.h>
#include <stdlib.h>

#include "emulator/runtime/digest.h"
#include "server/methods/planned_job.h"

enum { INPUTS, MODE, RETURN, DEADLINE, RUN_KEY_COUNT };
static const char *const run_keys[RUN_KEY_COUNT] = {"inputs", "mode", "return", "deadline_ms"};

typedef enum { TENSORS, IDS, DIGEST } return_form;
static const char *const return_forms[] = {"tensors", "ids", "digest"};

enum { FAST, CHECKED };
static const char *const modes[] = {"fast", "checked"};

enum { CHECKING_SLOWDOWN = 20 };  // at worst

static const char *const output_fields[WP_MAX_OUTPUTS] = {"outputs[0]", "outputs[1]"};

typedef struct {
  wp_work work;
  wp_planned_job planned;
  wp_isa isa;
  bool checked;
  return_form form;
  int output_count;
  wp_buffer *outputs[WP_MAX_OUTPUTS];
} run_work;

static wp_task *start_fill(wp_work *work, int input) {
  return wp_operand_start_fill(&((run_work *)work)->planned.inputs[input]);
}

static wp_task *start_kernel(wp_work *work, int unused) {
  (void)unused;
  const run_work *run = (run_work *)work;
  wp_run_request request = {.isa = run->isa, .checked = run->checked, .threads = work->threads};
  for (int i = 0; i < run->planned.input_count; i++) request.inputs[i] = run->planned.inputs[i].buffer->data;
  for (int i = 0; i < run->output_count; i++) request.outputs[i] = run->outputs[i]->data;
  return wp_run_start(run->planned.plan, &request);
}

static wp_task *start_digest(wp_work *work, int output) {
  const wp_buffer *buffer = ((run_work *)work)->outputs[output];
  return wp_digest_start(&buffer->type, buffer->data);
}

static void report_steps(const wp_work *work, wp_task *(*start)(wp_work *, int), int operand,
                         wp_writer *out) {
  for (const wp_work_step *step = work->steps; step < work->steps + work->step_count; step++) {
    if (step->start == start && step->operand == operand && step->task->report)
      step->task->report(step->task, out);
  }
}

static void write_output(run_work *run, int output, wp_writer *out) {
  wp_buffer *buffer = run->outputs[output];
  out->begin_map(out, NULL);
  wp_tensor_type_write(&buffer->type, out);
  switch (run->form) {
    case TENSORS: wp_write_data(run->work.connection, buffer); break;
    case IDS: wp_write_new_id(run->work.connection, buffer); break;
    case DIGEST: report_steps(&run->work, start_digest, output, out); break;
  }
  out->end(out);
}

static bool reply_to_run(wp_work *work, wp_error *error) {
  run_work *run = (run_work *)work;
  if (run->form == IDS && !wp_store_reserve(&work->connection->store, run->output_count, error)) return false;
  wp_writer *out = wp_result_begin(work->connection, work->msgid);
  wp_planned_job_write(&run->planned, out);
  out->begin_list(out, "outputs");
  for (int i = 0; i < run->output_count; i++) write_output(run, i, out);
  out->end(out);
  report_steps(work, start_kernel, 0, out);
  wp_work_write_timing(work, out);
  wp_result_end(work->connection);
  return true;
}

static void destroy_run(wp_work *work) {
  run_work *run = (run_work *)work;
  for (int i = 0; i < run->output_count; i++) wp_buffer_release(run->outputs[i]);
  wp_planned_job_release(&run->planned);
  free(run);
}

static bool decode_options(run_work *run, const msgpack_object *const *values, wp_error *error) {
  int mode = values[MODE] ? wp_value_choice(values[MODE], "mode", WP_NAMES(modes), error) : FAST;
  if (mode < 0) return false;
  run->checked = mode == CHECKED;
  int form =
      values[RETURN] ? wp_value_choice(values[RETURN], "return", WP_NAMES(return_forms), error) : TENSORS;
  run->form = (return_form)form;
  return form >= 0;
}

static bool admit(const run_work *run, const wp_config *config, wp_error *error) {
  const wp_plan_summary *summary = wp_plan_summarize(run->planned.plan);
  assert(summary->output_count <= WP_MAX_OUTPUTS);
  if (run->planned.input_count == 0) {
    return wp_fail(
        error, WP_INVALID_ARGUMENT,
        "inputs is missing; run needs a list of tensors, each {dtype, shape, data}, {id} from put, or "
        "{dtype, shape, fill: \"random\", seed} to have it generated");
  }
  if (!run->checked && !wp_plan_runs_fast(run->planned.plan, error)) return false;
  if (summary->taps > config->max_taps) {
    wp_error_set(error, WP_TOO_LARGE,
                 "the job has %" PRId64 " taps; the limit is %" PRId64 " (warpoold --max-taps)",
                 summary->taps, config->max_taps);
    wp_error_add_number(error, "limit", config->max_taps);
    return false;
  }
  for (int i = 0; i < summary->output_count && run->form == TENSORS; i++) {
    if (wp_tensor_fits_inline(&summary->outputs[i], output_fields[i], error)) continue;
    wp_error_append(error, ", so return ids or digest");
    return false;
  }
  return true;
}

static bool add_steps(run_work *run, wp_connection *connection, wp_error *error) {
  const wp_plan_summary *summary = wp_plan_summarize(run->planned.plan);
  wp_work *work = &run->work;
  work->cost = wp_mul_sat(summary->work, run->checked ? CHECKING_SLOWDOWN : 1);
  for (int i = 0; i < run->planned.input_count; i++) {
    if (!wp_operand_bind(&run->planned.inputs[i], connection, work, start_fill, i, error)) return false;
  }
  wp_work_add_step(work, start_kernel, 0);
  run->output_count = summary->output_count;
  for (int i = 0; i < run->output_count; i++) {
    assert(i < WP_MAX_OUTPUTS);
    run->outputs[i] =
        wp_pool_acquire(&connection->server->pool, &summary->outputs[i], output_fields[i], error);
    if (!run->outputs[i]) return false;
    work->bytes += wp_tensor_bytes(&summary->outputs[i]);
    if (run->form != DIGEST) continue;
    wp_work_add_step(work, start_digest, i);
    work->cost = wp_add_sat(work->cost, wp_shape_elements(&summary->outputs[i].shape));
  }
  return true;
}

// The checkers' memory is not the pool's, but it must fit beside the tensors.
static bool admit_checking(run_work *run, const wp_server *server, wp_error *error) {
  if (!run->checked) return true;
  int64_t bytes = wp_checked_bytes(run->planned.plan, server->config.threads);
  int64_t room = server->pool.budget - server->pool.used_bytes;
  run->work.bytes = wp_add_sat(run->work.bytes, bytes);
  if (bytes <= room) return true;
  return wp_fail(error, run->work.bytes > server->pool.budget ? WP_TOO_LARGE : WP_OVERLOADED,
                 "mode is checked, which takes %" PRId64 " bytes beside the tensors; %" PRId64 " are free",
                 bytes, room);
}

bool wp_method_run(wp_connection *connection, const wp_request *request, wp_error *error) {
  const wp_config *config = &connection->server->config;
  run_work *run = malloc(sizeof *run);
  if (!run) return wp_fail(error, WP_OVERLOADED, "memory ran out");
  *run = (run_work){.work = {.reply = reply_to_run, .destroy = destroy_run}, .isa = config->isa};
  const msgpack_object *values[RUN_KEY_COUNT];
  if (!wp_planned_job_decode(&run->planned, connection, request, (wp_key_set){WP_NAMES(run_keys), values},
                             error) ||
      !decode_options(run, values, error) || !wp_decode_deadline(values[DEADLINE], &run->work, error) ||
      !admit(run, config, error) || !add_steps(run, connection, error) ||
      !admit_checking(run, connection->server, error)) {
    destroy_run(&run->work);
    return false;
  }
  wp_connection_submit(connection, request->msgid, &run->work);
  return true;
}
