#include "clients/c/workload/csv_jobs.h"

#include <string.h>

#include "clients/c/workload/csv_header.h"
#include "clients/c/workload/job_edit.h"
#include "emulator/base/numbers.h"

typedef struct {
  const wp_job_file *file;
  json_t *titles;
  wp_csv_column columns[WP_CSV_MAX_COLUMNS];  // those past the titles are untitled
  wp_notation notation;
} sheet;

static const char *title_of(const sheet *self, size_t column) {
  const char *title = json_string_value(json_array_get(self->titles, column));
  return title ? title : "";
}

// The message so far says what is wrong with the cell.
static bool fail_in_cell(const sheet *self, const wp_csv_record *record, size_t column, wp_error *error) {
  const wp_error cause = *error;
  wp_error_set(error, WP_INVALID_ARGUMENT, "column %zu", column + 1);
  if (record->cells != self->titles && *title_of(self, column))
    wp_error_append(error, " (%.64s)", title_of(self, column));
  wp_error_append(error, ": \"%.64s\" %s", wp_csv_cell(record, column), cause.message);
  return false;
}

static bool check_quoting(const wp_csv_record *record, wp_error *error) {
  return record->quoting == WP_CSV_WELL_QUOTED ||
         wp_fail(error, WP_INVALID_ARGUMENT, "column %zu: %s", json_array_size(record->cells) + 1,
                 record->quoting == WP_CSV_OPEN_QUOTE
                     ? "its quote is never closed"
                     : "it has a stray quote; put the cell in quotes, and double those within it");
}

static bool check_unique(const sheet *self, size_t position, wp_error *error) {
  const wp_csv_column *own = &self->columns[position];
  for (const wp_csv_column *other = self->columns; other < own && *own->key; other++) {
    if (other->role == own->role && strcmp(other->key, own->key) == 0 &&
        (other->axis == own->axis || other->axis < 0 || own->axis < 0))
      return wp_fail(error, WP_INVALID_ARGUMENT, "repeats column %td", other - self->columns + 1);
  }
  return true;
}

static bool read_header(sheet *self, const wp_csv_record *header, wp_error *error) {
  self->titles = json_incref(header->cells);
  if (!check_quoting(header, error) || !wp_check_not_results(header->cells, error)) return false;
  for (size_t i = 0; i < json_array_size(header->cells); i++) {
    const char *title = title_of(self, i);
    if (!*title) continue;
    if (i >= WP_CSV_MAX_COLUMNS)
      return wp_fail(error, WP_INVALID_ARGUMENT, "there are over %d columns", WP_CSV_MAX_COLUMNS);
    if (!wp_csv_read_title(title, &self->columns[i], error) || !check_unique(self, i, error))
      return fail_in_cell(self, header, i, error);
    if (self->columns[i].role == WP_COLUMN_REMARK)
      wp_job_file_note(self->file, "the column \"%.64s\" is ignored", title);
  }
  return true;
}

static size_t count_filled(const wp_csv_record *record) {
  size_t count = 0;
  for (size_t i = 0; i < json_array_size(record->cells); i++) {
    if (*wp_csv_cell(record, i)) count++;
  }
  return count;
}

// An empty row, a comment, or the header again, as in files that were joined.
static bool is_aside(const sheet *self, const wp_csv_record *record) {
  const size_t filled = count_filled(record);
  return filled == 0 || (filled == 1 && *wp_csv_cell(record, 0) == '#') ||
         json_equal(record->cells, self->titles);
}

static void observe_notation(sheet *self, wp_cursor text) {
  for (wp_csv_record record = {0}; wp_csv_next(&text, self->notation.delimiter, &record);) {
    wp_csv_trim(&record);
    for (size_t i = 0; i < json_array_size(record.cells) && i < WP_CSV_MAX_COLUMNS; i++)
      wp_notation_observe(&self->notation, self->columns[i].kind, wp_csv_cell(&record, i));
  }
}

// Takes the value. `keys` are flat: "override.tile" is one.
static bool store(const wp_csv_column *column, json_t *value, json_t *keys, json_t *grid, wp_error *error) {
  if (column->axis < 0)
    return json_object_set_new(column->role == WP_COLUMN_GRID ? grid : keys, column->key, value) == 0 ||
           wp_fail(error, WP_INVALID_ARGUMENT, "has a title that is too long");
  if (!json_object_get(keys, column->key)) json_object_set_new(keys, column->key, json_array());
  json_t *list = json_object_get(keys, column->key);
  while (json_array_size(list) <= (size_t)column->axis) json_array_append_new(list, json_null());
  json_array_set_new(list, (size_t)column->axis, value);
  return true;
}

static bool read_cell(const sheet *self, const char *cell, size_t position, json_t *keys, json_t *grid,
                      wp_error *error) {
  const wp_csv_column *column = position < WP_CSV_MAX_COLUMNS ? &self->columns[position] : NULL;
  if (!*cell || (column && column->role == WP_COLUMN_REMARK)) return true;
  if (!column || column->role == WP_COLUMN_UNTITLED) {
    if (position > 0)
      return wp_fail(error, WP_INVALID_ARGUMENT,
                     "has no title above it; a list with the file's delimiter in it needs quotes");
    wp_job_file_note(self->file, "the first column has no title, and is ignored");  // a data frame's index
    return true;
  }
  json_t *value = wp_csv_value(&self->notation, column->kind, cell, error);
  if (!json_is_null(value)) return value && store(column, value, keys, grid, error);
  wp_job_file_note(self->file, "cells such as NA, NaN and - count as empty");
  return true;
}

static bool read_cells(const sheet *self, const wp_csv_record *record, json_t *keys, json_t *grid,
                       wp_error *error) {
  for (size_t i = 0; i < json_array_size(record->cells); i++) {
    if (!read_cell(self, wp_csv_cell(record, i), i, keys, grid, error))
      return fail_in_cell(self, record, i, error);
  }
  return true;
}

// Whole maps come first, so that the columns of their keys add to them.
static bool make_job(const wp_job_file *file, json_t *keys, json_t *grid, json_t *job, wp_error *error) {
  const char *key;
  json_t *value;
  json_object_foreach(keys, key, value) {
    if (!strchr(key, '.')) json_object_set(job, key, value);
  }
  if (!wp_job_read_constants(file->constants_files, job, file->path, error)) return false;
  json_object_foreach(keys, key, value) {
    if (strchr(key, '.') && !wp_job_set(job, key, value, error)) return false;
  }
  if (!json_object_get(job, "grid")) json_object_set_new(job, "grid", json_object());
  json_object_update(json_object_get(job, "grid"), grid);
  return true;
}

// A row that opens with such a word and has no shape.
static bool is_total(const sheet *self, const wp_csv_record *record) {
  static const char *const words[] = {"total", "totals", "total:", "grand total", "sum"};
  if (wp_name_find(WP_NAMES(words), wp_csv_cell(record, 0)) < 0) return false;
  for (size_t i = 1; i < WP_CSV_MAX_COLUMNS; i++) {
    if (strncmp(self->columns[i].key, "shape", strlen("shape")) == 0 && *wp_csv_cell(record, i)) return false;
  }
  return true;
}

static bool read_row(const sheet *self, const wp_csv_record *record, wp_error *error) {
  if (!check_quoting(record, error)) return false;
  if (is_aside(self, record)) return true;
  if (is_total(self, record)) {
    wp_job_file_note(self->file, "the row of totals is ignored");
    return true;
  }
  if (json_array_size(record->cells) < json_array_size(self->titles))
    wp_job_file_note(self->file, "some rows are shorter than the header; their last cells count as empty");
  json_t *keys = json_object(), *grid = json_object(), *job = json_object();
  bool ok = read_cells(self, record, keys, grid, error);
  if (ok && json_object_size(keys) + json_object_size(grid) > 0)
    ok = make_job(self->file, keys, grid, job, error) &&
         wp_workload_add(self->file, job, record->text.line, error);
  json_decref(keys);
  json_decref(grid);
  json_decref(job);
  return ok;
}

bool wp_csv_jobs_read(const wp_job_file *file, wp_cursor *text, wp_error *error) {
  wp_cursor start = *text;
  const char *nul = memchr(text->at, '\0', wp_cursor_left(text));
  sheet self = {file, .notation.delimiter = wp_csv_find_header(text)};
  if (!self.notation.delimiter) {
    wp_cursor_skip(text, " \t\r\n");
    return wp_fail(error, WP_INVALID_ARGUMENT,
                   "expected a JSON object, {...}, or a CSV header of job keys, such as "
                   "op,shape,kernel_size; found \"%.*s\"",
                   (int)wp_min((int64_t)wp_cursor_line_bytes(text), 40), text->at);
  }
  if (nul) {
    *text = start;
    wp_cursor_advance(text, (size_t)(nul - text->at));
    return wp_fail(error, WP_INVALID_ARGUMENT, "the line has a NUL byte, which no text has");
  }
  wp_cursor_skip(&start, " \t\r\n,;");
  if (start.line < text->line)
    wp_job_file_note(file, "the lines above the header, on line %d, are ignored", text->line);
  wp_csv_record record = {0};
  bool ok = true;
  while (ok && wp_csv_next(text, self.notation.delimiter, &record)) {
    wp_csv_trim(&record);
    const bool is_header = !self.titles;
    ok = is_header ? read_header(&self, &record, error) : read_row(&self, &record, error);
    if (ok && is_header) observe_notation(&self, *text);
  }
  text->line = record.text.line;
  json_decref(record.cells);
  json_decref(self.titles);
  return ok;
}
