// The checks of an access, but for races.
#include "emulator/device/simt/checks/checks.h"

// Whether a message should count the buffer in elements as large as the access.
static bool counts_elements(const wp_simt_buffer *buffer, int bytes, int64_t offset) {
  return (buffer->residence != WP_IN_GLOBAL || buffer->element_bytes == bytes) && offset % bytes == 0;
}

static const char *verb_of(const wp_instruction *instruction) {
  if (instruction->opcode == WP_OP_ATOMIC) return "atomically updates";
  return instruction->opcode == WP_OP_LOAD ? "reads" : "writes";
}

static void name_access(wp_error *fault, const wp_instruction *instruction, const wp_simt_buffer *buffer,
                        int64_t offset) {
  const int bytes = instruction->bytes;
  if (counts_elements(buffer, bytes, offset)) {
    wp_error_append(fault, " %s element %ld of %.64s", verb_of(instruction), offset / bytes, buffer->name);
  } else {
    wp_error_append(fault, " %s %d bytes at byte %ld of %.64s", verb_of(instruction), bytes, offset,
                    buffer->name);
  }
  wp_error_add_text(fault, buffer->residence == WP_IN_GLOBAL ? "argument" : "array", buffer->name);
  wp_error_add_number(fault, "offset", offset);
}

wp_error *wp_fault_access(wp_batch *batch, const wp_access *access, int lane, const char *check) {
  wp_error *fault = wp_fault_thread(batch, access->instruction, lane, check);
  name_access(fault, access->instruction, access->buffer, wp_offset_of(access, lane));
  return fault;
}

// global_bounds, ub_bounds and private_bounds. access.c finds the lane that leaves its buffer.
void wp_fault_bounds(wp_batch *batch, const wp_instruction *instruction, int lane,
                     const wp_simt_buffer *buffer, int64_t offset, int64_t buffer_bytes) {
  static const char *const checks[] = {[WP_IN_NOTHING] = "global_bounds",
                                       [WP_IN_GLOBAL] = "global_bounds",
                                       [WP_IN_UB] = "ub_bounds",
                                       [WP_IN_ALLOCATED_UB] = "ub_bounds",
                                       [WP_IN_SCALAR_STACK] = "private_bounds",
                                       [WP_IN_PRIVATE] = "private_bounds"};
  wp_error *fault = wp_fault_thread(batch, instruction, lane, checks[buffer->residence]);
  const int bytes = instruction->bytes;
  if (buffer->residence == WP_IN_NOTHING) {
    wp_error_append(fault, " %s %d bytes through a pointer that is null, or leads to no argument or array",
                    verb_of(instruction), bytes);
    return;
  }
  name_access(fault, instruction, buffer, offset);
  if (counts_elements(buffer, bytes, offset) && buffer_bytes > 0) {
    wp_error_append(fault, ", which has %ld", buffer_bytes / bytes);
  } else {
    wp_error_append(fault, ", which has %ld bytes%s", buffer_bytes,
                    buffer->residence == WP_IN_UB && buffer_bytes == 0 ? "; dynamic_ub_bytes sizes it" : "");
  }
}

// read_only: a store or an atomic reaches an argument that was given as an input.
bool wp_check_writable(wp_batch *batch, const wp_access *access) {
  if (access->buffer->is_writable) return true;
  wp_error_append(wp_fault_access(batch, access, wp_first_lane(access->lanes), "read_only"),
                  ", which is read-only; a kernel may write only to Out and InOut arguments");
  return false;
}

static uint32_t varying_bits(const wp_batch *batch, const wp_access *access) {
  wp_vector *vector = access->vector;
  if (access->is_uniform) return 0;
  if (!vector->known.varying_bits)
    vector->varying_bits = batch->launch->memory_loops->find_varying_bits(vector->words, vector->warps);
  vector->known.varying_bits = true;
  return vector->varying_bits;
}

// alignment: an access does not start on a multiple of its type's alignment.
bool wp_check_alignment(wp_batch *batch, const wp_access *access) {
  const int64_t low_bits = access->instruction->alignment - 1;
  const int64_t start = wp_is_in_ub(access->buffer) ? access->start : 0;
  const bool lanes_agree = !(varying_bits(batch, access) & low_bits);
  for (wp_lane_walk walk = wp_walk(access->lanes, access->warps); wp_next_lane(&walk);) {
    if ((start + wp_offset_of(access, walk.lane)) & low_bits) {
      wp_error_append(wp_fault_access(batch, access, walk.lane, "alignment"),
                      " through a type that needs an address divisible by %ld", low_bits + 1);
      return false;
    }
    if (lanes_agree) break;
  }
  return true;
}

// uninitialized_read and output_unwritten: memory whose cell in the race check's shadow has no writer.
void wp_fault_uninitialized(wp_batch *batch, const wp_access *access, int lane) {
  wp_error_append(
      wp_fault_access(batch, access, lane, "uninitialized_read"), ", which nothing has written%s",
      access->block ? "" : "; an Out argument starts undefined, and an InOut one with its contents");
}

static int64_t first_unwritten_cell(const wp_shadow *shadow) {
  for (int64_t cell = 0;; cell++) {
    while (shadow->warp_writers && shadow->warp_writers[cell / WP_WARP_LANES] > WP_STAMPED_SINGLY)
      cell += WP_WARP_LANES;
    if (!shadow->writers[cell]) return cell;
  }
}

bool wp_check_outputs_written(const wp_simt_launch *launch, const int64_t *written_cells, wp_error *error) {
  for (int number = launch->first_tensor; number < launch->buffer_count; number++) {
    const wp_simt_buffer *buffer = &launch->buffers[number];
    const wp_shadow *shadow = &buffer->shadow;
    const int64_t grain = INT64_C(1) << shadow->log2_grain;
    int64_t missing = wp_ceil_div(buffer->bytes, grain) - written_cells[number];
    if (!buffer->starts_unwritten || missing == 0) continue;
    const int64_t cell = first_unwritten_cell(shadow);
    int64_t element = cell * grain / buffer->element_bytes;
    wp_error_set(error, WP_DEVICE_FAULT,
                 "output_unwritten: element %ld of %.64s is the first of %ld that no thread wrote", element,
                 buffer->name, wp_ceil_div(wp_min(missing * grain, buffer->bytes), buffer->element_bytes));
    wp_error_add_text(error, "check", "output_unwritten");
    wp_error_add_text(error, "argument", buffer->name);
    wp_error_add_number(error, "offset", cell * grain);
    wp_error_add_number(error, "element", element);
    return false;
  }
  return true;
}
