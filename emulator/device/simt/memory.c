// Loads, stores, fences, and the UB that scalar code allocates.
#include "emulator/device/simt/checks/checks.h"
#include "emulator/device/simt/instructions.h"

typedef struct {
  wp_vector *vector;  // NULL while every address has been uniform
  uint64_t loaded_warps;
  uint64_t of_each_warp[WP_MAX_WARPS];
} loading;

static void load_lanes(wp_batch *batch, const wp_access *access, loading *self) {
  const wp_memory_loops *loops = batch->launch->memory_loops;
  const bool is_long = access->instruction->type == WP_TYPE_LONG;
  if (!self->vector) self->vector = wp_new_vector(&batch->values, is_long, wp_active(batch)->warps);
  uint64_t shared = access->warps & self->loaded_warps;
  loops->load(self->vector->words, &access->host, access->warps & ~shared);
  self->loaded_warps |= access->warps;
  if (!shared) return;
  // Other lanes of these warps have their values already.
  wp_value more = wp_varying(wp_new_vector(&batch->values, is_long, shared));
  loops->load(more.vector->words, &access->host, shared);
  batch->values.loops->select[is_long](self->vector->words, access->lanes->bits, wp_source_of(more),
                                       (wp_lane_source){self->vector->words}, shared);
  wp_release(&batch->values, more);
}

static void load(wp_batch *batch, const wp_access *access, void *context) {
  loading *self = context;
  if (batch->tally && !wp_check_sharing(batch, access)) return;
  if (!access->is_uniform) {
    load_lanes(batch, access, self);
    return;
  }
  uint64_t value = wp_get_element(access->host.base, access->instruction->bytes, 0);
  for (uint64_t warps = access->warps; warps;) self->of_each_warp[wp_take_bit(&warps)] = value;
}

void wp_execute_load(wp_batch *batch, const wp_instruction *instruction) {
  loading self;
  self.vector = NULL;
  self.loaded_warps = 0;
  if (!wp_visit_accesses(batch, instruction, load, &self)) return;
  if (instruction->mode == WP_LOAD_VOLATILE) {
    atomic_thread_fence(memory_order_acquire);
    if (batch->tally) wp_order_after_volatile_load(batch);
  }
  wp_set_result(batch, instruction,
                self.vector ? wp_varying(self.vector)
                            : wp_fill_warps(&batch->values, instruction->type, self.of_each_warp,
                                            wp_active(batch)->warps));
}

static void store(wp_batch *batch, const wp_access *access, void *context) {
  const wp_value *values = context;
  if (batch->tally && wp_shadow_of(access)) {
    wp_store_checked(batch, access, *values);
  } else {
    batch->launch->memory_loops->store(&access->host, wp_source_of(*values), access->lanes->bits,
                                       access->warps);
  }
}

void wp_execute_store(wp_batch *batch, const wp_instruction *instruction) {
  wp_value values = wp_operand_of(batch, instruction, 1);
  values = instruction->type == WP_TYPE_LONG ? wp_as_wide(&batch->values, values, wp_active(batch)->warps)
                                             : wp_retain(values);
  wp_visit_accesses(batch, instruction, store, &values);
  wp_release(&batch->values, values);
}

void wp_execute_fence(wp_batch *batch, const wp_instruction *instruction) {
  atomic_thread_fence(memory_order_seq_cst);
  if (batch->thread_orders) wp_order_at_fence(batch, instruction->mode);
}

static bool allocate(wp_batch *batch, const wp_instruction *instruction, wp_block *block, int lane) {
  const wp_simt_launch *launch = batch->launch;
  int64_t bytes = wp_round_up((int64_t)wp_lane_of(wp_operand_of(batch, instruction, 0), WP_TYPE_WORD, lane),
                              WP_BLOCK_BYTES);
  if (block->allocation_count == WP_MAX_UB_ALLOCATIONS || bytes > launch->ub_bytes - block->allocated_end) {
    wp_error_append(
        wp_fault_thread(batch, instruction, lane, "ub_bounds"),
        " asks for %ld bytes of UB, as buffer %d, when %u are taken; there may be %d buffers and %ld bytes",
        bytes, block->allocation_count + 1, block->allocated_end, WP_MAX_UB_ALLOCATIONS,
        wp_min(WP_MAX_SIMT_UB_BYTES, launch->request.device.ub_bytes));
    return false;
  }
  memset(block->memory + block->allocated_end, 0, (size_t)bytes);
  if (batch->tally) wp_forget_ub_accesses(block, block->allocated_end, bytes);
  block->allocations[block->allocation_count++] = (wp_allocation){block->allocated_end, (uint32_t)bytes};
  block->allocated_end += (uint32_t)bytes;
  if (batch->tally) batch->tally->most_ub_bytes = wp_max(batch->tally->most_ub_bytes, block->allocated_end);
  return true;
}

void wp_execute_ub_allocate(wp_batch *batch, const wp_instruction *instruction) {
  const wp_lanes *active = wp_active(batch);
  uint64_t of_each_warp[WP_MAX_WARPS];
  for (uint64_t warps = active->warps; warps;) {
    int warp = wp_lowest_bit(warps);
    wp_block *block = wp_take_block(batch, &warps);
    wp_set_for_block(of_each_warp, block,
                     wp_pointer_to((uint32_t)(batch->launch->first_allocation + block->allocation_count)));
    if (!allocate(batch, instruction, block, warp * WP_WARP_LANES + wp_lowest_bit(active->bits[warp])))
      return;
  }
  wp_set_result(batch, instruction, wp_fill_warps(&batch->values, WP_TYPE_LONG, of_each_warp, active->warps));
}

void wp_execute_ub_release(wp_batch *batch, const wp_instruction *instruction) {
  (void)instruction;
  for (uint64_t warps = wp_active(batch)->warps; warps;)
    wp_free_allocations(batch, wp_take_block(batch, &warps));
}
