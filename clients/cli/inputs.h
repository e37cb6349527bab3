// A job's inputs: the tensor files named on the command line, or tensors for the daemon to generate.
#pragma once

#include "clients/c/workload/generated.h"
#include "clients/cli/files/tensor_file.h"
#include "clients/cli/session.h"
#include "emulator/base/job.h"

typedef struct {
  size_t count;
  wp_tensor_file files[WP_MAX_INPUTS];
  warpool_tensor tensors[WP_MAX_INPUTS];  // the same, as libwarpool takes them
  warpool_reply *fetched[WP_MAX_INPUTS];  // what holds the data of generated inputs
} wp_inputs;

// Reads the session's files, and gives its job their shapes and dtype. Close the inputs even on failure.
bool wp_inputs_read(wp_session *session, wp_inputs *inputs);
void wp_inputs_close(wp_inputs *inputs);

// Lets a private daemon read big files where they lie. Returns a request's `inputs`, with a null for each
// of the `*count` tensors that must still travel.
json_t *wp_inputs_share(wp_session *session, const wp_inputs *inputs, warpool_tensor *travelling,
                        size_t *count);

// For a job without files: brings the daemon's data for `generated`, as wp_inputs_generate gave it, into
// `files`.
bool wp_inputs_fetch(wp_session *session, const json_t *generated, wp_inputs *inputs);

// Gives the job the same shapes and dtype from the files' headers alone.
bool wp_inputs_describe(wp_session *session);

// The operator's row of `info`, since nothing in the command line goes by an operator's name. It is empty if
// the daemon knows no such operator, and NULL on failure.
json_t *wp_operator_row(wp_session *session, const char *op);

// The type stated by the `dtype` and `shape` of a map.
bool wp_tensor_type_from_json(const json_t *map, wp_tensor_type *type, wp_error *error);

warpool_tensor wp_tensor_for_library(const wp_tensor_view *view);

// Points a view that has its type to the data of the reply's output, which must be of that size.
bool wp_reply_output(const warpool_reply *reply, int position, wp_tensor_view *view, wp_error *error);
