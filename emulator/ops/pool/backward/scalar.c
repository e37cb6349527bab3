// The scalar strategy: the scalar unit adds one window at a time. It takes the 2-D jobs whose windows are too
// large for SIMT, and too few for scatter's lanes.
#include "emulator/ops/pool/backward/hazards.h"

enum { KEY = 301 };

// NOLINTBEGIN(bugprone-macro-parentheses): offsetof takes none
#define PIECE_CUT(name, suffix, cut)                                                                    \
  WP_BACKWARD_FIELD(name "Inner" suffix, cut.inner), WP_BACKWARD_FIELD(name "Outer" suffix, cut.outer), \
      WP_BACKWARD_FIELD(name "Tail" suffix, cut.tail)
// NOLINTEND(bugprone-macro-parentheses)
#define PIECES(suffix, kind)                                 \
  PIECE_CUT("argmaxNc", suffix, pieces[kind].cuts[0]),       \
      PIECE_CUT("argmaxH", suffix, pieces[kind].cuts[WP_H]), \
      PIECE_CUT("argmaxW", suffix, pieces[kind].cuts[WP_W]), \
      WP_BACKWARD_FIELD("argmaxInnerLoop" suffix, pieces[kind].count)

static const wp_placed_field fields[] = {
    WP_BACKWARD_ARGMAX_2D,  WP_BACKWARD_WINDOW_2D, WP_BACKWARD_CUT("highAxis", WP_PLANES_AXIS),
    WP_BACKWARD_PLANE_CUTS, WP_BACKWARD_SHARES,    WP_BACKWARD_BUFFERS,
    PIECES("", 0),          PIECES("Tail", 1)};

static const char *const unlogged[] = {WP_UNLOGGED_2D, NULL};

static const wp_tiling_form form = {
    WP_PLACED(fields),
    WP_BACKWARD_CHOICES,
    .log = {.marks = {"MaxPoolGradWithArgmaxV3ScalarTilingInfo"},
            .qualifiers = {"inputData."},
            .aliases = wp_backward_aliases_2d,
            .unlogged = unlogged,
            .cuts = {WP_LOGGED_AXIS("highAxis"), WP_LOGGED_PLANE}},
};

// A quarter of the UB holds a tile's sums, and another a piece of its windows.
static int64_t quarter_of(const wp_plan *plan) { return plan->device.ub_bytes / (2 * WP_BUFFER_SETS); }

static int64_t windows_in(const wp_pool *pool, int64_t bytes) {
  return wp_round_down(bytes / (pool->value_bytes + pool->index_bytes), WP_BLOCK_BYTES / pool->value_bytes);
}

// Narrows planes, rows and columns to the longest contiguous run of at most `most` elements.
static void take_run(int64_t extents[WP_AXES], int64_t most) {
  int64_t origin[WP_AXES] = {0};
  wp_cut_window(origin, extents, most, 0);
}

static wp_pieces cut_box(const wp_backward_tiling *tiling, int64_t planes, int64_t room) {
  const wp_window_geometry geometry = wp_without_dilation(tiling->geometry);
  int64_t box[WP_AXES] = {planes};
  for (int axis = WP_H; axis < WP_AXES; axis++)
    box[axis] = wp_min(wp_most_windows(&geometry, axis, tiling->cuts[axis + 1].inner), geometry.output[axis]);
  int64_t piece[WP_AXES] = {box[0], box[1], box[2]};
  take_run(piece, room);
  wp_pieces pieces;
  for (int axis = 0; axis < WP_AXES; axis++) pieces.cuts[axis] = wp_cut_of(box[axis], piece[axis]);
  pieces.count = wp_count_tiles(pieces.cuts, WP_AXES);
  return pieces;
}

static bool choose_tile(const wp_plan *plan, int64_t tile[WP_POOLING_RANK], wp_error *error) {
  const wp_pool *pool = wp_pool_of(plan);
  const int64_t room = quarter_of(plan) / WP_SUM_BYTES;
  if (plan->job.override.tile.given) {
    if (!wp_backward_read_tile(plan, tile, error)) return false;
    const int64_t elements = tile[WP_PLANES_AXIS] * wp_volume(tile + 1);
    return elements <= room ||
           wp_illegal(error, "ub_capacity",
                      "override.tile has %ld elements, and a quarter of the UB holds %ld sums", elements,
                      room);
  }
  wp_backward_whole(pool, tile);
  int64_t run[WP_AXES] = {wp_ceil_div(pool->planes, plan->device.cores), tile[WP_ROWS_AXIS],
                          tile[WP_COLUMNS_AXIS]};
  take_run(run, room);
  tile[WP_PLANES_AXIS] = run[0];
  tile[WP_ROWS_AXIS] = run[WP_H];
  tile[WP_COLUMNS_AXIS] = run[WP_W];
  return true;
}

static bool tile_job(wp_plan *plan, wp_error *error) {
  const wp_pool *pool = wp_pool_of(plan);
  int64_t tile[WP_POOLING_RANK];
  if (!choose_tile(plan, tile, error)) return false;
  const int64_t room = windows_in(pool, quarter_of(plan));
  wp_backward_tiling *tiling = wp_backward_begin(plan, tile);
  tiling->buffers =
      (wp_backward_buffers){quarter_of(plan), room * pool->value_bytes, room * pool->index_bytes};
  tiling->pieces[0] = cut_box(tiling, tiling->cuts[WP_PLANES_AXIS].inner, room);
  tiling->pieces[1] = cut_box(tiling, tiling->cuts[WP_PLANES_AXIS].tail, room);
  plan->tiling_key = KEY;
  return true;
}

// The windows in the larger of the two kinds of piece.
static int64_t largest_piece(const wp_backward_tiling *tiling) {
  int64_t largest = 0;
  for (int kind = 0; kind < WP_COUNT(tiling->pieces); kind++) {
    const wp_cut *cuts = tiling->pieces[kind].cuts;
    const int64_t extents[WP_AXES] = {cuts[0].inner, cuts[WP_H].inner, cuts[WP_W].inner};
    largest = wp_max(largest, wp_volume(extents));
  }
  return largest;
}

static bool adopt(wp_plan *plan) {
  return wp_backward_adopt(plan) && largest_piece(wp_backward_tiling_of(plan)) > 0;
}

// Each buffer starts on a block, which a quarter of the UB need not be a multiple of.
static int64_t ub_needed(wp_backward_buffers buffers) {
  buffers.sums = wp_round_up(buffers.sums, WP_BLOCK_BYTES);
  return wp_backward_ub_bytes(buffers);
}

static void prepare(const wp_plan *plan, wp_program *program) {
  const wp_pool *pool = wp_pool_of(plan);
  wp_backward_launch launch = wp_backward_launch_for(plan, WP_SCALAR_ADDS);
  wp_backward_buffers *buffers = &launch.tiling.buffers;
  launch.piece_room = largest_piece(&launch.tiling);
  if (!plan->job.tiling.given && ub_needed(*buffers) > plan->device.ub_bytes) {
    const int64_t room = windows_in(pool, quarter_of(plan) - WP_BLOCK_BYTES);
    *buffers = (wp_backward_buffers){buffers->sums, room * pool->value_bytes, room * pool->index_bytes};
    launch.piece_room = wp_min(launch.piece_room, room);
  }
  wp_backward_prepare(&launch, program);
}

static void review(wp_plan *plan) {
  const wp_backward_launch vendors = wp_backward_launch_for(plan, WP_SCALAR_ADDS);
  if (!plan->job.tiling.given && ub_needed(vendors.tiling.buffers) > plan->device.ub_bytes) {
    wp_plan_flag(
        plan, WP_HAZARD_UB_OVERRUN,
        "filled to blocks, the tiling's buffers take %ld bytes of UB, and ub_bytes is %ld. This run loads "
        "shorter pieces",
        ub_needed(vendors.tiling.buffers), plan->device.ub_bytes);
  }
  wp_flag_scalar_hazards(plan, &vendors);
}

// Contiguous tiles.
static void describe_space(const wp_plan *plan, wp_space *space) {
  const wp_pool *pool = wp_pool_of(plan);
  const int64_t whole[WP_AXES] = {pool->planes, pool->geometry.input[WP_H], pool->geometry.input[WP_W]};
  const int64_t room = quarter_of(plan) / WP_SUM_BYTES;
  wp_knob *runs = wp_space_add_run(space, offsetof(wp_override, tile), 0, whole, WP_AXES);
  wp_knob_add_runs(runs, whole, WP_AXES, room, wp_knob_add_divisions);
}

static const wp_kernel kernel = {
    .prepare = prepare, .share = wp_backward_share, .step = wp_backward_step, .item_of = wp_backward_item_of};

const wp_strategy wp_backward_scalar = {
    .name = "scalar",
    .summary = "sums a tile of the result in the UB, one window at a time on the scalar unit",
    .units = WP_UNIT_VECTOR_REGISTERS,
    .forms = {&form},
    .can_run = wp_pool_is_planar,
    .admits_all = "it runs every NCHW job",
    .tile = tile_job,
    .adopt = adopt,
    .review = review,
    .overrides = {"tile"},
    .describe_space = describe_space,
    .kernel = &kernel,
    .can_fuse = wp_backward_tiles_can_fuse,
    .stand_in = wp_backward_tiles_stand_in,
};
