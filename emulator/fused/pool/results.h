// Turns a sheet's winners into the outputs' values and indices.
#pragma once

#include "emulator/fused/pool/fold.h"

enum { STREAMED_BYTES = 512 };  // a shorter run would mix the two kinds of store in too many cache lines

typedef enum { VALUES, INDICES32, INDICES64 } result_kind;

// What is fixed in one build of the loops.
typedef struct {
  result_kind kind;
  bool has_fields;
} result_form;

// What turns winners into results.
typedef struct {
  wp_key_marks marks;
  wp_place_fields fields;
  uint64_t origin;  // the index of place 0
} decoder;

typedef uint64_t index_pairs __attribute__((vector_size(WP_VECTOR_BYTES)));

WP_INLINE int64_t result_bytes(result_form form) {
  return form.kind == VALUES ? CELL_BYTES : form.kind == INDICES32 ? 4 : 8;
}

// One vector of them.
WP_INLINE wp_words make_results(result_form form, const cell *from, const decoder *with) {
  if (form.kind == VALUES) return HAS_KEYS ? wp_values_of(wp_load(from), &with->marks) : wp_load(from);
  wp_words places = HAS_KEYS ? (wp_words)wp_load_values(WP_BFLOAT16, from) >> 16 : wp_load(from);
  if (form.has_fields) {
    const wp_place_fields *fields = &with->fields;
    places += (places >> fields->shift[WP_H]) * fields->correction[WP_H] +
              (places >> fields->shift[WP_D]) * fields->correction[WP_D];
  }
  if (form.kind == INDICES32) return places + (uint32_t)with->origin;
  return (wp_words)((index_pairs)wp_widen_lower(places) + with->origin);
}

WP_INLINE void write_results(result_form form, char *to, const cell *from, int64_t count, decoder with,
                             bool streams) {
  const int64_t each = WP_VECTOR_BYTES / result_bytes(form);
  int64_t done = 0;
  if (count < each) {
    wp_store_bytes(to, make_results(form, from, &with), (int)(count * result_bytes(form)));
    return;
  }
  if (streams && count * result_bytes(form) >= STREAMED_BYTES) {
    // The next run probably follows this one, and its last cache line will be written in part.
    __builtin_prefetch(to + 2 * count * result_bytes(form), 1);
    done = (int64_t)(-(uintptr_t)to % WP_VECTOR_BYTES) / result_bytes(form);
    if (done) wp_store_bytes(to, make_results(form, from, &with), (int)(done * result_bytes(form)));
    for (; done + each <= count; done += each)
      wp_stream(to + done * result_bytes(form), make_results(form, from + done, &with));
    if (done < count)
      wp_store_bytes(to + done * result_bytes(form), make_results(form, from + done, &with),
                     (int)((count - done) * result_bytes(form)));
    return;
  }
  for (; done + each < count; done += each) {
    __builtin_prefetch(to + (count + done) * result_bytes(form), 1);  // for the next run
    wp_store(to + done * result_bytes(form), make_results(form, from + done, &with));
  }
  wp_store(to + (count - each) * result_bytes(form), make_results(form, from + count - each, &with));
}

WP_INLINE void write_indices(bool has_fields, const wp_fused_job *job, int64_t offset, const cell *from,
                             int64_t count, const decoder *with) {
  if (wp_pool_setup_of(job)->pooling.index_bytes == 4) {
    write_results((result_form){INDICES32, has_fields}, job->outputs[1] + offset * 4, from, count, *with,
                  job->streams);
  } else {
    write_results((result_form){INDICES64, has_fields}, job->outputs[1] + offset * 8, from, count, *with,
                  job->streams);
  }
}

// A run of consecutive outputs.
static void write_winners(const wp_fused_job *job, int64_t offset, const cell *from, int64_t count,
                          const decoder *with) {
  write_results((result_form){VALUES}, job->outputs[0] + offset * CELL_BYTES, from, count, *with,
                job->streams);
  if (HAS_KEYS && with->fields.in_use) {
    write_indices(true, job, offset, from + SHEET_CELLS, count, with);
  } else {
    write_indices(false, job, offset, from + SHEET_CELLS, count, with);
  }
}
