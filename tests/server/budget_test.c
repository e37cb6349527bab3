// The budget and the store.
#include <stdlib.h>
#include <string.h>

#include "server/store.h"
#include "tests/support/wire.h"

enum { MIB = 1 << 20 };

static wp_budget budget;
static wp_account account = {&budget};
static wp_error error;

static wp_buffer *acquire(int64_t bytes) {
  const wp_tensor_type type = wp_bytes_type(bytes);
  return wp_buffer_acquire(&account, &type, "x", &error);
}

START_TEST(buffers_are_aligned_padded_and_bounded) {
  wp_budget_init(&budget, 128 * MIB, 128 * MIB);
  unsigned short seed[3] = {1, 2, 3};
  wp_buffer *held[8] = {NULL};
  for (int round = 0; round < 500; round++) {
    wp_buffer **slot = &held[nrand48(seed) % WP_COUNT(held)];
    wp_buffer_release(*slot);
    int64_t bytes = wp_max((INT64_C(1) << nrand48(seed) % 23) - nrand48(seed) % 300, 0);
    *slot = acquire(bytes);
    ck_assert_uint_eq((uintptr_t)(*slot)->data % WP_TENSOR_ALIGNMENT, 0);
    ck_assert_int_ge((*slot)->capacity, bytes + WP_TENSOR_PADDING);
    memset((char *)(*slot)->data + bytes, 1, WP_TENSOR_PADDING);
    ck_assert_int_le(budget.spare_bytes, budget.spare_limit);
  }
  for (int i = 0; i < WP_COUNT(held); i++) wp_buffer_release(held[i]);
  wp_budget_trim(&budget);
  ck_assert_int_eq(budget.used_bytes + budget.spare_bytes + budget.spare_count, 0);
}

START_TEST(a_big_buffer_is_recycled_within_the_budget) {
  wp_budget_init(&budget, 64 * MIB, 64 * MIB);
  wp_buffer *buffer = acquire(3 * MIB);
  *(char *)buffer->data = 42;
  wp_buffer_release(buffer);
  buffer = acquire(3 * MIB + 5);
  ck_assert_int_eq(*(char *)buffer->data, 42);
  ck_assert_ptr_null(acquire(61 * MIB));
  assert_error(&error, WP_OVERLOADED, "x needs 65011712 bytes");
  ck_assert_ptr_null(acquire(65 * MIB));
  ck_assert_int_eq(error.code, WP_TOO_LARGE);
  wp_buffer_release(buffer);
  buffer = acquire(61 * MIB);
  ck_assert_int_eq(budget.spare_bytes, 0);
  wp_buffer_release(buffer);
}

START_TEST(the_store_finds_what_it_holds) {
  wp_budget_init(&budget, MIB, MIB);
  wp_store store = {NULL};
  for (int id = 1; id <= 100; id++) {
    wp_buffer *buffer = acquire(id);
    ck_assert(wp_store_reserve(&store, 1, &error));
    wp_store_add(&store, id, buffer);
    wp_buffer_release(buffer);
  }
  for (int id = 3; id <= 100; id += 3) ck_assert(wp_store_remove(&store, id, "id", &error));
  for (int id = 1; id <= 100; id++) {
    wp_buffer *found = wp_store_find_complete(&store, id, &error);
    ck_assert_int_eq(found ? wp_tensor_bytes(&found->type) : 0, id % 3 ? id : 0);
  }
  ck_assert(!wp_store_reserve(&store, WP_MAX_RESIDENT, &error));
  wp_store_clear(&store);
  ck_assert_int_eq(budget.used_bytes, 0);
}

void add_tests(TCase *tests) {
  tcase_add_test(tests, buffers_are_aligned_padded_and_bounded);
  tcase_add_test(tests, a_big_buffer_is_recycled_within_the_budget);
  tcase_add_test(tests, the_store_finds_what_it_holds);
}
