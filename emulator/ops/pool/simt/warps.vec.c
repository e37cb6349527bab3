// Runs a stretch of threads on host vectors, in whichever way suits how their windows lie.
#include "emulator/ops/pool/simt/long_windows.h"
#include "emulator/ops/pool/simt/own_windows.h"
#include "emulator/ops/pool/simt/rolling_windows.h"
#include "emulator/ops/pool/simt/shared_windows.h"

// Each way is one function, with a copy of its loops for each value type.
#define FOR_EACH_TYPE(name, way)                                                                        \
  static __attribute__((noinline)) void name(wp_core *core, const wp_warp_run *run, wp_range outputs) { \
    if (outputs.count == 0) return;                                                                     \
    switch (run->setup->dtype) {                                                                        \
      case WP_FLOAT32: way(core, run, outputs, WP_FLOAT32); break;                                      \
      case WP_FLOAT16: way(core, run, outputs, WP_FLOAT16); break;                                      \
      default: way(core, run, outputs, WP_BFLOAT16);                                                    \
    }                                                                                                   \
  }

FOR_EACH_TYPE(run_shared, wp_run_shared_windows)
FOR_EACH_TYPE(run_rolling, wp_run_rolling_windows)
FOR_EACH_TYPE(run_long, wp_run_long_windows)

WP_INLINE void own_or_shared(wp_core *core, const wp_warp_run *run, wp_range outputs, wp_dtype dtype) {
  const wp_tap_walk walk = wp_thread_walk(core, run);
  int64_t end = outputs.first + outputs.count;
  for (int64_t first = outputs.first; first < end;) {
    wp_range some = {first, wp_min(end - first, WP_OWN_WINDOWS)};
    if (!wp_run_own_windows(core, run->setup, &walk, some, dtype)) {
      // Windows that lie far apart mostly go on doing so.
      some.count = wp_min(end - first, 8 * WP_OWN_WINDOWS);
      run_shared(core, run, some);
    }
    first += some.count;
  }
}

FOR_EACH_TYPE(run_own, own_or_shared)

void WP_FOR_HOST(wp_run_warps)(wp_core *core, const void *descriptor) {
  const wp_warp_run *run = descriptor;
  const wp_thread_setup *setup = run->setup;
  const int64_t channels = (int64_t)setup->by_channels.divisor;
  const wp_range all = run->outputs;
  const bool plain = setup->small_offsets && run->first && run->last;
  if (setup->small_offsets && wp_windows_are_long(setup)) {
    run_long(core, run, all);
  } else if (plain && wp_windows_roll(setup)) {
    int64_t head = wp_min(wp_round_up(all.first, channels) - all.first, all.count);
    int64_t whole = wp_round_down(all.count - head, channels);
    run_shared(core, run, (wp_range){all.first, head});
    run_rolling(core, run, (wp_range){all.first + head, whole});
    run_shared(core, run, (wp_range){all.first + head + whole, all.count - head - whole});
  } else if (plain && 8 * channels <= 3 * WP_LANES && !wp_windows_line_up(setup)) {
    // Scalar index arithmetic pays once the lanes that share it fill over a third of a vector.
    run_own(core, run, all);
  } else {
    run_shared(core, run, all);
  }
}
