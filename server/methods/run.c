#include <assert.h>
#include <inttypes.h>
#include <stdlib.h>

#include "emulator/runtime/digest.h"
#include "server/methods/planned_job.h"
#include "server/methods/segments.h"

enum { INPUTS, MODE, RETURN, DEADLINE, INTO, RUN_KEY_COUNT };
static const char *const run_keys[RUN_KEY_COUNT] = {"inputs", "mode", "return", "deadline_ms", "into"};

typedef enum { TENSORS, IDS, DIGEST, NONE } return_form;
static const char *const return_forms[] = {"tensors", "ids", "digest", "none"};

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
  wp_place into;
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
    case NONE: break;
    case TENSORS:
      if (run->into.segment) wp_place_write(run->into.segment, buffer, out);
      if (!run->into.segment) wp_write_data(run->work.connection, buffer, 0, wp_tensor_bytes(&buffer->type));
      break;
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
  if (form < 0 || !wp_place_decode(values[INTO], &run->into, error)) return false;
  return form == TENSORS || !values[INTO] ||
         wp_fail(error, WP_INVALID_ARGUMENT, "return is %s; into goes only with tensors", return_forms[form]);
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
  for (int i = 0; i < summary->output_count && run->form == TENSORS && !run->into.segment; i++) {
    if (wp_tensor_fits_inline(&summary->outputs[i], output_fields[i], error)) continue;
    wp_error_append(error, ", so return ids and get it in chunks, or use a segment");
    return false;
  }
  return true;
}

// Returns the bytes of the buffers that the run will acquire.
static int64_t estimate(run_work *run, int threads) {
  const wp_plan_summary *summary = wp_plan_summarize(run->planned.plan);
  wp_work *work = &run->work;
  work->strategy = summary->strategy;
  work->cost = wp_mul_sat(summary->work, run->checked ? CHECKING_SLOWDOWN : 1);
  work->scratch_bytes = run->checked ? wp_checked_bytes(run->planned.plan, threads) : 0;
  int64_t bytes = 0;
  for (int i = 0; i < run->planned.input_count; i++)
    bytes += wp_operand_estimate(&run->planned.inputs[i], work);
  for (int i = 0; i < summary->output_count && !run->into.segment; i++) {
    work->bytes += wp_tensor_bytes(&summary->outputs[i]);
    bytes += wp_buffer_cost(wp_tensor_bytes(&summary->outputs[i]));
    if (run->form == DIGEST)
      work->cost = wp_add_sat(work->cost, wp_shape_elements(&summary->outputs[i].shape));
  }
  return bytes;
}

static bool overlap(const wp_buffer *a, const wp_buffer *b) {
  return a->segment == b->segment && (char *)a->data < (char *)b->data + wp_tensor_bytes(&b->type) &&
         (char *)b->data < (char *)a->data + wp_tensor_bytes(&a->type);
}

static bool bind_outputs(run_work *run, wp_connection *connection, wp_error *error) {
  const wp_plan_summary *summary = wp_plan_summarize(run->planned.plan);
  run->output_count = summary->output_count;
  if (run->into.segment &&
      !wp_place_tensors(connection, run->into, summary->outputs, run->output_count, run->outputs, error))
    return false;
  for (int i = 0; i < run->output_count; i++) {
    assert(i < WP_MAX_OUTPUTS);
    if (!run->into.segment)
      run->outputs[i] =
          wp_buffer_acquire(&connection->account, &summary->outputs[i], output_fields[i], error);
    if (!run->outputs[i]) return false;
    for (const wp_operand *input = run->planned.inputs;
         input < run->planned.inputs + run->planned.input_count; input++) {
      if (!overlap(input->buffer, run->outputs[i])) continue;
      return wp_fail(error, WP_INVALID_ARGUMENT, "into puts %s over %s; they must not overlap",
                     output_fields[i], input->field);
    }
  }
  return true;
}

static bool add_steps(run_work *run, wp_connection *connection, wp_error *error) {
  wp_work *work = &run->work;
  if (!wp_requests_admit(connection, work, estimate(run, (int)connection->server->config.threads), error))
    return false;
  for (int i = 0; i < run->planned.input_count; i++) {
    if (!wp_operand_bind(&run->planned.inputs[i], connection, work, start_fill, i, error)) return false;
  }
  if (!bind_outputs(run, connection, error)) return false;
  wp_work_add_step(work, start_kernel, 0);
  for (int i = 0; i < run->output_count && run->form == DIGEST; i++) wp_work_add_step(work, start_digest, i);
  return true;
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
      !admit(run, config, error) || !add_steps(run, connection, error)) {
    destroy_run(&run->work);
    return false;
  }
  wp_requests_submit(connection, request->msgid, &run->work);
  return true;
}
