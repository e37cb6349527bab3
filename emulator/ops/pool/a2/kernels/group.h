// What the split strategies' kernel and huge_kernel share: a box of a group of planes, in which a block is
// one position in all of them, and the pooling of its windows.
#pragma once

#include "emulator/ops/pool/a2/kernels/transfers.h"

typedef struct {
  wp_split_layout layout;
  wp_dtype dtype, lane_type, index_type;
  wp_ub_buffer work, box, values, indices, origins;
} wp_group_constants;
_Static_assert(sizeof(wp_group_constants) <= WP_CONSTANT_BYTES, "the constants must fit in a program");

typedef struct {
  wp_core *core;
  const wp_group_constants *fixed;
  wp_range planes;
  int64_t corner[WP_AXES], extent[WP_AXES];  // in the input, whose padding it may reach into
  int64_t taps[WP_AXES], outputs[WP_AXES];
  int64_t pitch[WP_AXES];  // in blocks, once it is loaded
} wp_group_box;

// group.c. Makes the tiles a program's items, and places all buffers but the origins. The constants start
// with a grid, so wp_tile_program_item_of serves them.
wp_group_constants *wp_group_prepare(const wp_plan *plan, wp_dtype lane_type, wp_program *program);
wp_range wp_group_share(const wp_program *program, int64_t block);

// Loads the box, transposes it into its buffer, and pads it with -inf.
void wp_group_load(wp_group_box *self);

// Transposes a block for each output into a row for each plane.
wp_rows wp_group_by_plane(const wp_group_box *self, const wp_ub_buffer *to, const wp_ub_buffer *from,
                          wp_dtype type);

// Stores such rows, from the output `first` on. A cast goes through the work buffer.
void wp_group_store(const wp_group_box *self, int slot, const int64_t first[WP_AXES], wp_rows results);

// windows.c. For each output, from block `first` on: its maximum in `values`, and its winner's tap number in
// `indices`. Numbers are as wide as the values, and a NaN's is negated.
void wp_group_pool(const wp_group_box *self, int64_t first);

// Turns int32 tap numbers into the distances in the plane from a window's first tap. Spoils `numbers` and the
// work buffer.
void wp_group_decode(const wp_group_box *self, wp_ub_operand distances, wp_ub_operand numbers, int64_t count);
