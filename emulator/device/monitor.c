#include "emulator/device/monitor.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

wp_monitor *wp_monitor_attach(wp_core *core, const wp_device *device, const char *item_name, bool has_data) {
  wp_monitor *monitor = aligned_alloc(_Alignof(wp_monitor), sizeof *monitor);
  if (!monitor) return NULL;
  memset(monitor, 0, sizeof *monitor);
  monitor->core = core;
  monitor->device = *device;
  monitor->item_name = item_name;
  monitor->has_data = has_data;
  monitor->weight = 1;
  monitor->lane = WP_NO_LANE;
  monitor->ub_written_end = device->ub_bytes;  // by earlier launches
  core->monitor = monitor;
  return monitor;
}

void wp_monitor_destroy(wp_core *core) {
  free(core->monitor);
  core->monitor = NULL;
}

static void add_place(wp_error *fault, const char *name, int64_t number) {
  if (number < 0) return;  // there is none
  wp_error_append(fault, ", %s %ld", name, number);
  wp_error_add_number(fault, name, number);
}

static int64_t lane_at(const wp_monitor *monitor, int64_t address) {
  const wp_lane_places *lanes = &monitor->lanes;
  return lanes->bytes ? wp_max(address - lanes->offset, 0) / lanes->bytes : monitor->lane;
}

void wp_monitor_fault(wp_monitor *monitor, const char *check, const char *place, int64_t address,
                      const char *format, ...) {
  if (wp_monitor_faulted(monitor)) return;
  char what[WP_MESSAGE_BYTES];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(what, sizeof what, format, arguments);
  va_end(arguments);
  wp_error *fault = &monitor->fault;
  wp_error_set(fault, WP_DEVICE_FAULT, "%s in %s", check, monitor->operation);
  wp_error_add_text(fault, "check", check);
  wp_error_add_text(fault, "operation", monitor->operation);
  add_place(fault, "core", monitor->block < 0 ? -1 : monitor->block % monitor->device.cores);
  add_place(fault, "block", monitor->block);
  add_place(fault, monitor->item_name, monitor->item);
  add_place(fault, "lane", lane_at(monitor, address));
  wp_error_add_text(fault, "buffer", place);
  wp_error_add_number(fault, "address", address);
  wp_error_append(fault, ", at byte %ld of %s: %s", address, place, what);
}
