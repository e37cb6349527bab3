// Each loop states one lane's result in plain C, and the compiler vectorises it. Inactive lanes hold
// anything, so no operation may trap or be undefined.
#include "emulator/device/vector/loops.h"

#include "emulator/base/half.h"
#include "emulator/host/floats.h"

#define LANES(type) (WP_REGISTER_BYTES / (int)sizeof(type))
#define LANE(type, reg) (((type *)(reg))[i])
#define EACH_LANE(count) _Pragma("omp simd") for (int i = 0; i < (count); i++)

// `expression` is in terms of the lanes `a` and `b`.
#define BINARY(name, To, From, expression)                                \
  static void name(wp_vreg *result, const wp_vreg *x, const wp_vreg *y) { \
    EACH_LANE(LANES(From)) {                                              \
      const From a = LANE(const From, x);                                 \
      const From b = LANE(const From, y);                                 \
      LANE(To, result) = (To)(expression);                                \
    }                                                                     \
  }

#define COMPARE(name, Bits, From, condition) BINARY(name, Bits, From, (condition) ? -1 : 0)

#define CAST(name, To, From, expression)                           \
  static void name(wp_vreg *result, const void *values) {          \
    EACH_LANE(LANES(To) < LANES(From) ? LANES(To) : LANES(From)) { \
      const From a = LANE(const From, values);                     \
      LANE(To, result) = (To)(expression);                         \
    }                                                              \
  }

// Integers wrap.
#define INTEGER_LOOPS(bits)                                                                   \
  BINARY(add_##bits, uint##bits##_t, uint##bits##_t, a + b)                                   \
  BINARY(subtract_##bits, uint##bits##_t, uint##bits##_t, a - b)                              \
  BINARY(multiply_##bits, uint##bits##_t, uint##bits##_t, 1U * a * b)                         \
  BINARY(min_##bits, int##bits##_t, int##bits##_t, a < b ? a : b)                             \
  BINARY(max_##bits, int##bits##_t, int##bits##_t, a > b ? a : b)                             \
  COMPARE(equal_##bits, int##bits##_t, int##bits##_t, a == b)                                 \
  COMPARE(not_equal_##bits, int##bits##_t, int##bits##_t, a != b)                             \
  COMPARE(greater_##bits, int##bits##_t, int##bits##_t, a > b)                                \
  static void ramp_##bits(wp_vreg *result, int64_t first) {                                   \
    EACH_LANE(LANES(int##bits##_t)) LANE(uint##bits##_t, result) = (uint##bits##_t)first + i; \
  }                                                                                           \
  static void add_scalar_##bits(wp_vreg *result, const wp_vreg *a, int64_t b) {               \
    EACH_LANE(LANES(int##bits##_t))                                                           \
    LANE(uint##bits##_t, result) = LANE(const uint##bits##_t, a) + (uint##bits##_t)b;         \
  }

INTEGER_LOOPS(8)
INTEGER_LOOPS(16)
INTEGER_LOOPS(32)
INTEGER_LOOPS(64)

// Quotients truncate, which floating point does exactly at these widths. A divisor of 0 counts as 1.
WP_INLINE int32_t quotient_16(int32_t a, int32_t b) { return (int32_t)((float)a / (float)(b ? b : 1)); }

WP_INLINE uint32_t quotient_32(int32_t a, int32_t b) {
  uint32_t quotient = (uint32_t)(int32_t)((double)a / (double)(b == 0 || b == -1 ? 1 : b));
  return b == -1 ? -quotient : quotient;
}

BINARY(divide_16, uint16_t, int16_t, quotient_16(a, b))
BINARY(divide_32, uint32_t, int32_t, quotient_32(a, b))
BINARY(divide_64, uint64_t, int64_t, b == -1 ? -(uint64_t)a : (uint64_t)(a / (b ? b : 1)))
BINARY(multiply_high_32, uint32_t, uint32_t, ((uint64_t)a * b) >> 32)
BINARY(shift_right_32, uint32_t, uint32_t, a >> (b & 31))

// A 16-bit float orders as its magnitude with its sign, and is a NaN if that exceeds infinity's.
WP_INLINE int16_t order_of(int16_t bits) { return (int16_t)(bits < 0 ? -(bits & INT16_MAX) : bits); }
WP_INLINE int is_nan(int16_t bits, int16_t infinity) { return (int16_t)(bits & INT16_MAX) > infinity; }

// Truths are joined bitwise, since a branch would keep the loop from being vectorised.
WP_INLINE int is_equal(int16_t a, int16_t b, int16_t infinity) {
  return (order_of(a) == order_of(b)) & (is_nan(a, infinity) ^ 1);
}

WP_INLINE int is_greater(int16_t a, int16_t b, int16_t infinity) {
  return (order_of(a) > order_of(b)) & ((is_nan(a, infinity) | is_nan(b, infinity)) ^ 1);
}

#define HALF_LOOPS(type, infinity)                                       \
  COMPARE(equal_##type, int16_t, int16_t, is_equal(a, b, infinity))      \
  COMPARE(not_equal_##type, int16_t, int16_t, !is_equal(a, b, infinity)) \
  COMPARE(greater_##type, int16_t, int16_t, is_greater(a, b, infinity))  \
  BINARY(max_keeping_##type, int16_t, int16_t, (is_greater(b, a, infinity) | is_nan(b, infinity)) ? b : a)

HALF_LOOPS(float16, 0x7c00)
HALF_LOOPS(bfloat16, 0x7f80)

COMPARE(equal_float32, int32_t, float, a == b)
COMPARE(not_equal_float32, int32_t, float, a != b)
COMPARE(greater_float32, int32_t, float, a > b)
BINARY(max_keeping_float32, float, float, ((b > a) | (isnan(b) != 0)) ? b : a)

BINARY(and_bits, uint32_t, uint32_t, (a & b))
BINARY(or_bits, uint32_t, uint32_t, a | b)

CAST(int8_to_int16, int16_t, int8_t, a)
CAST(int8_to_int32, int32_t, int8_t, a)
CAST(int8_to_int64, int64_t, int8_t, a)
CAST(uint8_to_int16, int16_t, uint8_t, a)
CAST(int16_to_uint8, uint8_t, int16_t, a)
CAST(int16_to_float16, uint16_t, int16_t, wp_float_to_float16(a))
CAST(float16_to_int8, uint8_t, uint16_t, (int32_t)wp_float16_to_float((a & 0x7c00) == 0x7c00 ? 0 : a))
CAST(int16_to_int32, int32_t, int16_t, a)
CAST(int16_to_int64, int64_t, int16_t, a)
CAST(int32_to_int64, int64_t, int32_t, a)
CAST(int32_to_uint16, uint16_t, int32_t, a)
CAST(int64_to_int32, uint32_t, int64_t, a)
CAST(bfloat16_to_float32, float, uint16_t, wp_bfloat16_to_float(a))
CAST(float32_to_bfloat16, uint16_t, float, wp_float_to_bfloat16(a))

// A NaN that was widened gets its very bits back.
WP_INLINE uint16_t narrowed_to_bfloat16(uint32_t bits) {
  return (uint16_t)wp_select_bits((bits & 0xffff) == 0, bits >> 16,
                                  wp_float_to_bfloat16(wp_float_from_bits(bits)));
}

WP_INLINE uint16_t narrowed_to_float16(uint32_t bits) {
  const bool was_widened =
      (bits & 0x7f801fff) == 0x7f800000;  // a NaN or infinity, with no bits that a half lacks
  const uint32_t own_bits = (bits >> 16 & 0x8000) | (bits >> 13 & 0x7fff);
  return (uint16_t)wp_select_bits(was_widened, own_bits, wp_float_to_float16(wp_float_from_bits(bits)));
}

CAST(back_to_bfloat16, uint16_t, uint32_t, narrowed_to_bfloat16(a))
CAST(back_to_float16, uint16_t, uint32_t, narrowed_to_float16(a))
CAST(from_float16, float, uint16_t, wp_float16_to_float(a))

static void float16_to_float32(wp_vreg *result, const void *values) {
  for (int lane = 0; lane < LANES(float); lane += WP_LANES)
    wp_store((float *)result + lane, (wp_words)wp_load_values(WP_FLOAT16, (const uint16_t *)values + lane));
}

static void float32_to_float16(wp_vreg *result, const void *values) {
  for (int lane = 0; lane < LANES(float); lane += WP_LANES)
    wp_store_halves((uint16_t *)result + lane,
                    wp_to_float16((wp_floats)wp_load((const float *)values + lane)), WP_LANES);
}

// These share their arithmetic with the fused routines, and so their every bit.
#define FLOAT_LOOP(name, op, dtype)                                                             \
  static void name(wp_vreg *result, const wp_vreg *a, const wp_vreg *b) {                       \
    for (int at = 0; at < WP_REGISTER_BYTES; at += WP_VECTOR_BYTES)                             \
      wp_store(result->bytes + at, wp_combine_values(op, dtype, a->bytes + at, b->bytes + at)); \
  }

FLOAT_LOOP(add_float32, WP_ADD, WP_FLOAT32)
FLOAT_LOOP(add_float16, WP_ADD, WP_FLOAT16)
FLOAT_LOOP(add_bfloat16, WP_ADD, WP_BFLOAT16)
FLOAT_LOOP(max_float32, WP_MAXIMUM, WP_FLOAT32)
FLOAT_LOOP(max_float16, WP_MAXIMUM, WP_FLOAT16)
FLOAT_LOOP(max_bfloat16, WP_MAXIMUM, WP_BFLOAT16)
FLOAT_LOOP(divide_float32, WP_DIV, WP_FLOAT32)
FLOAT_LOOP(divide_complex32, WP_DIV, WP_COMPLEX32)
FLOAT_LOOP(divide_complex64, WP_DIV, WP_COMPLEX64)

static void fill(wp_vreg *result, uint64_t bits) { EACH_LANE(LANES(uint64_t)) LANE(uint64_t, result) = bits; }

static void load(wp_vreg *result, const char *from) {
  for (int at = 0; at < WP_REGISTER_BYTES; at += WP_VECTOR_BYTES)
    wp_store(result->bytes + at, wp_load(from + at));
}

static void select_bits(wp_vreg *result, const wp_vreg *flags, const wp_vreg *chosen, const wp_vreg *other) {
  EACH_LANE(LANES(uint32_t)) {
    const uint32_t flag = LANE(const uint32_t, flags);
    LANE(uint32_t, result) = (LANE(const uint32_t, chosen) & flag) | (LANE(const uint32_t, other) & ~flag);
  }
}

#define GATHER_LOOPS(bits, Word)                                                                      \
  static void gather_##bits(wp_vreg *result, const char *values, const wp_vreg *offsets, int count) { \
    _Pragma("GCC unroll 8") for (int i = 0; i < count; i++)                                           \
        memcpy(&LANE(Word, result), values + LANE(const Word, offsets) * sizeof(Word), sizeof(Word)); \
  }                                                                                                   \
  static uint32_t survey_##bits(wp_vreg *distances, const wp_vreg *offsets, int count) {              \
    const Word first = *(const Word *)offsets;                                                        \
    Word largest = 0;                                                                                 \
    _Pragma("omp simd reduction(max : largest)") for (Word i = 0; i < (Word)LANES(Word); i++) {       \
      const Word stated = LANE(const Word, offsets);                                                  \
      const Word offset = i < (Word)count ? stated : first;                                           \
      LANE(Word, distances) = (Word)(offset - first);                                                 \
      largest = offset > largest ? offset : largest;                                                  \
    }                                                                                                 \
    return largest;                                                                                   \
  }

GATHER_LOOPS(16, uint16_t)
GATHER_LOOPS(32, uint32_t)

static const uint16_t lane_weights[16] = {1,   2,   4,    8,    16,   32,   64,    128,
                                          256, 512, 1024, 2048, 4096, 8192, 16384, 32768};

// A square is transposed by interleaving its halves, once for each bit of a row's number.
#define REPEAT_LOOPS(bits, Word, Signed, infinity)                                                    \
  static wp_lane_bits pack_##bits(const wp_vreg *flags) {                                             \
    typedef Signed some __attribute__((vector_size(WP_LANES * sizeof(Word))));                        \
    wp_lane_bits packed = {0};                                                                        \
    WP_UNROLL for (int lane = 0; lane < LANES(Word); lane += WP_LANES) {                              \
      some truths;                                                                                    \
      memcpy(&truths, (const Word *)flags + lane, sizeof truths);                                     \
      packed.words[lane / 64] |= (uint64_t)wp_sign_bits(__builtin_convertvector(truths, wp_ints))     \
                                 << lane % 64;                                                        \
    }                                                                                                 \
    return packed;                                                                                    \
  }                                                                                                   \
  static void select_##bits(wp_vreg *result, const char *flags, const wp_vreg *a, const wp_vreg *b) { \
    for (int first = 0; first < LANES(Word); first += 16) {                                           \
      uint16_t truths;                                                                                \
      memcpy(&truths, flags + first / 8, sizeof truths);                                              \
      EACH_LANE(16) {                                                                                 \
        const Word chosen = ((const Word *)a)[first + i], other = ((const Word *)b)[first + i];       \
        ((Word *)result)[first + i] = (Word)(truths & lane_weights[i]) ? chosen : other;              \
      }                                                                                               \
    }                                                                                                 \
  }                                                                                                   \
  static int first_maximum_##bits(const wp_vreg *floats, int count) {                                 \
    Signed keys[LANES(Word)], greatest = INT##bits##_MIN, first = LANES(Word);                        \
    _Pragma("omp simd reduction(max : greatest)") for (Signed i = 0; i < (Signed)LANES(Word); i++) {  \
      const Signed value = LANE(const Signed, floats), size = value & INT##bits##_MAX;                \
      const Signed order = (Signed)(value < 0 ? -size : size);                                        \
      const Signed key = size > (infinity) ? INT##bits##_MAX : order;                                 \
      keys[i] = i < (Signed)count ? key : INT##bits##_MIN;                                            \
      greatest = keys[i] > greatest ? keys[i] : greatest;                                             \
    }                                                                                                 \
    _Pragma("omp simd reduction(min : first)") for (Signed i = 0; i < (Signed)LANES(Word); i++) {     \
      const Signed place = keys[i] == greatest ? i : (Signed)LANES(Word);                             \
      first = place < first ? place : first;                                                          \
    }                                                                                                 \
    return first;                                                                                     \
  }                                                                                                   \
  static void transpose_##bits(char *ub, const int64_t *to, const int64_t *from) {                    \
    enum { EDGE = WP_BLOCK_BYTES / sizeof(Word), HALF = EDGE * EDGE / 2 };                            \
    Word square[2][EDGE * EDGE];                                                                      \
    for (int row = 0; row < EDGE; row++)                                                              \
      memcpy(&square[0][row * EDGE], ub + from[row] * WP_BLOCK_BYTES, WP_BLOCK_BYTES);                \
    int side = 0;                                                                                     \
    WP_UNROLL for (int moved = 1; moved < EDGE; moved *= 2, side ^= 1) {                              \
      EACH_LANE(HALF) {                                                                               \
        square[!side][2 * i] = square[side][i];                                                       \
        square[!side][2 * i + 1] = square[side][HALF + i];                                            \
      }                                                                                               \
    }                                                                                                 \
    for (int row = 0; row < EDGE; row++)                                                              \
      memcpy(ub + to[row] * WP_BLOCK_BYTES, &square[side][row * EDGE], WP_BLOCK_BYTES);               \
  }

REPEAT_LOOPS(16, uint16_t, int16_t, 0x7c00)
REPEAT_LOOPS(32, uint32_t, int32_t, 0x7f800000)

static bool holds(const wp_vreg *halves, int count, uint16_t bits) {
  typedef int16_t shorts __attribute__((vector_size(WP_VECTOR_BYTES)));
  shorts lanes = (shorts)(2 * wp_lane_numbers() | (2 * wp_lane_numbers() + 1) << 16);  // 0, 1, 2 and so on
  shorts found = {0};
  for (int at = 0; at < WP_REGISTER_BYTES; at += WP_VECTOR_BYTES, lanes += WP_VECTOR_BYTES / 2)
    found |= ((shorts)wp_load(halves->bytes + at) == (int16_t)bits) & (lanes < (int16_t)count);
  return wp_sign_bits((wp_ints)found != 0) != 0;
}

// clang-format off
#define INTEGERS(name) [WP_INT8] = name##_8, [WP_INT16] = name##_16, [WP_INT32] = name##_32, [WP_INT64] = name##_64
#define FLOATS(name) [WP_FLOAT32] = name##_float32, [WP_FLOAT16] = name##_float16, [WP_BFLOAT16] = name##_bfloat16

const wp_vector_loops WP_FOR_HOST(wp_vector_loops) = {
  .binary = {
    [WP_V_ADD] = {INTEGERS(add), FLOATS(add)},
    [WP_V_SUBTRACT] = {INTEGERS(subtract)},
    [WP_V_MULTIPLY] = {INTEGERS(multiply)},
    [WP_V_MULTIPLY_HIGH] = {[WP_INT32] = multiply_high_32},
    [WP_V_SHIFT_RIGHT] = {[WP_INT32] = shift_right_32},
    [WP_V_DIVIDE] = {[WP_INT16] = divide_16, [WP_INT32] = divide_32, [WP_INT64] = divide_64,
                     [WP_FLOAT32] = divide_float32,
                     [WP_COMPLEX32] = divide_complex32, [WP_COMPLEX64] = divide_complex64},
    [WP_V_MIN] = {INTEGERS(min)},
    [WP_V_MAX] = {INTEGERS(max), FLOATS(max)},
    [WP_V_MAX_KEEPING] = {FLOATS(max_keeping)},
    [WP_V_EQUAL] = {INTEGERS(equal), FLOATS(equal)},
    [WP_V_NOT_EQUAL] = {INTEGERS(not_equal), FLOATS(not_equal)},
    [WP_V_GREATER] = {INTEGERS(greater), FLOATS(greater)},
  },
  .and_bits = and_bits,
  .or_bits = or_bits,
  .cast = {
    [WP_INT8] = {[WP_INT16] = int8_to_int16, [WP_INT32] = int8_to_int32, [WP_INT64] = int8_to_int64},
    [WP_UINT8] = {[WP_INT16] = uint8_to_int16},
    [WP_INT16] = {[WP_UINT8] = int16_to_uint8, [WP_INT32] = int16_to_int32, [WP_INT64] = int16_to_int64,
                  [WP_FLOAT16] = int16_to_float16},
    [WP_INT32] = {[WP_UINT16] = int32_to_uint16, [WP_INT64] = int32_to_int64},
    [WP_INT64] = {[WP_INT32] = int64_to_int32},
    [WP_FLOAT32] = {[WP_FLOAT16] = float32_to_float16, [WP_BFLOAT16] = float32_to_bfloat16},
    [WP_FLOAT16] = {[WP_INT8] = float16_to_int8, [WP_FLOAT32] = float16_to_float32},
    [WP_BFLOAT16] = {[WP_FLOAT32] = bfloat16_to_float32},
  },
  .cast_keeping_nans = {
    [WP_FLOAT32] = {[WP_FLOAT16] = back_to_float16, [WP_BFLOAT16] = back_to_bfloat16},
    [WP_FLOAT16] = {[WP_FLOAT32] = from_float16},
  },
  .ramp = {INTEGERS(ramp)},
  .add_scalar = {INTEGERS(add_scalar)},
  .fill = fill,
  .load = load,
  .select = select_bits,
  .gather16 = {gather_16, survey_16},
  .gather32 = {gather_32, survey_32},
  .repeat16 = {pack_16, select_16, first_maximum_16, transpose_16},
  .repeat32 = {pack_32, select_32, first_maximum_32, transpose_32},
  .holds = holds,
};
// clang-format on
