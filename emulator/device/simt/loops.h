// The loops over a batch's lanes, which are built once for each host instruction set. Each visits the warps
// whose bits are set in `warps`.
#pragma once

#include "emulator/api/isa.h"
#include "emulator/chips/chip.h"
#include "emulator/device/divider.h"
#include "emulator/device/simt/checks/stamps.h"
#include "emulator/device/simt/lane.h"

enum { WP_MAX_WARPS = WP_MAX_THREADS / WP_WARP_LANES, WP_CACHE_LINES = 1024 };

// Some of a batch's lanes.
typedef struct {
  _Alignas(64) uint32_t bits[WP_MAX_WARPS];  // for each warp
  uint64_t warps;                            // those whose bits are not 0
} wp_lanes;

static inline uint64_t wp_bit(int number) { return UINT64_C(1) << number; }
static inline bool wp_has_bit(uint64_t bits, int number) { return bits >> number & 1; }
static inline int wp_lowest_bit(uint64_t bits) { return __builtin_ctzll(bits); }

// The set of so many warps, from 1 to WP_MAX_WARPS.
static inline uint64_t wp_first_warps(int count) { return UINT64_MAX >> (WP_MAX_WARPS - count); }

// Returns the number of the lowest bit that is set, and clears it.
static inline int wp_take_bit(uint64_t *bits) {
  int bit = wp_lowest_bit(*bits);
  *bits &= *bits - 1;
  return bit;
}

// For code that is built for the plainest host, where the built-in would be a call.
static inline int wp_population(uint32_t bits) {
  if (bits == UINT32_MAX) return WP_WARP_LANES;
  bits -= bits >> 1 & 0x55555555;
  bits = (bits & 0x33333333) + (bits >> 2 & 0x33333333);
  return (int)(((bits + (bits >> 4)) & 0x0f0f0f0f) * 0x01010101 >> 24);
}

static inline int wp_first_lane(const wp_lanes *lanes) {
  int warp = wp_lowest_bit(lanes->warps);
  return warp * WP_WARP_LANES + wp_lowest_bit(lanes->bits[warp]);
}

// Neighbouring lanes that share a sector, or a word of the UB, form a run, and `starts` marks each run's
// first lane. Returns one active lane of each run that has any.
static inline uint64_t wp_lane_of_each_run(uint32_t active, uint32_t starts) {
  // A carry from a run's start passes over its inactive lanes, and stops at an active one.
  uint64_t inactive = ~active;
  uint64_t reached = (inactive + (starts & inactive)) & active;
  return reached | (starts & active);
}

// Visits lanes in order: `for (wp_lane_walk walk = wp_walk(lanes, warps); wp_next_lane(&walk);)`.
typedef struct {
  const uint32_t *bits;
  uint64_t warps, lanes;  // still to come
  int first, lane;
} wp_lane_walk;

static inline wp_lane_walk wp_walk(const wp_lanes *lanes, uint64_t warps) {
  return (wp_lane_walk){lanes->bits, lanes->warps & warps};
}

static inline bool wp_next_lane(wp_lane_walk *walk) {
  if (!walk->lanes) {
    if (!walk->warps) return false;
    int warp = wp_take_bit(&walk->warps);
    walk->first = warp * WP_WARP_LANES;
    walk->lanes = walk->bits[warp];
  }
  walk->lane = walk->first + wp_take_bit(&walk->lanes);
  return true;
}

// An operand: lane i is `scalar` plus element i of `lanes`, which is NULL if it is uniform.
typedef struct {
  const void *lanes;
  uint64_t scalar;
} wp_lane_source;

typedef struct {
  int32_t low, high;
} wp_word_span;

// Operands and result are words or longs, as the opcode's signature says. One operand at least has lanes.
typedef void wp_lane_loop(void *result, wp_lane_source a, wp_lane_source b, uint64_t warps);

typedef enum { WP_HOLDS_NOWHERE, WP_HOLDS_EVERYWHERE, WP_HOLDS_IN_PLACES } wp_outcome;
typedef wp_outcome wp_compare_loop(uint32_t *bits, wp_lane_source a, wp_lane_source b, uint64_t warps);

// Lanes whose bit is set take the first operand. The result may be an operand's own lanes.
typedef void wp_select_loop(void *result, const uint32_t *bits, wp_lane_source a, wp_lane_source b,
                            uint64_t warps);

// Tables of two are for words, and then for longs, as the signature's T.
typedef struct {
  wp_lane_loop *compute[WP_OP_EQUAL][2];
  wp_compare_loop *compare[WP_OP_SELECT][2];
  wp_select_loop *select[2];
  void (*select_masks)(uint32_t *result, const uint32_t *bits, wp_lane_source a, wp_lane_source b);
  void (*multiply_add)(uint32_t *result, const wp_lane_source *operands, uint64_t warps);
  // For words below 2^31.
  void (*divide)(uint32_t *result, wp_lane_source dividend, const wp_divider *by, bool for_remainder,
                 uint64_t warps);
  void (*fill)(bool is_long, void *result, const uint64_t *of_each_warp, uint64_t warps);
  void (*shuffle)(wp_shuffle kind, uint32_t *result, const wp_lane_source *operands, const wp_lanes *active);
  wp_word_span (*measure)(const int32_t *words, uint64_t warps);
  // Keeps in `lanes` those where `bits` differs from `flip`, and moves the others to `rest`.
  void (*split)(wp_lanes *lanes, wp_lanes *rest, const uint32_t *bits, uint32_t flip);
} wp_value_loops;

// How a vector of byte offsets lies, for elements of one size.
typedef struct {
  int bytes;
  uint64_t contiguous;  // warps whose elements follow one another
  uint64_t windowed;    // warps that a few wide loads and permutes serve
  const int32_t *windows;
} wp_layout_of_lanes;

// Each lane's element lies at `base` plus its offset. Inactive lanes of the visited warps point at readable
// elements too, and WP_TENSOR_PADDING bytes can be read after any element.
typedef struct {
  char *base;
  const int32_t *offsets;
  const wp_layout_of_lanes *layout;
} wp_addresses;

typedef struct {
  // Each lane's distance from `origin`, where it lies in `allowed`, and else 0. Clears the others' `bits`.
  void (*confine)(int32_t *offsets, uint32_t *bits, wp_lane_source pointers, uint64_t origin,
                  wp_word_span allowed, uint64_t warps);
  // offset * per_byte + lane * per_lane
  void (*spread)(int32_t *result, wp_lane_source offsets, uint32_t per_byte, uint32_t per_lane,
                 uint64_t warps);
  uint64_t (*find_contiguous)(const int32_t *offsets, int bytes, uint64_t warps);
  uint32_t (*find_varying_bits)(const int32_t *offsets, uint64_t warps);
  // Sets the layout's windows, in `space` for two words a lane.
  void (*find_windows)(wp_layout_of_lanes *layout, int32_t *space, const int32_t *offsets, uint64_t warps);
  void (*load)(void *result, const wp_addresses *from, uint64_t warps);
  void (*store)(const wp_addresses *to, wp_lane_source values, const uint32_t *bits, uint64_t warps);
  // Applies a write, or a read or atomic that needs a value, to 32 neighbouring cells, from `cell` on: lane
  // i's stamp is `stamp + i * step`, and only lanes whose bit is set take part. Returns how many had no
  // writer; or -1, with nothing changed, if any cell needs a closer look.
  int (*stamp_warp)(const wp_stamp_rules *rules, const wp_shadow *shadow, int64_t cell, uint32_t bits,
                    uint64_t stamp, uint64_t step);
  // Marks the lanes whose (offset + shift) >> log2 differs from that of the lane before.
  void (*find_runs)(uint32_t *starts, const int32_t *offsets, uint32_t shift, int log2, uint64_t warps);
} wp_memory_loops;

typedef struct {
  int64_t warps, lanes, divergent_warps;
} wp_lane_count;

// One block's lanes in one buffer of global memory, each at `offset` plus its own.
typedef struct {
  const int32_t *offsets;
  int64_t offset;
  const uint32_t *bits;
  const wp_layout_of_lanes *layout;
  uint64_t buffer;
  uint64_t *lines;  // of the block's data cache; NULL to pass it by
  uint64_t line_mask;
  uint32_t *fetchers;  // for each line, the flight of loads that fetched it
  uint32_t flight;     // that this load belongs to
} wp_sector_walk;

typedef struct {
  int64_t accesses, lanes, sectors, fetched_sectors;
  uint64_t fetching_warps;  // that want a sector which has yet to arrive
} wp_sector_count;

typedef struct {
  // The warps in which the two have different lanes.
  uint64_t (*find_differences)(const wp_lanes *a, const wp_lanes *b);
  wp_lane_count (*count_lanes)(const wp_lanes *active, const wp_lanes *started, uint64_t warps);
  wp_sector_count (*count_traffic)(const wp_sector_walk *walk, uint64_t warps);
} wp_counting_loops;

extern const wp_counting_loops wp_counting_loops_portable, wp_counting_loops_avx2, wp_counting_loops_avx512;
extern const wp_value_loops wp_value_loops_portable, wp_value_loops_avx2, wp_value_loops_avx512;
extern const wp_memory_loops wp_memory_loops_portable, wp_memory_loops_avx2, wp_memory_loops_avx512;
