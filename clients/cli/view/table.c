#include "clients/cli/view/table.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>

#include <stdarg.h>
#include "clients/c/text.h"
#include "emulator/base/numbers.h"

enum { GAP = 2, INDENT = 2, MAX_COLUMNS = 16, NARROWEST_WRAPPED = 30 };

void wp_print_line(FILE *out, const char *format, ...) {
  char *text = NULL;
  va_list arguments;
  va_start(arguments, format);
  const int length = vasprintf(&text, format, arguments);
  va_end(arguments);
  if (length < 0) return;
  wp_print_text(out, text);
  fputc('\n', out);
  free(text);
}

// Returns the columns taken; with no `out`, it only measures.
static int print_value(FILE *out, const json_t *value) {
  if (json_is_string(value))
    return wp_print_escaped(out, json_string_value(value), json_string_length(value));
  if (json_is_boolean(value)) return wp_print_text(out, json_is_true(value) ? "yes" : "no");
  if (!value || json_is_null(value)) return wp_print_text(out, "-");
  if (json_is_array(value) && json_array_size(value) == 0) return wp_print_text(out, "none");
  int columns = 0;
  if (json_is_string(json_array_get(value, 0))) {
    // Sentences may have commas of their own.
    const char *separator = strchr(json_string_value(json_array_get(value, 0)), ',') ? "; " : ", ";
    for (size_t i = 0; i < json_array_size(value); i++) {
      columns += wp_print_text(out, i ? separator : "");
      columns += print_value(out, json_array_get(value, i));
    }
    return columns;
  }
  char *text = json_dumps(value, JSON_ENCODE_ANY | JSON_REAL_PRECISION(6));
  if (text) columns = wp_print_text(out, text);
  free(text);
  return columns;
}

static void print_wrapped(FILE *out, const char *text, int margin, int room) {
  for (int used = 0; *text;) {
    size_t length = 1 + strcspn(text + 1, " ");  // a word, with the space before it
    if (used > 0 && used + wp_print_escaped(NULL, text, length) > room) {
      fprintf(out, "\n%*s", margin, "");
      text++;
      length--;
      used = 0;
    }
    used += wp_print_escaped(out, text, length);
    text += length;
  }
}

int wp_terminal_width(FILE *out) {
  struct winsize size;
  return ioctl(fileno(out), TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

static size_t cell_count(const json_t *row) {
  return (size_t)wp_min((int64_t)json_array_size(row), MAX_COLUMNS);
}

static void print_row(FILE *out, int margin, const json_t *row, const int *widths, int line_width) {
  fprintf(out, "%*s", margin, "");
  for (size_t i = 0; i < cell_count(row); i++) {
    const json_t *cell = json_array_get(row, i);
    if (i + 1 < cell_count(row)) {
      fprintf(out, "%*s", widths[i] + GAP - print_value(out, cell), "");
      margin += widths[i] + GAP;
    } else if (json_is_string(cell) && line_width - margin >= NARROWEST_WRAPPED) {
      print_wrapped(out, json_string_value(cell), margin, line_width - margin);
    } else {
      print_value(out, cell);
    }
  }
  fputc('\n', out);
}

void wp_print_table(FILE *out, int indent, json_t *rows) {
  int widths[MAX_COLUMNS] = {0};
  for (size_t r = 0; r < json_array_size(rows); r++) {
    const json_t *row = json_array_get(rows, r);
    for (size_t i = 0; i < cell_count(row); i++) {
      widths[i] = (int)wp_max(widths[i], print_value(NULL, json_array_get(row, i)));
    }
  }
  int line_width = wp_terminal_width(out);
  for (size_t r = 0; r < json_array_size(rows); r++) {
    print_row(out, indent, json_array_get(rows, r), widths, line_width);
  }
  json_decref(rows);
}

// Every key of any record gets a column.
static void print_records(FILE *out, int indent, const json_t *records) {
  json_t *columns = json_object();
  json_t *rows = json_pack("[[]]");
  for (size_t i = 0; i < json_array_size(records); i++) {
    json_object_update(columns, json_array_get(records, i));
    json_array_append_new(rows, json_array());
  }
  const char *key;
  json_t *value;
  json_object_foreach(columns, key, value) {
    json_array_append_new(json_array_get(rows, 0), json_string(key));
    for (size_t i = 0; i < json_array_size(records); i++) {
      json_t *cell = json_object_get(json_array_get(records, i), key);
      json_array_append(json_array_get(rows, i + 1), cell ? cell : json_null());
    }
  }
  wp_print_table(out, indent, rows);
  json_decref(columns);
}

static bool is_section(const json_t *value) {
  return json_is_object(value) || json_is_object(json_array_get(value, 0));
}

static void print_map(FILE *out, int indent, json_t *map) {
  const char *key;
  json_t *value;
  json_t *rows = json_array();
  json_object_foreach(map, key, value) {
    if (!is_section(value)) json_array_append_new(rows, json_pack("[sO]", key, value));
  }
  wp_print_table(out, indent, rows);
  json_object_foreach(map, key, value) {
    if (!is_section(value)) continue;
    fprintf(out, "%s%*s", indent ? "" : "\n", indent, "");
    wp_print_text(out, key);
    fputc('\n', out);
    if (json_is_object(value)) {
      print_map(out, indent + INDENT, value);
    } else {
      print_records(out, indent + INDENT, value);
    }
  }
}

void wp_print_fields(FILE *out, json_t *map) { print_map(out, 0, map); }

void wp_print_section(FILE *out, const char *title, json_t *map) {
  fprintf(out, "\n%s\n", title);
  print_map(out, INDENT, map);
}
