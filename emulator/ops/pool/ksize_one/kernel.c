// An item is a chunk of consecutive outputs.
#include "emulator/device/tracer.h"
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

static bool trace_ramps(wp_tracer *tracer, const void *descriptor) {
  const wp_index_ramps *ramps = descriptor;
  if (ramps->count == 0) return true;
  if (!wp_trace_ub_write_row(tracer, ramps->store.buffer, 0, ramps->store.row_bytes) ||
      !wp_trace_dma_store(tracer, &ramps->store))
    return false;
  int64_t parts = (ramps->first + ramps->count - 1) / ramps->plane - ramps->first / ramps->plane + 1;
  int64_t generated = wp_min(ramps->count, ramps->plane);
  int64_t lanes = WP_REGISTER_BYTES / ramps->index_bytes;
  wp_count(tracer, WP_DMA_STORES, parts - 1);
  wp_count(tracer, WP_DMA_STORE_ROWS, parts - 1);
  wp_count(tracer, WP_VECTOR_FUNCTIONS, ramps->count < ramps->plane ? parts : 1);
  wp_count_vectors(tracer, (wp_instruction_mix){.stores = 1, .arithmetic = 1}, wp_ceil_div(generated, lanes),
                   lanes, generated);
  return true;
}

static const wp_vector_function store_ramps = {"store_ramps", trace_ramps, WP_BUILDS(wp_store_ramps)};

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
  program->overlaps = true;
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
  wp_index_ramps ramps = {wp_dma_row(WP_INDICES, first * self->index_bytes, self->indices[at->ordinal & 1],
                                     count * self->index_bytes),
                          self->index_bytes, first, count, wp_volume(tiling->output)};
  wp_issue(core, &store_ramps, &ramps);
  return 1;
}

const wp_kernel wp_ksize_one_kernel = {.prepare = prepare, .share = share, .step = step, .item_of = item_of};
