// What every vector instruction is given: its lanes' type, and which of them are active.
#pragma once

#include "emulator/device/monitor.h"

// The first `count` lanes are active. An instruction leaves the others undefined, and touches no memory for
// them.
typedef struct {
  wp_core *core;
  uint8_t type;   // a wp_dtype
  uint8_t bytes;  // of a lane
  int16_t lanes;  // in a register
  int count;
} wp_vmask;

// What a comparison leaves: a truth for each byte of a register, as on the chip.
typedef struct {
  wp_vreg bytes;
} wp_vflags;

// Kernels make a mask for every few instructions, so this shifts where it would divide.
static inline int wp_vlanes(wp_dtype type) {
  const int log2_bytes = __builtin_ctz((unsigned)wp_dtypes[type].bytes);
  return WP_REGISTER_BYTES >> log2_bytes;
}

// As many of `wanted` lanes as a register has.
static inline wp_vmask wp_vmask_of(wp_core *core, wp_dtype type, int64_t wanted) {
  const int lanes = wp_vlanes(type);
  return (wp_vmask){core, (uint8_t)type, (uint8_t)wp_dtypes[type].bytes, (int16_t)lanes,
                    (int)wp_min(wanted, lanes)};
}

// The same lanes, in another type.
static inline wp_vmask wp_vmask_as(wp_vmask mask, wp_dtype type) {
  return wp_vmask_of(mask.core, type, mask.count);
}

static inline wp_dtype wp_integer_type(int64_t bytes) {
  static const wp_dtype types[] = {[1] = WP_INT8, [2] = WP_INT16, [4] = WP_INT32, [8] = WP_INT64};
  return types[bytes];
}

// A lane's bits, repeated to fill 64.
static inline uint64_t wp_repeat_bits(uint64_t bits, int bytes) {
  for (int width = 8 * bytes; width < 64; width *= 2)
    bits = (bits & ((UINT64_C(1) << width) - 1)) | bits << width;
  return bits;
}

// For instructions, which count themselves.
static inline void wp_vcount(wp_vmask mask, wp_counter kind, int64_t instructions) {
  enum { INSTRUCTION_EFFORT = 5 };
  wp_monitor *monitor = mask.core->monitor;
  if (!monitor) return;
  const int64_t times = monitor->weight * instructions;
  monitor->counted.of[kind] += times;
  monitor->counted.of[WP_VECTOR_LANES] += times * mask.lanes;
  monitor->counted.of[WP_VECTOR_ACTIVE_LANES] += times * mask.count;
  monitor->effort += INSTRUCTION_EFFORT;
}
