#include "emulator/model/classes.h"

static int64_t classes_on(const wp_item_axis *axis) {
  return wp_min(axis->head + axis->tail + 1, axis->extent);
}

int64_t wp_class_count(const wp_program *program) {
  int64_t count = 1;
  for (int axis = 0; axis < program->axis_count; axis++)
    count = wp_mul_sat(count, classes_on(&program->axes[axis]));
  return count;
}

wp_item_class wp_class_at(const wp_program *program, int64_t number) {
  wp_item_class box = {0};
  for (int i = program->axis_count - 1; i >= 0; i--) {
    const wp_item_axis *axis = &program->axes[i];
    int64_t classes = classes_on(axis);
    int64_t at = number % classes;
    int64_t merged = axis->extent - classes;  // into the class after the head
    box.axes[i] = (wp_range){at, 1};
    if (at == axis->head) box.axes[i].count += merged;
    if (at > axis->head) box.axes[i].first += merged;
    number /= classes;
  }
  return box;
}

wp_range wp_class_span(const wp_program *program, const wp_item_class *box) {
  int64_t first = 0;
  int64_t last = 0;
  for (int i = 0; i < program->axis_count; i++) {
    first = first * program->axes[i].extent + box->axes[i].first;
    last = last * program->axes[i].extent + box->axes[i].first + box->axes[i].count - 1;
  }
  return (wp_range){first, last + 1 - first};
}

int64_t wp_class_items_before(const wp_program *program, const wp_item_class *box, int64_t item) {
  int64_t before = 0;
  int64_t inner = 1;  // the class's items for each step on this axis
  for (int i = program->axis_count - 1; i >= 0; i--) {
    const wp_range *range = &box->axes[i];
    int64_t at = (i > 0 ? item % program->axes[i].extent : item) - range->first;
    item /= program->axes[i].extent;
    before = wp_clamp(at, 0, range->count) * inner + (at >= 0 && at < range->count ? before : 0);
    inner *= range->count;
  }
  return before;
}
