#include "clients/cli/sweep/sweep.h"

#include <stdlib.h>
#include <string.h>

#include "clients/cli/sweep/identity.h"
#include "clients/cli/view/progress.h"
#include "clients/cli/workload/pipeline.h"

// A run holds its tensors while it waits in the daemon, so few are sent ahead.
enum { RUNS_IN_FLIGHT = 2 };

static wp_sweep_cell new_cell(const wp_sweep *sweep, const wp_workload_job *entry, json_t *job_id,
                              const wp_variant *variant) {
  json_t *id = wp_row_id(json_string_value(job_id), variant, sweep->runs, sweep->release);
  json_t *row =
      json_pack("{si so sO sO ss so}", "format", WP_RESULT_FORMAT, "id", id, "job_id", job_id, "name",
                entry->label, "variant", variant->name, "job", wp_variant_apply(variant, entry->job));
  wp_row_name_constants(row);
  if (json_object_size(entry->point)) json_object_set(row, "point", entry->point);
  json_object_set(row, "revision", entry->revision);
  wp_copy_fields(row, json_object_get(row, "job"), (const char *[]){"source", "revision", NULL});
  return (wp_sweep_cell){row, variant->tuned ? WP_CELL_TUNE : WP_CELL_PROFILE};
}

static bool check_choices(const wp_sweep *sweep, wp_error *error) {
  for (int i = 0; i < sweep->variants.count; i++) {
    const wp_variant *variant = &sweep->variants.items[i];
    if (!variant->choices || json_array_size(variant->choices) == sweep->workload.count) continue;
    return wp_fail(error, WP_INVALID_ARGUMENT,
                   "--choices: %.64s has %zu choices, but there are %zu jobs, counting grid points",
                   variant->name, json_array_size(variant->choices), sweep->workload.count);
  }
  return true;
}

// A plan gives the types that a cell's source is compiled for.
static json_t *next_plan(void *context, size_t task, const char **method) {
  const wp_sweep *sweep = context;
  json_t *job = json_object_get(sweep->cells[task].row, "job");
  *method = "plan";
  return json_object_get(job, "source") ? json_copy(job) : NULL;
}

// A job that is refused here is refused again in its turn, and that is its row's result.
static bool take_plan(void *context, size_t task, json_t *reply, bool refused) {
  wp_sweep *sweep = context;
  if (refused) return !wp_refusal_ends_work(sweep->session, reply);
  wp_sweep_cell *cell = &sweep->cells[task];
  cell->kernel = wp_session_compile(sweep->session, json_object_get(cell->row, "job"), reply);
  if (cell->kernel) wp_row_name_kernel(cell->row, cell->kernel);
  return cell->kernel != NULL;
}

bool wp_sweep_prepare(wp_sweep *sweep) {
  wp_session *session = sweep->session;
  if (!wp_workload_open(session, &sweep->workload) || !wp_variants_load(session, &sweep->variants))
    return false;
  wp_error error;
  if (!check_choices(sweep, &error)) return wp_session_fail(session, &error);
  size_t count = sweep->workload.count * (size_t)sweep->variants.count;
  sweep->cells = count <= WP_SWEEP_MAX_ROWS ? calloc(count, sizeof *sweep->cells) : NULL;
  if (!sweep->cells) {
    return wp_session_fail_with(session, WP_INVALID_ARGUMENT,
                                "%zu jobs under %d variants are too many; the most is %d rows",
                                sweep->workload.count, sweep->variants.count, WP_SWEEP_MAX_ROWS);
  }
  json_t *info = wp_session_ask(session, "info", NULL);
  if (!info) return false;
  snprintf(sweep->release, sizeof sweep->release, "%s", wp_text_at(info, "version"));
  json_decref(info);
  sweep->first_cells = json_object();
  json_t *seen = json_object();
  for (size_t job = 0; job < sweep->workload.count; job++) {
    const wp_workload_job *entry = &sweep->workload.jobs[job];
    json_t *job_id = wp_job_id(entry, seen);
    json_object_set_new(sweep->first_cells, json_string_value(job_id),
                        json_integer((json_int_t)sweep->cell_count));
    for (int i = 0; i < sweep->variants.count; i++) {
      wp_variant variant = wp_variant_for_job(&sweep->variants.items[i], job);
      sweep->cells[sweep->cell_count++] = new_cell(sweep, entry, job_id, &variant);
    }
    json_decref(job_id);
  }
  json_decref(seen);
  return wp_pipeline_run(session, &(wp_pipeline){sweep, sweep->cell_count, WP_PIPELINE_DEPTH, next_plan,
                                                 take_plan, .one_call_each = true});
}

wp_sweep_cell *wp_sweep_find(const wp_sweep *sweep, const json_t *row) {
  const json_t *first = json_object_get(sweep->first_cells, wp_text_at(row, "job_id"));
  if (!first) return NULL;
  wp_sweep_cell *cells = &sweep->cells[json_integer_value(first)];
  const wp_variant *variants = sweep->variants.items;
  for (int i = 0; i < sweep->variants.count; i++) {
    if (strcmp(variants[i].name, wp_text_at(row, "variant")) == 0) return &cells[i];
  }
  // A spreadsheet may have made a date of 2026-02, but the row's id still stands for that name.
  for (int i = 0; i < sweep->variants.count; i++) {
    if (wp_row_release_in_any_mode(row, &variants[i], sweep->release)) return &cells[i];
  }
  return NULL;
}

static const wp_workload_job *job_of(const wp_sweep *sweep, const wp_sweep_cell *cell) {
  return &sweep->workload.jobs[(cell - sweep->cells) / sweep->variants.count];
}

// The daemon takes fill, seed and range with the inputs, so they join the job only now, for it to replay.
void wp_sweep_finish(wp_sweep *sweep, wp_sweep_cell *cell) {
  json_object_update(json_object_get(cell->row, "job"), job_of(sweep, cell)->generator);
  cell->stage = WP_CELL_DONE;
  if (!*wp_row_error(cell->row)) wp_cell_take_estimate(cell, cell->row, "estimate_us");
}

void wp_cell_take_estimate(wp_sweep_cell *cell, const json_t *from, const char *time_key) {
  wp_sweep_estimate found = {wp_real_at(from, time_key), wp_real_at(from, "low_us"),
                             wp_real_at(from, "high_us")};
  cell->estimate = found;
  cell->has_estimate = json_object_get(from, "low_us") && !wp_estimate_exceeds(found.low_us, found.time_us) &&
                       !wp_estimate_exceeds(found.time_us, found.high_us);
}

void wp_cell_take_plan(wp_sweep_cell *cell, const json_t *plan) {
  cell->has_own_plan = json_is_false(json_object_get(plan, "vendor_modelled"));
  size_t at;
  json_t *hazard;
  json_array_foreach(json_object_get(plan, "hazards"), at, hazard) {
    if (!json_is_true(json_object_get(hazard, "spoils"))) continue;
    if (!cell->spoilers) cell->spoilers = json_array();
    json_array_append(cell->spoilers, hazard);
  }
}

wp_variant wp_cell_variant(const wp_sweep *sweep, const wp_sweep_cell *cell) {
  size_t at = (size_t)(cell - sweep->cells);
  size_t count = (size_t)sweep->variants.count;
  return wp_variant_for_job(&sweep->variants.items[at % count], at / count);
}

json_t *wp_cell_job(const wp_sweep *sweep, const wp_sweep_cell *cell) {
  json_t *job = json_copy(json_object_get(cell->row, "job"));
  const char *key;
  json_t *value;
  json_object_foreach(job_of(sweep, cell)->generator, key, value) json_object_del(job, key);
  if (cell->kernel) json_object_set_new(job, "source", json_true());
  return job;
}

typedef struct {
  wp_sweep *sweep;
  wp_progress progress;
} running;

static json_t *next_call(void *context, size_t task, const char **method) {
  static const char *const methods[] = {
      [WP_CELL_TUNE] = "tune", [WP_CELL_PROFILE] = "profile", [WP_CELL_RUN] = "run"};
  const wp_sweep *sweep = ((running *)context)->sweep;
  const wp_sweep_cell *cell = &sweep->cells[task];
  json_t *job = json_object_get(cell->row, "job");
  if (cell->stage == WP_CELL_DONE) return NULL;
  *method = methods[cell->stage];
  if (cell->stage == WP_CELL_RUN) return wp_workload_run_params(job_of(sweep, cell), job, cell->inputs);
  json_t *params = json_copy(job);
  if (cell->stage == WP_CELL_PROFILE) json_object_set_new(params, "per_core", json_false());
  return params;
}

static void note_profile(json_t *row, const json_t *reply) {
  const json_t *estimate = json_object_get(reply, "estimate");
  wp_copy_fields(row, json_object_get(reply, "plan"),
                 (const char *[]){"revision", "strategy", "block_dim", NULL});
  json_object_set(row, "estimate_us", json_object_get(estimate, "time_us"));
  wp_copy_fields(row, estimate, (const char *[]){"low_us", "high_us", "bound", NULL});
  wp_copy_fields(row, reply, (const char *[]){"exact", "counters", NULL});
}

static void note_run(json_t *row, const json_t *reply) {
  const json_t *outputs = json_object_get(reply, "outputs");
  json_t *digests = json_array();
  for (size_t i = 0; i < json_array_size(outputs); i++)
    json_array_append(digests, json_object_get(json_array_get(outputs, i), "digest"));
  double run_ns = wp_real_at(json_object_get(reply, "timing"), "run_ns");
  json_object_set_new(row, "host_us", json_real(run_ns / 1000));
  json_object_set_new(row, "digests", digests);
}

// A row's error has no facts, so the text of a faulty line joins its message.
static void note_refusal(json_t *row, const json_t *reply) {
  const char *line = wp_text_at(reply, "source");
  json_t *message =
      json_sprintf("%s%s%s", wp_text_at(reply, "message"), *line ? "; the line is: " : "", line);
  const char *code = wp_refuses_variant(reply) ? wp_code_names[WP_ILLEGAL_TILING] : wp_text_at(reply, "code");
  json_object_set_new(row, "error", json_pack("{ss so}", "code", code, "message", message));
}

static const warpool_kernel *kernel_of(void *context, size_t task) {
  return ((running *)context)->sweep->cells[task].kernel;
}

// Notes the reply to the cell's stage, and goes on to the next. False if that was the last.
static bool advance(const wp_sweep *sweep, wp_sweep_cell *cell, const json_t *reply) {
  const json_t *plan = json_object_get(reply, "plan");
  switch (cell->stage) {
    case WP_CELL_TUNE:
      wp_job_adopt_best(json_object_get(cell->row, "job"), reply);
      cell->stage = WP_CELL_PROFILE;
      return true;
    case WP_CELL_PROFILE:
      note_profile(cell->row, reply);
      wp_cell_take_plan(cell, plan);
      if (!sweep->runs) return false;
      cell->inputs = wp_inputs_of_plan(plan);
      cell->stage = WP_CELL_RUN;
      return true;
    default: note_run(cell->row, reply); return false;
  }
}

static bool take_reply(void *context, size_t task, json_t *reply, bool refused) {
  running *state = context;
  wp_sweep *sweep = state->sweep;
  wp_sweep_cell *cell = &sweep->cells[task];
  if (refused) {
    if (wp_refusal_ends_work(sweep->session, reply)) return false;
    note_refusal(cell->row, reply);
  } else if (advance(sweep, cell, reply)) {
    return true;
  }
  json_decref(cell->inputs);
  cell->inputs = NULL;
  wp_sweep_finish(sweep, cell);
  wp_progress_step(&state->progress);
  wp_error error;
  return wp_result_file_append(&sweep->out, cell->row, &error) ||
         wp_session_fail_saving(sweep->session, &error);
}

bool wp_sweep_run(wp_sweep *sweep) {
  running state = {sweep, wp_progress_start(stderr, sweep->resumed, sweep->cell_count)};
  int depth = sweep->runs ? RUNS_IN_FLIGHT : WP_PROFILES_IN_FLIGHT;
  bool ok = wp_pipeline_run(
      sweep->session, &(wp_pipeline){&state, sweep->cell_count, depth, next_call, take_reply, kernel_of});
  wp_progress_end(&state.progress);
  return ok;
}

void wp_sweep_free(wp_sweep *sweep) {
  for (size_t i = 0; i < sweep->cell_count; i++) {
    json_decref(sweep->cells[i].row);
    json_decref(sweep->cells[i].inputs);
    json_decref(sweep->cells[i].spoilers);
    warpool_kernel_free(sweep->cells[i].kernel);
  }
  free(sweep->cells);
  json_decref(sweep->first_cells);
  wp_result_file_close(&sweep->out);
  wp_variants_free(&sweep->variants);
  wp_workload_free(&sweep->workload);
}
