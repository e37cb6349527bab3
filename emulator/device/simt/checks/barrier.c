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
    if (wp_has_bit(arrived->bits[walk.lane / WP_WARP_LANES], walk.lane % WP_WARP_LANES)) continue;
    if (absent == 0) first_absent = threads;
    absent++;
  }
  wp_error_append(
      wp_fault_thread(batch, instruction, lane, "barrier_divergence"),
      " waits at a barrier that %d of the block's %d threads never reach, the first of them thread %d",
      absent, threads, first_absent);
}

static const wp_instruction *terminator_of(const wp_batch *batch, uint32_t block) {
  return &wp_code_of(batch)->instructions[wp_code_of(batch)->blocks[block].end - 1];
}

// Threads that have returned wait at their SIMT call's join, which comes after the barrier to blame.
bool wp_check_nothing_parked(wp_batch *batch) {
  if (batch->parked_places == 0) return true;
  wp_lanes *const *parked = batch->strands[WP_PARKING_STRAND].waiting;
  uint32_t block = 0;
  while (!parked[block]) block++;
  wp_fault_barrier(batch, terminator_of(batch, block), parked[block]);
  return false;
}

void wp_fault_sync_all(wp_batch *batch, int64_t absent) {
  wp_error_append(wp_fault_thread(batch, terminator_of(batch, batch->strand->block), 0, "barrier_divergence"),
                  " waits at a SyncAll that %ld of the %ld blocks never reach", absent,
                  batch->launch->blocks);
}
