// Runs a stretch of threads on host vectors, in one of two ways.
#include "emulator/ops/pool/simt/own_windows.h"
#include "emulator/ops/pool/simt/shared_windows.h"

WP_INLINE void run_threads(wp_core *core, const wp_warp_run *run, wp_dtype dtype,
                           void (*shared)(wp_core *, const wp_warp_run *, wp_range)) {
  const wp_thread_setup *setup = run->setup;
  // Lanes that share a window need only scalar index arithmetic, which pays once they fill half a vector.
  if (!setup->small_offsets || !run->first || !run->last || 2 * setup->by_channels.divisor > WP_LANES) {
    shared(core, run, run->outputs);
    return;
  }
  int64_t end = run->outputs.first + run->outputs.count;
  for (int64_t first = run->outputs.first; first < end; first += WP_OWN_WINDOWS) {
    wp_range outputs = {first, wp_min(end - first, WP_OWN_WINDOWS)};
    if (!wp_run_own_windows(core, run, outputs, dtype)) shared(core, run, outputs);
  }
}

static void shared_float32(wp_core *core, const wp_warp_run *run, wp_range outputs) {
  wp_run_shared_windows(core, run, outputs, WP_FLOAT32);
}

static void shared_float16(wp_core *core, const wp_warp_run *run, wp_range outputs) {
  wp_run_shared_windows(core, run, outputs, WP_FLOAT16);
}

static void shared_bfloat16(wp_core *core, const wp_warp_run *run, wp_range outputs) {
  wp_run_shared_windows(core, run, outputs, WP_BFLOAT16);
}

void WP_FOR_HOST(wp_run_warps)(wp_core *core, const void *descriptor) {
  const wp_warp_run *run = descriptor;
  switch (run->setup->dtype) {
    case WP_FLOAT32: run_threads(core, run, WP_FLOAT32, shared_float32); break;
    case WP_FLOAT16: run_threads(core, run, WP_FLOAT16, shared_float16); break;
    default: run_threads(core, run, WP_BFLOAT16, shared_bfloat16);
  }
}
