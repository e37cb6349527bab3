// The plans of the average and adaptive pools: their launches, and whose they say they are.
#include "tests/support/planning.h"
#include "tests/support/suite.h"

#define ADAPTIVE(name, outputs, ...) \
  .op = "adaptive_" name, .output_size = outputs, .shape = LIST(__VA_ARGS__)

static const struct {
  wp_job job;
  int64_t threads, block_dim, index_bits;
} launches[] = {
    {{.op = "avg_pool2d", .shape = LIST(1, 1, 4, 4), .kernel_size = LIST(2)}, 512, 64, 32},
    {{.op = "avg_pool3d", .shape = LIST(1 << 25, 4, 4, 4), .kernel_size = LIST(2)}, 512, 64, 64},
    {{.op = "avg_pool2d_backward", .shape = LIST(1, 3, 32, 33), .kernel_size = LIST(2)}, 1024, 4, 32},
    {{ADAPTIVE("avg_pool2d", LIST(3), 1, 5, 7, 7)}, 45, 1, 32},
    {{ADAPTIVE("avg_pool2d", LIST(1), 65536, 32, 2)}, 512, 64, 32},
    {{ADAPTIVE("avg_pool2d", LIST(1), 65537, 32, 2)}, 1024, 64, 32},
    {{ADAPTIVE("avg_pool2d", LIST(1), 65537, 31, 2)}, 512, 64, 32},
    {{ADAPTIVE("avg_pool2d", LIST(1), 65537, 31, 4)}, 512, 64, 32},
    {{ADAPTIVE("avg_pool2d", LIST(1), INT32_MAX - 1, 1, 1)}, 512, 64, 32},
    {{ADAPTIVE("avg_pool2d", LIST(1), INT32_MAX, 1, 1)}, 512, 64, 64},
    {{ADAPTIVE("avg_pool3d", LIST(3), 100, 7, 7, 7)}, 1024, 3, 32},
    {{ADAPTIVE("max_pool2d", LIST(3), 100, 7, 7)}, 1024, 20, 32},
    {{ADAPTIVE("max_pool3d", LIST(2), 200, 2, 2, 63)}, 1024, 2, 32},
    {{ADAPTIVE("max_pool3d", LIST(2), 200, 2, 2, 65)}, 512, 4, 32},
    {{ADAPTIVE("max_pool2d_backward", LIST(2), 100, 8, 8)}, 1024, 7, 32},
};

START_TEST(a_launch_has_its_threads_and_blocks_and_is_not_called_the_vendors) {
  wp_job job = launches[_i].job;
  set_word(job.revision, _i % 2 ? "2026-08" : "");
  json_t *plan = plan_fields(&job);
  ck_assert_int_eq(integer_at(plan, "threads"), launches[_i].threads);
  ck_assert_int_eq(integer_at(plan, "block_dim"), launches[_i].block_dim);
  ck_assert_int_eq(integer_at(plan, "index_bits"), launches[_i].index_bits);
  ck_assert_str_eq(text_at(plan, "strategy"), "simt");
  ck_assert_str_eq(text_at(plan, "revision"), _i % 2 ? "2026-08" : "2026-02");
  ck_assert(json_is_false(json_object_get(plan, "vendor_modelled")));
  assert_mentions(text_at(plan, "note"), (const char *[MAX_PHRASES]){"warpool's own", "not modelled"});
  json_decref(plan);
}

START_TEST(an_adaptive_max_that_divides_has_the_plan_of_the_3d_max_pool) {
  wp_job adaptive = {ADAPTIVE("max_pool2d", LIST(7, 4), 32, 256, 14, 12)};
  wp_job plain = {.shape = LIST(32, 256, 1, 14, 12), .kernel_size = LIST(1, 2, 3)};
  set_word(adaptive.revision, _i ? "2026-08" : "2026-02");
  set_word(plain.revision, adaptive.revision);
  json_t *plan = plan_fields(&adaptive), *wanted = plan_fields(&plain);
  static const char *const keys[] = {"strategy", "tiling_key", "block_dim",
                                     "tiling",   "considered", "vendor_modelled"};
  for (int i = 0; i < WP_COUNT(keys); i++)
    ck_assert_msg(json_equal(json_object_get(plan, keys[i]), json_object_get(wanted, keys[i])), "%s differs",
                  keys[i]);
  ck_assert(json_is_true(json_object_get(plan, "vendor_modelled")));
  ck_assert_str_eq(text_at(plan, "planned_as"), "max_pool3d");
  json_decref(plan);
  json_decref(wanted);
}

START_TEST(one_that_does_not_divide_refuses_the_max_pools_strategies) {
  const wp_error error =
      refusal_of(&(wp_job){ADAPTIVE("max_pool2d", LIST(4), 1, 13, 13), .strategy = "gather"});
  assert_mentions(error.message, (const char *[MAX_PHRASES]){"gather", "simt", "no other is modelled"});
}

START_TEST(its_own_tiling_can_be_given_back_with_other_threads) {
  wp_job job = {
      .op = "avg_pool2d", .shape = LIST(1, 8, 8), .kernel_size = LIST(2), .divisor_override = NUMBER(-3)};
  json_t *plan = plan_fields(&job), *tiling = json_object_get(plan, "tiling");
  json_object_set_new(tiling, "threadNums", json_integer(64));
  job.tiling = fields_from_json(tiling);
  json_t *again = plan_fields(&job);
  ck_assert_int_eq(integer_at(again, "threads"), 64);
  json_object_set_new(tiling, "threadNums", json_integer(2049));
  job.tiling = fields_from_json(tiling);
  ck_assert_int_eq(refusal_of(&job).code, WP_ILLEGAL_TILING);
  json_decref(again);
  json_decref(plan);
}

void add_tests(TCase *tests) {
  tcase_add_loop_test(tests, a_launch_has_its_threads_and_blocks_and_is_not_called_the_vendors, 0,
                      WP_COUNT(launches));
  tcase_add_loop_test(tests, an_adaptive_max_that_divides_has_the_plan_of_the_3d_max_pool, 0, 2);
  tcase_add_test(tests, one_that_does_not_divide_refuses_the_max_pools_strategies);
  tcase_add_test(tests, its_own_tiling_can_be_given_back_with_other_threads);
}
