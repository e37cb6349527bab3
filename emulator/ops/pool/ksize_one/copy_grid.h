// Cutting a run of elements into a share for each block, and each share into chunks that pass through the UB.
#pragma once

#include "emulator/ops/plan.h"

// In the order in which the vendor's tiling data has them.
typedef struct {
  int64_t blocks, per_block, in_last_block;
  int64_t chunks_per_block, chunks_in_last_block;
  int64_t chunk, last_chunk, last_block_last_chunk;
} wp_copy_grid;

#define WP_COPY_GRID_FIELDS                                                                                \
  "usedCoreNum", "blockFactor", "tailBlockFactor", "coreLoop", "tailCoreLoop", "ubFactor", "tailUbFactor", \
      "tailCoreTailUbFactor"

enum { WP_COPY_SPARE_BYTES = 1024 };  // of the UB

// Whether the job's windows are single elements, side by side; gives a reason either way.
bool wp_is_copy(const wp_plan *plan, wp_note *reason);

// Shares and chunks are whole numbers of `unit`.
wp_copy_grid wp_copy_grid_for(const wp_plan *plan, int64_t largest_chunk, int64_t unit);

bool wp_copy_grid_adopt(const wp_copy_grid *grid, wp_plan *plan);
void wp_copy_describe_space(const wp_plan *plan, int64_t largest_chunk, wp_space *space);

// Makes the chunks a program's items.
void wp_copy_grid_describe(const wp_copy_grid *grid, wp_program *program);

// The rest is for a program whose constants start with their grid.
wp_range wp_copy_program_share(const wp_program *program, int64_t block);
int64_t wp_copy_program_item_of(const wp_program *program, int64_t element);
wp_range wp_copy_program_chunk(const wp_program *program, const wp_step *step);

// The item after the last may start past the tensor's end.
int64_t wp_copy_program_start(const wp_program *program, int64_t item);
