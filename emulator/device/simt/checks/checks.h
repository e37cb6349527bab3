// The SIMT machine's checks. One that fails sets the batch's fault, and returns false.
#pragma once

#include "emulator/device/simt/access.h"

// Faults the batch. The message names the line, block and thread, and the caller appends what that thread
// does.
wp_error *wp_fault_thread(wp_batch *batch, const wp_instruction *instruction, int lane, const char *check);
// The same, going on with "reads element 3 of x" or its like.
wp_error *wp_fault_access(wp_batch *batch, const wp_access *access, int lane, const char *check);
void wp_fault_trap(wp_batch *batch, const wp_instruction *instruction, int lane, wp_trap trap);

// A message has little room, and the facts have the whole path.
static inline const char *wp_short_path(const char *path) {
  enum { LONGEST = 120 };
  return strlen(path) > LONGEST ? path + strlen(path) - LONGEST : path;
}

// Bounds, read_only and barriers hold in fast launches too.
void wp_fault_bounds(wp_batch *batch, const wp_instruction *instruction, int lane,
                     const wp_simt_buffer *buffer, int64_t offset, int64_t buffer_bytes);
bool wp_check_writable(wp_batch *batch, const wp_access *access);
void wp_fault_barrier(wp_batch *batch, const wp_instruction *instruction, const wp_lanes *arrived);
bool wp_check_nothing_parked(wp_batch *batch);
// For a batch at a SyncAll, when `absent` blocks have ended without one.
void wp_fault_sync_all(wp_batch *batch, int64_t absent);

bool wp_check_alignment(wp_batch *batch, const wp_access *access);
bool wp_check_division(wp_batch *batch, const wp_instruction *instruction);

void wp_fault_uninitialized(wp_batch *batch, const wp_access *access, int lane);
// After the launch. `written_cells` counts, for each buffer, the cells that were written.
bool wp_check_outputs_written(const wp_simt_launch *launch, const int64_t *written_cells, wp_error *error);

// race.c, which also finds the reads of unwritten memory.
static inline const wp_shadow *wp_shadow_of(const wp_access *access) {
  const wp_shadow *shadow = wp_is_in_ub(access->buffer) ? &access->block->ub_shadow : &access->buffer->shadow;
  return shadow->writers ? shadow : NULL;
}

bool wp_check_sharing(wp_batch *batch, const wp_access *access);  // for a load or an atomic
// Stores too, since writes of the same value are no race. Longs must be wide or uniform.
void wp_store_checked(wp_batch *batch, const wp_access *access, wp_value values);
void wp_forget_ub_accesses(wp_block *block, int64_t offset, int64_t bytes);

// order.c: what makes one access come before another.
void wp_order_at_start(wp_batch *batch, wp_block *block);
void wp_order_at_barrier(wp_batch *batch, wp_block *block);
void wp_order_at_fence(wp_batch *batch, bool for_device);
void wp_order_at_atomic(wp_batch *batch, int lane);  // with its page held, in a program with fences
void wp_order_after_volatile_load(wp_batch *batch);
// Every block is in one of the batches, which `next` links.
void wp_order_at_sync_all(wp_simt_launch *launch, wp_batch *batches);
// Whether fences and atomics have shown the lane what a thread, numbered in the launch, did at that tick.
bool wp_was_published(wp_batch *batch, int lane, uint64_t thread, uint32_t tick, bool is_atomic);

static inline uint32_t wp_last_tick(const wp_simt_launch *launch) {
  return (uint32_t)((INT64_C(1) << wp_min(launch->thread_shift - WP_STAMP_TICK_SHIFT, 31)) - 1);
}
