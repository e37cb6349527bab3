// Prefetches global memory for the host. A batch touches memory in bursts between stretches of arithmetic,
// which hides nothing of a miss. So where accesses move through a tensor in even strides, the next stretch is
// fetched a little at a time, during the instructions that come before it.
#pragma once

#include <stdlib.h>

#include "emulator/base/numbers.h"

enum { WP_STREAMS = 4, WP_FETCH_INTERVAL = 4 };  // in instructions

typedef struct {
  int64_t start, step;  // of the stretch in use, in bytes
  int64_t stride;       // the last step that came twice; it outlasts a jump over other threads' blocks
  int64_t began;        // on the clock
  const char *next, *end;
  int64_t bytes_per_turn;
} wp_stream_state;

typedef struct {
  wp_stream_state each[WP_STREAMS];
  int64_t clock;  // counts turns of wp_streams_fetch
} wp_streams;

// Lanes access `bytes` of a tensor from `start` on. Steps of less than half of that are a loop over a window.
static inline void wp_stream_note(wp_streams *streams, int tensor, const char *data, int64_t size,
                                  int64_t start, int64_t bytes) {
  enum { MOST_BYTES_PER_TURN = 8192 };
  wp_stream_state *stream = &streams->each[tensor % WP_STREAMS];
  const int64_t step = start - stream->start;
  const int64_t slack = bytes / 2;
  if (llabs(step) < slack) return;
  const bool repeats = llabs(step - stream->step) < slack;
  const bool was_steady = llabs(stream->step - stream->stride) < slack;
  if (repeats) stream->stride = step;
  const bool is_steady = repeats || was_steady || llabs(step - stream->stride) < slack;
  const int64_t next = start + stream->stride;
  if (is_steady && next != start && next >= 0 && next < size) {
    // A little more than this stretch, in a little less time than the last one was in use.
    stream->next = data + next;
    stream->end = data + wp_min(next + bytes + bytes / 8, size);
    stream->bytes_per_turn =
        wp_min(bytes / wp_max((streams->clock - stream->began) * 3 / 4, 1) + 1, MOST_BYTES_PER_TURN);
  }
  stream->start = start;
  stream->step = step;
  stream->began = streams->clock;
}

static inline void wp_streams_fetch(wp_streams *streams) {
  enum { LINE_BYTES = 64, INTO_L2 = 2 };
  streams->clock++;
  for (wp_stream_state *stream = streams->each; stream < streams->each + WP_STREAMS; stream++) {
    const char *line = stream->next;
    for (int64_t bytes = stream->bytes_per_turn; bytes > 0 && line < stream->end;
         bytes -= LINE_BYTES, line += LINE_BYTES)
      __builtin_prefetch(line, 0, INTO_L2);
    stream->next = line;
  }
}
