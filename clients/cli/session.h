// One use of the program: what was asked, the connection, and how it ended.
#pragma once

#include "clients/c/json.h"
#include "clients/c/warpool.h"
#include "clients/c/workload/constants_file.h"
#include "clients/cli/files/uses.h"
#include "emulator/base/error.h"

typedef enum { WP_EXIT_OK, WP_EXIT_FAILED, WP_EXIT_BAD_INPUT, WP_EXIT_NO_CONNECTION } wp_exit_status;

typedef struct {
  json_t *job;        // the job flags, under their job keys
  json_t *options;    // the other flags, under their names
  json_t *files;      // the other arguments
  wp_file_uses uses;  // has every file that an argument names; a command adds any others before it writes
  json_t *sources;    // the kernels' files that are among them, as keys
  wp_constants_files constants;  // the files of constants that are among them
  FILE *out;                     // for the result: standard output, unless an output has taken that
  json_t *omissions;             // {skipped, notes} of the job files, which go with any result; or NULL
  warpool_client *client;
  wp_exit_status status;
  json_t *failure;  // {code, message, ...}, once something has failed
} wp_session;

void wp_session_init(wp_session *session);
void wp_session_free(wp_session *session);

// These are NULL where the flag or the argument was not given.
static inline json_t *wp_session_option(const wp_session *session, const char *name) {
  return json_object_get(session->options, name);
}

static inline const char *wp_session_text(const wp_session *session, const char *name) {
  return json_string_value(wp_session_option(session, name));
}

static inline const char *wp_session_file(const wp_session *session, size_t position) {
  return json_string_value(json_array_get(session->files, position));
}

// Adds a file to `uses`. If an output is standard output, the result goes to standard error.
bool wp_session_use_file(wp_session *session, const char *path, wp_file_access access, const char *purpose,
                         wp_error *error);

// After all the files: the result is an output too, as in `warpool plan job.json >> job.json`.
bool wp_session_use_result(wp_session *session, wp_error *error);

// Call it before the work starts. If the option names a file that cannot be written, it records the failure.
bool wp_session_check_output(wp_session *session, const char *option);

// Saves what `print` makes of the data in the file that the option names, whole or not at all.
bool wp_session_save_output(wp_session *session, const char *option,
                            void (*print)(FILE *out, const json_t *data), const json_t *data);

// Adds the lists of `omissions` to a result, after any of its own by those names.
void wp_session_add_omissions(const wp_session *session, json_t *result);

// Records the failure and returns false.
bool wp_session_fail(wp_session *session, const wp_error *error);
bool wp_session_fail_with(wp_session *session, wp_code code, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

// The same, for an output that could not be saved after the work. That is never bad input.
bool wp_session_fail_saving(wp_session *session, const wp_error *error);

// The same, for a failure of the library's.
bool wp_session_fail_call(wp_session *session, const warpool_error *error);

// The same, with all of clang's words if there are any.
bool wp_session_fail_compiling(wp_session *session, const warpool_error *error, const char *diagnostics);

static inline const char *wp_session_failure_message(const wp_session *session) {
  return wp_text_at(session->failure, "message");
}

// Gives the recorded failure another message, which may quote the one that it has.
void wp_session_reword_failure(wp_session *session, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

// For a failure that the command can do without.
void wp_session_forget_failure(wp_session *session);

// Makes `client`, unless there is one. Records nothing.
bool wp_session_connect(wp_session *session, warpool_error *error);

// Whether --server or the environment names the daemon. Otherwise the session starts a private one.
bool wp_session_names_daemon(const wp_session *session);

// Where the daemon is a private one, lets it start during other work. A failure shows at the first call.
void wp_session_start_daemon(wp_session *session);

// Adds the files that a kernel was compiled from to `uses`.
bool wp_session_use_sources(wp_session *session, const warpool_kernel *kernel, wp_error *error);

// The job's `source`, compiled for the types in its plan, for the caller to free. There must be a `client`.
// NULL with the failure recorded.
warpool_kernel *wp_session_compile(wp_session *session, const json_t *job, const json_t *plan);

// Calls the daemon, connecting first if need be. Returns NULL, with the failure recorded, unless it
// succeeded.
warpool_reply *wp_session_call(wp_session *session, const char *method, const json_t *params,
                               const warpool_tensor *tensors, size_t tensor_count);

// The same, with a kernel's bytecode.
warpool_reply *wp_session_call_kernel(wp_session *session, const warpool_kernel *kernel, const char *method,
                                      const json_t *params, const warpool_tensor *tensors,
                                      size_t tensor_count);

// The same, for `check` of the session's job.
warpool_reply *wp_session_check(wp_session *session, const warpool_tiling *tiling,
                                const warpool_tensor *tensors, size_t tensor_count);

// The reply as JSON; NULL, with the failure recorded, if there is none.
json_t *wp_session_result(wp_session *session, warpool_reply *reply);

// Calls the daemon without tensors, and gives the reply as JSON.
json_t *wp_session_ask(wp_session *session, const char *method, const json_t *params);
