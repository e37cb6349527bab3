#include "clients/c/workload/job_check.h"

#include <stdlib.h>
#include <string.h>

#include "clients/c/json.h"
#include "clients/c/workload/generated.h"
#include "clients/c/workload/job_edit.h"
#include "clients/c/workload/text_file.h"

// The first plan, without choices that may be illegal, gives the inputs' types. The second checks the rest.
// A table's output shapes are those of its own job, so under a grid that job gets a third.
enum { PLAIN_PLAN = 1, WHOLE_PLAN, STATED_PLAN };

static json_t *stated_job(const wp_workload_job *entry) {
  json_t *job = wp_job_without_choices(json_object_get(entry->origin, "job"));
  for (int i = 0; i < wp_job_file_keys.count; i++) json_object_del(job, wp_name_at(wp_job_file_keys, i));
  return job;
}

json_t *wp_job_next_plan(wp_workload_job *entry) {
  const bool has_more = json_object_size(entry->generator) || json_object_get(entry->job, "strategy") ||
                        json_object_get(entry->job, "override") || entry->source;
  const bool states_shapes =
      json_object_size(entry->point) && json_object_get(entry->origin, "output_shapes");
  while (!entry->fault && entry->plans_asked < STATED_PLAN) {
    const int plan = ++entry->plans_asked;
    if (plan == PLAIN_PLAN) return wp_job_without_choices(entry->job);
    if (plan == WHOLE_PLAN && has_more) return wp_workload_with_inputs(entry, entry->job, entry->inputs);
    if (plan == STATED_PLAN && states_shapes) return stated_job(entry);
  }
  return NULL;
}

static json_t *describe_mismatch(size_t output, const json_t *stated, const json_t *planned) {
  char *ours = json_dumps(planned, 0), *theirs = json_dumps(stated, JSON_ENCODE_ANY);
  json_t *reason = json_sprintf("the table gives output %zu the shape %s, but the job %s%s", output, theirs,
                                ours ? "gives " : "has no such output", ours ? ours : "");
  free(ours);
  free(theirs);
  return reason;
}

// NULL if there is none.
static json_t *find_mismatch(const json_t *shapes, const json_t *plan) {
  for (size_t i = 0; i < json_array_size(shapes); i++) {
    const json_t *stated = json_array_get(shapes, i);
    const json_t *planned = json_object_get(json_array_get(json_object_get(plan, "outputs"), i), "shape");
    if (!json_is_null(stated) && !json_equal(stated, planned)) return describe_mismatch(i, stated, planned);
  }
  return NULL;
}

static bool take_refusal(wp_workload_job *entry, const json_t *refusal, wp_error *error) {
  const int code = wp_name_find(WP_NAMES(wp_code_names), wp_text_at(refusal, "code"));
  const char *message = wp_text_at(refusal, "message");
  const bool has_grid = json_object_size(entry->point) > 0;
  const bool blames_job = code == WP_INVALID_ARGUMENT || code == WP_TOO_LARGE || code == WP_ILLEGAL_TILING;
  if (blames_job && entry->plans_asked == STATED_PLAN) return true;  // the grid has mended it
  if (code == WP_ILLEGAL_TILING && (!entry->origin || has_grid)) return true;
  if (blames_job && entry->origin) {
    entry->fault = has_grid ? json_sprintf("%s (in %s)", message, json_string_value(entry->label))
                            : json_string(message);
    return true;
  }
  wp_error_set(error, WP_INVALID_ARGUMENT, "%s", *message ? message : "the daemon refused the job");
  if (json_object_get(entry->job, "name"))
    wp_error_append(error, " (in %.64s)", json_string_value(entry->label));
  if (entry->path) wp_fail_at(entry->path, entry->line, error);
  if (code == WP_OVERLOADED) error->code = WP_OVERLOADED;  // no fault of the file
  return false;
}

bool wp_job_take_plan(wp_workload_job *entry, json_t *reply, bool refused, wp_error *error) {
  if (entry->plans_asked != STATED_PLAN) {
    if (!entry->inputs && !refused) entry->inputs = wp_inputs_of_plan(reply);
    if (!entry->revision) entry->revision = json_incref(json_object_get(reply, "revision"));
  }
  if (refused) return take_refusal(entry, reply, error);
  if (entry->plans_asked == (json_object_size(entry->point) ? STATED_PLAN : PLAIN_PLAN))
    entry->fault = find_mismatch(json_object_get(entry->origin, "output_shapes"), reply);
  return true;
}

void wp_workload_skip_marked(wp_workload *workload) {
  wp_workload_job *jobs = workload->jobs;
  size_t kept = 0;
  for (size_t first = 0, end = 0; first < workload->count; first = end) {
    const json_t *fault = NULL;
    for (; end < workload->count && jobs[end].first == first; end++) {
      if (!fault) fault = jobs[end].fault;
    }
    const wp_job_file file = {workload, jobs[first].path};
    if (fault) {
      wp_job_file_skip(&file, wp_text_at(jobs[first].origin, "id"), jobs[first].line,
                       json_string_value(fault));
      const bool has_others = (kept > 0 && jobs[kept - 1].path == file.path) ||
                              (end < workload->count && jobs[end].path == file.path);
      if (!has_others) wp_job_file_note(&file, WP_ALL_SKIPPED_NOTE);
      continue;
    }
    // Swapping gathers the skipped jobs at the end.
    const size_t start = kept;
    for (size_t i = first; i < end; i++) {
      wp_workload_job moved = jobs[i];
      moved.first = start;
      jobs[i] = jobs[kept];
      jobs[kept++] = moved;
    }
  }
  wp_workload_truncate(workload, kept);
}
