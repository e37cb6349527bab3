// An item is one output of a group of planes. Each step pools a piece of its window's real taps as split_w
// would a tile, and merges the piece's winner into the best so far.
#include "emulator/ops/pool/a2/kernels/group.h"

// Blocks of the values and the indices.
enum { BEST, PIECE, PIECE_INDEX };

static void prepare(const wp_plan *plan, wp_program *program) { wp_group_prepare(plan, WP_FLOAT32, program); }

static wp_ub_operand block_of(const wp_ub_buffer *buffer, int64_t block) {
  return wp_dense(buffer, block * WP_BLOCK_BYTES);
}

// Narrows the box from a window's start to one piece of its real taps, and returns how many there are.
static int64_t cut_piece(wp_group_box *box, int64_t part) {
  const wp_split_layout *layout = &box->fixed->layout;
  const wp_window_geometry *geometry = &layout->geometry;
  int64_t pieces = 1;
  for (int axis = WP_W; axis >= WP_D; axis--) {
    const int64_t apart = geometry->dilation[axis];
    const int64_t first = wp_first_tap(box->corner[axis], apart);
    const int64_t end = wp_min(box->corner[axis] + wp_window_reach(geometry, axis), geometry->input[axis]);
    const int64_t taps = wp_ceil_div(wp_max(end - first, 0), apart);
    const int64_t count = wp_max(wp_ceil_div(taps, layout->piece[axis]), 1);
    const int64_t skipped = part % count * layout->piece[axis];
    box->corner[axis] = first + skipped * apart;
    box->taps[axis] = wp_min(taps - skipped, layout->piece[axis]);
    box->extent[axis] = (box->taps[axis] - 1) * apart + 1;
    part /= count;
    pieces *= count;
  }
  return wp_volume(box->taps) ? pieces : 0;
}

static int64_t step(wp_core *core, const wp_program *program, const wp_step *at) {
  const wp_group_constants *fixed = (const wp_group_constants *)program->constants;
  wp_tile tile;
  wp_tile_at(&fixed->layout.grid, at->item, wp_dtypes[fixed->dtype].bytes, &tile);
  wp_group_box box = {core,
                      fixed,
                      {tile.first[0], tile.extent[0]},
                      {tile.corner[WP_D], tile.corner[WP_H], tile.corner[WP_W]},
                      .outputs = {1, 1, 1}};
  const int64_t pieces = cut_piece(&box, at->part);
  const wp_ub_operand origin = wp_scalar((int64_t)wp_plane_index(fixed->layout.geometry.input, box.corner));
  const wp_repeats values = wp_repeated(core, WP_FLOAT32, 1, fixed->layout.lanes);
  const wp_repeats indices = wp_repeated(core, WP_INT32, 1, fixed->layout.lanes);
  const wp_best_taps best = {block_of(&fixed->values, BEST), block_of(&fixed->indices, BEST)};
  if (at->part == 0) {
    wp_ub_copy(values, best.values, wp_scalar(wp_lowest_bits(WP_FLOAT32)));
    wp_ub_copy(indices, best.indices, origin);
  }
  if (pieces > 0) {
    const wp_best_taps piece = {block_of(&fixed->values, PIECE), block_of(&fixed->indices, PIECE_INDEX)};
    wp_group_load(&box);
    wp_group_pool(&box, PIECE);
    wp_group_decode(&box, piece.indices, block_of(&fixed->indices, PIECE), fixed->layout.lanes);
    wp_ub_binary(indices, piece.indices, piece.indices, WP_V_ADD, origin);
    wp_take_tap(values, indices, &best, &piece,
                (wp_ub_operand[]){block_of(&fixed->work, 0), block_of(&fixed->work, 1)});
  }
  if (at->part < pieces - 1) return pieces;
  wp_group_store(&box, WP_VALUES, tile.first + 1,
                 wp_group_by_plane(&box, &fixed->box, &fixed->values, WP_FLOAT32));
  wp_group_store(&box, WP_INDICES, tile.first + 1,
                 wp_group_by_plane(&box, &fixed->box, &fixed->indices, WP_INT32));
  return wp_max(pieces, 1);
}

const wp_kernel wp_huge_kernel_kernel = {
    .prepare = prepare, .share = wp_group_share, .step = step, .item_of = wp_tile_program_item_of};
