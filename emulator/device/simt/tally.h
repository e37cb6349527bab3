// What one host thread has counted of a checked launch.
#pragma once

#include "emulator/device/counters.h"
#include "emulator/device/simt/launch.h"

typedef struct {
  int64_t warps, lanes, divergent_warps;  // that entered it
  int64_t scalar_runs;
} wp_block_tally;

typedef struct {
  int64_t accesses, sectors, ub_accesses, bank_conflicts;
} wp_access_tally;

typedef struct {
  wp_counters *cores;
  wp_block_tally *basic_blocks;
  wp_access_tally *instructions;
  int64_t *written_cells;  // for each buffer, those written for the first time
  int64_t most_ub_bytes;
} wp_tally;

int64_t wp_tally_bytes(const wp_simt_launch *launch);

// False if memory ran out. A zeroed tally may be released.
bool wp_tally_init(wp_tally *tally, const wp_simt_launch *launch);
void wp_tally_release(wp_tally *tally);

void wp_tally_add(wp_tally *sum, const wp_tally *part, const wp_simt_launch *launch);
