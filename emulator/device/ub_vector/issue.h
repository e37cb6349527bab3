// What happens to an instruction before it computes: its checks and its counts.
#pragma once

#include "emulator/device/ub_vector/instructions.h"

typedef struct {
  const char *name;
  wp_instruction_kind kind;
  wp_repeats work;
  wp_ub_operand operands[WP_OPERAND_ROLES];
  int64_t element_bytes[WP_OPERAND_ROLES];  // where they are not those of the work's type
  bool has_wide_strides;
} wp_ub_instruction;

static inline int64_t wp_lanes_in(const wp_repeats *work, int64_t repeat) {
  return repeat == work->repeats - 1 ? work->last_lanes : work->lanes;
}

// The bytes that hold a repeat's bits. Counter mode ends with its last lane.
static inline int64_t wp_bit_bytes_in(const wp_repeats *work, int64_t repeat) {
  return wp_ceil_div(work->form == WP_COUNTER_MODE ? wp_lanes_in(work, repeat) : wp_vlanes(work->type), 8);
}

// Bytes from the start of its buffer.
static inline int64_t wp_block_place(const wp_ub_operand *operand, int64_t repeat, int64_t block) {
  return operand->at + (repeat * operand->repeat_stride + block * operand->block_stride) * WP_BLOCK_BYTES;
}

// Counts an instruction, and its repeats in `kind`. False if the core has faulted.
bool wp_ub_begin(wp_monitor *monitor, const char *name, wp_counter kind, int64_t repeats);

// Applies the checks that need no data, and counts lanes and bank conflicts. False after a fault.
bool wp_ub_admit(wp_monitor *monitor, const wp_ub_instruction *instruction);

// Checks that a source's active lanes have been written, or marks those of the destination.
bool wp_ub_touch_lanes(wp_monitor *monitor, const wp_ub_instruction *self, int role);

// All of the above. Returns whether it has data to work on.
bool wp_ub_issue(const wp_ub_instruction *instruction);
