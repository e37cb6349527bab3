// barrier_divergence: threads wait at a barrier that others of their block will never reach. The chip would
// hang.
#include "emulator/device/simt/checks/checks.h"

void wp_fault_barrier(wp_batch *batch, const wp_instruction *instruction, const wp_lanes *arrived) {
  const int lane = wp_first_lane(arrived);
  const wp_block *block = wp_block_of(batch, lane);
  int threads = 0;
  int absent = 0;
  int first_absent = 0;
  for (wp_lane_walk walk = wp_walk(&batch->started, block->warps); wp_next_lane(&walk); threads++) {
    if (arrived->bits[walk.lane / WP_WARP_LANES] >> walk.lane % WP_WARP_LANES & 1) continue;
    if (absent++ == 0) first_absent = threads;
  }
  wp_fault(batch, instruction, lane, "barrier_divergence",
           "waits at a barrier that %d of the block's %d threads never reach, the first of them thread %d",
           absent, threads, first_absent);
}

static const wp_instruction *terminator_of(const wp_batch *batch, const wp_strand *strand) {
  return &wp_code_of(batch)->instructions[wp_code_of(batch)->blocks[strand->block].end - 1];
}

// Threads that have returned wait at their SIMT call's join, which is not the barrier to blame.
bool wp_check_nothing_parked(wp_batch *batch) {
  const wp_strand *blamed = NULL;
  for (const wp_strand *strand = batch->strands; strand < batch->strands + WP_MAX_STRANDS; strand++) {
    if (strand->state != WP_STRAND_PARKED) continue;
    if (!blamed || terminator_of(batch, blamed)->opcode == WP_OP_JOIN) blamed = strand;
  }
  if (blamed) wp_fault_barrier(batch, terminator_of(batch, blamed), blamed->active);
  return !blamed;
}

void wp_fault_sync_all(wp_batch *batch, int64_t absent) {
  wp_fault(batch, terminator_of(batch, batch->strand), 0, "barrier_divergence",
           "waits at a SyncAll that %ld of the %ld blocks never reach", absent, batch->launch->blocks);
}
