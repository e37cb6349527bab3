// Where a thread is, and what it exchanges with the others of its warp.
#include "emulator/device/simt/instructions.h"

// Moves on to the next thread's.
static void step_index(uint32_t index[3], const uint32_t dims[3]) {
  for (int axis = 0; axis < 3; axis++) {
    if (++index[axis] != dims[axis]) return;
    index[axis] = 0;
  }
}

// They are kept from one batch of blocks to the next, and with them whatever was computed from them alone.
static void number_threads(wp_batch *batch) {
  wp_vector *vectors[3];
  bool varies[3] = {false};
  for (int axis = 0; axis < 3; axis++)
    vectors[axis] = wp_new_vector(&batch->values, false, wp_all_warps(batch));
  for (const wp_block *block = batch->blocks; block < batch->blocks + batch->launch->batch_blocks; block++) {
    uint32_t index[3] = {0};
    const int first = wp_first_lane_of(block);
    for (int lane = first; lane < first + batch->launch->stripe_lanes; lane++) {
      for (int axis = 0; axis < 3; axis++) vectors[axis]->words[lane] = (int32_t)index[axis];
      step_index(index, block->dims);
    }
    for (int axis = 0; axis < 3; axis++) varies[axis] |= block->dims[axis] > 1;
  }
  for (int axis = 0; axis < 3; axis++) {
    wp_assign(&batch->values, &batch->thread_indices[axis], wp_varying(vectors[axis]));
    if (!varies[axis]) wp_assign(&batch->values, &batch->thread_indices[axis], wp_uniform(0));
  }
  batch->knows_thread_indices = true;
}

static wp_value of_each_block(wp_batch *batch, wp_coordinate coordinate, int axis) {
  uint64_t of_each_warp[WP_MAX_WARPS];
  for (uint64_t warps = wp_active(batch)->warps; warps;) {
    const wp_block *block = wp_take_block(batch, &warps);
    wp_set_for_block(of_each_warp, block,
                     coordinate == WP_BLOCK_DIM ? block->dims[axis] : block->index[axis]);
  }
  return wp_fill_warps(&batch->values, WP_TYPE_WORD, of_each_warp, wp_active(batch)->warps);
}

static wp_value coordinate_of(wp_batch *batch, wp_coordinate coordinate, int axis) {
  const int64_t *grid = batch->launch->request.grid;
  if (coordinate == WP_GRID_DIM) return wp_uniform((uint64_t)grid[axis]);
  if (coordinate == WP_THREAD_INDEX) {
    if (!batch->knows_thread_indices) number_threads(batch);
    return wp_retain(batch->thread_indices[axis]);
  }
  const wp_block *first = batch->blocks;
  if (coordinate == WP_BLOCK_DIM && !wp_code_of(batch)->header->is_mixed)
    return wp_uniform(first->dims[axis]);
  if (coordinate == WP_BLOCK_INDEX && (int64_t)first->index[0] + batch->block_count <= grid[0])
    return wp_retain((wp_value){first->index[axis], axis == 0 ? batch->stripe_numbers.vector : NULL});
  return of_each_block(batch, coordinate, axis);
}

void wp_execute_coordinate(wp_batch *batch, const wp_instruction *instruction) {
  wp_set_result(batch, instruction,
                coordinate_of(batch, wp_coordinate_of(instruction), wp_coordinate_axis(instruction)));
}

void wp_execute_argument(wp_batch *batch, const wp_instruction *instruction) {
  const wp_simt_request *request = &batch->launch->request;
  bool is_key = instruction->opcode == WP_OP_TILING_KEY;
  wp_set_result(batch, instruction,
                wp_uniform(is_key ? request->tiling_key : request->arguments[instruction->mode]));
}

void wp_execute_ballot(wp_batch *batch, const wp_instruction *instruction) {
  const wp_lanes *active = wp_active(batch);
  wp_value mask = wp_operand_of(batch, instruction, 0);
  uint64_t of_each_warp[WP_MAX_WARPS];
  for (uint64_t warps = active->warps; warps;) {
    int warp = wp_take_bit(&warps);
    of_each_warp[warp] = active->bits[warp] & (wp_bits_of(mask)[warp] ^ wp_flip_of(mask));
  }
  wp_set_result(batch, instruction, wp_fill_warps(&batch->values, WP_TYPE_WORD, of_each_warp, active->warps));
}

void wp_execute_shuffle(wp_batch *batch, const wp_instruction *instruction) {
  wp_lane_source sources[3];
  for (int i = 0; i < 3; i++) sources[i] = wp_source_of(wp_operand_of(batch, instruction, i));
  wp_vector *result = wp_new_vector(&batch->values, false, wp_active(batch)->warps);
  batch->values.loops->shuffle(instruction->mode, (uint32_t *)result->words, sources, wp_active(batch));
  wp_set_result(batch, instruction, wp_varying(result));
}

// Folds at distances 16, 8, 4, 2 and 1, which fixes the order of a float sum.
static uint64_t reduce_warp(const wp_instruction *instruction, wp_value value, int warp, uint32_t present) {
  const int bytes =
      instruction->number == WP_NUMBER_HALF || instruction->number == WP_NUMBER_BFLOAT16 ? 2 : 4;
  uint64_t lanes[WP_WARP_LANES];
  for (int i = 0; i < WP_WARP_LANES; i++)
    lanes[i] = wp_lane_of(value, WP_TYPE_WORD, warp * WP_WARP_LANES + i);
  for (int distance = WP_WARP_LANES / 2; distance > 0; distance /= 2) {
    for (int i = 0; i < distance; i++) {
      if (!wp_has_bit(present, i + distance)) continue;
      const uint64_t far = lanes[i + distance];
      lanes[i] = wp_has_bit(present, i)
                     ? wp_combine_numbers(instruction->mode, instruction->number, bytes, lanes[i], far)
                     : far;
    }
    present = (present | present >> distance) & ((1U << distance) - 1);
  }
  return (uint32_t)lanes[0];
}

void wp_execute_reduce(wp_batch *batch, const wp_instruction *instruction) {
  const wp_lanes *active = wp_active(batch);
  uint64_t of_each_warp[WP_MAX_WARPS];
  for (uint64_t warps = active->warps; warps;) {
    int warp = wp_take_bit(&warps);
    of_each_warp[warp] =
        reduce_warp(instruction, wp_operand_of(batch, instruction, 0), warp, active->bits[warp]);
  }
  wp_set_result(batch, instruction, wp_fill_warps(&batch->values, WP_TYPE_WORD, of_each_warp, active->warps));
}
