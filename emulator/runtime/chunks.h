// A pass over a tensor's bytes in fixed chunks, so that its result cannot depend on threads or slices.
#pragma once

#include <stdatomic.h>

#include "emulator/base/task.h"

// Digests depend on this size.
enum { WP_CHUNK_BYTES = 1 << 16 };

// Called once for each chunk, from any thread and in any order.
typedef void wp_chunk_visitor(wp_task *task, int64_t offset, int64_t bytes);

// The first member of a task that came from malloc. Its `destroy` frees only that.
typedef struct {
  wp_task task;
  wp_chunk_visitor *visit;
  int64_t bytes, until_ns;
  _Atomic int64_t next_offset;
} wp_chunks;

wp_task *wp_chunks_start(wp_chunks *chunks, int64_t bytes, wp_chunk_visitor *visit);

// The task's `advance`, for one that replaces it so as to do more.
wp_task_state wp_chunks_advance(wp_task *task, wp_slice slice, wp_error *error);
