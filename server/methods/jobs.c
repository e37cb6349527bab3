// `plan` and `run`.
#include <assert.h>
#include <inttypes.h>
#include <stdlib.h>

#include "emulator/emulator.h"
#include "emulator/runtime/digest.h"
#include "protocol/job_codec.h"
#include "server/methods.h"
#include "server/methods/operands.h"

// Both methods take `inputs`, as their first key.
enum { INPUTS };
enum { LOCATE = 1, PLAN_KEY_COUNT };
enum { MODE = 1, RETURN, RUN_KEY_COUNT };
static const char *const plan_keys[PLAN_KEY_COUNT] = {"inputs", "locate"};
static const char *const run_keys[RUN_KEY_COUNT] = {"inputs", "mode", "return"};

typedef enum { TENSORS, IDS, DIGEST } return_form;
static const char *const return_forms[] = {"tensors", "ids", "digest"};
static const char *const modes[] = {"fast"};

static const char *const input_fields[WP_MAX_INPUTS] = {"inputs[0]", "inputs[1]", "inputs[2]"};
static const char *const output_fields[WP_MAX_OUTPUTS] = {"outputs[0]", "outputs[1]"};

typedef struct {
  wp_job job;
  int input_count;
  wp_operand inputs[WP_MAX_INPUTS];
  wp_plan *plan;
} planned_job;

typedef struct {
  wp_work work;
  planned_job planned;
  wp_isa isa;
  return_form form;
  int output_count;
  wp_buffer *outputs[WP_MAX_OUTPUTS];
} run_work;

static bool check_list(const msgpack_object *list, const char *field, uint32_t most, const char *items,
                       wp_error *error) {
  if (!list || (list->type == MSGPACK_OBJECT_ARRAY && list->via.array.size <= most)) return true;
  wp_value_refuse(list, field, "a list of at most", error);
  wp_error_append(error, " %" PRIu32 " %s", most, items);
  return false;
}

// `planned` starts zeroed, and needs release_job whatever happens.
static bool plan_job(planned_job *planned, wp_connection *connection, const wp_request *request,
                     wp_key_set keys, wp_error *error) {
  if (!wp_job_decode(request->params, &keys, &planned->job, error)) return false;
  const msgpack_object *inputs = keys.values[INPUTS];
  if (!check_list(inputs, "inputs", WP_MAX_INPUTS, "tensors", error)) return false;
  int count = inputs ? (int)inputs->via.array.size : 0;
  assert(count <= WP_MAX_INPUTS);
  planned->input_count = count;
  wp_tensor_type types[WP_MAX_INPUTS];
  for (int i = 0; i < count; i++) {
    wp_operand *input = &planned->inputs[i];
    if (!wp_operand_decode(input, connection, &inputs->via.array.ptr[i], input_fields[i], error))
      return false;
    types[i] = input->wire.type;
  }
  planned->plan = wp_plan_create(&planned->job, types, count, error);
  return planned->plan != NULL;
}

static void release_job(planned_job *planned) {
  for (int i = 0; i < planned->input_count; i++) wp_buffer_release(planned->inputs[i].buffer);
  if (planned->plan) wp_plan_destroy(planned->plan);
}

static bool check_locate(const msgpack_object *locate, const wp_plan *plan, wp_error *error) {
  if (!check_list(locate, "locate", WP_MAX_LOCATE, "element numbers", error)) return false;
  uint64_t elements = (uint64_t)wp_shape_elements(&wp_plan_summarize(plan)->outputs[0].shape);
  for (uint32_t i = 0; locate && i < locate->via.array.size; i++) {
    const msgpack_object *element = &locate->via.array.ptr[i];
    if (element->type == MSGPACK_OBJECT_POSITIVE_INTEGER && element->via.u64 < elements) continue;
    return wp_fail(error, WP_INVALID_ARGUMENT,
                   "locate[%" PRIu32 "] is %s; it must number one of the output's %" PRIu64
                   " elements, from 0",
                   i, wp_format_value(element).text, elements);
  }
  return true;
}

static void write_owners(const msgpack_object_array *elements, const wp_plan *plan, wp_writer *out) {
  out->begin_list(out, "owners");
  for (uint32_t i = 0; i < elements->size; i++)
    out->integer(out, NULL, wp_plan_owner(plan, elements->ptr[i].via.i64));
  out->end(out);
}

bool wp_method_plan(wp_connection *connection, const wp_request *request, wp_error *error) {
  const msgpack_object *values[PLAN_KEY_COUNT];
  planned_job planned = {.plan = NULL};
  bool valid = plan_job(&planned, connection, request, (wp_key_set){WP_NAMES(plan_keys), values}, error) &&
               check_locate(values[LOCATE], planned.plan, error);
  if (valid) {
    wp_writer *out = wp_result_begin(connection, request->msgid);
    wp_plan_write(planned.plan, out);
    if (values[LOCATE]) write_owners(&values[LOCATE]->via.array, planned.plan, out);
    wp_result_end(connection);
  }
  release_job(&planned);
  return valid;
}

static wp_task *start_fill(wp_work *work, int input) {
  return wp_operand_start_fill(&((run_work *)work)->planned.inputs[input]);
}

static wp_task *start_kernel(wp_work *work, int unused) {
  (void)unused;
  const run_work *run = (run_work *)work;
  wp_run_request request = {.isa = run->isa, .threads = work->threads};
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
  if (run->planned.job.name[0]) out->text(out, "name", run->planned.job.name);
  out->begin_list(out, "outputs");
  for (int i = 0; i < run->output_count; i++) write_output(run, i, out);
  out->end(out);
  out->begin_map(out, "plan");
  wp_plan_write(run->planned.plan, out);
  out->end(out);
  report_steps(work, start_kernel, 0, out);
  wp_work_write_timing(work, out);
  wp_result_end(work->connection);
  return true;
}

static void destroy_run(wp_work *work) {
  run_work *run = (run_work *)work;
  for (int i = 0; i < run->output_count; i++) wp_buffer_release(run->outputs[i]);
  release_job(&run->planned);
  free(run);
}

static bool decode_options(run_work *run, const msgpack_object *const *values, wp_error *error) {
  if (values[MODE] && wp_value_choice(values[MODE], "mode", WP_NAMES(modes), error) < 0) return false;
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
  work->cost = summary->work;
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

bool wp_method_run(wp_connection *connection, const wp_request *request, wp_error *error) {
  const wp_config *config = &connection->server->config;
  run_work *run = malloc(sizeof *run);
  if (!run) return wp_fail(error, WP_OVERLOADED, "memory ran out");
  *run = (run_work){.work = {.reply = reply_to_run, .destroy = destroy_run}, .isa = config->isa};
  const msgpack_object *values[RUN_KEY_COUNT];
  if (!plan_job(&run->planned, connection, request, (wp_key_set){WP_NAMES(run_keys), values}, error) ||
      !decode_options(run, values, error) || !admit(run, config, error) ||
      !add_steps(run, connection, error)) {
    destroy_run(&run->work);
    return false;
  }
  wp_connection_submit(connection, request->msgid, &run->work);
  return true;
}
