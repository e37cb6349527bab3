// The inner loops of a sweep: they fold the taps of a run of lines into winners.
#pragma once

#include "emulator/fused/pool/lines.h"

// Places lie a fixed way after their values, which is no multiple of a page.
enum { SHEET_CELLS = WP_SWEEP_ROOM + 288 };
typedef struct {
  _Alignas(64) cell values[SHEET_CELLS];
  cell places[SHEET_CELLS];
} sheet;

// One of the input's rows that an output's window crosses, from the first of them.
typedef struct {
  int64_t offset;
  uint32_t place;
} window_row;

typedef struct {
  const line_plan *plan;
  const cell *from;
  cell *to;  // in a sheet
  int64_t slabs;
  int64_t from_step;  // from slab to slab
  uint32_t place, place_step;
  int64_t row_count;
  const window_row *rows;
  int64_t ahead;  // to the input that is fetched meanwhile
  const wp_key_marks *marks;
} line_run;

// What is fixed in one build of the loops.
typedef struct {
  bool from_sheet;
  fetch_kind kind;
  int tap_count;
  bool many_rows;
  bool prefetches;
} loop_form;

typedef struct {
  tap first, second, third;  // the HELD_TAPS
  const tap *all;
} row_taps;

// A host may drop prefetches that come in a burst, so the input is asked for again shortly before its turn.
WP_INLINE void prefetch_twice(const cell *from, int64_t ahead) {
  enum { SOON = 3072 / CELL_BYTES };
  __builtin_prefetch(from + ahead);
  __builtin_prefetch(from + SOON);
}

WP_INLINE cells fetch(fetch_kind kind, const cell *from, wp_picks picks) {
  const wp_words bits =
      kind == LOAD ? wp_load(from) : wp_pick(CELL_BYTES, kind != PICK, (const char *)from, picks);
  return (cells)wp_pin((wp_floats)bits);
}

WP_INLINE winners fetch_tap(loop_form form, const line_run *run, const cell *from, tap self) {
  if (form.kind != PICK_SHARED) from += self.offset;
  if (form.kind == LOAD && form.prefetches) __builtin_prefetch(from + run->ahead);
  winners taken = {fetch(form.kind, from, self.picks), self.places};
  if (form.from_sheet) taken.places += fetch(form.kind, from + SHEET_CELLS, self.picks);
  if (HAS_KEYS && !form.from_sheet) taken.values = (cells)wp_keys_of((wp_words)taken.values, run->marks);
  return taken;
}

WP_INLINE winners fold_row(loop_form form, const line_run *run, const cell *from, const row_taps *taps) {
  const cell *start = from + taps->first.offset;
  if (form.kind == PICK_SHARED) from = start;
  if (form.kind == PICK && form.prefetches) __builtin_prefetch(start + run->ahead);
  if ((form.kind == PICK_WIDE || form.kind == PICK_SHARED) && form.prefetches) {
    prefetch_twice(start, run->ahead);
    if ((int)WP_VECTOR_BYTES >= WP_CACHE_LINE) prefetch_twice(start + CELLS, run->ahead);
  }
  winners best = fetch_tap(form, run, from, taps->first);
  if (form.tap_count > 1) best = contest(best, fetch_tap(form, run, from, taps->second), run->marks);
  if (form.tap_count > 2) best = contest(best, fetch_tap(form, run, from, taps->third), run->marks);
  if (form.tap_count <= HELD_TAPS) return best;
  // Two at a time, which halves the wait for `best`.
  const tap *next = taps->all + HELD_TAPS;
  if (form.tap_count % 2 == 0) best = contest(best, fetch_tap(form, run, from, *next++), run->marks);
  for (; next < taps->all + form.tap_count; next += 2) {
    const winners first = fetch_tap(form, run, from, next[0]);
    const winners second = fetch_tap(form, run, from, next[1]);
    best = contest(best, contest(first, second, run->marks), run->marks);
  }
  return best;
}

WP_INLINE winners load_winners(const cell *from) {
  return (winners){(cells)wp_load(from), (cells)wp_load(from + SHEET_CELLS)};
}

WP_INLINE void store_winners(cell *to, winners best) {
  wp_store(to, (wp_words)best.values);
  wp_store(to + SHEET_CELLS, (wp_words)best.places);
}

// For `ways` consecutive vectors, of which only the first in a cache line prefetches.
WP_INLINE void fold_windows(loop_form form, int ways, const line_run *run, const cell *from,
                            const row_taps *taps, cells place, cell *to) {
  winners best[2];
  WP_UNROLL for (int way = 0; way < ways; way++) {
    form.prefetches = !form.from_sheet && way * WP_VECTOR_BYTES % WP_CACHE_LINE == 0;
    best[way] = fold_row(form, run, from + way * CELLS, taps);
  }
  for (int64_t number = 1; form.many_rows && number < run->row_count; number++) {
    const window_row *row = &run->rows[number];
    WP_UNROLL for (int way = 0; way < ways; way++) {
      form.prefetches = way * WP_VECTOR_BYTES % WP_CACHE_LINE == 0;
      winners next = fold_row(form, run, from + row->offset + way * CELLS, taps);
      next.places += (cell)row->place;
      best[way] = contest(best[way], next, run->marks);
    }
  }
  WP_UNROLL for (int way = 0; way < ways; way++) {
    best[way].places += place;
    store_winners(to + way * CELLS, best[way]);
  }
}

WP_INLINE void fold_step(loop_form form, const line_run *run, const cell *from, const row_taps *taps,
                         int64_t lanes, cells place, cell *to) {
  int64_t lane = 0;
  for (; lane + CELLS < lanes; lane += 2 * CELLS)
    fold_windows(form, 2, run, from + lane, taps, place, to + lane);
  if (lane < lanes) fold_windows(form, 1, run, from + lane, taps, place, to + lane);
}

// Stores are of whole vectors, and what follows overwrites their overrun. Only the next line's earlier
// stretches are written already, so they are put back.
WP_INLINE void fold_stretch(loop_form form, const line_run *shared, const stretch *part) {
  const wp_key_marks marks = *shared->marks;
  line_run run = *shared;
  run.marks = &marks;
  const stretch self = *part;
  const row_taps taps = {self.taps[0], self.taps[1], self.taps[2], self.taps};
  const int64_t vectors = form.kind == LOAD ? self.vectors : 1;
  const int64_t slab = run.plan->shape.to_pitch;
  const int64_t line = run.plan->slabs * slab;
  const int64_t line_step = run.plan->slabs * run.from_step;
  const bool spoils = self.to > 0 && self.to + (self.steps - 1) * self.to_step + vectors * CELLS > line;
  const cell *source = run.from + self.from;
  cells line_place = splat(run.place + self.place);
  for (cell *start = run.to + self.to, *end = run.to + run.slabs * slab; start < end; start += line) {
    winners kept = {0};
    if (spoils) kept = load_winners(start - self.to + line);
    const cell *from = source;
    cell *to = start;
    cells place = line_place;
    for (int64_t step = self.steps; step > 0; step--) {
      fold_step(form, &run, from, &taps, vectors * CELLS, place, to);
      from += self.from_step;
      to += self.to_step;
      place += (cell)self.place_step;
    }
    if (spoils) store_winners(start - self.to + line, kept);
    source += line_step;
    line_place += (cell)run.place_step;
  }
}

// Each of the next three turns one more field of the form into a constant.
WP_INLINE void fold_by_rows(loop_form form, int tap_count, const line_run *run, const stretch *self) {
  form.tap_count = tap_count;
  if (form.from_sheet || run->row_count == 1) {
    fold_stretch(form, run, self);
  } else {
    form.many_rows = true;
    fold_stretch(form, run, self);
  }
}

WP_INLINE void fold_by_taps(loop_form form, fetch_kind kind, const line_run *run, const stretch *self) {
  form.kind = kind;
  switch (self->tap_count) {
    case 2: fold_by_rows(form, 2, run, self); break;
    case 3: fold_by_rows(form, 3, run, self); break;
    default: fold_by_rows(form, self->tap_count, run, self);
  }
}

WP_INLINE void fold_lines(loop_form form, const line_run *run) {
  for (const stretch *each = run->plan->stretches, *end = each + run->plan->count; each < end; each++) {
    switch (each->kind) {
      case LOAD: fold_by_taps(form, LOAD, run, each); break;
      case PICK: fold_by_taps(form, PICK, run, each); break;
      case PICK_WIDE: fold_by_taps(form, PICK_WIDE, run, each); break;
      case PICK_SHARED: fold_by_taps(form, PICK_SHARED, run, each); break;
    }
  }
}

typedef void line_folder(const line_run *run);

static void fold_input(const line_run *run) { fold_lines((loop_form){.from_sheet = false}, run); }
static void fold_sheet(const line_run *run) { fold_lines((loop_form){.from_sheet = true}, run); }
