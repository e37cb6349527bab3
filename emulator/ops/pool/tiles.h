// Cutting the outputs into tiles of planes, slices, rows and columns, and sharing the tiles among blocks.
#pragma once

#include "emulator/device/dma.h"
#include "emulator/ops/pool/pool.h"

enum { WP_TILE_AXES = WP_AXES + 1 };  // planes, then D, H, W

// The tiling fields that the vendor's tiled strategies start with, in its order.
typedef struct {
  int64_t input[WP_AXES], output[WP_AXES], kernel[WP_AXES], stride[WP_AXES];
  int64_t pad_front, pad_left, pad_top;
  struct {
    int64_t inner, tail, outer;
  } cuts[WP_TILE_AXES];
  int64_t tiles_per_block, tiles_in_last_block, blocks;
} wp_tile_grid;

#define WP_TILE_GEOMETRY_FIELDS                                                                              \
  "dInput", "hInput", "wInput", "dOutput", "hOutput", "wOutput", "dKernel", "hKernel", "wKernel", "dStride", \
      "hStride", "wStride", "padFront", "padLeft", "padTop"
#define WP_TILE_GRID_FIELDS(planes)                                                                 \
  WP_TILE_GEOMETRY_FIELDS, (planes "Inner"), (planes "Tail"), (planes "Outer"), "dOutputInner",     \
      "dOutputTail", "dOutputOuter", "hOutputInner", "hOutputTail", "hOutputOuter", "wOutputInner", \
      "wOutputTail", "wOutputOuter", "normalCoreProcessNum", "tailCoreProcessNum", "usedCoreNum"

// Rows of wp_placed_field, for a 2-D struct whose H and W are the grid's axes `h` and `h + 1`.
#define WP_GRID_FIELD(name, member) \
  { name, offsetof(wp_tile_grid, member) }
#define WP_GRID_WINDOW(h)                                                             \
  WP_GRID_FIELD("hInput", input[h]), WP_GRID_FIELD("wInput", input[(h) + 1]),         \
      WP_GRID_FIELD("hOutput", output[h]), WP_GRID_FIELD("wOutput", output[(h) + 1]), \
      WP_GRID_FIELD("hKernel", kernel[h]), WP_GRID_FIELD("wKernel", kernel[(h) + 1]), \
      WP_GRID_FIELD("hStride", stride[h]), WP_GRID_FIELD("wStride", stride[(h) + 1])
#define WP_GRID_CUT(name, axis)                                                               \
  WP_GRID_FIELD(name "Inner", cuts[axis].inner), WP_GRID_FIELD(name "Tail", cuts[axis].tail), \
      WP_GRID_FIELD(name "Outer", cuts[axis].outer)
#define WP_GRID_SHARES                                    \
  WP_GRID_FIELD("normalCoreProcessNum", tiles_per_block), \
      WP_GRID_FIELD("tailCoreProcessNum", tiles_in_last_block), WP_GRID_FIELD("usedCoreNum", blocks)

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

// Sets tile[axis] to the largest extent up to its own for which `good` holds; false, and 1, if there is none.
bool wp_tile_shrink(const wp_plan *plan, int64_t tile[WP_TILE_AXES], int axis,
                    bool (*good)(const wp_plan *plan, const int64_t tile[WP_TILE_AXES]));

// Adds a knob for each of the first `free_axes` extents of override.tile, and one for the rest together,
// which keeps them contiguous in the output.
void wp_tile_describe_space(const wp_plan *plan, int64_t most_planes, int free_axes, wp_space *space);

// For a kernel that stores a tile's outputs, from that axis on, as one row.
void wp_tile_flag_scattering(wp_plan *plan, const wp_tile_grid *grid, int first_axis);

// Takes override.tile, whose extents must lie within the output's, or else what `search` finds.
bool wp_tile_choose(const wp_plan *plan, const wp_override *override,
                    void (*search)(const wp_plan *plan, int64_t tile[WP_TILE_AXES]),
                    int64_t tile[WP_TILE_AXES], wp_error *error);

wp_tile_grid wp_tile_grid_for(const wp_pool *pool, const int64_t tile[WP_TILE_AXES], int64_t most_blocks);

// Completes the refusal of a tile with the largest within it, cut from `axis` on, that `fits`.
void wp_tile_suggest(const wp_plan *plan, const int64_t tile[WP_TILE_AXES], int axis,
                     bool (*fits)(const wp_plan *plan, const int64_t tile[WP_TILE_AXES]), int64_t ub_needed,
                     wp_error *error);

// The vendor's search, which settles for one output if no tile is `good`. Returns whether one was. It tries a
// `target`-th of the planes, and then cuts each of the first `axes` in turn.
bool wp_tile_search(const wp_plan *plan, int64_t target, int axes,
                    bool (*good)(const wp_plan *plan, const int64_t tile[WP_TILE_AXES]),
                    int64_t tile[WP_TILE_AXES]);

void wp_flag_idle_cores(wp_plan *plan, int64_t tiles, int64_t tiles_per_block, int64_t blocks);
void wp_tile_flag_idle_cores(wp_plan *plan, const wp_tile_grid *grid);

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

int64_t wp_tile_grid_items(const wp_tile_grid *grid);

// Makes the tiles a program's items.
void wp_tile_grid_describe(const wp_tile_grid *grid, wp_program *program);

// A wp_kernel's `share` and `item_of`, for constants that start with their grid.
wp_range wp_tile_program_share(const wp_program *program, int64_t block);
int64_t wp_tile_program_item_of(const wp_program *program, int64_t element);

void wp_tile_at(const wp_tile_grid *grid, int64_t item, int64_t value_bytes, wp_tile *tile);

static inline int64_t wp_tile_taps(const wp_tile_grid *grid, const wp_tile *tile) {
  return wp_mul_sat(wp_mul_sat(tile->extent[0], wp_volume(tile->extent + 1)), wp_volume(grid->kernel));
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
