// The overrides that are worth trying for one strategy: a few knobs, each with a short list of values.
#pragma once

#include "emulator/base/job.h"

enum { WP_MAX_KNOBS = 7, WP_KNOB_VALUES = 192, WP_RUN_AXES = 4 };

typedef struct {
  size_t offset;  // in wp_override, of a wp_number or a wp_list
  int element;    // of the list; -1 for a number
  int axes;       // of a run, which sets that many elements; else 0
  int64_t extents[WP_RUN_AXES];
  int count;
  int64_t values[WP_KNOB_VALUES];  // ascending; a number's -1 leaves the vendor's choice
} wp_knob;

typedef struct {
  int count;
  wp_knob knobs[WP_MAX_KNOBS];
  wp_override pinned;
} wp_space;

wp_knob *wp_space_add_number(wp_space *space, size_t offset);
wp_knob *wp_space_add_element(wp_space *space, size_t offset, int element);

// A knob whose value is the length of a contiguous run through an array of those extents. It sets the run's
// own extents, from `element` on.
wp_knob *wp_space_add_run(wp_space *space, size_t offset, int element, const int64_t *extents, int axes);

// A knob that is false or true.
void wp_space_add_switch(wp_space *space, size_t offset);

// Ignores a value that it has already, and any once it is full.
void wp_knob_add(wp_knob *knob, int64_t value);

// Adds the sizes, up to `most`, that cut `extent` into equal parts: ceil(extent / m), thinned out if many.
void wp_knob_add_divisions(wp_knob *knob, int64_t extent, int64_t most);

// Adds the lengths, up to `most`, of contiguous runs through an array of those extents. Each axis is cut in
// turn, to the sizes that `add_lengths` gives, with those after it whole.
typedef void wp_knob_filler(wp_knob *knob, int64_t extent, int64_t most);
void wp_knob_add_runs(wp_knob *knob, const int64_t *extents, int axes, int64_t most,
                      wp_knob_filler *add_lengths);

// Drops the knobs that `pinned` gives, and those without values. Every point then has its choices.
void wp_space_pin(wp_space *space, const wp_override *pinned);

// `choices` index each knob's values.
wp_override wp_space_override(const wp_space *space, const uint8_t choices[WP_MAX_KNOBS]);
