#include "clients/c/tiling/fit.h"

#include "clients/c/json.h"
#include "emulator/base/names.h"
#include "emulator/base/tensor.h"

// Nonsense in a log may wrap, here and below.
static uint64_t value_at(const json_t *values, const json_t *names, size_t position) {
  return (uint64_t)wp_integer_at(values, json_string_value(json_array_get(names, position)));
}

static uint64_t extent_of(const json_t *cut, const json_t *values) {
  enum { PIECE, LAST_PIECE, PIECES };
  return value_at(values, cut, PIECE) * (value_at(values, cut, PIECES) - 1) +
         value_at(values, cut, LAST_PIECE);
}

bool wp_launch_fits_geometry(const wp_launch *launch, const json_t *plan) {
  const json_t *planned = json_object_get(plan, "tiling");
  const json_t *job_fields = json_object_get(plan, "job_fields");
  for (size_t i = 0; i < json_array_size(job_fields); i++) {
    const char *name = json_string_value(json_array_get(job_fields, i));
    const json_t *logged = json_object_get(launch->values, name);
    if (logged && !json_equal(logged, json_object_get(planned, name))) return false;
  }
  const char *name;
  json_t *cut;
  json_object_foreach(json_object_get(launch->form->log, "cuts"), name, cut) {
    // A cut may be the very thing that is wrong, so a stated extent comes first.
    const json_t *stated = json_object_get(launch->values, name);
    const uint64_t extent = stated ? (uint64_t)json_integer_value(stated) : extent_of(cut, launch->values);
    const json_t *own = json_object_get(planned, name);
    if (extent != (own ? (uint64_t)json_integer_value(own) : extent_of(cut, planned))) return false;
  }
  return true;
}

static bool fits_type(const wp_launch *launch, const char *key, const json_t *tensor) {
  const json_t *logged = json_object_get(launch->values, wp_text_at(launch->form->log, key));
  const int dtype = wp_name_find(WP_NAMES(wp_dtypes), wp_text_at(tensor, "dtype"));
  return !logged || dtype < 0 || json_integer_value(logged) == wp_dtypes[dtype].bytes;
}

// Indices are a forward's second output, and a backward's second input.
bool wp_launch_fits_types(const wp_launch *launch, const json_t *plan) {
  const json_t *inputs = json_object_get(plan, "inputs");
  const json_t *with_indices = json_array_size(inputs) > 1 ? inputs : json_object_get(plan, "outputs");
  return fits_type(launch, "value_bytes", json_array_get(inputs, 0)) &&
         fits_type(launch, "index_bytes", json_array_get(with_indices, 1));
}

static json_t *derived_size(const json_t *rule, const json_t *values) {
  const json_t *factors = json_object_get(rule, "factors");
  uint64_t elements = 1;
  for (size_t i = 0; i < json_array_size(factors); i++) elements *= value_at(values, factors, i);
  const uint64_t multiple = (uint64_t)wp_max(wp_integer_at(rule, "multiple"), 1);
  const uint64_t bytes =
      (elements + multiple - 1) / multiple * multiple * (uint64_t)wp_integer_at(rule, "element_bytes");
  return json_integer((json_int_t)bytes);
}

json_t *wp_launch_fields(const wp_launch *launch, const json_t *plan) {
  json_t *fields = json_object();
  for (size_t i = 0; i < json_array_size(launch->form->fields); i++) {
    const char *name = json_string_value(json_array_get(launch->form->fields, i));
    json_t *logged = json_object_get(launch->values, name);
    const json_t *rule = json_object_get(json_object_get(launch->form->log, "derived"), name);
    if (logged) {
      json_object_set(fields, name, logged);
    } else if (rule && wp_integer_at(json_object_get(plan, "tiling"), name)) {
      json_object_set_new(fields, name, derived_size(rule, launch->values));
    }
  }
  return fields;
}
