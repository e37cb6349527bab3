// Which loads are in flight together, so that a warp waits for them once.
//
// The chip's compiler is taken to issue a load as early in its basic block as its address allows, but never
// before an earlier write to global memory. So a flight is the loads of one depth between two such writes,
// where a load's depth is the longest chain of the block's loads that leads to its address.
#pragma once

#include "emulator/base/bytecode.h"

// A load of this depth or more flies alone.
enum { WP_LONE_DEPTH = 5 };

typedef struct {
  uint64_t waiting_warps, fetching_warps;  // that have been counted
} wp_flight;

// Those under way, one for each depth.
typedef struct {
  uint32_t first_number;
  wp_flight of_depth[WP_LONE_DEPTH + 1];
} wp_flights;

// Sets one for each instruction.
void wp_find_load_depths(const wp_bytecode *code, uint8_t *depths);

static inline void wp_land_flights(wp_flights *flights) {
  *flights = (wp_flights){flights->first_number + WP_LONE_DEPTH + 1};
}
