#include "clients/c/workload/job_file.h"

#include "clients/c/files/contents.h"
#include "clients/c/workload/csv_jobs.h"
#include "clients/c/workload/job_edit.h"
#include "clients/c/workload/json_records.h"
#include "clients/c/workload/tables/atk.h"
#include "clients/c/workload/tables/ttk.h"

static bool add_record(void *file, json_t *record, int line, wp_error *error) {
  if (wp_is_atk_case(record)) return wp_atk_add_case(file, record, line, error);
  return wp_check_not_results(record, error) && wp_workload_add(file, record, line, error);
}

static bool read_csv(void *file, wp_cursor *text, wp_error *error) {
  return wp_csv_jobs_read(file, text, error);
}

static bool is_json(wp_cursor text) {
  wp_cursor_skip(&text, " \t\r\n,");
  return text.at == text.end || *text.at == '{' || *text.at == '[';
}

static bool is_utf8(const wp_cursor *text) {
  json_t *string = json_stringn(text->at, wp_cursor_left(text));
  json_decref(string);
  return string != NULL;
}

// Leaves `text` at the failure.
static bool read_text(void *file, wp_cursor *text, wp_error *error) {
  if (wp_is_ttk_table(text)) return wp_ttk_read(file, text, error);
  if (is_json(*text)) return wp_json_visit(text, add_record, file, error);
  if (is_utf8(text)) return read_csv(file, text, error);
  wp_job_file_note(file, "it is not UTF-8, and is read as Windows-1252");
  return wp_text_read_as("WINDOWS-1252", text, read_csv, file, error);
}

static bool check_not_model(const char *path, wp_error *error) {
  if (wp_path_has_extension(path, ".onnx")) {
    return wp_fail(
        error, WP_INVALID_ARGUMENT,
        "%.200s is a model, not a job file; make one with: python -m warpool jobs %.200s > jobs.jsonl", path,
        path);
  }
  return !(wp_path_has_extension(path, ".pt") || wp_path_has_extension(path, ".pth")) ||
         wp_fail(error, WP_INVALID_ARGUMENT,
                 "%.200s is from PyTorch, not a job file; load the model in Python, and "
                 "warpool.jobs_of(model, example_input) gives its jobs",
                 path);
}

bool wp_job_file_read(const wp_job_file *file, wp_error *error) {
  wp_job_file context = *file;
  const wp_workload *workload = file->workload;
  const size_t jobs_before = workload->count, skipped_before = json_array_size(workload->skipped);
  if (!check_not_model(file->path, error) || !wp_text_file_read(file->path, read_text, &context, error))
    return false;
  if (workload->count > jobs_before) return true;
  if (json_array_size(workload->skipped) == skipped_before)
    return wp_fail(error, WP_INVALID_ARGUMENT, "%.200s holds no job", file->path);
  wp_job_file_note(file, WP_ALL_SKIPPED_NOTE);
  return true;
}
