#include "emulator/ops/pool/backward/hazards.h"

#include "emulator/ops/pool/tiles.h"

enum { SURVEYED_RUN = 32 };

// The windows over the tiles of one axis.
typedef struct {
  int64_t most, fewest;  // over a tile that has any
  bool needs_dilation;   // to find a tile's first window
} survey;

// Of a long axis it takes the first tiles, the middle ones and the last.
static survey survey_axis(const wp_backward_tiling *tiling, int axis) {
  const wp_cut cut = tiling->cuts[axis + 1];
  const wp_window_geometry undilated = wp_without_dilation(tiling->geometry);
  const int64_t skipped = wp_max(cut.outer - 3 * SURVEYED_RUN, 0);
  survey found = {.fewest = INT64_MAX};
  for (int64_t i = 0; i < cut.outer - skipped; i++) {
    const int64_t gaps = i / SURVEYED_RUN;  // before its run; each has half of the skipped tiles
    const wp_range elements = wp_cut_at(cut, i + gaps * skipped / 2);
    const int64_t count = wp_windows_over(&tiling->geometry, axis, elements).count;
    found.most = wp_max(found.most, count);
    if (count > 0) found.fewest = wp_min(found.fewest, count);
    found.needs_dilation |= wp_windows_over(&undilated, axis, elements).count < count;
  }
  return found;
}

int wp_colliding_axis(const wp_backward_launch *launch) {
  const wp_backward_tiling *tiling = &launch->tiling;
  if (launch->variant == WP_NHWC_WIDE) return WP_NO_AXIS;  // a pass has one window
  for (int axis = 0; axis < WP_AXES; axis++) {
    const int64_t phases = tiling->phases[axis];
    if (phases < wp_most_windows(&tiling->geometry, axis, 1) &&
        wp_windows_over_a_tile(tiling, axis) >= 2 * phases)
      return axis;
  }
  return WP_NO_AXIS;
}

static void flag_axis(wp_plan *plan, const wp_backward_launch *vendors, int axis, survey windows) {
  const wp_backward_tiling *tiling = &vendors->tiling;
  const int64_t overlap = wp_most_windows(&tiling->geometry, axis, 1);
  const char letter = wp_axis_letter(axis);
  if (axis == wp_colliding_axis(vendors)) {
    wp_plan_flag(
        plan, WP_HAZARD_LANE_COLLISION,
        "a pass takes windows %ld apart on axis %c, but %ld can cover one element; the vendor's lanes "
        "collide and lose terms. This run's are %ld apart",
        tiling->phases[axis], letter, overlap, overlap);
  }
  if (wp_pool_of(plan)->channels_last && windows.needs_dilation) {
    wp_plan_flag(
        plan, WP_HAZARD_MISSED_WINDOWS,
        "the vendor's kernel ignores the dilation on axis %c, and misses windows that reach a tile. This "
        "run loads them all",
        letter);
  }
  if (!vendors->is_checked && tiling->cuts[axis + 1].outer > 1 && overlap > 1) {
    wp_plan_flag(
        plan, WP_HAZARD_STRAY_STORE,
        "dilated windows straddle the tiles on axis %c, and the key's kernel adds their terms outside "
        "the tile. This run takes the kernel that checks",
        letter);
  }
}

static void flag_loads(wp_plan *plan, const wp_backward_launch *vendors, const survey windows[WP_AXES]) {
  const wp_backward_tiling *tiling = &vendors->tiling;
  const bool is_nhwc = wp_pool_of(plan)->channels_last;
  const wp_cut channels = tiling->cuts[WP_CHANNELS_AXIS];
  const int64_t gap = is_nhwc ? tiling->channels - wp_min(channels.inner, channels.tail)
                              : tiling->geometry.output[WP_W] - windows[WP_W].fewest;
  if (windows[is_nhwc ? WP_W : WP_H].most > 1 && gap > UINT32_MAX / vendors->index_bytes) {
    wp_plan_flag(
        plan, WP_HAZARD_DMA_GAP_WRAP,
        "the gap between loaded rows of indices is %ld bytes; the vendor's kernel narrows it to 32 bits "
        "and loads the wrong rows",
        gap * vendors->index_bytes);
  }
  if (vendors->variant != WP_SCATTER_2D || wp_volume(tiling->geometry.dilation) == 1) return;
  const int64_t box = wp_mul_sat(wp_longest_cut(tiling->cuts[WP_PLANES_AXIS]),
                                 windows[WP_H].most * wp_padded_row(vendors, windows[WP_W].most));
  const int64_t room =
      wp_min(tiling->buffers.grads / vendors->value_bytes, tiling->buffers.indices / vendors->index_bytes);
  if (box > room) {
    wp_plan_flag(
        plan, WP_HAZARD_BOX_OVERRUN,
        "with dilation, a tile's windows take %ld places, and its buffers have %ld; the vendor's loads "
        "overrun them. This run enlarges the buffers, and loads in pieces what still does not fit",
        box, room);
  }
}

void wp_flag_scatter_hazards(wp_plan *plan, const wp_backward_launch *vendors) {
  if (wp_plan_has_hazard(plan, WP_HAZARD_EMPTY_WINDOW)) {
    wp_plan_flag(
        plan, WP_HAZARD_STRAY_INDEX,
        "the forward gives an empty window an index that may lie outside it, and the vendor's kernel "
        "trusts its indices. A run refuses such an index");
  }
  survey windows[WP_AXES];
  for (int axis = 0; axis < WP_AXES; axis++) {
    windows[axis] = survey_axis(&vendors->tiling, axis);
    flag_axis(plan, vendors, axis, windows[axis]);
  }
  flag_loads(plan, vendors, windows);
  wp_flag_idle_cores(plan, wp_backward_items(&vendors->tiling), vendors->tiling.shares);
}

// The windows that the vendor's scalar kernel loads along an axis of its pieces.
static int64_t covered_by(const wp_pieces *pieces, int axis) {
  return wp_add_sat(wp_mul_sat(wp_max(pieces->cuts[axis].outer - 1, 0), pieces->cuts[axis].inner),
                    pieces->cuts[axis].tail);
}

static void flag_pieces(wp_plan *plan, const wp_backward_tiling *tiling, const wp_pieces *pieces,
                        const int64_t box[WP_AXES]) {
  const int64_t width = tiling->geometry.output[WP_W];
  const int64_t count = wp_count_tiles(pieces->cuts, WP_AXES);
  for (int axis = 0; axis < WP_AXES; axis++) {
    if (covered_by(pieces, axis) >= box[axis]) continue;
    wp_plan_flag(
        plan, WP_HAZARD_MISSED_WINDOWS,
        "%ld windows reach a tile on axis %c, and the vendor's pieces hold %ld. This run loads them all",
        box[axis], "NHW"[axis], covered_by(pieces, axis));
  }
  if (pieces->count != count) {
    wp_plan_flag(plan, pieces->count < count ? WP_HAZARD_MISSED_WINDOWS : WP_HAZARD_BOX_OVERREAD,
                 "a tile's windows make %ld pieces, and the vendor's kernel loads %ld", count, pieces->count);
  }
  if (pieces->cuts[WP_H].inner > 1 && pieces->cuts[WP_W].inner < width) {
    wp_plan_flag(
        plan, WP_HAZARD_WRONG_BURST,
        "a piece has %ld rows of %ld windows, out of %ld; the vendor's kernel loads it as one burst, and "
        "gets the wrong ones. This run loads it row by row",
        pieces->cuts[WP_H].inner, pieces->cuts[WP_W].inner, width);
  }
}

// The last tile's box starts at its first window, and has its planned extents.
static void flag_overread(wp_plan *plan, const wp_backward_tiling *tiling) {
  const wp_pieces *pieces = &tiling->pieces[1];
  const int64_t *output = tiling->geometry.output;
  int64_t last_piece[WP_AXES];
  for (int axis = WP_H; axis < WP_AXES; axis++) {
    const wp_cut cut = tiling->cuts[axis + 1];
    const int64_t first = wp_windows_over(&tiling->geometry, axis, wp_cut_at(cut, cut.outer - 1)).first;
    last_piece[axis] = wp_add_sat(first, covered_by(pieces, axis) - pieces->cuts[axis].tail);
  }
  const int64_t end = wp_add_sat(wp_add_sat(wp_mul_sat(last_piece[WP_H], output[WP_W]), last_piece[WP_W]),
                                 wp_mul_sat(pieces->cuts[WP_H].tail, pieces->cuts[WP_W].tail));
  if (end <= wp_volume(output) && covered_by(pieces, 0) <= tiling->cuts[WP_PLANES_AXIS].tail) return;
  wp_plan_flag(
      plan, WP_HAZARD_BOX_OVERREAD,
      "the vendor's kernel does not clip the last tile's box of windows, and reads past the end of grad "
      "and indices. This run clips it");
}

static void flag_range_test(wp_plan *plan, const wp_backward_tiling *tiling) {
  const wp_cut rows = tiling->cuts[WP_ROWS_AXIS], columns = tiling->cuts[WP_COLUMNS_AXIS];
  const wp_window_geometry *geometry = &tiling->geometry;
  const bool meets_next_row = rows.outer > 1 && geometry->kernel[WP_H] * geometry->stride[WP_H] > 1;
  const bool meets_next_column = columns.outer > 1 && geometry->kernel[WP_W] * geometry->stride[WP_W] > 1;
  const int64_t reached_rows = meets_next_row ? rows.inner + 1 : rows.inner;
  const int64_t furthest = wp_add_sat(wp_mul_sat(reached_rows, columns.inner), meets_next_column ? 1 : 0);
  if (!(meets_next_row || meets_next_column) || furthest <= tiling->buffers.sums / WP_SUM_BYTES) return;
  wp_plan_flag(
      plan, WP_HAZARD_STRAY_STORE,
      "the vendor's range test lets through the row and the column after a tile, and such a term can land "
      "past the buffer of sums. This run tests exactly");
}

static void flag_scattered_tile(wp_plan *plan, const wp_backward_tiling *tiling) {
  bool has_several = false;  // on an earlier axis
  for (const wp_cut *cut = tiling->cuts; cut < tiling->cuts + WP_POOLING_RANK; cut++) {
    if (has_several && cut->outer > 1) {
      plan->kernel_changes |= WP_CHANGE_STORE;
      wp_plan_flag(
          plan, WP_HAZARD_SCATTERED_TILE,
          "a tile's elements are not contiguous, and the vendor's kernel stores them as if they were");
    }
    has_several |= wp_longest_cut(*cut) > 1;
  }
}

void wp_flag_scalar_hazards(wp_plan *plan, const wp_backward_launch *vendors) {
  const wp_backward_tiling *tiling = &vendors->tiling;
  const wp_cut planes = tiling->cuts[WP_PLANES_AXIS];
  int64_t box[WP_AXES] = {planes.inner, survey_axis(tiling, WP_H).most, survey_axis(tiling, WP_W).most};
  flag_pieces(plan, tiling, &tiling->pieces[0], box);
  box[0] = planes.tail;
  flag_pieces(plan, tiling, &tiling->pieces[1], box);
  flag_overread(plan, tiling);
  flag_range_test(plan, tiling);
  flag_scattered_tile(plan, tiling);
  wp_flag_idle_cores(plan, wp_backward_items(tiling), tiling->shares);
}
