#include "emulator/ops/pool/ksize_one/copy_grid.h"

#include "emulator/ops/pool/pool.h"

enum { SHARE_ALIGNMENT = 512, LEAST_SHARE = 1024, CHUNK_OVERHEAD_TAPS = 100 };

bool wp_is_copy(const wp_plan *plan, wp_note *reason) {
  const wp_pool *pool = wp_pool_of(plan);
  const wp_window_geometry *geometry = &pool->geometry;
  if (wp_volume(geometry->kernel) == 1 && wp_volume(geometry->stride) == 1)
    return wp_verdict(true, reason, "kernel_size and stride are 1");
  return wp_verdict(false, reason, "kernel_size is %s and stride is %s; it needs 1 for both",
                    wp_format_list(geometry->kernel + WP_AXES - pool->axes, pool->axes).text,
                    wp_format_list(geometry->stride + WP_AXES - pool->axes, pool->axes).text);
}

wp_copy_grid wp_copy_grid_for(const wp_plan *plan, int64_t largest_chunk, int64_t unit) {
  const wp_pool *pool = wp_pool_of(plan);
  const int64_t even_share =
      wp_round_up(wp_ceil_div(pool->outputs, wp_blocks_for(plan)), SHARE_ALIGNMENT / pool->value_bytes);
  const wp_cut shares = wp_cut_of(pool->outputs, wp_round_up(wp_max(even_share, LEAST_SHARE), unit));
  const int64_t chunk = wp_round_down(largest_chunk, unit);
  const wp_cut each = wp_cut_of(shares.inner, chunk), last = wp_cut_of(shares.tail, chunk);
  return (wp_copy_grid){shares.outer, shares.inner, shares.tail, each.outer,
                        last.outer,   chunk,        each.tail,   last.tail};
}

bool wp_copy_grid_adopt(const wp_copy_grid *grid, wp_plan *plan) {
  int64_t chunks = wp_max(grid->chunks_per_block, grid->chunks_in_last_block);
  plan->block_dim = grid->blocks;
  return wp_min(grid->chunk, wp_min(grid->per_block, grid->chunks_per_block)) >= 1 &&
         wp_is_offset(wp_mul_sat(grid->blocks, grid->per_block)) &&
         wp_is_offset(wp_mul_sat(chunks, wp_max(grid->chunk, grid->blocks)));
}

void wp_copy_describe_space(const wp_plan *plan, int64_t largest_chunk, wp_space *space) {
  wp_knob *chunk = wp_space_add_number(space, offsetof(wp_override, tile_elements));
  // Whole blocks, like the vendor's own.
  for (int64_t size = largest_chunk; size >= WP_BLOCK_BYTES; size = size * 3 / 4)
    wp_knob_add(chunk, wp_round_down(size, WP_BLOCK_BYTES / wp_pool_of(plan)->value_bytes));
}

void wp_copy_grid_describe(const wp_copy_grid *grid, wp_program *program) {
  program->items = (grid->blocks - 1) * grid->chunks_per_block + grid->chunks_in_last_block;
  program->item_name = "tile";
  program->item_work = 2 * wp_min(grid->chunk, grid->per_block) + CHUNK_OVERHEAD_TAPS;
  program->overlap = WP_ALL_AT_ONCE;
}

static const wp_copy_grid *grid_of(const wp_program *program) {
  return (const wp_copy_grid *)program->constants;
}

wp_range wp_copy_program_share(const wp_program *program, int64_t block) {
  const wp_copy_grid *grid = grid_of(program);
  return wp_equal_share(block, grid->blocks, grid->chunks_per_block, grid->chunks_in_last_block);
}

int64_t wp_copy_program_item_of(const wp_program *program, int64_t element) {
  const wp_copy_grid *grid = grid_of(program);
  int64_t block = wp_min(element / grid->per_block, grid->blocks - 1);
  return block * grid->chunks_per_block + (element - block * grid->per_block) / grid->chunk;
}

wp_range wp_copy_program_chunk(const wp_program *program, const wp_step *step) {
  const wp_copy_grid *grid = grid_of(program);
  wp_range chunk = {step->block * grid->per_block + step->ordinal * grid->chunk, grid->chunk};
  if (step->ordinal == wp_copy_program_share(program, step->block).count - 1)
    chunk.count = step->block == grid->blocks - 1 ? grid->last_block_last_chunk : grid->last_chunk;
  return chunk;
}

int64_t wp_copy_program_start(const wp_program *program, int64_t item) {
  const wp_copy_grid *grid = grid_of(program);
  return item / grid->chunks_per_block * grid->per_block + item % grid->chunks_per_block * grid->chunk;
}
