#include "clients/c/workload/csv_header.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "clients/c/workload/job_edit.h"

enum { MOST_TITLE_LINES = 32, MOST_HEADER_BYTES = 16 << 10 };

static wp_csv_kind kind_of(const wp_job_key *key) {
  static const wp_csv_kind kinds[] = {
      [WP_KEY_LABEL] = WP_CSV_TEXT,   [WP_KEY_WORD] = WP_CSV_WORD,   [WP_KEY_INTEGER] = WP_CSV_INTEGER,
      [WP_KEY_REAL] = WP_CSV_REAL,    [WP_KEY_FLAG] = WP_CSV_FLAG,   [WP_KEY_LIST] = WP_CSV_INTEGERS,
      [WP_KEY_LISTS] = WP_CSV_SHAPES, [WP_KEY_FIELDS] = WP_CSV_JSON, [WP_KEY_RANGES] = WP_CSV_JSON,
      [WP_KEY_CODE] = WP_CSV_WORD,    [WP_KEY_MAP] = WP_CSV_JSON};
  return strcmp(key->name, "range") == 0 ? WP_CSV_REALS : kinds[key->kind];
}

static bool fail_unknown(wp_names keys, const char *name, wp_error *error) {
  const char *nearest = wp_name_nearest(keys, name);
  if (!nearest) nearest = wp_name_nearest(wp_job_file_keys, name);
  if (nearest) return wp_fail(error, WP_INVALID_ARGUMENT, "is no key of a job; did you mean %s?", nearest);
  return wp_fail(error, WP_INVALID_ARGUMENT,
                 "is no key of a job; to have it ignored, start its title with #");
}

// `name` is KEY or MAP.KEY. A map's key is given its map's name, so that one key has one spelling.
static bool read_key(char *name, wp_csv_column *column, wp_error *error) {
  char *dot = strchr(name, '.');
  if (dot) *dot = '\0';
  const wp_job_key *key = wp_job_key_named(wp_job_keys, name);
  if (!key) key = wp_job_key_named(wp_job_file_keys, name);
  const wp_job_key *map = dot ? key : NULL;
  if (!key && !dot) map = wp_job_map_holding(name);
  if (!map && !key) return fail_unknown(wp_job_keys, name, error);
  if (map) {
    if (!map->keys)
      return wp_fail(error, WP_INVALID_ARGUMENT, "is no key of a job; give %s one column", name);
    const char *inner = dot ? dot + 1 : name;
    key = wp_job_key_named(*map->keys, inner);
    if (!key) return fail_unknown(*map->keys, inner, error);
  }
  snprintf(column->key, sizeof column->key, "%s%s%s", map ? map->name : "", map ? "." : "", key->name);
  column->kind = kind_of(key);
  return true;
}

static void spell_as_key(const char *title, char *name, size_t bytes) {
  size_t length = 0;
  for (; *title && length + 1 < bytes; title++) {
    if (!strchr(" -_\r\n", *title)) {
      name[length++] = (char)tolower((unsigned char)*title);
    } else if (length > 0 && name[length - 1] != '_') {
      name[length++] = '_';
    }
  }
  name[length] = '\0';
}

bool wp_csv_read_title(const char *title, wp_csv_column *column, wp_error *error) {
  static const char *const remarks[] = {"comment", "comments", "note",       "notes",
                                        "remark",  "remarks",  "description"};
  char name[sizeof column->key];
  spell_as_key(title, name, sizeof name);
  *column = (wp_csv_column){.role = WP_COLUMN_KEY, .axis = -1};
  if (!*name || strncmp(name, "unnamed:", strlen("unnamed:")) == 0) {  // pandas calls them so
    column->role = WP_COLUMN_UNTITLED;
  } else if (*name == '#' || wp_name_find(WP_NAMES(remarks), name) >= 0) {
    column->role = WP_COLUMN_REMARK;
  } else if (strncmp(name, "grid.", strlen("grid.")) == 0) {
    *column = (wp_csv_column){WP_COLUMN_GRID, .axis = -1, .kind = WP_CSV_JSON};
    snprintf(column->key, sizeof column->key, "%s", name + strlen("grid."));
  }
  if (column->role != WP_COLUMN_KEY) return true;
  char *dot = strrchr(name, '.');
  if (dot && isdigit((unsigned char)dot[1]) && !dot[2]) {
    column->axis = dot[1] - '0';
    *dot = '\0';
  }
  if (!read_key(name, column, error)) return false;
  if (column->axis < 0) return true;
  if (column->kind != WP_CSV_INTEGERS && column->kind != WP_CSV_REALS)
    return wp_fail(error, WP_INVALID_ARGUMENT, "names an axis, but %s is no list of numbers", column->key);
  column->kind = column->kind == WP_CSV_REALS ? WP_CSV_REAL : WP_CSV_INTEGER;
  return true;
}

static int count_keys(wp_cursor line, char delimiter) {
  wp_csv_record record = {0};
  int count = 0;
  wp_csv_next(&line, delimiter, &record);
  wp_csv_trim(&record);
  for (size_t i = 0; i < json_array_size(record.cells); i++) {
    wp_csv_column column;
    wp_error ignored;
    if (wp_csv_read_title(wp_csv_cell(&record, i), &column, &ignored) && column.role == WP_COLUMN_KEY)
      count++;
  }
  json_decref(record.cells);
  return count;
}

// The first line with two keys, or else the first with one.
char wp_csv_find_header(wp_cursor *text) {
  char found = 0;
  int most = 0;
  wp_cursor line = *text;
  for (int i = 0; i < MOST_TITLE_LINES && most < 2; i++) {
    wp_cursor_skip(&line, "\r\n");
    wp_cursor start = line;
    if (wp_cursor_left(&start) > MOST_HEADER_BYTES) start.end = start.at + MOST_HEADER_BYTES;
    for (const char *delimiter = ",;\t|"; *delimiter; delimiter++) {
      const int count = count_keys(start, *delimiter);
      if (count <= most) continue;
      most = count;
      found = *delimiter;
      *text = line;
    }
    line.at += wp_cursor_line_bytes(&line);
  }
  return found;
}
