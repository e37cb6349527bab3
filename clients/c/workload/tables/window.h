// The vendor's many ways of stating a sliding window, as the keys of a job.
#pragma once

#include "clients/c/workload/tables/vocabulary.h"

enum { WP_POOL_MAX_AXES = 3 };

// The tensor that is pooled. A 1-D pool runs as a 2-D one, whose first axis the table knows nothing of.
typedef struct {
  wp_shape shape;
  int axes, first_axis;
  int stated_axes;
} wp_pooled_tensor;

// Takes out a list that has one value, one for each axis, or one for each axis of a batch, and sets the job's
// key of that name. A null in `output_size` is the input's extent. `values` is left alone if the call lacks
// the list.
bool wp_call_take_axes(wp_table_call *call, const wp_pooled_tensor *x, const char *attribute,
                       int64_t values[WP_POOL_MAX_AXES], wp_error *reason);

// Sets the job's window, and gives the extents of the pooled axes in the output.
bool wp_call_take_window(wp_table_call *call, const wp_vendor_operator *vendor, const wp_pooled_tensor *x,
                         int64_t outputs[WP_POOL_MAX_AXES], wp_error *reason);
