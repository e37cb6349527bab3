#include "emulator/model/search.h"

#include <math.h>
#include <string.h>

enum { GRID_POINTS = 1500, STARTS = 6, PAIR_REACH = 2 };

static void propose(wp_search *self, const uint8_t choices[WP_MAX_KNOBS]) {
  if (self->count == WP_SEARCH_POINTS) return;
  uint64_t key = 0;
  memcpy(&key, choices, WP_MAX_KNOBS);
  size_t slot = (key * UINT64_C(0x9e3779b97f4a7c15) >> 32) % WP_COUNT(self->seen);
  for (; self->seen[slot]; slot = (slot + 1) % WP_COUNT(self->seen)) {
    if (memcmp(self->points[self->seen[slot] - 1].choices, choices, WP_MAX_KNOBS) == 0) return;
  }
  wp_search_point *point = &self->points[self->count++];
  *point = (wp_search_point){.time_us = INFINITY};
  memcpy(point->choices, choices, WP_MAX_KNOBS);
  self->seen[slot] = (uint16_t)self->count;
}

static int64_t count_points(const int sizes[WP_MAX_KNOBS]) {
  int64_t points = 1;
  for (int i = 0; i < WP_MAX_KNOBS; i++) points *= sizes[i];
  return points;
}

// Unless the whole space fits, a knob that can be left to the vendor stays there, and then the knob with the
// most values on the grid gives one up, until the grid is small enough.
static void size_grid(const wp_space *space, int sizes[WP_MAX_KNOBS]) {
  for (int i = 0; i < WP_MAX_KNOBS; i++) sizes[i] = i < space->count ? space->knobs[i].count : 1;
  if (count_points(sizes) <= GRID_POINTS) return;
  for (int i = 0; i < space->count; i++) {
    if (space->knobs[i].values[0] < 0) sizes[i] = 1;
  }
  while (count_points(sizes) > GRID_POINTS) {
    int widest = 0;
    for (int i = 1; i < space->count; i++) {
      if (sizes[i] > sizes[widest]) widest = i;
    }
    sizes[widest]--;
  }
}

void wp_search_begin(wp_search *search) {
  const wp_space *space = &search->space;
  int sizes[WP_MAX_KNOBS];
  size_grid(space, sizes);
  const int64_t points = count_points(sizes);
  for (int64_t point = 0; point < points; point++) {
    uint8_t choices[WP_MAX_KNOBS] = {0};
    int64_t rest = point;
    for (int i = 0; i < WP_MAX_KNOBS; i++) {
      choices[i] = (uint8_t)(rest % sizes[i] * (space->knobs[i].count - 1) / wp_max(sizes[i] - 1, 1));
      rest /= sizes[i];
    }
    propose(search, choices);
  }
}

static void propose_moved(wp_search *self, const wp_search_point *from, int knob, int steps, int other,
                          int other_steps) {
  int first = from->choices[knob] + steps;
  int second = from->choices[other] + other_steps;
  if (first < 0 || first >= self->space.knobs[knob].count || second < 0 ||
      second >= self->space.knobs[other].count)
    return;
  wp_search_point moved = *from;
  moved.choices[other] = (uint8_t)second;
  moved.choices[knob] = (uint8_t)first;
  propose(self, moved.choices);
}

// Pairs matter because a full UB lets one extent grow only if another shrinks.
static void expand(wp_search *self, wp_search_point *point) {
  point->expanded = true;
  for (int knob = 0; knob < self->space.count; knob++) {
    for (int steps = -WP_KNOB_VALUES; steps < WP_KNOB_VALUES; steps++)
      propose_moved(self, point, knob, steps, knob, 0);
    for (int other = 0; other < knob; other++) {
      for (int steps = -PAIR_REACH; steps <= PAIR_REACH; steps++) {
        for (int more = -PAIR_REACH; more <= PAIR_REACH; more++)
          propose_moved(self, point, knob, steps, other, more);
      }
    }
  }
}

// The best point not yet expanded, among the few best times. Points of equal time count as one.
static wp_search_point *next_start(wp_search *self) {
  double floor_us = -1;
  for (int rank = 0; rank < STARTS; rank++) {
    wp_search_point *best = NULL;
    for (wp_search_point *point = self->points; point < self->points + self->count; point++) {
      if (point->time_us > floor_us && point->time_us < (best ? best->time_us : INFINITY)) best = point;
    }
    if (!best || !best->expanded) return best;
    floor_us = best->time_us;
  }
  return NULL;
}

wp_search_point *wp_search_next(wp_search *search) {
  while (search->proposed == search->count) {
    wp_search_point *start = next_start(search);
    if (!start) return NULL;
    expand(search, start);
  }
  return &search->points[search->proposed++];
}
