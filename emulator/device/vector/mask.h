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

static inline int wp_vlanes(wp_dtype type) {
  return WP_REGISTER_BYTES >> __builtin_ctz((unsigned)wp_dtypes[type].bytes);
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
