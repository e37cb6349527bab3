// uninitialized_read and output_unwritten: memory whose cell in the race check's shadow has no writer.
#include "emulator/device/simt/checks/checks.h"

void wp_fault_uninitialized(wp_batch *batch, const wp_access *access, int lane) {
  wp_fault_access(
      batch, access->instruction, lane, "uninitialized_read", access->buffer, wp_offset_of(access, lane),
      ", which nothing has written%s",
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
