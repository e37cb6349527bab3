// What the machine does beyond one thread's arithmetic, which the random kernels cover.
#include <stdio.h>

#include "tests/kernels/launching.h"
#include "tests/support/reports.h"

START_TEST(every_thread_knows_its_place) {
  enum { BLOCKS = 3 * 5 * 2, THREADS = 5 * 3 * 3 };
  int32_t y[BLOCKS * THREADS] = {0};
  run_text(
      "__global__ void k(int *y) {\n"
      "  int block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;\n"
      "  int thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;\n"
      "  y[block * blockDim.x * blockDim.y * blockDim.z + thread] = block * 1000 + thread + 100 * (laneid() "
      "!= thread % 32);\n"
      "}\n",
      &(test_launch){{3, 5, 2}, {5, 3, 3}, {OUT(y)}});
  for (int i = 0; i < WP_COUNT(y); i++) ck_assert_int_eq(y[i], i / THREADS * 1000 + i % THREADS);
}

START_TEST(a_warp_parts_at_a_branch_and_rejoins_after_it) {
  uint32_t inside[40] = {0}, after[40] = {0};
  run_text(
      "__global__ void k(unsigned *inside, unsigned *after) {\n"
      "  int t = threadIdx.x;\n"
      "  unsigned last = 0;\n"
      "  for (int turn = 0; turn <= t % 4; turn++) last = asc_activemask();\n"
      "  inside[t] = last;\n"
      "  after[t] = asc_activemask();\n"
      "}\n",
      &(test_launch){{1}, {40}, {OUT(inside), OUT(after)}});
  static const uint32_t at_last_turn[] = {0xffffffff, 0xeeeeeeee, 0xcccccccc, 0x88888888};
  for (int t = 0; t < 40; t++) {
    const uint32_t warp = t < 32 ? UINT32_MAX : 0xff;
    ck_assert_uint_eq(inside[t], at_last_turn[t % 4] & warp);
    ck_assert_uint_eq(after[t], warp);
  }
}

// Strides and row jumps that are contiguous, fit one to four windows, or are scattered, each read several
// times.
START_TEST(a_load_finds_its_elements_however_they_lie) {
  static const char *const types[] = {"uint8_t", "uint16_t", "uint32_t", "uint64_t"};
  enum { THREADS = 300, TAPS = 4, ELEMENTS = 40000 };
  const size_t bytes = (size_t)1 << _i;
  static uint8_t x[ELEMENTS * 8];
  for (size_t i = 0; i < sizeof x; i++) x[i] = (uint8_t)(i * 2654435761U >> 11);
  char source[512];
  snprintf(source, sizeof source,
           "__global__ void k(const %s *x, uint64_t *y, int step, int row, int jump, int taps) {\n"
           "  int t = threadIdx.x, first = 20000 + t / row * jump + t %% row * step;\n"
           "  for (int tap = 0; tap < taps; tap++) y[tap * blockDim.x + t] = x[first + tap];\n"
           "}\n",
           types[_i]);
  wp_compiled kernel = compile_text(source, NULL);
  static const int patterns[][3] = {{1, 300, 0},  {2, 28, 112}, {3, 14, 135}, {0, 7, 1},
                                    {-1, 300, 0}, {5, 5, 200},  {61, 300, 0}, {1, 9, -9}};
  for (int p = 0; p < WP_COUNT(patterns); p++) {
    const int step = patterns[p][0], row = patterns[p][1], jump = patterns[p][2];
    uint64_t y[TAPS * THREADS];
    launch_everywhere(
        &kernel, &(test_launch){
                     {1},
                     {THREADS},
                     {{x, ELEMENTS * bytes, bytes}, OUT(y), WORD(step), WORD(row), WORD(jump), WORD(TAPS)}});
    for (int i = 0; i < WP_COUNT(y); i++) {
      const int t = i % THREADS;
      uint64_t wanted = 0;
      memcpy(&wanted, x + (size_t)(20000 + t / row * jump + t % row * step + i / THREADS) * bytes, bytes);
      if (y[i] != wanted) ck_abort_msg("pattern %d, element %d", p, i);
    }
  }
  wp_compiled_release(&kernel);
}

START_TEST(lanes_of_one_access_may_reach_different_memories) {
  int32_t x[96], y[2 * 96];
  for (int i = 0; i < WP_COUNT(x); i++) x[i] = 1000 + i;
  run_text(
      "__global__ void k(const int *x, int *y) {\n"
      "  __ubuf__ int shared[96];\n"
      "  int t = threadIdx.x, own[3];\n"
      "  for (int j = 0; j < 3; j++) own[j] = x[j] + 2000 + t;\n"
      "  shared[t] = 2000 + t + 100 * blockIdx.x;\n"
      "  const int *volatile from = t % 3 == 0 ? x + t : t % 3 == 1 ? shared + t : own + t % 2;\n"
      "  y[blockIdx.x * 96 + t] = *from;\n"
      "}\n",
      &(test_launch){{2}, {96}, {IN(x), OUT(y)}, .threads = 1});
  for (int i = 0; i < WP_COUNT(y); i++) {
    const int t = i % 96;
    const int wanted[] = {1000 + t, 2000 + t + 100 * (i / 96), 3000 + t % 2 + t};
    ck_assert_int_eq(y[i], wanted[t % 3]);
  }
}

static const struct {
  const char *source;
  int64_t blocks, threads;
  int32_t total;
} waiters[] = {
    // The first warp waits for the last, whose code comes later.
    {"__global__ void k(int *total, int *flags) {\n"
     "  if (threadIdx.x < 32) {\n"
     "    while (asc_atomic_add(flags + blockIdx.x, 0) == 0) {}\n"
     "    asc_atomic_add(total, 1);\n"
     "  }\n"
     "  if (threadIdx.x == 127) asc_atomic_exch(flags + blockIdx.x, 1);\n"
     "  asc_syncthreads();\n"
     "  asc_atomic_add(total, 1);\n"
     "}\n",
     20, 128, 20 * (32 + 128)},
    // Each block waits for the one after it.
    {"__global__ void k(int *total, volatile int *flags) {\n"
     "  if (threadIdx.x != 0) return;\n"
     "  if (blockIdx.x + 1 < gridDim.x) while (flags[blockIdx.x + 1] == 0) {}\n"
     "  *total = *total * 3 % 1000 + blockIdx.x;\n"
     "  asc_threadfence();\n"
     "  flags[blockIdx.x] = 1;\n"
     "}\n",
     4, 1024, ((3 * 3 + 2) * 3 + 1) * 3},
    // Warps take turns at a lock.
    {"__global__ void k(int *total, int *lock) {\n"
     "  if (laneid() != 0) return;\n"
     "  while (asc_atomic_cas(lock, 0, 1) != 0) {}\n"
     "  *total += 1;\n"
     "  asc_threadfence();\n"
     "  asc_atomic_exch(lock, 0);\n"
     "}\n",
     12, 256, 12 * 8},
    // Warps leave a polling loop one by one, and come to two barriers in as many groups.
    {"__global__ void k(int *total, volatile int *flags) {\n"
     "  int turns = 0;\n"
     "  while (turns < 100 * (threadIdx.x / 32 + 1)) turns += 1 + flags[0];\n"
     "  if (blockIdx.x % 2) asc_syncthreads(); else { turns++; asc_syncthreads(); asc_threadfence(); }\n"
     "  asc_atomic_add(total, turns);\n"
     "}\n",
     8, 256, 8 * 32 * 3600 + 4 * 256},
    // All blocks meet, which on the chip needs a core for each.
    {"__global__ void k(int *total, int *arrived) {\n"
     "  if (threadIdx.x == 0) {\n"
     "    asc_atomic_add(arrived, 1);\n"
     "    while (*(volatile int *)arrived < gridDim.x) {}\n"
     "  }\n"
     "  asc_syncthreads();\n"
     "  asc_atomic_add(total, 1);\n"
     "}\n",
     64, 512, 64 * 512},
};

START_TEST(threads_that_wait_for_one_another_all_finish) {
  int32_t total[1] = {0}, flags[64] = {0};
  run_text(waiters[_i].source,
           &(test_launch){{waiters[_i].blocks}, {waiters[_i].threads}, {INOUT(total), INOUT(flags)}});
  ck_assert_int_eq(total[0], waiters[_i].total);
}

START_TEST(blocks_of_the_mixed_form_go_their_own_ways) {
  enum { BLOCKS = 37 };
  int32_t y[BLOCKS * 64] = {0};
  run_text(
      "#include \"kernel_operator.h\"\n"
      "using namespace AscendC;\n"
      "__simt_vf__ LAUNCH_BOUND(64) inline void add(int *y, __ubuf__ int *term, int turn) {\n"
      "  y[threadIdx.y * blockDim.x + threadIdx.x] += *term + turn * blockDim.x;\n"
      "}\n"
      "__global__ __aicore__ void k(int *y) {\n"
      "  int b = GetBlockIdx();\n"
      "  TPipe pipe;\n"
      "  TBuf<TPosition::VECCALC> space;\n"
      "  pipe.InitBuffer(space, 32 * (1 + b % 3));\n"
      "  LocalTensor<int> term = space.Get<int>();\n"
      "  for (int turn = 0; turn < b % 4; turn++) {\n"
      "    term.SetValue(b % 3 * 8, 1000 * b);\n"
      "    asc_vf_call<add>(dim3(b % 5 + 20, 2), y + 64 * b, (__ubuf__ int *)term.GetPhyAddr() + b % 3 * 8, "
      "turn);\n"
      "  }\n"
      "  y[64 * b + 63] = y[64 * b] + 1;\n"
      "}\n",
      &(test_launch){{BLOCKS}, .arguments = {INOUT(y)}});
  for (int i = 0; i < WP_COUNT(y); i++) {
    const int b = i / 64, turns = b % 4, width = b % 5 + 20;
    const int sum = turns * 1000 * b + turns * (turns - 1) / 2 * width;
    const int added = i % 64 < 2 * width ? sum : 0;
    ck_assert_int_eq(y[i], i % 64 == 63 ? sum + 1 : added);
  }
}

// Of a checked launch. The caller releases it.
static json_t *profile_text(const char *source, const test_launch *launch) {
  wp_compiled kernel = compile_text(source, NULL);
  json_t *profile = NULL;
  const wp_error error = launch_on(&kernel, launch, WP_ISA_PORTABLE, true, &profile);
  ck_assert_msg(error.code == WP_OK, "%s", error.message);
  wp_compiled_release(&kernel);
  return profile;
}

static int64_t on_line(const json_t *profile, int line, const char *counter) {
  const json_t *lines = json_object_get(profile, "lines");
  for (size_t i = 0; i < json_array_size(lines); i++) {
    if (integer_at(json_array_get(lines, i), "line") == line)
      return integer_at(json_array_get(lines, i), counter);
  }
  return -1;
}

static int64_t sum_over(const json_t *rows, const char *counter) {
  int64_t sum = 0;
  for (size_t i = 0; i < json_array_size(rows); i++) sum += integer_at(json_array_get(rows, i), counter);
  return sum;
}

START_TEST(counters_equal_those_worked_out_by_hand) {
  static float x[2048], y[3 * 8];
  json_t *profile = profile_text(
      "__global__ void k(const float *x, float *y) {\n"
      "  __ubuf__ float tile[32 * 64];\n"
      "  int t = threadIdx.x;\n"
      "  float a = x[t + 1];\n"
      "  float b = x[(t * 7 % 32) * 64];\n"
      "  tile[t * 32] = a + b;\n"
      "  asc_syncthreads();\n"
      "  if (t < 8) y[blockIdx.x * 8 + t] = tile[0];\n"
      "}\n",
      &(test_launch){{3}, {64}, {IN(x), OUT(y)}});
  ck_assert_int_eq(on_line(profile, 4, "warp_sectors"), 3 * 2 * 2);
  ck_assert_int_eq(on_line(profile, 5, "warp_sectors"), 3 * 2 * 32);
  ck_assert_int_eq(on_line(profile, 6, "warp_bank_conflicts"), 3 * 2 * 15);  // all in two sub-banks
  ck_assert_int_eq(on_line(profile, 8, "warp_bank_conflicts"), 0);
  ck_assert_int_eq(on_line(profile, 8, "warp_sectors"), 3);
  ck_assert_int_eq(on_line(profile, 4, "warp_divergent_instructions"), 0);
  ck_assert_int_gt(on_line(profile, 8, "warp_divergent_instructions"), 0);
  ck_assert_int_eq(counter_at(profile, "warps"), 6);
  ck_assert_int_eq(counter_at(profile, "gm_read_bytes"), 3 * 64 * 2 * 4);
  ck_assert_int_eq(counter_at(profile, "l2_read_bytes"), 3 * (3 + 30) * 128);  // sectors 0 and 2 come twice
  ck_assert_int_eq(counter_at(profile, "ub_high_water_bytes"), 32 * 64 * 4);
  static const char *const sums[] = {"warp_instructions", "warp_active_lanes", "warp_sectors",
                                     "warp_ub_accesses"};
  for (int i = 0; i < WP_COUNT(sums); i++) {
    ck_assert_int_eq(sum_over(json_object_get(profile, "lines"), sums[i]), counter_at(profile, sums[i]));
    ck_assert_int_eq(sum_over(json_object_get(profile, "per_core"), sums[i]), counter_at(profile, sums[i]));
  }
  ck_assert_int_eq(integer_at(json_array_get(json_object_get(profile, "per_core"), 2), "warps"), 2);
  ck_assert_int_eq(integer_at(json_array_get(json_object_get(profile, "lines"), 0), "line"), 5);
  json_decref(profile);
}

// Each of two warps runs the body. x holds zeros, in sectors of 32 elements.
static const struct {
  const char *body;
  int waits, fetches, fetched_sectors;
} flights[] = {
    {"y[t] = x[t] + x[t + 64] + x[t + 128];", 2, 2, 6},
    {"y[t] = x[x[x[t] + t + 64] + t + 128];", 6, 6, 6},
    {"y[t] = x[x[t] + t];", 4, 2, 2},                          // the second load finds its sector
    {"y[t] = x[x[t] + t + 64] + x[t + 128];", 4, 4, 6},        // the last load goes with the first
    {"y[t] = x[t]; y[t + 64] = x[t + 64];", 4, 4, 4},          // the store might change x
    {"tile[t] = x[t]; y[t] = x[t + 64] + tile[t];", 2, 2, 4},  // this one cannot
    {"y[t] = x[t / 2];", 2, 2, 1},                             // both wait for one sector
    {"y[t] = x[x[x[x[x[x[x[x[t] + t] + t] + t] + t] + t] + t] + t];", 16, 2, 2},
};

START_TEST(a_warp_waits_once_for_loads_that_fly_together) {
  char source[256];
  snprintf(source, sizeof source,
           "__global__ void k(const uint32_t *x, uint32_t *y) { __ubuf__ volatile uint32_t tile[64]; "
           "uint32_t t = threadIdx.x; %s }",
           flights[_i].body);
  static uint32_t x[192], y[128];
  json_t *profile = profile_text(source, &(test_launch){{1}, {64}, {IN(x), INOUT(y)}});
  ck_assert_int_eq(counter_at(profile, "warp_waits"), flights[_i].waits);
  ck_assert_int_eq(counter_at(profile, "warp_fetches"), flights[_i].fetches);
  ck_assert_int_eq(counter_at(profile, "l2_read_bytes"), flights[_i].fetched_sectors * 128);
  json_decref(profile);
}

// Of 32 warps, on a tensor of zeros.
static double simt_us(const char *index, const char *value) {
  char source[256];
  snprintf(source, sizeof source,
           "__global__ void k(const uint32_t *x, uint32_t *y) { uint32_t t = threadIdx.x; y[%s] = %s; }",
           index, value);
  static uint32_t x[3 * 1024], y[32 * 1024];
  json_t *profile = profile_text(source, &(test_launch){{1}, {1024}, {IN(x), INOUT(y)}});
  const double time_us = estimate_at(profile, "simt_us");
  json_decref(profile);
  return time_us;
}

START_TEST(dependent_loads_and_scattered_stores_take_longer) {
  const char *const independent = "x[t] + x[t + 1024] + x[t + 2048]";
  const double plain_us = simt_us("t", independent);
  ck_assert_double_gt(simt_us("t", "x[x[x[t] + t + 1024] + t + 2048]"), 1.5 * plain_us);
  ck_assert_double_gt(simt_us("t * 32", independent), 3 * plain_us);
}

void add_tests(TCase *tests) {
  tcase_add_test(tests, every_thread_knows_its_place);
  tcase_add_test(tests, a_warp_parts_at_a_branch_and_rejoins_after_it);
  tcase_add_loop_test(tests, a_load_finds_its_elements_however_they_lie, 0, 4);
  tcase_add_test(tests, lanes_of_one_access_may_reach_different_memories);
  tcase_add_loop_test(tests, threads_that_wait_for_one_another_all_finish, 0, WP_COUNT(waiters));
  tcase_add_test(tests, blocks_of_the_mixed_form_go_their_own_ways);
  tcase_add_test(tests, counters_equal_those_worked_out_by_hand);
  tcase_add_loop_test(tests, a_warp_waits_once_for_loads_that_fly_together, 0, WP_COUNT(flights));
  tcase_add_test(tests, dependent_loads_and_scattered_stores_take_longer);
}
