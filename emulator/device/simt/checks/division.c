// division_by_zero, and the one signed division that overflows.
#include "emulator/device/simt/checks/checks.h"

bool wp_check_division(wp_batch *batch, const wp_instruction *instruction) {
  const wp_register_type type = instruction->type;
  const uint64_t minus_one = type == WP_TYPE_LONG ? UINT64_MAX : UINT32_MAX;
  const uint64_t least = wp_bit(wp_lane_width(type == WP_TYPE_LONG) - 1);
  const bool is_signed = instruction->opcode == WP_OP_SDIV || instruction->opcode == WP_OP_SREM;
  const wp_value divisors = wp_read_operand(batch, instruction, 1);
  if (!divisors.vector && divisors.scalar != 0 && divisors.scalar != minus_one) return true;
  for (wp_lane_walk walk = wp_walk(wp_active(batch), UINT64_MAX); wp_next_lane(&walk);) {
    uint64_t divisor = wp_lane_of(divisors, type, walk.lane);
    if (divisor == 0) {
      wp_fault_thread(batch, instruction, walk.lane, "division_by_zero", "divides an integer by zero");
      return false;
    }
    if (is_signed && divisor == minus_one &&
        wp_lane_of(wp_read_operand(batch, instruction, 0), type, walk.lane) == least) {
      wp_fault_thread(batch, instruction, walk.lane, "index_wrap", "divides its type's least integer by -1");
      return false;
    }
  }
  return true;
}
