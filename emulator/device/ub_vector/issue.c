#include "emulator/device/ub_vector/issue.h"

#include "emulator/device/checks/checks.h"

enum { BANK_GROUPS = 16, INSTRUCTION_EFFORT = 150 };

static int64_t element_bytes(const wp_ub_instruction *self, int role) {
  if (wp_holds_bits(self->kind, role)) return 1;
  return self->element_bytes[role] ? self->element_bytes[role] : wp_dtypes[self->work.type].bytes;
}

static wp_direction direction_of(int role) { return role == WP_DST ? WP_WRITES : WP_READS; }

static int64_t active_lanes(const wp_repeats *work) {
  return (work->repeats - 1) * work->lanes + work->last_lanes;
}

// An operand's tensor is the rest of its buffer.
static bool keeps_rules(wp_monitor *monitor, const wp_ub_instruction *self) {
  const wp_repeats *work = &self->work;
  wp_vector_instruction stated = {self->kind,
                                  work->form,
                                  work->form == WP_COUNTER_MODE ? active_lanes(work) : work->lanes,
                                  .repeats = work->repeats,
                                  .select_mode = self->operands[WP_SRC1].buffer ? 2 : 1,
                                  .has_wide_strides = self->has_wide_strides};
  for (int role = 0; role < WP_OPERAND_ROLES; role++) {
    const wp_ub_operand *operand = &self->operands[role];
    const wp_ub_buffer *buffer = operand->buffer;
    if (!buffer) continue;
    if (!wp_check_ub_bounds(monitor, direction_of(role), buffer, operand->at, operand->at)) return false;
    const int64_t offset = buffer->offset + operand->at, bytes = buffer->bytes - operand->at;
    stated.operands[role] = (wp_vector_operand){true,
                                                WP_VECCALC,
                                                element_bytes(self, role),
                                                offset,
                                                bytes,
                                                operand->block_stride,
                                                operand->repeat_stride};
  }
  wp_operand_verdict verdict;
  if (wp_operands_check(&stated, monitor->device.ub_bytes, &verdict)) return true;
  const wp_ub_operand *faulty = &self->operands[verdict.operand];
  wp_monitor_fault(monitor, "operands", faulty->buffer ? faulty->buffer->name : "the UB",
                   faulty->buffer ? faulty->at : 0, "%s", verdict.message);
  wp_error_add_text(&monitor->fault, "rule", verdict.rule);
  return false;
}

// Blocks take the bank groups in turn, and a group serves one block of an operand in each pass.
static int64_t further_passes(const wp_ub_instruction *self, int64_t lanes) {
  int64_t most = 1;
  for (int role = 0; role < WP_OPERAND_ROLES; role++) {
    const int64_t stride = self->operands[role].block_stride;
    if (stride <= 1) continue;
    const int64_t common_factor = wp_min(INT64_C(1) << __builtin_ctzll((uint64_t)stride), BANK_GROUPS);
    const int64_t groups = BANK_GROUPS / common_factor;
    most = wp_max(most, wp_ceil_div(lanes * element_bytes(self, role), groups * WP_BLOCK_BYTES));
  }
  return most - 1;
}

bool wp_ub_begin(wp_monitor *monitor, const char *name, wp_counter kind, int64_t repeats) {
  if (wp_monitor_faulted(monitor)) return false;
  monitor->operation = name;
  monitor->effort += INSTRUCTION_EFFORT;
  wp_count(monitor, WP_UB_VECTOR_INSTRUCTIONS, 1);
  wp_count(monitor, kind, repeats);
  return true;
}

bool wp_ub_admit(wp_monitor *monitor, const wp_ub_instruction *instruction) {
  const wp_repeats *work = &instruction->work;
  if (!keeps_rules(monitor, instruction)) return false;
  if (work->repeats == 0) return true;
  wp_count(monitor, WP_UB_VECTOR_CONFLICTS,
           (work->repeats - 1) * further_passes(instruction, work->lanes) +
               further_passes(instruction, work->last_lanes));
  wp_count(monitor, WP_VECTOR_LANES, work->repeats * wp_vlanes(work->type));
  wp_count(monitor, WP_VECTOR_ACTIVE_LANES, active_lanes(work));
  return true;
}

static bool touch(wp_monitor *monitor, const wp_ub_operand *operand, int role, int64_t at, int64_t bytes) {
  return wp_is_ub_written(monitor, operand->buffer, at, bytes) ||
         wp_check_ub_contents(monitor, direction_of(role), operand->buffer, at, bytes);
}

static bool touch_repeat(wp_monitor *monitor, const wp_ub_operand *operand, int role, int64_t repeat,
                         int64_t bytes) {
  const int64_t run = operand->block_stride == 1 ? bytes : WP_BLOCK_BYTES;
  for (int64_t done = 0; done < bytes; done += run) {
    const int64_t at = wp_block_place(operand, repeat, done / WP_BLOCK_BYTES);
    if (!touch(monitor, operand, role, at, wp_min(run, bytes - done))) return false;
  }
  return true;
}

bool wp_ub_touch_lanes(wp_monitor *monitor, const wp_ub_instruction *self, int role) {
  const wp_repeats *work = &self->work;
  const wp_ub_operand *operand = &self->operands[role];
  const int64_t last = work->repeats - 1;
  if (!operand->buffer || last < 0) return true;
  if (wp_holds_bits(self->kind, role))
    return touch(monitor, operand, role, operand->at,
                 last * wp_vlanes(work->type) / 8 + wp_bit_bytes_in(work, last));
  const int64_t bytes = element_bytes(self, role);
  if (operand->block_stride == 1 && operand->repeat_stride * WP_BLOCK_BYTES == work->lanes * bytes)
    return touch(monitor, operand, role, operand->at, active_lanes(work) * bytes);
  // Mostly, even the gaps between the lanes have been written.
  const int64_t end =
      wp_block_place(operand, last, (work->lanes * bytes - 1) / WP_BLOCK_BYTES) + WP_BLOCK_BYTES;
  if (end <= operand->buffer->bytes &&
      wp_is_ub_written(monitor, operand->buffer, operand->at, end - operand->at))
    return true;
  for (int64_t repeat = 0; repeat <= last; repeat++) {
    if (!touch_repeat(monitor, operand, role, repeat, wp_lanes_in(work, repeat) * bytes)) return false;
  }
  return true;
}

bool wp_ub_issue(const wp_ub_instruction *instruction) {
  wp_monitor *monitor = instruction->work.core->monitor;
  if (!monitor) return true;
  if (!wp_ub_begin(monitor, instruction->name, WP_UB_VECTOR_REPEATS, instruction->work.repeats) ||
      !wp_ub_admit(monitor, instruction) || !monitor->has_data) {
    return false;
  }
  for (int role = WP_OPERAND_ROLES - 1; role >= WP_DST; role--) {
    if (!wp_ub_touch_lanes(monitor, instruction, role)) return false;
  }
  return true;
}
