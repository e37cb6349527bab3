#include "emulator/ops/pool/simt/simt.h"

enum { KEY = 600001, KEY_64_BITS = 10, SERIAL_WINDOW_TAPS = 256 };

static const char *const fields[] = {"threadNums", "blockNums", "nDim",      "cDim",      "dInDim",  "hInDim",
                                     "wInDim",     "dOutDim",   "hOutDim",   "wOutDim",   "kSizeD",  "kSizeH",
                                     "kSizeW",     "stridesD",  "stridesH",  "stridesW",  "padD",    "padH",
                                     "padW",       "dilationD", "dilationH", "dilationW", "ceilMode"};
_Static_assert(WP_COUNT(fields) * sizeof(int64_t) == sizeof(wp_simt_tiling), "one name per field");

static bool admits(const wp_plan *plan, wp_note *reason) {
  (void)plan;
  return wp_verdict(true, reason, "it runs every job");
}

// The largest window coordinate or plane index that a thread may form.
static int64_t largest_index(const wp_pool *pool) {
  int64_t largest = pool->plane - 1;
  for (int axis = 0; axis < WP_AXES; axis++) {
    largest = wp_max(largest, (pool->geometry.output[axis] - 1) * pool->geometry.stride[axis] -
                                  pool->geometry.padding[axis] +
                                  (pool->geometry.kernel[axis] - 1) * pool->geometry.dilation[axis]);
  }
  return largest;
}

static void flag_hazards(wp_plan *plan) {
  const wp_pool *pool = wp_pool_of(plan);
  if (pool->outputs <= INT32_MAX && largest_index(pool) > INT32_MAX) {
    wp_note_set(
        wp_plan_hazard(plan, "index_wrap"),
        "the key picks 32-bit arithmetic from the %ld outputs alone, but indices reach %ld; the vendor's "
        "kernel wraps and reads out of bounds",
        pool->outputs, largest_index(pool));
  }
  int64_t longest =
      wp_max(wp_max(pool->geometry.output[WP_D], pool->geometry.output[WP_H]), pool->geometry.output[WP_W]);
  if (longest > INT32_MAX) {
    wp_note_set(wp_plan_hazard(plan, "extent_wrap"),
                "an output extent is %ld; the vendor's kernel takes it as a 32-bit parameter", longest);
  }
  wp_note unused;
  int64_t taps = wp_pool_window_taps(pool);
  if (taps >= SERIAL_WINDOW_TAPS && wp_pool_is_dense(plan, &unused)) {
    wp_note_set(
        wp_plan_hazard(plan, "serial_window"),
        "each window of %ld taps runs in a single thread; the big_kernel strategy would spread it over "
        "vector lanes",
        taps);
  }
}

static void tile_job(wp_plan *plan) {
  const wp_pool *pool = wp_pool_of(plan);
  wp_simt_tiling *tiling = (wp_simt_tiling *)plan->tiling;
  int64_t threads = wp_min(pool->outputs, WP_SIMT_THREADS);
  *tiling = (wp_simt_tiling){
      .threads = threads,
      .blocks = wp_min(wp_ceil_div(pool->outputs, threads), plan->device.cores),
      .batch = pool->batch,
      .channels = pool->channels,
      .geometry = pool->geometry,
      .ceil_mode = pool->ceil_mode,
  };
  bool many_outputs = pool->outputs > INT32_MAX;
  plan->tiling_fields = WP_NAMES(fields);
  plan->tiling_key = KEY + pool->channels_last + (many_outputs ? KEY_64_BITS : 0);
  plan->block_dim = tiling->blocks;
  plan->index_bits = many_outputs || largest_index(pool) > INT32_MAX ? 64 : 32;
  flag_hazards(plan);
}

const wp_strategy wp_simt = {
    .name = "simt",
    .summary = "one thread per output, straight from global memory; runs every job",
    .admits = admits,
    .tile = tile_job,
    .kernel = &wp_simt_kernel,
};
