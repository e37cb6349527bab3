// Chooses between executing a plan's kernel and its stand-in.
#include "emulator/runtime/launch.h"

// About how many times longer an executed tap takes than a fused one, and a checked step than an unchecked.
enum { EXECUTING_COST = 20, CHECKING_COST = 4 };

// Stand-ins trust the tiling.
static bool may_fuse(const wp_plan *plan, const wp_run_request *request) {
  const wp_strategy *strategy = plan->strategy;
  return strategy->stand_in && !request->checked && !request->no_fused && !plan->fault.name &&
         !plan->has_source && (!strategy->can_fuse || strategy->can_fuse(plan));
}

// The items of all blocks. False unless each block's follow on from those of the one before.
static bool join_shares(const wp_plan *plan, wp_range *items) {
  const wp_kernel *kernel = plan->strategy->kernel;
  *items = (wp_range){0, kernel->share ? 0 : plan->program.items};
  for (int64_t block = 0; kernel->share && block < plan->program.blocks; block++) {
    wp_range share = kernel->share(&plan->program, block);
    if (share.count > 0 && share.first != items->count) return false;
    items->count += share.count;
  }
  return true;
}

wp_task *wp_run_start(const wp_plan *plan, const wp_run_request *request) {
  wp_range items;
  if (may_fuse(plan, request) && join_shares(plan, &items))
    return wp_fused_launch_start(plan, items, request);
  wp_task *run = plan->strategy->simt ? wp_simt_run_start(plan, request) : wp_launch_start(plan, request);
  return run && plan->op->indices_input ? wp_check_indices_before(run, plan, request) : run;
}

int64_t wp_fast_bytes(const wp_plan *plan, const wp_run_request *request, int threads) {
  return plan->strategy->simt && !may_fuse(plan, request) ? wp_simt_run_bytes(plan, false, threads) : 0;
}

int64_t wp_run_bytes(const wp_plan *plan) {
  int64_t bytes = wp_plan_input_bytes(plan);
  for (int i = 0; i < plan->summary.output_count; i++) bytes += wp_tensor_bytes(&plan->summary.outputs[i]);
  return bytes;
}

int64_t wp_run_work(const wp_plan *plan, const wp_run_request *request) {
  const wp_plan_summary *summary = &plan->summary;
  if (may_fuse(plan, request)) return wp_add_sat(summary->taps, wp_run_bytes(plan) / 16);
  const int64_t executed = wp_add_sat(summary->work, wp_mul_sat(summary->taps, EXECUTING_COST));
  return wp_mul_sat(executed, request->checked ? CHECKING_COST : 1);
}

int64_t wp_thread_bytes(void) { return wp_max(sizeof(wp_core), wp_fused_thread_bytes()); }

void wp_blame_element(const wp_plan *plan, int64_t element, const char *cause, wp_error *error) {
  const int indices = plan->op->indices_input;
  wp_shape at = indices ? plan->summary.inputs[indices].shape : plan->summary.outputs[0].shape;
  for (int64_t axis = at.rank - 1, rest = element; axis >= 0; axis--) {
    int64_t extent = at.dims[axis];
    at.dims[axis] = rest % extent;
    rest /= extent;
  }
  wp_error_set(error, WP_INVALID_ARGUMENT, "%s, first at %s of the %s", cause, wp_format_shape(&at).text,
               indices ? "indices" : "output");
  wp_error_add_number(error, "element", element);
}
