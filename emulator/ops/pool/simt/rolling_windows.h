// Threads of many channels whose windows overlap by half or more along a row: each input column is scanned
// once, and serves every window that holds it. For warps.vec.c.
#pragma once

#include "emulator/ops/pool/simt/threads.h"

enum { WP_ROLLING_CHANNELS = WP_IN_FLIGHT * WP_LANES, WP_MOST_COLUMNS = 16 };

WP_INLINE bool wp_windows_roll(const wp_thread_setup *setup) {
  const wp_window_geometry *geometry = &setup->geometry;
  return setup->by_channels.divisor >= WP_ROLLING_CHANNELS && geometry->dilation[WP_W] == 1 &&
         geometry->kernel[WP_W] >= 2 * geometry->stride[WP_W] && geometry->kernel[WP_W] <= WP_MOST_COLUMNS &&
         setup->most_taps[WP_D] * setup->most_taps[WP_H] > 1;
}

// Columns interleave in scan order, so their plane indices settle ties, and which NaN is the last.
WP_INLINE void merge_columns(bool careful, const wp_winners columns[WP_MOST_COLUMNS], wp_range taps,
                             wp_winners *won) {
  *won = columns[taps.first % WP_MOST_COLUMNS];
  for (int64_t column = taps.first + 1; column < taps.first + taps.count; column++) {
    const wp_winners *other = &columns[column % WP_MOST_COLUMNS];
    WP_UNROLL for (int i = 0; i < WP_IN_FLIGHT; i++) {
      wp_floats values = wp_pin(other->best[i]);
      wp_floats best = won->best[i];
      wp_mask take =
          wp_or(wp_greater(values, best),
                wp_and(wp_equal(values, best), wp_less((wp_ints)other->code[i], (wp_ints)won->code[i])));
      if (careful) {
        wp_mask later = wp_less((wp_ints)won->code[i], (wp_ints)other->code[i]);
        take = wp_or(take, wp_and(wp_either_nan(values, values), wp_or(later, wp_equal(best, best))));
      }
      won->best[i] = wp_select_values(take, values, best);
      won->code[i] = wp_select(take, other->code[i], won->code[i]);
    }
  }
}

// Runs WP_ROLLING_CHANNELS channels of `windows` neighbours in a row, from the cursor's on.
WP_INLINE void roll_channels(wp_core *core, const wp_warp_run *run, const wp_thread_cursor *start,
                             int64_t windows, wp_tap_walk walk, wp_dtype dtype) {
  const wp_thread_setup *setup = run->setup;
  const wp_result_store results = wp_results_of(core, setup);
  const int64_t channels = (int64_t)setup->by_channels.divisor;
  const int64_t bytes = wp_value_bytes(dtype);
  const int64_t row[WP_AXES] = {start->taps[WP_D].first, start->taps[WP_H].first, 0};
  const int64_t row_index = (int64_t)wp_plane_index(setup->geometry.input, row);
  wp_lane_source sources[WP_IN_FLIGHT];
  WP_UNROLL for (int i = 0; i < WP_IN_FLIGHT; i++) {
    int64_t element =
        (start->plane * setup->plane + row_index) * channels + start->channel + (int64_t)i * WP_LANES;
    sources[i].spans[0] = core->global[WP_INPUT].data + element * bytes;
  }
  wp_winners columns[WP_MOST_COLUMNS];
  bool met_nan = core->met_nan;
  for (int64_t window = 0, column = 0, nan_until = 0; window < windows; window++) {
    wp_range taps = wp_clip_taps(run, WP_W, start->at[WP_W] + window);
    wp_winners won;
    for (column = wp_max(column, taps.first); column < taps.first + taps.count; column++) {
      walk.first_byte = column * channels * bytes;
      wp_scan_windows((wp_scan_kind){dtype, WP_DENSE, .global = true}, sources, &walk, &met_nan, &won);
      if (met_nan) nan_until = column + 1;
      WP_UNROLL for (int i = 0; i < WP_IN_FLIGHT; i++) {
        columns[column % WP_MOST_COLUMNS].best[i] = won.best[i];
        columns[column % WP_MOST_COLUMNS].code[i] = won.code[i] + (uint32_t)(row_index + column);
      }
    }
    if (taps.first < nan_until) {
      merge_columns(true, columns, taps, &won);
    } else {
      merge_columns(false, columns, taps, &won);
    }
    WP_UNROLL for (int i = 0; i < WP_IN_FLIGHT; i++) {
      int64_t output = start->output + window * channels + start->channel + (int64_t)i * WP_LANES;
      wp_store_results(&results, dtype, output, won.best[i], won.code[i], WP_LANES);
    }
  }
  core->met_nan = met_nan;
}

// `outputs` hold whole windows, with all their channels.
WP_INLINE void wp_run_rolling_windows(wp_core *core, const wp_warp_run *run, wp_range outputs,
                                      wp_dtype dtype) {
  const int64_t channels = (int64_t)run->setup->by_channels.divisor;
  wp_tap_walk walk = wp_thread_walk(core, run);
  for (int64_t left = outputs.count / channels, output = outputs.first; left > 0;) {
    wp_thread_cursor start = wp_cursor_at(run, output);
    int64_t windows = wp_min(left, run->setup->geometry.output[WP_W] - start.at[WP_W]);
    wp_tap_walk column =
        wp_column_walk(&walk, (int32_t)start.taps[WP_D].count, (int32_t)start.taps[WP_H].count);
    // The last group of channels overlaps the one before, so that none is partly filled.
    for (int64_t channel = 0; channel < channels; channel += WP_ROLLING_CHANNELS) {
      start.channel = wp_min(channel, channels - WP_ROLLING_CHANNELS);
      roll_channels(core, run, &start, windows, column, dtype);
    }
    left -= windows;
    output += windows * channels;
  }
}
