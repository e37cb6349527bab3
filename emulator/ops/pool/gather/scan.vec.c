// Scans a tile with the chip's lane patterns at the host's width. Lanes track the winning tap's distance in
// the plane, so an index is one addition and no offset is ever decoded.
#include "emulator/device/lookahead.h"
#include "emulator/ops/pool/gather/gather.h"
#include "emulator/ops/pool/window_scan.h"

// All that a schedule depends on. Steps are between neighbouring outputs.
typedef struct {
  int64_t extent[WP_TILE_AXES], box_step[WP_TILE_AXES], code_step[WP_TILE_AXES];
} tile_shape;

// A buffer holds at most 65536 values.
typedef struct {
  uint16_t box, result;
  uint32_t code;
} host_register;

typedef struct {
  wp_access access;
  uint32_t spans[WP_MOST_SPANS];
  wp_ints picks;
} lane_cover;

// The host registers that cover a tile. Kept in the core's scratch, since most tiles have the same shape.
typedef struct {
  tile_shape shape;
  lane_cover cover;
  wp_words lane_codes;
  int lanes;       // in use
  int64_t rounds;  // of WP_IN_FLIGHT registers
  host_register registers[];
} schedule;

// Every result takes at least six bytes of UB.
_Static_assert(sizeof(schedule) + (WP_MAX_UB_BYTES / 6 + WP_IN_FLIGHT) * sizeof(host_register) <=
                   WP_SCRATCH_BYTES,
               "the longest schedule must fit");

static bool cover_lanes(const tile_shape *shape, wp_lane_pattern pattern, lane_cover *cover) {
  uint32_t offsets[WP_LANES];
  int lanes = wp_lane_offsets(pattern, shape->extent, shape->box_step, offsets);
  *cover = (lane_cover){WP_DENSE};
  if (offsets[lanes - 1] == (uint32_t)lanes - 1) return true;
  int span = 0;
  for (int lane = 0; lane < lanes; lane++) {
    if (offsets[lane] - cover->spans[span] >= WP_SPAN) {
      if (++span == WP_MOST_SPANS) return false;
      cover->spans[span] = offsets[lane];
    }
    cover->picks[lane] = span * WP_SPAN + (int32_t)(offsets[lane] - cover->spans[span]);
  }
  cover->access = span < 2 ? WP_TWO_SPANS : WP_FOUR_SPANS;
  return true;
}

// A narrower pattern can be faster, if its lanes lie closer together.
static wp_lane_pattern choose_pattern(const tile_shape *shape, lane_cover *chosen) {
  static const int64_t access_cost[] = {[WP_DENSE] = 4, [WP_TWO_SPANS] = 6, [WP_FOUR_SPANS] = 11};
  wp_lane_pattern best = {WP_TILE_AXES - 1, 1};
  int64_t least = INT64_MAX;
  for (int lanes = WP_LANES; lanes > 0; lanes--) {
    wp_lane_pattern pattern = wp_lane_pattern_for(shape->extent, lanes);
    int64_t registers = wp_ceil_div(shape->extent[pattern.axis], pattern.group);
    for (int axis = 0; axis < pattern.axis; axis++) registers *= shape->extent[axis];
    registers = wp_round_up(registers, WP_IN_FLIGHT);
    if (registers * access_cost[WP_DENSE] >= least) break;
    lane_cover cover;
    if (!cover_lanes(shape, pattern, &cover) || registers * access_cost[cover.access] >= least) continue;
    least = registers * access_cost[cover.access];
    best = pattern;
    *chosen = cover;
  }
  return best;
}

static host_register moved(host_register from, const tile_shape *shape, int axis, int64_t steps,
                           int64_t results) {
  return (host_register){(uint16_t)(from.box + steps * shape->box_step[axis]),
                         (uint16_t)(from.result + steps * results),
                         from.code + (uint32_t)steps * (uint32_t)shape->code_step[axis]};
}

static void build_schedule(schedule *self, const tile_shape *shape) {
  self->shape = *shape;
  wp_lane_pattern pattern = choose_pattern(shape, &self->cover);
  uint32_t codes[WP_LANES] = {0};
  self->lanes = wp_lane_offsets(pattern, shape->extent, shape->code_step, codes);
  int64_t results = self->lanes / pattern.group;
  self->lane_codes = wp_load(codes);
  // The last register on the grouped axis overlaps the one before, so that none is partly filled.
  int64_t count = 0;
  int64_t extent = shape->extent[pattern.axis];
  for (int64_t at = 0; at < extent; at += pattern.group) {
    self->registers[count++] =
        moved((host_register){0}, shape, pattern.axis, wp_min(at, extent - pattern.group), results);
  }
  for (int axis = pattern.axis - 1; axis >= 0; axis--) {
    results *= shape->extent[axis + 1];
    for (int64_t inner = count; count < inner * shape->extent[axis]; count++) {
      self->registers[count] = moved(self->registers[count - inner], shape, axis, 1, results);
    }
  }
  for (; count % WP_IN_FLIGHT; count++) self->registers[count] = self->registers[count - 1];
  self->rounds = count / WP_IN_FLIGHT;
}

static const schedule *schedule_for(wp_core *core, const tile_shape *shape) {
  static const char owner;
  schedule *self = (schedule *)core->scratch;
  if (core->scratch_owner != &owner || memcmp(&self->shape, shape, sizeof *shape) != 0)
    build_schedule(self, shape);
  core->scratch_owner = &owner;
  return self;
}

typedef struct {
  const wp_tile_scan *scan;
  const schedule *order;
  wp_tap_walk walk;
  uint32_t corner_code;
  wp_range rounds;
} scan_job;

// Returns whether any result is -inf.
WP_INLINE bool scan_rounds(wp_core *core, const scan_job *job, wp_scan_kind kind) {
  const wp_tile_scan *scan = job->scan;
  const wp_tap_walk walk = job->walk;
  const lane_cover cover = job->order->cover;
  const wp_words lane_codes = job->order->lane_codes + job->corner_code;
  const int64_t bytes = wp_value_bytes(kind.dtype);
  const int index_bytes = (int)scan->index_bytes;
  const int results = (int)(scan->tile->extent[0] * wp_volume(scan->tile->extent + 1));
  const char *box = core->ub + scan->box.offset;
  char *values = core->ub + scan->values.offset;
  char *indices = core->ub + scan->indices.offset;
  wp_lookahead ahead = core->lookahead;
  const int pace = wp_lookahead_pace(&ahead, job->rounds.count);
  bool met_nan = core->met_nan;
  wp_mask lowest = {0};
  const host_register *next = job->order->registers + job->rounds.first * WP_IN_FLIGHT;
  for (const host_register *end = next + job->rounds.count * WP_IN_FLIGHT; next < end; next += WP_IN_FLIGHT) {
    wp_lookahead_fetch(&ahead, pace);
    wp_lane_source sources[WP_IN_FLIGHT];
    WP_UNROLL for (int i = 0; i < WP_IN_FLIGHT; i++) {
      WP_UNROLL for (int span = 0; span < WP_MOST_SPANS; span++) {
        sources[i].spans[span] = box + (next[i].box + cover.spans[span]) * bytes;
      }
      sources[i].picks = cover.picks;
    }
    wp_winners won;
    wp_scan_windows(kind, sources, &walk, &met_nan, &won);
    // Spare lanes are stored too, and the next register overwrites them.
    WP_UNROLL for (int i = 0; i < WP_IN_FLIGHT; i++) {
      int64_t at = next[i].result;
      wp_store_values(kind.dtype, values + at * bytes, won.best[i], results - (int)at);
      wp_store_indices(index_bytes, indices + at * index_bytes, won.code[i] + lane_codes + next[i].code,
                       results - (int)at);
      lowest = wp_or(lowest, wp_equal(won.best[i], wp_lowest()));
    }
  }
  core->lookahead = ahead;
  core->met_nan = met_nan;
  return wp_mask_bits(wp_and(lowest, wp_first_lanes(job->order->lanes))) != 0;
}

WP_INLINE bool scan_values(wp_core *core, const scan_job *job, wp_dtype dtype) {
  switch (job->order->cover.access) {
    case WP_DENSE: return scan_rounds(core, job, (wp_scan_kind){dtype, WP_DENSE});
    case WP_TWO_SPANS: return scan_rounds(core, job, (wp_scan_kind){dtype, WP_TWO_SPANS});
    default: return scan_rounds(core, job, (wp_scan_kind){dtype, WP_FOUR_SPANS});
  }
}

// A window of nothing but -inf keeps its first tap, which must move out of the padding.
static void leave_padding(const wp_core *core, const wp_tile_scan *scan, char *indices) {
  const wp_tile *tile = scan->tile;
  const char *values = core->ub + scan->values.offset;
  const uint32_t lowest = wp_lowest_bits(scan->dtype);
  int64_t result = 0;
  for (int64_t row = 0; row < tile->extent[0] * tile->extent[1] * tile->extent[2]; row++) {
    int64_t at[WP_AXES] = {
        wp_max(tile->corner[WP_D] + row / tile->extent[2] % tile->extent[1] * scan->grid->stride[WP_D], 0),
        wp_max(tile->corner[WP_H] + row % tile->extent[2] * scan->grid->stride[WP_H], 0)};
    for (int64_t w = 0; w < tile->extent[3]; w++, result++) {
      bool is_lowest = scan->dtype == WP_FLOAT32 ? ((const uint32_t *)values)[result] == lowest
                                                 : ((const uint16_t *)values)[result] == (uint16_t)lowest;
      at[WP_W] = wp_max(tile->corner[WP_W] + w * scan->grid->stride[WP_W], 0);
      if (is_lowest) wp_put_index(indices, scan->index_bytes, result, wp_plane_index(scan->grid->input, at));
    }
  }
}

// Distances in a huge plane do not fit a lane, so lanes tracked offsets in the box, as on the chip.
static void decode_offsets(const wp_tile_scan *scan, char *indices) {
  const wp_tile *tile = scan->tile;
  for (int64_t result = 0; result < tile->extent[0] * wp_volume(tile->extent + 1); result++) {
    int64_t offset = scan->index_bytes == 4 ? ((uint32_t *)indices)[result] : ((int64_t *)indices)[result];
    int64_t at[WP_AXES] = {tile->corner[WP_D] + offset / tile->pitch[1],
                           tile->corner[WP_H] + offset % tile->pitch[1] / tile->pitch[2],
                           tile->corner[WP_W] + offset % tile->pitch[2]};
    wp_put_index(indices, scan->index_bytes, result, wp_plane_index(scan->grid->input, at));
  }
}

void WP_FOR_HOST(wp_scan_tile)(wp_core *core, const void *descriptor) {
  const wp_tile_scan *scan = descriptor;
  const wp_tile_grid *grid = scan->grid;
  const wp_tile *tile = scan->tile;
  const bool huge = wp_volume(grid->input) > UINT32_MAX;
  const int64_t box_pitch[WP_AXES] = {tile->pitch[1], tile->pitch[2], 1};
  const int64_t plane_pitch[WP_AXES] = {grid->input[WP_H] * grid->input[WP_W], grid->input[WP_W], 1};
  scan_job job = {scan, .corner_code = huge ? 0 : (uint32_t)wp_plane_index(grid->input, tile->corner)};
  tile_shape shape = {.extent = {tile->extent[0]}};
  wp_window_steps(scan, shape.box_step);
  for (int axis = 0; axis < WP_AXES; axis++) {
    job.walk.count[axis] = (int32_t)grid->kernel[axis];
    job.walk.byte_step[axis] = box_pitch[axis] * wp_value_bytes(scan->dtype);
    job.walk.code_step[axis] = (uint32_t)(huge ? box_pitch : plane_pitch)[axis];
    shape.extent[axis + 1] = tile->extent[axis + 1];
    shape.code_step[axis + 1] = job.walk.code_step[axis] * grid->stride[axis];
  }
  job.order = schedule_for(core, &shape);
  job.rounds = (wp_range){0, job.order->rounds};
  if (scan->parts > 1) {
    job.rounds.first = job.order->rounds * scan->part / scan->parts;
    job.rounds.count = job.order->rounds * (scan->part + 1) / scan->parts - job.rounds.first;
  }
  bool any_lowest = scan->dtype == WP_FLOAT32   ? scan_values(core, &job, WP_FLOAT32)
                    : scan->dtype == WP_FLOAT16 ? scan_values(core, &job, WP_FLOAT16)
                                                : scan_values(core, &job, WP_BFLOAT16);
  if (scan->part < scan->parts - 1) return;
  char *indices = core->ub + scan->indices.offset;
  if (huge) decode_offsets(scan, indices);
  if (scan->padded && (any_lowest || scan->parts > 1)) leave_padding(core, scan, indices);
}
