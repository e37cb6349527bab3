#include "clients/cli/sweep/csv.h"

#include <stdlib.h>
#include <string.h>

#include "clients/c/workload/csv_records.h"
#include "clients/cli/sweep/csv_cell.h"
#include "emulator/base/names.h"

static bool make_columns(wp_csv_layout *layout, size_t count) {
  free(layout->fields);
  layout->fields = calloc(count, sizeof(const wp_row_field *));
  layout->column_count = layout->fields ? count : 0;
  return layout->fields != NULL;
}

// The number of columns up to the last of the sweep's own.
static size_t own_columns(const wp_csv_layout *layout) {
  size_t count = layout->column_count;
  while (count > 0 && !layout->fields[count - 1]) count--;
  return count;
}

bool wp_csv_write_header(FILE *out, wp_csv_layout *layout) {
  if (!make_columns(layout, WP_ROW_FIELDS)) return false;
  layout->delimiter = ',';
  for (int i = 0; i < WP_ROW_FIELDS; i++) {
    layout->fields[i] = &wp_row_fields[i];
    fprintf(out, "%s%s", i ? "," : "", wp_row_fields[i].name);
  }
  return true;
}

// The last cell is quoted, so that a record that was cut off within it cannot pass for a whole one.
void wp_csv_write_row(FILE *out, const wp_csv_layout *layout, const json_t *row) {
  size_t last = own_columns(layout) - 1;
  for (size_t i = 0; i < layout->column_count; i++) {
    if (i > 0) fputc(layout->delimiter, out);
    if (layout->fields[i])
      wp_csv_cell_write(out, wp_row_get(row, layout->fields[i]), layout->decimal_mark, i == last);
  }
}

// "Job ID" is job_id.
static const wp_row_field *field_named(const char *title) {
  char name[32] = {0};
  size_t length = 0;
  for (; *title && length + 1 < sizeof name; title++) {
    if (!strchr(" -_", *title)) {
      name[length++] = *title;
    } else if (length > 0 && title[strspn(title, " ")]) {
      name[length++] = '_';
    }
  }
  int found = wp_name_find(WP_NAMES(wp_row_fields), name);
  return found < 0 ? NULL : &wp_row_fields[found];
}

static bool mentions_job_id(const wp_csv_record *record) {
  return wp_mentions_job_id(record->text.at, record->text.end);
}

static bool is_header(const wp_csv_record *record) {
  if (mentions_job_id(record)) return false;
  for (size_t i = 0; i < json_array_size(record->cells); i++) {
    if (field_named(wp_csv_cell(record, i)) == field_named("job_id")) return true;
  }
  return false;
}

// -1 if there is none.
static int column_of(const wp_csv_layout *layout, const wp_row_field *field) {
  for (size_t i = 0; i < layout->column_count; i++) {
    if (layout->fields[i] == field) return (int)i;
  }
  return -1;
}

static bool runs_into_a_row(wp_cursor text) {
  return wp_mentions_job_id(text.at + wp_cursor_line_bytes(&text), text.end);
}

static bool check_quotes(const wp_csv_record *record, wp_error *error) {
  if (record->quoting == WP_CSV_STRAY_QUOTE) {
    return wp_fail(error, WP_INVALID_ARGUMENT,
                   "there is a stray quote; a cell that holds one must be in quotes, with its own doubled");
  }
  bool closed = record->quoting == WP_CSV_WELL_QUOTED;
  for (size_t i = 0; closed && i < json_array_size(record->cells); i++) {
    const char *cell = wp_csv_cell(record, i);
    closed = !runs_into_a_row((wp_cursor){cell, cell + strlen(cell)});
  }
  return closed || wp_fail(error, WP_INVALID_ARGUMENT, "a quote opens a cell, and is not closed in this row");
}

static bool read_header(const wp_csv_record *record, unsigned uses, wp_csv_layout *layout, wp_error *error) {
  if (!check_quotes(record, error)) return false;
  if (!make_columns(layout, json_array_size(record->cells)))
    return wp_fail(error, WP_TOO_LARGE, "no memory for the columns");
  for (size_t i = 0; i < layout->column_count; i++) {
    const wp_row_field *field = field_named(wp_csv_cell(record, i));
    if (field && (field->read_for & uses) && column_of(layout, field) >= 0)
      return wp_fail(error, WP_INVALID_ARGUMENT, "two columns are named %s; rename one", field->name);
    layout->fields[i] = field;
  }
  for (const wp_row_field *field = wp_row_fields; field < wp_row_fields + WP_ROW_FIELDS; field++) {
    if ((field->needed_for & uses) && column_of(layout, field) < 0) {
      return wp_fail(error, WP_INVALID_ARGUMENT, "the header has no column %s, which is needed %s",
                     field->name, uses & WP_USE_RESUME ? "to resume this sweep" : "in a baseline");
    }
  }
  return true;
}

// Titles may stand above the header, and so may rows, if a sort took it for one of them.
static bool find_header(wp_cursor text, wp_csv_layout *layout, wp_row_reading *reading, wp_error *error) {
  wp_csv_record record = {0};
  while (text.at < text.end) {
    for (const char *delimiter = ",;\t|"; *delimiter; delimiter++) {
      wp_cursor rest = text;
      if (!wp_csv_next(&rest, *delimiter, &record) || !is_header(&record)) continue;
      reading->line = record.text.line;
      layout->delimiter = *delimiter;
      bool ok = read_header(&record, reading->uses, layout, error);
      json_decref(record.cells);
      return ok;
    }
    text.at += wp_cursor_line_bytes(&text);
    wp_cursor_end_line(&text);
  }
  json_decref(record.cells);
  return wp_fail(error, WP_INVALID_ARGUMENT,
                 "these are not a sweep's results: no line is a CSV header with the column job_id");
}

// A comma that parts cells is a decimal mark only in a file that has no other.
static char find_decimal_mark(wp_cursor text, const wp_csv_layout *layout) {
  bool points = false;
  bool commas = false;
  for (wp_csv_record record = {0}; wp_csv_next(&text, layout->delimiter, &record);) {
    for (size_t i = 0; i < layout->column_count; i++) {
      if (!layout->fields[i] || layout->fields[i]->kind != WP_FIELD_TIME) continue;
      char mark = wp_csv_cell_decimal_mark(wp_csv_cell(&record, i));
      points |= mark == '.';
      commas |= mark == ',';
    }
  }
  if (points != commas) return points ? '.' : ',';
  return layout->delimiter == ',' ? '.' : 0;
}

static bool is_cut_off_header(wp_cursor text) {
  for (int i = 0; i < WP_ROW_FIELDS; i++) {
    if (!wp_cursor_accept(&text, wp_row_fields[i].name)) return wp_opens_like(&text, wp_row_fields[i].name);
    if (!wp_cursor_accept(&text, ",")) break;
  }
  return text.at == text.end;
}

// A quote that is still open may instead be a stray one, with whole lines after it.
static bool ends_midway(const wp_csv_record *record, const char *ending) {
  if (record->quoting != WP_CSV_OPEN_QUOTE) return record->quoting == WP_CSV_WELL_QUOTED && !*record->ending;
  return strcmp(record->ending, ending) != 0 && !runs_into_a_row(record->text) &&
         !memmem(record->text.at, wp_cursor_left(&record->text), ending, strlen(ending));
}

static bool is_cut_off_row(const wp_csv_record *record, const wp_csv_layout *layout, const char *ending) {
  const char opening[] = {'1', layout->delimiter, 'r', '\0'};
  if (!ends_midway(record, ending) || !(mentions_job_id(record) || wp_opens_like(&record->text, opening)))
    return false;
  size_t count = own_columns(layout);
  if (json_array_size(record->cells) < count) return true;
  // `job` is never empty, and a cut between two quotes leaves it closed but unfinished.
  if (layout->fields[count - 1] != field_named("job") || json_array_size(record->cells) > count) return false;
  const char *job = wp_csv_cell(record, count - 1);
  json_error_t problem;
  json_t *parsed = json_loads(job, 0, &problem);
  json_decref(parsed);
  return !parsed && (size_t)problem.position >= strlen(job) && (!*job || *job == '{');
}

// A title, a total or a remark.
static bool is_aside(const wp_csv_record *record, const wp_csv_layout *layout) {
  return !mentions_job_id(record) &&
         (!*wp_csv_cell(record, (size_t)column_of(layout, field_named("variant"))) ||
          !*wp_csv_cell(record, (size_t)column_of(layout, field_named("strategy"))));
}

// Rows in UTF-8 must not be added to text in another encoding.
static bool check_encoding(const wp_csv_record *record, wp_error *error) {
  json_t *text = json_stringn(record->text.at, wp_cursor_left(&record->text));
  json_decref(text);
  return text ||
         wp_fail(error, WP_INVALID_ARGUMENT, "this line is not UTF-8; save the file as \"CSV UTF-8\"");
}

// A row may lack empty cells at its end, which some spreadsheets leave out.
static bool check_width(const wp_csv_record *record, const wp_csv_layout *layout, wp_error *error) {
  size_t count = json_array_size(record->cells);
  bool fits = count <= layout->column_count;
  for (size_t i = count; i < layout->column_count; i++) {
    const wp_row_field *field = layout->fields[i];
    fits &= !field || (field != field_named("job") && field->kind != WP_FIELD_JOB_ID);
  }
  return fits || wp_fail(error, WP_INVALID_ARGUMENT, "the header has %zu cells, but this row has %zu",
                         layout->column_count, count);
}

static bool read_row(const wp_csv_record *record, const wp_csv_layout *layout, const wp_row_reading *reading,
                     wp_error *error) {
  wp_stored_row stored = {json_object(), record->text};
  stored.text.end += strlen(record->ending);
  bool ok = check_width(record, layout, error);
  for (size_t i = 0; ok && i < json_array_size(record->cells); i++) {
    const wp_row_field *field = layout->fields[i];
    stored.has_notes |= !field && *wp_csv_cell(record, i);
    if (field && (field->read_for & reading->uses))
      ok = wp_csv_cell_read(json_array_get(record->cells, i), field, layout->decimal_mark, stored.row, error);
  }
  ok = ok && wp_row_reading_take(reading, &stored, error);
  json_decref(stored.row);
  return ok;
}

static bool read_record(const wp_csv_record *record, wp_csv_layout *layout, wp_row_reading *reading,
                        wp_error *error) {
  reading->line = record->text.line;
  if (is_cut_off_row(record, layout, reading->ending)) {
    reading->cut_off = record->text.at;
    return true;
  }
  if (*record->ending) reading->ending = record->ending;
  if ((reading->uses & WP_USE_RESUME) && !check_encoding(record, error)) return false;
  // Joined files have several.
  if (is_header(record)) return read_header(record, reading->uses, layout, error);
  return check_quotes(record, error) &&
         (is_aside(record, layout) || read_row(record, layout, reading, error));
}

bool wp_csv_rows_read(wp_cursor text, wp_csv_layout *layout, wp_row_reading *reading, wp_error *error) {
  if (is_cut_off_header(text)) {
    reading->cut_off = text.at;
    return true;
  }
  if (!find_header(text, layout, reading, error)) return false;
  layout->decimal_mark = find_decimal_mark(text, layout);
  bool ok = true;
  wp_csv_record record = {0};
  while (ok && wp_csv_next(&text, layout->delimiter, &record))
    ok = read_record(&record, layout, reading, error);
  json_decref(record.cells);
  return ok;
}
