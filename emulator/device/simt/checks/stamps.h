// The race check's rule for one cell of memory. It has no branches, so that it vectorises over a warp.
//
// A cell keeps the stamp of its last writer, and of two of the reads and atomics since: the latest, and one
// that is not ordered with it, from another block if there is any. An access that comes after both comes
// after them all.
#pragma once

#include <stdatomic.h>

#include "emulator/device/simt/lane.h"

// A stamp holds, from the top: 1 + the thread's number in the launch, its block's tick, an instruction, and a
// kind. 0 is no access.
enum { WP_STAMP_KIND_MASK = 3, WP_STAMP_INSTRUCTION_SHIFT = 2, WP_STAMP_TICK_SHIFT = 18 };
typedef enum { WP_PLAIN_READ, WP_VOLATILE_READ, WP_ATOMIC_ACCESS, WP_PLAIN_WRITE } wp_access_kind;

// Who last used each 2^log2_grain bytes of some memory.
typedef struct {
  uint64_t *writers;        // NULL if the memory is not watched
  uint64_t *last, *others;  // NULL if nothing reads it
  int log2_grain;
  // Where nothing reads it, most memory is written once, by whole warps. Such a write keeps only its first
  // lane's stamp, here, for each WP_WARP_LANES cells; their `writers` then stay untouched until they are
  // needed.
  _Atomic uint64_t *warp_writers;
} wp_shadow;

// In `warp_writers`, for cells that keep their own stamps. It is no write's stamp.
enum { WP_STAMPED_SINGLY = 1 };

typedef struct {
  uint64_t writer, last, other;
} wp_cell;

// What the lanes of one block share in one access.
typedef struct {
  int thread_shift;
  uint64_t first_thread, threads;  // the block's, as stamps count them
  uint64_t tick_mask, barrier_tick, sync_tick;
  bool defines;           // the access gives the memory a value without needing one
  bool starts_unwritten;  // the memory
} wp_stamp_rules;

WP_LANE_INLINE wp_access_kind wp_kind_of(uint64_t stamp) {
  return (wp_access_kind)(stamp & WP_STAMP_KIND_MASK);
}

WP_LANE_INLINE uint64_t wp_tick_of(const wp_stamp_rules *rules, uint64_t stamp) {
  return stamp >> WP_STAMP_TICK_SHIFT & rules->tick_mask;
}

// These give all ones for true, which a host's vectors handle better than a bool.
WP_LANE_INLINE uint64_t wp_truth(bool holds) { return holds ? UINT64_MAX : 0; }
WP_LANE_INLINE uint64_t wp_either(uint64_t truth, uint64_t a, uint64_t b) {
  return (a & truth) | (b & ~truth);
}

WP_LANE_INLINE uint64_t wp_conflicts(uint64_t stamp, wp_access_kind kind) {
  const uint64_t other = stamp & WP_STAMP_KIND_MASK;
  if (kind == WP_PLAIN_WRITE) return UINT64_MAX;
  if (kind == WP_VOLATILE_READ) return wp_truth(other == WP_PLAIN_WRITE);
  return wp_truth(other == WP_PLAIN_WRITE) |
         wp_truth(other == (kind == WP_PLAIN_READ ? WP_ATOMIC_ACCESS : WP_PLAIN_READ));
}

WP_LANE_INLINE uint64_t wp_is_of_block(const wp_stamp_rules *rules, uint64_t stamp) {
  return wp_truth((stamp >> rules->thread_shift) - rules->first_thread < rules->threads);
}

// Whether nothing but a fence could put that access, if there is one, before the one stamped `own`.
WP_LANE_INLINE uint64_t wp_is_unordered(const wp_stamp_rules *rules, uint64_t stamp, uint64_t own) {
  uint64_t ordered_before = wp_either(wp_is_of_block(rules, stamp), rules->barrier_tick, rules->sync_tick);
  return wp_truth(stamp != 0) & wp_truth((stamp ^ own) >> rules->thread_shift != 0) &
         wp_truth((int64_t)wp_tick_of(rules, stamp) >= (int64_t)ordered_before);
}

// The cell's stamps that the access may race with, and 0 for the others.
WP_LANE_INLINE wp_cell wp_rivals_in(const wp_stamp_rules *rules, wp_cell cell, uint64_t own,
                                    wp_access_kind kind) {
  return (wp_cell){cell.writer & wp_conflicts(cell.writer, kind) & wp_is_unordered(rules, cell.writer, own),
                   cell.last & wp_conflicts(cell.last, kind) & wp_is_unordered(rules, cell.last, own),
                   cell.other & wp_conflicts(cell.other, kind) & wp_is_unordered(rules, cell.other, own)};
}

WP_LANE_INLINE uint64_t wp_needs_a_value(const wp_stamp_rules *rules, wp_cell cell) {
  return wp_truth(cell.writer == 0) & wp_truth(rules->starts_unwritten && !rules->defines);
}

WP_LANE_INLINE wp_cell wp_after_access(const wp_stamp_rules *rules, wp_cell cell, uint64_t own,
                                       wp_access_kind kind) {
  if (kind == WP_PLAIN_WRITE) return (wp_cell){own, cell.last, cell.other};
  uint64_t other_must_stay = wp_is_of_block(rules, cell.last) & wp_is_unordered(rules, cell.other, own);
  uint64_t last_matters = wp_is_unordered(rules, cell.last, own) |
                          (wp_truth(cell.last != 0) & wp_truth((cell.last & WP_STAMP_KIND_MASK) != kind));
  return (wp_cell){wp_either(wp_truth(cell.writer == 0) & wp_truth(rules->defines), own, cell.writer), own,
                   wp_either(last_matters & ~other_must_stay, cell.last, cell.other)};
}
