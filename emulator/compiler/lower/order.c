#include "emulator/compiler/lower/passes.h"

enum { MOST_LOOP_DEPTH = 100 };

// Lists the blocks in reverse postorder, and each one's arrivals. A branch's first target comes first.
static void search(wp_graph *graph) {
  WP_EACH(wp_graph_block, block, graph->blocks) {
    block->arrivals.count = 0;
    block->loop = NULL;
  }
  wp_items path = {0}, finished = {0};
  graph->first_block->index = 0;  // until it is finished, a block's index counts the edges taken
  wp_add_item(graph->arena, &path, graph->first_block);
  while (path.count > 0) {
    wp_graph_block *block = path.items[path.count - 1];
    if ((int)block->index == block->edge_count) {
      wp_add_item(graph->arena, &finished, path.items[--path.count]);
      continue;
    }
    block->index++;
    wp_graph_edge *edge = &block->edges[block->edge_count - block->index];
    wp_add_item(graph->arena, &edge->to->arrivals, edge);
    if (edge->to->arrivals.count > 1) continue;
    edge->to->index = 0;
    wp_add_item(graph->arena, &path, edge->to);
  }
  wp_check_count(graph, "basic blocks", finished.count, WP_MAX_BASIC_BLOCKS);
  graph->blocks.count = 0;
  while (finished.count > 0) {
    wp_graph_block *block = finished.items[--finished.count];
    block->index = (uint32_t)graph->blocks.count;
    wp_add_item(graph->arena, &graph->blocks, block);
  }
}

static bool goes_back(const wp_graph_edge *edge) { return edge->from->index >= edge->to->index; }

static void add_predecessors(wp_graph *graph, wp_items *blocks, const wp_graph_block *block,
                             bool by_back_edges) {
  WP_EACH(const wp_graph_edge, edge, block->arrivals) {
    if (goes_back(edge) == by_back_edges) wp_add_item(graph->arena, blocks, edge->from);
  }
}

// A loop is what reaches its back edges without passing its header. Those inside it have been found already.
static void find_loop(wp_graph *graph, wp_graph_block *header) {
  wp_items waiting = {0};
  add_predecessors(graph, &waiting, header, true);
  if (waiting.count == 0) return;
  wp_loop *loop = header->loop = WP_NEW(graph->arena, wp_loop, 1);
  *loop = (wp_loop){.header = header, .block_count = 1};
  while (waiting.count > 0) {
    wp_graph_block *block = waiting.items[--waiting.count];
    if (block->index < header->index) {
      graph->line = wp_terminator(header)->line;
      wp_refuse_irreducible(graph);
    }
    wp_loop *inner = block->loop;
    while (inner && inner->parent) inner = inner->parent;
    if (inner == loop) continue;
    if (inner) {
      inner->parent = loop;
      block = inner->header;
    } else {
      block->loop = loop;
    }
    loop->block_count += inner ? inner->block_count : 1;
    add_predecessors(graph, &waiting, block, false);
  }
}

static void find_loops(wp_graph *graph) {
  search(graph);
  for (size_t i = graph->blocks.count; i-- > 0;) find_loop(graph, graph->blocks.items[i]);
}

// Every edge into a block moves to the same phis, in the same order. This gathers one such move of all back
// edges in the latch, through a phi of its own if their sources differ.
static void merge_moves(wp_graph *graph, const wp_items *back_edges, size_t index, wp_graph_edge *onward) {
  const wp_graph_edge *first = back_edges->items[0];
  const wp_phi_move taken = *(wp_phi_move *)first->moves.items[index];
  bool differ = false;
  WP_EACH(const wp_graph_edge, edge, *back_edges) {
    differ |= ((wp_phi_move *)edge->moves.items[index])->source != taken.source;
  }
  wp_node *merged = differ ? wp_new_phi(graph, onward->from, taken.phi->type) : NULL;
  wp_add_move(graph, onward, taken.phi, differ ? merged : taken.source);
  WP_EACH(const wp_graph_edge, edge, *back_edges) {
    wp_phi_move *move = edge->moves.items[index];
    move->phi = merged;
    if (differ) wp_add_item(graph->arena, &merged->sources, move->source);
  }
}

// A loop needs a new latch if it has several back edges, or one that starts in a loop inside it.
static void give_one_latch(wp_graph *graph, wp_graph_block *header) {
  wp_items back_edges = {0};
  WP_EACH(wp_graph_edge, edge, header->arrivals) {
    if (goes_back(edge)) wp_add_item(graph->arena, &back_edges, edge);
  }
  if (back_edges.count == 0) return;
  const wp_graph_edge *first = back_edges.items[0];
  if (back_edges.count == 1 && first->from->loop == header->loop) return;
  graph->line = wp_terminator(first->from)->line;
  graph->block = WP_NEW(graph->arena, wp_graph_block, 1);
  wp_graph_edge *onward = wp_end_block(graph, WP_OP_JUMP, NULL, NULL, NULL);
  onward->to = header;
  for (size_t i = 0; i < first->moves.count; i++) merge_moves(graph, &back_edges, i, onward);
  WP_EACH(wp_graph_edge, edge, back_edges) { edge->to = onward->from; }
}

// Keeps the order, but a header takes room for its whole loop.
static void gather_loops(wp_graph *graph) {
  wp_loop outside = {0};
  void **placed = WP_NEW(graph->arena, void *, graph->blocks.count);
  WP_EACH(wp_graph_block, block, graph->blocks) {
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
  graph->blocks = (wp_items){placed, graph->blocks.count, graph->blocks.count};
}

void wp_order_blocks(wp_graph *graph) {
  find_loops(graph);
  WP_EACH(wp_graph_block, block, graph->blocks) { give_one_latch(graph, block); }
  find_loops(graph);
  gather_loops(graph);
}
