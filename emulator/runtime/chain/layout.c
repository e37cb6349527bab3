#include "emulator/api/chain.h"

#include "emulator/ops/plan.h"

enum { ADDRESS_BYTES = 8, REGION_ALIGNMENT = 1 << 30 };

const char *const wp_region_names[WP_REGION_COUNT] = {"feature_map", "weight", "variable"};

const wp_role_info wp_roles[WP_ROLE_COUNT] = {
    [WP_INTERMEDIATE] = {"intermediate", WP_FEATURE_MAP},
    [WP_RESULT] = {"result", WP_FEATURE_MAP},
    [WP_GIVEN] = {"given", WP_WEIGHTS},
    [WP_RESIDENT] = {"resident", WP_VARIABLES},
};

wp_layout_job wp_layout_job_for(const wp_plan *plan, const wp_job_operands *operands) {
  return (wp_layout_job){.operands = *operands,
                         .workspace_bytes = plan->workspace_bytes,
                         .tiling_bytes = plan->tiling_fields.count * (int64_t)sizeof plan->tiling[0]};
}

// Even an empty tensor takes room, so that no two that are alive have one address.
static int64_t footprint(const wp_layout_tensor *tensor) {
  return wp_round_up(wp_max(tensor->extent.bytes, 1), WP_TENSOR_ALIGNMENT);
}

// Also keeps the sums that follow from overflowing.
static bool check_sizes(const wp_layout *layout, wp_error *error) {
  int64_t totals[WP_REGION_COUNT] = {0};
  for (int i = 0; i < layout->tensor_count; i++) {
    wp_memory_region region = wp_roles[layout->tensors[i].role].region;
    int64_t most =
        region == WP_VARIABLES ? (int64_t)(WP_FEATURE_MAP_BASE - WP_VARIABLE_BASE) : WP_MAX_TENSOR_BYTES;
    totals[region] += footprint(&layout->tensors[i]);
    if (totals[region] <= most) continue;
    return wp_fail(error, WP_TOO_LARGE, "the chain's %s tensors take %ld bytes or more; the limit is %ld",
                   wp_region_names[region], totals[region], most);
  }
  return true;
}

static void find_lifetimes(wp_layout *layout) {
  for (int i = 0; i < layout->tensor_count; i++) layout->tensors[i].first_job = WP_NOWHERE;
  for (int job = 0; job < layout->job_count; job++) {
    const wp_job_operands *operands = &layout->jobs[job].operands;
    for (int i = 0; i < operands->count; i++) {
      wp_layout_tensor *tensor = &layout->tensors[operands->tensors[i]];
      if (tensor->first_job == WP_NOWHERE) tensor->first_job = job;
      tensor->last_job = tensor->role == WP_RESULT ? layout->job_count - 1 : job;
    }
  }
}

static wp_layout_tensor *largest_unplaced(wp_layout *layout) {
  wp_layout_tensor *largest = NULL;
  for (wp_layout_tensor *tensor = layout->tensors; tensor < layout->tensors + layout->tensor_count;
       tensor++) {
    if (tensor->role != WP_INTERMEDIATE || tensor->extent.address) continue;
    if (!largest || tensor->extent.bytes > largest->extent.bytes) largest = tensor;
  }
  return largest;
}

// `placed` is in order of address.
static uint64_t lowest_gap(const wp_layout_tensor *tensor, const wp_layout_tensor *placed, int count) {
  uint64_t address = WP_FEATURE_MAP_BASE;
  for (const wp_layout_tensor *other = placed; other < placed + count; other++) {
    if (other->last_job < tensor->first_job || other->first_job > tensor->last_job) continue;
    if (other->extent.address >= address + (uint64_t)footprint(tensor)) break;
    uint64_t end = other->extent.address + (uint64_t)footprint(other);
    if (end > address) address = end;
  }
  return address;
}

// Largest first, so that small tensors fill the gaps rather than make them. Returns the arena's size.
static int64_t place_intermediates(wp_layout *layout) {
  wp_layout_tensor placed[WP_MAX_CHAIN_JOBS * WP_MAX_OUTPUTS];
  int count = 0;
  int64_t bytes = 0;
  for (wp_layout_tensor *tensor = largest_unplaced(layout); tensor; tensor = largest_unplaced(layout)) {
    const uint64_t address = lowest_gap(tensor, placed, count);
    tensor->extent.address = address;
    int slot = count++;
    for (; slot > 0 && placed[slot - 1].extent.address > address; slot--) placed[slot] = placed[slot - 1];
    placed[slot] = *tensor;
    bytes = wp_max(bytes, (int64_t)(address - WP_FEATURE_MAP_BASE) + footprint(tensor));
  }
  return bytes;
}

static wp_extent append(wp_extent *region, int64_t bytes) {
  wp_extent extent = {region->address + (uint64_t)region->bytes, bytes};
  region->bytes += bytes;
  return extent;
}

static void append_tensors(wp_layout *layout, wp_role role) {
  for (wp_layout_tensor *tensor = layout->tensors; tensor < layout->tensors + layout->tensor_count;
       tensor++) {
    if (tensor->role == role)
      tensor->extent.address = append(&layout->regions[wp_roles[role].region], footprint(tensor)).address;
  }
}

// Jobs run one at a time, so they share a workspace. A job's arguments are the addresses of its tensors and
// of the workspace, and then its tiling data.
static void append_launch_data(wp_layout *layout) {
  wp_extent *features = &layout->regions[WP_FEATURE_MAP];
  int64_t most = 0;
  for (int job = 0; job < layout->job_count; job++) most = wp_max(most, layout->jobs[job].workspace_bytes);
  layout->workspace = append(features, wp_round_up(most, WP_TENSOR_ALIGNMENT));
  for (wp_layout_job *job = layout->jobs; job < layout->jobs + layout->job_count; job++) {
    int64_t bytes = (job->operands.count + INT64_C(1)) * ADDRESS_BYTES + job->tiling_bytes;
    job->arguments = append(features, wp_round_up(bytes, WP_ARGUMENT_ALIGNMENT));
  }
}

bool wp_layout_place(wp_layout *layout, wp_error *error) {
  if (!check_sizes(layout, error)) return false;
  for (int i = 0; i < layout->tensor_count; i++) layout->tensors[i].extent.address = 0;
  find_lifetimes(layout);
  wp_extent *features = &layout->regions[WP_FEATURE_MAP];
  *features = (wp_extent){WP_FEATURE_MAP_BASE};
  layout->arena = append(features, place_intermediates(layout));
  append_tensors(layout, WP_RESULT);
  append_launch_data(layout);
  layout->regions[WP_WEIGHTS] =
      (wp_extent){features->address + (uint64_t)wp_round_up(features->bytes + 1, REGION_ALIGNMENT)};
  append_tensors(layout, WP_GIVEN);
  layout->regions[WP_VARIABLES] = (wp_extent){WP_VARIABLE_BASE};
  append_tensors(layout, WP_RESIDENT);
  return true;
}
