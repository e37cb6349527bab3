#include <assert.h>
#include <stdarg.h>
#include <stdio.h>

#include "emulator/ops/plan.h"

static const struct {
  const char *code;
  bool spoils;  // memory or results; the others waste time, or only surprise
} kinds[WP_HAZARD_KINDS] = {
    [WP_HAZARD_INDEX_WRAP] = {"index_wrap", true},
    [WP_HAZARD_EXTENT_WRAP] = {"extent_wrap", true},
    [WP_HAZARD_DMA_GAP_WRAP] = {"dma_gap_wrap", true},
    [WP_HAZARD_DMA_ROWS] = {"dma_rows", true},
    [WP_HAZARD_SLICE_OVERRUN] = {"slice_overrun", true},
    [WP_HAZARD_UB_OVERRUN] = {"ub_overrun", true},
    [WP_HAZARD_EMPTY_PART] = {"empty_part", true},
    [WP_HAZARD_MISSING_WAIT] = {"missing_wait", true},
    [WP_HAZARD_SCATTERED_TILE] = {"scattered_tile", true},
    [WP_HAZARD_DROPPED_PADDING] = {"dropped_padding", true},
    [WP_HAZARD_SHIFTED_WINDOW] = {"shifted_window", true},
    [WP_HAZARD_UNCLIPPED_WINDOW] = {"unclipped_window", true},
    [WP_HAZARD_UNSET_INDEX] = {"unset_index", true},
    [WP_HAZARD_RESULT_OVERRUN] = {"result_overrun", true},
    [WP_HAZARD_SCRATCH_OVERRUN] = {"scratch_overrun", true},
    [WP_HAZARD_SLOT_OVERRUN] = {"slot_overrun", true},
    [WP_HAZARD_NAN_OVERRUN] = {"nan_overrun", true},
    [WP_HAZARD_COUNT_WRAP] = {"count_wrap", true},
    [WP_HAZARD_STRAY_INDEX] = {"stray_index", true},
    [WP_HAZARD_MISSING_KERNEL] = {"missing_kernel", true},
    [WP_HAZARD_LANE_COLLISION] = {"lane_collision", true},
    [WP_HAZARD_BOX_OVERRUN] = {"box_overrun", true},
    [WP_HAZARD_MISSED_WINDOWS] = {"missed_windows", true},
    [WP_HAZARD_STRAY_STORE] = {"stray_store", true},
    [WP_HAZARD_WRONG_BURST] = {"wrong_burst", true},
    [WP_HAZARD_BOX_OVERREAD] = {"box_overread", true},
    [WP_HAZARD_PADDING_INDEX] = {"padding_index", true},
    [WP_HAZARD_SKIPPED_DILATION] = {"skipped_dilation", true},
    [WP_HAZARD_INDEX_ROUNDING] = {"index_rounding", true},
    [WP_HAZARD_ADDRESS_WRAP] = {"address_wrap", true},
    [WP_HAZARD_MISSING_BARRIER] = {"missing_barrier", false},
    [WP_HAZARD_IDLE_CORES] = {"idle_cores", false},
    [WP_HAZARD_SERIAL_WINDOW] = {"serial_window", false},
    [WP_HAZARD_EMPTY_WINDOW] = {"empty_window", false},
};

bool wp_plan_has_hazard(const wp_plan *plan, wp_hazard_kind kind) {
  for (int i = 0; i < plan->hazard_count; i++) {
    if (plan->hazards[i].kind == kind) return true;
  }
  return false;
}

void wp_plan_flag(wp_plan *plan, wp_hazard_kind kind, const char *format, ...) {
  if (wp_plan_has_hazard(plan, kind)) return;
  assert(plan->hazard_count < WP_MAX_HAZARDS);
  wp_hazard *hazard = &plan->hazards[plan->hazard_count++];
  hazard->kind = kind;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(hazard->message, sizeof hazard->message, format, arguments);
  va_end(arguments);
}

void wp_plan_mark_unread(wp_plan *plan, const char *field, const char *reason) {
  assert(plan->unread_count < WP_MAX_UNREAD_FIELDS);
  plan->unread[plan->unread_count++] = (wp_unread_field){field, reason};
}

void wp_plan_review(wp_plan *plan) {
  plan->hazard_count = plan->job_hazard_count;
  plan->unread_count = 0;
  plan->kernel_changes = 0;
  plan->borrows_ub = false;
  // A user's kernel has none of the vendor's defects, and may read any field.
  if (plan->strategy->review && !plan->has_source) plan->strategy->review(plan);
  if (plan->program.ub_bytes > plan->device.ub_bytes) {
    wp_plan_flag(plan, WP_HAZARD_UB_OVERRUN, "the tiling's buffers take %ld bytes of UB, and ub_bytes is %ld",
                 plan->program.ub_bytes, plan->device.ub_bytes);
  }
}

uint64_t wp_plan_spoilers(const wp_plan *plan) {
  if (plan->planner->is_own) return 0;
  uint64_t set = 0;
  for (int i = plan->job_hazard_count; i < plan->hazard_count; i++) {
    const wp_hazard_kind kind = plan->hazards[i].kind;
    if (kind == WP_HAZARD_SCATTERED_TILE) continue;  // WP_CHANGE_STORE mends it
    if (kinds[kind].spoils) set |= UINT64_C(1) << kind;
  }
  return set;
}

bool wp_plan_is_spoiled(const wp_plan *plan) {
  for (int i = 0; i < plan->hazard_count; i++) {
    if (kinds[plan->hazards[i].kind].spoils) return true;
  }
  return false;
}

const char *wp_first_hazard(uint64_t set) { return kinds[__builtin_ctzll(set)].code; }

void wp_plan_write_origin(const wp_plan *plan, wp_writer *out) {
  out->boolean(out, "vendor_modelled", !plan->planner->is_own);
  if (plan->planner->is_own) {
    out->text(out, "note",
              "warpool's own plan; the vendor's planner and vector strategies for this job are not modelled");
  }
  if (plan->planned_as) out->text(out, "planned_as", plan->planned_as->name);
  if (plan->notes[0]) wp_write_names(out, "notes", wp_names_until_null(plan->notes, WP_MAX_NOTES));
}

void wp_plan_write_hazards(const wp_plan *plan, wp_writer *out) {
  out->begin_list(out, "hazards");
  for (const wp_hazard *hazard = plan->hazards; hazard < plan->hazards + plan->hazard_count; hazard++) {
    out->begin_map(out, NULL);
    out->text(out, "code", kinds[hazard->kind].code);
    out->boolean(out, "spoils", kinds[hazard->kind].spoils);
    out->text(out, "message", hazard->message);
    out->end(out);
  }
  out->end(out);
  out->begin_list(out, "unread_fields");
  for (int i = 0; i < plan->unread_count; i++) {
    out->begin_map(out, NULL);
    out->text(out, "field", plan->unread[i].field);
    out->text(out, "reason", plan->unread[i].reason);
    out->end(out);
  }
  out->end(out);
}

static void write_change(const char *code, bool in_tiling, const wp_note *message, wp_writer *out) {
  out->begin_map(out, NULL);
  out->text(out, "code", code);
  out->boolean(out, "in_tiling", in_tiling);
  out->text(out, "message", message->text);
  out->end(out);
}

static void write_kernel_changes(const wp_plan *plan, wp_writer *out) {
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

void wp_plan_write_review(const wp_plan *plan, wp_writer *out) {
  wp_plan_write_origin(plan, out);
  wp_plan_write_hazards(plan, out);
  write_kernel_changes(plan, out);
}
