// Which outputs each strategy's items own, for the fused routines to compute.
#pragma once

#include "emulator/fused/unpool/unpool.h"
#include "emulator/ops/plan.h"

wp_stand_in wp_tiles_stand_in;    // for a tiling that starts with its grid
wp_stand_in wp_windows_stand_in;  // big_kernel
wp_stand_in wp_chunks_stand_in;   // ksize_one
wp_stand_in wp_rounds_stand_in;   // simt

// For the SIMT strategies of every other operator.
wp_stand_in wp_results_stand_in;
bool wp_can_fuse_results(const wp_plan *plan);

// A max pool's backward, summed in the order of its windows.
wp_unpooling wp_unpooling_of(const wp_plan *plan);
