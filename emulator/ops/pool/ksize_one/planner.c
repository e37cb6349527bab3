#include <string.h>

#include "emulator/ops/pool/ksize_one/ksize_one.h"
#include "emulator/ops/pool/stand_ins.h"

enum { KEY = 700001, SPARE_BYTES = 1024, SHARE_ALIGNMENT = 512, LEAST_SHARE = 1024 };

static const char *const fields[] = {"dInput",
                                     "hInput",
                                     "wInput",
                                     "dOutput",
                                     "hOutput",
                                     "wOutput",
                                     "padD",
                                     "padH",
                                     "padW",
                                     "ncTotal",
                                     "usedCoreNum",
                                     "blockFactor",
                                     "tailBlockFactor",
                                     "coreLoop",
                                     "tailCoreLoop",
                                     "ubFactor",
                                     "tailUbFactor",
                                     "tailCoreTailUbFactor",
                                     "inputBufferSize",
                                     "argmaxBufferSize"};
_Static_assert(WP_COUNT(fields) * sizeof(int64_t) == sizeof(wp_ksize_one_tiling), "one name per field");

static const wp_log_alias aliases[] = {
    {"inputShape", {"dInput", "hInput", "wInput"}},
    {"outShape", {"dOutput", "hOutput", "wOutput"}},
    {"pad", {"padD", "padH", "padW"}},
    {0},
};

static const wp_tiling_form form = {
    .fields = fields,
    .field_count = WP_COUNT(fields),
    .log = {.marks = {"tailCoreTailUbFactor:"},
            .line_per_field = true,
            .aliases = aliases,
            .cores = "coreNum",
            .ub_bytes = "ubSize"},
};

static bool can_run(const wp_plan *plan, wp_note *reason) {
  const wp_pool *pool = wp_pool_of(plan);
  if (!wp_pool_is_planar(plan, reason)) return false;
  return (wp_volume(pool->geometry.kernel) == 1 && wp_volume(pool->geometry.stride) == 1) ||
         wp_verdict(false, reason, "kernel_size is %s and stride is %s; it needs 1 for both",
                    wp_format_list(pool->geometry.kernel, WP_AXES).text,
                    wp_format_list(pool->geometry.stride, WP_AXES).text);
}

static bool admits(const wp_plan *plan, wp_note *reason) {
  (void)plan;
  return wp_verdict(true, reason, "kernel_size and stride are 1");
}

static int64_t largest_chunk(const wp_plan *plan) {
  const wp_pool *pool = wp_pool_of(plan);
  return wp_round_down((plan->device.ub_bytes - SPARE_BYTES) / (2 * (pool->value_bytes + pool->index_bytes)),
                       WP_BLOCK_BYTES / pool->value_bytes);
}

static bool tile_job(wp_plan *plan, const wp_override *override, wp_error *error) {
  if (!wp_override_within("tile_elements", override->tile_elements, 1, largest_chunk(plan), error))
    return false;
  const wp_pool *pool = wp_pool_of(plan);
  const int64_t most = wp_number_or(override->tile_elements, largest_chunk(plan));
  const int64_t unit = pool->plane <= most ? pool->plane : 1;
  const int64_t even_share = wp_round_up(wp_ceil_div(pool->outputs, wp_blocks_for(plan, override)),
                                         SHARE_ALIGNMENT / pool->value_bytes);
  wp_ksize_one_tiling *self = (wp_ksize_one_tiling *)plan->tiling;
  *self = (wp_ksize_one_tiling){.planes = pool->planes,
                                .chunk = wp_round_down(most, unit),
                                .outputs_per_block = wp_round_up(wp_max(even_share, LEAST_SHARE), unit)};
  memcpy(self->input, pool->geometry.input, sizeof self->input);
  memcpy(self->output, pool->geometry.output, sizeof self->output);
  self->blocks = wp_ceil_div(pool->outputs, self->outputs_per_block);
  self->outputs_in_last_block = pool->outputs - (self->blocks - 1) * self->outputs_per_block;
  self->chunks_per_block = wp_ceil_div(self->outputs_per_block, self->chunk);
  self->last_chunk = self->outputs_per_block - (self->chunks_per_block - 1) * self->chunk;
  self->chunks_in_last_block = wp_ceil_div(self->outputs_in_last_block, self->chunk);
  self->last_block_last_chunk = self->outputs_in_last_block - (self->chunks_in_last_block - 1) * self->chunk;
  self->value_bytes = wp_round_up(self->chunk * pool->value_bytes, WP_BLOCK_BYTES);
  self->index_bytes = wp_round_up(self->chunk * pool->index_bytes, WP_BLOCK_BYTES);
  plan->choices = WP_FIELDS_FROM(wp_ksize_one_tiling, blocks, WP_COUNT(fields));
  plan->tiling_key = KEY;
  plan->block_dim = self->blocks;
  return true;
}

static bool adopt(wp_plan *plan) {
  const wp_ksize_one_tiling *self = (const wp_ksize_one_tiling *)plan->tiling;
  int64_t chunks = wp_max(self->chunks_per_block, self->chunks_in_last_block);
  plan->block_dim = self->blocks;
  return wp_min(self->chunk, wp_min(self->outputs_per_block, self->chunks_per_block)) >= 1 &&
         wp_is_offset(wp_mul_sat(self->blocks, self->outputs_per_block)) &&
         wp_is_offset(wp_mul_sat(chunks, wp_max(self->chunk, self->blocks)));
}

static void describe_space(const wp_plan *plan, wp_space *space) {
  wp_knob *chunk = wp_space_add_number(space, offsetof(wp_override, tile_elements));
  // Whole blocks, like the vendor's own.
  for (int64_t size = largest_chunk(plan); size >= WP_BLOCK_BYTES; size = size * 3 / 4)
    wp_knob_add(chunk, wp_round_down(size, WP_BLOCK_BYTES / wp_pool_of(plan)->value_bytes));
}

const wp_strategy wp_ksize_one = {
    .name = "ksize_one",
    .summary = "copies the values and generates the indices; for kernel_size and stride 1",
    .units = WP_UNIT_VECTOR_REGISTERS,
    .forms = {&form},
    .can_run = can_run,
    .admits = admits,
    .tile = tile_job,
    .adopt = adopt,
    .overrides = {"tile_elements"},
    .describe_space = describe_space,
    .kernel = &wp_ksize_one_kernel,
    .stand_in = wp_chunks_stand_in,
};
