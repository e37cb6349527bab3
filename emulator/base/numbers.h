// Integer arithmetic that every layer needs.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define WP_COUNT(array) ((int)(sizeof(array) / sizeof((array)[0])))

typedef struct {
  int64_t first, count;
} wp_range;

static inline int64_t wp_min(int64_t a, int64_t b) { return a < b ? a : b; }
static inline int64_t wp_max(int64_t a, int64_t b) { return a > b ? a : b; }
static inline int64_t wp_clamp(int64_t x, int64_t low, int64_t high) { return wp_min(wp_max(x, low), high); }

// For a >= 0 and b > 0.
static inline int64_t wp_ceil_div(int64_t a, int64_t b) { return a / b + (a % b != 0); }
static inline int64_t wp_round_up(int64_t a, int64_t multiple) { return wp_ceil_div(a, multiple) * multiple; }
static inline int64_t wp_round_down(int64_t a, int64_t multiple) { return a / multiple * multiple; }

// Saturating forms for non-negative sizes that are only compared with a limit.
static inline int64_t wp_mul_sat(int64_t a, int64_t b) {
  int64_t product;
  return __builtin_mul_overflow(a, b, &product) ? INT64_MAX : product;
}

static inline int64_t wp_add_sat(int64_t a, int64_t b) {
  int64_t sum;
  return __builtin_add_overflow(a, b, &sum) ? INT64_MAX : sum;
}
