#include <stdarg.h>
#include <stdio.h>

#include "emulator/device/simt/checks/checks.h"

// "3", or "(3, 1, 0)" where there is more than one axis.
static void append_place(wp_error *fault, const char *what, int64_t number, int64_t x, int64_t y, int64_t z) {
  if (y * z == 1) {
    wp_error_append(fault, "%s %ld", what, number);
  } else {
    wp_error_append(fault, "%s (%ld, %ld, %ld)", what, number % x, number / x % y, number / x / y);
  }
}

static void begin_fault(wp_batch *batch, const wp_instruction *instruction, int lane, const char *check) {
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
}

__attribute__((format(printf, 3, 0))) static void end_fault(wp_error *fault, const char *joint,
                                                            const char *format, va_list arguments) {
  char rest[WP_MESSAGE_BYTES];
  vsnprintf(rest, sizeof rest, format, arguments);
  wp_error_append(fault, "%s%s", joint, rest);
}

void wp_fault_thread(wp_batch *batch, const wp_instruction *instruction, int lane, const char *check,
                     const char *format, ...) {
  begin_fault(batch, instruction, lane, check);
  va_list arguments;
  va_start(arguments, format);
  end_fault(&batch->fault, " ", format, arguments);
  va_end(arguments);
}

static const char *verb_of(const wp_instruction *instruction) {
  if (instruction->opcode == WP_OP_ATOMIC) return "atomically updates";
  return instruction->opcode == WP_OP_LOAD ? "reads" : "writes";
}

void wp_fault_access(wp_batch *batch, const wp_instruction *instruction, int lane, const char *check,
                     const wp_simt_buffer *buffer, int64_t offset, const char *format, ...) {
  wp_error *fault = &batch->fault;
  const int bytes = instruction->bytes;
  begin_fault(batch, instruction, lane, check);
  wp_error_append(fault, " %s ", verb_of(instruction));
  if (buffer->residence == WP_IN_NOTHING) {
    wp_error_append(fault, "%d bytes", bytes);
  } else {
    if (wp_counts_elements(buffer, bytes) && offset % bytes == 0) {
      wp_error_append(fault, "element %ld of %.64s", offset / bytes, buffer->name);
    } else {
      wp_error_append(fault, "%d bytes at byte %ld of %.64s", bytes, offset, buffer->name);
    }
    wp_error_add_text(fault, buffer->residence == WP_IN_GLOBAL ? "argument" : "array", buffer->name);
    wp_error_add_number(fault, "offset", offset);
  }
  va_list arguments;
  va_start(arguments, format);
  end_fault(fault, "", format, arguments);
  va_end(arguments);
}

void wp_fault_trap(wp_batch *batch, const wp_instruction *instruction, int lane) {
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
  wp_fault_thread(batch, instruction, lane, traps[instruction->mode].check, "%s",
                  traps[instruction->mode].deed);
}
