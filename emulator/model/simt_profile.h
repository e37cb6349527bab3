// What a checked launch of a SIMT kernel counted, as a profile and by source line.
#pragma once

#include "emulator/device/simt/launch.h"
#include "emulator/device/simt/tally.h"
#include "emulator/model/profile.h"

typedef struct {
  const wp_simt_launch *launch;
  const wp_tally *tally;
  int64_t syncs;  // its SyncAlls
} wp_simt_findings;

// They point to `buffers`.
wp_launch_facts wp_simt_facts(const wp_simt_findings *findings, int64_t input_bytes,
                              wp_ub_buffer buffers[WP_MAX_ARRAYS + 1]);

// Adds `profile` to the map that is open.
void wp_simt_profile_write(const wp_simt_findings *findings, int64_t input_bytes, bool with_lines,
                           wp_writer *out);

// The most that its lines and its UB map add to a profile on the wire.
int64_t wp_simt_detail_bytes(const wp_bytecode *code);

// The most that it takes on the wire.
int64_t wp_simt_profile_bytes(const wp_simt_request *request);
