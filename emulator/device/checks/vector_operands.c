// Binary, compare and select instructions keep the operand rules.
#include "emulator/device/checks/checks.h"

bool wp_check_vector_operands(wp_tracer *tracer, const wp_vector_instruction *instruction,
                              const wp_ub_buffer buffers[WP_OPERAND_ROLES]) {
  wp_operand_verdict verdict;
  if (wp_operands_check(instruction, tracer->device.ub_bytes, &verdict)) return true;
  const char *buffer = buffers[verdict.operand].name;
  wp_tracer_fault(tracer, "operands", buffer ? buffer : "the UB", verdict.reach[verdict.operand], "%s",
                  verdict.message);
  wp_error_add_text(&tracer->fault, "rule", verdict.rule);
  return false;
}
