// How the vendor's kernel would fare with a plan: where it goes wrong, what it takes no notice of, and what
// the plan takes for granted that the kernel, as it is compiled, does not do.
#pragma once

#include "emulator/emulator.h"

typedef enum {
  WP_HAZARD_INDEX_WRAP,
  WP_HAZARD_EXTENT_WRAP,
  WP_HAZARD_DMA_GAP_WRAP,
  WP_HAZARD_DMA_ROWS,
  WP_HAZARD_SLICE_OVERRUN,
  WP_HAZARD_UB_OVERRUN,
  WP_HAZARD_EMPTY_PART,
  WP_HAZARD_MISSING_WAIT,
  WP_HAZARD_SCATTERED_TILE,
  WP_HAZARD_DROPPED_PADDING,
  WP_HAZARD_SHIFTED_WINDOW,
  WP_HAZARD_UNCLIPPED_WINDOW,
  WP_HAZARD_UNSET_INDEX,
  WP_HAZARD_RESULT_OVERRUN,
  WP_HAZARD_SCRATCH_OVERRUN,
  WP_HAZARD_SLOT_OVERRUN,
  WP_HAZARD_NAN_OVERRUN,
  WP_HAZARD_COUNT_WRAP,
  WP_HAZARD_STRAY_INDEX,
  WP_HAZARD_MISSING_KERNEL,
  WP_HAZARD_LANE_COLLISION,
  WP_HAZARD_BOX_OVERRUN,
  WP_HAZARD_MISSED_WINDOWS,
  WP_HAZARD_STRAY_STORE,
  WP_HAZARD_WRONG_BURST,
  WP_HAZARD_BOX_OVERREAD,
  WP_HAZARD_PADDING_INDEX,
  WP_HAZARD_SKIPPED_DILATION,
  WP_HAZARD_INDEX_ROUNDING,
  WP_HAZARD_ADDRESS_WRAP,
  WP_HAZARD_MISSING_BARRIER,
  WP_HAZARD_IDLE_CORES,
  WP_HAZARD_SERIAL_WINDOW,
  WP_HAZARD_EMPTY_WINDOW,
  WP_HAZARD_KINDS
} wp_hazard_kind;

// Bits of a set.
typedef enum {
  WP_CHANGE_BUFFERS = 1 << 0,
  WP_CHANGE_THREADS = 1 << 1,
  WP_CHANGE_INDEX_BITS = 1 << 2,
  WP_CHANGE_STORE = 1 << 3,
  WP_CHANGE_SPLIT = 1 << 4,
  WP_CHANGE_PIECE = 1 << 5,
} wp_kernel_change;

enum { WP_MAX_HAZARDS = 10, WP_MAX_UNREAD_FIELDS = 10, WP_HAZARD_BYTES = 256 };

typedef struct {
  wp_hazard_kind kind;
  char message[WP_HAZARD_BYTES];
} wp_hazard;

typedef struct {
  const char *field, *reason;  // static
} wp_unread_field;

// Of the hazards of one kind, the plan keeps the first.
void wp_plan_flag(wp_plan *plan, wp_hazard_kind kind, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

bool wp_plan_has_hazard(const wp_plan *plan, wp_hazard_kind kind);

void wp_plan_mark_unread(wp_plan *plan, const char *field, const char *reason);

// Judges the plan's final tiling, once its program is prepared. The job's own hazards stay.
void wp_plan_review(wp_plan *plan);

// The set of the tiling's hazards that would spoil memory or results even after its kernel changes, with a
// bit for each kind. It leaves out those of the job, which no tiling avoids. It is empty for a plan of
// warpool's own, whose tiling the vendor's kernel never gets.
uint64_t wp_plan_spoilers(const wp_plan *plan);

// Whether any of its hazards spoils memory or results, as the vendor's kernel stands.
bool wp_plan_is_spoiled(const wp_plan *plan);

// The code of the first hazard in a set that is not empty.
const char *wp_first_hazard(uint64_t set);

// These add to the map that is open: whose the plan is; its `hazards` and `unread_fields`; and all that with
// its `kernel_changes`.
void wp_plan_write_origin(const wp_plan *plan, wp_writer *out);
void wp_plan_write_hazards(const wp_plan *plan, wp_writer *out);
void wp_plan_write_review(const wp_plan *plan, wp_writer *out);
