#include "emulator/compiler/lower/junction.h"

typedef struct {
  wp_graph_edge *edge;
  wp_items values;
} arrival;

void wp_arrive(wp_graph *graph, wp_junction *junction, wp_graph_edge *edge, wp_items values) {
  if (junction->arrivals.count > 0)
    wp_require(graph, values.count == ((arrival *)junction->arrivals.items[0])->values.count);
  if (junction->loop_header) {
    edge->to = junction->loop_header;
    for (size_t i = 0; i < values.count; i++)
      wp_add_move(graph, edge, junction->phis.items[i], values.items[i]);
    return;
  }
  arrival *added = WP_NEW(graph->arena, arrival, 1);
  *added = (arrival){edge, values};
  wp_add_item(graph->arena, &junction->arrivals, added);
}

void wp_jump(wp_graph *graph, wp_junction *junction, wp_items values) {
  wp_arrive(graph, junction, wp_end_block(graph, WP_OP_JUMP, NULL, NULL, NULL), values);
}

static wp_node *merge(wp_graph *graph, const wp_items *arrivals, size_t index, bool is_loop_header) {
  wp_node *first = ((arrival *)arrivals->items[0])->values.items[index];
  bool needs_phi = is_loop_header;
  uint64_t ones = 0;
  WP_EACH(const arrival, each, *arrivals) {
    const wp_node *value = each->values.items[index];
    needs_phi |= value != first;
    ones |= value->ones;
  }
  if (!needs_phi) return first;
  wp_node *phi = wp_new_phi(graph, graph->block, first->type);
  if (!is_loop_header) phi->ones = ones;
  WP_EACH(const arrival, each, *arrivals) { wp_add_move(graph, each->edge, phi, each->values.items[index]); }
  return phi;
}

wp_items wp_enter(wp_graph *graph, wp_junction *junction, bool is_loop_header) {
  const wp_items *arrivals = &junction->arrivals;
  const arrival *first = arrivals->items[0];
  if (arrivals->count == 1 && !is_loop_header && wp_is_op(wp_terminator(first->edge->from), WP_OP_JUMP)) {
    graph->block = first->edge->from;
    graph->block->nodes.count--;  // the jump is needless
    return first->values;
  }
  wp_follow(graph, first->edge);
  WP_EACH(const arrival, each, *arrivals) { each->edge->to = graph->block; }
  wp_items values = {0};
  for (size_t i = 0; i < first->values.count; i++)
    wp_add_item(graph->arena, &values, merge(graph, arrivals, i, is_loop_header));
  if (is_loop_header) {
    junction->loop_header = graph->block;
    junction->phis = values;
  }
  return values;
}
