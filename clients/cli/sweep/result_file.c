#include "clients/cli/sweep/result_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "clients/c/files/contents.h"
#include "clients/c/files/standard.h"
#include "clients/c/workload/json_records.h"
#include "clients/cli/files/output.h"

static wp_result_file new_file(const char *path) {
  bool is_csv = wp_path_has_extension(path, ".csv");
  return (wp_result_file){.path = path, .is_csv = is_csv, .ending = is_csv ? "\r\n" : "\n"};
}

// A file that has anything in it shows its own form: a pipe has no extension, and a spreadsheet may give
// another.
static bool read_rows(wp_result_file *file, const wp_contents *contents, wp_row_reading *reading,
                      wp_error *error) {
  wp_cursor text = {contents->data, contents->data + contents->bytes, 1};
  wp_cursor_skip(&text, " \t\r\n");
  if (text.at == text.end) return true;
  bool is_json = wp_cursor_sees(&text, "{") || (!file->is_csv && wp_cursor_sees(&text, "[")) ||
                 wp_path_has_extension(file->path, ".jsonl");
  file->is_csv = !is_json;
  text = (wp_cursor){contents->data, text.end, 1};  // white space may be a first, empty cell
  reading->ending = file->is_csv ? "\r\n" : "\n";
  bool ok = wp_cursor_check_text(&text, error) &&
            (file->is_csv ? wp_csv_rows_read(text, &file->layout, reading, error)
                          : wp_json_rows_read(text, reading, error));
  file->ending = reading->ending;
  return ok;
}

// Free the contents even on failure.
static bool read_file(wp_result_file *file, wp_contents *contents, wp_row_reading *reading, wp_error *error) {
  return (wp_contents_read(file->path, SIZE_MAX, contents, error) &&
          read_rows(file, contents, reading, error)) ||
         wp_fail_at(file->path, reading->line, error);
}

bool wp_results_read(const char *path, wp_row_reading *reading, wp_error *error) {
  wp_result_file file = new_file(path);
  wp_contents contents;
  bool ok = read_file(&file, &contents, reading, error);
  wp_contents_free(&contents);
  wp_result_file_close(&file);
  return ok;
}

static bool cannot_write(const wp_result_file *file, wp_error *error) {
  return wp_fail(error, WP_INVALID_ARGUMENT, "%.200s cannot be written: %s", file->path, strerror(errno));
}

static bool end_line(const wp_result_file *file, wp_error *error) {
  fputs(file->ending, file->stream);
  return (fflush(file->stream) == 0 && !ferror(file->stream)) || cannot_write(file, error);
}

// A sweep that prunes the file puts another in its place, and the lock on the old one then guards nothing.
static bool lock(const wp_result_file *file, wp_error *error) {
  int fd = fileno(file->stream);
  struct stat opened;
  struct stat named;
  bool taken = flock(fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
  bool replaced = fstat(fd, &opened) == 0 && stat(file->path, &named) == 0 && opened.st_ino != named.st_ino;
  return !(taken || replaced) ||
         wp_fail(error, WP_INVALID_ARGUMENT, "%.200s is being written by another sweep", file->path);
}

// Leaves the file ending after a whole line.
static bool mend_end(wp_result_file *file, const wp_contents *contents, const char *cut_off,
                     wp_error *error) {
  size_t bytes = cut_off ? (size_t)(cut_off - contents->data) : contents->bytes;
  wp_cursor kept = {contents->data, contents->data + bytes};
  wp_cursor_skip(&kept, "");
  bool is_ended = kept.at == kept.end || kept.end[-1] == '\n' || kept.end[-1] == '\r';
  file->earlier_bytes = bytes;
  if (cut_off && ftruncate(fileno(file->stream), (off_t)bytes) != 0) return cannot_write(file, error);
  return is_ended || end_line(file, error);
}

static bool take_over(wp_result_file *file, wp_row_reading *reading, wp_error *error) {
  if (!lock(file, error)) return false;
  wp_contents contents;
  bool ok = read_file(file, &contents, reading, error);
  if (!ok) wp_error_append(error, " (the file is left as it is: mend it, or give --out another name)");
  ok = ok && mend_end(file, &contents, reading->cut_off, error);
  wp_contents_free(&contents);
  return ok;
}

bool wp_result_file_open(wp_result_file *file, const char *path, wp_row_reading *reading, wp_error *error) {
  *file = new_file(path);
  bool is_standard = wp_names_standard_output(path);
  file->stream = is_standard ? fdopen(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0), "w") : fopen(path, "ae");
  struct stat status;
  if (!file->stream || fstat(fileno(file->stream), &status) != 0) return cannot_write(file, error);
  if (!is_standard && S_ISREG(status.st_mode) && !take_over(file, reading, error)) return false;
  if (!file->is_csv || file->layout.fields) return true;
  return wp_csv_write_header(file->stream, &file->layout) ? end_line(file, error) : cannot_write(file, error);
}

bool wp_result_file_append(const wp_result_file *file, const json_t *row, wp_error *error) {
  if (!file->stream) return true;
  if (file->is_csv) {
    wp_csv_write_row(file->stream, &file->layout, row);
  } else {
    json_dumpf(row, file->stream, JSON_COMPACT | JSON_ENSURE_ASCII);
  }
  return end_line(file, error);
}

typedef struct {
  bool (*is_stale)(void *context, const json_t *row);
  void *context;
  size_t earlier_bytes;
  wp_contents contents;
  size_t passed_bytes;  // copied or left out
  FILE *copy;
} pruning;

static void copy_until(pruning *state, size_t offset) {
  fwrite(state->contents.data + state->passed_bytes, 1, offset - state->passed_bytes, state->copy);
}

static bool leave_out_if_stale(void *context, const wp_stored_row *stored, wp_error *error) {
  (void)error;
  pruning *state = context;
  size_t start = (size_t)(stored->text.at - state->contents.data);
  if (start < state->earlier_bytes && !stored->has_notes && state->is_stale(state->context, stored->row)) {
    copy_until(state, start);
    state->passed_bytes = start + wp_cursor_left(&stored->text);
  }
  return true;
}

bool wp_result_file_prune(const wp_result_file *file, bool (*is_stale)(void *context, const json_t *row),
                          void *context, wp_error *error) {
  char *text = NULL;
  size_t bytes = 0;
  pruning state = {is_stale, context, file->earlier_bytes, .copy = open_memstream(&text, &bytes)};
  if (!state.copy) return cannot_write(file, error);
  wp_result_file now = new_file(file->path);
  bool ok =
      read_file(&now, &state.contents, &(wp_row_reading){WP_USE_RESUME, leave_out_if_stale, &state}, error);
  bool changed = ok && state.passed_bytes > 0;
  if (changed) copy_until(&state, state.contents.bytes);
  bool copied = !ferror(state.copy);
  if (fclose(state.copy) != 0) copied = false;
  if (changed) ok = copied ? wp_output_save(file->path, text, bytes, error) : cannot_write(file, error);
  free(text);
  wp_contents_free(&state.contents);
  wp_result_file_close(&now);
  return ok;
}

void wp_result_file_close(wp_result_file *file) {
  if (file->stream) fclose(file->stream);
  free(file->layout.fields);
  *file = (wp_result_file){0};
}
