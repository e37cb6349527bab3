// Every value is a function of the seed and its own position, so chunks can be filled in any order.
#include "emulator/api/tensors.h"

#include <math.h>
#include <stdlib.h>

#include "emulator/base/half.h"
#include "emulator/ops/plan.h"
#include "emulator/runtime/chunks.h"

// Values are made a block at a time: loops of a fixed length vectorise at -O2.
enum { BLOCK = 256 };

// A gradient's range holds at least this many steps. Without one, it is the whole numbers from -4 to 4.
enum { GRADIENT_STEPS = 8 };

typedef struct {
  wp_chunks chunks;
  wp_fill fill;  // with its range filled in
  wp_dtype dtype;
  uint64_t key;
  char *data;
} fill_task;

// The floating-point components from position `first` on.
typedef struct {
  int64_t first;
  float low, high;
  wp_dtype dtype;
  uint32_t sign, infinity;
  uint32_t noise[BLOCK];  // the top 24 bits choose a value, the low 8 what replaces it
  uint32_t bits[BLOCK];
} float_block;

static uint64_t mix64(uint64_t key, int64_t position) {
  uint64_t x = key + (uint64_t)(position + 1) * 0x9e3779b97f4a7c15;
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
  x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
  return x ^ (x >> 31);
}

static inline uint32_t mix32(uint32_t x) {
  x = (x ^ (x >> 16)) * 0x85ebca6b;
  x = (x ^ (x >> 13)) * 0xc2b2ae35;
  return x ^ (x >> 16);
}

// Turns float32 bits into those of the block's type.
static void narrow(float_block *block) {
  uint32_t *bits = block->bits;
  if (block->dtype == WP_BFLOAT16) {
    for (int i = 0; i < BLOCK; i++) bits[i] = wp_float_to_bfloat16(wp_float_from_bits(bits[i]));
  } else if (wp_dtypes[block->dtype].float_bytes == 2) {
    for (int i = 0; i < BLOCK; i++) bits[i] = wp_float_to_float16(wp_float_from_bits(bits[i]));
  }
}

static void make_random(float_block *block) {
  float low = block->low, high = block->high;
  for (int i = 0; i < BLOCK; i++) {
    float share = (float)(int32_t)(block->noise[i] >> 8) * 0x1p-24F;
    float value = low * (1 - share) + high * share;
    uint32_t raised = wp_select_bits(value < low, wp_float_bits(low), wp_float_bits(value));
    block->bits[i] = wp_select_bits(value > high, wp_float_bits(high), raised);
  }
  narrow(block);
}

// Multiples of one power of two add up without rounding.
static void make_gradient(float_block *block) {
  if (block->low == block->high) {
    make_random(block);
    return;
  }
  const double step = ldexp(1, ilogb(((double)block->high - block->low) / GRADIENT_STEPS));
  const double first = ceil(block->low / step);
  const uint32_t choices = (uint32_t)(floor(block->high / step) - first) + 1;
  for (int i = 0; i < BLOCK; i++) {
    const int32_t chosen = (int32_t)((block->noise[i] >> 8) * choices >> 24);
    block->bits[i] = wp_float_bits((float)((first + chosen) * step));
  }
  narrow(block);
}

static void make_ties(float_block *block) {
  for (int i = 0; i < BLOCK; i++) block->bits[i] = wp_float_bits((float)(int32_t)(block->noise[i] >> 30) - 2);
  narrow(block);
}

static void make_nan_mix(float_block *block) {
  make_random(block);
  for (int i = 0; i < BLOCK; i++) {
    uint32_t noise = block->noise[i];
    uint32_t infinite = (noise << 8 & block->sign) | block->infinity;
    uint32_t nan = infinite | (noise >> 8 & (block->sign - 1)) | 1;
    uint32_t special = wp_select_bits((noise & 15) < 2, nan, infinite);
    block->bits[i] = wp_select_bits((noise & 15) < 3, special, block->bits[i]);
  }
}

static void make_all_neg_inf(float_block *block) {
  for (int i = 0; i < BLOCK; i++) block->bits[i] = block->sign | block->infinity;
}

static void make_neg_inf_mix(float_block *block) {
  make_random(block);
  for (int i = 0; i < BLOCK; i++) {
    block->bits[i] = wp_select_bits(block->noise[i] & 15, block->sign | block->infinity, block->bits[i]);
  }
}

static void make_signed_zeros(float_block *block) {
  for (int i = 0; i < BLOCK; i++) block->bits[i] = block->noise[i] & block->sign;
}

// Steps through the type's values from +0, and starts again after the greatest finite one.
static void make_ascending(float_block *block) {
  uint32_t start = (uint32_t)(block->first % block->infinity);
  for (int i = 0; i < BLOCK; i++) {
    uint32_t bits = start + (uint32_t)i;
    block->bits[i] = wp_select_bits(bits < block->infinity, bits, bits - block->infinity);
  }
}

static void make_descending(float_block *block) {
  make_ascending(block);
  for (int i = 0; i < BLOCK; i++) block->bits[i] |= block->sign;
}

static void make_any_bits(float_block *block) { memcpy(block->bits, block->noise, sizeof block->bits); }

typedef struct {
  const char *name;
  void (*make)(float_block *block);
} fill_pattern;

enum { RANDOM };

static const fill_pattern patterns[] = {
    [RANDOM] = {"random", make_random},   // uniform over the range
    {"ties", make_ties},                  // -2, -1, 0 and 1
    {"nan_mix", make_nan_mix},            // 1 in 8 is a NaN of any sign and payload, 1 in 16 an infinity
    {"all_neg_inf", make_all_neg_inf},    // no value beats a maximum's starting point
    {"neg_inf_mix", make_neg_inf_mix},    // 15 in 16 are -inf
    {"signed_zeros", make_signed_zeros},  // +0 and -0
    {"ascending", make_ascending},        // a window's last tap wins
    {"descending", make_descending},      // its first tap wins
    {"any_bits", make_any_bits},          // every encoding, subnormals included
};

const wp_names wp_fill_patterns = {patterns, sizeof patterns[0], WP_COUNT(patterns)};

static void fill_floats(const fill_task *fill, int64_t offset, int64_t bytes) {
  const wp_dtype_info *dtype = &wp_dtypes[fill->dtype];
  void (*make)(float_block * block) =
      fill->fill.is_gradient ? make_gradient : patterns[fill->fill.pattern].make;
  int64_t block_bytes = BLOCK * dtype->float_bytes;
  float_block block = {.low = (float)fill->fill.low,
                       .high = (float)fill->fill.high,
                       .dtype = fill->dtype,
                       .sign = 1U << (8 * dtype->float_bytes - 1),
                       .infinity = dtype->infinity};
  for (int64_t end = offset + bytes; offset < end; offset += block_bytes) {
    block.first = offset / dtype->float_bytes;
    uint64_t key = mix64(fill->key, block.first);
    for (uint32_t i = 0; i < BLOCK; i++) block.noise[i] = mix32((uint32_t)key + i) ^ (uint32_t)(key >> 32);
    make(&block);
    uint16_t halves[BLOCK];
    const void *made = block.bits;
    if (dtype->float_bytes == 2) {
      for (int i = 0; i < BLOCK; i++) halves[i] = (uint16_t)block.bits[i];
      made = halves;
    }
    memcpy(fill->data + offset, made, (size_t)wp_min(block_bytes, end - offset));
  }
}

static inline void fill_integers(const fill_task *fill, int64_t offset, int64_t bytes, int width) {
  int64_t low = (int64_t)fill->fill.low;
  // Integers may serve as divisors, so only a stated range yields 0.
  bool skips_zero = !fill->fill.has_range && low < 0;
  uint64_t choices = (uint64_t)((int64_t)fill->fill.high - low + (skips_zero ? 0 : 1));
  for (int64_t i = offset / width; i < (offset + bytes) / width; i++) {
    int64_t value = low + (int64_t)((unsigned __int128)mix64(fill->key, i) * choices >> 64);
    value += skips_zero & (value >= 0);  // without a branch, which would be mispredicted
    memcpy(fill->data + i * width, &value, (size_t)width);
  }
}

static inline void fill_indices(const fill_task *fill, int64_t offset, int64_t bytes, int width) {
  const wp_plan *plan = fill->fill.indices_of;
  for (int64_t first = offset / width, end = (offset + bytes) / width; first < end; first += BLOCK) {
    const int64_t count = wp_min(BLOCK, end - first);
    uint64_t picks[BLOCK];
    for (int64_t i = 0; i < count; i++) picks[i] = mix64(fill->key, first + i);
    plan->op->pick_indices(plan, (wp_range){first, count}, picks);
    for (int64_t i = 0; i < count; i++) memcpy(fill->data + (first + i) * width, &picks[i], (size_t)width);
  }
}

static void fill_chunk(wp_task *task, int64_t offset, int64_t bytes) {
  const fill_task *fill = (const fill_task *)task;
  const wp_dtype_info *dtype = &wp_dtypes[fill->dtype];
  // Constant widths turn the copy of each integer into one store.
  if (dtype->float_bytes) {
    fill_floats(fill, offset, bytes);
  } else if (fill->fill.indices_of && dtype->bytes == 4) {
    fill_indices(fill, offset, bytes, 4);
  } else if (fill->fill.indices_of) {
    fill_indices(fill, offset, bytes, 8);
  } else if (dtype->bytes == 1) {
    fill_integers(fill, offset, bytes, 1);
  } else if (dtype->bytes == 2) {
    fill_integers(fill, offset, bytes, 2);
  } else if (dtype->bytes == 4) {
    fill_integers(fill, offset, bytes, 4);
  } else {
    fill_integers(fill, offset, bytes, 8);
  }
}

static bool check_range(const wp_fill *fill, wp_dtype dtype, wp_error *error) {
  const wp_value_limits *limit = &wp_dtype_limits[dtype];
  bool integral = !wp_dtypes[dtype].float_bytes;
  bool ordered = limit->least <= fill->low && fill->low <= fill->high && fill->high <= limit->most;
  bool whole = fill->low == trunc(fill->low) && fill->high == trunc(fill->high);
  if (ordered && (whole || !integral)) return true;
  return wp_fail(error, WP_INVALID_ARGUMENT,
                 "range is [%.16g, %.16g]; for %s it must be two %s from %.16g to %.16g, the lower first",
                 fill->low, fill->high, wp_dtypes[dtype].name, integral ? "integers" : "numbers",
                 limit->least, limit->most);
}

bool wp_fill_check(const wp_fill *fill, wp_dtype dtype, wp_error *error) {
  if (fill->pattern == RANDOM) return !fill->has_range || check_range(fill, dtype, error);
  const char *name = patterns[fill->pattern].name;
  if (fill->has_range) {
    return wp_fail(error, WP_INVALID_ARGUMENT, "range is given with fill \"%s\"; only \"random\" takes one",
                   name);
  }
  if (!wp_dtypes[dtype].float_bytes) {
    return wp_fail(error, WP_INVALID_ARGUMENT, "fill is \"%s\", which needs a floating-point dtype, not %s",
                   name, wp_dtypes[dtype].name);
  }
  return true;
}

void wp_fill_suit(wp_fill *fill, const wp_plan *plan, int input) {
  if (fill->pattern != RANDOM || !plan->op->takes_gradient) return;
  if (input == 0) fill->is_gradient = true;
  if (input > 0 && input == plan->op->indices_input && !fill->has_range) fill->indices_of = plan;
}

wp_task *wp_fill_start(const wp_fill *fill, const wp_tensor_type *type, void *data) {
  fill_task *task = malloc(sizeof *task);
  if (!task) return NULL;
  *task = (fill_task){.fill = *fill, .dtype = type->dtype, .key = mix64(fill->seed, 0), .data = data};
  if (!fill->has_range) {
    task->fill.low = fill->is_gradient ? -GRADIENT_STEPS / 2.0 : wp_dtype_limits[type->dtype].low;
    task->fill.high = fill->is_gradient ? GRADIENT_STEPS / 2.0 : wp_dtype_limits[type->dtype].high;
  }
  return wp_chunks_start(&task->chunks, wp_tensor_bytes(type), fill_chunk);
}
