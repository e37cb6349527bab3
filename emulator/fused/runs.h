// Writes a run of consecutive results, whole vectors at a time, and nothing beyond it.
#pragma once

#include "emulator/host/lanes.h"

// One vector of results, from number `first` on. It is inlined, like wp_write_run.
typedef wp_words wp_result_maker(const void *source, int64_t first);

// Results are `bytes` wide.
WP_INLINE void wp_write_run(wp_result_maker *make, const void *source, char *to, int64_t count, int64_t bytes,
                            bool streams) {
  enum { STREAMED_BYTES = 512 };  // a shorter run would mix the two kinds of store in too many cache lines
  const int64_t each = WP_VECTOR_BYTES / bytes;
  int64_t done = 0;
  if (count < each) {
    wp_store_bytes(to, make(source, 0), (int)(count * bytes));
    return;
  }
  if (streams && count * bytes >= STREAMED_BYTES) {
    // The next run probably follows this one, and its last cache line will be written in part.
    __builtin_prefetch(to + 2 * count * bytes, 1);
    done = (int64_t)(-(uintptr_t)to % WP_VECTOR_BYTES) / bytes;
    if (done) wp_store_bytes(to, make(source, 0), (int)(done * bytes));
    for (; done + each <= count; done += each) wp_stream(to + done * bytes, make(source, done));
    if (done < count) wp_store_bytes(to + done * bytes, make(source, done), (int)((count - done) * bytes));
    return;
  }
  for (; done + each < count; done += each) {
    __builtin_prefetch(to + (count + done) * bytes, 1);  // for the next run
    wp_store(to + done * bytes, make(source, done));
  }
  wp_store(to + (count - each) * bytes, make(source, count - each));
}
