// What a kernel's control code looks like to the runtime.
//
// A launch is a set of numbered items (tiles, windows, rounds of threads), each owned by one block. An item
// takes one or more steps of bounded work. Control code keeps no state: whatever passes from one step to the
// next lies in device memory.
#pragma once

#include "emulator/device/core.h"

enum { WP_STEP_TAPS = 1 << 20, WP_MAX_BUFFERS = 32, WP_ITEM_AXES = WP_MAX_RANK, WP_CONSTANT_BYTES = 768 };

// All items of an axis do the same, but for the first `head` and the last `tail`.
typedef struct {
  int64_t extent, head, tail;
} wp_item_axis;

// How far the pipes work on different steps at once.
typedef enum {
  WP_IN_TURN,
  WP_LOADS_AHEAD,  // the next load overlaps all but the transposes, which free its one buffer
  WP_ALL_AT_ONCE,
} wp_overlap;

typedef struct wp_kernel wp_kernel;
typedef struct wp_plan wp_plan;

// What is fixed for a whole launch.
typedef struct {
  int64_t blocks;
  int64_t items;
  const char *item_name;
  int64_t batch;      // a block's items run in order, on one host thread, in batches of this many
  int64_t item_work;  // host effort for one item, in taps; only sets the grain of scheduling
  // The items as a row-major grid, if they come in runs and fall into classes; lets a profile be exact.
  int axis_count;
  wp_item_axis axes[WP_ITEM_AXES];
  // A second phase, which starts when every block has ended the first. Its blocks have an item each at most.
  const wp_kernel *after_barrier;
  int64_t workspace_bytes;  // that carry results from one phase to the next
  wp_launch_kind launch_kind;
  wp_overlap overlap;
  wp_ub_buffer buffers[WP_MAX_BUFFERS];
  int buffer_count;
  int64_t ub_bytes;                               // up to the end of the last buffer
  _Alignas(8) char constants[WP_CONSTANT_BYTES];  // the kernel's own
} wp_program;

typedef struct {
  int64_t block;
  int64_t item;
  int64_t ordinal;  // among the block's items
  int64_t part;     // steps of this item already taken
} wp_step;

struct wp_kernel {
  // Fills in a program whose `blocks` is set and whose `batch` is 1.
  void (*prepare)(const wp_plan *plan, wp_program *program);
  // The block's run of consecutive items, which lies after the runs of the blocks before it, even if it is
  // empty. NULL deals the items to the blocks in turn.
  wp_range (*share)(const wp_program *program, int64_t block);
  // Returns how many steps the item takes.
  int64_t (*step)(wp_core *core, const wp_program *program, const wp_step *step);
  // Optional; follows the last step of each batch.
  void (*finish_batch)(wp_core *core, const wp_program *program, wp_range items);
  // The item that writes this element of the outputs.
  int64_t (*item_of)(const wp_program *program, int64_t element);
};

// Places a buffer after those before it.
wp_ub_buffer wp_program_allocate(wp_program *program, const char *name, int64_t bytes);

// Every block takes `each`, but the last of `blocks` takes `last`.
static inline wp_range wp_equal_share(int64_t block, int64_t blocks, int64_t each, int64_t last) {
  if (block >= blocks) return (wp_range){INT64_MAX, 0};
  return (wp_range){block * each, block == blocks - 1 ? last : each};
}

// A block's items are first, first + stride, and so on.
typedef struct {
  int64_t first, count, stride;
} wp_share;

wp_share wp_share_of(const wp_kernel *kernel, const wp_program *program, int64_t block);

// The item's first step. Its block is -1 if none owns it.
wp_step wp_step_for(const wp_kernel *kernel, const wp_program *program, int64_t item);

// The kernel's step, with the core's monitor told where it is.
int64_t wp_take_step(const wp_kernel *kernel, wp_core *core, const wp_program *program, const wp_step *step);
