#include "emulator/ops/plan.h"

static void write_change(const char *code, bool in_tiling, const wp_note *message, wp_writer *out) {
  out->begin_map(out, NULL);
  out->text(out, "code", code);
  out->boolean(out, "in_tiling", in_tiling);
  out->text(out, "message", message->text);
  out->end(out);
}

void wp_plan_write_kernel_changes(const wp_plan *plan, wp_writer *out) {
  wp_note message;
  out->begin_list(out, "kernel_changes");
  if (plan->kernel_changes & WP_CHANGE_BUFFERS) {
    wp_note_set(&message, "compile the kernel with one set of buffers in place of two");
    write_change("double_buffer", false, &message, out);
  }
  if (plan->kernel_changes & WP_CHANGE_THREADS) {
    wp_note_set(&message, "compile the kernel to start %ld threads, with that launch bound", plan->threads);
    write_change("threads", false, &message, out);
  }
  if (plan->kernel_changes & WP_CHANGE_INDEX_BITS) {
    wp_note_set(&message, "have this job take the kernel with %ld-bit index arithmetic", plan->index_bits);
    write_change("index_bits", false, &message, out);
  }
  if (plan->kernel_changes & WP_CHANGE_STORE) {
    wp_note_set(&message, "have the kernel store a tile row by row, since its outputs are not contiguous");
    write_change("tile", true, &message, out);
  }
  if (plan->kernel_changes & WP_CHANGE_SPLIT) {
    wp_note_set(&message, "have the kernel share each window's columns among cores, as max_pool3d's does");
    write_change("cores_per_window", false, &message, out);
  }
  if (plan->kernel_changes & WP_CHANGE_PIECE) {
    wp_note_set(&message, "compile the kernel with buffers of %ld values", plan->job.override.piece.value);
    write_change("piece", false, &message, out);
  }
  out->end(out);
}
