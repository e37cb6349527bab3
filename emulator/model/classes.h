// Items that behave alike. On each axis of a launch's grid of items, every head and tail item is a class of
// its own, and those between them are one class.
#pragma once

#include "emulator/device/kernel.h"

// A box in the grid.
typedef struct {
  wp_range axes[WP_ITEM_AXES];
} wp_item_class;

// Saturates.
int64_t wp_class_count(const wp_program *program);
wp_item_class wp_class_at(const wp_program *program, int64_t number);

// From its first item to its last.
wp_range wp_class_span(const wp_program *program, const wp_item_class *box);

// How many of the class's items are numbered below `item`.
int64_t wp_class_items_before(const wp_program *program, const wp_item_class *box, int64_t item);
