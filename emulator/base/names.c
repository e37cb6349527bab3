#include "emulator/base/names.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

enum { LONGEST_COMPARED = 48 };

int wp_name_find(wp_names names, const char *name) {
  for (int row = 0; row < names.count; row++) {
    if (strcasecmp(wp_name_at(names, row), name) == 0) return row;
  }
  return -1;
}

static int64_t edit_distance(const char *known, const char *typed) {
  int64_t length = (int64_t)strnlen(typed, LONGEST_COMPARED);
  int64_t distance[LONGEST_COMPARED + 1];
  for (int j = 0; j <= LONGEST_COMPARED; j++) distance[j] = j;
  for (; *known; known++) {
    int64_t diagonal = distance[0]++;
    for (int64_t j = 1; j <= length; j++) {
      int64_t replaced = diagonal + (tolower((unsigned char)*known) != tolower((unsigned char)typed[j - 1]));
      diagonal = distance[j];
      distance[j] = wp_min(replaced, wp_min(distance[j], distance[j - 1]) + 1);
    }
  }
  return distance[length];
}

const char *wp_name_nearest(wp_names names, const char *name) {
  const char *nearest = NULL;
  int64_t least = INT64_MAX;
  for (int row = 0; row < names.count; row++) {
    const char *known = wp_name_at(names, row);
    // An abbreviation ("kernel", "pad") is nearer than its count of edits suggests.
    int64_t distance = strlen(name) >= 3 && strcasestr(known, name) ? 1 : edit_distance(known, name);
    if (distance < least) {
      least = distance;
      nearest = known;
    }
  }
  return nearest;
}

int wp_name_choose(wp_names names, const char *field, const char *name, wp_error *error) {
  int found = wp_name_find(names, name);
  if (found >= 0) return found;
  wp_error_set(error, WP_INVALID_ARGUMENT, "%s is \"%.64s\"; it must be one of", field, name);
  for (int row = 0; row < names.count; row++) {
    wp_error_append(error, "%s %s", row ? "," : "", wp_name_at(names, row));
  }
  return -1;
}
