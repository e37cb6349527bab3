// A sweep's lanes are as wide as its values. The file that includes this first defines `cell`, the unsigned
// type that holds a value or a place.
#pragma once

#include "emulator/fused/pool/winner.h"

enum {
  CELL_BYTES = sizeof(cell),
  CELLS = WP_VECTOR_BYTES / CELL_BYTES,
  PICK_SPAN = WP_PICK_BYTES / CELL_BYTES,
  HAS_KEYS = CELL_BYTES == 2,  // in place of values, from the first sweep until the results
};

typedef cell cells __attribute__((vector_size(WP_VECTOR_BYTES)));

typedef struct {
  cells values, places;
} winners;

WP_INLINE cells splat(uint32_t number) { return (cells){0} + (cell)number; }

WP_INLINE winners contest(winners earlier, winners later, const wp_key_marks *marks) {
  const wp_winners first = {(wp_floats)earlier.values, (wp_words)earlier.places};
  const wp_winners second = {(wp_floats)later.values, (wp_words)later.places};
  const wp_winners best = HAS_KEYS ? wp_contest_keys(first, second, marks) : wp_contest(first, second, true);
  return (winners){(cells)best.values, (cells)best.places};
}
