#include "emulator/api/tensors.h"

#include <stdio.h>
#include <string.h>

#include "emulator/runtime/chunks.h"
#include "tests/support/recorder.h"
#include "tests/support/suite.h"
#include "tests/support/tensors.h"

enum { COUNT = 200003 };

typedef struct {
  char text[64];
  int64_t slices;
} digest;

static digest digest_of(wp_tensor_type type, const void *data, wp_slice slice) {
  wp_task *task = wp_digest_start(&type, data);
  digest found = {.slices = finish_task(task, slice)};
  recorder record = recorder_start();
  task->report(task, &record.writer);
  task->destroy(task);
  json_t *report = recorder_finish(&record);
  snprintf(found.text, sizeof found.text, "%s", text_at(report, "digest"));
  json_decref(report);
  return found;
}

static bool same_digest(wp_tensor_type a_type, const void *a, wp_tensor_type b_type, const void *b) {
  return strcmp(digest_of(a_type, a, one_long_slice).text, digest_of(b_type, b, one_long_slice).text) == 0;
}

static test_tensor random_tensor(wp_dtype dtype) {
  test_tensor tensor = tensor_create(&(wp_tensor_type){dtype, {1, {COUNT}}}, 1);
  tensor_fill(&tensor, fill_named("random", 3), one_long_slice);
  return tensor;
}

START_TEST(threads_and_slices_do_not_matter) {
  test_tensor tensor = random_tensor(_i);
  digest whole = digest_of(tensor.type, tensor.data, one_long_slice);
  digest sliced = digest_of(tensor.type, tensor.data, (wp_slice){.threads = 3});
  ck_assert_int_eq(whole.slices, 1);
  ck_assert_int_gt(sliced.slices, 1);
  ck_assert_str_eq(whole.text, sliced.text);
  tensor_destroy(&tensor);
}

START_TEST(one_bit_matters_at_any_edge) {
  test_tensor original = random_tensor(_i), changed = random_tensor(_i);
  const int64_t offsets[] = {0, WP_CHUNK_BYTES - 1, WP_CHUNK_BYTES, wp_tensor_bytes(&original.type) - 1};
  for (int i = 0; i < WP_COUNT(offsets); i++) {
    uint8_t *byte = (uint8_t *)changed.data + offsets[i];
    *byte ^= 1;
    ck_assert(!same_digest(original.type, original.data, changed.type, changed.data));
    *byte ^= 1;
  }
  tensor_destroy(&original);
  tensor_destroy(&changed);
}

START_TEST(the_order_of_chunks_matters) {
  static uint8_t data[3 * WP_CHUNK_BYTES];
  data[WP_CHUNK_BYTES] = 1;  // as an initialiser, this takes clang-tidy minutes
  wp_tensor_type type = {WP_UINT8, {1, {2 * WP_CHUNK_BYTES}}};
  ck_assert(!same_digest(type, data, type, data + WP_CHUNK_BYTES));
}

START_TEST(type_and_shape_matter_even_without_data) {
  const int32_t zeros[6] = {0};
  wp_tensor_type type = {WP_INT32, {2, {2, 3}}};
  ck_assert(!same_digest(type, zeros, (wp_tensor_type){WP_FLOAT32, type.shape}, zeros));
  ck_assert(!same_digest(type, zeros, (wp_tensor_type){WP_INT32, {2, {3, 2}}}, zeros));
  ck_assert(!same_digest((wp_tensor_type){WP_INT32, {2, {0, 2}}}, zeros,
                         (wp_tensor_type){WP_INT32, {2, {0, 3}}}, zeros));
}

static const struct {
  uint64_t a, b;
  wp_dtype dtype;
  bool same;
} pairs[] = {
    {0x7f800001, 0xffc12345, WP_FLOAT32, true},
    {0x7c01, 0xfe55, WP_FLOAT16, true},
    {0x7f81, 0xffc5, WP_BFLOAT16, true},
    {0x7c013c00, 0xfe553c00, WP_COMPLEX32, true},
    {0x7f80000100000000, 0xffc1234500000000, WP_COMPLEX64, true},
    {0x7f800000, 0x7f800001, WP_FLOAT32, false},  // infinity
    {0x7c00, 0x7c01, WP_FLOAT16, false},
    {0, 0x80000000, WP_FLOAT32, false},    // the zeros
    {0x7c01, 0x7c02, WP_BFLOAT16, false},  // NaNs only in another type
    {0x7f800001, 0x7f800002, WP_INT32, false},
};

START_TEST(only_nans_are_merged) {
  wp_tensor_type scalar = {pairs[_i].dtype};
  ck_assert_int_eq(same_digest(scalar, &pairs[_i].a, scalar, &pairs[_i].b), pairs[_i].same);
}

// Recorded on x86-64. Users keep digests, so another host or a later version must not differ.
START_TEST(a_digest_is_the_same_on_every_host) {
  test_tensor tensor = random_tensor(WP_FLOAT16);
  digest found = digest_of(tensor.type, tensor.data, one_long_slice);
  ck_assert_str_eq(found.text, "f40feb2aab11e02011270c2ec86355d8");
  tensor_destroy(&tensor);
}

void add_tests(TCase *tests) {
  tcase_add_loop_test(tests, threads_and_slices_do_not_matter, 0, WP_DTYPE_COUNT);
  tcase_add_loop_test(tests, one_bit_matters_at_any_edge, 0, WP_DTYPE_COUNT);
  tcase_add_loop_test(tests, only_nans_are_merged, 0, WP_COUNT(pairs));
  tcase_add_test(tests, the_order_of_chunks_matters);
  tcase_add_test(tests, type_and_shape_matter_even_without_data);
  tcase_add_test(tests, a_digest_is_the_same_on_every_host);
}
