// Vector instructions that work on the UB keep the operand rules.
#include "emulator/device/checks/checks.h"

bool wp_check_vector_operands(wp_monitor *monitor, const wp_vector_instruction *instruction,
                              const wp_ub_buffer *const buffers[WP_OPERAND_ROLES]) {
  wp_operand_verdict verdict;
  if (wp_operands_check(instruction, monitor->device.ub_bytes, &verdict)) return true;
  const wp_ub_buffer *buffer = buffers[verdict.operand];
  const int64_t address = buffer ? instruction->operands[verdict.operand].offset - buffer->offset : 0;
  wp_monitor_fault(monitor, "operands", buffer ? buffer->name : "the UB", address, "%s", verdict.message);
  wp_error_add_text(&monitor->fault, "rule", verdict.rule);
  return false;
}
