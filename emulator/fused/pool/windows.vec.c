// Takes one window at a time, with the lanes along its rows, or else along its channels.
//
// A long window is cut, in scan order, into segments of one step each. Where windows are few, threads take
// shares of the segments, and the last to finish joins their results. A scan only finds the winner's place,
// which is its index counted from the segment's first tap; its bits are then read from the input.
#include "emulator/fused/pool/routines.h"
#include "emulator/fused/pool/winner.h"

enum {
  WAYS = 4,          // vectors in flight
  CHANNEL_TAPS = 8,  // that some of the channels take before the others have their turn
};

typedef struct {
  wp_leaders leaders;
  bool careful;  // the last segment had a NaN, so this one probably has too
} scratch;

typedef struct {
  const char *from;
  int64_t taps[WP_AXES];
  int64_t step[WP_AXES];  // in places
  int64_t place_bytes;
  bool dense_rows;
  int64_t results;       // one for each channel, or for each of several windows that are clipped alike
  int64_t result_bytes;  // from one's taps to the next one's
  int64_t ahead;
} segment;

WP_INLINE wp_winners load_taps(wp_dtype dtype, const char *from, uint32_t place) {
  return (wp_winners){wp_pin(wp_load_values(dtype, from)), wp_splat(place)};
}

WP_INLINE wp_mask any_nan(int ways, const wp_winners each[WAYS]) {
  const wp_mask met = wp_either_nan(each[0].values, each[ways == 1 ? 0 : 1].values);
  return ways == WAYS ? wp_or(met, wp_either_nan(each[2].values, each[3].values)) : met;
}

// Folds vectors that lie at these places of a row. A lone one may have lanes that are not `present`.
WP_INLINE wp_winners fold_vectors(wp_dtype dtype, bool careful, int ways, const char *row,
                                  const int64_t at[WAYS], wp_mask present, wp_mask *nans) {
  wp_winners each[WAYS];
  WP_UNROLL for (int way = 0; way < ways; way++) {
    each[way] = load_taps(dtype, row + at[way] * wp_value_bytes(dtype), (uint32_t)at[way]);
  }
  if (ways == 1) each[0].values = wp_select_values(present, each[0].values, wp_lowest());
  *nans = wp_or(*nans, any_nan(ways, each));
  if (ways == 1) return each[0];
  const wp_winners first = wp_contest(each[0], each[1], careful);
  return ways == 2 ? first : wp_contest(first, wp_contest(each[2], each[3], careful), careful);
}

WP_INLINE void prefetch_vectors(wp_dtype dtype, int ways, const char *from) {
  WP_UNROLL for (int64_t line = 0; line < ways * WP_LANES * wp_value_bytes(dtype); line += WP_CACHE_LINE)
      __builtin_prefetch(from + line);
}

// A row is groups of WAYS vectors and then `ways` more, which overlap so as to end where it does. Until the
// end, a lane's place leaves out its own number.
WP_INLINE wp_mask scan_rows(wp_dtype dtype, bool careful, int ways, const segment *self, int32_t *places) {
  const int64_t bytes = wp_value_bytes(dtype);
  const int64_t length = self->taps[WP_W];
  const int64_t grouped = wp_round_down(length - 1, WAYS * WP_LANES);
  const int64_t group[WAYS] = {0, WP_LANES, 2 * WP_LANES, 3 * WP_LANES};
  int64_t rest[WAYS];
  WP_UNROLL for (int way = 0; way < WAYS; way++) {
    rest[way] = wp_max(wp_min(grouped + group[way], length - WP_LANES), 0);
  }
  const wp_mask present = wp_first_lanes((int)length);
  wp_mask nans = wp_no_lanes();
  for (int64_t result = 0; result < self->results; result++) {
    const char *from = self->from + result * self->result_bytes;
    wp_winners best = {wp_lowest()};
    for (int64_t d = 0; d < self->taps[WP_D]; d++) {
      for (int64_t h = self->taps[WP_H], row = d * self->step[WP_D]; h > 0; h--, row += self->step[WP_H]) {
        for (int64_t place = row; place < row + grouped; place += WAYS * WP_LANES) {
          prefetch_vectors(dtype, WAYS, from + place * bytes + self->ahead);
          wp_winners next = fold_vectors(dtype, careful, WAYS, from + place * bytes, group, present, &nans);
          next.places += (uint32_t)place;
          best = wp_contest(best, next, careful);
        }
        prefetch_vectors(dtype, ways, from + (row + grouped) * bytes + self->ahead);
        wp_winners next = fold_vectors(dtype, careful, ways, from + row * bytes, rest, present, &nans);
        next.places += (uint32_t)row;
        best = wp_contest(best, next, careful);
      }
    }
    best.places += wp_lane_numbers();
    places[result] = wp_winning_place(best, careful);
  }
  return nans;
}

// Folds `count` taps of a row, from `place` on, into `ways` vectors of channels from `first` on.
WP_INLINE wp_mask fold_channels(wp_dtype dtype, bool careful, int ways, const segment *self, int64_t first,
                                int64_t place, int64_t count, wp_winners *leaders) {
  const int64_t bytes = wp_value_bytes(dtype);
  const int64_t step = self->step[WP_W] * self->place_bytes;
  const int64_t ahead = wp_max(self->ahead, CHANNEL_TAPS * step);
  const char *from = self->from + place * self->place_bytes + first * bytes;
  wp_winners best[WAYS];
  WP_UNROLL for (int way = 0; way < ways; way++) best[way] = leaders[first / WP_LANES + way];
  wp_mask nans = wp_no_lanes();
  // A lone vector takes two taps at a time, which halves the wait for `best`.
  for (; ways == 1 && count > 1; count -= 2, place += 2 * self->step[WP_W], from += 2 * step) {
    __builtin_prefetch(from + ahead);
    __builtin_prefetch(from + ahead + step);
    const wp_winners two[WAYS] = {load_taps(dtype, from, (uint32_t)place),
                                  load_taps(dtype, from + step, (uint32_t)(place + self->step[WP_W]))};
    best[0] = wp_contest(best[0], wp_contest(two[0], two[1], careful), careful);
    nans = wp_or(nans, any_nan(2, two));
  }
  for (; count > 0; count--, place += self->step[WP_W], from += step) {
    prefetch_vectors(dtype, ways, from + ahead);
    wp_winners next[WAYS];
    WP_UNROLL for (int way = 0; way < ways; way++) {
      next[way] = load_taps(dtype, from + way * WP_LANES * bytes, (uint32_t)place);
      best[way] = wp_contest(best[way], next[way], careful);
    }
    nans = wp_or(nans, any_nan(ways, next));
  }
  WP_UNROLL for (int way = 0; way < ways; way++) leaders[first / WP_LANES + way] = best[way];
  return nans;
}

// Channels that take several passes go a few taps at a time, so that memory is read nearly in order.
WP_INLINE wp_mask scan_channels(wp_dtype dtype, bool careful, const segment *self, int32_t *places) {
  const int64_t vectors = wp_ceil_div(self->results, WP_LANES);
  const int64_t most = vectors == 1 || vectors == WAYS ? self->taps[WP_W] : CHANNEL_TAPS;
  wp_winners leaders[WP_WINDOW_CHANNELS / WP_LANES];
  for (int64_t i = 0; i < vectors; i++) leaders[i] = (wp_winners){wp_lowest()};
  wp_mask nans = wp_no_lanes();
  for (int64_t d = 0; d < self->taps[WP_D]; d++) {
    for (int64_t h = 0; h < self->taps[WP_H]; h++) {
      for (int64_t w = 0; w < self->taps[WP_W]; w += most) {
        const int64_t place = d * self->step[WP_D] + h * self->step[WP_H] + w * self->step[WP_W];
        const int64_t count = wp_min(most, self->taps[WP_W] - w);
        int64_t first = 0;
        for (; first + (WAYS - 1) * WP_LANES < self->results; first += WAYS * WP_LANES)
          nans = wp_or(nans, fold_channels(dtype, careful, WAYS, self, first, place, count, leaders));
        for (; first < self->results; first += WP_LANES)
          nans = wp_or(nans, fold_channels(dtype, careful, 1, self, first, place, count, leaders));
      }
    }
  }
  for (int64_t i = 0; i < vectors; i++) wp_store(places + i * WP_LANES, leaders[i].places);
  return nans;
}

// Finds a place for each result, and returns whether there was a NaN.
WP_INLINE bool scan(wp_dtype dtype, bool careful, const segment *shared, int32_t *places) {
  const segment self = *shared;
  if (!self.dense_rows) return wp_mask_bits(scan_channels(dtype, careful, &self, places)) != 0;
  const int64_t last_vectors = (self.taps[WP_W] - 1) % (WAYS * WP_LANES) / WP_LANES + 1;
  switch (last_vectors) {
    case 1: return wp_mask_bits(scan_rows(dtype, careful, 1, &self, places)) != 0;
    case 2: return wp_mask_bits(scan_rows(dtype, careful, 2, &self, places)) != 0;
    default: return wp_mask_bits(scan_rows(dtype, careful, WAYS, &self, places)) != 0;
  }
}

WP_INLINE bool scan_by_dtype(wp_dtype dtype, bool careful, const segment *self, int32_t *places) {
  switch (dtype) {
    case WP_FLOAT32: return scan(WP_FLOAT32, careful, self, places);
    case WP_FLOAT16: return scan(WP_FLOAT16, careful, self, places);
    default: return scan(WP_BFLOAT16, careful, self, places);
  }
}

// Folds in a later stretch of the same window.
static void follow_with(wp_leaders *self, const wp_leaders *later, int64_t channels) {
  for (int64_t first = 0; first < channels; first += WP_LANES) {
    const wp_mask held =
        wp_holds((wp_floats)wp_load(self->values + first), (wp_floats)wp_load(later->values + first));
    const uint32_t all_lanes = (1U << WP_LANES) - 1;
    for (uint32_t beaten = all_lanes & ~wp_mask_bits(held); beaten; beaten &= beaten - 1) {
      const int64_t channel = first + __builtin_ctz(beaten);
      self->values[channel] = later->values[channel];
      self->indices[channel] = later->indices[channel];
    }
  }
}

// One window in each of a block's channels, or a run of windows in its only one.
typedef struct {
  const wp_pool_setup *setup;
  const char *plane;  // from the first channel
  int64_t first[WP_AXES], taps[WP_AXES];
  int64_t cuts[WP_AXES];  // segments along each axis
  int64_t results;
  int64_t plane_step, index_step;  // from one result's to the next's; the first is in elements
} window;

static void clip_window(const wp_fused_job *job, int64_t channels, const int64_t at[WP_POOLING_RANK],
                        window *self) {
  const wp_pool_setup *setup = wp_pool_setup_of(job);
  const int64_t start = at[WP_PLANES_AXIS] * setup->pitch[WP_PLANES_AXIS] + at[WP_CHANNELS_AXIS];
  self->setup = setup;
  self->results = channels;
  self->plane_step = 1;
  self->index_step = 0;
  self->plane = job->inputs[0] + start * setup->value_bytes;
  for (int axis = 0; axis < WP_AXES; axis++) {
    const wp_axis own = wp_axis_of(&setup->pooling.geometry, axis);
    const wp_taps taps = wp_taps_of(&own, at[axis + 1]);
    self->first[axis] = taps.first;
    self->taps[axis] = taps.count;
    const int64_t most = setup->segment[axis];
    self->cuts[axis] = taps.count <= most ? wp_min(taps.count, 1) : wp_ceil_div(taps.count, most);
  }
}

// Takes in the windows that follow in the box and are clipped alike, and moves `at` on to the last of them.
static void lengthen_run(const wp_fused_job *job, const wp_box *box, int64_t at[WP_POOLING_RANK],
                         window *self) {
  int axis = WP_W_AXIS;
  while (axis > WP_PLANES_AXIS && job->blocks.shape.dims[axis] == 1) axis--;
  self->results = wp_min(box->first[axis] + box->extent[axis] - at[axis], WP_WINDOW_CHANNELS);
  self->plane_step = self->setup->pitch[WP_PLANES_AXIS];
  if (axis > WP_PLANES_AXIS) {
    const wp_axis own = wp_axis_of(&self->setup->pooling.geometry, axis - 1);
    self->results = wp_min(self->results, wp_count_alike(&own, at[axis], wp_taps_of(&own, at[axis])));
    self->plane_step = 0;
    self->index_step = self->results > 1 ? own.stride * self->setup->pitch[axis] : 0;
  }
  at[axis] += self->results - 1;
}

static const char *element_at(const window *self, uint64_t index, int64_t result) {
  const int64_t element = (int64_t)index * self->setup->pooling.channels + result * self->plane_step;
  return self->plane + element * self->setup->value_bytes;
}

// Returns the index of its first tap.
static uint64_t cut_segment(const window *self, int64_t number, segment *cut) {
  const wp_pool_setup *setup = self->setup;
  const wp_window_geometry *geometry = &setup->pooling.geometry;
  int64_t first[WP_AXES];
  for (int64_t axis = WP_W, pitch = 1; axis >= WP_D; axis--) {
    int64_t skipped = 0;
    if (self->cuts[axis] > 1) {
      skipped = number % self->cuts[axis] * setup->segment[axis];
      number /= self->cuts[axis];
    }
    first[axis] = self->first[axis] + skipped * geometry->dilation[axis];
    cut->taps[axis] = wp_min(self->taps[axis] - skipped, setup->segment[axis]);
    cut->step[axis] = cut->taps[axis] > 1 ? pitch * geometry->dilation[axis] : 0;
    pitch *= geometry->input[axis];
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
  cut->dense_rows = wp_has_dense_rows(&setup->pooling);
  cut->results = self->results;
  cut->result_bytes = (self->plane_step + self->index_step) * setup->value_bytes;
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
  for (int64_t result = 0; result < self->results; result++)
    indices[result] = origin + (uint64_t)(result * self->index_step + places[result]);
}

static void read_values(const window *self, wp_leaders *leaders) {
  for (int64_t result = 0; result < self->results; result++)
    leaders->values[result] =
        wp_load_values(self->setup->pooling.dtype, element_at(self, leaders->indices[result], result))[0];
}

WP_INLINE void copy_values(const wp_fused_job *job, window self, const uint64_t *indices, int64_t offset,
                           size_t value_bytes) {
  char *values = job->outputs[0] + (size_t)offset * value_bytes;
  const int64_t channels = self.setup->pooling.channels;
  for (int64_t i = 0; i < self.results; i++, values += value_bytes)
    memcpy(values, self.plane + ((int64_t)indices[i] * channels + i * self.plane_step) * (int64_t)value_bytes,
           value_bytes);
}

static void write_indices(const wp_fused_job *job, const uint64_t *indices, int64_t count, int64_t offset) {
  char *to = job->outputs[1];
  if (wp_pool_setup_of(job)->pooling.index_bytes == 8) {
    memcpy(to + offset * 8, indices, (size_t)count * 8);
  } else {
    for (int64_t i = 0; i < count; i++) memcpy(to + (offset + i) * 4, &indices[i], 4);
  }
}

static void write_window(const wp_fused_job *job, const window *self, const uint64_t *indices,
                         int64_t offset) {
  if (self->setup->value_bytes == 4) {
    copy_values(job, *self, indices, offset, 4);
  } else {
    copy_values(job, *self, indices, offset, 2);
  }
  write_indices(job, indices, self->results, offset);
}

// A window with no tap inside the input gives -inf, and the index at which it would have started.
static void write_empty_window(const wp_fused_job *job, const window *self, int64_t offset) {
  const int64_t bytes = self->setup->value_bytes;
  const uint32_t lowest = wp_dtypes[self->setup->pooling.dtype].infinity | 1U << (8 * bytes - 1);
  const uint64_t index = wp_plane_index(self->setup->pooling.geometry.input, self->first);
  for (int64_t i = offset; i < offset + self->results; i++) {
    memcpy(job->outputs[0] + i * bytes, &lowest, (size_t)bytes);
    write_indices(job, &index, 1, i);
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
  if (step->part > 0) follow_with(&own->leaders, &later, self->results);
  if (step->part < count - 1) return count;
  if (job->shares == 1 || join_shares(job, step, wp_ceil_div(segments, each), &own->leaders))
    write_window(job, self, own->leaders.indices, offset);
  return count;
}

int64_t WP_FOR_HOST(wp_scan_windows)(const wp_fused_job *job, wp_fused_thread *thread,
                                     const wp_fused_step *step) {
  scratch *own = (scratch *)thread->scratch;
  if (!thread->warm) own->careful = false;
  thread->warm = true;
  int64_t at[WP_POOLING_RANK];
  memcpy(at, step->outputs.first, sizeof at);
  do {
    window self;
    clip_window(job, step->outputs.extent[WP_CHANNELS_AXIS], at, &self);
    const int64_t segments = wp_volume(self.cuts);
    const int64_t offset = wp_element_number(&job->blocks.shape, at);
    // Such a window is alone in its block.
    if (segments > 1) return scan_share(job, step, &self, own, offset);
    if (step->share > 0) break;
    if (segments == 0) {
      write_empty_window(job, &self, offset);
      continue;
    }
    if (wp_has_dense_rows(&self.setup->pooling)) lengthen_run(job, &step->outputs, at, &self);
    find_leaders(&self, 0, &own->careful, own->leaders.indices);
    write_window(job, &self, own->leaders.indices, offset);
  } while (wp_next_in_box(&step->outputs, WP_CHANNELS_AXIS, at));
  return 1;
}
