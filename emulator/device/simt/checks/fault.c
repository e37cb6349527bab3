// How a fault begins, and those of a thread's arithmetic.
#include "emulator/device/simt/checks/checks.h"

// "3", or "(3, 1, 0)" where there is more than one axis.
static void append_place(wp_error *fault, const char *what, int64_t number, int64_t x, int64_t y, int64_t z) {
  if (y * z == 1) {
    wp_error_append(fault, "%s %ld", what, number);
  } else {
    wp_error_append(fault, "%s (%ld, %ld, %ld)", what, number % x, number / x % y, number / x / y);
  }
}

wp_error *wp_fault_thread(wp_batch *batch, const wp_instruction *instruction, int lane, const char *check) {
  const wp_source_line *line = &wp_code_of(batch)->lines[instruction->line];
  const char *file = wp_bytecode_text(wp_code_of(batch), line->file);
  const int64_t *grid = batch->launch->request.grid;
  const wp_block *block = wp_block_of(batch, lane);
  const int thread = lane - wp_first_lane_of(block);
  wp_error *fault = &batch->fault;
  batch->state = WP_BATCH_FAULTED;
  batch->faulty_block = block->number;
  wp_error_set(fault, WP_DEVICE_FAULT, "%s at %s:%u: ", check, wp_short_path(file), line->line);
  append_place(fault, "block", block->number, grid[0], grid[1], grid[2]);
  if (block->is_scalar) {
    wp_error_append(fault, "'s scalar code");
  } else {
    append_place(fault, ", thread", thread, block->dims[0], block->dims[1], block->dims[2]);
  }
  wp_error_add_text(fault, "check", check);
  wp_error_add_text(fault, "file", file);
  wp_error_add_number(fault, "line", line->line);
  wp_error_add_number(fault, "core", block->number % batch->launch->request.device.cores);
  wp_error_add_number(fault, "block", block->number);
  wp_error_add_number(fault, "thread", thread);
  return fault;
}

void wp_fault_trap(wp_batch *batch, const wp_instruction *instruction, int lane, wp_trap trap) {
  static const struct {
    const char *check, *deed;
  } traps[WP_TRAP_COUNT] = {
      [WP_TRAP_OVERFLOW] = {"index_wrap",
                            "computes a signed integer that does not fit its type; widen an operand first"},
      [WP_TRAP_ASSERTION] = {"assertion", "fails an assertion"},
      [WP_TRAP_UNREACHABLE] = {"assertion",
                               "reaches code whose behaviour is undefined, such as a missing return"},
      [WP_TRAP_DIVISION] = {"division_by_zero", "divides an integer by zero"},
  };
  wp_error_append(wp_fault_thread(batch, instruction, lane, traps[trap].check), " %s", traps[trap].deed);
}

// division_by_zero, and the one signed division that overflows.
bool wp_check_division(wp_batch *batch, const wp_instruction *instruction) {
  const wp_register_type type = instruction->type;
  const uint64_t minus_one = type == WP_TYPE_LONG ? UINT64_MAX : UINT32_MAX;
  const uint64_t least = wp_bit(wp_lane_width(type == WP_TYPE_LONG) - 1);
  const bool is_signed = instruction->opcode == WP_OP_SDIV || instruction->opcode == WP_OP_SREM;
  const wp_value divisors = wp_operand_of(batch, instruction, 1);
  if (!divisors.vector && divisors.scalar != 0 && divisors.scalar != minus_one) return true;
  for (wp_lane_walk walk = wp_walk(wp_active(batch), UINT64_MAX); wp_next_lane(&walk);) {
    uint64_t divisor = wp_lane_of(divisors, type, walk.lane);
    if (divisor == 0) {
      wp_fault_trap(batch, instruction, walk.lane, WP_TRAP_DIVISION);
      return false;
    }
    if (is_signed && divisor == minus_one &&
        wp_lane_of(wp_operand_of(batch, instruction, 0), type, walk.lane) == least) {
      wp_error_append(wp_fault_thread(batch, instruction, walk.lane, "index_wrap"),
                      " divides its type's least integer by -1");
      return false;
    }
  }
  return true;
}
