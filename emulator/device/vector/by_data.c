// Gathers and scatters whose offsets come from a job's data. They stay inside their buffer in fast runs too,
// since a client can change a tensor that it shares.
#include "emulator/device/checks/checks.h"
#include "emulator/device/vector/instructions.h"

enum { LANES = WP_REGISTER_BYTES / sizeof(uint32_t), ACCESS_EFFORT = 20 };

// The lanes that touch memory.
typedef struct {
  uint32_t *words;  // the buffer's
  int count;
  uint8_t lanes[LANES];
  uint32_t offsets[LANES];
} lane_list;

static bool check_lane(wp_monitor *monitor, wp_direction direction, const wp_ub_buffer *buffer, int lane,
                       int64_t offset) {
  const int64_t bytes = sizeof(uint32_t);
  monitor->lane = lane;
  const bool is_sound = wp_check_gather_offset(monitor, buffer, offset, bytes, INT32_MAX) &&
                        wp_check_ub_access(monitor, direction, buffer, offset * bytes, bytes);
  monitor->lane = WP_NO_LANE;
  return is_sound;
}

static void list_lanes(wp_vmask mask, wp_direction direction, const wp_ub_buffer *buffer,
                       const wp_vreg *offsets, const wp_vflags *kept, lane_list *list) {
  wp_monitor *monitor = mask.core->monitor;
  list->count = 0;
  if (monitor) monitor->effort += ACCESS_EFFORT;
  if (monitor && !monitor->has_data) return;
  for (int lane = 0; lane < mask.count; lane++) {
    if (kept && !((const int32_t *)kept)[lane]) continue;
    const int32_t offset = ((const int32_t *)offsets)[lane];
    if (monitor && !check_lane(monitor, direction, buffer, lane, offset)) return;
    if (offset < 0 || offset >= buffer->bytes / (int64_t)sizeof(uint32_t)) continue;
    list->words = (uint32_t *)(mask.core->ub + buffer->offset);
    list->lanes[list->count] = (uint8_t)lane;
    list->offsets[list->count++] = (uint32_t)offset;
  }
}

void wp_vgather_by_data(wp_vmask mask, wp_vreg *result, const wp_ub_buffer *buffer, const wp_vreg *offsets,
                        const wp_vflags *kept) {
  lane_list list;
  list_lanes(mask, WP_READS, buffer, offsets, kept, &list);
  wp_vcount(mask, WP_VECTOR_GATHERS, 1);
  mask.core->loops->fill(result, 0);
  for (int i = 0; i < list.count; i++) ((uint32_t *)result)[list.lanes[i]] = list.words[list.offsets[i]];
}

// Each lane signs the word that it is about to write. One that then finds another's name there shares it.
static void check_collisions(wp_monitor *monitor, const wp_ub_buffer *buffer, const lane_list *list) {
  for (int i = 0; i < list->count; i++) list->words[list->offsets[i]] = list->lanes[i];
  for (int i = 0; i < list->count; i++) {
    const uint32_t other = list->words[list->offsets[i]];
    if (other == list->lanes[i]) continue;
    monitor->lane = list->lanes[i];
    wp_monitor_fault(monitor, "scatter_collision", buffer->name, list->offsets[i] * (int64_t)sizeof other,
                     "lane %u writes it too, so one of their values is lost", other);
    monitor->lane = WP_NO_LANE;
    return;
  }
}

void wp_vscatter_by_data(wp_vmask mask, const wp_ub_buffer *buffer, const wp_vreg *offsets,
                         const wp_vreg *values, const wp_vflags *kept) {
  lane_list list;
  list_lanes(mask, WP_WRITES, buffer, offsets, kept, &list);
  wp_vcount(mask, WP_VECTOR_STORES, 1);
  if (mask.core->monitor) check_collisions(mask.core->monitor, buffer, &list);
  for (int i = 0; i < list.count; i++)
    list.words[list.offsets[i]] = ((const uint32_t *)values)[list.lanes[i]];
}
