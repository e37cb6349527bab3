// wp_plan_owner against each kernel's rule of ownership, worked out from the published tiling.
#include <inttypes.h>

#include "emulator/ops/plan.h"
#include "tests/support/planning.h"
#include "tests/support/random_jobs.h"
#include "tests/support/suite.h"

static int64_t gather_owner(const json_t *tiling, int64_t element) {
  static const char *const axes[3][3] = {{"wOutput", "wOutputInner", "wOutputOuter"},
                                         {"hOutput", "hOutputInner", "hOutputOuter"},
                                         {"dOutput", "dOutputInner", "dOutputOuter"}};
  int64_t tile = 0, tiles_inside = 1;
  for (int axis = 0; axis < 3 && json_object_get(tiling, axes[axis][0]); axis++) {
    int64_t extent = integer_at(tiling, axes[axis][0]);
    tile += element % extent / integer_at(tiling, axes[axis][1]) * tiles_inside;
    tiles_inside *= integer_at(tiling, axes[axis][2]);
    element /= extent;
  }
  tile += element / integer_at(tiling, "highAxisInner") * tiles_inside;
  return tile / integer_at(tiling, "normalCoreProcessNum");
}

static int64_t big_kernel_owner(const json_t *tiling, int64_t element) {
  int64_t share = integer_at(tiling, "blockFactor"), tail = integer_at(tiling, "blockTail"), core = 0;
  while ((core + 1) * share + wp_min(core + 1, tail) <= element) core++;
  return core;
}

static int64_t simt_owner(const json_t *tiling, int64_t element) {
  return element / 256 % integer_at(tiling, "blockNums");
}

static const struct {
  const char *name;
  int64_t (*owner)(const json_t *tiling, int64_t element);
} strategies[] = {{"gather", gather_owner}, {"big_kernel", big_kernel_owner}, {"simt", simt_owner}};

static const job_family families[] = {
    {"few planes", {1, 4}, {{1, 12}, {1, 12}, {1, 30}}, {{1, 2}, {1, 2}, {1, 3}}, {{1, 2}, {1, 2}, {1, 2}}},
    {"many planes", {30, 300}, {{1, 3}, {1, 3}, {1, 5}}, {{1, 2}, {1, 2}, {1, 3}}, {{1, 2}, {1, 2}, {1, 2}}},
};

START_TEST(each_output_has_the_owner_that_the_tiling_gives) {
  uint64_t random = _i;
  for (int i = 0; i < 40; i++) {
    wp_job job = random_job(&families[i % WP_COUNT(families)], &random);
    job.dilation = (wp_list)LIST(1);
    set_word(job.strategy, *job.data_format ? "simt" : strategies[_i].name);
    wp_plan *plan = plan_job(&job);
    json_t *fields = plan_fields(&job);
    const json_t *tiling = json_object_get(fields, "tiling");
    int row = wp_name_find(WP_NAMES(strategies), job.strategy);
    int64_t count = wp_shape_elements(&wp_plan_summarize(plan)->outputs[0].shape);
    for (int64_t element = 0; element < count; element++) {
      if (wp_plan_owner(plan, element) == strategies[row].owner(tiling, element)) continue;
      ck_abort_msg("wrong owner of output %" PRId64 " for%s", element, describe_job(&job).text);
    }
    ck_assert_int_eq(wp_plan_owner(plan, -1), -1);
    ck_assert_int_eq(wp_plan_owner(plan, count), -1);
    json_decref(fields);
    wp_plan_destroy(plan);
  }
}

static wp_range (*real_share)(const wp_program *program, int64_t block);
static int shares_asked;

static wp_range counting_share(const wp_program *program, int64_t block) {
  shares_asked++;
  return real_share(program, block);
}

START_TEST(an_owner_is_found_without_asking_every_block) {
  wp_plan *plan = plan_job(&(wp_job){.shape = LIST(1, 65535, 4, 8, 8),
                                     .kernel_size = LIST(2),
                                     .strategy = "big_kernel",
                                     .override.block_dim = NUMBER(65535)});
  real_share = plan->strategy->kernel->share;
  ck_assert_int_eq(wp_step_for(&(wp_kernel){.share = counting_share}, &plan->program, 65535 * 32 - 1).block,
                   65534);
  ck_assert_int_le(shares_asked, 17);
  wp_plan_destroy(plan);
}

void add_tests(TCase *tests) {
  tcase_add_test(tests, an_owner_is_found_without_asking_every_block);
  tcase_add_loop_test(tests, each_output_has_the_owner_that_the_tiling_gives, 0, WP_COUNT(strategies));
}
