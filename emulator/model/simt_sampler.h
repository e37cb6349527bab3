// Runs one block of a SIMT launch on blank memory, and counts it without running every turn of its long
// loops.
//
// Where even a few turns cost too much, only some neighbouring warps run, on their share of the data cache.
//
// Nothing is assumed of the kernel. A loop is watched until its test, and some of its registers, have moved
// by the same step twice. Its turns can then be counted, and any of them reached by moving those registers
// on. Runs of turns are taken evenly from the whole loop, and each counts for those around it. Other loops
// run in full.
#pragma once

#include "emulator/device/simt/batch.h"

// Each is as if no turn had been skipped.
typedef struct {
  wp_counters counters;
  double effort, syncs;
} wp_simt_sample;

typedef struct wp_sampled_loop wp_sampled_loop;

// Effort is in about nanoseconds, and the same on every host.
typedef struct {
  wp_batch *batch;
  wp_tally tally;
  int64_t effort;                 // spent so far
  int64_t patience;               // no turn is skipped until so much has been
  int64_t block_allowance;        // for the block under way
  int most_warps;                 // that run of each SIMT call
  int call_warps, running_warps;  // of the one under way
  wp_simt_sample before_call;
  bool has_skipped;        // in that block
  wp_simt_sample added;    // to its tally
  uint16_t *latches;       // for each basic block: 1 + the last block of the loop that it starts, or 0
  wp_sampled_loop *loops;  // those under way, the outermost first
  int depth;
  int64_t *turns_left;  // of each lane, in the innermost loop
  int64_t picks;        // made so far
} wp_simt_sampler;

// For a blank launch of one block a batch.
int64_t wp_simt_sampler_bytes(const wp_simt_launch *launch);

// False if memory ran out. It needs releasing either way.
bool wp_simt_sampler_init(wp_simt_sampler *self, wp_simt_launch *launch);
void wp_simt_sampler_release(wp_simt_sampler *self);

// `allowance` is the effort to aim for. Each loop takes a few turns, whatever it is.
void wp_simt_sampler_begin(wp_simt_sampler *self, int64_t block, int64_t allowance);

// Runs one basic block. The batch's state says whether more are left.
void wp_simt_sampler_step(wp_simt_sampler *self);

// Of the block, so far.
wp_simt_sample wp_simt_sampler_total(const wp_simt_sampler *self);
