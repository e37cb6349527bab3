#include "clients/cli/sweep/csv.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "emulator/base/names.h"

typedef struct {
  const char *name;
  bool is_text;           // or else JSON
  const char *map, *key;  // where the value is, if not under its name
} column;

// `job` is last, so that a record that was cut off cannot pass for a whole one.
static const column columns[] = {
    {"format"},
    {"id", true},
    {"job_id", true},
    {"name", true},
    {"variant", true},
    {"strategy", true},
    {"block_dim"},
    {"estimate_us"},
    {"bound", true},
    {"exact"},
    {"host_us"},
    {"gm_read_bytes", false, "counters", "gm_read_bytes"},
    {"gm_write_bytes", false, "counters", "gm_write_bytes"},
    {"error_code", true, "error", "code"},
    {"error_message", true, "error", "message"},
    {"digests"},
    {"counters"},
    {"point"},
    {"job"},
};

static const char *ending(int position) { return position + 1 < WP_COUNT(columns) ? "," : "\r\n"; }

void wp_csv_write_header(FILE *out) {
  for (int i = 0; i < WP_COUNT(columns); i++) fprintf(out, "%s%s", columns[i].name, ending(i));
}

// An apostrophe keeps a spreadsheet from taking text for a formula, a number or a date.
static void write_cell(FILE *out, const char *text, bool is_text) {
  bool quoted = strpbrk(text, ",;\t\"\r\n") != NULL;
  if (quoted) fputc('"', out);
  if (is_text && *text && isascii(*text) && !isalpha((unsigned char)*text)) fputc('\'', out);
  for (; *text; text++) {
    if (*text == '"') fputc('"', out);
    fputc(*text, out);
  }
  if (quoted) fputc('"', out);
}

void wp_csv_write_row(FILE *out, const json_t *row) {
  for (int i = 0; i < WP_COUNT(columns); i++) {
    const column *field = &columns[i];
    const json_t *value = field->map ? json_object_get(json_object_get(row, field->map), field->key)
                                     : json_object_get(row, field->name);
    bool is_text = json_is_string(value);
    char *encoded = value && !is_text ? json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY) : NULL;
    if (is_text || encoded) write_cell(out, is_text ? json_string_value(value) : encoded, is_text);
    free(encoded);
    fputs(ending(i), out);
  }
}

json_t *wp_csv_split(const char *text, size_t bytes) {
  char *cell = malloc(bytes + 1);
  json_t *cells = json_array();
  bool ok = cell != NULL;
  bool quoted = false;
  for (size_t i = 0, length = 0; ok && i <= bytes; i++) {
    if (i == bytes || (text[i] == ',' && !quoted)) {
      ok = !quoted && json_array_append_new(cells, json_stringn(cell, length)) == 0;
      length = 0;
    } else if (text[i] != '"') {
      cell[length++] = text[i];
    } else if (quoted && i + 1 < bytes && text[i + 1] == '"') {
      cell[length++] = text[i++];
    } else {
      quoted = !quoted;
    }
  }
  free(cell);
  if (ok) return cells;
  json_decref(cells);
  return NULL;
}

static void set_field(json_t *row, const column *field, const char *text) {
  json_t *value =
      field->is_text ? json_string(text + (*text == '\'')) : json_loads(text, JSON_DECODE_ANY, NULL);
  if (field->map && !json_object_get(row, field->map)) json_object_set_new(row, field->map, json_object());
  json_object_set_new(field->map ? json_object_get(row, field->map) : row,
                      field->map ? field->key : field->name, value);
}

json_t *wp_csv_to_row(const json_t *header, const json_t *cells) {
  if (json_array_size(header) != json_array_size(cells)) return NULL;
  json_t *row = json_object();
  for (size_t i = 0; i < json_array_size(cells); i++) {
    int found = wp_name_find(WP_NAMES(columns), json_string_value(json_array_get(header, i)));
    const char *text = json_string_value(json_array_get(cells, i));
    if (found >= 0 && *text) set_field(row, &columns[found], text);
  }
  return row;
}
