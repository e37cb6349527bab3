// A place where paths meet, each with its own values. It gets a block and phis only if it needs them.
#pragma once

#include "emulator/compiler/lower/graph.h"

// It starts as zeros.
typedef struct {
  wp_items arrivals;
  wp_graph_block *loop_header;  // once it is entered as one
  wp_items phis;                // likewise
} wp_junction;

// Leads the edge there. All arrivals bring as many values, as wp_node.
void wp_arrive(wp_graph *graph, wp_junction *junction, wp_graph_edge *edge, wp_items values);
void wp_jump(wp_graph *graph, wp_junction *junction, wp_items values);

// Goes on from the junction, which something must have reached, and returns the values there. Only a loop's
// header may get arrivals after this.
wp_items wp_enter(wp_graph *graph, wp_junction *junction, bool is_loop_header);
