// `suggest`: jobs whose measured times would settle the most timing constants.
#include <stdlib.h>

#include "protocol/job_codec.h"
#include "server/methods/job_list.h"
#include "server/methods/planned_job.h"

enum { CHIP, CORES, REVISION, CONSTANTS, COUNT, DEADLINE, KEY_COUNT, USUAL_COUNT = 30 };
static const char *const keys[KEY_COUNT] = {"chip", "cores", "revision", "constants", "count", "deadline_ms"};

typedef struct {
  wp_work work;
  wp_suggestion suggestion;
} suggesting;

static wp_task *start(wp_work *work, int unused) {
  (void)unused;
  return wp_suggest_start(&((suggesting *)work)->suggestion);
}

static void destroy(wp_work *work) { free(work); }

static bool decode(suggesting *self, const wp_request *request, wp_error *error) {
  const msgpack_object *values[KEY_COUNT];
  wp_job *job = &self->suggestion.job;
  if (!wp_map_split(request->params, "the request", &(wp_key_set){WP_NAMES(keys), values}, 1, error))
    return false;
  job->cores.given = values[CORES] != NULL;
  return (!values[CHIP] || wp_value_string(values[CHIP], "chip", job->chip, sizeof job->chip, error)) &&
         (!values[CORES] || wp_value_integer(values[CORES], "cores", &job->cores.value, error)) &&
         (!values[REVISION] ||
          wp_value_string(values[REVISION], "revision", job->revision, sizeof job->revision, error)) &&
         (!values[COUNT] || wp_value_integer(values[COUNT], "count", &self->suggestion.count, error)) &&
         wp_job_decode_constants(values[CONSTANTS], job, error) &&
         wp_decode_deadline(values[DEADLINE], &self->work, error) &&
         wp_suggestion_check(&self->suggestion, error);
}

bool wp_method_suggest(wp_connection *connection, const wp_request *request, wp_error *error) {
  suggesting *self = malloc(sizeof *self);
  if (!self) return wp_fail(error, WP_OVERLOADED, "memory ran out");
  *self = (suggesting){.work.destroy = destroy, .suggestion.count = USUAL_COUNT};
  if (decode(self, request, error)) {
    return wp_job_list_submit(connection, request, &self->work, &(wp_job_list){.bytes = sizeof *self},
                              wp_suggest_needs(&self->suggestion), start, error);
  }
  free(self);
  return false;
}
