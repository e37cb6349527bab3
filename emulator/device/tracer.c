#include "emulator/device/tracer.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "emulator/device/checks/checks.h"

enum { CALL_EFFORT = 30 };

wp_tracer *wp_tracer_attach(wp_core *core, const wp_device *device, const char *item_name, bool has_data) {
  wp_tracer *tracer = calloc(1, sizeof *tracer);
  if (!tracer) return NULL;
  tracer->core = core;
  tracer->device = *device;
  tracer->item_name = item_name;
  tracer->has_data = has_data;
  core->tracer = tracer;
  return tracer;
}

void wp_tracer_destroy(wp_core *core) {
  free(core->tracer);
  core->tracer = NULL;
}

bool wp_tracer_admits(wp_tracer *tracer, const wp_vector_function *function, const void *descriptor) {
  if (wp_tracer_faulted(tracer)) return false;
  tracer->operation = function->name;
  tracer->warp = tracer->lane = WP_NO_LANE;
  tracer->effort += CALL_EFFORT;
  return function->trace(tracer, descriptor) && tracer->has_data;
}

static void add_place(wp_error *fault, const char *name, int64_t number) {
  if (number == WP_NO_LANE) return;
  wp_error_append(fault, ", %s %ld", name, number);
  wp_error_add_number(fault, name, number);
}

void wp_tracer_fault(wp_tracer *tracer, const char *check, const char *place, int64_t address,
                     const char *format, ...) {
  char what[WP_MESSAGE_BYTES];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(what, sizeof what, format, arguments);
  va_end(arguments);
  wp_error *fault = &tracer->fault;
  wp_error_set(fault, WP_DEVICE_FAULT, "%s in %s", check, tracer->operation);
  wp_error_add_text(fault, "check", check);
  wp_error_add_text(fault, "operation", tracer->operation);
  add_place(fault, "core", tracer->block < 0 ? WP_NO_LANE : tracer->block % tracer->device.cores);
  add_place(fault, "block", tracer->block);
  add_place(fault, tracer->item_name, tracer->item);
  add_place(fault, "warp", tracer->warp);
  add_place(fault, "lane", tracer->lane);
  wp_error_add_text(fault, "buffer", place);
  wp_error_add_number(fault, "address", address);
  wp_error_append(fault, ", at byte %ld of %s: %s", address, place, what);
}

void wp_count_vectors(wp_tracer *tracer, wp_instruction_mix mix, int64_t registers, int64_t lanes,
                      int64_t active) {
  wp_count(tracer, WP_VECTOR_LOADS, mix.loads * registers);
  wp_count(tracer, WP_VECTOR_STORES, mix.stores * registers);
  wp_count(tracer, WP_VECTOR_GATHERS, mix.gathers * registers);
  wp_count(tracer, WP_VECTOR_ARITHMETIC, mix.arithmetic * registers);
  wp_count(tracer, WP_VECTOR_CASTS, mix.casts * registers);
  wp_count(tracer, WP_VECTOR_DIVIDES, mix.divides * registers);
  wp_count(tracer, WP_VECTOR_REDUCTIONS, mix.reductions * registers);
  int64_t instructions =
      mix.loads + mix.stores + mix.gathers + mix.arithmetic + mix.casts + mix.divides + mix.reductions;
  wp_count(tracer, WP_VECTOR_LANES, instructions * registers * lanes);
  wp_count(tracer, WP_VECTOR_ACTIVE_LANES, instructions * active);
}

static bool is_empty(const wp_rows *rows) { return rows->row_bytes == 0 || wp_rows_count(rows) == 0; }

// Without data only some steps run, so nothing is known about what has been written.
static bool each_row(wp_tracer *tracer, const wp_rows *rows, const void *place,
                     bool (*visit)(wp_tracer *tracer, const void *place, int64_t offset, int64_t bytes)) {
  if (!tracer->has_data) return true;
  wp_rows joined = *rows;
  for (int i = 0; i < WP_ACCESS_LOOPS && (joined.count[i] == 1 || joined.stride[i] == joined.row_bytes);
       i++) {
    joined.row_bytes *= joined.count[i];
    joined.count[i] = 1;
  }
  for (int64_t plane = 0; plane < joined.count[2]; plane++) {
    for (int64_t slice = 0; slice < joined.count[1]; slice++) {
      int64_t start = joined.offset + plane * joined.stride[2] + slice * joined.stride[1];
      for (int64_t row = 0; row < joined.count[0]; row++) {
        if (!visit(tracer, place, start + row * joined.stride[0], joined.row_bytes)) return false;
      }
    }
  }
  return true;
}

bool wp_trace_ub_read(wp_tracer *tracer, wp_ub_buffer buffer, const wp_rows *rows) {
  return is_empty(rows) || (wp_check_ub_bounds(tracer, buffer, rows, "read") &&
                            each_row(tracer, rows, &buffer, wp_check_ub_written));
}

bool wp_trace_ub_write(wp_tracer *tracer, wp_ub_buffer buffer, const wp_rows *rows) {
  return is_empty(rows) || (wp_check_ub_bounds(tracer, buffer, rows, "write") &&
                            each_row(tracer, rows, &buffer, wp_mark_ub_written));
}

bool wp_trace_global_read(wp_tracer *tracer, int slot, const wp_rows *rows) {
  return is_empty(rows) || wp_check_global_bounds(tracer, slot, rows, "read");
}

bool wp_trace_global_write(wp_tracer *tracer, int slot, const wp_rows *rows) {
  return is_empty(rows) || (wp_check_global_bounds(tracer, slot, rows, "write") &&
                            each_row(tracer, rows, &slot, wp_check_first_write));
}
