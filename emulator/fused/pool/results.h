// Turns a sheet's winners into the outputs' values and indices.
#pragma once

#include "emulator/fused/pool/fold.h"

enum { STREAMED_BYTES = 512 };  // a shorter run would mix the two kinds of store in too many cache lines

typedef enum {
  WORDS,
  KEYS,
  HALVES,
  FLOAT16S,
  DISGUISED_FLOAT16S,
  INDICES32,
  INDICES64,
  PAIRED_INDICES32,
  PAIRED_INDICES64
} result_form;

typedef uint64_t index_pairs __attribute__((vector_size(WP_VECTOR_BYTES)));

WP_INLINE int64_t result_bytes(result_form form) {
  if (form == INDICES64 || form == PAIRED_INDICES64) return 8;
  return form == HALVES || form == FLOAT16S || form == DISGUISED_FLOAT16S ? 2 : 4;
}

WP_INLINE wp_halves narrow_results(result_form form, wp_words lanes) {
  if (form == FLOAT16S) return wp_to_float16((wp_floats)lanes);
  return wp_upper_halves(form == HALVES ? lanes : wp_reveal_float16((wp_floats)lanes));
}

// One vector of them, from number `first` on.
WP_INLINE wp_words make_results(result_form form, const float *from, int64_t first, uint64_t origin) {
  const wp_words lanes = form == PAIRED_INDICES32 || form == PAIRED_INDICES64
                             ? (wp_words)wp_load_values(WP_BFLOAT16, (const uint16_t *)from + first) >> 16
                             : wp_load(from + first);
  if (form == KEYS) return (wp_words)wp_keys_of((wp_shorts)lanes);
  if (form == WORDS) return lanes;
  if (form == INDICES32 || form == PAIRED_INDICES32) return lanes + (uint32_t)origin;
  if (result_bytes(form) == 8) return (wp_words)((index_pairs)wp_widen_lower(lanes) + origin);
  return wp_join_halves(narrow_results(form, lanes), narrow_results(form, wp_load(from + first + WP_LANES)));
}

WP_INLINE void write_results(result_form form, char *to, const float *from, int64_t count, uint64_t origin,
                             bool streams) {
  const int64_t each = WP_VECTOR_BYTES / result_bytes(form);
  int64_t done = 0;
  if (count < each) {
    wp_store_bytes(to, make_results(form, from, 0, origin), (int)(count * result_bytes(form)));
    return;
  }
  const bool can_align = (uintptr_t)to % (uintptr_t)result_bytes(form) == 0;  // pairs may lie askew
  if (streams && can_align && count * result_bytes(form) >= STREAMED_BYTES) {
    // The next run probably follows this one, and its last cache line will be written in part.
    __builtin_prefetch(to + 2 * count * result_bytes(form), 1);
    done = (int64_t)(-(uintptr_t)to % WP_VECTOR_BYTES) / result_bytes(form);
    if (done) wp_store_bytes(to, make_results(form, from, 0, origin), (int)(done * result_bytes(form)));
    for (; done + each <= count; done += each)
      wp_stream(to + done * result_bytes(form), make_results(form, from, done, origin));
    if (done < count)
      wp_store_bytes(to + done * result_bytes(form), make_results(form, from, done, origin),
                     (int)((count - done) * result_bytes(form)));
    return;
  }
  for (; done + each < count; done += each) {
    __builtin_prefetch(to + (count + done) * result_bytes(form), 1);  // for the next run
    wp_store(to + done * result_bytes(form), make_results(form, from, done, origin));
  }
  wp_store(to + (count - each) * result_bytes(form), make_results(form, from, count - each, origin));
}

static void write_values(const wp_fused_job *job, bool careful, int64_t offset, const float *from,
                         int64_t count) {
  const wp_pool_setup *setup = wp_pool_setup_of(job);
  char *to = job->outputs[0] + offset * setup->value_bytes;
  if (setup->paired_infinity && !careful) {
    write_results(KEYS, to, from, count, 0, job->streams);
  } else if (setup->pooling.dtype == WP_FLOAT32) {
    write_results(WORDS, to, from, count, 0, job->streams);
  } else if (setup->pooling.dtype == WP_BFLOAT16) {
    write_results(HALVES, to, from, count, 0, job->streams);
  } else if (careful) {
    write_results(DISGUISED_FLOAT16S, to, from, count, 0, job->streams);
  } else {
    write_results(FLOAT16S, to, from, count, 0, job->streams);
  }
}

// `origin` is the index of place 0.
static void write_indices(const wp_fused_job *job, uint64_t origin, int64_t offset, const float *from,
                          int64_t count) {
  const wp_pool_setup *setup = wp_pool_setup_of(job);
  if (setup->paired_infinity && setup->pooling.index_bytes == 4) {
    write_results(PAIRED_INDICES32, job->outputs[1] + offset * 8, from + SHEET_LANES, 2 * count, origin,
                  job->streams);
  } else if (setup->paired_infinity) {
    write_results(PAIRED_INDICES64, job->outputs[1] + offset * 16, from + SHEET_LANES, 2 * count, origin,
                  job->streams);
  } else if (setup->pooling.index_bytes == 4) {
    write_results(INDICES32, job->outputs[1] + offset * 4, from + SHEET_LANES, count, origin, job->streams);
  } else {
    write_results(INDICES64, job->outputs[1] + offset * 8, from + SHEET_LANES, count, origin, job->streams);
  }
}
