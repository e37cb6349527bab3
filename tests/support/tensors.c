#include "tests/support/tensors.h"

#include <check.h>
#include <stdlib.h>
#include <string.h>

#include "tests/support/random.h"

enum { GUARD_BYTE = 0xff };

const wp_slice one_long_slice = {1, INT64_MAX};
const char *const run_mode_names[RUN_MODES] = {"fused", "executed", "checked"};

int64_t finish_task(wp_task *task, wp_slice slice) {
  ck_assert_ptr_nonnull(task);
  wp_error error = {0};
  for (int64_t slices = 1;; slices++) {
    wp_task_state state = task->advance(task, slice, &error);
    if (state == WP_TASK_FAILED) ck_abort_msg("the task failed: %s", error.message);
    if (state == WP_TASK_DONE) return slices;
  }
}

test_tensor tensor_create(const wp_tensor_type *type, int lead) {
  int64_t bytes = wp_tensor_bytes(type), lead_bytes = lead * wp_dtypes[type->dtype].bytes;
  char *memory = calloc(lead_bytes + bytes + WP_TENSOR_PADDING, 1);
  ck_assert_ptr_nonnull(memory);
  memset(memory, GUARD_BYTE, lead_bytes);
  memset(memory + lead_bytes + bytes, GUARD_BYTE, WP_TENSOR_PADDING);
  return (test_tensor){*type, memory + lead_bytes, lead_bytes};
}

static bool is_intact(const uint8_t *guard, int64_t bytes) {
  for (int64_t i = 0; i < bytes; i++) {
    if (guard[i] != GUARD_BYTE) return false;
  }
  return true;
}

void tensor_destroy(test_tensor *tensor) {
  uint8_t *data = tensor->data, *memory = data - tensor->lead_bytes;
  bool intact = is_intact(memory, tensor->lead_bytes) &&
                is_intact(data + wp_tensor_bytes(&tensor->type), WP_TENSOR_PADDING);
  free(memory);
  ck_assert_msg(intact, "a write fell outside a tensor of shape %s",
                wp_format_shape(&tensor->type.shape).text);
}

wp_fill fill_named(const char *pattern, uint64_t seed) {
  int row = wp_name_find(wp_fill_patterns, pattern);
  ck_assert_msg(row >= 0, "there is no fill %s", pattern);
  return (wp_fill){.pattern = row, .seed = seed};
}

int64_t tensor_fill(test_tensor *tensor, wp_fill fill, wp_slice slice) {
  wp_error error = {0};
  ck_assert_msg(wp_fill_check(&fill, tensor->type.dtype, &error), "%s", error.message);
  wp_task *task = wp_fill_start(&fill, &tensor->type, tensor->data);
  int64_t slices = finish_task(task, slice);
  task->destroy(task);
  return slices;
}

void tensor_scramble(test_tensor *tensor, uint64_t *random) {
  const wp_dtype_info *info = &wp_dtypes[tensor->type.dtype];
  const int bytes = info->float_bytes ? info->float_bytes : info->bytes;
  const uint64_t sign = UINT64_C(1) << (8 * bytes - 1);
  const uint64_t specials[] = {info->infinity, info->infinity + 1, 1, sign - 1, sign,
                               2 * sign - 1,   info->infinity >> 1};
  for (int64_t at = 0; at < wp_tensor_bytes(&tensor->type); at += bytes) {
    uint64_t bits = (uint64_t)random_between(random, 0, UINT32_MAX) * 0x100000001b3;
    if (random_one_in(random, 3)) bits = RANDOM_ROW(random, specials) ^ (random_one_in(random, 2) ? sign : 0);
    if (info->float_bytes && random_one_in(random, 3)) bits = (info->infinity >> 1) - bits % (sign >> 5);
    if (!info->float_bytes && (bits & (2 * sign - 1)) == 0) bits = 7;
    if (tensor->type.dtype == WP_BOOL)
      bits = random_between(random, 0, 2) + (random_one_in(random, 9) ? 253 : 0);
    memcpy((char *)tensor->data + at, &bits, bytes);
  }
}
