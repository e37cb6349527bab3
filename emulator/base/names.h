// Look-up in any table whose rows start with `const char *name`.
#pragma once

#include <stddef.h>

#include "emulator/base/error.h"
#include "emulator/base/numbers.h"

typedef struct {
  const void *rows;
  size_t row_bytes;
  int count;
} wp_names;

#define WP_NAMES(table) ((wp_names){(table), sizeof((table)[0]), WP_COUNT(table)})

// The names before a NULL, or before `most` of them. `list` may be NULL itself.
static inline wp_names wp_names_until_null(const char *const *list, int most) {
  wp_names names = {list, sizeof list[0], 0};
  while (list && names.count < most && list[names.count]) names.count++;
  return names;
}

static inline const char *wp_name_at(wp_names names, int row) {
  return *(const char *const *)((const char *)names.rows + (size_t)row * names.row_bytes);
}

// The row of that name in any letter case, or -1.
int wp_name_find(wp_names names, const char *name);

// The known name of which `name` is a misspelling, a part or a longer form; NULL if none is that alike.
const char *wp_name_nearest(wp_names names, const char *name);

// Appends `opening` and then the names, with commas between them. Without names it appends nothing.
void wp_error_append_names(wp_error *error, const char *opening, wp_names names);

// As wp_name_find, but a miss is an invalid_argument that names `field` and lists the choices.
int wp_name_choose(wp_names names, const char *field, const char *name, wp_error *error);
