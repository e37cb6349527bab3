// What the 910B's operator asks of a job, beyond what every max pool does.
#include "emulator/ops/pool/a2/a2.h"

static bool accept(wp_plan *plan, const wp_pool *pool, wp_error *error) {
  const char *chip = plan->device.chip->name;
  wp_note reason;
  if (!wp_pool_is_planar(plan, &reason)) {
    wp_error_set(error, WP_INVALID_ARGUMENT,
                 "%s on chip %s, whose operator would pool it as if the channels came first", reason.text,
                 chip);
    wp_mark_unavailable(error, "data_format");
    return false;
  }
  if (pool->plane > INT32_MAX) {
    wp_error_set(
        error, WP_INVALID_ARGUMENT,
        "shape has planes of %ld elements; on chip %s they must have at most %d, since its indices are int32",
        pool->plane, chip, INT32_MAX);
    wp_mark_unavailable(error, "shape");
    return false;
  }
  if (pool->axes == 2) plan->planned_as = &wp_pool_operators[0];
  return true;
}

// If the dilation divides what the first two windows skip, it does so for all.
static void flag_padding_index(wp_plan *plan, const wp_window_geometry *geometry) {
  for (int axis = 0; axis < WP_AXES; axis++) {
    for (int64_t output = 0; output < wp_min(geometry->output[axis], 2); output++) {
      const int64_t skipped = geometry->padding[axis] - output * geometry->stride[axis];
      if (skipped <= 0 || skipped % geometry->dilation[axis] == 0) continue;
      wp_plan_flag(
          plan, WP_HAZARD_PADDING_INDEX,
          "if output %ld on axis %c has only -inf in its window, the vendor's kernel gives it coordinate 0, "
          "which is none of its taps",
          output, wp_axis_letter(axis));
    }
  }
}

static void add_notes(wp_plan *plan, const wp_pool *pool) {
  if (pool->index_bytes == 8) {
    plan->cast_bytes = pool->outputs * (int64_t)sizeof(int32_t);
    wp_plan_add_note(plan,
                     "planned with int32 indices; an extra cast widens them, and the estimate includes it");
  }
  if (wp_volume(pool->geometry.dilation) > 1) {
    wp_plan_add_note(plan,
                     "the chip's API refuses dilation; only a graph or a direct launch can reach this plan");
    if (pool->outputs > 0) flag_padding_index(plan, &pool->geometry);
  }
}

const wp_pool_traits wp_a2_traits = {.accept = accept, .add_notes = add_notes};
