#include <inttypes.h>
#include <stdlib.h>

#include "emulator/runtime/digest.h"
#include "server/methods/chain.h"

enum { INPUTS, MODE, RETURN, DEADLINE, INTO, RUN_KEY_COUNT };
static const char *const run_keys[RUN_KEY_COUNT] = {"inputs", "mode", "return", "deadline_ms", "into"};

typedef enum { TENSORS, IDS, DIGEST, NONE } return_form;
static const char *const return_forms[] = {"tensors", "ids", "digest", "none"};

enum { FAST, CHECKED };
static const char *const modes[] = {"fast", "checked"};

enum { CHECKING_SLOWDOWN = 20 };  // at worst

typedef struct {
  wp_work work;
  wp_chain chain;
  wp_isa isa;
  bool checked;
  return_form form;
} run_work;

static wp_task *start_fill(wp_work *work, int tensor) {
  return wp_operand_start_fill(&((run_work *)work)->chain.tensors[tensor].operand);
}

static wp_task *start_kernel(wp_work *work, int job) {
  const run_work *run = (run_work *)work;
  const wp_job_operands *operands = &run->chain.jobs[job].operands;
  wp_run_request request = {.isa = run->isa, .checked = run->checked, .threads = work->threads};
  for (int i = 0; i < operands->count; i++) {
    void *data = run->chain.tensors[operands->tensors[i]].data;
    if (i < operands->input_count) request.inputs[i] = data;
    if (i >= operands->input_count) request.outputs[i - operands->input_count] = data;
  }
  return wp_run_start(run->chain.jobs[job].plan, &request);
}

static wp_task *start_digest(wp_work *work, int output) {
  const wp_buffer *buffer = wp_chain_result(&((run_work *)work)->chain, output)->buffer;
  return wp_digest_start(&buffer->type, buffer->data);
}

static void explain_failure(wp_work *work) {
  const wp_work_step *step = &work->steps[work->next_step];
  if (step->start == start_kernel) wp_chain_blame(&((run_work *)work)->chain, step->operand, &work->error);
}

static void report_steps(const wp_work *work, wp_task *(*start)(wp_work *, int), int operand,
                         wp_writer *out) {
  for (const wp_work_step *step = work->steps; step < work->steps + work->step_count; step++) {
    if (step->start == start && step->operand == operand && step->task) step->task->report(step->task, out);
  }
}

static void write_output(run_work *run, int output, wp_writer *out) {
  const wp_operand *result = wp_chain_result(&run->chain, output);
  const int64_t segment = wp_result_segment(result);
  wp_buffer *buffer = result->buffer;
  out->begin_map(out, NULL);
  wp_tensor_type_write(&buffer->type, out);
  switch (run->form) {
    case NONE: break;
    case TENSORS:
      if (segment) wp_place_write(segment, buffer, out);
      if (!segment) wp_write_data(run->work.connection, buffer, 0, wp_tensor_bytes(&buffer->type));
      break;
    case IDS: wp_write_new_id(run->work.connection, buffer); break;
    case DIGEST: report_steps(&run->work, start_digest, output, out); break;
  }
  out->end(out);
}

static void write_lone_plan(const run_work *run, wp_writer *out) {
  const wp_chain_job *job = run->chain.jobs;
  wp_write_named_plan(job->name, job->plan, out);
  report_steps(&run->work, start_kernel, 0, out);
}

static void write_plans(const run_work *run, wp_writer *out) {
  out->begin_list(out, "plans");
  for (int job = 0; job < run->chain.job_count; job++) {
    out->begin_map(out, NULL);
    wp_plan_write(run->chain.jobs[job].plan, out);
    report_steps(&run->work, start_kernel, job, out);
    out->end(out);
  }
  out->end(out);
  wp_chain_write_memory(&run->chain, out);
}

static bool reply_to_run(wp_work *work, wp_error *error) {
  run_work *run = (run_work *)work;
  int count = run->chain.result_count;
  if (run->form == IDS && !wp_store_reserve(&work->connection->store, count, error)) return false;
  wp_writer *out = wp_result_begin(work->connection, work->msgid);
  (run->chain.layout ? write_plans : write_lone_plan)(run, out);
  out->begin_list(out, "outputs");
  for (int i = 0; i < count; i++) write_output(run, i, out);
  out->end(out);
  wp_work_write_timing(work, out);
  wp_result_end(work->connection);
  return true;
}

static void destroy_run(wp_work *work) {
  run_work *run = (run_work *)work;
  wp_chain_release(&run->chain);
  free(run);
}

static bool decode_options(run_work *run, const msgpack_object *const *values, wp_error *error) {
  int mode = values[MODE] ? wp_value_choice(values[MODE], "mode", WP_NAMES(modes), error) : FAST;
  if (mode < 0) return false;
  run->checked = mode == CHECKED;
  int form =
      values[RETURN] ? wp_value_choice(values[RETURN], "return", WP_NAMES(return_forms), error) : TENSORS;
  run->form = (return_form)form;
  if (form < 0) return false;
  return form == TENSORS || !values[INTO] ||
         wp_fail(error, WP_INVALID_ARGUMENT, "return is %s; into goes only with tensors", return_forms[form]);
}

static bool admit_jobs(const run_work *run, const wp_config *config, wp_error *error) {
  const wp_chain *chain = &run->chain;
  if (chain->jobs->operands.input_count == 0) {
    return wp_fail(
        error, WP_INVALID_ARGUMENT,
        "inputs is missing; run needs a list of tensors, each {dtype, shape, data}, {id} from put, or "
        "{dtype, shape, fill: \"random\", seed} to have it generated");
  }
  int64_t taps = 0;
  for (int job = 0; job < chain->job_count; job++) {
    const wp_plan *plan = chain->jobs[job].plan;
    if (!run->checked && !wp_plan_runs_fast(plan, error)) return wp_chain_blame(chain, job, error);
    taps = wp_add_sat(taps, wp_plan_summarize(plan)->taps);
  }
  if (taps <= config->max_taps) return true;
  wp_error_set(error, WP_TOO_LARGE,
               "the %s has %" PRId64 " taps; the limit is %" PRId64 " (warpoold --max-taps)",
               chain->layout ? "chain" : "job", taps, config->max_taps);
  wp_error_add_number(error, "limit", config->max_taps);
  return false;
}

static bool admit_results(const run_work *run, wp_error *error) {
  for (int i = 0; i < run->chain.result_count && run->form == TENSORS; i++) {
    const wp_operand *result = wp_chain_result(&run->chain, i);
    if (wp_result_segment(result) || wp_tensor_fits_inline(&result->wire.type, result->field, error))
      continue;
    wp_error_append(error, ", so return ids and get it in chunks, or use a segment");
    return false;
  }
  return true;
}

// A checked job's task lasts until the reply, for its profile, so their scratch adds up.
static void estimate_jobs(run_work *run, int threads) {
  wp_work *work = &run->work;
  work->strategy = run->chain.layout ? "chain" : wp_plan_summarize(run->chain.jobs->plan)->strategy;
  work->state_bytes = run->chain.state_bytes;
  for (int job = 0; job < run->chain.job_count; job++) {
    const wp_plan *plan = run->chain.jobs[job].plan;
    work->cost = wp_add_sat(work->cost,
                            wp_mul_sat(wp_plan_summarize(plan)->work, run->checked ? CHECKING_SLOWDOWN : 1));
    if (!run->checked) continue;
    work->reply_bytes += wp_profile_report_bytes(plan, (wp_profile_options){.per_core = true});
    work->scratch_bytes += wp_checked_bytes(plan, threads) + (job > 0 ? threads * wp_thread_bytes() : 0);
  }
}

// Returns the bytes of the buffers that the run will acquire.
static int64_t estimate_tensors(run_work *run) {
  const wp_chain *chain = &run->chain;
  wp_work *work = &run->work;
  work->bytes = wp_chain_arena_bytes(chain);
  int64_t bytes = work->bytes ? wp_buffer_cost(work->bytes) : 0;
  for (const wp_chain_tensor *tensor = chain->tensors; tensor < chain->tensors + chain->tensor_count;
       tensor++) {
    if (wp_chain_is_input(tensor)) bytes += wp_operand_estimate(&tensor->operand, work);
  }
  for (int i = 0; i < chain->result_count; i++) {
    const wp_operand *result = wp_chain_result(chain, i);
    if (wp_result_segment(result)) continue;
    const wp_tensor_type *type = &result->wire.type;
    work->bytes += wp_tensor_bytes(type);
    bytes += wp_buffer_cost(wp_tensor_bytes(type));
    if (run->form == DIGEST) work->cost = wp_add_sat(work->cost, wp_shape_elements(&type->shape));
  }
  return bytes;
}

static bool add_steps(run_work *run, wp_connection *connection, wp_error *error) {
  wp_work *work = &run->work;
  wp_chain *chain = &run->chain;
  estimate_jobs(run, (int)connection->server->config.threads);
  // Each tensor needs a fill or a digest at most.
  if (!wp_requests_admit(connection, work, estimate_tensors(run), error) ||
      !wp_work_reserve_steps(work, chain->job_count + chain->tensor_count, error)) {
    return false;
  }
  for (int i = 0; i < chain->tensor_count; i++) {
    wp_chain_tensor *tensor = &chain->tensors[i];
    if (wp_chain_is_input(tensor) &&
        !wp_operand_bind(&tensor->operand, connection, work, start_fill, i, error))
      return false;
  }
  if (!wp_chain_bind(chain, connection, error)) return false;
  for (int job = 0; job < chain->job_count; job++) wp_work_add_step(work, start_kernel, job);
  for (int i = 0; i < chain->result_count && run->form == DIGEST; i++)
    wp_work_add_step(work, start_digest, i);
  return true;
}

bool wp_method_run(wp_connection *connection, const wp_request *request, wp_error *error) {
  const wp_config *config = &connection->server->config;
  run_work *run = malloc(sizeof *run);
  if (!run) return wp_fail(error, WP_OVERLOADED, "memory ran out");
  *run = (run_work){.work = {.reply = reply_to_run, .explain = explain_failure, .destroy = destroy_run},
                    .isa = config->isa};
  const msgpack_object *values[RUN_KEY_COUNT];
  if (!wp_chain_decode(&run->chain, connection, request, (wp_key_set){WP_NAMES(run_keys), values}, error) ||
      !decode_options(run, values, error) || !wp_decode_deadline(values[DEADLINE], &run->work, error) ||
      !admit_jobs(run, config, error) || !wp_chain_place(&run->chain, connection, values[INTO], error) ||
      !admit_results(run, error) || !add_steps(run, connection, error)) {
    wp_work_destroy(&run->work);
    return false;
  }
  wp_requests_submit(connection, request->msgid, &run->work);
  return true;
}
