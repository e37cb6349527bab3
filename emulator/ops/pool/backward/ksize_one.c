// The backward's ksize_one: each element is its own window, so the result is a copy of the gradients.
#include "emulator/device/dma.h"
#include "emulator/ops/pool/backward/backward.h"
#include "emulator/ops/pool/ksize_one/copy_grid.h"
#include "emulator/ops/pool/stand_ins.h"

enum { KEY = 800, BUFFERS = 2 };

typedef struct {
  wp_copy_grid grid;
  int64_t key;
} tiling;

static const char *const fields[] = {WP_COPY_GRID_FIELDS, "tilingKey"};
_Static_assert(WP_COUNT(fields) * sizeof(int64_t) == sizeof(tiling), "one name per field");

static const char *const unlogged[] = {"tilingKey", NULL};

static const wp_tiling_form form = {
    WP_NAMED(fields),
    WP_CHOICES(tiling, grid, grid),
    .log = {.marks = {"tailCoreTailUbFactor:"},
            .unless = "inputShape",
            .line_per_field = true,
            .unlogged = unlogged,
            .cuts = {{"elements", {"blockFactor", "tailBlockFactor", "usedCoreNum"}}}},
};

static int64_t largest_chunk(const wp_plan *plan) {
  return (plan->device.ub_bytes - WP_COPY_SPARE_BYTES) / BUFFERS / wp_pool_of(plan)->value_bytes;
}

static bool tile_job(wp_plan *plan, wp_error *error) {
  const wp_number chunk = plan->job.override.tile_elements;
  if (!wp_override_within("tile_elements", chunk, 1, largest_chunk(plan), error)) return false;
  tiling *self = (tiling *)plan->tiling;
  *self = (tiling){wp_copy_grid_for(plan, wp_number_or(chunk, largest_chunk(plan)), 1), KEY};
  plan->tiling_key = KEY;
  plan->block_dim = self->grid.blocks;
  return true;
}

static bool adopt(wp_plan *plan) { return wp_copy_grid_adopt(&((const tiling *)plan->tiling)->grid, plan); }

static void describe_space(const wp_plan *plan, wp_space *space) {
  wp_copy_describe_space(plan, largest_chunk(plan), space);
}

typedef struct {
  wp_copy_grid grid;
  int64_t value_bytes;
} constants;

static void prepare(const wp_plan *plan, wp_program *program) {
  constants *self = (constants *)program->constants;
  *self = (constants){((const tiling *)plan->tiling)->grid, wp_pool_of(plan)->value_bytes};
  for (int i = 0; i < BUFFERS; i++)
    wp_program_allocate(program, "grads", self->grid.chunk * self->value_bytes);
  wp_copy_grid_describe(&self->grid, program);
}

static int64_t step(wp_core *core, const wp_program *program, const wp_step *at) {
  const int64_t bytes = ((const constants *)program->constants)->value_bytes;
  const wp_range chunk = wp_copy_program_chunk(program, at);
  wp_dma dma =
      wp_dma_row(WP_INPUT, chunk.first * bytes, program->buffers[at->ordinal % BUFFERS], chunk.count * bytes);
  wp_dma_load(core, &dma);
  dma.slot = WP_OUTPUT;
  wp_dma_store(core, &dma);
  return 1;
}

static const wp_kernel kernel = {
    .prepare = prepare, .share = wp_copy_program_share, .step = step, .item_of = wp_copy_program_item_of};

const wp_strategy wp_backward_ksize_one = {
    .name = "ksize_one",
    .summary = "copies the gradients; for kernel_size and stride 1",
    .units = WP_UNIT_VECTOR_REGISTERS,
    .forms = {&form},
    .can_run = wp_is_copy,
    .admits = wp_is_copy,
    .tile = tile_job,
    .adopt = adopt,
    .overrides = {"tile_elements"},
    .describe_space = describe_space,
    .kernel = &kernel,
    .can_fuse = wp_can_fuse_results,
    .stand_in = wp_backward_chunks_stand_in,
};
