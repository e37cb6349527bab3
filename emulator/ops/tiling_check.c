// Compares a given tiling with the plan for its strategy, and finds its hazards.
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "emulator/ops/catalog.h"

typedef struct {
  const wp_planner *planner;
  const wp_strategy *strategy;
  int known;  // of the tiling's names
} owner;

static const wp_field *find_field(const wp_fields *fields, const char *name) {
  for (int i = 0; name && i < fields->count; i++) {
    if (strcasecmp(fields->fields[i].name, name) == 0) return &fields->fields[i];
  }
  return NULL;
}

static int count_known(wp_names names, const wp_fields *tiling) {
  int known = 0;
  for (int i = 0; i < tiling->count; i++) {
    if (wp_name_find(names, tiling->fields[i].name) >= 0) known++;
  }
  return known;
}

static void find_better_owner(const wp_planner *planner, const wp_fields *tiling, owner *best) {
  for (const wp_strategy *const *each = planner->strategies; *each; each++) {
    if (!(*each)->adopt) continue;
    const int known = count_known(wp_tiling_form_fields(wp_strategy_form(*each, planner)), tiling);
    if (!best->strategy || known > best->known) *best = (owner){planner, *each, known};
  }
}

// The first strategy that has the most of the tiling's names, with the job's revision before the others.
static bool find_owner(const wp_job *job, owner *best, wp_error *error) {
  wp_description subject;
  if (!wp_description_for(job, &subject, error)) return false;
  const wp_planner *stated = wp_planner_for(subject.op, subject.chip, job->revision, error);
  if (!stated) return false;
  find_better_owner(stated, &job->tiling, best);
  const wp_planners planners = wp_planners_on(subject.op, subject.chip);
  for (int i = 0; i < planners.count; i++) find_better_owner(planners.of[i], &job->tiling, best);
  if (!best->strategy) {
    return wp_fail(error, WP_INVALID_ARGUMENT,
                   "check needs the vendor's tiling struct, and none is modelled for %s", subject.op->name);
  }
  return !job->revision[0] || best->planner == stated ||
         wp_fail(error, WP_INVALID_ARGUMENT, "this tiling of %s is of revision %s, but the job's is %s",
                 best->strategy->name, wp_revision_names[best->planner->revision], job->revision);
}

static bool check_job(const wp_job *job, wp_error *error) {
  if (job->source.given) {
    return wp_fail(error, WP_INVALID_ARGUMENT,
                   "check does not take source, since it speaks for the vendor's kernel; use a checked run");
  }
  return job->tiling.count > 0 ||
         wp_fail(error, WP_INVALID_ARGUMENT, "tiling is missing or empty; check needs a map of its fields");
}

// As planned, where the job leaves the field out.
static const int64_t *given_words(const wp_tiling_check *check, wp_placed_field field) {
  const wp_field *given = find_field(&check->tiling, field.name);
  if (!given || given->length != field.length) return wp_plan_words(check->planned, field);
  return wp_field_words(&check->tiling, given);
}

static bool differs(const wp_tiling_check *check, wp_placed_field field) {
  const size_t bytes = (size_t)wp_max(field.length, 1) * sizeof(int64_t);
  return memcmp(given_words(check, field), wp_plan_words(check->planned, field), bytes) != 0;
}

// One struct's names may be all of another's, or a part of them.
static bool is_tiling_of(const wp_plan *plan, const owner *found, const wp_fields *tiling) {
  const bool is_whole = found->known == wp_strategy_form(found->strategy, found->planner)->field_count;
  return plan->strategy->adopt && count_known(plan->tiling_fields, tiling) >= found->known &&
         !(is_whole && plan->tiling_fields.count > found->known);
}

// Of the strategies that have the owner's struct, the first that can run the job.
static const wp_strategy *runner_for(const wp_plan *plan, const owner *found) {
  const wp_placed_field *fields = wp_strategy_form(found->strategy, found->planner)->placed;
  for (const wp_strategy *const *each = found->planner->strategies; *each; each++) {
    const wp_tiling_form *form = wp_strategy_form(*each, found->planner);
    wp_note unused;
    if (fields && form && form->placed == fields && wp_strategy_can_run(*each, plan, &unused)) return *each;
  }
  return found->strategy;
}

bool wp_tiling_check_plan(wp_tiling_check *check, const wp_job *job, const wp_tensor_type *inputs,
                          int input_count, wp_error *error) {
  owner found = {0};
  if (!check_job(job, error) || !find_owner(job, &found, error)) return false;
  wp_job edited = *job;
  edited.tiling = (wp_fields){0};
  snprintf(edited.revision, sizeof edited.revision, "%s", wp_revision_names[found.planner->revision]);
  check->planned = check->usual = wp_plan_create(&edited, inputs, input_count, error);
  if (!check->usual) return false;
  if (wp_shape_elements(&check->usual->summary.outputs[0].shape) == 0)
    return wp_fail(error, WP_INVALID_ARGUMENT,
                   "check needs a job that has outputs; an empty one has no tiling");
  if (!is_tiling_of(check->usual, &found, &job->tiling)) {
    snprintf(edited.strategy, sizeof edited.strategy, "%s", runner_for(check->usual, &found)->name);
    edited.override = (wp_override){0};
    check->planned = wp_plan_create(&edited, inputs, input_count, error);
    if (!check->planned) return false;
  }
  check->tiling = job->tiling;
  for (int number = 0; number < check->planned->tiling_fields.count; number++) {
    if (differs(check, wp_form_field(check->planned->form, number))) check->difference_count++;
  }
  // A run executes the kernel without its defects, so only the plan of the given tiling shows those.
  edited.tiling = job->tiling;
  check->given = wp_plan_create(&edited, inputs, input_count, error);
  check->is_spoiled = check->given && wp_plan_is_spoiled(check->given);
  if (check->given) return true;
  check->refusal = *error;
  return error->code == WP_ILLEGAL_TILING;
}

void wp_tiling_check_release(wp_tiling_check *check) {
  if (check->planned != check->usual) wp_plan_destroy(check->planned);
  wp_plan_destroy(check->usual);
  wp_plan_destroy(check->given);
}

bool wp_tiling_check_agrees(const wp_tiling_check *check) {
  return check->planned == check->usual && check->difference_count == 0 && !check->is_spoiled;
}

static void write_fields(const wp_tiling_check *check, wp_writer *out) {
  const wp_tiling_form *form = check->planned->form;
  out->begin_map(out, "tiling");
  for (int number = 0; number < form->field_count; number++) {
    const wp_placed_field field = wp_form_field(form, number);
    wp_field_write(field, field.name, given_words(check, field), out);
  }
  out->end(out);
  out->begin_list(out, "differences");
  for (int number = 0; number < form->field_count; number++) {
    const wp_placed_field field = wp_form_field(form, number);
    if (!differs(check, field)) continue;
    out->begin_map(out, NULL);
    out->text(out, "field", field.name);
    wp_field_write(field, "given", given_words(check, field), out);
    wp_field_write(field, "planned", wp_plan_words(check->planned, field), out);
    out->end(out);
  }
  out->end(out);
}

// A plan for another device is the likeliest cause of differences.
static void write_hint(const wp_field *logged, const char *key, int64_t own, wp_writer *out) {
  if (!logged || logged->value == 0 || logged->value == own) return;
  wp_note hint;
  wp_note_set(&hint, "the log's %s is %ld, but the job's %s is %ld", logged->name, logged->value, key, own);
  out->text(out, NULL, hint.text);
}

void wp_tiling_check_write(const wp_tiling_check *check, const wp_fields *logged, wp_writer *out) {
  const wp_plan *planned = check->planned;
  out->text(out, "revision", wp_revision_names[planned->planner->revision]);
  out->text(out, "strategy", planned->strategy->name);
  out->text(out, "planned_strategy", check->usual->strategy->name);
  wp_plan_write_origin(check->usual, out);
  write_fields(check, out);
  const wp_log_form *log = &planned->form->log;
  out->begin_list(out, "hints");
  write_hint(find_field(logged, log->cores), "cores", planned->device.cores, out);
  write_hint(find_field(logged, log->ub_bytes), "ub_bytes", planned->device.ub_bytes, out);
  out->end(out);
  if (check->given) {
    wp_plan_write_hazards(check->given, out);
  } else {
    wp_write_names(out, "hazards", (wp_names){0});
    wp_write_names(out, "unread_fields", (wp_names){0});
  }
}
