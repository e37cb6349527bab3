// A plan is reused only for the same job on the same types, and reads the same either way.
#include "server/recent_plans.h"

#include "tests/support/suite.h"

static wp_recent_plans recent;
static wp_job job;
static wp_tensor_type input;
static wp_shared_plan *first;

static wp_shared_plan *get(void) {
  wp_error error;
  return wp_recent_plans_get(&recent, &job, &input, 1, &error);
}

static void plan_first(void) {
  job = (wp_job){.kernel_size = {true, 1, {2}}};
  input = (wp_tensor_type){WP_FLOAT32, {5, {1, 1, 4, 4, 4}}};
  first = get();
  ck_assert_ptr_nonnull(first);
}

static void release_all(void) {
  wp_recent_plans_clear(&recent);
  ck_assert_int_eq(first->references, 1);
  wp_shared_plan_release(first);
}

static bool gets_first(void) {
  wp_shared_plan *shared = get();
  ck_assert_ptr_nonnull(shared);
  const bool is_first = shared == first;
  wp_shared_plan_release(shared);
  return is_first;
}

START_TEST(a_reused_plan_is_packed_as_it_first_was) {
  wp_packer direct, packed;
  wp_packer_init(&direct);
  wp_packer_init(&packed);
  direct.writer.begin_map(&direct.writer, NULL);
  wp_plan_write(first->plan, &direct.writer);
  direct.writer.end(&direct.writer);
  for (int use = 0; use < 2; use++) {
    wp_packer_clear(&packed);
    wp_shared_plan_pack(first, NULL, &packed);
    ck_assert(first->encoded.used == direct.used && packed.used == direct.used);
    ck_assert_mem_eq(packed.buffer, direct.buffer, direct.used);
    ck_assert(gets_first());
  }
  wp_packer_destroy(&direct);
  wp_packer_destroy(&packed);
}

START_TEST(any_difference_gets_its_own_plan) {
  if (_i == 0) input.dtype = WP_FLOAT16;
  if (_i == 1) input.shape.dims[4] = 6;
  if (_i == 2) job.name[0] = 'x';
  if (_i == 3) job.override.block_dim = (wp_number){true, 2};
  ck_assert(!gets_first());
}

START_TEST(a_plan_in_use_outlives_its_slot) {
  for (int i = 0; i < WP_RECENT_PLANS; i++) {
    input.shape.dims[0] = 2 + i;
    ck_assert(!gets_first());
  }
  input.shape.dims[0] = 1;
  ck_assert(!gets_first());
  ck_assert_int_eq(wp_plan_summarize(first->plan)->outputs[0].shape.dims[0], 1);
}

START_TEST(a_bad_job_is_refused_each_time) {
  job.kernel_size.values[0] = 0;
  ck_assert_ptr_null(get());
  ck_assert_ptr_null(get());
}

void add_tests(TCase *tests) {
  tcase_add_checked_fixture(tests, plan_first, release_all);
  tcase_add_test(tests, a_reused_plan_is_packed_as_it_first_was);
  tcase_add_loop_test(tests, any_difference_gets_its_own_plan, 0, 4);
  tcase_add_test(tests, a_plan_in_use_outlives_its_slot);
  tcase_add_test(tests, a_bad_job_is_refused_each_time);
}
