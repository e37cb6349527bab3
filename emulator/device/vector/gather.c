// Gathers and scatters. A gather's checks first test all lanes at once, and go lane by lane only in doubt.
#include <string.h>

#include "emulator/device/checks/checks.h"
#include "emulator/device/vector/instructions.h"

enum { GATHER_EFFORT = 60 };

static int64_t offset_of(wp_dtype type, const wp_vreg *offsets, int lane) {
  if (type == WP_UINT16) return ((const uint16_t *)offsets)[lane];
  return type == WP_INT16 ? ((const int16_t *)offsets)[lane] : ((const int32_t *)offsets)[lane];
}

static int64_t limit_of(wp_dtype type) {
  if (type == WP_UINT16) return UINT16_MAX + 1;
  return type == WP_INT16 ? INT16_MAX + 1 : INT32_MAX;
}

static bool check_each_offset(wp_vmask mask, const wp_ub_buffer *buffer, wp_dtype type,
                              const wp_vreg *offsets, int64_t limit) {
  wp_monitor *monitor = mask.core->monitor;
  bool is_sound = true;
  for (int lane = 0; is_sound && lane < mask.count; lane++) {
    monitor->lane = lane;
    is_sound = wp_check_gather_offset(monitor, buffer, offset_of(type, offsets, lane), mask.bytes, limit);
  }
  monitor->lane = WP_NO_LANE;
  return is_sound;
}

static void check_each_value(wp_vmask mask, const wp_ub_buffer *buffer, wp_dtype type,
                             const wp_vreg *offsets) {
  wp_monitor *monitor = mask.core->monitor;
  for (int lane = 0; lane < mask.count; lane++) {
    monitor->lane = lane;
    if (!wp_check_ub_written(monitor, buffer, offset_of(type, offsets, lane) * mask.bytes, mask.bytes)) break;
  }
  monitor->lane = WP_NO_LANE;
}

static bool check_and_count(wp_vmask mask, const wp_gather_loops *loops, const wp_ub_buffer *buffer,
                            wp_dtype type, const wp_vreg *offsets) {
  wp_monitor *monitor = mask.core->monitor;
  wp_gather_shape shape;
  const int64_t largest = loops->survey(&shape.distances, offsets, mask.count);
  const int64_t limit = limit_of(type);
  const bool is_inside = largest < limit && (largest + 1) * mask.bytes <= buffer->bytes;
  if (!wp_check_aligned(monitor, buffer, 0) || !wp_check_ub_bounds(monitor, WP_READS, buffer, 0, 0) ||
      !(is_inside || check_each_offset(mask, buffer, type, offsets, limit))) {
    return false;
  }
  shape.count = mask.count;
  shape.value_bytes = mask.bytes;
  shape.first = wp_offset_in(offsets, mask.bytes, 0) * mask.bytes % WP_BANK_WORD_BYTES;
  wp_vcount(mask, WP_VECTOR_GATHERS, 1);
  const int slots = monitor->device.chip->banks.gather_words;
  wp_count(monitor, WP_GATHER_CONFLICTS, wp_gather_conflicts(&monitor->conflicts, slots, &shape, offsets));
  monitor->effort += GATHER_EFFORT;
  return true;
}

void wp_vgather(wp_vmask mask, wp_vreg *result, const wp_ub_buffer *buffer, wp_dtype offset_type,
                const wp_vreg *offsets) {
  const wp_vector_loops *all = mask.core->loops;
  const wp_gather_loops *loops = mask.bytes == 2 ? &all->gather16 : &all->gather32;
  const wp_monitor *monitor = mask.core->monitor;
  if (monitor && !check_and_count(mask, loops, buffer, offset_type, offsets)) return;
  loops->gather(result, mask.core->ub + buffer->offset, offsets, mask.count);
  if (!monitor || !monitor->has_data) return;
  const int halves = mask.count * mask.bytes / (int)sizeof(uint16_t);
  if (monitor->wrote_odd_bytes || all->holds(result, halves, WP_UNWRITTEN_HALF))
    check_each_value(mask, buffer, offset_type, offsets);
}

void wp_vscatter(wp_vmask mask, const wp_ub_buffer *buffer, wp_dtype offset_type, const wp_vreg *offsets,
                 const wp_vreg *values) {
  wp_monitor *monitor = mask.core->monitor;
  if (monitor) {
    monitor->effort += GATHER_EFFORT;
    if (!wp_check_aligned(monitor, buffer, 0) || !wp_check_ub_bounds(monitor, WP_WRITES, buffer, 0, 0) ||
        !check_each_offset(mask, buffer, offset_type, offsets, INT32_MAX))
      return;
  }
  wp_vcount(mask, WP_VECTOR_STORES, 1);
  for (int lane = 0; lane < mask.count; lane++) {
    const int64_t offset = offset_of(offset_type, offsets, lane) * mask.bytes;
    memcpy(mask.core->ub + buffer->offset + offset, values->bytes + lane * mask.bytes, mask.bytes);
    if (monitor && monitor->has_data) wp_mark_ub_written(monitor, buffer, offset, mask.bytes);
  }
}

void wp_vnarrow_offsets(wp_vmask mask, wp_vreg *result, const wp_vreg *offsets, const wp_ub_buffer *buffer) {
  const wp_vector_loops *loops = mask.core->loops;
  wp_vreg unused;
  if (mask.core->monitor && loops->gather32.survey(&unused, offsets, mask.count) > UINT16_MAX)
    check_each_offset(wp_vmask_as(mask, WP_UINT16), buffer, WP_INT32, offsets, limit_of(WP_UINT16));
  wp_vcount(mask, WP_VECTOR_ARITHMETIC, 1);
  loops->cast[WP_INT32][WP_UINT16](result, offsets);
}
