#include <string.h>

#include "emulator/ops/pool/ksize_one/ksize_one.h"
#include "emulator/ops/pool/stand_ins.h"

enum { KEY = 700001 };

static const char *const fields[] = {
    "dInput", "hInput", "wInput",  "dOutput",           "hOutput",         "wOutput",         "padD",
    "padH",   "padW",   "ncTotal", WP_COPY_GRID_FIELDS, "inputBufferSize", "argmaxBufferSize"};
_Static_assert(WP_COUNT(fields) * sizeof(int64_t) == sizeof(wp_ksize_one_tiling), "one name per field");

static const wp_log_alias aliases[] = {
    {"inputShape", {"dInput", "hInput", "wInput"}},
    {"outShape", {"dOutput", "hOutput", "wOutput"}},
    {"pad", {"padD", "padH", "padW"}},
    {0},
};

static const wp_tiling_form form = {
    WP_NAMED(fields),
    WP_CHOICES(wp_ksize_one_tiling, grid, index_bytes),
    .log = {.marks = {"tailCoreTailUbFactor:"},
            .line_per_field = true,
            .aliases = aliases,
            .cores = "coreNum",
            .ub_bytes = "ubSize"},
};

static bool can_run(const wp_plan *plan, wp_note *reason) {
  return wp_pool_is_planar(plan, reason) && wp_is_copy(plan, reason);
}

static int64_t largest_chunk(const wp_plan *plan) {
  const wp_pool *pool = wp_pool_of(plan);
  return wp_round_down(
      (plan->device.ub_bytes - WP_COPY_SPARE_BYTES) / (2 * (pool->value_bytes + pool->index_bytes)),
      WP_BLOCK_BYTES / pool->value_bytes);
}

static bool tile_job(wp_plan *plan, wp_error *error) {
  const wp_number chunk = plan->job.override.tile_elements;
  if (!wp_override_within("tile_elements", chunk, 1, largest_chunk(plan), error)) return false;
  const wp_pool *pool = wp_pool_of(plan);
  const int64_t most = wp_number_or(chunk, largest_chunk(plan));
  const int64_t unit = pool->plane <= most ? pool->plane : 1;
  wp_ksize_one_tiling *self = (wp_ksize_one_tiling *)plan->tiling;
  *self = (wp_ksize_one_tiling){.planes = pool->planes, .grid = wp_copy_grid_for(plan, most, unit)};
  memcpy(self->input, pool->geometry.input, sizeof self->input);
  memcpy(self->output, pool->geometry.output, sizeof self->output);
  self->value_bytes = wp_round_up(self->grid.chunk * pool->value_bytes, WP_BLOCK_BYTES);
  self->index_bytes = wp_round_up(self->grid.chunk * pool->index_bytes, WP_BLOCK_BYTES);
  plan->tiling_key = KEY;
  plan->block_dim = self->grid.blocks;
  return true;
}

static bool adopt(wp_plan *plan) {
  return wp_copy_grid_adopt(&((const wp_ksize_one_tiling *)plan->tiling)->grid, plan);
}

static void describe_space(const wp_plan *plan, wp_space *space) {
  wp_copy_describe_space(plan, largest_chunk(plan), space);
}

const wp_strategy wp_ksize_one = {
    .name = "ksize_one",
    .summary = "copies the values and generates the indices; for kernel_size and stride 1",
    .units = WP_UNIT_VECTOR_REGISTERS,
    .forms = {&form},
    .can_run = can_run,
    .admits = wp_is_copy,
    .tile = tile_job,
    .adopt = adopt,
    .overrides = {"tile_elements"},
    .describe_space = describe_space,
    .kernel = &wp_ksize_one_kernel,
    .stand_in = wp_chunks_stand_in,
};
