#include <stdio.h>
#include <string.h>

#include "tests/support/planning.h"
#include "tests/support/random.h"
#include "tests/support/suite.h"

static void assert_plan_matches(const json_t *measured) {
  wp_job job = job_from_json(measured);
  json_t *plan = plan_fields(&job), *expected = NULL;
  const char *key = NULL;
  json_object_foreach(json_object_get(measured, "expect"), key, expected) {
    const json_t *found = json_object_get(plan, key);
    if (json_equal(found, expected)) continue;
    ck_abort_msg("%s is %s, not %s, for%s", key, json_dumps(found, JSON_ENCODE_ANY | JSON_SORT_KEYS),
                 json_dumps(expected, JSON_ENCODE_ANY | JSON_SORT_KEYS), describe_job(&job).text);
  }
  json_decref(plan);
}

static const struct {
  const char *path;
  int count;
} plan_files[] = {{WP_SOURCE_DIR "/tests/data/plans-950.jsonl", 400},
                  {WP_SOURCE_DIR "/tests/data/plans-950-2026-08.jsonl", 400},
                  {WP_SOURCE_DIR "/tests/data/plans-910b.jsonl", 150},
                  {WP_SOURCE_DIR "/tests/data/plans-max_pool2d.jsonl", 300},
                  {WP_SOURCE_DIR "/tests/data/plans-max_pool2d_backward.jsonl", 300},
                  {WP_SOURCE_DIR "/tests/data/plans-max_pool3d_backward.jsonl", 300}};

// Each line is a job and, under `expect`, what the vendor's tiling code (hicann/ops-nn) gave for it.
START_TEST(every_field_equals_the_vendors) {
  FILE *file = fopen(plan_files[_i].path, "r");
  ck_assert_ptr_nonnull(file);
  int count = 0;
  for (json_t *measured; (measured = json_loadf(file, JSON_DISABLE_EOF_CHECK, NULL)); count++) {
    assert_plan_matches(measured);
    json_decref(measured);
  }
  fclose(file);
  ck_assert_int_eq(count, plan_files[_i].count);
}

#define PLANES .shape = LIST(1, 64, 8, 64, 64)

START_TEST(a_plan_states_the_device_that_it_assumed) {
  json_t *plan = plan_fields(&(wp_job){PLANES, .kernel_size = LIST(2)});
  ck_assert_str_eq(text_at(plan, "op"), "max_pool3d");
  ck_assert_str_eq(text_at(plan, "chip"), "ascend950");
  ck_assert_str_eq(text_at(plan, "revision"), "2026-02");
  ck_assert_int_eq(integer_at(plan, "cores"), 64);
  ck_assert_int_eq(integer_at(plan, "ub_bytes"), 253952);
  json_decref(plan);
}

// With why gather was or was not taken.
static const struct {
  wp_job job;
  const char *strategy;
  int64_t key;
  const char *phrases[MAX_PHRASES];
} choices[] = {
    {{PLANES, .kernel_size = LIST(1, 1, 31)}, "gather", 400001, {"124", "128"}},
    {{PLANES, .kernel_size = LIST(3), .padding = LIST(1)}, "gather", 400002, {"15872"}},
    {{PLANES, .kernel_size = LIST(1, 1, 32)}, "big_kernel", 611110, {"128"}},
    {{PLANES, .kernel_size = LIST(8, 16, 16)}, "simt", 600001, {"18560", "15872"}},
    {{PLANES, .kernel_size = LIST(2), .dilation = LIST(2)}, "simt", 600001, {"dilation"}},
    {{PLANES, .kernel_size = LIST(2), .data_format = "NDHWC"}, "simt", 600002, {"channels last", "NCDHW"}},
    {{.shape = LIST(2, 1024, 1024, 1024, 1), .kernel_size = LIST(1), .data_format = "NDHWC"},
     "simt",
     600012,
     {"channels last", "NCDHW"}},
    {{PLANES, .kernel_size = LIST(1, 1, 32), .strategy = "gather"}, "gather", 400001},
    {{PLANES, .kernel_size = LIST(2), .strategy = "big_kernel"}, "big_kernel", 611110},
    {{PLANES, .kernel_size = LIST(2), .strategy = "SIMT"}, "simt", 600001},
};

static const char *const by_priority[] = {"gather", "big_kernel", "simt"};

START_TEST(considered_explains_the_choice) {
  json_t *plan = plan_fields(&choices[_i].job);
  ck_assert_str_eq(text_at(plan, "strategy"), choices[_i].strategy);
  ck_assert_int_eq(integer_at(plan, "tiling_key"), choices[_i].key);
  const json_t *considered = json_object_get(plan, "considered");
  ck_assert_int_eq(json_array_size(considered), WP_COUNT(by_priority));
  for (int i = 0; i < WP_COUNT(by_priority); i++) {
    const json_t *entry = json_array_get(considered, i);
    ck_assert_str_eq(text_at(entry, "strategy"), by_priority[i]);
    ck_assert_int_eq(json_is_true(json_object_get(entry, "taken")),
                     !strcmp(by_priority[i], choices[_i].strategy));
    ck_assert_str_ne(text_at(entry, "reason"), "");
  }
  assert_mentions(text_at(json_array_get(considered, 0), "reason"), choices[_i].phrases);
  json_decref(plan);
}

static const struct {
  wp_job job;
  const char *phrases[MAX_PHRASES];
} illegal[] = {
    {{PLANES, .kernel_size = LIST(2), .data_format = "NDHWC", .strategy = "gather"},
     {"gather", "channels last", "NCDHW"}},
    {{PLANES, .kernel_size = LIST(2), .data_format = "NDHWC", .strategy = "big_kernel"},
     {"big_kernel", "channels last", "NCDHW"}},
    {{PLANES, .kernel_size = LIST(2), .dilation = LIST(1, 2, 1), .strategy = "gather"},
     {"gather", "dilation"}},
    {{PLANES, .kernel_size = LIST(2), .dilation = LIST(2, 1, 1), .strategy = "big_kernel"},
     {"big_kernel", "dilation"}},
    {{PLANES, .kernel_size = LIST(8, 64, 64), .strategy = "gather"}, {"gather", "262272", "253952"}},
    {{PLANES, .kernel_size = LIST(INT32_MAX), .ceil_mode = NUMBER(1), .strategy = "gather"},
     {"gather", "253952"}},
};

START_TEST(a_strategy_cannot_be_forced_past_its_kernel) {
  wp_error error = refusal_of(&illegal[_i].job);
  ck_assert_int_eq(error.code, WP_ILLEGAL_TILING);
  assert_mentions(error.message, illegal[_i].phrases);
}

static wp_list extreme_list(int count, uint64_t *random) {
  static const int64_t values[] = {1, 1, 1, 1, 1, 2, 3, 65536, 1 << 30, INT32_MAX};
  wp_list list = {true, count};
  for (int i = 0; i < count; i++) list.values[i] = RANDOM_ROW(random, values);
  return list;
}

// Under UBSan, this also finds any size arithmetic that overflows.
START_TEST(extreme_numbers_give_a_sound_plan_or_a_refusal) {
  uint64_t random = 1;
  int planned = 0;
  for (int i = 0; i < 5000; i++) {
    wp_job job = {.index_dtype = "int64", .ceil_mode = NUMBER(i % 2), .padding = LIST(0, 0, 0)};
    job.shape = extreme_list(5, &random);
    job.kernel_size = extreme_list(3, &random);
    job.stride = extreme_list(3, &random);
    if (random_one_in(&random, 4)) job.dilation = extreme_list(3, &random);
    for (int axis = 0; axis < 3; axis++)
      job.padding.values[axis] = i % 3 ? job.kernel_size.values[axis] / 2 : 0;
    if (random_one_in(&random, 2)) set_word(job.strategy, RANDOM_ROW(&random, by_priority));
    wp_error error;
    wp_plan *plan = wp_plan_create(&job, NULL, 0, &error);
    if (!plan) continue;
    int64_t owner = wp_plan_owner(plan, wp_shape_elements(&wp_plan_summarize(plan)->outputs[0].shape) - 1);
    if (owner < 0 || owner >= 64 || wp_plan_summarize(plan)->taps < 1)
      ck_abort_msg("unsound plan for%s", describe_job(&job).text);
    wp_plan_destroy(plan);
    json_decref(plan_fields(&job));
    planned++;
  }
  ck_assert_int_gt(planned, 1000);
}

void add_tests(TCase *tests) {
  tcase_add_loop_test(tests, considered_explains_the_choice, 0, WP_COUNT(choices));
  tcase_add_loop_test(tests, a_strategy_cannot_be_forced_past_its_kernel, 0, WP_COUNT(illegal));
  tcase_add_loop_test(tests, every_field_equals_the_vendors, 0, WP_COUNT(plan_files));
  tcase_add_test(tests, a_plan_states_the_device_that_it_assumed);
  tcase_add_test(tests, extreme_numbers_give_a_sound_plan_or_a_refusal);
}
