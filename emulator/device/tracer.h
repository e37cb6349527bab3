// Tracing: each vector function's `trace` tells the tracer what the chip would do for a descriptor. The
// tracer checks and counts it, and then the fast function runs, if there is data.
#pragma once

#include <stdatomic.h>

#include "emulator/device/core.h"
#include "emulator/device/counters.h"

enum { WP_ACCESS_LOOPS = 3, WP_NO_LANE = -1 };

// Rows of bytes, in up to three loops with the innermost first. No stride is negative.
typedef struct {
  int64_t offset;
  int64_t row_bytes;
  int64_t count[WP_ACCESS_LOOPS], stride[WP_ACCESS_LOOPS];
} wp_rows;

static inline wp_rows wp_one_row(int64_t offset, int64_t bytes) {
  return (wp_rows){offset, bytes, {1, 1, 1}};
}

static inline int64_t wp_rows_count(const wp_rows *rows) {
  return wp_mul_sat(wp_mul_sat(rows->count[0], rows->count[1]), rows->count[2]);
}

// One bit for each element of an output, shared by a launch's threads.
typedef struct {
  atomic_uint_fast64_t *bits;  // NULL where there is no data
  int64_t element_bytes;
} wp_output_shadow;

struct wp_tracer {
  const wp_core *core;
  wp_device device;
  bool has_data;
  wp_counters counted;
  int64_t effort;  // of the tracing itself, in about nanoseconds; the same on every host

  // Where the kernel is, for a fault's report.
  int64_t block, item;
  const char *item_name;
  const char *operation;
  int64_t warp, lane;
  wp_error fault;  // the first one; nothing runs after it

  wp_output_shadow outputs[WP_SLOT_COUNT];
  int64_t written_elements[WP_SLOT_COUNT];
  int64_t ub_written_end;
  uint64_t ub_written[WP_MAX_UB_BYTES / 64];  // one bit for each byte

  // A result that a trace function may keep for the next descriptor of the same shape.
  int64_t memo_key[16];
  int64_t memo;
};

// NULL if memory ran out. It stays attached to the core until it is destroyed.
wp_tracer *wp_tracer_attach(wp_core *core, const wp_device *device, const char *item_name, bool has_data);
void wp_tracer_destroy(wp_core *core);

static inline bool wp_tracer_faulted(const wp_tracer *tracer) { return tracer->fault.code != WP_OK; }

// Records a device_fault at `address` of the named buffer or tensor.
void wp_tracer_fault(wp_tracer *tracer, const char *check, const char *place, int64_t address,
                     const char *format, ...) __attribute__((format(printf, 5, 6)));

// Yields false, for `return wp_fault(...)`.
#define wp_fault(...) (wp_tracer_fault(__VA_ARGS__), false)

static inline void wp_count(wp_tracer *tracer, wp_counter counter, int64_t more) {
  tracer->counted.of[counter] += more;
}

// Vector instructions for one register.
typedef struct {
  int64_t loads, stores, gathers, arithmetic, casts, divides, reductions;
} wp_instruction_mix;

// `registers` of `lanes` lanes each, which between them hold `active` values.
void wp_count_vectors(wp_tracer *tracer, wp_instruction_mix mix, int64_t registers, int64_t lanes,
                      int64_t active);

// Each applies every check that concerns the access, and is false after a fault.
bool wp_trace_ub_read(wp_tracer *tracer, wp_ub_buffer buffer, const wp_rows *rows);
bool wp_trace_ub_write(wp_tracer *tracer, wp_ub_buffer buffer, const wp_rows *rows);
bool wp_trace_global_read(wp_tracer *tracer, int slot, const wp_rows *rows);
bool wp_trace_global_write(wp_tracer *tracer, int slot, const wp_rows *rows);

static inline bool wp_trace_ub_read_row(wp_tracer *tracer, wp_ub_buffer buffer, int64_t offset,
                                        int64_t bytes) {
  wp_rows row = wp_one_row(offset, bytes);
  return wp_trace_ub_read(tracer, buffer, &row);
}

static inline bool wp_trace_ub_write_row(wp_tracer *tracer, wp_ub_buffer buffer, int64_t offset,
                                         int64_t bytes) {
  wp_rows row = wp_one_row(offset, bytes);
  return wp_trace_ub_write(tracer, buffer, &row);
}
