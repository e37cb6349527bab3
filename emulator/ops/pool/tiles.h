// Cutting the outputs into tiles of planes, slices, rows and columns, and sharing the tiles among blocks.
#pragma once

#include "emulator/device/dma.h"
#include "emulator/ops/pool/pool.h"

enum { WP_TILE_AXES = WP_AXES + 1 };  // planes, then D, H, W

// The tiling fields that the vendor's tiled strategies start with, in its order.
typedef struct {
  int64_t input[WP_AXES], output[WP_AXES], kernel[WP_AXES], stride[WP_AXES];
  int64_t pad_front, pad_left, pad_top;
  wp_cut cuts[WP_TILE_AXES];
  wp_tile_shares shares;
} wp_tile_grid;

static inline const wp_tile_grid *wp_tile_grid_of(const wp_plan *plan) {
  return (const wp_tile_grid *)plan->tiling;
}

#define WP_TILE_GEOMETRY_FIELDS                                                                              \
  "dInput", "hInput", "wInput", "dOutput", "hOutput", "wOutput", "dKernel", "hKernel", "wKernel", "dStride", \
      "hStride", "wStride", "padFront", "padLeft", "padTop"
#define WP_TILE_GRID_FIELDS(planes)                                                                 \
  WP_TILE_GEOMETRY_FIELDS, (planes "Inner"), (planes "Tail"), (planes "Outer"), "dOutputInner",     \
      "dOutputTail", "dOutputOuter", "hOutputInner", "hOutputTail", "hOutputOuter", "wOutputInner", \
      "wOutputTail", "wOutputOuter", "normalCoreProcessNum", "tailCoreProcessNum", "usedCoreNum"

// Rows of wp_placed_field, for a 2-D struct whose H and W are the grid's axes `h` and `h + 1`.
#define WP_GRID_FIELD(name, member) WP_FIELD(wp_tile_grid, name, member)
#define WP_GRID_WINDOW(h)                                                             \
  WP_GRID_FIELD("hInput", input[h]), WP_GRID_FIELD("wInput", input[(h) + 1]),         \
      WP_GRID_FIELD("hOutput", output[h]), WP_GRID_FIELD("wOutput", output[(h) + 1]), \
      WP_GRID_FIELD("hKernel", kernel[h]), WP_GRID_FIELD("wKernel", kernel[(h) + 1]), \
      WP_GRID_FIELD("hStride", stride[h]), WP_GRID_FIELD("wStride", stride[(h) + 1])
#define WP_GRID_CUT(name, axis) WP_CUT_FIELDS(wp_tile_grid, name, cuts[axis])
#define WP_GRID_SHARES WP_SHARE_FIELDS(wp_tile_grid, shares)

// The input that `outputs` neighbouring windows cover.
static inline int64_t wp_span(int64_t outputs, int64_t stride, int64_t kernel) {
  return (outputs - 1) * stride + kernel;
}

extern const int64_t wp_one_output[WP_TILE_AXES];

// The problem as tiles see it. NHWC is pooled as if each image were one plane of H x W x C, with a window of
// 1 on its last axis.
wp_pool wp_tiled_pool(const wp_plan *plan);

// The whole output as one tile.
void wp_tile_whole(const wp_pool *pool, int64_t tile[WP_TILE_AXES]);
int64_t wp_tile_count(const wp_pool *pool, const int64_t tile[WP_TILE_AXES]);

// Values in one plane of a tile's input box, whose rows start on blocks. Saturates.
int64_t wp_tile_box_values(const wp_pool *pool, const int64_t tile[WP_TILE_AXES]);

// Whether any window leaves the input, or in ceil_mode ends short of it.
bool wp_tile_needs_padding(const wp_pool *pool);

typedef bool wp_tile_test(const wp_plan *plan, const int64_t tile[WP_TILE_AXES]);
typedef void wp_tile_finder(const wp_plan *plan, int64_t tile[WP_TILE_AXES]);

// Sets tile[axis] to the largest extent up to its own for which `good` holds; false, and 1, if there is none.
bool wp_tile_shrink(const wp_plan *plan, int64_t tile[WP_TILE_AXES], int axis, wp_tile_test *good);

// The vendor's search, which settles for one output if no tile is `good`. Returns whether one was. It tries a
// `target`-th of the planes, and then cuts each of the first `axes` in turn.
bool wp_tile_search(const wp_plan *plan, int64_t target, int axes, wp_tile_test *good,
                    int64_t tile[WP_TILE_AXES]);

// Takes override.tile, whose extents must lie within the output's, or else what `search` finds.
bool wp_tile_choose(const wp_plan *plan, wp_tile_finder *search, int64_t tile[WP_TILE_AXES], wp_error *error);

wp_tile_grid wp_tile_grid_for(const wp_pool *pool, const int64_t tile[WP_TILE_AXES], int64_t most_blocks);

// What sets the planners of the tiled strategies apart.
typedef struct {
  wp_tile_finder *search;
  wp_tile_test *is_legal;  // whether the kernel can run it
  // For a tile that is not legal: says why, under the rule's name, and returns the bytes of UB that it needs.
  int64_t (*explain)(const wp_plan *plan, const int64_t tile[WP_TILE_AXES], wp_note *why);
  // Where a lane is a plane: how many lanes there are, and in what.
  int64_t (*most_planes)(const wp_pool *pool);
  const char *holder_of_planes;
} wp_tiler;

// Chooses and checks a tile, and sets block_dim and the grid with which the plan's tiling starts.
bool wp_tile_plan(wp_plan *plan, const wp_tiler *tiler, int64_t tile[WP_TILE_AXES], wp_error *error);

// Adds a knob for each of the first `free_axes` extents of override.tile, and one for the rest together,
// which keeps them contiguous in the output.
void wp_tile_describe_space(const wp_plan *plan, int64_t most_planes, int free_axes, wp_space *space);

// The same as a wp_strategy's spaces, with no free axis and with all.
void wp_tile_describe_contiguous(const wp_plan *plan, wp_space *space);
void wp_tile_describe_any(const wp_plan *plan, wp_space *space);

// For a kernel that stores a tile's outputs, from that axis on, as one row.
void wp_tile_flag_scattering(wp_plan *plan, int first_axis);

// A tenth of them, or more.
static inline bool wp_leaves_cores_idle(const wp_plan *plan, int64_t busy) {
  return busy * 10 <= plan->device.cores * 9;
}

void wp_flag_idle_cores(wp_plan *plan, int64_t tiles, wp_tile_shares shares);
void wp_tile_flag_idle_cores(wp_plan *plan);

// A wp_strategy's `adopt`, for a tiling that starts with its grid.
bool wp_tile_grid_adopt(wp_plan *plan);

// The same, for a kernel that loads no tile's box whole.
bool wp_tile_grid_adopt_cuts(wp_plan *plan);

// The rest is for kernels, and reads nothing but the grid.

typedef struct {
  int64_t first[WP_TILE_AXES], extent[WP_TILE_AXES];  // in outputs
  int64_t corner[WP_AXES], span[WP_AXES];             // of the input box, which may reach into the padding
  int64_t pitch[WP_AXES];  // of the box's planes, slices and rows in the UB, in values
} wp_tile;

static inline int64_t wp_tile_grid_items(const wp_tile_grid *grid) {
  return wp_count_tiles(grid->cuts, WP_TILE_AXES);
}

// Makes the tiles a program's items.
void wp_tile_grid_describe(const wp_tile_grid *grid, wp_program *program);

// A wp_kernel's `share` and `item_of`, for constants that start with their grid.
wp_range wp_tile_program_share(const wp_program *program, int64_t block);
int64_t wp_tile_program_item_of(const wp_program *program, int64_t element);

void wp_tile_at(const wp_tile_grid *grid, int64_t item, int64_t value_bytes, wp_tile *tile);

// Saturates.
int64_t wp_first_tile_taps(const wp_tile_grid *grid);

// A program's `item_work`, for tiles of so many taps whose box has so many bytes.
static inline int64_t wp_tile_work(int64_t taps, int64_t input_bytes) {
  enum { BYTES_PER_TAP = 4, OVERHEAD_TAPS = 400 };
  return wp_add_sat(taps, input_bytes / BYTES_PER_TAP + OVERHEAD_TAPS);
}

// The distance in the box between the windows of neighbouring outputs, along an axis of the tile.
static inline int64_t wp_window_step(const wp_tile_grid *grid, const wp_tile *tile, int axis) {
  if (axis == 0) return tile->pitch[0];
  return grid->stride[axis - 1] * (axis == WP_AXES ? 1 : tile->pitch[axis]);
}

// Loads the part of the tile's box that lies inside the input.
wp_dma wp_tile_load(const wp_tile_grid *grid, const wp_tile *tile, int64_t value_bytes, wp_ub_buffer buffer);

// Stores results that are packed in `buffer` plane by plane, `plane_pitch` apart.
wp_dma wp_tile_store(const wp_tile_grid *grid, const wp_tile *tile, int slot, int64_t bytes,
                     wp_ub_buffer buffer, int64_t plane_pitch);
