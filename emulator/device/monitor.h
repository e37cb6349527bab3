// What a checked run or a profile keeps beside a core. Every instruction that the core executes is checked
// against it, and counted in it.
#pragma once

#include <stdatomic.h>

#include "emulator/device/core.h"
#include "emulator/device/counters.h"
#include "emulator/device/vector/conflicts.h"

enum { WP_NO_LANE = -1 };

// One bit for each element of an output, shared by a launch's threads.
typedef struct {
  atomic_uint_fast64_t *bits;  // NULL where there is no data
  int64_t element_bytes;
} wp_output_shadow;

// Lanes that lie side by side in a buffer.
typedef struct {
  int64_t offset;
  int64_t bytes;  // of each; 0 if there are none
} wp_lane_places;

// Of the vector function under way.
typedef struct {
  int64_t weight, first_reads;       // as they were when it began
  int64_t reads_at_divide;           // the last one
  bool divided_early, divided_late;  // before its first read of the UB, and after
} wp_function_state;

struct wp_monitor {
  wp_core *core;
  wp_device device;
  bool has_data;  // false in a profile, which moves nothing to or from global memory
  wp_counters counted;
  int64_t weight;  // how often an instruction counts; over 1 where a profile skips turns of a loop
  int64_t effort;  // of the host, in about nanoseconds; the same on every host

  wp_function_state function;

  // Where the kernel is, for a fault's report.
  int64_t block, item;
  const char *item_name;
  const char *operation;
  int64_t lane;
  wp_lane_places lanes;  // by which an address tells the lane
  wp_error fault;        // the first one

  wp_output_shadow outputs[WP_SLOT_COUNT];
  int64_t written_elements[WP_SLOT_COUNT];
  int64_t ub_written_end;
  bool wrote_odd_bytes;                           // so half of a 16-bit word may be unwritten
  uint64_t ub_written[WP_MAX_UB_BYTES / 64 + 1];  // one bit for each byte
  wp_conflict_memory conflicts;
};

// NULL if memory ran out. It stays attached to the core until it is destroyed.
wp_monitor *wp_monitor_attach(wp_core *core, const wp_device *device, const char *item_name, bool has_data);
void wp_monitor_destroy(wp_core *core);

static inline bool wp_monitor_faulted(const wp_monitor *monitor) { return monitor->fault.code != WP_OK; }

// Records a device_fault at `address` of the named buffer or tensor, unless there has been one.
void wp_monitor_fault(wp_monitor *monitor, const char *check, const char *place, int64_t address,
                      const char *format, ...) __attribute__((format(printf, 5, 6)));

// Yields false, for `return wp_fault(...)`.
#define wp_fault(...) (wp_monitor_fault(__VA_ARGS__), false)

static inline void wp_count(wp_monitor *monitor, wp_counter counter, int64_t more) {
  monitor->counted.of[counter] += more * monitor->weight;
}
