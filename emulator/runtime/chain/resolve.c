// From a logical address to a region and an offset.
#include "emulator/api/chain.h"

static bool holds(wp_extent whole, uint64_t address) {
  return address >= whole.address && address - whole.address < (uint64_t)whole.bytes;
}

static bool fault(wp_extent extent, const char *problem, wp_error *error) {
  wp_error_set(error, WP_DEVICE_FAULT, "address 0x%lx, with %ld bytes, %s", extent.address, extent.bytes,
               problem);
  wp_error_add_text(error, "check", "address");
  return false;
}

// The address lies in `whole`. The vendor's runtime checks most operands with a size of 0, and misses
// overruns.
static bool check_range(wp_extent whole, wp_extent extent, wp_error *error) {
  int64_t room = whole.bytes - (int64_t)(extent.address - whole.address);
  if (extent.bytes >= 0 && extent.bytes <= room) return true;
  fault(extent, "is out of range", error);
  wp_error_append(error, "; %ld bytes lie there", room);
  return false;
}

static int tensor_bound_at(const wp_layout *layout, uint64_t address) {
  for (int i = 0; i < layout->tensor_count; i++) {
    if (layout->tensors[i].role != WP_INTERMEDIATE && layout->tensors[i].extent.address == address) return i;
  }
  return WP_NOWHERE;
}

// The parts of the feature map that are bound to no tensor.
static const wp_extent *part_holding(const wp_layout *layout, uint64_t address) {
  if (holds(layout->arena, address)) return &layout->arena;
  if (holds(layout->workspace, address)) return &layout->workspace;
  for (const wp_layout_job *job = layout->jobs; job < layout->jobs + layout->job_count; job++) {
    if (holds(job->arguments, address)) return &job->arguments;
  }
  return NULL;
}

bool wp_layout_resolve(const wp_layout *layout, wp_extent extent, wp_location *location, wp_error *error) {
  *location = (wp_location){.region = WP_NOWHERE, .tensor = WP_NOWHERE};
  if (extent.address == WP_PLACEHOLDER_ADDRESS) return true;
  for (int region = 0; region < WP_REGION_COUNT; region++) {
    if (!holds(layout->regions[region], extent.address)) continue;
    int tensor = tensor_bound_at(layout, extent.address);
    *location = (wp_location){region, (int64_t)(extent.address - layout->regions[region].address), tensor};
    const wp_extent *whole =
        tensor == WP_NOWHERE ? part_holding(layout, extent.address) : &layout->tensors[tensor].extent;
    return whole ? check_range(*whole, extent, error) : fault(extent, "is not the start of a tensor", error);
  }
  return extent.address == 0 || fault(extent, "is in no region", error);
}
