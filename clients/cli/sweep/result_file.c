#include "clients/cli/sweep/result_file.h"

#include <errno.h>
#include <stdint.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "clients/cli/files/contents.h"
#include "clients/cli/files/tensor_file.h"
#include "clients/cli/sweep/csv.h"

typedef struct {
  wp_record_visitor *visit;
  void *context;
  bool is_csv;
  json_t *header;
  int line;
  size_t whole_bytes;  // up to the end of the last whole record
  bool unterminated;   // that record lacks its line feed
} reader;

typedef struct {
  const char *text;
  size_t bytes;
  bool is_last;  // and has no line feed
} record;

// Whether the record starts with `opening`, or was cut off within it.
static bool opens_like(record line, const char *opening) {
  return memcmp(line.text, opening, line.bytes < strlen(opening) ? line.bytes : strlen(opening)) == 0;
}

static bool is_row(const json_t *row) {
  return json_integer_value(json_object_get(row, "format")) >= 1 && *wp_row_text(row, "job_id") &&
         json_is_object(json_object_get(row, "job"));
}

static json_t *decode(const reader *file, record line) {
  if (!file->is_csv) return json_loadb(line.text, line.bytes, 0, NULL);
  json_t *cells = wp_csv_split(line.text, line.bytes);
  json_t *row = wp_csv_to_row(file->header, cells);
  json_decref(cells);
  return row;
}

static bool visit_row(const reader *file, json_t *row, wp_error *error) {
  json_int_t format = json_integer_value(json_object_get(row, "format"));
  if (format > WP_RESULT_FORMAT) {
    return wp_fail(error, WP_INVALID_ARGUMENT,
                   "format is %" JSON_INTEGER_FORMAT "; this release reads up to %d", format,
                   WP_RESULT_FORMAT);
  }
  if (!is_row(row)) return wp_fail(error, WP_INVALID_ARGUMENT, "this is no row of a sweep's results");
  return file->visit(file->context, row, file->line, error);
}

static bool read_record(reader *file, record line, bool *torn, wp_error *error) {
  if (file->is_csv && !file->header) {
    if (!opens_like(line, "format,id,job_id,") || (!line.is_last && line.bytes < strlen("format,id,job_id,")))
      return wp_fail(error, WP_INVALID_ARGUMENT, "this is not the header of a sweep's results");
    *torn = line.is_last;
    file->header = wp_csv_split(line.text, line.bytes);
    return true;
  }
  json_t *row = decode(file, line);
  *torn = line.is_last && !is_row(row) && opens_like(line, file->is_csv ? "1,r" : "{\"format\":1,\"id\":\"r");
  bool ok = *torn || visit_row(file, row, error);
  json_decref(row);
  return ok;
}

static bool read_records(reader *file, const wp_contents *contents, wp_error *error) {
  size_t start = contents->bytes >= 3 && memcmp(contents->data, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
  for (int lines = 1; start < contents->bytes; lines++) {
    file->line = lines;
    size_t end = start;
    for (bool quoted = false; end < contents->bytes && (quoted || contents->data[end] != '\n'); end++) {
      quoted ^= file->is_csv && contents->data[end] == '"';
      lines += contents->data[end] == '\n';
    }
    record line = {contents->data + start, end - start, end == contents->bytes};
    if (line.bytes > 0 && line.text[line.bytes - 1] == '\r') line.bytes--;
    bool torn = false;
    if (line.bytes > 0 && !read_record(file, line, &torn, error)) return false;
    if (torn) break;
    file->unterminated = line.is_last;
    file->whole_bytes = line.is_last ? start + line.bytes : end + 1;
    start = end + 1;
  }
  return true;
}

static bool read_file(const char *path, reader *file, wp_error *error) {
  wp_contents contents;
  file->is_csv = wp_path_has_extension(path, ".csv");
  bool ok = wp_contents_read(path, SIZE_MAX, &contents, error) && read_records(file, &contents, error);
  wp_contents_free(&contents);
  json_decref(file->header);
  return ok || wp_fail_at(path, file->line, error);
}

bool wp_results_read(const char *path, wp_record_visitor *visit, void *context, wp_error *error) {
  return read_file(path, &(reader){visit, context}, error);
}

static bool cannot_write(const wp_result_file *file, wp_error *error) {
  return wp_fail(error, WP_INVALID_ARGUMENT, "%.200s cannot be written: %s", file->path, strerror(errno));
}

static bool flush(const wp_result_file *file, wp_error *error) {
  return (fflush(file->stream) == 0 && !ferror(file->stream)) || cannot_write(file, error);
}

static bool take_over(const wp_result_file *file, reader *earlier, wp_error *error) {
  int fd = fileno(file->stream);
  if (flock(fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    return wp_fail(error, WP_INVALID_ARGUMENT, "%.200s is being written by another sweep", file->path);
  if (!read_file(file->path, earlier, error)) {
    wp_error_append(error, "; the file is left as it is, so give --out another name");
    return false;
  }
  return ftruncate(fd, (off_t)earlier->whole_bytes) == 0 || cannot_write(file, error);
}

bool wp_result_file_open(wp_result_file *file, const char *path, wp_record_visitor *visit, void *context,
                         wp_error *error) {
  *file = (wp_result_file){fopen(path, "ae"), path, wp_path_has_extension(path, ".csv")};
  struct stat status;
  if (!file->stream || fstat(fileno(file->stream), &status) != 0) return cannot_write(file, error);
  reader earlier = {visit, context};
  if (S_ISREG(status.st_mode) && !take_over(file, &earlier, error)) return false;
  if (earlier.unterminated) fputs(file->is_csv ? "\r\n" : "\n", file->stream);
  if (file->is_csv && earlier.whole_bytes < strlen("format,")) wp_csv_write_header(file->stream);
  return flush(file, error);
}

bool wp_result_file_append(const wp_result_file *file, const json_t *row, wp_error *error) {
  if (!file->stream) return true;
  if (file->is_csv) {
    wp_csv_write_row(file->stream, row);
  } else {
    json_dumpf(row, file->stream, JSON_COMPACT | JSON_ENSURE_ASCII);
    fputc('\n', file->stream);
  }
  return flush(file, error);
}

void wp_result_file_close(wp_result_file *file) {
  if (file->stream) fclose(file->stream);
  file->stream = NULL;
}
