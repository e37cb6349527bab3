// One launch of a SIMT kernel: what is asked, and what all of its batches share.
#pragma once

#include <stdatomic.h>

#include "emulator/api/simt.h"
#include "emulator/base/bytecode.h"
#include "emulator/chips/chip.h"
#include "emulator/device/simt/loops.h"

enum { WP_MAX_UB_ALLOCATIONS = 64, WP_MAX_STRANDS = 5 };

// This one never runs. It holds all the lanes that wait for others at a barrier, each at the block that it
// ends.
enum { WP_PARKING_STRAND = WP_MAX_STRANDS - 1 };

// Tensors have their pointers after those of all other buffers, and so far apart that the largest fits.
enum { WP_TENSOR_SHIFT = 57, WP_FIRST_TENSOR_PLACE = 4 };

typedef enum {
  WP_IN_NOTHING,
  WP_IN_GLOBAL,
  WP_IN_UB,
  WP_IN_ALLOCATED_UB,  // each block has its own offset and size
  WP_IN_SCALAR_STACK,
  WP_IN_PRIVATE,
} wp_residence;

// What a pointer's number stands for.
typedef struct {
  const char *name;
  wp_residence residence;
  bool is_writable, starts_unwritten;
  bool is_blank, is_tiling;
  int64_t bytes;
  int element_bytes;  // of a tensor's type, or of a private array whose elements interleave; else 0
  char *data;         // in global memory
  int64_t offset;     // in a block's or a thread's memory
  wp_shadow shadow;   // in global memory
} wp_simt_buffer;

static inline bool wp_is_in_ub(const wp_simt_buffer *buffer) {
  return buffer->residence == WP_IN_UB || buffer->residence == WP_IN_ALLOCATED_UB;
}

// What a thread, or a whole block, has made visible by a fence and then an atomic.
typedef struct {
  _Atomic uint64_t time;         // on the launch's clock, of the first such atomic; 0 before it
  _Atomic uint32_t device_tick;  // its accesses before this are visible to all
  _Atomic uint32_t block_tick;   // and before this, to its own block
} wp_publication;

typedef struct {
  wp_simt_request request;
  const wp_value_loops *value_loops;
  const wp_memory_loops *memory_loops;
  const wp_counting_loops *counting_loops;

  // Each block of a batch has a stripe of whole warps.
  int64_t blocks;
  int stripe_lanes, batch_blocks, batch_lanes;

  // What the program can do.
  int strands;  // that one batch may need
  int most_moves;
  bool syncs_all, polls;
  bool fences;  // that the race check must follow
  uint8_t ends_polling_loop[WP_MAX_BASIC_BLOCKS];
  uint32_t block_costs[WP_MAX_BASIC_BLOCKS];  // in the chip's instructions
  uint8_t *load_depths;                       // for each instruction, in a checked launch

  // A block's memory is its static, dynamic and allocated UB, and then its scalar stack.
  int64_t allocation_start, ub_bytes, block_bytes, private_bytes;
  int ub_log2_grain;
  int first_allocation, first_tensor, buffer_count;
  wp_simt_buffer *buffers;
  char *constants;  // the kernel's constant arrays

  // For the race check.
  int thread_shift;    // of a thread's number in a stamp
  uint32_t sync_tick;  // every access before it is ordered, by a SyncAll
  wp_publication *thread_publications, *block_publications;
  atomic_uint_fast64_t clock;
} wp_simt_launch;

// Whether its accesses are compared, to find races and reads of what nothing wrote.
static inline bool wp_has_shadows(const wp_simt_launch *launch) {
  return launch->request.checked && !launch->request.is_blank;
}

// Checks the request against its program, and lays out its batches and their memory.
bool wp_simt_launch_plan(wp_simt_launch *launch, const wp_simt_request *request, int threads,
                         wp_error *error);

// What an instruction counts as: two for arithmetic on longs, and none for what only the emulator needs.
int wp_chip_instructions(const wp_instruction *instruction);

// The memory that the next call takes.
int64_t wp_simt_launch_bytes(const wp_simt_launch *launch);

// Numbers the buffers and makes their shadows. False if memory ran out; it needs releasing either way.
bool wp_simt_launch_equip(wp_simt_launch *launch);
void wp_simt_launch_drop_shadows(wp_simt_launch *launch);
void wp_simt_launch_release(wp_simt_launch *launch);
