// Counts what a checked launch executes, for each core and for each place in the program.
#pragma once

#include "emulator/device/simt/access.h"

// Threads that a launch or a fork has just started.
void wp_count_started(wp_batch *batch, const wp_lanes *lanes);

// The active lanes have entered the strand's basic block.
void wp_count_basic_block(wp_batch *batch);

void wp_count_access(wp_batch *batch, const wp_access *access);

// For a SIMT call whose threads each need so many.
void wp_share_out_registers(const wp_batch *batch, wp_block *block, int64_t launch_bound, int needed);
