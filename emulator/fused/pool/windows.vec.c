// Takes one window at a time, with the lanes along its rows, or else along its channels.
//
// A long window is cut, in scan order, into segments of one step each. Where windows are few, threads take
// shares of the segments, and the last to finish joins their results. A scan only finds the winner's place,
// which is its index counted from the segment's first tap; its bits are then read from the input.
#include "emulator/fused/pool/routines.h"
#include "emulator/fused/pool/winner.h"

enum { WAYS = 4 };  // vectors in flight

typedef struct {
  wp_leaders leaders;
  bool careful;  // the last segment had a NaN, so this one probably has too
} scratch;

typedef struct {
  const char *from;
  int64_t taps[WP_AXES];
  int64_t step[WP_AXES];  // in places
  int64_t place_bytes;
  int64_t channels;
  int64_t ahead;
} segment;

WP_INLINE wp_winners load_taps(wp_dtype dtype, const char *from, uint32_t place) {
  return (wp_winners){wp_pin(wp_load_values(dtype, from)), wp_splat(place)};
}

// Of WAYS consecutive vectors, with places that count from the first.
WP_INLINE wp_winners fold_vectors(wp_dtype dtype, bool careful, const char *from, wp_mask *nans) {
  wp_winners ways[WAYS];
  WP_UNROLL for (int way = 0; way < WAYS; way++) ways[way] =
      load_taps(dtype, from + way * WP_LANES * wp_value_bytes(dtype), (uint32_t)way * WP_LANES);
  *nans = wp_or(*nans, wp_or(wp_either_nan(ways[0].values, ways[1].values),
                             wp_either_nan(ways[2].values, ways[3].values)));
  return wp_contest(wp_contest(ways[0], ways[1], careful), wp_contest(ways[2], ways[3], careful), careful);
}

// A lane's place leaves out its own number. The last vector of a row overlaps the one before.
WP_INLINE wp_winners fold_row(wp_dtype dtype, bool careful, const segment *self, int64_t start,
                              wp_winners best, wp_mask *nans) {
  const int64_t length = self->taps[WP_W];
  const int64_t bytes = wp_value_bytes(dtype);
  int64_t place = start;
  for (; place + WAYS * WP_LANES <= start + length; place += WAYS * WP_LANES) {
    WP_UNROLL for (int64_t line = 0; line < WAYS * WP_LANES * bytes; line += WP_CACHE_LINE)
        __builtin_prefetch(self->from + place * bytes + self->ahead + line, 0, 2);
    wp_winners next = fold_vectors(dtype, careful, self->from + place * bytes, nans);
    next.places += (uint32_t)place;
    best = wp_contest(best, next, careful);
  }
  for (; place < start + length; place += WP_LANES) {
    const int64_t at = wp_max(wp_min(place, start + length - WP_LANES), start);
    __builtin_prefetch(self->from + at * bytes + self->ahead, 0, 2);
    wp_winners next = load_taps(dtype, self->from + at * bytes, (uint32_t)at);
    if (length < WP_LANES)
      next.values = wp_select_values(wp_first_lanes((int)length), next.values, wp_lowest());
    *nans = wp_or(*nans, wp_either_nan(next.values, next.values));
    best = wp_contest(best, next, careful);
  }
  return best;
}

WP_INLINE wp_mask scan_rows(wp_dtype dtype, bool careful, const segment *self, int32_t *place) {
  wp_winners best = {wp_lowest()};
  wp_mask nans = wp_no_lanes();
  for (int64_t d = 0; d < self->taps[WP_D]; d++) {
    for (int64_t h = 0; h < self->taps[WP_H]; h++)
      best = fold_row(dtype, careful, self, d * self->step[WP_D] + h * self->step[WP_H], best, &nans);
  }
  best.places += wp_lane_numbers();
  *place = wp_winning_place(best, careful);
  return nans;
}

WP_INLINE wp_mask scan_channels(wp_dtype dtype, bool careful, int ways, const segment *self, int64_t first,
                                int32_t *places) {
  const int64_t bytes = wp_value_bytes(dtype);
  wp_winners best[WAYS];
  WP_UNROLL for (int way = 0; way < ways; way++) best[way] = (wp_winners){wp_lowest()};
  wp_mask nans = wp_no_lanes();
  for (int64_t d = 0; d < self->taps[WP_D]; d++) {
    for (int64_t h = 0; h < self->taps[WP_H]; h++) {
      int64_t place = d * self->step[WP_D] + h * self->step[WP_H];
      for (int64_t w = 0; w < self->taps[WP_W]; w++, place += self->step[WP_W]) {
        const char *from = self->from + place * self->place_bytes + first * bytes;
        wp_mask met = wp_no_lanes();
        WP_UNROLL for (int way = 0; way < ways; way++) {
          if (way * WP_LANES * bytes % WP_CACHE_LINE == 0)
            __builtin_prefetch(from + way * WP_LANES * bytes + self->ahead, 0, 2);
          const wp_winners next = load_taps(dtype, from + way * WP_LANES * bytes, (uint32_t)place);
          met = wp_or(met, wp_either_nan(next.values, next.values));
          best[way] = wp_contest(best[way], next, careful);
        }
        nans = wp_or(nans, met);
      }
    }
  }
  WP_UNROLL for (int way = 0; way < ways; way++) wp_store(places + first + way * WP_LANES, best[way].places);
  return nans;
}

// Finds a place for each channel, and returns whether there was a NaN.
WP_INLINE bool scan(wp_dtype dtype, bool careful, const segment *shared, int32_t *places) {
  const segment self = *shared;
  if (self.place_bytes == wp_value_bytes(dtype) && self.step[WP_W] <= 1)
    return wp_mask_bits(scan_rows(dtype, careful, &self, places)) != 0;
  wp_mask nans = wp_no_lanes();
  int64_t first = 0;
  for (; first + (WAYS - 1) * WP_LANES < self.channels; first += WAYS * WP_LANES)
    nans = wp_or(nans, scan_channels(dtype, careful, WAYS, &self, first, places));
  for (; first < self.channels; first += WP_LANES)
    nans = wp_or(nans, scan_channels(dtype, careful, 1, &self, first, places));
  return wp_mask_bits(nans) != 0;
}

WP_INLINE bool scan_by_dtype(wp_dtype dtype, bool careful, const segment *self, int32_t *places) {
  return dtype == WP_FLOAT32   ? scan(WP_FLOAT32, careful, self, places)
         : dtype == WP_FLOAT16 ? scan(WP_FLOAT16, careful, self, places)
                               : scan(WP_BFLOAT16, careful, self, places);
}

// Folds in a later stretch of the same window.
static void follow_with(wp_leaders *self, const wp_leaders *later, int64_t channels) {
  for (int64_t first = 0; first < channels; first += WP_LANES) {
    const wp_mask beaten =
        wp_beats((wp_floats)wp_load(later->values + first), (wp_floats)wp_load(self->values + first), true);
    for (uint32_t lanes = wp_mask_bits(beaten); lanes; lanes &= lanes - 1) {
      const int64_t channel = first + __builtin_ctz(lanes);
      self->values[channel] = later->values[channel];
      self->indices[channel] = later->indices[channel];
    }
  }
}

typedef struct {
  const wp_pool_setup *setup;
  const char *plane;  // from the block's first channel
  int64_t channels;
  int64_t first[WP_AXES], taps[WP_AXES];
  int64_t cuts[WP_AXES];  // segments along each axis
} window;

static void clip_window(const wp_fused_job *job, const int64_t at[WP_POOLING_RANK], window *self) {
  const wp_pool_setup *setup = self->setup;
  self->plane = job->inputs[0] + (at[WP_PLANES_AXIS] * setup->pitch[WP_PLANES_AXIS] + at[WP_CHANNELS_AXIS]) *
                                     setup->value_bytes;
  for (int axis = 0; axis < WP_AXES; axis++) {
    const wp_axis own = wp_axis_of(&setup->pooling.geometry, axis);
    const wp_taps taps = wp_taps_of(&own, at[axis + 1]);
    self->first[axis] = taps.first;
    self->taps[axis] = taps.count;
    self->cuts[axis] =
        taps.count <= setup->segment[axis] ? taps.count > 0 : wp_ceil_div(taps.count, setup->segment[axis]);
  }
}

static const char *element_at(const window *self, uint64_t index, int64_t channel) {
  return self->plane + ((int64_t)index * self->setup->pooling.channels + channel) * self->setup->value_bytes;
}

// Returns the index of its first tap.
static uint64_t cut_segment(const window *self, int64_t number, segment *cut) {
  const wp_pool_setup *setup = self->setup;
  const wp_window_geometry *geometry = &setup->pooling.geometry;
  int64_t first[WP_AXES];
  for (int64_t axis = WP_W, pitch = 1; axis >= WP_D; pitch *= geometry->input[axis--]) {
    int64_t skipped = 0;
    if (self->cuts[axis] > 1) {
      skipped = number % self->cuts[axis] * setup->segment[axis];
      number /= self->cuts[axis];
    }
    first[axis] = self->first[axis] + skipped * geometry->dilation[axis];
    cut->taps[axis] = wp_min(self->taps[axis] - skipped, setup->segment[axis]);
    cut->step[axis] = cut->taps[axis] > 1 ? pitch * geometry->dilation[axis] : 0;
  }
  // Rows that follow on from each other are one long row.
  for (int axis = WP_H; axis >= WP_D && cut->step[WP_W] == 1; axis--) {
    if (cut->taps[axis] > 1 && cut->step[axis] != cut->taps[WP_W]) break;
    cut->taps[WP_W] *= cut->taps[axis];
    cut->taps[axis] = 1;
  }
  const uint64_t origin = wp_plane_index(geometry->input, first);
  cut->from = element_at(self, origin, 0);
  cut->place_bytes = setup->pooling.channels * setup->value_bytes;
  cut->channels = self->channels;
  cut->ahead = setup->ahead;
  return origin;
}

static void find_leaders(const window *self, int64_t number, bool *careful, uint64_t *indices) {
  const wp_dtype dtype = self->setup->pooling.dtype;
  segment cut;
  const uint64_t origin = cut_segment(self, number, &cut);
  int32_t places[WP_WINDOW_CHANNELS];
  if (*careful || scan_by_dtype(dtype, false, &cut, places))
    *careful = scan_by_dtype(dtype, true, &cut, places);
  for (int64_t channel = 0; channel < self->channels; channel++)
    indices[channel] = origin + (uint64_t)places[channel];
}

static void read_values(const window *self, wp_leaders *leaders) {
  for (int64_t channel = 0; channel < self->channels; channel++)
    leaders->values[channel] =
        wp_load_values(self->setup->pooling.dtype, element_at(self, leaders->indices[channel], channel))[0];
}

// A window with no tap inside the input gives -inf, and the index at which it would have started.
static void write_window(const wp_fused_job *job, const window *self, const uint64_t *indices,
                         int64_t offset) {
  const wp_pooling *pooling = &self->setup->pooling;
  const uint32_t lowest = wp_dtypes[pooling->dtype].infinity | 1U << (8 * self->setup->value_bytes - 1);
  for (int64_t channel = 0; channel < self->channels; channel++, offset++) {
    const uint64_t index = indices ? indices[channel] : wp_plane_index(pooling->geometry.input, self->first);
    const void *value = indices ? (const void *)element_at(self, index, channel) : &lowest;
    pooling->dtype == WP_FLOAT32 ? memcpy(job->outputs[0] + offset * 4, value, 4)
                                 : memcpy(job->outputs[0] + offset * 2, value, 2);
    pooling->index_bytes == 8 ? memcpy(job->outputs[1] + offset * 8, &index, 8)
                              : memcpy(job->outputs[1] + offset * 4, &index, 4);
  }
}

// Leaves a share's leaders with the others. True for the last of `count`, which then has the whole window's.
static bool join_shares(const wp_fused_job *job, const wp_fused_step *step, int64_t count,
                        wp_leaders *leaders) {
  wp_window_share *shares = (wp_window_share *)job->shared + step->block * job->shares;
  shares[step->share].leaders = *leaders;
  if (atomic_fetch_add(&shares->finished, 1) + 1 < count) return false;
  *leaders = shares->leaders;
  for (int64_t share = 1; share < count; share++)
    follow_with(leaders, &shares[share].leaders, step->outputs.extent[WP_CHANNELS_AXIS]);
  return true;
}

// For a window of several segments. Returns how many steps the share takes.
static int64_t scan_share(const wp_fused_job *job, const wp_fused_step *step, const window *self,
                          scratch *own, int64_t offset) {
  const int64_t segments = wp_volume(self->cuts);
  const int64_t each = wp_ceil_div(segments, job->shares);
  const int64_t count = wp_min(each, segments - step->share * each);
  if (count <= 0) return 1;
  wp_leaders later = {0};
  find_leaders(self, step->share * each + step->part, &own->careful, later.indices);
  read_values(self, &later);
  if (step->part == 0) own->leaders = later;
  if (step->part > 0) follow_with(&own->leaders, &later, self->channels);
  if (step->part == count - 1 &&
      (job->shares == 1 || join_shares(job, step, wp_ceil_div(segments, each), &own->leaders)))
    write_window(job, self, own->leaders.indices, offset);
  return count;
}

int64_t WP_FOR_HOST(wp_scan_windows)(const wp_fused_job *job, wp_fused_thread *thread,
                                     const wp_fused_step *step) {
  scratch *own = (scratch *)thread->scratch;
  if (!thread->warm) own->careful = false;
  thread->warm = true;
  window self = {wp_pool_setup_of(job), .channels = step->outputs.extent[WP_CHANNELS_AXIS]};
  int64_t at[WP_POOLING_RANK];
  memcpy(at, step->outputs.first, sizeof at);
  do {
    clip_window(job, at, &self);
    const int64_t segments = wp_volume(self.cuts);
    // Such a window is alone in its block.
    if (segments > 1) return scan_share(job, step, &self, own, wp_output_offset(job, at));
    if (step->share > 0) break;
    if (segments) find_leaders(&self, 0, &own->careful, own->leaders.indices);
    write_window(job, &self, segments ? own->leaders.indices : NULL, wp_output_offset(job, at));
  } while (wp_next_in_box(&step->outputs, WP_CHANNELS_AXIS, at));
  return 1;
}
