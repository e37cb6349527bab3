// What orders two threads' accesses, for the race check.
//
// A block's tick counts its barriers and fences, and every access is stamped with it. Accesses from before
// the last barrier come before those that follow it. A fence and then an atomic publish earlier accesses, at
// a time on the launch's clock, to every thread whose own atomic comes later, and through a barrier to that
// thread's block. The two atomics are not required to share an address, so the check errs toward silence. It
// does so too once a block has used up its ticks.
#include "emulator/device/simt/checks/checks.h"

static uint32_t advance(const wp_batch *batch, wp_block *block) {
  uint32_t next = block->tick + 1;
  block->tick = (uint32_t)wp_min(next, wp_last_tick(batch->launch));
  return next;
}

void wp_order_at_start(wp_batch *batch, wp_block *block) {
  block->tick = block->barrier_tick = block->fence_tick = 0;
  block->acquired_time = 0;
  wp_forget_ub_accesses(block, 0, batch->launch->allocation_start);
  if (!batch->thread_orders) return;
  memset(batch->thread_orders + wp_first_lane_of(block), 0,
         (size_t)batch->launch->stripe_lanes * sizeof(wp_thread_order));
}

void wp_order_at_barrier(wp_batch *batch, wp_block *block) {
  block->barrier_tick = advance(batch, block);
  for (int thread = 0; batch->thread_orders && thread < batch->launch->stripe_lanes; thread++) {
    uint64_t time = batch->thread_orders[wp_first_lane_of(block) + thread].acquired_time;
    if (time > block->acquired_time) block->acquired_time = time;
  }
}

void wp_order_at_sync_all(wp_simt_launch *launch, wp_batch *batches) {
  for (wp_batch *batch = batches; batch; batch = batch->next)
    launch->sync_tick = (uint32_t)wp_max(launch->sync_tick, batch->blocks->tick + 1);
  for (wp_batch *batch = batches; batch; batch = batch->next) {
    batch->blocks->tick = launch->sync_tick - 1;
    wp_order_at_barrier(batch, batch->blocks);
  }
}

void wp_order_at_fence(wp_batch *batch, bool for_device) {
  for (uint64_t warps = wp_active(batch)->warps; warps;) {
    wp_block *block = wp_take_block(batch, &warps);
    uint32_t tick = advance(batch, block);
    if (for_device) block->fence_tick = tick;
    for (wp_lane_walk walk = wp_walk(wp_active(batch), block->warps); wp_next_lane(&walk);) {
      batch->thread_orders[walk.lane].block_tick = tick;
      if (for_device) batch->thread_orders[walk.lane].device_tick = tick;
    }
  }
}

static void publish(wp_publication *publication, uint64_t time, uint32_t device_tick, uint32_t block_tick) {
  publication->device_tick = device_tick;
  publication->block_tick = block_tick;
  if (!publication->time) publication->time = time;
}

void wp_order_at_atomic(wp_batch *batch, int lane) {
  wp_simt_launch *launch = batch->launch;
  const wp_block *block = wp_block_of(batch, lane);
  wp_thread_order *order = &batch->thread_orders[lane];
  order->acquired_time = ++launch->clock;
  if (order->block_tick) {
    publish(
        &launch->thread_publications[block->number * launch->stripe_lanes + lane - wp_first_lane_of(block)],
        order->acquired_time, order->device_tick, order->block_tick);
  }
  uint32_t everyone_until = (uint32_t)wp_min(block->barrier_tick, block->fence_tick);
  if (everyone_until)
    publish(&launch->block_publications[block->number], order->acquired_time, everyone_until, 0);
}

void wp_order_after_volatile_load(wp_batch *batch) {
  if (!batch->thread_orders) return;
  const uint64_t now = batch->launch->clock;
  for (wp_lane_walk walk = wp_walk(wp_active(batch), UINT64_MAX); wp_next_lane(&walk);)
    batch->thread_orders[walk.lane].acquired_time = now;
}

static bool shows(const wp_publication *publication, uint64_t acquired_time, bool in_block, uint32_t tick) {
  uint64_t time = publication->time;
  return time && time <= acquired_time &&
         tick < (in_block ? publication->block_tick : publication->device_tick);
}

bool wp_was_published(wp_batch *batch, int lane, uint64_t thread, uint32_t tick, bool is_atomic) {
  const wp_simt_launch *launch = batch->launch;
  const wp_block *block = wp_block_of(batch, lane);
  const int64_t other_block = (int64_t)thread / launch->stripe_lanes;
  uint64_t time = batch->thread_orders[lane].acquired_time;
  if (block->acquired_time > time) time = block->acquired_time;
  // An atomic after its thread's fence publishes itself too, so the last block may reset the counter.
  return shows(&launch->thread_publications[thread], time, other_block == block->number,
               is_atomic ? 0 : tick) ||
         shows(&launch->block_publications[other_block], time, false, tick);
}
