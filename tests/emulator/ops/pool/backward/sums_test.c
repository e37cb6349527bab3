// What a max pool's backward sums, and in which order. A test's loop number is its seed.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "emulator/ops/plan.h"
#include "tests/support/backward.h"
#include "tests/support/random.h"
#include "tests/support/suite.h"

static const char *const strategies[] = {"scatter", "nhwc", "scatter", "nhwc", "scalar", "ksize_one"};

// The forward's index for an empty window is one that no backward takes.
static wp_job runnable_job(const char *strategy, uint64_t *random) {
  for (;;) {
    const wp_job job = random_backward_job(strategy, random);
    wp_plan *plan = wp_plan_create(&job, NULL, 0, &(wp_error){0});
    const bool runs = plan && !wp_plan_has_hazard(plan, WP_HAZARD_EMPTY_WINDOW);
    wp_plan_destroy(plan);
    if (runs) return job;
  }
}

START_TEST(whole_gradients_sum_as_in_the_reference) {
  uint64_t random = _i;
  for (int round = 0; round < 40; round++) {
    const wp_job job = runnable_job(strategies[_i % WP_COUNT(strategies)], &random);
    backward_case test = backward_case_create(&job, random);
    assert_backward_is_right(&test, &random);
    backward_case_destroy(&test);
  }
}

// The vendor's schedule, stated apart from the kernel: as each window's rank among the passes of its tile.

enum { FULL, REMAINDER, LEFTOVER };
enum { KEY_SCALAR = 301, KEY_LONG_BY_PLANES = 511, KEY_BY_ROWS = 600, KEY_WIDE = 700 };

typedef struct {
  int64_t count, phases, groups;  // of the windows over the tile
  int64_t number;                 // of the one in question
  int64_t step;
  int part;
} axis_walk;

static void walk_in_chunks(axis_walk *walk, int64_t groups) {
  const int64_t group = walk->number / walk->phases;
  walk->part = group / groups < walk->groups / groups ? FULL : REMAINDER;
  if (group >= walk->groups) walk->part = LEFTOVER;
  walk->step = walk->part == LEFTOVER ? walk->count + walk->number
                                      : group / groups * walk->phases + walk->number % walk->phases;
}

static axis_walk serial_walk(reference_axis axis, int64_t tile, int64_t element, int64_t window,
                             bool sees_dilation) {
  const int64_t reach = (axis.kernel - 1) * axis.dilation + 1;
  const int64_t low = element / tile * tile, high = wp_min(low + tile, axis.input) - 1;
  const int64_t first = low + axis.padding < reach ? 0 : (low + axis.padding - reach) / axis.stride + 1;
  const int64_t count = wp_min(axis.output, (high + axis.padding) / axis.stride + 1) - first;
  const int64_t phases = wp_min(wp_ceil_div(sees_dilation ? reach : axis.kernel, axis.stride), count);
  return (axis_walk){count, phases, count / phases, window - first, window - first};
}

// Each of these two returns the round.
static int64_t schedule_scatter(axis_walk *d, axis_walk *h, axis_walk *w, int64_t lanes, int64_t key) {
  if (2 * w->groups > lanes) {
    walk_in_chunks(w, lanes);
    return 0;
  }
  walk_in_chunks(w, w->groups);
  if (2 * h->groups * w->groups > lanes) {
    walk_in_chunks(h, lanes / w->groups);
    return 0;
  }
  walk_in_chunks(h, h->groups);
  const bool is_3d = 2 * d->groups * h->groups * w->groups > lanes;
  walk_in_chunks(d, is_3d ? lanes / (h->groups * w->groups) : d->groups);
  const bool cuts_planes = key == 1 || key == 1025;
  if (is_3d || !cuts_planes) return 0;
  return (d->part == LEFTOVER ? 2 : 0) + (h->part == LEFTOVER ? 1 : 0);
}

static int64_t schedule_nhwc(axis_walk *h, axis_walk *w, int64_t windows, int64_t key) {
  if (key >= KEY_WIDE) return 0;
  walk_in_chunks(w, key >= KEY_BY_ROWS ? windows : w->groups);
  if (key >= KEY_BY_ROWS) return w->part;
  walk_in_chunks(h, windows / w->groups);
  if (key < KEY_LONG_BY_PLANES) return 0;
  return 2 * h->part + (w->part == LEFTOVER ? 1 : 0);
}

typedef struct {
  int64_t target, rank;
  float grad;
} term;

static term term_at(const backward_case *test, const int64_t tile[3], int64_t element) {
  const reference_pool *pool = &test->pool;
  const int64_t channels = pool->channels_last ? pool->channels : 1;
  const int64_t lanes = 256 / wp_dtypes[pool->index_dtype].bytes, key = test->plan->tiling_key;
  const int64_t index = (int64_t)element_at(pool->index_dtype, test->indices.data, element);
  const bool sees_dilation =
      strstr(test->job.op, "3d") || wp_plan_has_hazard(test->plan, WP_HAZARD_LANE_COLLISION);
  axis_walk walks[3];
  int64_t rest = element / channels, plane = 1;
  for (int i = 2; i >= 0; i--) {
    const reference_axis axis = pool->axes[i];
    walks[i] = serial_walk(axis, tile[i], index / plane % axis.input, rest % axis.output, sees_dilation);
    rest /= axis.output;
    plane *= axis.input;
  }
  int64_t rank = 0;  // the round, and then the step on each axis
  if (pool->channels_last) {
    rank = schedule_nhwc(&walks[1], &walks[2], lanes / channels, key);
  } else if (key != KEY_SCALAR) {
    rank = schedule_scatter(&walks[0], &walks[1], &walks[2], lanes, key);
  }
  for (int i = 0; i < 3; i++) rank = (rank << 16) | walks[i].step;
  return (term){(rest * plane + index) * channels + element % channels, rank,
                ((float *)test->grad.data)[element]};
}

static int by_rank(const void *a, const void *b) {
  const int64_t first = ((const term *)a)->rank, second = ((const term *)b)->rank;
  return (first > second) - (first < second);
}

static void sum_by_schedule(const backward_case *test, float *sums) {
  json_t *plan = plan_fields(&test->job);
  const json_t *tiling = json_object_get(plan, "tiling");
  const int64_t tile[3] = {json_object_get(tiling, "dOutputInner") ? integer_at(tiling, "dOutputInner") : 1,
                           integer_at(tiling, "hOutputInner"), integer_at(tiling, "wOutputInner")};
  const int64_t count = wp_shape_elements(&test->grad.type.shape);
  term *terms = calloc((size_t)count, sizeof *terms);
  ck_assert_ptr_nonnull(terms);
  for (int64_t i = 0; i < count; i++) terms[i] = term_at(test, tile, i);
  qsort(terms, (size_t)count, sizeof *terms, by_rank);
  for (int64_t i = 0; i < count; i++) sums[terms[i].target] += terms[i].grad;
  free(terms);
  json_decref(plan);
}

static backward_case case_whose_order_matters(wp_job job, uint64_t *random) {
  set_word(job.dtype, "float32");
  backward_case test = backward_case_create(&job, *random);
  for (int64_t i = 0; i < wp_shape_elements(&test.grad.type.shape); i++)
    ((float *)test.grad.data)[i] =
        ldexpf((float)random_between(random, -9999999, 9999999), (int)random_between(random, -9, 0));
  return test;
}

// A repair that loads in pieces has an order of its own.
static bool may_have_pieces(const wp_plan *plan) {
  return wp_plan_has_hazard(plan, WP_HAZARD_BOX_OVERRUN) || wp_plan_has_hazard(plan, WP_HAZARD_UB_OVERRUN) ||
         wp_plan_has_hazard(plan, WP_HAZARD_MISSED_WINDOWS);
}

START_TEST(every_mode_sums_in_the_vendors_order) {
  uint64_t random = 100 + _i;
  const char *strategy = strategies[_i % (WP_COUNT(strategies) - 1)];
  int unlike_window_order = 0;
  for (int round = 0; round < 50; round++) {
    wp_job job;
    do job = runnable_job(strategy, &random);
    while (strcmp(job.dtype, "float32") != 0);
    backward_case test = case_whose_order_matters(job, &random);
    const size_t bytes = (size_t)wp_tensor_bytes(&test.result.type);
    test_tensor expected = tensor_create(&test.result.type, 0);
    if (may_have_pieces(test.plan)) {
      ck_assert(backward_case_run(&test, RUN_EXECUTED, &random, &(wp_error){0}));
      memcpy(expected.data, test.result.data, bytes);
    } else {
      sum_by_schedule(&test, expected.data);
    }
    assert_backward_gives(&test, expected.data, &random);
    reference_backward(&test.pool, test.grad.data, test.indices.data, expected.data);
    if (memcmp(expected.data, test.result.data, bytes) != 0) unlike_window_order++;
    tensor_destroy(&expected);
    backward_case_destroy(&test);
  }
  ck_assert_int_eq(unlike_window_order > 0, strcmp(strategy, "scalar") != 0);
}

#define SLIDING .kernel_size = LIST(3), .stride = LIST(1), .cores = NUMBER(1)

// Schedules of several rounds that few random jobs have.
static const struct {
  wp_job job;
  int64_t key;
} rare_schedules[] = {
    {{.op = "max_pool3d_backward",
      SLIDING,
      .shape = LIST(1, 20, 7, 7, 12),
      .override.tile = LIST(3, 7, 7, 6)},
     1025},
    {{.op = "max_pool2d_backward",
      SLIDING,
      .shape = LIST(20, 70, 7, 2),
      .data_format = "NHWC",
      .index_dtype = "int64",
      .override.index_bits = NUMBER(64)},
     511},
};

START_TEST(rounds_come_in_the_vendors_order) {
  uint64_t random = _i;
  backward_case test = case_whose_order_matters(rare_schedules[_i].job, &random);
  ck_assert_int_eq(test.plan->tiling_key, rare_schedules[_i].key);
  test_tensor expected = tensor_create(&test.result.type, 0);
  sum_by_schedule(&test, expected.data);
  assert_backward_gives(&test, expected.data, &random);
  tensor_destroy(&expected);
  backward_case_destroy(&test);
}

// A pass has one gather each for its gradients, its indices and its sums.
START_TEST(heavy_overlap_leaves_a_pass_one_lane) {
  json_t *profile = profile_of(&(wp_job){.op = "max_pool3d_backward",
                                         .shape = LIST(1, 64, 1, 19, 19),
                                         .kernel_size = LIST(1, 13, 13),
                                         .stride = LIST(1),
                                         .padding = LIST(0, 6, 6)});
  ck_assert_int_eq(counter_at(profile, "vector_gathers"), 64 * 361 * 3);
  json_decref(profile);
}

START_TEST(only_a_copy_keeps_a_negative_zero) {
  uint64_t random = _i;
  wp_job job = {.op = "max_pool2d_backward", .shape = LIST(1, 1, 2), .kernel_size = LIST(1)};
  set_word(job.strategy, _i ? "scatter" : "ksize_one");
  backward_case test = backward_case_create(&job, 0);
  memcpy(test.grad.data, (float[]){-0.0F, 3}, 2 * sizeof(float));
  assert_backward_gives(&test, (float[]){_i ? 0.0F : -0.0F, 3}, &random);
  backward_case_destroy(&test);
}

void add_tests(TCase *tests) {
  tcase_add_loop_test(tests, whole_gradients_sum_as_in_the_reference, 0, WP_COUNT(strategies));
  tcase_add_loop_test(tests, every_mode_sums_in_the_vendors_order, 0, WP_COUNT(strategies) - 1);
  tcase_add_loop_test(tests, rounds_come_in_the_vendors_order, 0, WP_COUNT(rare_schedules));
  tcase_add_test(tests, heavy_overlap_leaves_a_pass_one_lane);
  tcase_add_loop_test(tests, only_a_copy_keeps_a_negative_zero, 0, 2);
}
