// Turns a sheet's winners into the outputs' values and indices.
#pragma once

#include "emulator/fused/pool/fold.h"
#include "emulator/fused/runs.h"

typedef struct {
  wp_key_marks marks;
  wp_place_fields fields;
  uint64_t origin;  // the index of place 0
  const cell *values;
} decoder;

WP_INLINE wp_words make_values(const void *source, int64_t first) {
  const decoder *self = source;
  const wp_words held = wp_load(self->values + first);
  return HAS_KEYS ? wp_values_of(held, &self->marks) : held;
}

// Counted from the origin.
WP_INLINE wp_words near_indices(const decoder *self, int64_t first) {
  const cell *from = self->values + SHEET_CELLS + first;
  if (!HAS_KEYS) return wp_load(from);
  const wp_words places = (wp_words)wp_load_values(WP_BFLOAT16, from) >> 16;  // widens them
  const wp_place_fields *fields = &self->fields;
  if (!fields->in_use) return places;
  return places + (places >> fields->shift[WP_H]) * fields->correction[WP_H] +
         (places >> fields->shift[WP_D]) * fields->correction[WP_D];
}

WP_INLINE wp_words make_indices32(const void *source, int64_t first) {
  return near_indices(source, first) + (uint32_t)((const decoder *)source)->origin;
}

WP_INLINE wp_words make_indices64(const void *source, int64_t first) {
  return (wp_words)((wp_pairs)wp_widen_lower(near_indices(source, first)) +
                    ((const decoder *)source)->origin);
}

// A run of consecutive outputs.
static void write_winners(const wp_fused_job *job, int64_t offset, const cell *from, int64_t count,
                          const decoder *shared) {
  decoder own = *shared;
  own.values = from;
  wp_write_run(make_values, &own, job->outputs[0] + offset * CELL_BYTES, count, CELL_BYTES, job->streams);
  if (wp_pool_setup_of(job)->pooling.index_bytes == 4) {
    wp_write_run(make_indices32, &own, job->outputs[1] + offset * 4, count, 4, job->streams);
  } else {
    wp_write_run(make_indices64, &own, job->outputs[1] + offset * 8, count, 8, job->streams);
  }
}
