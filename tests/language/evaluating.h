// Evaluates expressions of the language on many operands, and models its number types exactly.
#pragma once

#include "tests/kernels/launching.h"

enum { LANE_COUNT = 512, MOST_EXPRESSIONS = 96 };

// A long double holds every value of each.
typedef struct {
  const char *name, *short_name;  // the second as in a cast's name
  int bits;
  int digits;  // of a float's significand; 0 for an integer
  bool is_signed;
} number_type;

enum { FLOAT, HALF, BFLOAT16, INT32, UINT32, INT64, UINT64, TYPE_COUNT, FLOAT_TYPE_COUNT = INT32 };
extern const number_type number_types[TYPE_COUNT];

typedef enum { NEAREST_EVEN, TOWARD_ZERO, DOWN, UP, NEAREST_AWAY, ODD, MODE_COUNT } rounding_mode;

long double value_of(const number_type *type, uint64_t bits);
long double round_to_whole(long double value, rounding_mode mode);
// Integers saturate, and take a NaN as 0.
long double round_to(const number_type *type, long double value, rounding_mode mode);
long double largest_of(const number_type *type);

// Thread i of one block computes each expression from `x`, `y` and `z`, whose bits are operands[0..2][i].
typedef struct {
  const number_type *type;
  uint64_t operands[3][LANE_COUNT];
  char expressions[MOST_EXPRESSIONS][128];
  int count;
  uint64_t results[MOST_EXPRESSIONS][LANE_COUNT];  // zero-extended bits
} evaluation;

// Its operands are seeded, and rich in ties, limits and special values. The next call reuses the memory.
evaluation *start_evaluation(const number_type *type);
void add_expression(evaluation *work, const char *format, ...) __attribute__((format(printf, 2, 3)));
void evaluate(evaluation *work);

static inline long double operand(const evaluation *work, int which, int lane) {
  return value_of(work->type, work->operands[which][lane]);
}

// Tells the zeros apart, but not the NaNs.
void assert_result(const evaluation *work, int expression, int lane, const number_type *type,
                   long double wanted);

// Runs the source fast and checked. Its entry takes an `int64_t *`, and must write `wanted` there.
void assert_writes(const char *source, test_launch launch, const int64_t *wanted, size_t count);

#define ASSERT_WRITES(source, launch, ...)                      \
  assert_writes(source, launch, (const int64_t[]){__VA_ARGS__}, \
                sizeof((const int64_t[]){__VA_ARGS__}) / sizeof(int64_t))
#define ONE_THREAD ((test_launch){0})

// A checked run of the source, whose entry may take 64 `int64_t` to write, must end in this fault.
void assert_faults(const char *source, test_launch launch, const char *check, int line);
