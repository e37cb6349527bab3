#include "clients/cli/files/trace.h"

#include <math.h>

#include "clients/c/text.h"

typedef struct {
  json_t *events;
  json_t *named;  // the tid of each "CORE PIPE" met so far, and null for each "CORE"
} trace;

// Viewers keep id 0 for the system's idle task.
static json_int_t pid_of(json_int_t core) { return core + 1; }

// Takes `args`.
static void describe(trace *out, const char *what, json_int_t core, json_int_t tid, json_t *args) {
  json_array_append_new(out->events, json_pack("{ss ss sI sI so}", "name", what, "ph", "M", "pid",
                                               pid_of(core), "tid", tid, "args", args));
}

static void name_core(trace *out, json_int_t core, json_int_t tid) {
  char key[32];
  snprintf(key, sizeof key, "%lld", core);
  if (json_object_get(out->named, key)) return;
  json_object_set_new(out->named, key, json_null());
  describe(out, "process_name", core, tid,
           json_pack("{so}", "name", json_sprintf("core %lld (estimate)", core)));
  describe(out, "process_sort_index", core, tid, json_pack("{sI}", "sort_index", core));
}

static json_int_t track_of(trace *out, json_int_t core, const char *pipe) {
  enum { FIRST_TID = 10000 };  // past every pid, or a viewer takes the track for a main thread
  char key[96];
  snprintf(key, sizeof key, "%lld %.32s", core, pipe);
  const json_t *known = json_object_get(out->named, key);
  if (known) return json_integer_value(known);
  json_int_t tid = FIRST_TID + (json_int_t)json_object_size(out->named);
  json_object_set_new(out->named, key, json_integer(tid));
  name_core(out, core, tid);
  describe(out, "thread_name", core, tid, json_pack("{ss}", "name", pipe));
  return tid;
}

static void add_span(trace *out, json_t *span) {
  json_int_t core = 0;
  json_int_t steps = 0;
  const char *pipe = NULL;
  double start_us = 0;
  double duration_us = 0;
  if (json_unpack(span, "{sI ss sF sF sI}", "core", &core, "pipe", &pipe, "start_us", &start_us,
                  "duration_us", &duration_us, "steps", &steps) != 0) {
    return;
  }
  // Viewers count whole nanoseconds. Rounding both ends keeps spans that touch from overlapping.
  double start_ns = round(start_us * 1e3);
  double end_ns = round((start_us + duration_us) * 1e3);
  json_int_t tid = track_of(out, core, pipe);
  json_array_append_new(out->events,
                        json_pack("{ss ss ss sI sI sf sf s{sI}}", "name", pipe, "cat", "estimate", "ph", "X",
                                  "pid", pid_of(core), "tid", tid, "ts", start_ns / 1e3, "dur",
                                  (end_ns - start_ns) / 1e3, "args", "steps", steps));
}

void wp_print_trace(FILE *out, const json_t *profile) {
  trace made = {json_array(), json_object()};
  const json_t *timeline = json_object_get(profile, "timeline");
  for (size_t i = 0; i < json_array_size(timeline); i++) add_span(&made, json_array_get(timeline, i));
  json_t *file = json_pack("{so ss sO*}", "traceEvents", made.events, "displayTimeUnit", "ns", "otherData",
                           json_object_get(profile, "estimate"));
  json_dumpf(file, out, JSON_COMPACT | WP_AS_TYPED);
  fputc('\n', out);
  json_decref(file);
  json_decref(made.named);
}
