#include "emulator/ops/space.h"

#include <assert.h>
#include <string.h>

enum { MOST_DIVISIONS = 64 };

wp_knob *wp_space_add_element(wp_space *space, size_t offset, int element) {
  assert(space->count < WP_MAX_KNOBS);
  wp_knob *knob = &space->knobs[space->count++];
  *knob = (wp_knob){offset, element};
  return knob;
}

wp_knob *wp_space_add_number(wp_space *space, size_t offset) {
  return wp_space_add_element(space, offset, -1);
}

wp_knob *wp_space_add_run(wp_space *space, size_t offset, int element, const int64_t *extents, int axes) {
  assert(axes <= WP_RUN_AXES);
  wp_knob *knob = wp_space_add_element(space, offset, element);
  knob->axes = axes;
  memcpy(knob->extents, extents, (size_t)axes * sizeof extents[0]);
  return knob;
}

void wp_knob_add(wp_knob *knob, int64_t value) {
  int at = 0;
  while (at < knob->count && knob->values[at] < value) at++;
  if (knob->count == WP_KNOB_VALUES || (at < knob->count && knob->values[at] == value)) return;
  memmove(knob->values + at + 1, knob->values + at, (size_t)(knob->count - at) * sizeof value);
  knob->values[at] = value;
  knob->count++;
}

void wp_space_add_switch(wp_space *space, size_t offset) {
  wp_knob *knob = wp_space_add_number(space, offset);
  wp_knob_add(knob, false);
  wp_knob_add(knob, true);
}

// Each size is at least 1 / `fineness` larger than the one before. Returns how many there are.
static int walk_divisions(int64_t extent, int64_t most, int64_t fineness, wp_knob *knob) {
  int count = 0;
  for (int64_t size = 1; size <= wp_min(extent, most); count++) {
    if (knob) wp_knob_add(knob, size);
    int64_t parts = wp_ceil_div(extent, size);
    if (parts == 1) return count + 1;
    size = wp_ceil_div(extent, wp_min(parts - 1, wp_ceil_div(extent, size + size / fineness)));
  }
  return count;
}

void wp_knob_add_divisions(wp_knob *knob, int64_t extent, int64_t most) {
  int64_t fineness = MOST_DIVISIONS;
  while (fineness > 1 && walk_divisions(extent, most, fineness, NULL) > MOST_DIVISIONS)
    fineness = fineness * 3 / 4;
  walk_divisions(extent, most, fineness, knob);
}

void wp_knob_add_runs(wp_knob *knob, const int64_t *extents, int axes, int64_t most,
                      wp_knob_filler *add_lengths) {
  int64_t inner = 1;
  for (int axis = axes - 1; axis >= 0 && inner <= most; axis--) {
    wp_knob lengths = {0};
    add_lengths(&lengths, extents[axis], most / inner);
    for (int i = 0; i < lengths.count; i++) wp_knob_add(knob, lengths.values[i] * inner);
    inner *= extents[axis];
  }
}

void wp_space_pin(wp_space *space, const wp_override *pinned) {
  int kept = 0;
  for (int i = 0; i < space->count; i++) {
    const wp_knob *knob = &space->knobs[i];
    const void *field = (const char *)pinned + knob->offset;
    const bool is_pinned =
        knob->element < 0 ? ((const wp_number *)field)->given : ((const wp_list *)field)->given;
    if (!is_pinned && knob->count > 0) space->knobs[kept++] = *knob;
  }
  space->count = kept;
  space->pinned = *pinned;
}

static void set_elements(const wp_knob *knob, int64_t value, wp_list *list) {
  list->given = true;
  list->count = (int)wp_max(list->count, knob->element + wp_max(knob->axes, 1));
  list->values[knob->element] = value;
  for (int axis = knob->axes - 1; axis >= 0; axis--) {
    list->values[knob->element + axis] = wp_clamp(value, 1, knob->extents[axis]);
    value /= knob->extents[axis];
  }
}

wp_override wp_space_override(const wp_space *space, const uint8_t choices[WP_MAX_KNOBS]) {
  wp_override override = space->pinned;
  for (int i = 0; i < space->count; i++) {
    const wp_knob *knob = &space->knobs[i];
    void *field = (char *)&override + knob->offset;
    int64_t value = knob->values[choices[i]];
    if (knob->element < 0) {
      *(wp_number *)field = (wp_number){value >= 0, value};
    } else {
      set_elements(knob, value, field);
    }
  }
  return override;
}
