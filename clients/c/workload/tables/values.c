#include "clients/c/workload/tables/values.h"

#include <math.h>
#include <string.h>

typedef struct {
  // Of two inputs' kinds, the later in this list wins.
  enum { UNSTATED, RANGE, NEGATIVE_INFINITY, DISTRIBUTION, NOT_FINITE } kind;
  double low, high;  // of a range
  bool has_extras;   // single values to be planted among those of a range
} wanted;

static bool is_text(const json_t *value, const char *text) {
  return json_is_string(value) && strcmp(json_string_value(value), text) == 0;
}

static bool is_not_finite(const json_t *value) {
  return is_text(value, "nan") || is_text(value, "inf") || is_text(value, "-inf");
}

static bool is_finite(const json_t *value) { return json_is_number(value) || json_is_boolean(value); }
static double number_of(const json_t *value) { return json_is_true(value) ? 1 : json_number_value(value); }

static wanted read_wanted(json_t *values, wp_dtype dtype) {
  const bool is_float = wp_dtypes[dtype].float_bytes > 0;
  const json_t *only = wp_only_value(values);
  if (!only || json_is_null(only)) return (wanted){UNSTATED};
  if (is_float && is_text(only, "-inf")) return (wanted){NEGATIVE_INFINITY};
  bool has_not_finite = is_not_finite(only);
  for (size_t i = 0; i < json_array_size(only); i++) has_not_finite |= is_not_finite(json_array_get(only, i));
  if (is_float && has_not_finite) return (wanted){NOT_FINITE};
  const json_t *low = json_is_array(only) ? json_array_get(only, 0) : only;
  const json_t *high = json_is_array(only) ? json_array_get(only, 1) : only;
  if (!is_finite(low) || !is_finite(high)) return (wanted){DISTRIBUTION};
  return (wanted){RANGE, fmin(number_of(low), number_of(high)), fmax(number_of(low), number_of(high)),
                  json_array_size(only) > 2};
}

static wanted combine(wp_table_call *call, wanted first, wanted second, wp_dtype dtype) {
  if (first.kind == NEGATIVE_INFINITY && second.kind != first.kind) first.kind = NOT_FINITE;
  if (second.kind == NEGATIVE_INFINITY && second.kind != first.kind) second.kind = NOT_FINITE;
  // Where one input is left to the default, that must not shrink to the other's range.
  const wanted usual = {RANGE, wp_dtype_limits[dtype].low, wp_dtype_limits[dtype].high};
  if (first.kind == UNSTATED && second.kind == RANGE) first = usual;
  if (second.kind == UNSTATED && first.kind == RANGE) second = usual;
  wanted both = first.kind > second.kind ? first : second;
  if (first.kind == RANGE && second.kind == RANGE)
    both = (wanted){RANGE, fmin(first.low, second.low), fmax(first.high, second.high)};
  both.has_extras = first.has_extras || second.has_extras;
  if (both.kind == RANGE && (first.low != second.low || first.high != second.high))
    wp_call_note(call, "inputs with different ranges get one that spans both");
  return both;
}

static double fit(double value, wp_dtype dtype) {
  const double held = fmin(fmax(value, wp_dtype_limits[dtype].least), wp_dtype_limits[dtype].most);
  return wp_dtypes[dtype].float_bytes ? held : trunc(held);
}

static void set_range(wp_table_call *call, wanted range, wp_dtype dtype, bool divides) {
  const double low = fit(range.low, dtype);
  const double high = fit(range.high, dtype);
  if (divides && !wp_dtypes[dtype].float_bytes && low <= 0 && high >= 0) {
    wp_call_note(call, "an integer division's range that holds 0 is replaced by the default, which does not");
    return;
  }
  if (low != range.low || high != range.high) wp_call_note(call, "a range is cut to what its dtype holds");
  if (range.has_extras)
    wp_call_note(call, "single values that are listed after a range are not planted in it");
  json_object_set_new(call->job, "range", json_pack("[ff]", low, high));
}

static bool is_plain_range(const json_t *values) {
  return json_array_size(values) == 2 && json_is_number(json_array_get(values, 0)) &&
         json_is_number(json_array_get(values, 1));
}

void wp_call_choose_values(wp_table_call *call, const wp_call_operand *first, const wp_call_operand *second,
                           wp_dtype dtype, bool divides) {
  wanted values = read_wanted(first->values, dtype);
  if (second) values = combine(call, values, read_wanted(second->values, dtype), dtype);
  if (call->takes_only_ranges && values.kind != UNSTATED && !is_plain_range(first->values))
    values.kind = DISTRIBUTION;
  switch (values.kind) {
    case UNSTATED: break;
    case RANGE: set_range(call, values, dtype, divides); break;
    case NEGATIVE_INFINITY: json_object_set_new(call->job, "fill", json_string("all_neg_inf")); break;
    case DISTRIBUTION:
      wp_call_note(call,
                   "values that are no plain range, such as a normal distribution, are replaced by the "
                   "fill random");
      break;
    case NOT_FINITE:
      json_object_set_new(call->job, "fill", json_string("nan_mix"));
      wp_call_note(call, "values with NaN or infinities are replaced by the fill nan_mix");
      break;
  }
}
