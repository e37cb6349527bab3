// A tile's scan as the chip executes it.
#include <string.h>

#include "emulator/device/checks/checks.h"
#include "emulator/ops/pool/gather/gather.h"

enum { MOST_LANES = WP_REGISTER_BYTES / 2, BANKS = 16, PASS_BYTES = 128, CONFLICT_EFFORT = 2000 };

static const wp_instruction_mix each_tap = {.gathers = 1, .arithmetic = 6};

// The indices of one register of values may fill several.
static wp_instruction_mix each_result(const wp_tile_scan *scan, int64_t results_per_register) {
  int64_t registers = wp_ceil_div(results_per_register * scan->index_bytes, WP_REGISTER_BYTES);
  return (wp_instruction_mix){.stores = 1 + registers,
                              .arithmetic = scan->padded ? 19 : 16,
                              .casts = scan->index_bytes == 8 || registers > 1 ? registers : 0,
                              .divides = 3};
}

// A gather takes its lanes in passes of 128 bytes. Each further block of one bank in a pass is a conflict.
static int64_t gather_conflicts(const uint32_t *offsets, int lanes, int64_t start, int64_t value_bytes) {
  int64_t conflicts = 0;
  for (int first = 0; first < lanes; first += PASS_BYTES / (int)value_bytes) {
    int64_t depth[BANKS] = {0};
    int64_t deepest = 0;
    int64_t previous = -1;
    for (int lane = first; lane < wp_min(first + PASS_BYTES / value_bytes, lanes); lane++) {
      int64_t block = (start + offsets[lane]) * value_bytes / WP_BLOCK_BYTES;
      if (block != previous) deepest = wp_max(deepest, ++depth[block % BANKS]);
      previous = block;
    }
    conflicts += deepest - 1;
  }
  return conflicts;
}

// Rows start on blocks, so conflicts depend only on where in a block the first lane reads. These are for one
// row of taps, and all registers along the grouped axis.
static int64_t run_conflicts(const wp_tile_scan *scan) {
  const int64_t value_bytes = wp_dtypes[scan->dtype].bytes;
  const int64_t places = WP_BLOCK_BYTES / value_bytes;
  const wp_lane_pattern pattern = scan->pattern;
  const int64_t extent = scan->tile->extent[pattern.axis];
  int64_t step[WP_TILE_AXES];
  wp_window_steps(scan, step);
  uint32_t offsets[MOST_LANES];
  int lanes = wp_lane_offsets(pattern, scan->tile->extent, step, offsets);
  int tail_lanes = (int)(extent % pattern.group * (lanes / pattern.group));
  // A whole register's step along a row is a number of blocks, as is any step on another axis.
  int64_t conflicts = 0;
  for (int64_t place = 0; place < wp_min(places, scan->grid->kernel[WP_W]); place++) {
    int64_t taps = wp_ceil_div(scan->grid->kernel[WP_W] - place, places);
    conflicts += taps * (extent / pattern.group * gather_conflicts(offsets, lanes, place, value_bytes) +
                         gather_conflicts(offsets, tail_lanes, place, value_bytes));
  }
  return conflicts;
}

static int64_t remembered_conflicts(wp_tracer *tracer, const wp_tile_scan *scan) {
  int64_t key[WP_COUNT(tracer->memo_key)] = {scan->dtype, scan->pattern.axis, scan->pattern.group,
                                             scan->grid->kernel[WP_W]};
  memcpy(key + 4, scan->tile->extent, sizeof scan->tile->extent);
  wp_window_steps(scan, key + 8);
  if (memcmp(key, tracer->memo_key, sizeof key) != 0) tracer->memo = run_conflicts(scan);
  memcpy(tracer->memo_key, key, sizeof key);
  tracer->effort += CONFLICT_EFFORT;
  return tracer->memo;
}

// The last tap of the last output reaches furthest.
static bool check_box(wp_tracer *tracer, const wp_tile_scan *scan, int64_t value_bytes) {
  const wp_tile *tile = scan->tile;
  int64_t inner = 1;
  for (int axis = scan->pattern.axis + 1; axis < WP_TILE_AXES; axis++) inner *= tile->extent[axis];
  tracer->lane = ((tile->extent[scan->pattern.axis] - 1) % scan->pattern.group + 1) * inner - 1;
  int64_t furthest = tile->extent[0] * tile->pitch[0] - tile->pitch[2] + tile->span[WP_W] - 1;
  if (!wp_check_gather_offset(tracer, scan->box, furthest, value_bytes, scan->offset_limit)) return false;
  tracer->lane = WP_NO_LANE;
  wp_rows rows = wp_tile_box_rows(tile, value_bytes);
  if (scan->padded) rows = wp_one_row(0, (furthest + 1) * value_bytes);
  return wp_check_aligned(tracer, scan->box, 0) && wp_trace_ub_read(tracer, scan->box, &rows);
}

// All of a scan is accounted for with its first instalment.
static bool trace_scan(wp_tracer *tracer, const void *descriptor) {
  const wp_tile_scan *scan = descriptor;
  if (scan->part > 0) return true;
  const int64_t *extent = scan->tile->extent;
  const int64_t *kernel = scan->grid->kernel;
  const int64_t value_bytes = wp_dtypes[scan->dtype].bytes;
  const int64_t results = extent[0] * wp_volume(extent + 1);
  if (!check_box(tracer, scan, value_bytes) || !wp_check_aligned(tracer, scan->values, 0) ||
      !wp_check_aligned(tracer, scan->indices, 0) ||
      !wp_trace_ub_write_row(tracer, scan->values, 0, results * value_bytes) ||
      !wp_trace_ub_write_row(tracer, scan->indices, 0, results * scan->index_bytes)) {
    return false;
  }
  int64_t runs = 1;
  for (int axis = 0; axis < scan->pattern.axis; axis++) runs *= extent[axis];
  int64_t registers = runs * wp_ceil_div(extent[scan->pattern.axis], scan->pattern.group);
  int64_t lanes = WP_REGISTER_BYTES / value_bytes;
  wp_count(tracer, WP_VECTOR_FUNCTIONS, 1);
  wp_count_vectors(tracer, each_tap, registers * wp_volume(kernel), lanes, results * wp_volume(kernel));
  wp_count_vectors(tracer, each_result(scan, wp_ceil_div(results, registers)), registers, lanes, results);
  wp_count(tracer, WP_GATHER_CONFLICTS,
           runs * kernel[WP_D] * kernel[WP_H] * remembered_conflicts(tracer, scan));
  return true;
}

const wp_vector_function wp_scan_tile_function = {"scan_tile", trace_scan, WP_BUILDS(wp_scan_tile)};
