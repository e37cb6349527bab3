// A plane of over 2^31 elements, in a shared segment of which only the windows' pages ever exist.
#include <sys/mman.h>
#include <sys/stat.h>

#include "emulator/base/half.h"
#include "tests/e2e/scenario.h"

// Windows of 3 x 2 x 2 lie 15 slices and 1024 rows and columns apart. The last slice starts at index 2^31.
enum {
  SLICES = 33,
  SIDE = 8192,
  SLICE_STRIDE = 15,
  STRIDE = 1024,
  WINDOWS = SIDE / STRIDE,
  OUTPUTS = 3 * WINDOWS * WINDOWS
};
static const int64_t plane_bytes = (int64_t)SLICES * SIDE * SIDE * 2;

#define JOB                                                                                             \
  "{'kernel_size': [3, 2, 2], 'stride': [15, 1024, 1024], 'index_dtype': 'int64', 'strategy': 'simt', " \
  "'mode': '%s', 'override': {%s}, "                                                                    \
  "'inputs': [{'dtype': 'float16', 'shape': [1, 1, 33, 8192, 8192], 'segment': %ld, 'offset': 0}]}"

static int64_t segment;
static uint16_t maxima[OUTPUTS];
static int64_t winners[OUTPUTS];

// Each window's maximum is at another of its taps.
static void share_plane(const char *flags) {
  start(flags);
  segment = integer_at(client_call(&client, "segment", "{'bytes': %ld}", plane_bytes), "segment");
  uint16_t *plane = mmap(NULL, (size_t)plane_bytes, PROT_WRITE, MAP_SHARED, client.received_fd, 0);
  ck_assert_ptr_ne(plane, MAP_FAILED);
  for (int64_t i = 0; i < OUTPUTS; i++) {
    const int64_t d = i / WINDOWS / WINDOWS * SLICE_STRIDE + i % 3;
    const int64_t h = i / WINDOWS % WINDOWS * STRIDE + i / 3 % 2;
    const int64_t w = i % WINDOWS * STRIDE + i / 6 % 2;
    winners[i] = (d * SIDE + h) * SIDE + w;
    plane[winners[i]] = maxima[i] = wp_float_to_float16((float)i + 1);
  }
  ck_assert_int_gt(winners[OUTPUTS - 1], INT32_MAX);
  munmap(plane, (size_t)plane_bytes);
}

static const struct {
  const char *flags, *mode;
} ways[] = {{"--memory=8G", "fast"}, {"--memory=8G --no-fused", "fast"}, {"--memory=8G", "checked"}};

START_TEST(indices_pass_2_to_31_and_few_pages_are_touched) {
  share_plane(ways[_i].flags);
  const msgpack_object *result = client_call(&client, "run", JOB, ways[_i].mode, "", segment);
  assert_value(result, "plan.index_bits", "64");
  assert_data(result, "outputs.0.data", maxima, sizeof maxima);
  assert_data(result, "outputs.1.data", winners, sizeof winners);
  struct stat file;
  ck_assert_int_eq(fstat(client.received_fd, &file), 0);
  ck_assert_int_lt(file.st_blocks * 512, plane_bytes / 8);
}

START_TEST(in_32_bits_the_kernel_itself_wraps) {
  share_plane("--memory=8G");
  client_queue(&client, "run", JOB, "checked", "'index_bits': 32", segment);
  client_expect_error(&client, WP_DEVICE_FAULT, "index_wrap at max_pool3d.asc");
}

void add_tests(TCase *tests) {
  tcase_add_checked_fixture(tests, NULL, finish);
  tcase_add_loop_test(tests, indices_pass_2_to_31_and_few_pages_are_touched, 0, WP_COUNT(ways));
  tcase_add_test(tests, in_32_bits_the_kernel_itself_wraps);
}
