// An item is a chunk of consecutive outputs.
#include "emulator/device/turns.h"
#include "emulator/device/vector/instructions.h"
#include "emulator/ops/pool/ksize_one/ksize_one.h"

typedef struct {
  wp_copy_grid grid;
  int64_t plane;
  int64_t value_bytes, index_bytes;
  wp_ub_buffer values[2], indices[2];
} constants;
_Static_assert(sizeof(constants) <= WP_CONSTANT_BYTES, "the constants must fit in a program");

static void prepare(const wp_plan *plan, wp_program *program) {
  const wp_pool *pool = wp_pool_of(plan);
  constants *self = (constants *)program->constants;
  const wp_ksize_one_tiling *tiling = (const wp_ksize_one_tiling *)plan->tiling;
  *self = (constants){tiling->grid, pool->plane, pool->value_bytes, pool->index_bytes};
  for (int set = 0; set < 2; set++) {
    self->values[set] = wp_program_allocate(program, "values", tiling->value_bytes);
    self->indices[set] = wp_program_allocate(program, "indices", tiling->index_bytes);
  }
  wp_copy_grid_describe(&self->grid, program);
}

static void write_ramp(wp_core *core, const constants *self, const wp_ub_buffer *buffer, wp_range indices) {
  const wp_dtype type = wp_integer_type(self->index_bytes);
  const int64_t lanes = wp_vlanes(type);
  wp_vfunction(core, "write_ramp");
  for (wp_turns part = wp_alike(core, wp_ceil_div(indices.count, lanes)); wp_next(&part);) {
    const int64_t done = part.turn * lanes;
    const wp_vmask mask = wp_vmask_of(core, type, indices.count - done);
    wp_vreg ramp;
    wp_vramp(mask, &ramp, indices.first + done);
    wp_vstore(mask, buffer, done, &ramp);
  }
}

// Each plane, or part of one, takes a store. Whole planes share one ramp.
static void store_indices(wp_core *core, const constants *self, const wp_ub_buffer *buffer,
                          wp_range outputs) {
  const int64_t plane = self->plane;
  while (outputs.count > 0) {
    const int64_t start = outputs.first % plane;
    const int64_t count = wp_min(outputs.count, plane - start);
    const int64_t copies = count == plane ? outputs.count / plane : 1;
    write_ramp(core, self, buffer, (wp_range){start, count});
    for (wp_turns copy = wp_alike(core, copies); wp_next(&copy);) {
      wp_dma store = wp_dma_row(WP_INDICES, (outputs.first + copy.turn * count) * self->index_bytes, *buffer,
                                count * self->index_bytes);
      wp_dma_store(core, &store);
    }
    outputs = (wp_range){outputs.first + copies * count, outputs.count - copies * count};
  }
}

static int64_t step(wp_core *core, const wp_program *program, const wp_step *at) {
  const constants *self = (const constants *)program->constants;
  const wp_range chunk = wp_copy_program_chunk(program, at);
  wp_dma values = wp_dma_row(WP_INPUT, chunk.first * self->value_bytes, self->values[at->ordinal % 2],
                             chunk.count * self->value_bytes);
  wp_dma_load(core, &values);
  values.slot = WP_VALUES;
  wp_dma_store(core, &values);
  store_indices(core, self, &self->indices[at->ordinal % 2], chunk);
  return 1;
}

const wp_kernel wp_ksize_one_kernel = {
    .prepare = prepare, .share = wp_copy_program_share, .step = step, .item_of = wp_copy_program_item_of};
