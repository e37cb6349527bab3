#include "emulator/runtime/chunks.h"

#include <stdlib.h>

#include "emulator/runtime/team.h"

static void visit_until_late(void *context, int thread) {
  (void)thread;
  wp_chunks *chunks = context;
  do {
    int64_t offset = atomic_fetch_add(&chunks->next_offset, WP_CHUNK_BYTES);
    if (offset >= chunks->bytes) return;
    chunks->visit(&chunks->task, offset, wp_min(WP_CHUNK_BYTES, chunks->bytes - offset));
  } while (wp_now_ns() < chunks->until_ns);
}

wp_task_state wp_chunks_advance(wp_task *task, wp_slice slice, wp_error *error) {
  (void)error;
  wp_chunks *chunks = (wp_chunks *)task;
  // A lone chunk is not worth waking the team.
  if (chunks->bytes - chunks->next_offset <= WP_CHUNK_BYTES) slice.threads = 1;
  chunks->until_ns = slice.until_ns;
  wp_on_each_thread(slice, visit_until_late, chunks);
  return chunks->next_offset < chunks->bytes ? WP_TASK_RUNNING : WP_TASK_DONE;
}

static void destroy(wp_task *task) { free(task); }

wp_task *wp_chunks_start(wp_chunks *chunks, int64_t bytes, wp_chunk_visitor *visit) {
  *chunks =
      (wp_chunks){.task = {.advance = wp_chunks_advance, .destroy = destroy}, .visit = visit, .bytes = bytes};
  return &chunks->task;
}
