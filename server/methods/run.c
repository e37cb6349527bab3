#include "server/methods/run.h"

#include <stdlib.h>

#include "server/methods/chain.h"
#include "server/methods/execution.h"

static const char *const run_keys[] = {WP_EXECUTION_KEYS};

typedef struct {
  wp_execution execution;
  wp_chain chain;
  const wp_config *config;
} run_work;

// Without its threads and tensors.
static wp_run_request request_of(const run_work *run) {
  return (wp_run_request){run->config->isa, .checked = run->execution.checked,
                          .no_fused = run->config->no_fused};
}

static wp_task *start_kernel(const wp_work *work, const void *subject) {
  const run_work *run = (const run_work *)work;
  const wp_chain_job *job = subject;
  const wp_job_operands *operands = &job->operands;
  wp_run_request request = request_of(run);
  request.threads = work->threads;
  request.plan_number = job->shared->number;
  for (int i = 0; i < operands->input_count; i++)
    request.inputs[i] = run->chain.tensors[operands->tensors[i]].data;
  for (int i = operands->input_count; i < operands->count; i++)
    request.outputs[i - operands->input_count] = run->chain.tensors[operands->tensors[i]].data;
  return wp_run_start(job->plan, &request);
}

static void explain_failure(wp_work *work, const wp_work_step *failed) {
  if (failed->start != start_kernel) return;
  const wp_chain *chain = &((run_work *)work)->chain;
  const wp_chain_job *job = failed->subject;
  wp_chain_blame(chain, (int)(job - chain->jobs), &work->error);
}

static bool reply_to_run(wp_work *work, wp_error *error) {
  run_work *run = (run_work *)work;
  wp_writer *out = wp_execution_begin_reply(&run->execution, error);
  if (!out) return false;
  if (run->chain.layout) {
    wp_chain_write(&run->chain, work, out);
  } else {
    wp_chain_write_lone(&run->chain, work);
  }
  wp_execution_end_reply(&run->execution, out);
  return true;
}

static void destroy_run(wp_work *work) {
  run_work *run = (run_work *)work;
  wp_chain_release(&run->chain);
  free(run);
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
    if (!wp_check_compiled(plan, error) || (!run->execution.checked && !wp_plan_runs_fast(plan, error)))
      return wp_chain_blame(chain, job, error);
    taps = wp_add_sat(taps, wp_plan_summarize(plan)->taps);
  }
  return wp_check_taps(config, chain->layout ? "chain" : "job", taps, error);
}

static bool place_results(run_work *run, wp_connection *connection, const msgpack_object *into,
                          wp_error *error) {
  const wp_chain *chain = &run->chain;
  run->execution.results = chain->results;
  run->execution.result_count = chain->result_count;
  bool placed = wp_execution_place_results(&run->execution, connection, into, error);
  for (int i = 0; placed && into && i < chain->tensor_count; i++)
    placed = wp_execution_avoid(&run->execution, &chain->tensors[i].operand, error);
  return placed;
}

// A checked job's task lasts until the reply, for its profile, so their scratch adds up.
static void estimate_jobs(run_work *run, int threads) {
  wp_work *work = &run->execution.work;
  work->strategy = run->chain.layout ? "chain" : wp_plan_summarize(run->chain.jobs->plan)->strategy;
  work->state_bytes = run->chain.state_bytes;
  const wp_run_request request = request_of(run);
  for (int job = 0; job < run->chain.job_count; job++) {
    const wp_plan *plan = run->chain.jobs[job].plan;
    work->state_bytes += wp_plan_summarize(plan)->source_bytes;
    work->cost = wp_add_sat(work->cost, wp_run_work(plan, &request));
    if (!run->execution.checked) {
      work->scratch_bytes += wp_fast_bytes(plan, &request, threads);
      continue;
    }
    work->reply_bytes += wp_profile_report_bytes(plan, (wp_profile_options){.per_core = true});
    work->scratch_bytes += wp_checked_bytes(plan, threads) + (job > 0 ? threads * wp_thread_bytes() : 0);
  }
}

// Returns the bytes of the buffers that the run will acquire.
static int64_t estimate_tensors(run_work *run) {
  const wp_chain *chain = &run->chain;
  wp_work *work = &run->execution.work;
  work->bytes = wp_chain_arena_bytes(chain);
  int64_t bytes = work->bytes ? wp_buffer_cost(work->bytes) : 0;
  for (int i = 0; i < chain->tensor_count; i++) {
    const wp_chain_tensor *tensor = &chain->tensors[i];
    if (wp_chain_is_input(tensor)) bytes += wp_operand_estimate(&tensor->operand, work);
  }
  return wp_add_sat(bytes, wp_execution_estimate_results(&run->execution));
}

static bool add_steps(run_work *run, wp_connection *connection, wp_error *error) {
  wp_work *work = &run->execution.work;
  wp_chain *chain = &run->chain;
  estimate_jobs(run, (int)connection->server->config.threads);
  // Each tensor needs a fill or a digest at most.
  if (!wp_requests_admit(connection, work, estimate_tensors(run), error) ||
      !wp_work_reserve_steps(work, chain->job_count + chain->tensor_count, error)) {
    return false;
  }
  for (int i = 0; i < chain->tensor_count; i++) {
    wp_chain_tensor *tensor = &chain->tensors[i];
    if (wp_chain_is_input(tensor) && !wp_operand_bind(&tensor->operand, connection, work, error))
      return false;
  }
  if (!wp_execution_acquire_results(&run->execution, connection, error) ||
      !wp_chain_bind(chain, connection, error))
    return false;
  for (int job = 0; job < chain->job_count; job++) wp_work_add_step(work, start_kernel, &chain->jobs[job]);
  wp_execution_add_digests(&run->execution);
  return true;
}

bool wp_method_run(wp_connection *connection, const wp_request *request, wp_error *error) {
  const wp_config *config = &connection->server->config;
  run_work *run = malloc(sizeof *run);
  if (!run) return wp_fail_for_memory(error);
  *run = (run_work){
      .execution.work = {.reply = reply_to_run, .explain = explain_failure, .destroy = destroy_run},
      .config = config};
  const msgpack_object *values[WP_COUNT(run_keys)];
  bool ready =
      wp_chain_decode(&run->chain, connection, request, (wp_key_set){WP_NAMES(run_keys), values}, error) &&
      wp_execution_decode(&run->execution, values, error) && admit_jobs(run, config, error) &&
      place_results(run, connection, values[WP_AT_INTO], error) && add_steps(run, connection, error);
  return wp_submit_if(ready, connection, request, &run->execution.work);
}
