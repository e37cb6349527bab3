// The inner loops of a sweep: they fold the taps of a run of lines into winners.
#pragma once

#include "emulator/fused/pool/lines.h"
#include "emulator/fused/pool/winner.h"

// Places lie a fixed way after their values, which is no multiple of a page.
enum { SHEET_LANES = WP_SWEEP_ROOM + 272 };
typedef struct {
  _Alignas(64) float values[SHEET_LANES];
  uint32_t places[SHEET_LANES];
} sheet;

// One of the input's rows that an output's window crosses, from the first of them.
typedef struct {
  int64_t offset;
  uint32_t place;
} window_row;

typedef struct {
  const line_plan *plan;
  const char *from;
  float *to;  // in a sheet
  int64_t slabs;
  int64_t from_step;  // from slab to slab
  uint32_t place, place_step;
  int64_t row_count;
  const window_row *rows;
  int64_t ahead;     // bytes, to the input that is fetched meanwhile
  int16_t infinity;  // of paired values
} line_run;

// What is fixed in one build of the loops.
typedef struct {
  wp_dtype dtype;
  bool paired;
  bool from_sheet;
  bool careful;
  fetch_kind kind;
  int tap_count;
  bool many_rows;
  bool prefetches;
} loop_form;

// Whether the input needs a careful scan.
typedef struct {
  wp_mask nans;
  wp_shorts doubt, infinity;  // for pairs
} watch;

WP_INLINE watch start_watch(const line_run *run) {
  return (watch){wp_no_lanes(), .infinity = (wp_shorts){0} + run->infinity};
}

WP_INLINE bool needs_care(loop_form form, watch seen) {
  if (!form.paired) return wp_mask_bits(seen.nans) != 0;
  const wp_words doubted = (wp_words)(seen.doubt >= seen.infinity);
  return wp_mask_bits(wp_less((wp_ints){0}, (wp_ints)(doubted >> 1))) != 0;
}

WP_INLINE wp_winners contest(loop_form form, wp_winners earlier, wp_winners later, const watch *seen) {
  return form.paired ? wp_contest_pairs(earlier, later, form.careful, seen->infinity)
                     : wp_contest(earlier, later, form.careful);
}

WP_INLINE wp_dtype fetched_dtype(wp_dtype dtype, bool careful) {
  return careful && dtype == WP_FLOAT16 ? WP_BFLOAT16 : dtype;
}

// The first three are held in registers.
typedef struct {
  tap first, second, third;
  const tap *all;
} row_taps;

// A host may drop prefetches that come in a burst, so the input is asked for again shortly before its turn.
WP_INLINE void prefetch_twice(const char *from, int64_t ahead) {
  enum { SOON_BYTES = 3072 };
  __builtin_prefetch(from + ahead);
  __builtin_prefetch(from + SOON_BYTES);
}

WP_INLINE wp_floats fetch(wp_dtype dtype, fetch_kind kind, const char *from, wp_picks picks) {
  return wp_pin(kind == LOAD ? wp_load_values(dtype, from) : wp_pick(dtype, kind != PICK, from, picks));
}

WP_INLINE wp_winners fetch_tap(loop_form form, const char *from, tap self, int64_t ahead, watch *seen) {
  if (form.kind != PICK_SHARED) from += self.offset * wp_value_bytes(form.dtype);
  if (form.kind == LOAD && form.prefetches) __builtin_prefetch(from + ahead);
  wp_winners taken = {fetch(fetched_dtype(form.dtype, form.careful), form.kind, from, self.picks),
                      self.places};
  if (form.careful && form.dtype == WP_FLOAT16) taken.values = wp_disguise_float16((wp_words)taken.values);
  if (form.paired && !form.from_sheet) {
    seen->doubt = wp_larger_shorts(seen->doubt, wp_doubt_in_keys((wp_shorts)taken.values, seen->infinity));
    if (!form.careful) taken.values = (wp_floats)wp_keys_of((wp_shorts)taken.values);
  }
  if (form.from_sheet)
    taken.places += (wp_words)fetch(WP_FLOAT32, form.kind, from + offsetof(sheet, places), self.picks);
  return taken;
}

// A quick scan of the input watches for NaNs.
WP_INLINE wp_winners fold_tap(loop_form form, wp_winners best, wp_winners next, watch *seen) {
  if (!form.from_sheet && !form.careful && !form.paired)
    seen->nans = wp_or(seen->nans, wp_either_nan(best.values, next.values));
  return contest(form, best, next, seen);
}

WP_INLINE wp_winners fold_row(loop_form form, const char *from, const row_taps *taps, int64_t ahead,
                              watch *seen) {
  const char *start = from + taps->first.offset * wp_value_bytes(form.dtype);
  if (form.kind == PICK_SHARED) from = start;
  if (form.kind == PICK && form.prefetches) __builtin_prefetch(start + ahead);
  if ((form.kind == PICK_WIDE || form.kind == PICK_SHARED) && form.prefetches) {
    prefetch_twice(start, ahead);
    if (WP_LANES * wp_value_bytes(form.dtype) >= WP_CACHE_LINE) prefetch_twice(start + WP_CACHE_LINE, ahead);
  }
  wp_winners best = fetch_tap(form, from, taps->first, ahead, seen);
  // A lone tap meets itself, to be watched like the others.
  best = fold_tap(form, best, form.tap_count > 1 ? fetch_tap(form, from, taps->second, ahead, seen) : best,
                  seen);
  if (form.tap_count > 2) best = fold_tap(form, best, fetch_tap(form, from, taps->third, ahead, seen), seen);
  if (form.tap_count <= 3) return best;
  // Two at a time, which halves the wait for `best`.
  const tap *next = taps->all + 3;
  if (form.tap_count % 2 == 0) best = fold_tap(form, best, fetch_tap(form, from, *next++, ahead, seen), seen);
  for (; next < taps->all + form.tap_count; next += 2) {
    const wp_winners first = fetch_tap(form, from, next[0], ahead, seen);
    const wp_winners second = fetch_tap(form, from, next[1], ahead, seen);
    best = contest(form, best, fold_tap(form, first, second, seen), seen);
  }
  return best;
}

WP_INLINE wp_winners load_winners(const float *from) {
  return (wp_winners){(wp_floats)wp_load(from), wp_load(from + SHEET_LANES)};
}

WP_INLINE void store_winners(float *to, wp_winners winners) {
  wp_store(to, (wp_words)winners.values);
  wp_store(to + SHEET_LANES, winners.places);
}

// For `ways` consecutive vectors, of which only the first prefetches.
WP_INLINE void fold_windows(loop_form form, int ways, const line_run *run, const char *from,
                            const row_taps *taps, wp_words place, float *to, watch *seen) {
  const int64_t bytes = wp_value_bytes(form.dtype);
  wp_winners best[2];
  WP_UNROLL for (int way = 0; way < ways; way++) {
    form.prefetches = !form.from_sheet && way * WP_LANES * bytes % WP_CACHE_LINE == 0;
    best[way] = fold_row(form, from + way * WP_LANES * bytes, taps, run->ahead, seen);
  }
  for (const window_row *row = run->rows + 1; form.many_rows && row < run->rows + run->row_count; row++) {
    WP_UNROLL for (int way = 0; way < ways; way++) {
      form.prefetches = way * WP_LANES * bytes % WP_CACHE_LINE == 0;
      wp_winners next = fold_row(form, from + (row->offset + way * WP_LANES) * bytes, taps, run->ahead, seen);
      next.places += row->place;
      best[way] = contest(form, best[way], next, seen);
    }
  }
  WP_UNROLL for (int way = 0; way < ways; way++) {
    if (!form.from_sheet && form.careful && !form.paired)
      seen->nans = wp_or(seen->nans, wp_either_nan(best[way].values, best[way].values));
    best[way].places += place;
    store_winners(to + way * WP_LANES, best[way]);
  }
}

WP_INLINE void fold_step(loop_form form, const line_run *run, const char *from, const row_taps *taps,
                         int64_t lanes, wp_words place, float *to, watch *seen) {
  const int64_t bytes = wp_value_bytes(form.dtype);
  int64_t lane = 0;
  for (; lane + WP_LANES < lanes; lane += 2 * WP_LANES)
    fold_windows(form, 2, run, from + lane * bytes, taps, place, to + lane, seen);
  if (lane < lanes) fold_windows(form, 1, run, from + lane * bytes, taps, place, to + lane, seen);
}

// Stores are of whole vectors, and what follows overwrites their overrun. Only the next line's earlier
// stretches are written already, so they are put back.
WP_INLINE bool fold_stretch(loop_form form, const line_run *shared, const stretch *part) {
  const line_run run = *shared;
  const stretch self = *part;
  const row_taps taps = {self.taps[0], self.taps[1], self.taps[2], self.taps};
  const int64_t bytes = wp_value_bytes(form.dtype);
  const int64_t vectors = form.kind == LOAD ? self.vectors : 1;
  const int64_t slab = run.plan->shape.to_pitch;
  const int64_t line = run.plan->slabs * slab;
  const int64_t line_step = run.plan->slabs * run.from_step * bytes;
  const bool spoils = self.to > 0 && self.to + (self.steps - 1) * self.to_step + vectors * WP_LANES > line;
  const char *source = run.from + self.from * bytes;
  wp_words line_place = wp_splat(run.place + self.place);
  watch seen = start_watch(&run);
  for (float *start = run.to + self.to, *end = run.to + run.slabs * slab; start < end; start += line) {
    wp_winners kept = {0};
    if (spoils) kept = load_winners(start - self.to + line);
    const char *from = source;
    float *to = start;
    wp_words place = line_place;
    for (int64_t step = self.steps; step > 0; step--) {
      fold_step(form, &run, from, &taps, vectors * WP_LANES, place, to, &seen);
      from += self.from_step * bytes;
      to += self.to_step;
      place += self.place_step;
    }
    if (spoils) store_winners(start - self.to + line, kept);
    source += line_step;
    line_place += run.place_step;
  }
  return !form.from_sheet && needs_care(form, seen);
}

WP_INLINE bool fold_by_rows(loop_form form, int tap_count, const line_run *run, const stretch *self) {
  form.tap_count = tap_count;
  if (form.from_sheet || (!form.careful && run->row_count == 1)) return fold_stretch(form, run, self);
  form.many_rows = true;
  return fold_stretch(form, run, self);
}

WP_INLINE bool fold_by_taps(loop_form form, fetch_kind kind, const line_run *run, const stretch *self) {
  form.kind = kind;
  if (self->tap_count == 2) return fold_by_rows(form, 2, run, self);
  if (self->tap_count == 3) return fold_by_rows(form, 3, run, self);
  return fold_by_rows(form, self->tap_count, run, self);
}

// Returns whether the input needs a careful scan.
WP_INLINE bool fold_lines(loop_form form, const line_run *run) {
  bool doubts = false;
  for (const stretch *each = run->plan->stretches, *end = each + run->plan->count; each < end; each++) {
    switch (each->kind) {
      case LOAD: doubts |= fold_by_taps(form, LOAD, run, each); break;
      case PICK: doubts |= fold_by_taps(form, PICK, run, each); break;
      case PICK_WIDE: doubts |= fold_by_taps(form, PICK_WIDE, run, each); break;
      case PICK_SHARED: doubts |= fold_by_taps(form, PICK_SHARED, run, each); break;
    }
  }
  return doubts;
}

typedef bool line_folder(const line_run *run);

#define FOLDER(name, ...) \
  static bool name(const line_run *run) { return fold_lines((loop_form){__VA_ARGS__}, run); }

FOLDER(fold_float32, WP_FLOAT32)
FOLDER(fold_float16, WP_FLOAT16)
FOLDER(fold_bfloat16, WP_BFLOAT16)
FOLDER(fold_sheet, WP_FLOAT32, .from_sheet = true)
FOLDER(fold_float32_carefully, WP_FLOAT32, .careful = true)
FOLDER(fold_float16_carefully, WP_FLOAT16, .careful = true)
FOLDER(fold_bfloat16_carefully, WP_BFLOAT16, .careful = true)
FOLDER(fold_sheet_carefully, WP_FLOAT32, .from_sheet = true, .careful = true)
FOLDER(fold_pairs, WP_FLOAT32, .paired = true)
FOLDER(fold_paired_sheet, WP_FLOAT32, .paired = true, .from_sheet = true)
FOLDER(fold_pairs_carefully, WP_FLOAT32, .paired = true, .careful = true)
FOLDER(fold_paired_sheet_carefully, WP_FLOAT32, .paired = true, .from_sheet = true, .careful = true)

// The quick one, then the careful one.
static line_folder *const input_folders[][2] = {[WP_FLOAT32] = {fold_float32, fold_float32_carefully},
                                                [WP_FLOAT16] = {fold_float16, fold_float16_carefully},
                                                [WP_BFLOAT16] = {fold_bfloat16, fold_bfloat16_carefully}};
static line_folder *const pair_folders[2] = {fold_pairs, fold_pairs_carefully};
// For single values, then for pairs.
static line_folder *const sheet_folders[2][2] = {{fold_sheet, fold_sheet_carefully},
                                                 {fold_paired_sheet, fold_paired_sheet_carefully}};
