// The vector unit's instruction set. Each function executes one instruction, checks the memory that its
// active lanes touch, and counts itself. The result comes first, and may be an operand, except in a cast.
#pragma once

#include "emulator/device/vector/mask.h"

// The scalar unit calls the vector unit, which then runs the instructions that follow. A fault gives `name`.
void wp_vfunction(wp_core *core, const char *name);

// Memory. `at` counts lanes from the buffer's start.

// These two start on a block.
void wp_vload(wp_vmask mask, wp_vreg *result, const wp_ub_buffer *buffer, int64_t at);
void wp_vstore(wp_vmask mask, const wp_ub_buffer *buffer, int64_t at, const wp_vreg *values);

void wp_vload_unaligned(wp_vmask mask, wp_vreg *result, const wp_ub_buffer *buffer, int64_t at);

// The last of a run of neighbouring unaligned stores costs a second store, which flushes its final block.
void wp_vstore_unaligned(wp_vmask mask, const wp_ub_buffer *buffer, int64_t at, const wp_vreg *values,
                         bool is_last);

// One value into every lane.
void wp_vload_broadcast(wp_vmask mask, wp_vreg *result, const wp_ub_buffer *buffer, int64_t at);

// `offsets` count values, and are of an integer type that is as wide as the values: 16 or 32 bits.
void wp_vgather(wp_vmask mask, wp_vreg *result, const wp_ub_buffer *buffer, wp_dtype offset_type,
                const wp_vreg *offsets);

// `offsets` count values, and are int32, or uint16 for 2-byte values. Of lanes with one offset, the last
// stays. It counts as a store.
void wp_vscatter(wp_vmask mask, const wp_ub_buffer *buffer, wp_dtype offset_type, const wp_vreg *offsets,
                 const wp_vreg *values);

// Packs 32-bit offsets into unsigned 16-bit ones, which they must fit, for a gather from `buffer`.
void wp_vnarrow_offsets(wp_vmask mask, wp_vreg *result, const wp_vreg *offsets, const wp_ub_buffer *buffer);

// Lanes of 32 bits whose offsets come from a job's data. Only those that `kept` flags touch memory, or all if
// it is NULL, and no two of a scatter's may share an offset. A profile has no such data: it only counts
// these, so their bank conflicts are counted nowhere.
void wp_vgather_by_data(wp_vmask mask, wp_vreg *result, const wp_ub_buffer *buffer, const wp_vreg *offsets,
                        const wp_vflags *kept);
void wp_vscatter_by_data(wp_vmask mask, const wp_ub_buffer *buffer, const wp_vreg *offsets,
                         const wp_vreg *values, const wp_vflags *kept);

enum { WP_TRANSPOSE_EDGE = 16 };  // a transpose moves squares of this many values a side

// Rows of values in the UB, each starting on a block.
typedef struct {
  const wp_ub_buffer *buffer;
  int64_t at, pitch;  // in values
} wp_ub_matrix;

// A function of its own. `rows` of `from`, at most WP_TRANSPOSE_EDGE, become the first columns of `to`.
void wp_vtranspose(wp_core *core, wp_dtype type, wp_ub_matrix to, wp_ub_matrix from, int64_t rows,
                   int64_t columns);

// Making values

static inline void wp_vfill(wp_vmask mask, wp_vreg *result, int64_t bits) {
  wp_vcount(mask, WP_VECTOR_ARITHMETIC, 1);
  mask.core->loops->fill(result, wp_repeat_bits((uint64_t)bits, mask.bytes));
}

// first, first + 1, and so on.
static inline void wp_vramp(wp_vmask mask, wp_vreg *result, int64_t first) {
  wp_vcount(mask, WP_VECTOR_ARITHMETIC, 1);
  mask.core->loops->ramp[mask.type](result, first);
}

// The first lane into every lane.
void wp_vbroadcast(wp_vmask mask, wp_vreg *result, const wp_vreg *values);

// Converts the lanes of `values` from number `first` on, which is a multiple of the result's lanes.
static inline void wp_vcast(wp_vmask mask, wp_vreg *result, wp_dtype from, const wp_vreg *values, int first) {
  wp_vcount(wp_dtypes[from].bytes > mask.bytes ? wp_vmask_as(mask, from) : mask, WP_VECTOR_CASTS, 1);
  mask.core->loops->cast[from][mask.type](result, values->bytes + first * wp_dtypes[from].bytes);
}

// Arithmetic. Integers wrap at the lane's width.

static inline void wp_vbinary(wp_vmask mask, wp_voperation operation, wp_vreg *result, const wp_vreg *a,
                              const wp_vreg *b) {
  wp_vcount(mask, WP_VECTOR_ARITHMETIC, 1);
  mask.core->loops->binary[operation][mask.type](result, a, b);
}

static inline void wp_vbinary_scalar(wp_vmask mask, wp_voperation operation, wp_vreg *result,
                                     const wp_vreg *a, int64_t bits) {
  wp_vreg b;
  mask.core->loops->fill(&b, wp_repeat_bits((uint64_t)bits, mask.bytes));
  wp_vbinary(mask, operation, result, a, &b);
}

static inline void wp_vadd(wp_vmask mask, wp_vreg *result, const wp_vreg *a, const wp_vreg *b) {
  wp_vbinary(mask, WP_V_ADD, result, a, b);
}

static inline void wp_vadd_scalar(wp_vmask mask, wp_vreg *result, const wp_vreg *a, int64_t b) {
  wp_vcount(mask, WP_VECTOR_ARITHMETIC, 1);
  mask.core->loops->add_scalar[mask.type](result, a, b);
}

static inline void wp_vsubtract(wp_vmask mask, wp_vreg *result, const wp_vreg *a, const wp_vreg *b) {
  wp_vbinary(mask, WP_V_SUBTRACT, result, a, b);
}

static inline void wp_vmultiply(wp_vmask mask, wp_vreg *result, const wp_vreg *a, const wp_vreg *b) {
  wp_vbinary(mask, WP_V_MULTIPLY, result, a, b);
}

static inline void wp_vmultiply_scalar(wp_vmask mask, wp_vreg *result, const wp_vreg *a, int64_t b) {
  wp_vbinary_scalar(mask, WP_V_MULTIPLY, result, a, b);
}

// Integers truncate, and a divisor of 0 gives no meaningful quotient. Floats and complex numbers take the
// chip a sequence of instructions, which this counts.
void wp_vdivide(wp_vmask mask, wp_vreg *result, const wp_vreg *a, const wp_vreg *b);

// A NaN wins, and +0 beats -0.
static inline void wp_vmax(wp_vmask mask, wp_vreg *result, const wp_vreg *a, const wp_vreg *b) {
  wp_vbinary(mask, WP_V_MAX, result, a, b);
}

// Pooling's max, which departs from the chip's so as to equal PyTorch: it keeps the earlier operand's bits
// unless the later one is greater or a NaN.
static inline void wp_vmax_keeping(wp_vmask mask, wp_vreg *result, const wp_vreg *earlier,
                                   const wp_vreg *later) {
  wp_vbinary(mask, WP_V_MAX_KEEPING, result, earlier, later);
}

static inline void wp_vand(wp_vmask mask, wp_vreg *result, const wp_vreg *a, const wp_vreg *b) {
  wp_vcount(mask, WP_VECTOR_ARITHMETIC, 1);
  mask.core->loops->and_bits(result, a, b);
}

// Folds the active lanes into the first, by WP_V_MIN, WP_V_MAX or WP_V_MAX_KEEPING.
void wp_vreduce(wp_vmask mask, wp_voperation operation, wp_vreg *result, const wp_vreg *values);

// Flags

// `relation` is WP_V_EQUAL, WP_V_NOT_EQUAL or WP_V_GREATER. Only the second holds for a NaN.
static inline void wp_vcompare(wp_vmask mask, wp_vflags *result, const wp_vreg *a, wp_voperation relation,
                               const wp_vreg *b) {
  wp_vbinary(mask, relation, &result->bytes, a, b);
}

static inline void wp_vcompare_scalar(wp_vmask mask, wp_vflags *result, const wp_vreg *a,
                                      wp_voperation relation, int64_t bits) {
  wp_vbinary_scalar(mask, relation, &result->bytes, a, bits);
}

static inline void wp_vflags_and(wp_vmask mask, wp_vflags *result, const wp_vflags *a, const wp_vflags *b) {
  wp_vand(mask, &result->bytes, &a->bytes, &b->bytes);
}

static inline void wp_vflags_or(wp_vmask mask, wp_vflags *result, const wp_vflags *a, const wp_vflags *b) {
  wp_vcount(mask, WP_VECTOR_ARITHMETIC, 1);
  mask.core->loops->or_bits(&result->bytes, &a->bytes, &b->bytes);
}

// Spreads flags that were made for lanes of `from` over the mask's wider lanes, in `spare`. Returns the flags
// to use, which for lanes of the same width are the same, with no instruction.
static inline const wp_vflags *wp_vflags_widen(wp_vmask mask, wp_vflags *spare, wp_vmask from,
                                               const wp_vflags *flags) {
  if (from.bytes == mask.bytes) return flags;
  wp_vcount(mask, WP_VECTOR_ARITHMETIC, 1);
  mask.core->loops->cast[wp_integer_type(from.bytes)][wp_integer_type(mask.bytes)](&spare->bytes, flags);
  return spare;
}

static inline void wp_vselect(wp_vmask mask, wp_vreg *result, const wp_vflags *flags, const wp_vreg *chosen,
                              const wp_vreg *other) {
  wp_vcount(mask, WP_VECTOR_ARITHMETIC, 1);
  mask.core->loops->select(result, &flags->bytes, chosen, other);
}
