// Where the vendor's split kernels and huge_kernel would go wrong or waste the 910B.
#include "emulator/ops/pool/a2/planning.h"

#define OFFSET_LIMIT (INT64_C(1) << 32)
enum { MOST_GUARDED = 1 << 21, SLOT_BYTES = 64 };

static int64_t working_cores(const wp_plan *plan, const wp_split_layout *layout) {
  return wp_min(layout->grid.cuts[0].outer, plan->block_dim);
}

// If the dilation divides what the first two windows skip, it does so for all.
void wp_a2_flag_padding_index(wp_plan *plan, const wp_window_geometry *geometry) {
  for (int axis = 0; axis < WP_AXES; axis++) {
    for (int64_t output = 0; output < wp_min(geometry->output[axis], 2); output++) {
      const int64_t skipped = geometry->padding[axis] - output * geometry->stride[axis];
      if (skipped <= 0 || skipped % geometry->dilation[axis] == 0) continue;
      wp_plan_flag(
          plan, WP_HAZARD_PADDING_INDEX,
          "if output %ld on axis %c has only -inf in its window, the vendor's kernel gives it coordinate 0, "
          "which is none of its taps",
          output, "DHW"[axis]);
    }
  }
}

// A load has a row for each step along the axis before `first_axis`, where planes come before D.
static void flag_wraps(wp_plan *plan, const wp_split_layout *layout, int first_axis) {
  const wp_pool *pool = wp_pool_of(plan);
  const int64_t *input = pool->geometry.input, *box = layout->sizes.box;
  const int64_t planes = layout->planes_per_core + wp_min(layout->planes_left, layout->lanes);
  if (wp_mul_sat(planes, pool->plane) > OFFSET_LIMIT) {
    wp_plan_flag(plan, WP_HAZARD_ADDRESS_WRAP,
                 "a core has %ld planes of %ld elements, and the vendor's kernel keeps offsets in 32 bits",
                 planes, pool->plane);
  }
  int64_t gap = wp_max(input[first_axis] - box[first_axis], 0) * pool->value_bytes;
  for (int axis = first_axis + 1; axis < WP_AXES; axis++) gap *= input[axis];
  const int64_t rows = first_axis == WP_D ? planes : wp_min(box[first_axis - 1], input[first_axis - 1]);
  if (rows > 1 && gap >= OFFSET_LIMIT) {
    wp_plan_flag(plan, WP_HAZARD_DMA_GAP_WRAP,
                 "a load skips %ld bytes between rows, and the vendor's kernel narrows that to 32 bits", gap);
  }
}

static void review_layout(wp_plan *plan, const wp_split_layout *layout, int first_axis) {
  flag_wraps(plan, layout, first_axis);
  const int64_t working = working_cores(plan, layout);
  if (working * 10 <= plan->device.cores * 9) {
    wp_plan_flag(plan, WP_HAZARD_IDLE_CORES,
                 "cores share only planes, in groups of %ld, so %ld planes keep %ld of %ld cores busy",
                 layout->lanes, wp_pool_of(plan)->planes, working, plan->device.cores);
  }
}

// no_split divides tap numbers by multiplying with a float32 reciprocal, and has no guard against rounding.
static void flag_rounding(wp_plan *plan, const int64_t kernel[WP_AXES]) {
  const int64_t divisors[] = {kernel[WP_W], kernel[WP_H] * kernel[WP_W]};
  for (int i = 0; i < WP_COUNT(divisors); i++) {
    const float reciprocal = 1.0F / (float)divisors[i];
    for (int64_t quotient = 1; quotient * divisors[i] < wp_volume(kernel); quotient++) {
      const float product = (float)(quotient * divisors[i]) * reciprocal;
      if (product >= (float)quotient) continue;
      wp_plan_flag(plan, WP_HAZARD_INDEX_ROUNDING,
                   "in float32, tap number %ld over %ld falls short of %ld, so the vendor's kernel gives "
                   "that tap a wrong index",
                   quotient * divisors[i], divisors[i], quotient);
      return;
    }
  }
}

static void flag_short_tile(wp_plan *plan, const wp_split_layout *layout, int axis) {
  const int64_t length = layout->grid.cuts[axis + 1].inner;
  const int64_t outputs = layout->geometry.output[axis];
  if (outputs % length == 0) return;
  if (axis == WP_D) {
    wp_plan_flag(plan, WP_HAZARD_BOX_OVERREAD,
                 "tiles of %ld slices leave a short one of %ld, for which the vendor's kernel loads as many "
                 "slices as for the one before",
                 length, outputs % length);
  }
  if (wp_round_down(outputs, length) * layout->geometry.stride[axis] < layout->geometry.padding[axis]) {
    wp_plan_flag(
        plan, WP_HAZARD_ADDRESS_WRAP,
        "the short tile on axis %c starts in the front padding, and its address wraps in the vendor's kernel",
        "DHW"[axis]);
  }
}

static void review_table(wp_plan *plan, const wp_split_layout *layout) {
  for (int field = 0; field < plan->tiling_fields.count; field++) {
    if (plan->placed_fields[field].offset >= offsetof(wp_split_tiling, table))
      wp_plan_mark_unread(plan, plan->placed_fields[field].name,
                          "the share table serves only jobs without dilation");
  }
  const int64_t entries = wp_min(wp_tile_grid_items(&layout->grid), plan->block_dim);
  if (layout->planes_per_core == 0 && entries > WP_A2_SHARE_ENTRIES) {
    wp_plan_flag(plan, WP_HAZARD_SLOT_OVERRUN,
                 "the vendor's planner writes the shares of %ld cores into arrays of %d", entries,
                 WP_A2_SHARE_ENTRIES);
  }
}

void wp_split_review(wp_plan *plan, wp_split_kind kind) {
  const wp_split_layout *layout = wp_split_layout_of(plan);
  const int cut = kind == WP_NO_SPLIT ? WP_D : (int)kind - WP_SPLIT_D;
  review_layout(plan, layout, cut);
  if (kind == WP_NO_SPLIT) {
    flag_rounding(plan, layout->geometry.kernel);
    return;
  }
  review_table(plan, layout);
  if (kind != WP_SPLIT_H) flag_short_tile(plan, layout, cut);
}

static void flag_huge_memory(wp_plan *plan, const wp_split_layout *layout) {
  const wp_split_sizes *sizes = &layout->sizes;
  const int64_t needed = 4 * (sizes->scratch_words + sizes->input_words + 2 * sizes->value_words +
                              layout->lanes * wp_volume(sizes->box));
  if (needed > wp_a2_usable_bytes(plan)) {
    wp_plan_flag(plan, WP_HAZARD_UB_OVERRUN,
                 "with tap numbers for a piece's whole box, the vendor's kernel uses %ld bytes of UB, and "
                 "there are %ld",
                 needed, wp_a2_usable_bytes(plan));
  }
  int64_t pieces[WP_AXES];
  for (int axis = 0; axis < WP_AXES; axis++)
    pieces[axis] = wp_ceil_div(layout->geometry.kernel[axis], sizes->box[axis]);
  const int64_t used = wp_mul_sat(SLOT_BYTES * working_cores(plan, layout), wp_add_sat(wp_volume(pieces), 1));
  const int64_t planned = wp_mul_sat(plan->block_dim, wp_huge_planned_slot_bytes(layout));
  if (used > planned) {
    wp_plan_flag(
        plan, WP_HAZARD_SLOT_OVERRUN,
        "the vendor's kernel uses %ld bytes of workspace for its pieces, and the planner asks for %ld", used,
        planned);
  }
}

void wp_huge_kernel_review(wp_plan *plan) {
  const wp_split_layout *layout = wp_split_layout_of(plan);
  const int64_t *kernel = layout->geometry.kernel;
  for (int axis = 0; axis < WP_AXES; axis++) {
    if (layout->piece[axis] == 1 || layout->geometry.dilation[axis] == 1) continue;
    wp_plan_flag(plan, WP_HAZARD_SKIPPED_DILATION,
                 "a piece has %ld taps on the dilated axis %c; the vendor's kernel takes neighbouring inputs "
                 "for them, and gives wrong values",
                 layout->piece[axis], "DHW"[axis]);
  }
  flag_huge_memory(plan, layout);
  if (wp_mul_sat(wp_volume(kernel), kernel[WP_H] * kernel[WP_W]) > MOST_GUARDED) {
    wp_plan_flag(
        plan, WP_HAZARD_INDEX_ROUNDING,
        "the vendor's kernel splits tap numbers in float32, and with %ld taps it can give wrong indices",
        wp_volume(kernel));
  }
  review_layout(plan, layout, WP_W);
}
