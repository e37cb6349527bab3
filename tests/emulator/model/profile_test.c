// Counters against values worked out by hand, and how the estimate responds to a tiling. That exact profiles
// equal checked runs is asserted wherever a suite pools, in tests/support/pooling.c.
#include <math.h>

#include "tests/emulator/model/kept.h"
#include "tests/support/reports.h"
#include "tests/support/suite.h"

static const struct {
  wp_job job;
  struct {
    const char *name;
    int64_t value;
  } counters[10];
} by_hand[] = {
    // Two tiles of 64 outputs, each one register, with boxes of 2 rows of 129 values. At a stride of 2, each
    // half of a gather reads 32 words, so it takes a second pass.
    {{.shape = LIST(1, 1, 1, 2, 257),
      .kernel_size = LIST(1, 2, 3),
      .stride = LIST(2),
      .override.tile = LIST(1, 1, 1, 64)},
     {{"steps", 2},
      {"gm_read_bytes", 2 * 2 * 129 * 4},
      {"gm_write_bytes", 128 * 8},
      {"dma_loads", 2},
      {"dma_load_rows", 4},
      {"dma_stores", 4},
      {"vector_gathers", 12},
      {"gather_bank_conflicts", 2 * 12},
      {"ub_high_water_bytes", 2 * (2 * 136 * 4 + 256 + 256)}}},
    // Lanes 512 bytes apart all read one bank: 31 conflicts in each of the two passes.
    {{.shape = LIST(1, 1, 1, 1, 8192),
      .kernel_size = LIST(1),
      .stride = LIST(1, 1, 128),
      .strategy = "gather",
      .override.tile = LIST(1, 1, 1, 64)},
     {{"vector_gathers", 1}, {"gather_bank_conflicts", 62}}},
    // One window of 10 rows of 100, in pieces of 3, 3, 3 and 1 rows.
    {{.shape = LIST(1, 1, 1, 10, 100), .kernel_size = LIST(1, 10, 100), .override.piece = NUMBER(300)},
     {{"steps", 4},
      {"gm_read_bytes", 4000},
      {"dma_load_rows", 10},
      {"dma_stores", 2},
      {"gm_write_bytes", 8},
      {"vector_loads", 3 * 5 + 2 + 3 * 2},
      {"vector_reductions", 12}}},
    // One warp whose edge lanes have 2 taps and the others 3. Its loads stay in the first sector.
    {{.shape = LIST(1, 1, 1, 1, 32),
      .kernel_size = LIST(1, 1, 3),
      .stride = LIST(1),
      .padding = LIST(0, 0, 1),
      .strategy = "simt"},
     {{"warps", 1},
      {"gm_read_bytes", 94 * 4},
      {"warp_accesses", 5},
      {"warp_sectors", 5},
      {"warp_fetches", 1},
      {"l2_read_bytes", 128},
      {"ub_high_water_bytes", 0}}},
    // Lanes 256 bytes apart touch a sector each.
    {{.shape = LIST(1, 1, 1, 1, 2048), .kernel_size = LIST(1, 1, 2), .stride = LIST(64), .strategy = "simt"},
     {{"warp_sectors", 2 * 32 + 2}, {"l2_read_bytes", 32 * 128}, {"warp_divergent_instructions", 0}}},
};

START_TEST(counters_equal_those_worked_out_by_hand) {
  json_t *profile = kept(profile_of(&by_hand[_i].job));
  ck_assert(json_is_true(json_object_get(profile, "exact")));
  for (int i = 0; by_hand[_i].counters[i].name; i++) {
    const char *name = by_hand[_i].counters[i].name;
    ck_assert_msg(counter_at(profile, name) == by_hand[_i].counters[i].value, "%s is %ld, not %ld", name,
                  counter_at(profile, name), by_hand[_i].counters[i].value);
  }
}

#define LAYER .shape = LIST(4, 64, 16, 56, 56), .kernel_size = LIST(3), .stride = LIST(2), .padding = LIST(1)
#define HUGE_LAYER \
  .shape = LIST(8, 256, 160, 560, 560), .kernel_size = LIST(3), .stride = LIST(2), .padding = LIST(1)

START_TEST(a_huge_job_is_exact_in_classes_or_sampled_closely) {
  const int64_t taps = INT64_C(2048) * (80 * 3 - 1) * (280 * 3 - 1) * (280 * 3 - 1);
  json_t *windows = kept(profile_of(&(wp_job){HUGE_LAYER, .strategy = "big_kernel"}));
  ck_assert(json_is_true(json_object_get(windows, "exact")));
  ck_assert_int_eq(counter_at(windows, "gm_read_bytes"), 4 * taps);
  json_t *threads = kept(profile_of(&(wp_job){HUGE_LAYER, .strategy = "simt"}));
  json_t *again = kept(profile_of(&(wp_job){HUGE_LAYER, .strategy = "simt"}));
  ck_assert(json_is_false(json_object_get(threads, "exact")));
  ck_assert(json_equal(threads, again));
  ck_assert_double_eq_tol((double)counter_at(threads, "gm_read_bytes") / (4.0 * (double)taps), 1, 0.02);
}

static const struct {
  wp_job faster, slower;
  const char *slower_bound;
} pairs[] = {
    {{LAYER, .override.tile = LIST(1, 1, 28, 28)},
     {LAYER, .override = {.tile = LIST(1, 1, 28, 28), .double_buffer = NUMBER(0)}}},
    {{LAYER}, {LAYER, .cores = NUMBER(8)}},
    {{LAYER}, {LAYER, .override.block_dim = NUMBER(65535)}, "launch"},
    {{LAYER}, {LAYER, .override.tile = LIST(1, 1, 28, 1)}, "load"},
    {{LAYER, .strategy = "simt", .override.threads = NUMBER(1024)}, {LAYER, .strategy = "simt"}, "simt"},
    {{.shape = LIST(1, 64, 1, 64, 8192), .kernel_size = LIST(1, 64, 8192)},
     {.shape = LIST(1, 128, 1, 64, 8192), .kernel_size = LIST(1, 64, 8192)},
     "hbm"},
};

START_TEST(the_estimate_ranks_tilings_and_names_the_bound) {
  json_t *faster = kept(profile_of(&pairs[_i].faster));
  json_t *slower = kept(profile_of(&pairs[_i].slower));
  ck_assert_double_lt(estimate_at(faster, "time_us"), estimate_at(slower, "time_us"));
  if (pairs[_i].slower_bound)
    ck_assert_str_eq(text_at(json_object_get(slower, "estimate"), "bound"), pairs[_i].slower_bound);
}

START_TEST(the_timeline_ends_with_the_estimate_and_no_pipe_overlaps_itself) {
  json_t *profile = kept(profile_of(&pairs[_i].slower));
  double end = 0;
  double previous_end = 0;
  const json_t *previous = NULL;
  const json_t *event = NULL;
  size_t index = 0;
  json_array_foreach(json_object_get(profile, "timeline"), index, event) {
    double start = json_real_value(json_object_get(event, "start_us"));
    bool same_track = previous &&
                      json_equal(json_object_get(event, "pipe"), json_object_get(previous, "pipe")) &&
                      integer_at(event, "core") == integer_at(previous, "core");
    if (same_track) ck_assert_double_ge(start, previous_end - 1e-6);
    previous = event;
    previous_end = start + json_real_value(json_object_get(event, "duration_us"));
    end = fmax(end, previous_end);
  }
  ck_assert_double_eq_tol(end / estimate_at(profile, "time_us"), 1, 0.02);
}

// Its windows times their pieces pass 2^63, which a sanitized build would report if they were multiplied.
START_TEST(a_job_of_countless_pieces_has_a_profile) {
  json_t *profile = kept(profile_of(&(wp_job){.shape = LIST(1, 19, 16, 4095, 4294967295),
                                              .kernel_size = LIST(3, 2, 943347459),
                                              .stride = LIST(3, 1, 3),
                                              .index_dtype = "int64",
                                              .strategy = "big_kernel",
                                              .cores = NUMBER(1),
                                              .override.piece = NUMBER(3)}));
  ck_assert_int_eq(counter_at(profile, "steps"), INT64_MAX);
}

START_TEST(an_empty_batch_costs_nothing) {
  json_t *profile = kept(profile_of(&(wp_job){.shape = LIST(0, 1, 2, 2, 2), .kernel_size = LIST(2)}));
  ck_assert_double_eq(estimate_at(profile, "time_us"), 0);
  ck_assert_int_eq(counter_at(profile, "steps"), 0);
}

void add_tests(TCase *tests) {
  tcase_add_loop_test(tests, counters_equal_those_worked_out_by_hand, 0, WP_COUNT(by_hand));
  tcase_add_test(tests, a_huge_job_is_exact_in_classes_or_sampled_closely);
  tcase_add_loop_test(tests, the_estimate_ranks_tilings_and_names_the_bound, 0, WP_COUNT(pairs));
  tcase_add_loop_test(tests, the_timeline_ends_with_the_estimate_and_no_pipe_overlaps_itself, 0,
                      WP_COUNT(pairs));
  tcase_add_test(tests, a_job_of_countless_pieces_has_a_profile);
  tcase_add_test(tests, an_empty_batch_costs_nothing);
}
