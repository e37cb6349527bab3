// The vendor's SIMT strategy for a max pool.
#include "emulator/ops/pool/big_kernel/big_kernel.h"
#include "emulator/ops/pool/simt/simt.h"
#include "emulator/ops/pool/stand_ins.h"

enum { THREADS = 256, WIDE_THREADS = 512, SERIAL_WINDOW_TAPS = 256 };
enum { KEY_CHANNELS_LAST = 1, KEY_64_BITS = 10, KEY_WIDE = 100 };

static const char *const fields[] = {WP_SIMT_FIELDS};
_Static_assert(WP_COUNT(fields) * sizeof(int64_t) == sizeof(wp_simt_tiling), "one name per field");

static const wp_tiling_form form = {WP_NAMED(fields), WP_CHOICES(wp_simt_tiling, threads, blocks),
                                    .log.marks = {"threadNums:"}};

static const wp_placed_field fields2d[] = {WP_FIELD(wp_simt_tiling, "threadNums", threads),
                                           WP_FIELD(wp_simt_tiling, "blockNums", blocks), WP_SIMT_JOB_2D};

static const wp_tiling_form form2d = {WP_PLACED(fields2d), WP_CHOICES(wp_simt_tiling, threads, blocks),
                                      .log = {.marks = {"threadNums:"}, .unless = "dInDim:"}};

// The largest window coordinate or plane index that a thread may form.
static int64_t largest_index(const wp_pool *pool) {
  const wp_window_geometry *geometry = &pool->geometry;
  int64_t largest = 0;
  int64_t last_tap[WP_AXES];
  for (int axis = 0; axis < WP_AXES; axis++) {
    int64_t end = wp_window_end(geometry, axis, geometry->output[axis] - 1);
    largest = wp_max(largest, end);
    last_tap[axis] = wp_min(end, geometry->input[axis] - 1);
  }
  return wp_max(largest, (int64_t)wp_plane_index(geometry->input, last_tap));
}

// The most that our kernel's arithmetic reaches: a loop steps once past its last tap, and a window with no
// tap inside the input starts up to a dilation from the edge.
static int64_t largest_number(const wp_pool *pool) {
  const wp_window_geometry *geometry = &pool->geometry;
  int64_t largest = wp_max(pool->outputs, largest_index(pool));
  int64_t index = 0;
  for (int axis = 0; axis < WP_AXES; axis++) {
    const int64_t end = wp_window_end(geometry, axis, geometry->output[axis] - 1);
    const int64_t last = wp_min(end, geometry->input[axis] - 1);
    const int64_t dilation = geometry->dilation[axis];
    largest = wp_max(largest, wp_max(end + geometry->padding[axis] + 1, last + dilation));
    index = wp_add_sat(wp_mul_sat(index, geometry->input[axis]),
                       wp_max(last, geometry->padding[axis] ? dilation - 1 : 0));
  }
  return wp_max(largest, index);
}

// In 32 bits, and not wide.
static int64_t plain_key(const wp_plan *plan) {
  return plan->strategy->key + (wp_pool_of(plan)->channels_last ? KEY_CHANNELS_LAST : 0);
}

static bool has_wide_key(const wp_plan *plan) { return plan->tiling_key == plain_key(plan) + KEY_WIDE; }

static bool offers_wide_key(const wp_plan *plan) {
  return plan->planner->rules.simt_wide_threads.given && !wp_simt_has_long_key(plan);
}

// The 2-D kernel's output number is signed, and takes one stride past the last output.
static void flag_last_stride(wp_plan *plan) {
  const int64_t reached = wp_pool_of(plan)->outputs - 1 + plan->threads * plan->block_dim;
  if (wp_simt_has_long_key(plan) || reached <= INT32_MAX) return;
  wp_plan_flag(plan, WP_HAZARD_INDEX_WRAP,
               "a thread's last stride takes its 32-bit output number to %ld; the vendor's kernel wraps, and "
               "writes out of bounds",
               reached);
}

static void review(wp_plan *plan) {
  const wp_pool *pool = wp_pool_of(plan);
  wp_simt_note_kernel_changes(plan, has_wide_key(plan) ? WIDE_THREADS : THREADS);
  wp_plan_mark_unread(plan, "threadNums", "the tiling key fixes how many threads the vendor's kernel starts");
  const int64_t largest = wp_max(pool->outputs, largest_index(pool));
  if (!wp_simt_has_long_key(plan) && largest > INT32_MAX) {
    wp_plan_flag(plan, WP_HAZARD_INDEX_WRAP,
                 "the key picks 32-bit arithmetic for the %ld outputs, but indices reach %ld; the vendor's "
                 "kernel wraps and reads out of bounds",
                 pool->outputs, largest);
  }
  if (pool->traits.is_flat) {
    flag_last_stride(plan);
    wp_multi_core_flag_miscount(plan);
  }
  int64_t longest =
      wp_max(wp_max(pool->geometry.output[WP_D], pool->geometry.output[WP_H]), pool->geometry.output[WP_W]);
  if (longest > INT32_MAX) {
    wp_plan_flag(plan, WP_HAZARD_EXTENT_WRAP,
                 "an output extent is %ld; the vendor's kernel takes it as a 32-bit parameter", longest);
  }
  wp_note unused;
  int64_t taps = wp_pool_window_taps(pool);
  if (taps >= SERIAL_WINDOW_TAPS && wp_pool_is_dense(plan, &unused)) {
    wp_plan_flag(
        plan, WP_HAZARD_SERIAL_WINDOW,
        "each window of %ld taps runs in a single thread; the big_kernel strategy would spread it over "
        "vector lanes",
        taps);
  }
}

static bool is_wide(const wp_plan *plan) {
  const wp_pool *pool = wp_pool_of(plan);
  const wp_rules *rules = &pool->rules;
  return rules->simt_wide_threads.given &&
         pool->outputs > rules->simt_wide_threads.value * plan->device.cores &&
         (wp_volume(pool->geometry.kernel) >= rules->simt_wide_taps.value ||
          (pool->value_bytes == 4 && wp_disjoint_axes(&pool->geometry) == WP_AXES));
}

static bool tile_job(wp_plan *plan, wp_error *error) {
  const wp_pool *pool = wp_pool_of(plan);
  if (!wp_simt_choose_index_bits(plan, largest_number(pool), error)) return false;
  const wp_number given = plan->job.override.threads;
  const bool wide = given.given ? given.value == WIDE_THREADS : is_wide(plan);
  const int64_t stated = wp_number_or(given, wide ? pool->rules.simt_wide_threads.value : THREADS);
  const int64_t threads = wp_min(pool->outputs, stated);
  wp_simt_set_tiling(plan, threads, wp_min(wp_ceil_div(pool->outputs, threads), plan->device.cores));
  plan->threads = stated;
  plan->tiling_key = plain_key(plan);
  if (wide && offers_wide_key(plan)) plan->tiling_key += KEY_WIDE;
  if (wp_simt_has_long_key(plan)) {
    plan->tiling_key += KEY_64_BITS;
    // The vendor has no wide kernel in 64 bits, whatever its tiling data says.
    plan->threads = wp_number_or(given, THREADS);
  }
  return true;
}

// Tiling data comes without its key, but the vendor's planner sets the key and threadNums together.
static bool adopt(wp_plan *plan) {
  const wp_simt_tiling *tiling = (const wp_simt_tiling *)plan->tiling;
  plan->block_dim = tiling->blocks;
  const int64_t outputs = wp_pool_of(plan)->outputs;
  const bool is_wide_tiling = outputs > THREADS && tiling->threads == wp_min(outputs, WIDE_THREADS);
  if (offers_wide_key(plan) && !plan->job.override.threads.given &&
      (is_wide_tiling || tiling->threads == THREADS)) {
    plan->threads = is_wide_tiling ? WIDE_THREADS : THREADS;
    plan->tiling_key = plain_key(plan) + (is_wide_tiling ? KEY_WIDE : 0);
  }
  return true;
}

static void describe_space(const wp_plan *plan, wp_space *space) {
  if (!offers_wide_key(plan) || wp_pool_of(plan)->outputs <= THREADS) return;
  wp_knob *threads = wp_space_add_number(space, offsetof(wp_override, threads));
  wp_knob_add(threads, THREADS);
  wp_knob_add(threads, WIDE_THREADS);
}

static void describe_wider_space(const wp_plan *plan, wp_space *space) {
  // Wider arithmetic is never faster, but the vendor's key can be too narrow.
  if (largest_index(wp_pool_of(plan)) > INT32_MAX)
    wp_knob_add(wp_space_add_number(space, offsetof(wp_override, index_bits)), 64);
  wp_simt_describe_threads(plan, space);
}

// The vendor's kernel has its threads in its key and never reads threadNums, and its key can be too narrow.
static void say_what_runs(const wp_plan *plan, wp_simt_call *call) {
  ((wp_simt_tiling *)call->tiling)->threads = wp_min(plan->threads, wp_pool_of(plan)->outputs);
  if (plan->index_bits == 64) call->request.tiling_key = plain_key(plan) + KEY_64_BITS;
}

static const wp_simt_kernel built_in = {wp_max_pool3d_builds, .is_oblivious = true, .adjust = say_what_runs};

#define SIMT                                                                                       \
  .name = "simt", .summary = "one thread per output, straight from global memory; runs every job", \
  .units = WP_UNIT_SIMT, .admits_all = "it runs every job", .tile = tile_job, .adopt = adopt,      \
  .review = review, .overrides = {"threads", "index_bits"}, .describe_space = describe_space,      \
  .describe_wider_space = describe_wider_space, .kernel = &wp_simt_rounds, .stand_in = wp_rounds_stand_in

const wp_strategy wp_simt = {SIMT, .key = 600001, .forms = {&form}, .simt = &built_in};
const wp_strategy wp_simt2d = {SIMT, .key = 500001, .forms = {&form2d}, .simt = &built_in};
