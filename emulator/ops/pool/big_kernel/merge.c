// After the barrier, the first core of each split window folds in the other parts' results.
#include <math.h>

#include "emulator/device/scalar.h"
#include "emulator/device/turns.h"
#include "emulator/ops/pool/big_kernel/constants.h"

typedef struct {
  uint64_t value, index;  // their bits
} result;

static result read_result(wp_core *core, const wp_big_kernel_constants *self, int64_t slot) {
  const uint64_t value = wp_scalar_load(core, &self->gathered.values, slot, self->value_bytes);
  return (result){value, wp_scalar_load(core, &self->gathered.indices, slot, self->index_bytes)};
}

// The parts' taps interleave in scan order, so their indices settle ties, and which NaN is the last.
static bool wins_over(wp_dtype dtype, result part, result best) {
  const float value = wp_value_of(dtype, part.value);
  const float best_value = wp_value_of(dtype, best.value);
  const bool is_earlier = part.index < best.index;
  if (isnan(value)) return !isnan(best_value) || !is_earlier;
  return value > best_value || (value == best_value && is_earlier);
}

static void fold_parts(wp_core *core, const wp_big_kernel_constants *self) {
  result best = read_result(core, self, 0);
  for (wp_turns other = wp_alike(core, self->shares.cores_per_window - 1); wp_next(&other);) {
    const result part = read_result(core, self, other.turn + 1);
    if (wins_over(self->dtype, part, best)) best = part;
  }
  wp_scalar_store(core, &self->gathered.values, 0, self->value_bytes, best.value);
  wp_scalar_store(core, &self->gathered.indices, 0, self->index_bytes, best.index);
}

static wp_range share(const wp_program *program, int64_t block) {
  const bool has_first_part =
      block < program->items && block % wp_big_kernel_constants_of(program)->shares.cores_per_window == 0;
  return (wp_range){block, has_first_part ? 1 : 0};
}

static int64_t step(wp_core *core, const wp_program *program, const wp_step *at) {
  const wp_big_kernel_constants *self = wp_big_kernel_constants_of(program);
  const int64_t parts = self->shares.cores_per_window;
  wp_move_results(core, self, &self->gathered, wp_dma_load, true, (wp_range){at->item, parts});
  fold_parts(core, self);
  wp_move_results(core, self, &self->gathered, wp_dma_store, false, (wp_range){at->item / parts, 1});
  return 1;
}

const wp_kernel wp_merge_parts_kernel = {.share = share, .step = step};
