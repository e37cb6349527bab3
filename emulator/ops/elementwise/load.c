// The three ways in which an input reaches the UB: as it is, expanded by the load, or expanded afterwards.
#include "emulator/device/dma.h"
#include "emulator/device/turns.h"
#include "emulator/device/vector/instructions.h"
#include "emulator/ops/elementwise/elementwise.h"

static int64_t extent_on(const wp_input_part *part, int axis) {
  return axis == part->axis ? part->extent : part->problem->dims[axis];
}

// Of the tile's axes from `first` to below `end`.
static int64_t volume_of(const wp_input_part *part, int first, int end) {
  int64_t volume = 1;
  for (int axis = first; axis < end; axis++) volume *= extent_on(part, axis);
  return volume;
}

// How far into the input's part lies position `number` of the tile's axes below `end`.
static int64_t offset_of(const wp_input_part *part, int64_t number, int end) {
  int64_t offset = 0;
  for (int axis = end - 1; axis >= part->axis; axis--) {
    offset += number % extent_on(part, axis) * part->problem->strides[part->input][axis];
    number /= extent_on(part, axis);
  }
  return offset;
}

static void expand_while_loading(wp_core *core, const wp_input_part *part) {
  const wp_broadcast *problem = part->problem;
  const int first = (int)wp_max(part->axis, problem->rank - WP_NDDMA_AXES);
  wp_nddma load = {WP_INPUT + part->input, .buffer = *part->buffer,
                   .element_bytes = problem->input_bytes[part->input], .axis_count = problem->rank - first};
  for (int axis = first; axis < problem->rank; axis++) {
    load.axes[axis - first].count = extent_on(part, axis);
    load.axes[axis - first].stride = problem->strides[part->input][axis];
  }
  for (wp_turns outer = wp_alike(core, volume_of(part, part->axis, first)); wp_next(&outer);) {
    load.global_at = part->start + offset_of(part, outer.turn, first);
    load.ub_at = outer.turn * volume_of(part, first, problem->rank);
    wp_nddma_load(core, &load);
  }
}

static void repeat_one_value(wp_core *core, const wp_input_part *part, const wp_ub_buffer *landing,
                             wp_dtype type) {
  const int64_t elements = volume_of(part, part->axis, part->problem->rank);
  const wp_vmask all = wp_vmask_of(core, type, elements);
  wp_vreg value;
  wp_vload_broadcast(all, &value, landing, 0);
  for (wp_turns each = wp_alike(core, wp_ceil_div(elements, all.lanes)); wp_next(&each);) {
    const int64_t done = each.turn * all.lanes;
    wp_vstore(wp_vmask_of(core, type, elements - done), part->buffer, done, &value);
  }
}

static void expand_rows(wp_core *core, const wp_input_part *part, wp_dtype type) {
  const int last = part->problem->rank - 1;
  const int64_t columns = extent_on(part, last);
  const bool repeats = part->problem->strides[part->input][last] == 0;
  const wp_vmask all = wp_vmask_of(core, type, columns);
  for (wp_turns row = wp_alike(core, volume_of(part, part->axis, last)); wp_next(&row);) {
    const int64_t from = offset_of(part, row.turn, last);
    wp_vreg values;
    if (repeats) wp_vload_broadcast(all, &values, part->landing, from);
    for (wp_turns each = wp_alike(core, wp_ceil_div(columns, all.lanes)); wp_next(&each);) {
      const int64_t done = each.turn * all.lanes;
      const wp_vmask mask = wp_vmask_of(core, type, columns - done);
      if (!repeats) wp_vload_unaligned(mask, &values, part->landing, from + done);
      wp_vstore_unaligned(mask, part->buffer, row.turn * columns + done, &values,
                          done + all.lanes >= columns);
    }
  }
}

void wp_load_input(wp_core *core, const wp_input_part *part) {
  const wp_broadcast *problem = part->problem;
  const int64_t bytes = problem->input_bytes[part->input];
  const int64_t elements = volume_of(part, part->axis, problem->rank);
  const int64_t distinct = offset_of(part, elements - 1, problem->rank) + 1;
  if (distinct > 1 && distinct < elements && !part->landing) {
    expand_while_loading(core, part);
    return;
  }
  const wp_ub_buffer *landing = distinct < elements && part->landing ? part->landing : part->buffer;
  const wp_dma load = wp_dma_row(WP_INPUT + part->input, part->start * bytes, *landing, distinct * bytes);
  wp_dma_load(core, &load);
  if (distinct == elements) return;
  wp_vfunction(core, "expand_input");
  if (distinct == 1) {
    repeat_one_value(core, part, landing, wp_integer_type(bytes));
  } else {
    expand_rows(core, part, wp_integer_type(bytes));
  }
}
