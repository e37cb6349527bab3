// The scalar strategy: the scalar unit adds one window at a time. It takes the 2-D jobs whose windows are too
// large for SIMT, and too few for scatter's lanes.
#include "emulator/ops/pool/backward/hazards.h"

enum { KEY = 301 };

#define PIECE_CUT_FIELDS(axis, suffix) (axis "Inner" suffix), (axis "Outer" suffix), (axis "Tail" suffix)
#define PIECE_FIELDS(suffix)                                                 \
  PIECE_CUT_FIELDS("argmaxNc", suffix), PIECE_CUT_FIELDS("argmaxH", suffix), \
      PIECE_CUT_FIELDS("argmaxW", suffix), ("argmaxInnerLoop" suffix)

static const char *const fields[] = {
    WP_GEOMETRY_2D_FIELDS, WP_CUT_FIELDS("highAxis"), WP_CUT_FIELDS("hOutput"), WP_CUT_FIELDS("wOutput"),
    WP_SHARE_FIELDS,       WP_BUFFER_FIELDS,          PIECE_FIELDS(""),         PIECE_FIELDS("Tail")};
_Static_assert(WP_COUNT(fields) <= WP_MAX_FIELDS, "the fields must fit in a plan");

static const char *const unlogged[] = {WP_GEOMETRY_2D_FIELDS, NULL};

static const wp_backward_form form = {
    {.fields = fields,
     .field_count = WP_COUNT(fields),
     .log = {.marks = {"MaxPoolGradWithArgmaxV3ScalarTilingInfo"},
             .qualifiers = {"inputData."},
             .aliases = wp_backward_aliases_2d,
             .unlogged = unlogged,
             .cuts = {WP_LOGGED_AXIS("highAxis"), WP_LOGGED_PLANE}}},
    {WP_RUN_OF(geometry.output[WP_H], 2), WP_GEOMETRY_2D_RUNS, WP_CUT_2D_RUNS, WP_RUN_OF(tiles_per_block, 3),
     WP_RUN_OF(buffers, 3), WP_RUN_OF(pieces, 20)},
    .choices = {12, 35},
};

static bool admits(const wp_plan *plan, wp_note *reason) {
  (void)plan;
  return wp_verdict(true, reason, "it runs every NCHW job");
}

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
  wp_pieces pieces = {.count = 1};
  for (int axis = 0; axis < WP_AXES; axis++) {
    pieces.cuts[axis].inner = piece[axis];
    pieces.cuts[axis].outer = wp_ceil_div(box[axis], piece[axis]);
    pieces.cuts[axis].tail = box[axis] - (pieces.cuts[axis].outer - 1) * piece[axis];
    pieces.count *= pieces.cuts[axis].outer;
  }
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

static bool tile_job(wp_plan *plan, const wp_override *override, wp_error *error) {
  (void) override;
  const wp_pool *pool = wp_pool_of(plan);
  int64_t tile[WP_POOLING_RANK];
  if (!choose_tile(plan, tile, error)) return false;
  const int64_t room = windows_in(pool, quarter_of(plan));
  wp_backward_tiling tiling = wp_backward_tiling_for(plan, tile);
  tiling.buffers =
      (wp_backward_buffers){quarter_of(plan), room * pool->value_bytes, room * pool->index_bytes};
  tiling.pieces[0] = cut_box(&tiling, tiling.cuts[WP_PLANES_AXIS].inner, room);
  tiling.pieces[1] = cut_box(&tiling, tiling.cuts[WP_PLANES_AXIS].tail, room);
  plan->tiling_key = KEY;
  wp_backward_pack(plan, &tiling);
  return true;
}

// The windows in the larger of the two kinds of piece.
static int64_t largest_piece(const wp_backward_tiling *tiling) {
  int64_t largest = 0;
  for (const wp_pieces *pieces = tiling->pieces; pieces < tiling->pieces + WP_COUNT(tiling->pieces);
       pieces++) {
    const int64_t extents[WP_AXES] = {pieces->cuts[0].inner, pieces->cuts[1].inner, pieces->cuts[2].inner};
    largest = wp_max(largest, wp_volume(extents));
  }
  return largest;
}

static bool adopt(wp_plan *plan) {
  const wp_backward_tiling tiling = wp_backward_unpack(plan);
  return wp_backward_adopt(plan) && largest_piece(&tiling) > 0;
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

// Contiguous tiles, each axis cut in turn with those after it whole.
static void describe_space(const wp_plan *plan, wp_space *space) {
  const wp_pool *pool = wp_pool_of(plan);
  const int64_t whole[WP_AXES] = {pool->planes, pool->geometry.input[WP_H], pool->geometry.input[WP_W]};
  const int64_t room = quarter_of(plan) / WP_SUM_BYTES;
  wp_knob *runs = wp_space_add_run(space, offsetof(wp_override, tile), 0, whole, WP_AXES);
  for (int64_t axis = WP_W, inner = 1; axis >= 0 && inner <= room; inner *= whole[axis--]) {
    wp_knob extents = {0};
    wp_knob_add_divisions(&extents, whole[axis], room / inner);
    for (int i = 0; i < extents.count; i++) wp_knob_add(runs, extents.values[i] * inner);
  }
}

static const wp_kernel kernel = {
    .prepare = prepare, .share = wp_backward_share, .step = wp_backward_step, .item_of = wp_backward_item_of};

const wp_strategy wp_backward_scalar = {
    .name = "scalar",
    .summary = "sums a tile of the result in the UB, one window at a time on the scalar unit",
    .units = WP_UNIT_VECTOR_REGISTERS,
    .forms = {&form.form},
    .can_run = wp_pool_is_planar,
    .admits = admits,
    .tile = tile_job,
    .adopt = adopt,
    .review = review,
    .overrides = {"tile"},
    .describe_space = describe_space,
    .kernel = &kernel,
    .can_fuse = wp_backward_tiles_can_fuse,
    .stand_in = wp_backward_tiles_stand_in,
};
