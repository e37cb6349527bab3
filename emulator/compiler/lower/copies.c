// Lowers memcpy, memmove and memset: to straight accesses when they are short, and else to a loop.
#include "emulator/compiler/lower/translator.h"

enum { MOST_STRAIGHT_PIECES = 32 };

typedef struct {
  wp_pointee to, from;
  wp_node *byte;  // to fill with; NULL for a copy
  bool may_overlap;
} transfer;

static transfer transfer_after(wp_graph *graph, transfer job, uint64_t bytes) {
  job.to = wp_pointee_after(graph, job.to, bytes);
  job.from = wp_pointee_after(graph, job.from, bytes);
  return job;
}

static uint32_t piece_bytes(const wp_graph *graph, const transfer *job, uint64_t most) {
  return wp_piece_bytes(graph, job->from, wp_piece_bytes(graph, job->to, most));
}

static wp_node *read_piece(wp_translator *translator, const transfer *job, uint32_t bytes) {
  if (!job->byte) return wp_load_piece(translator, job->from, bytes);
  wp_node *byte = wp_resize(translator->graph, job->byte, 8, 8 * bytes, false);
  return wp_with_constant(translator->graph, WP_OP_MUL, byte, 0x0101010101010101 >> (64 - 8 * bytes));
}

// Where the two places may overlap, the rest is read before this piece is written.
static void transfer_straight(wp_translator *translator, transfer job, uint64_t length) {
  if (length == 0) return;
  wp_graph *graph = translator->graph;
  uint32_t bytes = piece_bytes(graph, &job, length);
  wp_node *piece = read_piece(translator, &job, bytes);
  if (!job.may_overlap) wp_store_piece(graph, job.to, bytes, piece);
  transfer_straight(translator, transfer_after(graph, job, bytes), length - bytes);
  if (job.may_overlap) wp_store_piece(graph, job.to, bytes, piece);
}

static void transfer_in_loop(wp_translator *translator, transfer job, wp_node *length, uint32_t bytes) {
  wp_graph *graph = translator->graph;
  wp_node *goes_down = job.may_overlap ? wp_binary(graph, WP_OP_ULESS, job.from.address, job.to.address)
                                       : wp_constant_of(graph, WP_TYPE_MASK, 0);
  wp_node *zero = wp_constant_of(graph, WP_TYPE_LONG, 0);
  wp_node *back = wp_constant_of(graph, WP_TYPE_LONG, -(uint64_t)bytes);
  wp_node *step = wp_build_select(graph, goes_down, back, wp_constant_of(graph, WP_TYPE_LONG, bytes));
  wp_node *end = wp_build_select(graph, goes_down, back, length);
  wp_node *first = wp_build_select(graph, goes_down, wp_binary(graph, WP_OP_ADD, length, back), zero);

  wp_junction head = {0};
  wp_jump(graph, &head, (wp_items){(void *[]){first}, 1, 1});
  wp_node *offset = wp_enter(graph, &head, true).items[0];
  wp_graph_edge *edges =
      wp_end_block(graph, WP_OP_BRANCH, wp_binary(graph, WP_OP_EQUAL, offset, end), NULL, NULL);
  wp_follow(graph, &edges[1]);
  job.from = (wp_pointee){wp_offset_pointer(graph, job.from.address, offset), bytes, job.from.is_volatile,
                          job.from.padding};
  job.to = (wp_pointee){wp_offset_pointer(graph, job.to.address, offset), bytes, job.to.is_volatile};
  wp_store_piece(graph, job.to, bytes, read_piece(translator, &job, bytes));
  wp_jump(graph, &head, (wp_items){(void *[]){wp_binary(graph, WP_OP_ADD, offset, step)}, 1, 1});
  wp_follow(graph, &edges[0]);
}

static void run(wp_translator *translator, transfer job, wp_node *length) {
  wp_graph *graph = translator->graph;
  job = transfer_after(graph, job, 0);
  if (wp_is_constant(length) &&
      length->ones / piece_bytes(graph, &job, length->ones) <= MOST_STRAIGHT_PIECES) {
    transfer_straight(translator, job, length->ones);
  } else {
    transfer_in_loop(translator, job, length, piece_bytes(graph, &job, wp_alignment_of(length->ones)));
  }
}

void wp_copy_bytes(wp_translator *translator, wp_pointee to, wp_pointee from, wp_node *length,
                   bool may_overlap) {
  const wp_array *target = wp_array_under(translator->graph, to.address);
  if (target && target->is_later_slice) from.padding = WP_LOAD_SLICE;
  if (wp_is_constant(length)) wp_note_struct(&from, length->ones);
  run(translator, (transfer){to, from, NULL, may_overlap}, length);
}

void wp_fill_bytes(wp_translator *translator, wp_pointee to, wp_node *byte, wp_node *length) {
  run(translator, (transfer){to, to, byte, false}, length);
}
