// What becomes of a translated graph, in this order.
#pragma once

#include "emulator/compiler/lower/graph.h"

// Sorts the blocks topologically, with each loop contiguous and ending in its only back edge. A warp's lanes
// then rejoin wherever their paths do.
void wp_order_blocks(wp_graph *graph);

// Drops the instructions and moves that nothing needs.
void wp_drop_dead_code(wp_graph *graph);

// Finds how each parameter and array is accessed, and how much of the UB is allocated.
void wp_trace_uses(wp_graph *graph);

// Makes each value that is used after its loop leave by a move.
void wp_add_exit_moves(wp_graph *graph);

// Numbers the variables' registers.
void wp_assign_registers(wp_graph *graph);

// Notes in each fork how many of the chip's registers its threads need.
void wp_count_thread_registers(wp_graph *graph);

// The tables of the bytecode, in the graph's arena.
wp_bytecode wp_emit(wp_graph *graph);
