// Chooses between executing a plan's kernel and its stand-in.
#include "emulator/runtime/checked.h"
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
  *items = (wp_range){0, plan->program.items};
  if (!kernel->share) return true;
  items->count = 0;
  for (int64_t block = 0; block < plan->program.blocks; block++) {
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

int64_t wp_checked_bytes(const wp_plan *plan, int threads) {
  return plan->strategy->simt ? wp_simt_run_bytes(plan, true, threads) : wp_checked_run_bytes(plan, threads);
}

int64_t wp_run_work(const wp_plan *plan, const wp_run_request *request) {
  const wp_plan_summary *summary = &plan->summary;
  if (may_fuse(plan, request)) return wp_fused_work(plan);
  const int64_t executed = wp_add_sat(summary->work, wp_mul_sat(summary->taps, EXECUTING_COST));
  return wp_mul_sat(executed, request->checked ? CHECKING_COST : 1);
}

int64_t wp_thread_bytes(void) { return wp_max(sizeof(wp_core), wp_fused_thread_bytes()); }
