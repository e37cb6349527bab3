#include "emulator/compiler/lower/passes.h"

enum { MOST_LOOP_DEPTH = 100 };

// Lists the blocks in reverse postorder, and each one's arrivals. A branch's first target comes first.
static void search(wp_graph *graph) {
  for (size_t i = 0; i < graph->blocks.count; i++) {
    wp_block *block = graph->blocks.items[i];
    block->arrivals.count = 0;
    block->loop = NULL;
  }
  wp_list path = {0}, finished = {0};
  graph->first_block->index = 0;  // until it is finished, a block's index counts the edges taken
  wp_list_add(graph->arena, &path, graph->first_block);
  while (path.count > 0) {
    wp_block *block = path.items[path.count - 1];
    if ((int)block->index == block->edge_count) {
      wp_list_add(graph->arena, &finished, path.items[--path.count]);
      continue;
    }
    wp_graph_edge *edge = &block->edges[block->edge_count - ++block->index];
    wp_list_add(graph->arena, &edge->to->arrivals, edge);
    if (edge->to->arrivals.count > 1) continue;
    edge->to->index = 0;
    wp_list_add(graph->arena, &path, edge->to);
  }
  wp_check_count(graph, "basic blocks", finished.count, WP_MAX_BASIC_BLOCKS);
  graph->blocks.count = 0;
  while (finished.count > 0) {
    wp_block *block = finished.items[--finished.count];
    block->index = (uint32_t)graph->blocks.count;
    wp_list_add(graph->arena, &graph->blocks, block);
  }
}

static bool goes_back(const wp_graph_edge *edge) { return edge->from->index >= edge->to->index; }

static void add_predecessors(wp_graph *graph, wp_list *blocks, const wp_block *block, bool by_back_edges) {
  for (size_t i = 0; i < block->arrivals.count; i++) {
    const wp_graph_edge *edge = block->arrivals.items[i];
    if (goes_back(edge) == by_back_edges) wp_list_add(graph->arena, blocks, edge->from);
  }
}

// A loop is what reaches its back edges without passing its header. Those inside it have been found already.
static void find_loop(wp_graph *graph, wp_block *header) {
  wp_list waiting = {0};
  add_predecessors(graph, &waiting, header, true);
  if (waiting.count == 0) return;
  wp_loop *loop = header->loop = WP_NEW(graph->arena, wp_loop, 1);
  *loop = (wp_loop){.header = header, .block_count = 1};
  while (waiting.count > 0) {
    wp_block *block = waiting.items[--waiting.count];
    if (block->index < header->index) {
      graph->line = wp_terminator(header)->line;
      wp_refuse_irreducible(graph);
    }
    wp_loop *inner = block->loop;
    while (inner && inner->parent) inner = inner->parent;
    if (inner == loop) continue;
    *(inner ? &inner->parent : &block->loop) = loop;
    loop->block_count += inner ? inner->block_count : 1;
    add_predecessors(graph, &waiting, inner ? inner->header : block, false);
  }
}

static void find_loops(wp_graph *graph) {
  search(graph);
  for (size_t i = graph->blocks.count; i-- > 0;) find_loop(graph, graph->blocks.items[i]);
}

// Every edge into a block moves to the same phis, in the same order.
static void add_latch(wp_graph *graph, wp_block *header, const wp_list *back_edges) {
  const wp_graph_edge *first = back_edges->items[0];
  graph->line = wp_terminator(first->from)->line;
  wp_block *latch = graph->block = WP_NEW(graph->arena, wp_block, 1);
  wp_graph_edge *onward = wp_end_block(graph, WP_OP_JUMP, NULL, NULL, NULL);
  onward->to = header;
  for (size_t i = 0; i < first->moves.count; i++) {
    wp_phi_move taken = *(wp_phi_move *)first->moves.items[i];
    bool differ = false;
    for (size_t j = 1; j < back_edges->count; j++)
      differ |=
          ((wp_phi_move *)((wp_graph_edge *)back_edges->items[j])->moves.items[i])->source != taken.source;
    wp_node *merged = differ ? wp_new_phi(graph, latch, taken.phi->type) : NULL;
    wp_add_move(graph, onward, taken.phi, differ ? merged : taken.source);
    for (size_t j = 0; j < back_edges->count; j++) {
      wp_phi_move *move = ((wp_graph_edge *)back_edges->items[j])->moves.items[i];
      move->phi = merged;
      if (differ) wp_list_add(graph->arena, &merged->sources, move->source);
    }
  }
  for (size_t j = 0; j < back_edges->count; j++) ((wp_graph_edge *)back_edges->items[j])->to = latch;
}

// A loop needs a new latch if it has several back edges, or one that starts in a loop inside it.
static void add_latches(wp_graph *graph) {
  for (size_t i = 0; i < graph->blocks.count; i++) {
    wp_block *header = graph->blocks.items[i];
    wp_list back_edges = {0};
    for (size_t j = 0; j < header->arrivals.count; j++) {
      if (goes_back(header->arrivals.items[j]))
        wp_list_add(graph->arena, &back_edges, header->arrivals.items[j]);
    }
    if (back_edges.count > 1 ||
        (back_edges.count == 1 && ((wp_graph_edge *)back_edges.items[0])->from->loop != header->loop))
      add_latch(graph, header, &back_edges);
  }
}

// Keeps the order, but a header takes room for its whole loop.
static void gather_loops(wp_graph *graph) {
  wp_loop outside = {0};
  void **placed = WP_NEW(graph->arena, void *, graph->blocks.count);
  for (size_t i = 0; i < graph->blocks.count; i++) {
    wp_block *block = graph->blocks.items[i];
    wp_loop *loop = block->loop ? block->loop : &outside;
    if (loop->header == block) {
      wp_loop *parent = loop->parent ? loop->parent : &outside;
      loop->first_block = parent->first_block + parent->placed_count;
      parent->placed_count += loop->block_count;
      loop->depth = parent->depth + 1;
      wp_check_count(graph, "loops within one another", loop->depth, MOST_LOOP_DEPTH);
    }
    block->index = loop->first_block + loop->placed_count++;
    placed[block->index] = block;
  }
  graph->blocks = (wp_list){placed, graph->blocks.count, graph->blocks.count};
}

void wp_order_blocks(wp_graph *graph) {
  find_loops(graph);
  add_latches(graph);
  find_loops(graph);
  gather_loops(graph);
}
