// Builds a chunk's indices in its buffer, and stores them at once.
#include "emulator/ops/pool/ksize_one/ksize_one.h"
#include "emulator/ops/pool/window_scan.h"

static void write_ramp(char *to, int64_t index_bytes, int64_t first, int64_t count) {
  if (first + count > UINT32_MAX) {
    for (int64_t i = 0; i < count; i++) wp_put_index(to, index_bytes, i, (uint64_t)(first + i));
    return;
  }
  for (int64_t i = 0; i < count; i += WP_LANES) {
    wp_store_indices((int)index_bytes, to + i * index_bytes, wp_lane_numbers() + (uint32_t)(first + i),
                     (int)(count - i));
  }
}

void WP_FOR_HOST(wp_store_ramps)(wp_core *core, const void *descriptor) {
  const wp_index_ramps *ramps = descriptor;
  const int64_t bytes = ramps->index_bytes;
  char *buffer = core->ub + ramps->store.buffer.offset;
  int64_t start = ramps->first % ramps->plane;
  int64_t done = wp_min(ramps->count, ramps->plane);
  int64_t head = wp_min(done, ramps->plane - start);
  write_ramp(buffer, bytes, start, head);
  write_ramp(buffer + head * bytes, bytes, 0, done - head);
  // The indices repeat with each plane.
  for (; done < ramps->count; done *= 2)
    memcpy(buffer + done * bytes, buffer, (size_t)(wp_min(done, ramps->count - done) * bytes));
  WP_FOR_HOST(wp_dma_store)(core, &ramps->store);
}
