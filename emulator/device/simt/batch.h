// Neighbouring blocks that run together, each instruction for all of their active lanes at once.
#pragma once

#include "emulator/device/simt/flights.h"
#include "emulator/device/simt/launch.h"
#include "emulator/device/simt/streams.h"
#include "emulator/device/simt/tally.h"
#include "emulator/device/simt/value.h"

enum { WP_MAX_BATCH_BLOCKS = WP_MAX_WARPS };

typedef enum {
  WP_BATCH_RUNNING,
  WP_BATCH_YIELDED,  // it polls, perhaps for a block that is not running
  WP_BATCH_AT_SYNC,
  WP_BATCH_DONE,
  WP_BATCH_FAULTED,
} wp_batch_state;

// Lanes that take their turns in the program's order, and their registers. A batch has more than one only
// while some of its lanes wait for others that lie further on.
typedef struct {
  bool is_in_use;
  wp_value *registers;
  wp_lanes **waiting;  // at each basic block, or NULL
  uint64_t *occupied;  // a bit for each basic block at which lanes wait
  wp_lanes *active;    // NULL between basic blocks
  uint32_t block, next_instruction;
  uint32_t polls;
} wp_strand;

// The last operands of one instruction's loop over lanes, and its result once they have come twice.
typedef struct {
  uint64_t serials[2], scalars[2];
  wp_vector *result;
  uint64_t compared;  // the sum of a comparison's last serials
  uint8_t opcode;
  bool is_long, has_paid;
} wp_memo;

typedef struct {
  uint32_t offset, bytes;
} wp_allocation;

typedef struct {
  int64_t number, core;
  uint32_t index[3];
  uint64_t warps;  // its stripe
  uint32_t dims[3];
  int64_t threads;  // that it started last
  bool is_scalar;   // it is in the mixed form's scalar code
  char *memory;
  int allocation_count;
  uint32_t allocated_end;
  wp_allocation allocations[WP_MAX_UB_ALLOCATIONS];

  // In a checked launch. Its ticks count its barriers and fences.
  uint32_t tick, barrier_tick, fence_tick;
  uint64_t acquired_time;  // the latest that any thread had at the last barrier
  wp_shadow ub_shadow;
  uint64_t *cached_sectors;
  uint32_t *fetchers;
  int cache_lines;                   // in use: a power of two
  int registers, spilled_registers;  // of each thread of its SIMT call
} wp_block;

// What the race check knows of a thread, in a program with fences.
typedef struct {
  uint32_t device_tick, block_tick;  // of its last fence of at least that reach
  uint64_t acquired_time;            // of its last atomic or volatile read
} wp_thread_order;

typedef struct wp_batch wp_batch;
struct wp_batch {
  wp_simt_launch *launch;
  wp_batch_state state;
  wp_values values;
  wp_strand *strand;
  wp_tally *tally;  // of the host thread that runs it; NULL in a fast launch
  wp_slab lane_sets;
  wp_lanes started;  // its blocks' threads, those that have returned included
  wp_lanes first_lanes;
  wp_strand strands[WP_MAX_STRANDS];
  int parked_places;
  wp_memo *memos;
  wp_streams streams;
  wp_value *moved;  // room for a terminator's moves
  wp_value thread_indices[3];
  bool knows_thread_indices;
  wp_value stripe_numbers;
  wp_vector *zeros;  // the lanes of a uniform value
  uint64_t blank_cell;
  char *private_memory;
  wp_thread_order *thread_orders;  // NULL but in a checked launch with fences
  uint32_t *seen_ub_words;         // for counting bank conflicts
  uint32_t last_ub_mark;
  wp_flights flights;
  void *tables;  // the one allocation behind most of the above
  int block_count;
  uint8_t stripe_of_warp[WP_MAX_WARPS];
  wp_block blocks[WP_MAX_BATCH_BLOCKS];
  int64_t faulty_block;
  wp_error fault;
  wp_batch *next;  // in its launch's queues
};

int64_t wp_batch_bytes(const wp_simt_launch *launch);

// NULL if memory ran out.
wp_batch *wp_batch_create(wp_simt_launch *launch);
void wp_batch_destroy(wp_batch *batch);

// A new batch, or one that is done, begins the blocks from `first` on.
void wp_batch_begin(wp_batch *batch, int64_t first);

// Moves on to the next basic block, unless one is under way. False if the batch has ended or faulted.
bool wp_batch_enter(wp_batch *batch);

// Runs until its state changes, or for `*instructions`, which it counts down.
void wp_batch_run(wp_batch *batch, int *instructions);

static inline const wp_bytecode *wp_code_of(const wp_batch *batch) { return &batch->launch->request.code; }
static inline const wp_lanes *wp_active(const wp_batch *batch) { return batch->strand->active; }

static inline uint64_t wp_all_warps(const wp_batch *batch) {
  return wp_first_warps(batch->launch->batch_lanes / WP_WARP_LANES);
}

static inline wp_value wp_operand_of(const wp_batch *batch, const wp_instruction *instruction, int operand) {
  return batch->strand->registers[instruction->operands[operand]];
}

static inline void wp_set_result(wp_batch *batch, const wp_instruction *instruction, wp_value value) {
  wp_assign(&batch->values, &batch->strand->registers[instruction->result], value);
}

static inline wp_memo *wp_memo_of(const wp_batch *batch, const wp_instruction *instruction) {
  return &batch->memos[instruction - wp_code_of(batch)->instructions];
}

static inline wp_block *wp_block_of(wp_batch *batch, int lane) {
  return &batch->blocks[batch->stripe_of_warp[(unsigned)lane / WP_WARP_LANES]];
}

// Returns the next block that has any of `*warps`, and takes its warps out of them.
static inline wp_block *wp_take_block(wp_batch *batch, uint64_t *warps) {
  wp_block *block = wp_block_of(batch, wp_lowest_bit(*warps) * WP_WARP_LANES);
  *warps &= ~block->warps;
  return block;
}

static inline int wp_first_lane_of(const wp_block *block) {
  return wp_lowest_bit(block->warps) * WP_WARP_LANES;
}

static inline void wp_set_for_block(uint64_t *of_each_warp, const wp_block *block, uint64_t value) {
  for (uint64_t warps = block->warps; warps;) of_each_warp[wp_take_bit(&warps)] = value;
}

static inline void wp_free_allocations(const wp_batch *batch, wp_block *block) {
  block->allocation_count = 0;
  block->allocated_end = (uint32_t)batch->launch->allocation_start;
}
