// What is known of a chip's timing constants.
#pragma once

#include "emulator/api/device.h"

// A constant is absent where the chip lacks its unit.
typedef enum { WP_ABSENT, WP_PUBLISHED, WP_FITTED, WP_ASSUMED } wp_evidence;

typedef struct {
  wp_evidence evidence;
  double value;
  double low, high;  // the ends of what is plausible
} wp_constant_range;

// The parts of a chip that constants describe.
typedef enum {
  WP_OF_CLOCK,
  WP_OF_LAUNCH,
  WP_OF_MEMORY,
  WP_OF_SCALAR,
  WP_OF_DMA,
  WP_OF_VECTOR,
  WP_OF_SIMT,
  WP_PARTS
} wp_part;

wp_part wp_part_of(wp_constant constant);

// A value for each constant.
typedef struct {
  double of[WP_CONSTANT_COUNT];
} wp_timing;

// A place in each constant's range: 0 is its usual value, -1 its favourable end and 1 its unfavourable end.
typedef struct {
  double of[WP_CONSTANT_COUNT];
} wp_scenario;

// Chips of one family share their uncertain constants, and those of two have nothing in common.
typedef enum { WP_FAMILY_950, WP_FAMILY_910B, WP_FAMILIES } wp_family;

// A constant that the job gives counts as known, unless it also gives a range, which is stretched to hold the
// value.
wp_constant_range wp_range_of(const wp_device *device, wp_constant constant);

wp_timing wp_timing_in(const wp_device *device, const wp_scenario *scenario);

// Every constant at one place.
wp_scenario wp_scenario_at(double place);

// One part's constants at their unfavourable ends, and all others at their favourable ones.
wp_scenario wp_scenario_slowing(wp_part part);

// What a job may give at all.
wp_interval wp_constant_limits(wp_constant constant);

bool wp_constants_check(const wp_constants *constants, wp_error *error);

// Adds `constants` to the map that is open.
void wp_constant_ranges_write(const wp_chip *chip, wp_writer *out);
