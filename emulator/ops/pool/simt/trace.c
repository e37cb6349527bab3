// Threads as the chip executes them: warp by warp, tap by tap.
#include "emulator/device/checks/checks.h"
#include "emulator/device/warp.h"
#include "emulator/ops/pool/simt/simt.h"

// For 32-bit arithmetic. 64-bit arithmetic doubles the index instructions and registers.
enum {
  DECODE_INSTRUCTIONS = 40,
  TAP_INDEX_INSTRUCTIONS = 4,
  TAP_VALUE_INSTRUCTIONS = 6,
  STORE_INSTRUCTIONS = 4,
  INDEX_REGISTERS = 20,
  VALUE_REGISTERS = 8,
};
enum { WARP_EFFORT = 60, GROUP_EFFORT = 12, TAP_EFFORT = 3 };

// Neighbouring lanes that share a window and differ in channel.
typedef struct {
  int64_t address, bytes;  // at the first tap
  int64_t lanes;
  int64_t taps[WP_AXES];
} lane_group;

typedef struct {
  int64_t live;
  int64_t taps[WP_AXES];  // the most of any lane
  int64_t byte_step[WP_AXES];
  int count;
  lane_group groups[WP_WARP_LANES];  // those with taps, by ascending address
} warp;

static void add_group(warp *self, const lane_group *group) {
  int at = self->count++;
  for (; at > 0 && self->groups[at - 1].address > group->address; at--)
    self->groups[at] = self->groups[at - 1];
  self->groups[at] = *group;
  for (int axis = 0; axis < WP_AXES; axis++) self->taps[axis] = wp_max(self->taps[axis], group->taps[axis]);
}

// Places the lanes that share the window of `output`, and returns how many there are; 0 after a fault.
static int64_t place_group(wp_tracer *tracer, const wp_warp_run *run, int64_t output, int64_t most,
                           warp *self) {
  const wp_thread_setup *setup = run->setup;
  const wp_window_geometry *geometry = &setup->geometry;
  const int64_t value_bytes = wp_dtypes[setup->dtype].bytes;
  const int64_t channels = (int64_t)setup->by_channels.divisor;
  int64_t plane = output;
  int64_t channel = wp_peel(&plane, &setup->by_channels);
  lane_group group = {.lanes = wp_min(channels - channel, most)};
  int64_t first[WP_AXES];
  int64_t last[WP_AXES];
  for (int axis = WP_W; axis >= WP_D; axis--) {
    int64_t at = wp_peel(&plane, &setup->by_output[axis]);
    int64_t end = wp_window_end(geometry, axis, at);
    if (end > INT32_MAX &&
        !wp_check_index_fits(tracer, "window coordinate", end, setup->index_bits, WP_INPUT, value_bytes))
      return 0;
    wp_range taps = wp_clip_taps(run, axis, at);
    first[axis] = taps.first;
    last[axis] = taps.first + (taps.count - 1) * geometry->dilation[axis];
    group.taps[axis] = taps.count;
  }
  if (wp_volume(group.taps) == 0) return group.lanes;
  int64_t last_index = (int64_t)wp_plane_index(geometry->input, last);
  if (last_index > INT32_MAX &&
      !wp_check_index_fits(tracer, "plane index", last_index, setup->index_bits, WP_INPUT, value_bytes))
    return 0;
  group.address =
      ((plane * setup->plane + (int64_t)wp_plane_index(geometry->input, first)) * channels + channel) *
      value_bytes;
  group.bytes = group.lanes * value_bytes;
  int64_t end = ((plane * setup->plane + last_index) * channels + channel) * value_bytes + group.bytes;
  wp_rows reach = wp_one_row(group.address, end - group.address);
  if (!wp_trace_global_read(tracer, WP_INPUT, &reach)) return 0;
  add_group(self, &group);
  return group.lanes;
}

// Taps of a row that lie less than a sector apart are fetched together, and then hit the data cache.
static void count_row(wp_tracer *tracer, const warp *self, int64_t d, int64_t h, int64_t instructions) {
  const int64_t row_at = d * self->byte_step[WP_D] + h * self->byte_step[WP_H];
  const int64_t step = self->byte_step[WP_W];
  const lane_group *active[WP_WARP_LANES];
  int count = 0;
  int64_t taps = 0;
  wp_sector_count fetched = {0};
  for (const lane_group *group = self->groups; group < self->groups + self->count; group++) {
    if (d >= group->taps[WP_D] || h >= group->taps[WP_H]) continue;
    active[count++] = group;
    taps = wp_max(taps, group->taps[WP_W]);
    wp_touch_sectors(&fetched, group->address + row_at, (group->taps[WP_W] - 1) * step + group->bytes);
    wp_count(tracer, WP_GM_READ_BYTES, group->taps[WP_W] * group->bytes);
  }
  int64_t touched = 0;
  for (int64_t w = 0; w < taps; w++) {
    wp_sector_count sectors = {0};
    int64_t lanes = 0;
    for (int i = 0; i < count; i++) {
      if (w >= active[i]->taps[WP_W]) continue;
      wp_touch_sectors(&sectors, active[i]->address + row_at + w * step, active[i]->bytes);
      lanes += active[i]->lanes;
    }
    touched += sectors.count;
    wp_count_warp_instructions(tracer, instructions, lanes, self->live);
  }
  bool together = step < WP_SECTOR_BYTES;
  wp_count(tracer, WP_WARP_ACCESSES, taps);
  wp_count(tracer, WP_WARP_SECTORS, touched);
  wp_count(tracer, WP_WARP_FETCHES, together && taps ? (taps - 1) * step / WP_SECTOR_BYTES + 1 : taps);
  wp_count(tracer, WP_L2_READ_BYTES, (together ? fetched.count : touched) * WP_SECTOR_BYTES);
  tracer->effort += (taps + 1) * (TAP_EFFORT + count * 3 / 2);
}

static bool trace_warp(wp_tracer *tracer, const wp_warp_run *run, wp_range outputs,
                       int64_t tap_instructions) {
  const wp_thread_setup *setup = run->setup;
  const int64_t value_bytes = wp_dtypes[setup->dtype].bytes;
  tracer->lane = wp_clamp(INT32_MAX - outputs.first + 1, 0, outputs.count - 1);
  if (!wp_check_index_fits(tracer, "output number", outputs.first + tracer->lane, setup->index_bits,
                           WP_VALUES, value_bytes))
    return false;
  warp self;
  self.live = outputs.count;
  self.count = 0;
  for (int axis = 0; axis < WP_AXES; axis++) {
    self.taps[axis] = 0;
    self.byte_step[axis] = setup->tap_step[axis] * (int64_t)setup->by_channels.divisor * value_bytes;
  }
  for (int64_t lane = 0, placed = 0; lane < outputs.count; lane += placed) {
    tracer->lane = lane;
    placed = place_group(tracer, run, outputs.first + lane, outputs.count - lane, &self);
    if (placed == 0) return false;
    tracer->effort += GROUP_EFFORT;
  }
  for (int64_t d = 0; d < self.taps[WP_D]; d++) {
    for (int64_t h = 0; h < self.taps[WP_H]; h++) count_row(tracer, &self, d, h, tap_instructions);
  }
  wp_count(tracer, WP_WARPS, 1);
  tracer->effort += WARP_EFFORT;
  if (run->first)
    wp_count_warp_instructions(tracer, DECODE_INSTRUCTIONS * setup->index_bits / 32, self.live, self.live);
  if (!run->last) return true;
  tracer->lane = 0;
  wp_count_warp_instructions(tracer, STORE_INSTRUCTIONS, self.live, self.live);
  return wp_trace_warp_write(tracer, WP_VALUES, outputs.first * value_bytes, outputs.count * value_bytes) &&
         wp_trace_warp_write(tracer, WP_INDICES, outputs.first * setup->index_bytes,
                             outputs.count * setup->index_bytes);
}

// Traced launches issue one block at a time, so the first output is a block's first thread.
static bool trace_warps(wp_tracer *tracer, const void *descriptor) {
  const wp_warp_run *run = descriptor;
  const int64_t words = run->setup->index_bits / 32;
  // About half of the spilled registers are reloaded for each tap.
  int64_t spilled = wp_spilled_registers(tracer->device.chip, run->setup->threads,
                                         INDEX_REGISTERS * words + VALUE_REGISTERS);
  int64_t tap_instructions = TAP_INDEX_INSTRUCTIONS * words + TAP_VALUE_INSTRUCTIONS + spilled / 2;
  for (int64_t thread = 0; thread < run->outputs.count; thread += WP_WARP_LANES) {
    tracer->warp = thread / WP_WARP_LANES;
    wp_range outputs = {run->outputs.first + thread, wp_min(run->outputs.count - thread, WP_WARP_LANES)};
    if (!trace_warp(tracer, run, outputs, tap_instructions)) return false;
  }
  return true;
}

const wp_vector_function wp_run_warps_function = {"run_warps", trace_warps, WP_BUILDS(wp_run_warps)};
