// The rules for the operands of binary, compare and select instructions. docs/device.md states them.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
  WP_REPEAT_BLOCKS = 8,  // that one repeat covers
  WP_MOST_REPEATS = 255,
  WP_MOST_STRIDE = 255,
  WP_MOST_WIDE_STRIDE = 65535,
};

typedef enum { WP_BINARY, WP_COMPARE, WP_SELECT } wp_instruction_kind;

// How an instruction says which elements it works on.
typedef enum { WP_COUNT_FORM, WP_SCALAR_MASK, WP_MASK_ARRAY, WP_COUNTER_MODE } wp_mask_form;

typedef enum { WP_VECIN, WP_VECOUT, WP_VECCALC, WP_GLOBAL_MEMORY, WP_OTHER_POSITION } wp_position;

// WP_SELECT_MASK is select's bit mask.
typedef enum { WP_DST, WP_SRC0, WP_SRC1, WP_SELECT_MASK, WP_OPERAND_ROLES } wp_operand_role;

extern const char *const wp_operand_names[WP_OPERAND_ROLES];

// Compare's destination and select's mask hold a bit for each element.
static inline bool wp_holds_bits(wp_instruction_kind kind, int role) {
  return role == WP_SELECT_MASK || (role == WP_DST && kind == WP_COMPARE);
}

typedef struct {
  bool given;  // a scalar src1 and a compare into a register have no operand
  wp_position position;
  int64_t element_bytes;
  int64_t offset, bytes;                // of the tensor, in the UB
  int64_t block_stride, repeat_stride;  // in blocks; unused in count form
} wp_vector_operand;

typedef struct {
  wp_instruction_kind kind;
  wp_mask_form form;
  int64_t count;     // elements: in count form, in a scalar mask, or in counter mode
  uint64_t mask[2];  // low word first
  int64_t repeats;
  int select_mode;
  bool accumulates;  // add, sub, mul, max or min on float16, float32 or int32
  wp_vector_operand operands[WP_OPERAND_ROLES];
  bool has_wide_strides;  // a copy, fill, cast or transposition
} wp_vector_instruction;

typedef struct {
  const char *rule;  // NULL if the instruction is legal
  wp_operand_role operand;
  int64_t reach[WP_OPERAND_ROLES];  // bytes from each operand's start
  char message[256];
} wp_operand_verdict;

// Any values are safe to pass.
bool wp_operands_check(const wp_vector_instruction *instruction, int64_t ub_bytes,
                       wp_operand_verdict *verdict);

// What is doubtful about an instruction though it breaks no rule, or NULL.
const char *wp_operands_warning(const wp_vector_instruction *instruction);
