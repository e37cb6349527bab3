#include "emulator/api/operands.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "emulator/chips/chip.h"

const char *const wp_operand_names[WP_OPERAND_ROLES] = {"dst", "src0", "src1", "select_mask"};

__attribute__((format(printf, 4, 5))) static void refuse(wp_operand_verdict *verdict, const char *rule,
                                                         int role, const char *format, ...) {
  if (verdict->rule) return;
  verdict->rule = rule;
  verdict->operand = role;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(verdict->message, sizeof verdict->message, format, arguments);
  va_end(arguments);
}

// Its `count` is of elements in all; in the other forms it states its repeats.
static bool is_counted(const wp_vector_instruction *self) {
  return self->form == WP_COUNT_FORM || self->form == WP_COUNTER_MODE;
}

static void check_fields(const wp_vector_instruction *self, wp_operand_verdict *verdict) {
  const int most_stride = self->has_wide_strides ? WP_MOST_WIDE_STRIDE : WP_MOST_STRIDE;
  if (!is_counted(self) && (self->repeats < 0 || self->repeats > WP_MOST_REPEATS)) {
    refuse(verdict, "range", WP_DST, "repeats is %ld; it must be from 0 to %d", self->repeats,
           WP_MOST_REPEATS);
  }
  if (self->count < 0 || self->count > WP_MAX_TENSOR_BYTES)
    refuse(verdict, "range", WP_DST, "count is %ld; it must be from 0 to 2^56", self->count);
  if (self->select_mode < 0 || self->select_mode > 2)
    refuse(verdict, "range", WP_SELECT_MASK, "select_mode is %d; it must be 0, 1 or 2", self->select_mode);
  for (int role = 0; role < WP_OPERAND_ROLES; role++) {
    const wp_vector_operand *operand = &self->operands[role];
    int64_t bytes = operand->element_bytes;
    if (!operand->given) continue;
    if (bytes != 1 && bytes != 2 && bytes != 4 && bytes != 8) {
      refuse(verdict, "range", role, "%s has elements of %ld bytes; they must have 1, 2, 4 or 8",
             wp_operand_names[role], bytes);
    }
    if (wp_min(operand->block_stride, operand->repeat_stride) < 0 ||
        wp_max(operand->block_stride, operand->repeat_stride) > most_stride) {
      refuse(verdict, "range", role, "%s has strides of %ld and %ld blocks; each must be from 0 to %d",
             wp_operand_names[role], operand->block_stride, operand->repeat_stride, most_stride);
    }
  }
}

static void check_place(const wp_vector_operand *operand, int role, int64_t ub_bytes,
                        wp_operand_verdict *verdict) {
  const char *name = wp_operand_names[role];
  if (operand->position > WP_VECCALC)
    refuse(verdict, "position", role, "%s is not in the UB; it must be in VECIN, VECOUT or VECCALC", name);
  if (operand->offset < 0 || operand->bytes < 0 || wp_add_sat(operand->offset, operand->bytes) > ub_bytes) {
    refuse(verdict, "size", role, "%s has %ld bytes at offset %ld; it must lie within the UB's %ld", name,
           operand->bytes, operand->offset, ub_bytes);
  }
  if (operand->offset % WP_BLOCK_BYTES) {
    refuse(verdict, "alignment", role, "%s is at offset %ld; it must be a multiple of %d", name,
           operand->offset, WP_BLOCK_BYTES);
  }
}

// `whole` repeats of `active` elements each, and then one of `rest`.
typedef struct {
  int64_t per_repeat;  // of the widest operand
  int64_t whole, active, rest;
} extent;

static int bit_length(uint64_t bits) { return bits ? 64 - __builtin_clzll(bits) : 0; }

static extent extent_of(const wp_vector_instruction *self) {
  int64_t widest = 1;
  for (int role = 0; role < WP_OPERAND_ROLES; role++) {
    if (self->operands[role].given && !wp_holds_bits(self->kind, role))
      widest = wp_max(widest, self->operands[role].element_bytes);
  }
  const int64_t lanes = WP_REGISTER_BYTES / widest;
  if (is_counted(self)) return (extent){lanes, self->count / lanes, lanes, self->count % lanes};
  if (self->form == WP_SCALAR_MASK)
    return (extent){lanes, self->repeats, self->kind == WP_SELECT ? self->count : wp_min(self->count, lanes)};
  const bool uses_second_word = lanes > 64 && self->mask[1];
  const int64_t masked = uses_second_word ? 64 + bit_length(self->mask[1]) : bit_length(self->mask[0]);
  return (extent){lanes, self->repeats, wp_min(masked, lanes)};
}

static int64_t reach_of_repeat(const wp_vector_operand *operand, int64_t repeat, int64_t elements) {
  if (repeat < 0 || elements == 0) return 0;
  int64_t per_block = WP_BLOCK_BYTES / operand->element_bytes;
  int64_t blocks = wp_add_sat(wp_mul_sat(repeat, operand->repeat_stride),
                              wp_mul_sat((elements - 1) / per_block, operand->block_stride));
  return wp_add_sat(wp_mul_sat(blocks, WP_BLOCK_BYTES),
                    operand->element_bytes * ((elements - 1) % per_block + 1));
}

static int64_t reach_of_bits(const wp_vector_instruction *self, int role, extent work) {
  int64_t bits = is_counted(self) ? self->count : work.whole * work.per_repeat;
  if (role == WP_SELECT_MASK)
    return wp_ceil_div(self->select_mode == 0 ? wp_min(bits, work.per_repeat) : bits, 8);
  return self->form == WP_COUNT_FORM ? bits / 8 * self->operands[role].element_bytes : wp_ceil_div(bits, 8);
}

static int64_t reach_of(const wp_vector_instruction *self, int role, extent work) {
  const wp_vector_operand *operand = &self->operands[role];
  if (wp_holds_bits(self->kind, role)) return reach_of_bits(self, role, work);
  if (self->form == WP_COUNT_FORM) return self->count * operand->element_bytes;
  return wp_max(reach_of_repeat(operand, work.whole - 1, work.active),
                reach_of_repeat(operand, work.whole, work.rest));
}

static int64_t block_at(const wp_vector_operand *operand, int64_t repeat, int64_t block) {
  return operand->offset / WP_BLOCK_BYTES + repeat * operand->repeat_stride + block * operand->block_stride;
}

// Everything lies within the UB by now. With strides of 0, later repeats only do what the first ones did.
static void check_repeats_overlap(const wp_vector_instruction *self, int role, extent work,
                                  wp_operand_verdict *verdict) {
  const wp_vector_operand *dst = &self->operands[WP_DST];
  const wp_vector_operand *src = &self->operands[role];
  const bool accumulates = self->accumulates && role == WP_SRC1 && dst->offset == src->offset &&
                           (!dst->repeat_stride || !src->repeat_stride);
  // Of each block, 1 + a repeat that wrote it: the first, or the latest where earlier ones may be read.
  int16_t writer[WP_MAX_UB_BYTES / WP_BLOCK_BYTES];
  const int64_t lowest = wp_min(dst->offset, src->offset) / WP_BLOCK_BYTES;
  const int64_t end = wp_max(dst->offset + verdict->reach[WP_DST], src->offset + verdict->reach[role]);
  memset(writer + lowest, 0, (size_t)(wp_ceil_div(end, WP_BLOCK_BYTES) - lowest) * sizeof writer[0]);
  const int64_t repeats = wp_min(work.rest > 0 ? work.whole + 1 : work.whole, WP_COUNT(writer));
  for (int64_t repeat = 0; repeat < repeats && !verdict->rule; repeat++) {
    int64_t elements = wp_min(repeat < work.whole ? work.active : work.rest, work.per_repeat);
    int64_t written = wp_ceil_div(elements * dst->element_bytes, WP_BLOCK_BYTES);
    int64_t read = wp_ceil_div(elements * src->element_bytes, WP_BLOCK_BYTES);
    bool coincide = block_at(dst, repeat, 0) == block_at(src, repeat, 0) &&
                    dst->element_bytes == src->element_bytes &&
                    (read == 1 || dst->block_stride == src->block_stride);
    for (int64_t block = 0; block < written; block++) {
      int16_t *by = &writer[block_at(dst, repeat, block)];
      if (!*by || accumulates) *by = (int16_t)(repeat + 1);
    }
    for (int64_t block = 0; block < read; block++) {
      int64_t by = writer[block_at(src, repeat, block)] - 1;
      if (by == repeat && !coincide) {
        refuse(verdict, "overlap", role,
               "in repeat %ld, %s and dst overlap; they must coincide or be disjoint", repeat,
               wp_operand_names[role]);
      } else if (by >= 0 && by < repeat && !accumulates) {
        refuse(verdict, "overlap", role, "repeat %ld reads from %s what repeat %ld wrote to dst", repeat,
               wp_operand_names[role], by);
      }
    }
  }
}

// The common case: each repeat works in place, on blocks of its own.
static bool is_in_place(const wp_vector_operand *dst, const wp_vector_operand *src, extent work) {
  return dst->offset == src->offset && dst->element_bytes == src->element_bytes &&
         dst->block_stride == src->block_stride && dst->repeat_stride == src->repeat_stride &&
         dst->repeat_stride * WP_BLOCK_BYTES >= reach_of_repeat(dst, 0, work.active);
}

static void check_overlap(const wp_vector_instruction *self, int role, extent work,
                          wp_operand_verdict *verdict) {
  const wp_vector_operand *dst = &self->operands[WP_DST];
  const wp_vector_operand *src = &self->operands[role];
  if (wp_max(src->offset, dst->offset) >=
      wp_min(dst->offset + verdict->reach[WP_DST], src->offset + verdict->reach[role]))
    return;
  if (wp_holds_bits(self->kind, WP_DST) || wp_holds_bits(self->kind, role)) {
    if (wp_holds_bits(self->kind, role) || dst->offset != src->offset)
      refuse(verdict, "overlap", role, "%s and dst overlap, and one of them holds bits",
             wp_operand_names[role]);
    return;
  }
  wp_vector_instruction strided = *self;
  for (int i = 0; i < WP_OPERAND_ROLES && self->form == WP_COUNT_FORM; i++) {
    if (!self->operands[i].given) continue;
    strided.operands[i].block_stride = 1;
    strided.operands[i].repeat_stride = work.per_repeat * self->operands[i].element_bytes / WP_BLOCK_BYTES;
  }
  if (!is_in_place(&strided.operands[WP_DST], &strided.operands[role], work))
    check_repeats_overlap(&strided, role, work, verdict);
}

bool wp_operands_check(const wp_vector_instruction *instruction, int64_t ub_bytes,
                       wp_operand_verdict *verdict) {
  const wp_vector_operand *operands = instruction->operands;
  verdict->rule = NULL;
  for (int role = 0; role < WP_OPERAND_ROLES; role++) verdict->reach[role] = 0;
  check_fields(instruction, verdict);
  if (verdict->rule) return false;
  const extent work = extent_of(instruction);
  for (int role = 0; role < WP_OPERAND_ROLES; role++) {
    if (!operands[role].given) continue;
    verdict->reach[role] = reach_of(instruction, role, work);
    check_place(&operands[role], role, wp_min(ub_bytes, WP_MAX_UB_BYTES), verdict);
    if (verdict->reach[role] > operands[role].bytes) {
      refuse(verdict, role == WP_SELECT_MASK ? "select_mask_length" : "reach", role,
             "%s is reached up to byte %ld, but has %ld", wp_operand_names[role], verdict->reach[role],
             operands[role].bytes);
    }
  }
  int64_t compared = operands[WP_SRC0].given ? instruction->count * operands[WP_SRC0].element_bytes : 0;
  if (instruction->kind == WP_COMPARE && instruction->form == WP_COUNT_FORM && compared % WP_REGISTER_BYTES) {
    refuse(verdict, "compare_count", WP_SRC0,
           "count is %ld, which is %ld bytes; a compare takes a multiple of %d", instruction->count, compared,
           WP_REGISTER_BYTES);
  }
  for (int role = WP_SRC0; role < WP_OPERAND_ROLES && operands[WP_DST].given && !verdict->rule; role++) {
    if (operands[role].given) check_overlap(instruction, role, work, verdict);
  }
  return !verdict->rule;
}

const char *wp_operands_warning(const wp_vector_instruction *instruction) {
  if (instruction->form == WP_COUNTER_MODE && instruction->count > UINT32_MAX)
    return "count is above 2^32 - 1, the most that counter mode holds";
  if ((is_counted(instruction) ? instruction->count : instruction->repeats) == 0)
    return "count or repeats is 0, which does nothing on the 910B but is not guaranteed on the 950";
  return NULL;
}
