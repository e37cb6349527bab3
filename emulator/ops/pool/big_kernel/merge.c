// After the barrier, the first core of each split window folds in the other parts' results.

#include <string.h>

#include "emulator/base/half.h"
#include "emulator/device/tracer.h"
#include "emulator/ops/pool/big_kernel/constants.h"

static float value_at(wp_dtype dtype, const char *values, int64_t slot) {
  if (dtype == WP_FLOAT32) return ((const float *)values)[slot];
  return (dtype == WP_FLOAT16 ? wp_float16_to_float : wp_bfloat16_to_float)(((const uint16_t *)values)[slot]);
}

static void fold_parts(wp_core *core, const void *descriptor) {
  const wp_big_kernel_constants *self = descriptor;
  char *values = core->ub + self->values.offset;
  char *indices = core->ub + self->indices.offset;
  for (int64_t part = 1; part < self->shares.cores_per_window; part++) {
    float best = value_at(self->dtype, values, 0);
    float value = value_at(self->dtype, values, part);
    bool earlier = self->index_bytes == 4 ? ((uint32_t *)indices)[part] < ((uint32_t *)indices)[0]
                                          : ((uint64_t *)indices)[part] < ((uint64_t *)indices)[0];
    if (!wp_wins_over(value, best, earlier)) continue;
    memcpy(values, values + part * self->value_bytes, (size_t)self->value_bytes);
    memcpy(indices, indices + part * self->index_bytes, (size_t)self->index_bytes);
  }
}

// The chip does this by scalar reads, which are counted as instructions of one lane.
static bool trace_fold(wp_tracer *tracer, const void *descriptor) {
  const wp_big_kernel_constants *self = descriptor;
  const int64_t parts = self->shares.cores_per_window;
  wp_count_vectors(tracer, (wp_instruction_mix){.loads = 2, .arithmetic = 8}, parts - 1, self->lanes,
                   parts - 1);
  return wp_trace_ub_read_row(tracer, self->values, 0, parts * self->value_bytes) &&
         wp_trace_ub_read_row(tracer, self->indices, 0, parts * self->index_bytes);
}

static wp_range share(const wp_program *program, int64_t block) {
  return (wp_range){block, block < program->items &&
                               block % wp_big_kernel_constants_of(program)->shares.cores_per_window == 0};
}

static int64_t step(wp_core *core, const wp_program *program, const wp_step *at) {
  static const wp_vector_function fold = {"fold_parts", trace_fold, {fold_parts, fold_parts, fold_parts}};
  const wp_big_kernel_constants *self = wp_big_kernel_constants_of(program);
  const int64_t parts = self->shares.cores_per_window;
  wp_move_results(core, self, wp_dma_load, true, (wp_range){at->item, parts});
  wp_issue(core, &fold, self);
  wp_move_results(core, self, wp_dma_store, false, (wp_range){at->item / parts, 1});
  return 1;
}

const wp_kernel wp_merge_parts_kernel = {.share = share, .step = step};
