// Sweeps a sheet whose windows overlap a lot, at a cost that does not grow with their length.
//
// Each window is cut at a split. The winners from each row up to the split are found once, backward, and
// serve every window that starts there. The winner after the split grows as the windows move on.
#pragma once

#include "emulator/fused/pool/fold.h"

WP_INLINE wp_winners load_row(const line_shape *shape, const float *from, int64_t row) {
  wp_winners winners = load_winners(from + row * shape->pitch);
  winners.places += (uint32_t)row * (uint32_t)shape->place_pitch;
  return winners;
}

// For one vector of each row.
WP_INLINE void slide_column(loop_form form, const line_shape *shape, const float *from, float *to,
                            const watch *seen) {
  const wp_axis *axis = &shape->axis;
  wp_winners before[WP_SWEEP_KERNEL];  // entry i is of the i + 1 rows before the split
  wp_winners after = {0};
  int64_t split = 0;
  int64_t taken = 0;
  for (int64_t output = 0, start = axis->start; output < axis->outputs; output++, start += axis->stride) {
    const int64_t first = wp_max(start, 0);
    const int64_t end = wp_min(start + axis->kernel, axis->input);
    if (first >= split) {
      split = taken = end;
      wp_winners best = after = before[0] = load_row(shape, from, end - 1);  // a row may be met twice
      for (int64_t i = 1; i < end - first; i++)
        before[i] = best = contest(form, load_row(shape, from, end - 1 - i), best, seen);
    }
    for (; taken < end; taken++) after = contest(form, after, load_row(shape, from, taken), seen);
    store_winners(to + output * shape->inner, contest(form, before[split - 1 - first], after, seen));
  }
}

// A row's last vector goes first, since it overruns into the next row.
WP_INLINE void slide_lines(loop_form form, const line_run *run) {
  const line_shape shape = run->plan->shape;
  const watch seen = start_watch(run);
  for (int64_t slab = 0; slab < run->slabs; slab++) {
    const float *from = (const float *)run->from + slab * shape.slab_pitch;
    float *to = run->to + slab * shape.to_pitch;
    for (int64_t lane = wp_round_down(shape.inner - 1, WP_LANES); lane >= 0; lane -= WP_LANES)
      slide_column(form, &shape, from + lane, to + lane, &seen);
  }
}

static void slide_sheet(const line_run *run, bool careful) {
  if (careful) {
    slide_lines((loop_form){.paired = run->infinity != 0, .careful = true}, run);
  } else if (run->infinity) {
    slide_lines((loop_form){.paired = true}, run);
  } else {
    slide_lines((loop_form){0}, run);
  }
}
