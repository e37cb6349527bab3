#include "emulator/device/tracer.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

wp_tracer *wp_tracer_attach(wp_core *core, const wp_device *device, const char *item_name, bool has_data) {
  wp_tracer *tracer = aligned_alloc(_Alignof(wp_tracer), sizeof *tracer);
  if (!tracer) return NULL;
  memset(tracer, 0, sizeof *tracer);
  tracer->core = core;
  tracer->device = *device;
  tracer->item_name = item_name;
  tracer->has_data = has_data;
  tracer->weight = 1;
  tracer->lane = WP_NO_LANE;
  tracer->ub_written_end = device->ub_bytes;  // by earlier launches
  core->tracer = tracer;
  return tracer;
}

void wp_tracer_destroy(wp_core *core) {
  free(core->tracer);
  core->tracer = NULL;
}

static void add_place(wp_error *fault, const char *name, int64_t number) {
  if (number == WP_NO_LANE) return;
  wp_error_append(fault, ", %s %ld", name, number);
  wp_error_add_number(fault, name, number);
}

static int64_t lane_at(const wp_tracer *tracer, int64_t address) {
  const wp_lane_places *lanes = &tracer->lanes;
  return lanes->bytes ? wp_max(address - lanes->offset, 0) / lanes->bytes : tracer->lane;
}

void wp_tracer_fault(wp_tracer *tracer, const char *check, const char *place, int64_t address,
                     const char *format, ...) {
  if (wp_tracer_faulted(tracer)) return;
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
  add_place(fault, "lane", lane_at(tracer, address));
  wp_error_add_text(fault, "buffer", place);
  wp_error_add_number(fault, "address", address);
  wp_error_append(fault, ", at byte %ld of %s: %s", address, place, what);
}
