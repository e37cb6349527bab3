// No override changes a result: a legal one gives the reference's, and an illegal one a clear error.
#include "tests/support/pooling.h"
#include "tests/support/random.h"
#include "tests/support/random_jobs.h"
#include "tests/support/reports.h"
#include "tests/support/suite.h"

// clang-format off
static const job_family families[] = {
  {"small",   {1, 9},  {{1, 5}, {1, 7}, {1, 20}},   {{1, 3}, {1, 4}, {1, 4}},   {{1, 3}, {1, 3}, {1, 4}}},
  {"tight",   {1, 6},  {{1, 6}, {2, 12}, {4, 40}},  {{1, 3}, {1, 3}, {1, 5}},   {{1, 2}, {1, 2}, {1, 3}}, 16384},
  {"wide",    {1, 3},  {{1, 2}, {1, 3}, {1, 6}},    {{1, 4}, {1, 6}, {10, 70}}, {{1, 2}, {1, 2}, {1, 30}}},
};
// clang-format on

enum { GATHER, BIG_KERNEL, SIMT, STRATEGIES };
static const char *const strategies[STRATEGIES] = {"gather", "big_kernel", "simt"};

static wp_number sometimes(uint64_t *random, int64_t low, int64_t high) {
  static const int64_t wild[] = {INT64_MIN, -1, 0, 2049, 65536, INT32_MAX, INT64_MAX};
  if (random_one_in(random, 25)) return (wp_number){true, RANDOM_ROW(random, wild)};
  return (wp_number){!random_one_in(random, 3), random_between(random, low, high)};
}

static wp_override random_override(const reference_pool *pool, int strategy, uint64_t *random) {
  wp_override override = {.block_dim = sometimes(random, 1, random_one_in(random, 4) ? 300 : 9)};
  if (random_one_in(random, 20)) strategy = (int)random_between(random, GATHER, SIMT);
  if (strategy == GATHER) {
    override.tile = (wp_list){!random_one_in(random, 6), 4, {sometimes(random, 1, pool->channels).value}};
    for (int axis = 0; axis < 3; axis++)
      override.tile.values[axis + 1] = sometimes(random, 1, pool->axes[axis].output).value;
    override.double_buffer = (wp_number){random_one_in(random, 2), random_between(random, 0, 1)};
  } else if (strategy == BIG_KERNEL) {
    override.piece = sometimes(random, 1, random_one_in(random, 2) ? 12 : 700);
  } else {
    override.threads = sometimes(random, 1, random_one_in(random, 2) ? 70 : 2048);
    override.index_bits = sometimes(random, 1, 2);
    if (override.index_bits.value == 1 || override.index_bits.value == 2) override.index_bits.value *= 32;
  }
  return override;
}

START_TEST(random_overrides_give_the_reference_or_an_error) {
  uint64_t random = _i;
  int legal = 0;
  int illegal = 0;
  for (int i = 0; i < 150; i++) {
    wp_job job = random_job(&families[_i / STRATEGIES], &random);
    reference_pool pool = reference_from_job(&job);
    set_word(job.strategy, strategies[_i % STRATEGIES]);
    job.override = random_override(&pool, _i % STRATEGIES, &random);
    wp_error error = {0};
    wp_plan *plan = wp_plan_create(&job, NULL, 0, &error);
    if (plan) {
      wp_plan_destroy(plan);
      assert_plan_pools_correctly(&job, wp_name_at(wp_fill_patterns, i % wp_fill_patterns.count), random);
      legal++;
    } else {
      ck_assert_msg(error.code == WP_ILLEGAL_TILING, "%s, for%s", error.message, describe_job(&job).text);
      illegal++;
    }
  }
  ck_assert_int_ge(legal, 20);
  ck_assert_int_ge(illegal, 5);
}

#define LAYER .shape = LIST(4, 64, 16, 56, 56), .kernel_size = LIST(3), .stride = LIST(2), .padding = LIST(1)

static const struct {
  wp_job job;
  const char *rule;
  const char *phrases[MAX_PHRASES];
} refusals[] = {
    {{LAYER, .override.tile = LIST(2, 8, 28, 28)},
     "ub_capacity",
     {"3 x 496128 input", "2 x 57344 values", "ub_bytes is 253952", "fits is [1, 2, 28, 28]"}},
    {{LAYER, .override.tile = LIST(1, 9, 1, 1)},
     "range",
     {"override.tile is [1, 9, 1, 1]", "[256, 8, 28, 28]"}},
    {{LAYER, .override.tile = LIST(1, 1)}, "range", {"[planes, d, h, w]"}},
    {{LAYER, .override.threads = NUMBER(64)},
     "strategy",
     {"override.threads", "gather", "tile, double_buffer"}},
    {{LAYER, .override.block_dim = NUMBER(65536)}, "range", {"override.block_dim is 65536", "65535"}},
    {{LAYER, .strategy = "simt", .override.threads = NUMBER(2049)}, "range", {"override.threads", "2048"}},
    {{LAYER, .strategy = "simt", .override.index_bits = NUMBER(16)}, "range", {"32 or 64"}},
    {{LAYER, .strategy = "big_kernel", .override.piece = NUMBER(30721)}, "ub_capacity", {"fits is 30720"}},
    {{.shape = LIST(1, 1, 1, 1, 70000),
      .dtype = "float16",
      .kernel_size = LIST(1),
      .stride = LIST(1, 1, 65536),
      .strategy = "gather",
      .override = {.tile = LIST(1, 1, 1, 2), .double_buffer = NUMBER(0)}},
     "offset_range",
     {"65552 values", "65536"}},
    {{.shape = LIST(1, 1, 1, 5000, 1),
      .kernel_size = LIST(1),
      .stride = LIST(1, 4095, 1),
      .strategy = "gather",
      .override = {.tile = LIST(1, 1, 2, 1), .double_buffer = NUMBER(0)}},
     "dma_rows",
     {"4096 rows", "4095"}},
};

START_TEST(a_refusal_gives_its_rule_and_numbers) {
  wp_error error = refusal_of(&refusals[_i].job);
  ck_assert_int_eq(error.code, WP_ILLEGAL_TILING);
  ck_assert_str_eq(detail_at(&error, "rule").text, refusals[_i].rule);
  assert_mentions(error.message, refusals[_i].phrases);
}

START_TEST(dependent_fields_follow_an_override) {
  json_t *plan =
      plan_fields(&(wp_job){LAYER, .override = {.tile = LIST(3, 1, 5, 28), .block_dim = NUMBER(100)}});
  const json_t *tiling = json_object_get(plan, "tiling");
  ck_assert_int_eq(integer_at(tiling, "highAxisTail"), 1);
  ck_assert_int_eq(integer_at(tiling, "hOutputOuter"), 6);
  ck_assert_int_eq(integer_at(tiling, "inputBufferSize"), 3 * 3 * 11 * 64 * 4);
  ck_assert_int_eq(integer_at(tiling, "normalCoreProcessNum"), 42);
  ck_assert_int_eq(integer_at(tiling, "usedCoreNum"), 99);
  ck_assert_int_eq(integer_at(plan, "block_dim"), 100);
  json_decref(plan);
}

// More rows than one DMA takes, on the way in and on the way out.
static const wp_job tall[] = {
    {.shape = LIST(1, 1, 2, 9000, 3), .kernel_size = LIST(2, 9000, 1), .strategy = "big_kernel"},
    {.shape = LIST(1, 1, 1, 5000, 3),
     .dtype = "float16",
     .kernel_size = LIST(1, 5000, 3),
     .strategy = "big_kernel"},
    {.shape = LIST(1, 1, 1, 2000, 2),
     .kernel_size = LIST(1),
     .strategy = "gather",
     .override = {.tile = LIST(1, 1, 2000, 1), .double_buffer = NUMBER(0)}},
};

START_TEST(tall_transfers_stay_within_the_limits) { assert_plan_pools_correctly(&tall[_i], "random", _i); }

void add_tests(TCase *tests) {
  tcase_add_loop_test(tests, random_overrides_give_the_reference_or_an_error, 0,
                      STRATEGIES * WP_COUNT(families));
  tcase_add_loop_test(tests, a_refusal_gives_its_rule_and_numbers, 0, WP_COUNT(refusals));
  tcase_add_test(tests, dependent_fields_follow_an_override);
  tcase_add_loop_test(tests, tall_transfers_stay_within_the_limits, 0, WP_COUNT(tall));
}
