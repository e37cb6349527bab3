#include "emulator/base/names.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

enum { LONGEST_COMPARED = 48, SHORTEST_PART = 3 };

int wp_name_find(wp_names names, const char *name) {
  for (int row = 0; row < names.count; row++) {
    if (strcasecmp(wp_name_at(names, row), name) == 0) return row;
  }
  return -1;
}

static int fold(char letter) { return letter == '-' ? '_' : tolower((unsigned char)letter); }

typedef struct {
  int64_t to_whole, to_start;  // `to_start` is to the nearest beginning of the known name
} edits;

// An edit adds, drops or changes a letter, or swaps two neighbours.
static edits count_edits(const char *known, const char *typed) {
  int rows = (int)strnlen(known, LONGEST_COMPARED);
  int columns = (int)strnlen(typed, LONGEST_COMPARED);
  int64_t cost[LONGEST_COMPARED + 1][LONGEST_COMPARED + 1] = {0};
  for (int j = 0; j <= columns; j++) cost[0][j] = j;
  int64_t to_start = columns;
  for (int i = 1; i <= rows; i++) {
    cost[i][0] = i;
    for (int j = 1; j <= columns; j++) {
      int64_t changed = cost[i - 1][j - 1] + (fold(known[i - 1]) != fold(typed[j - 1]));
      cost[i][j] = wp_min(changed, wp_min(cost[i - 1][j], cost[i][j - 1]) + 1);
      if (i > 1 && j > 1 && fold(known[i - 1]) == fold(typed[j - 2]) &&
          fold(known[i - 2]) == fold(typed[j - 1])) {
        cost[i][j] = wp_min(cost[i][j], cost[i - 2][j - 2] + 1);
      }
    }
    to_start = wp_min(to_start, cost[i][columns]);
  }
  return (edits){cost[rows][columns], to_start};
}

// Whether `part` is one or more whole words of `name`.
static bool has_words(const char *name, const char *part) {
  size_t length = strlen(part);
  if (length < SHORTEST_PART) return false;
  for (const char *at = strcasestr(name, part); at; at = strcasestr(at + 1, part)) {
    if ((at == name || fold(at[-1]) == '_') && (!at[length] || fold(at[length]) == '_')) return true;
  }
  return false;
}

// Lower is nearer. A slip of one letter comes before an abbreviation, and that before a slip of two.
enum { EDIT_COST = 2, ABBREVIATION_COST = 3, SHARED_PART_COST = 5 };
enum { LETTERS_PER_EDIT = 3, ABBREVIATED_LETTERS_PER_EDIT = 6 };  // at least

static int64_t unlikeness(const char *known, const char *typed) {
  int64_t known_length = (int64_t)strlen(known);
  int64_t typed_length = (int64_t)strlen(typed);
  edits count = count_edits(known, typed);
  int64_t least = INT64_MAX;
  if (LETTERS_PER_EDIT * count.to_whole <= wp_min(known_length, typed_length))
    least = EDIT_COST * count.to_whole;
  if (typed_length >= SHORTEST_PART && ABBREVIATED_LETTERS_PER_EDIT * count.to_start <= typed_length)
    least = wp_min(least, EDIT_COST * count.to_start + ABBREVIATION_COST);
  bool lengthened = known_length >= SHORTEST_PART && typed_length <= 2 * known_length &&
                    strncasecmp(known, typed, (size_t)known_length) == 0;
  bool qualified = typed_length <= 3 * known_length && has_words(typed, known);
  if (lengthened || qualified || has_words(known, typed)) least = wp_min(least, SHARED_PART_COST);
  return least;
}

const char *wp_name_nearest(wp_names names, const char *name) {
  if (strlen(name) > LONGEST_COMPARED) return NULL;
  const char *nearest = NULL;
  int64_t least = INT64_MAX;
  for (int row = 0; row < names.count; row++) {
    int64_t distance = unlikeness(wp_name_at(names, row), name);
    if (distance < least) {
      least = distance;
      nearest = wp_name_at(names, row);
    }
  }
  return nearest;
}

void wp_error_append_names(wp_error *error, const char *opening, wp_names names) {
  for (int row = 0; row < names.count; row++) {
    wp_error_append(error, "%s %s", row ? "," : opening, wp_name_at(names, row));
  }
}

int wp_name_choose(wp_names names, const char *field, const char *name, wp_error *error) {
  int found = wp_name_find(names, name);
  if (found >= 0) return found;
  wp_error_set(error, WP_INVALID_ARGUMENT, "%s is \"%.64s\"", field, name);
  wp_error_append_names(error, "; it must be one of", names);
  return -1;
}
