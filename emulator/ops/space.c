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

wp_override wp_space_override(const wp_space *space, const uint8_t choices[WP_MAX_KNOBS]) {
  wp_override override = {0};
  for (int i = 0; i < space->count; i++) {
    const wp_knob *knob = &space->knobs[i];
    void *field = (char *)&override + knob->offset;
    int64_t value = knob->values[choices[i]];
    if (knob->element < 0) {
      *(wp_number *)field = (wp_number){value >= 0, value};
    } else {
      wp_list *list = field;
      list->given = true;
      list->count = (int)wp_max(list->count, knob->element + 1);
      list->values[knob->element] = value;
    }
  }
  return override;
}
