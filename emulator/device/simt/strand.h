// Where a strand's lanes wait, and how strands part and meet again.
#pragma once

#include "emulator/device/simt/batch.h"

static inline wp_lanes *wp_new_lanes(wp_batch *batch) { return wp_slab_take(&batch->lane_sets); }
static inline void wp_free_lanes(wp_batch *batch, wp_lanes *lanes) { wp_slab_give(&batch->lane_sets, lanes); }

// Moves these warps' lanes to a new set.
wp_lanes *wp_take_warps(wp_batch *batch, wp_lanes *lanes, uint64_t warps);

// Makes a block's first threads its only ones, both in `lanes` and among the batch's started ones.
void wp_start_threads(wp_batch *batch, wp_block *block, int64_t threads, wp_lanes *lanes);

// Sends lanes along an edge, and takes them over. `moved` holds what the edge's moves read, each with a
// reference.
void wp_strand_deliver(wp_batch *batch, const wp_edge *edge, const wp_value *moved, wp_lanes *lanes);

// Makes active the lanes that wait at the lowest basic block, turning to another strand if this one has
// ended. False if no strand can run.
bool wp_strand_enter_next(wp_batch *batch);

// Leaves lanes at the current instruction until others come to it. Any that were there must have been
// unparked.
void wp_strand_park(wp_batch *batch, wp_lanes *lanes);

// Adds the lanes that are parked at the current instruction to the active ones.
void wp_strand_unpark(wp_batch *batch);

// Lets every warp but those at `block` go on without them, and turns to the next strand.
void wp_strand_yield(wp_batch *batch, uint32_t block);
