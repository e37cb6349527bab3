// The SIMT machine's instruction set. Every operation is defined for every operand.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// A float is a word. Narrower integers and 16-bit floats are zero-extended words, and a pointer is a long.
typedef enum { WP_TYPE_MASK, WP_TYPE_WORD, WP_TYPE_LONG, WP_TYPE_COUNT } wp_register_type;

typedef enum {
  WP_NUMBER_SIGNED,
  WP_NUMBER_UNSIGNED,
  WP_NUMBER_FLOAT,
  WP_NUMBER_HALF,  // in an atomic of 4 bytes, this and the next are pairs
  WP_NUMBER_BFLOAT16,
  WP_NUMBER_BOOL,
  WP_NUMBER_OPAQUE,  // what a pointer to void or to a class points to
  WP_NUMBER_KIND_COUNT
} wp_number_kind;

// Each row is a name and a signature: the result's type, a colon, and the operands' types. m, w and l are the
// register types, T is the instruction's own (a word or a long), A is its own with masks allowed, and - is
// none.

// Each lane's result depends on that lane's operands alone.
#define WP_LANE_OPCODES(X)                                                                  \
  X(ADD, "T:TT")                                                                            \
  X(SUB, "T:TT")                                                                            \
  X(MUL, "T:TT")                                                                            \
  X(MUL_HIGH, "T:TT") /* unsigned */                                                        \
  X(SDIV, "T:TT")     /* by zero, a quotient is all ones and a remainder is the dividend */ \
  X(UDIV, "T:TT")                                                                           \
  X(SREM, "T:TT")                                                                           \
  X(UREM, "T:TT")                                                                           \
  X(SHL, "T:TT") /* counts are taken modulo the width */                                    \
  X(LSHR, "T:TT")                                                                           \
  X(ASHR, "T:TT")                                                                           \
  X(SMIN, "T:TT")                                                                           \
  X(SMAX, "T:TT")                                                                           \
  X(UMIN, "T:TT")                                                                           \
  X(UMAX, "T:TT")                                                                           \
  X(AND, "A:AA")                                                                            \
  X(OR, "A:AA")                                                                             \
  X(XOR, "A:AA")                                                                            \
  X(LEADING_ZEROS, "T:T")                                                                   \
  X(POPULATION, "T:T")                                                                      \
  X(FADD, "w:ww")                                                                           \
  X(FSUB, "w:ww")                                                                           \
  X(FMUL, "w:ww")                                                                           \
  X(FDIV, "w:ww")                                                                           \
  X(FMA, "w:www")                                                                           \
  X(FMIN, "w:ww") /* these two give the operand that is not a NaN */                        \
  X(FMAX, "w:ww")                                                                           \
  X(FSQRT, "w:w")                                                                           \
  X(FLOOR, "w:w")                                                                           \
  X(CEIL, "w:w")                                                                            \
  X(FTRUNC, "w:w")                                                                          \
  X(RINT, "w:w")                                                                            \
  X(SIGN_EXTEND, "l:w")                                                                     \
  X(ZERO_EXTEND, "l:w")                                                                     \
  X(TRUNCATE, "w:l")                                                                        \
  X(SIGNED_TO_FLOAT, "w:T")                                                                 \
  X(UNSIGNED_TO_FLOAT, "w:T")                                                               \
  X(FLOAT_TO_SIGNED, "T:w") /* these two go toward zero and saturate; a NaN gives 0 */      \
  X(FLOAT_TO_UNSIGNED, "T:w")                                                               \
  X(HALF_TO_FLOAT, "w:w")                                                                   \
  X(FLOAT_TO_HALF, "w:w") /* these two round to nearest even */                             \
  X(FLOAT_TO_BFLOAT16, "w:w")

// Mode 1 negates the result.
#define WP_COMPARE_OPCODES(X)                              \
  X(EQUAL, "m:TT")                                         \
  X(SLESS, "m:TT")                                         \
  X(ULESS, "m:TT")                                         \
  X(FEQUAL, "m:ww") /* these three are false with a NaN */ \
  X(FLESS, "m:ww")                                         \
  X(FLESS_EQUAL, "m:ww")                                   \
  X(FUNORDERED, "m:ww")                                    \
  X(ADD_OVERFLOWS, "m:TT") /* these three are signed */    \
  X(SUB_OVERFLOWS, "m:TT")                                 \
  X(MUL_OVERFLOWS, "m:TT")

#define WP_OTHER_OPCODES(X)                                                                                \
  X(SELECT, "A:mAA")                                                                                       \
  X(MATH, "w:ww")     /* mode: wp_math_function; a function of one argument ignores the second */          \
  X(COORDINATE, "w:") /* mode: wp_coordinate * 3 + the axis */                                             \
  X(ARGUMENT, "l:")   /* mode: the parameter. A number's bits are zero-extended. */                        \
  X(TILING_KEY, "l:")                                                                                      \
  X(BALLOT, "w:m")      /* of the active lanes */                                                          \
  X(SHUFFLE, "w:www")   /* a value, a lane or distance, and a width; mode: wp_shuffle */                   \
  X(REDUCE, "w:w")      /* mode: wp_combine's add, min or max */                                           \
  X(LOAD, "T:l")        /* mode: wp_load_mode */                                                           \
  X(STORE, "-:lT")      /* mode 1 is volatile */                                                           \
  X(ATOMIC, "T:lTT")    /* an address, a value, and for a swap the expected one; mode: wp_combine. */      \
                        /* Its result is WP_NO_REGISTER if nothing uses it. */                             \
  X(FENCE, "-:")        /* mode 0 is for the block, and 1 for the device */                                \
  X(UB_ALLOCATE, "l:w") /* the next bytes of the block's UB, rounded up to 32, as a buffer of their own */ \
  X(UB_RELEASE, "-:")   /* frees all of those */                                                           \
  X(TRAP_IF, "-:m")     /* mode: wp_trap */

// All have one edge, but for RETURN with none and BRANCH with two.
#define WP_TERMINATOR_OPCODES(X)                                                                 \
  X(JUMP, "-:")                                                                                  \
  X(BRANCH, "-:m")                                                                               \
  X(RETURN, "-:")                                                                                \
  X(BARRIER, "-:")                                                                               \
  X(SYNC_ALL, "-:")                                                                              \
  X(FORK, "-:www") /* starts x * y * z threads, up to wp_fork_bound. They see only constants, */ \
                   /* and what its edge's moves copy from the scalar code to all of them. */     \
  X(JOIN, "-:")    /* waits for those threads, and goes on as scalar code */

#define WP_OPCODES(X) WP_LANE_OPCODES(X) WP_COMPARE_OPCODES(X) WP_OTHER_OPCODES(X) WP_TERMINATOR_OPCODES(X)

#define WP_OPCODE_NAME(name, signature) WP_OP_##name,
typedef enum { WP_OPCODES(WP_OPCODE_NAME) WP_OPCODE_COUNT } wp_opcode;
#undef WP_OPCODE_NAME

typedef struct {
  const char *name, *signature;
} wp_opcode_info;

extern const wp_opcode_info wp_opcodes[WP_OPCODE_COUNT];

static inline bool wp_is_terminator(wp_opcode opcode) { return opcode >= WP_OP_JUMP; }

static inline int wp_edge_count(wp_opcode terminator) {
  if (terminator == WP_OP_RETURN) return 0;
  return terminator == WP_OP_BRANCH ? 2 : 1;
}

// Only the last two mean anything in scalar code.
typedef enum {
  WP_THREAD_INDEX,
  WP_BLOCK_DIM,
  WP_BLOCK_INDEX,
  WP_GRID_DIM,
  WP_COORDINATE_COUNT
} wp_coordinate;

typedef enum {
  WP_SHUFFLE_INDEX,
  WP_SHUFFLE_UP,
  WP_SHUFFLE_DOWN,
  WP_SHUFFLE_XOR,
  WP_SHUFFLE_COUNT
} wp_shuffle;

typedef enum {
  WP_COMBINE_ADD,
  WP_COMBINE_MIN,
  WP_COMBINE_MAX,
  WP_COMBINE_SUB,
  WP_COMBINE_AND,
  WP_COMBINE_OR,
  WP_COMBINE_XOR,
  WP_COMBINE_INCREMENT,
  WP_COMBINE_DECREMENT,
  WP_COMBINE_EXCHANGE,
  WP_COMBINE_SWAP,  // if the bits are those expected
  WP_COMBINE_COUNT
} wp_combine;

typedef enum {
  WP_LOAD_PLAIN,
  WP_LOAD_VOLATILE,
  WP_LOAD_PADDED,  // copies a piece of a struct, of which only the first byte is sure to have a value
  WP_LOAD_SLICE,   // copies a piece of a struct that may be all padding
  WP_LOAD_MODE_COUNT
} wp_load_mode;

typedef enum {
  WP_TRAP_OVERFLOW,
  WP_TRAP_ASSERTION,
  WP_TRAP_UNREACHABLE,
  WP_TRAP_DIVISION,
  WP_TRAP_COUNT
} wp_trap;

// C's float functions of these names.
// clang-format off
#define WP_UNARY_MATH(X)                                                                           \
  X(expf) X(exp2f) X(exp10f) X(expm1f) X(logf) X(log2f) X(log10f) X(log1pf) X(cbrtf) X(roundf)     \
  X(erff) X(erfcf) X(tgammaf) X(sinf) X(cosf) X(tanf) X(asinf) X(acosf) X(atanf) X(sinhf) X(coshf) \
  X(tanhf) X(asinhf) X(acoshf) X(atanhf) X(logbf)
// clang-format on
#define WP_BINARY_MATH(X) X(powf) X(fmodf) X(remainderf) X(atan2f) X(hypotf) X(nextafterf)

#define WP_MATH_NAME(name) WP_MATH_##name,
typedef enum { WP_UNARY_MATH(WP_MATH_NAME) WP_BINARY_MATH(WP_MATH_NAME) WP_MATH_COUNT } wp_math_function;
#undef WP_MATH_NAME
