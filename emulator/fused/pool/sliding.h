// Sweeps a sheet whose windows overlap a lot, at a cost that does not grow with their length.
//
// Each window is cut at a split. The winners from each row up to the split are found once, backward, and
// serve every window that starts there. The winner after the split grows as the windows move on.
#pragma once

#include "emulator/fused/pool/fold.h"

WP_INLINE winners load_row(const line_shape *shape, const cell *from, int64_t row) {
  winners taken = load_winners(from + row * shape->pitch);
  taken.places += (cell)(row * shape->place_pitch);
  return taken;
}

// For one vector of each row.
WP_INLINE void slide_column(const line_shape *shape, const cell *from, cell *to, const wp_key_marks *marks) {
  const wp_axis *axis = &shape->axis;
  winners before[WP_SWEEP_KERNEL];  // entry i is of the i + 1 rows before the split
  winners after = {0};
  int64_t split = 0;
  int64_t taken = 0;
  for (int64_t output = 0, start = axis->start; output < axis->outputs; output++, start += axis->stride) {
    const int64_t first = wp_max(start, 0);
    const int64_t end = wp_min(start + axis->kernel, axis->input);
    if (first >= split) {
      split = taken = end;
      winners best = load_row(shape, from, end - 1);
      before[0] = after = best;  // a row may be met twice
      for (int64_t i = 1; i < end - first; i++) {
        best = contest(load_row(shape, from, end - 1 - i), best, marks);
        before[i] = best;
      }
    }
    for (; taken < end; taken++) after = contest(after, load_row(shape, from, taken), marks);
    store_winners(to + output * shape->inner, contest(before[split - 1 - first], after, marks));
  }
}

// A row's last vector goes first, since it overruns into the next row.
static void slide_sheet(const line_run *run) {
  const line_shape shape = run->plan->shape;
  const wp_key_marks marks = *run->marks;
  for (int64_t slab = 0; slab < run->slabs; slab++) {
    const cell *from = run->from + slab * shape.slab_pitch;
    cell *to = run->to + slab * shape.to_pitch;
    for (int64_t lane = wp_round_down(shape.inner - 1, CELLS); lane >= 0; lane -= CELLS)
      slide_column(&shape, from + lane, to + lane, &marks);
  }
}
