#include "clients/cli/sweep/sweep.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "clients/cli/view/progress.h"
#include "clients/cli/view/table.h"
#include "clients/cli/workload/json_records.h"
#include "clients/cli/workload/pipeline.h"
#include "emulator/base/numbers.h"

// A run holds its tensors while it waits in the daemon, so few are sent ahead.
enum { RUNS_IN_FLIGHT = 2, PROFILES_IN_FLIGHT = 32 };

// Stored results depend on how a job_id is made, so it never changes. The letter keeps it text in a
// spreadsheet. Takes the value.
static json_t *identify(char letter, json_t *value) {
  char *text = json_dumps(value, JSON_COMPACT | JSON_SORT_KEYS);
  json_t *id = text ? json_sprintf("%c%016" PRIx64, letter, (uint64_t)XXH64(text, strlen(text), 0)) : NULL;
  free(text);
  json_decref(value);
  return id;
}

// Equal jobs are told apart by how many came before.
static json_t *identify_job(const wp_workload_job *entry, json_t *seen) {
  json_t *id = identify('j', json_pack("[OO]", entry->job, entry->generator));
  json_int_t count = json_integer_value(json_object_get(seen, json_string_value(id))) + 1;
  json_object_set_new(seen, json_string_value(id), json_integer(count));
  if (count == 1) return id;
  json_t *numbered = json_sprintf("%s-%" JSON_INTEGER_FORMAT, json_string_value(id), count);
  json_decref(id);
  return numbered;
}

static wp_sweep_cell new_cell(const wp_workload_job *entry, json_t *job_id, const wp_variant *variant,
                              json_t *setting) {
  json_t *id =
      identify('r', json_pack("[OsObO]", job_id, variant->name, variant->changes, variant->tuned, setting));
  json_t *row =
      json_pack("{si so sO sO ss so}", "format", WP_RESULT_FORMAT, "id", id, "job_id", job_id, "name",
                entry->label, "variant", variant->name, "job", wp_variant_apply(variant, entry->job));
  if (json_object_size(entry->point)) json_object_set(row, "point", entry->point);
  return (wp_sweep_cell){row, variant->tuned ? WP_CELL_TUNE : WP_CELL_PROFILE};
}

bool wp_sweep_prepare(wp_sweep *sweep) {
  wp_session *session = sweep->session;
  if (!wp_workload_load(session, &sweep->workload) || !wp_variants_load(session, &sweep->variants))
    return false;
  size_t count = sweep->workload.count * (size_t)sweep->variants.count;
  sweep->cells = count <= WP_SWEEP_MAX_ROWS ? calloc(count, sizeof *sweep->cells) : NULL;
  if (!sweep->cells) {
    wp_error error;
    wp_error_set(&error, WP_INVALID_ARGUMENT, "%zu jobs under %d variants are too many; the most is %d rows",
                 sweep->workload.count, sweep->variants.count, WP_SWEEP_MAX_ROWS);
    return wp_session_fail(session, &error);
  }
  json_t *info = wp_session_ask(session, "info", NULL);
  if (!info) return false;
  json_t *setting = json_pack("[O?b]", json_object_get(info, "version"), sweep->runs);
  json_t *seen = json_object();
  for (size_t job = 0; job < sweep->workload.count; job++) {
    const wp_workload_job *entry = &sweep->workload.jobs[job];
    json_t *job_id = identify_job(entry, seen);
    for (int i = 0; i < sweep->variants.count; i++)
      sweep->cells[sweep->cell_count++] = new_cell(entry, job_id, &sweep->variants.items[i], setting);
    json_decref(job_id);
  }
  json_decref(seen);
  json_decref(setting);
  json_decref(info);
  return true;
}

typedef struct {
  wp_sweep *sweep;
  json_t *positions;  // by id
} resumption;

static bool adopt_row(void *context, json_t *row, int line, wp_error *error) {
  (void)line;
  const resumption *state = context;
  const json_t *position = json_object_get(state->positions, wp_row_text(row, "id"));
  if (!position) {
    return wp_fail(error, WP_INVALID_ARGUMENT,
                   "this row is of another sweep (its job, variant, --no-run or release differs)");
  }
  wp_sweep_cell *cell = &state->sweep->cells[json_integer_value(position)];
  state->sweep->resumed += cell->stage != WP_CELL_DONE;
  json_object_set(row, "name", json_object_get(cell->row, "name"));  // "line N" may have moved
  json_decref(cell->row);
  *cell = (wp_sweep_cell){json_incref(row), WP_CELL_DONE};
  return true;
}

bool wp_sweep_resume(wp_sweep *sweep, const char *path) {
  resumption state = {sweep, json_object()};
  for (size_t i = 0; i < sweep->cell_count; i++)
    json_object_set_new(state.positions, wp_row_text(sweep->cells[i].row, "id"), json_integer((json_int_t)i));
  wp_error error;
  bool ok = wp_result_file_open(&sweep->out, path, adopt_row, &state, &error);
  json_decref(state.positions);
  return ok || wp_session_fail(sweep->session, &error);
}

typedef struct {
  wp_sweep *sweep;
  wp_progress progress;
} running;

static json_t *next_call(void *context, size_t task, const char **method) {
  static const char *const methods[] = {"tune", "profile", "run", NULL};
  const wp_sweep *sweep = ((running *)context)->sweep;
  const wp_sweep_cell *cell = &sweep->cells[task];
  json_t *job = json_object_get(cell->row, "job");
  *method = methods[cell->stage];
  if (cell->stage == WP_CELL_DONE) return NULL;
  if (cell->stage == WP_CELL_RUN)
    return wp_workload_run_params(&sweep->workload.jobs[task / (size_t)sweep->variants.count], job,
                                  cell->inputs);
  json_t *params = json_copy(job);
  if (cell->stage == WP_CELL_PROFILE) json_object_set_new(params, "per_core", json_false());
  return params;
}

static void note_tuning(json_t *row, const json_t *reply) {
  wp_job_adopt_best(json_object_get(row, "job"), reply);
}

static void note_profile(json_t *row, const json_t *reply) {
  const json_t *estimate = json_object_get(reply, "estimate");
  wp_copy_fields(row, json_object_get(reply, "plan"), (const char *[]){"strategy", "block_dim", NULL});
  json_object_set(row, "estimate_us", json_object_get(estimate, "time_us"));
  json_object_set(row, "bound", json_object_get(estimate, "bound"));
  wp_copy_fields(row, reply, (const char *[]){"exact", "counters", NULL});
}

static void note_run(json_t *row, const json_t *reply) {
  const json_t *outputs = json_object_get(reply, "outputs");
  json_t *digests = json_array();
  for (size_t i = 0; i < json_array_size(outputs); i++)
    json_array_append(digests, json_object_get(json_array_get(outputs, i), "digest"));
  double run_ns = json_number_value(json_object_get(json_object_get(reply, "timing"), "run_ns"));
  json_object_set_new(row, "host_us", json_real(run_ns / 1000));
  json_object_set_new(row, "digests", digests);
}

// Such a refusal says nothing about the job, so it must not be stored as its result.
static bool is_transient(const json_t *refusal) {
  static const wp_code codes[] = {WP_OVERLOADED, WP_CANCELLED, WP_SHUTTING_DOWN, WP_UNAUTHENTICATED};
  for (int i = 0; i < WP_COUNT(codes); i++) {
    if (strcmp(wp_row_text(refusal, "code"), wp_code_names[codes[i]]) == 0) return true;
  }
  return false;
}

static bool stop(wp_session *session, json_t *failure) {
  session->failure = json_incref(failure);
  session->status = WP_EXIT_FAILED;
  return false;
}

static bool take_reply(void *context, size_t task, json_t *reply, bool refused) {
  static void (*const note[])(json_t *, const json_t *) = {note_tuning, note_profile, note_run};
  running *state = context;
  wp_sweep *sweep = state->sweep;
  wp_sweep_cell *cell = &sweep->cells[task];
  if (refused && is_transient(reply)) return stop(sweep->session, reply);
  if (refused) {
    json_object_set_new(
        cell->row, "error",
        json_pack("{ss ss}", "code", wp_row_text(reply, "code"), "message", wp_row_text(reply, "message")));
  } else {
    note[cell->stage](cell->row, reply);
  }
  bool last = refused || cell->stage == (sweep->runs ? WP_CELL_RUN : WP_CELL_PROFILE);
  cell->stage = last ? WP_CELL_DONE : cell->stage + 1;
  json_decref(cell->inputs);
  cell->inputs = cell->stage == WP_CELL_RUN
                     ? json_incref(json_object_get(json_object_get(reply, "plan"), "inputs"))
                     : NULL;
  if (!last) return true;
  wp_progress_step(&state->progress);
  wp_error error;
  if (wp_result_file_append(&sweep->out, cell->row, &error)) return true;
  wp_session_fail(sweep->session, &error);
  sweep->session->status = WP_EXIT_FAILED;
  return false;
}

bool wp_sweep_run(wp_sweep *sweep) {
  running state = {sweep, wp_progress_start(stderr, sweep->resumed, sweep->cell_count)};
  int depth = sweep->runs ? RUNS_IN_FLIGHT : PROFILES_IN_FLIGHT;
  bool ok = wp_pipeline_run(sweep->session,
                            &(wp_pipeline){&state, sweep->cell_count, depth, next_call, take_reply});
  wp_progress_end(&state.progress);
  return ok;
}

void wp_sweep_free(wp_sweep *sweep) {
  for (size_t i = 0; i < sweep->cell_count; i++) {
    json_decref(sweep->cells[i].row);
    json_decref(sweep->cells[i].inputs);
  }
  free(sweep->cells);
  wp_result_file_close(&sweep->out);
  wp_variants_free(&sweep->variants);
  wp_workload_free(&sweep->workload);
}
