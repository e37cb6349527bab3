// An item is a chunk of consecutive outputs.
#include "emulator/device/turns.h"
#include "emulator/device/vector/instructions.h"
#include "emulator/ops/pool/ksize_one/ksize_one.h"

enum { CHUNK_OVERHEAD_TAPS = 100 };

typedef struct {
  wp_ksize_one_tiling tiling;
  int64_t value_bytes, index_bytes;
  wp_ub_buffer values[2], indices[2];
} constants;
_Static_assert(sizeof(constants) <= WP_CONSTANT_BYTES, "the constants must fit in a program");

static const constants *constants_of(const wp_program *program) {
  return (const constants *)program->constants;
}

static void prepare(const wp_plan *plan, wp_program *program) {
  const wp_pool *pool = wp_pool_of(plan);
  constants *self = (constants *)program->constants;
  *self = (constants){*(const wp_ksize_one_tiling *)plan->tiling, pool->value_bytes, pool->index_bytes};
  const wp_ksize_one_tiling *tiling = &self->tiling;
  for (int set = 0; set < 2; set++) {
    self->values[set] = wp_program_allocate(program, "values", tiling->value_bytes);
    self->indices[set] = wp_program_allocate(program, "indices", tiling->index_bytes);
  }
  program->items = (tiling->blocks - 1) * tiling->chunks_per_block + tiling->chunks_in_last_block;
  program->item_name = "tile";
  program->item_work = 2 * wp_min(tiling->chunk, tiling->outputs_per_block) + CHUNK_OVERHEAD_TAPS;
  program->overlap = WP_ALL_AT_ONCE;
}

static wp_range share(const wp_program *program, int64_t block) {
  const wp_ksize_one_tiling *tiling = &constants_of(program)->tiling;
  return wp_equal_share(block, tiling->blocks, tiling->chunks_per_block, tiling->chunks_in_last_block);
}

static int64_t item_of(const wp_program *program, int64_t element) {
  const wp_ksize_one_tiling *tiling = &constants_of(program)->tiling;
  int64_t block = wp_min(element / tiling->outputs_per_block, tiling->blocks - 1);
  return block * tiling->chunks_per_block + (element - block * tiling->outputs_per_block) / tiling->chunk;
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
  const int64_t plane = wp_volume(self->tiling.output);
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
  const constants *self = constants_of(program);
  const wp_ksize_one_tiling *tiling = &self->tiling;
  int64_t first = at->block * tiling->outputs_per_block + at->ordinal * tiling->chunk;
  int64_t count = tiling->chunk;
  if (at->ordinal == share(program, at->block).count - 1)
    count = at->block == tiling->blocks - 1 ? tiling->last_block_last_chunk : tiling->last_chunk;
  wp_dma values = wp_dma_row(WP_INPUT, first * self->value_bytes, self->values[at->ordinal & 1],
                             count * self->value_bytes);
  wp_dma_load(core, &values);
  values.slot = WP_VALUES;
  wp_dma_store(core, &values);
  store_indices(core, self, &self->indices[at->ordinal & 1], (wp_range){first, count});
  return 1;
}

const wp_kernel wp_ksize_one_kernel = {.prepare = prepare, .share = share, .step = step, .item_of = item_of};
