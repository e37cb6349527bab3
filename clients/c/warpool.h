// libwarpool: the C client of warpoold. Link with `pkg-config --libs warpool`.
//
// A request is a method and its parameters as a JSON object, with any tensors beside them. Make it once and
// send it as often as you like: with warpool_call, which waits, or with warpool_send and warpool_receive,
// which keep many in flight.
//
// Ownership: the caller frees each client, request, reply, buffer, kernel and workload, in any order once no
// request is in flight. Every other pointer is borrowed. Functions that free accept NULL, and `error` may
// always be NULL. Threads: a client, a reply or a workload serves one thread at a time. A kernel never
// changes, and a request only in warpool_request_compile, so either may be shared. Forks: parent and child
// each have their own copy of every reply and buffer, as of any other memory.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef struct warpool_client warpool_client;
typedef struct warpool_request warpool_request;
typedef struct warpool_reply warpool_reply;
typedef struct warpool_buffer warpool_buffer;
typedef struct warpool_kernel warpool_kernel;
typedef struct warpool_workload warpool_workload;

typedef enum {
  WARPOOL_OK,
  WARPOOL_REFUSED,        // the daemon answered with an error; the connection carries on
  WARPOOL_TIMEOUT,        // no reply yet; requests stay in flight
  WARPOOL_INVALID,        // a bad argument; nothing was sent
  WARPOOL_NO_MEMORY,      // for a request or for its outputs; the connection carries on
  WARPOOL_DISCONNECTED,   // no connection was made, or it is lost; only warpool_close is left to do
  WARPOOL_COMPILE_ERROR,  // a kernel does not compile
} warpool_status;

typedef struct {
  warpool_status status;
  char code[32];      // the daemon's, such as "illegal_tiling", or one that names the status
  char message[640];  // may quote the caller's own text, control characters included
} warpool_error;

enum { WARPOOL_MAX_RANK = 8, WARPOOL_FOREVER = -1 };

typedef struct {
  const char *dtype;  // "float32", "bfloat16", "int64", ...
  int rank;
  int64_t shape[WARPOOL_MAX_RANK];
  const void *data;  // little-endian and row-major
  size_t bytes;
} warpool_tensor;

// ---- Connections

// Zero means the default, for every field.
typedef struct {
  // "unix:PATH", "tcp:HOST:PORT" or "tls:HOST:PORT"; off loopback, tcp: means TLS too.
  // The default is $WARPOOL_SERVER, or else a private daemon that ends with the client.
  const char *address;
  // The program to start as that daemon. The default is warpoold beside the running program, or else on PATH.
  const char *daemon_path;
  // An address on which that daemon also listens, for further clients, by the time of its first reply.
  const char *daemon_listen;
  // For TCP: the token, or a file that holds it. The default is $WARPOOL_TOKEN, or else $WARPOOL_TOKEN_FILE.
  const char *token, *token_file;
  // For TLS: the certificates to trust. The default is $WARPOOL_CA_FILE, or else the system's.
  const char *ca_file;
  // How long connecting may take, and then each step of TLS and authentication. The default is 10 s.
  int connect_timeout_ms;
  // A wait that has no limit of its own gives the connection up after this much silence. The default is
  // never.
  int reply_timeout_ms;
  // A bigger tensor travels in chunks. The default, and the most, is 4 GiB less a byte.
  int64_t inline_bytes;
  // On a Unix socket, tensors of this size travel in shared memory. The default is 1 MiB; negative is never.
  int64_t shared_bytes;
} warpool_options;

// `options` may be NULL. Returns NULL on failure.
warpool_client *warpool_connect(const warpool_options *options, warpool_error *error);

// Abandons whatever is in flight, and the daemon frees all that the client had there, even while a forked
// child lives. In such a child, it frees only the child's copy of the client.
void warpool_close(warpool_client *client);

// ---- Requests

// `params` is a JSON object, or NULL for none. `tensors` become its `inputs`, or the tensor of a `put`.
// If `params` has `inputs` too, the tensors take the places of its nulls, of which there must be as many.
// Their data is sent from where it lies, so it must outlive the request. `constants` may be a file's name,
// which is read now. Returns NULL on failure.
warpool_request *warpool_request_new(const char *method, const char *params, const warpool_tensor *tensors,
                                     size_t tensor_count, warpool_error *error);

// Not while it is in flight: wait for its reply, or close the client.
void warpool_request_free(warpool_request *request);

// ---- Users' kernels

// Zero means the default, for every field. Each list ends with NULL.
typedef struct {
  const char *entry;  // with any template arguments; the default is the file's only one
  const char *const *include_dirs;
  const char *const *defines;  // "NAME" or "NAME=VALUE"
  const char *const
      *clang;  // the words of its command; the default is $WARPOOL_CLANG, or else the one on PATH
} warpool_compile_options;

// Compiles a source file, with no daemon. Returns NULL on failure. A message holds only the start of clang's
// words, so `*diagnostics` gets all of them, to be given to free(), or else NULL. `options` and
// `diagnostics` may be NULL.
warpool_kernel *warpool_compile(const char *path, const warpool_compile_options *options, char **diagnostics,
                                warpool_error *error);

typedef struct {
  const char *name;
  const char *dtype;  // of the number, or of what it points to; NULL for void or a class
  bool is_pointer;
} warpool_parameter;

typedef struct {
  const void *data;
  size_t bytes;
} warpool_bytes;

typedef struct {
  const char *entry;
  bool is_mixed;  // it starts its own threads, so a launch has no `block`
  size_t parameter_count;
  const warpool_parameter *parameters;
  const char *const *files;     // the caller's own that compiling read, up to NULL; none if it was loaded
  warpool_bytes fast, checked;  // the bytecode for each mode
  warpool_bytes image;          // the whole kernel with its source text, for warpool_kernel_load
} warpool_kernel_info;

const warpool_kernel_info *warpool_kernel_describe(const warpool_kernel *kernel);

// Copies an image that this version of the library made. Returns NULL on failure.
warpool_kernel *warpool_kernel_load(const void *image, size_t bytes, warpool_error *error);

// As warpool_request_new, with the kernel's bytecode for the `mode` in `params`: as the `kernel` of a
// "launch", or else as the job's `source`. The request keeps the kernel alive.
warpool_request *warpool_kernel_request(const warpool_kernel *kernel, const char *method, const char *params,
                                        const warpool_tensor *tensors, size_t tensor_count,
                                        warpool_error *error);

// Compiles the file that each job of a "run", a "plan" or a "profile" names in `source`, and does nothing if
// there is none. It waits for the daemon to plan the jobs, since their types define the macros. The client
// compiles a file once for each content and type. warpool_call does all this itself, with default `options`,
// so call this before warpool_send, or to give options. `*refusal` is as the reply of a failed warpool_call.
warpool_status warpool_request_compile(warpool_client *client, warpool_request *request,
                                       const warpool_compile_options *options, warpool_reply **refusal,
                                       warpool_error *error);

// The kernel of a chain's job, or for 0 that of any other request. NULL if it has none.
const warpool_kernel *warpool_request_kernel(const warpool_request *request, size_t job);

// Adds the text of source lines, as it was when they were compiled: `source` and `other_source` to a fault,
// and `source` to each of a profile's `lines`. warpool_call does so itself; after warpool_receive, call it
// first. `kernel` may be NULL.
void warpool_reply_add_source(warpool_reply *reply, const warpool_kernel *kernel);

void warpool_kernel_free(warpool_kernel *kernel);

// ---- Workloads

// The jobs of a job file in any form that `warpool sweep` takes, with one for each point of a grid. It needs
// no daemon. Returns NULL on failure.
warpool_workload *warpool_workload_read(const char *path, warpool_error *error);

// The same for one JSON object with a job file's keys.
warpool_workload *warpool_workload_of(const char *job, warpool_error *error);

// Has the daemon plan every job. A test table's case that it refuses, or whose outputs differ in shape from
// the table's, is skipped. Any other job that it refuses gives WARPOOL_REFUSED, unless for an illegal tiling.
warpool_status warpool_workload_check(warpool_client *client, warpool_workload *workload,
                                      warpool_error *error);

size_t warpool_workload_count(const warpool_workload *workload);

// How often a job counts in a total; 0 past the last.
double warpool_workload_weight(const warpool_workload *workload, size_t job);

// A "run", "plan", "profile" or "tune" of a job. A run has generated inputs, so check the workload first.
// Returns NULL on failure.
warpool_request *warpool_workload_request(const warpool_workload *workload, size_t job, const char *method,
                                          warpool_error *error);

// A JSON object of lists: `jobs` as a job file has them, their `labels` and generated `inputs` (null until
// checked), the cases that are `skipped`, and `notes` on what was changed. The caller frees it. NULL if
// memory ran out.
char *warpool_workload_json(const warpool_workload *workload);

void warpool_workload_free(warpool_workload *workload);

// ---- Blocking calls

// Sends a request and waits for its reply. Replies to other requests are kept for warpool_receive.
// `*reply` is set with WARPOOL_OK and WARPOOL_REFUSED. With WARPOOL_COMPILE_ERROR, its `message` has all of
// clang's words. It is NULL otherwise.
// Tensors of any size may go and come: it uses shared memory or chunks as the options say.
warpool_status warpool_call(warpool_client *client, const warpool_request *request, warpool_reply **reply,
                            warpool_error *error);

// While `fd` is readable, warpool_call asks the daemon to cancel its job, and so is soon refused as
// "cancelled". Another thread or a signal handler can thus stop a call by writing to a pipe. The library
// neither reads nor closes it. -1, the default, is none.
void warpool_cancel_on(warpool_client *client, int fd);

// Memory to make inputs in. Where it can be shared with the daemon, warpool_call sends a tensor that lies in
// it, at a multiple of 128 bytes, without a copy; elsewhere it is ordinary memory. It starts with any
// contents, and is no longer shared after a fork, or once a call has been too large for the daemon or found
// it overloaded. Returns NULL on failure.
warpool_buffer *warpool_buffer_new(warpool_client *client, size_t bytes, warpool_error *error);
void *warpool_buffer_data(const warpool_buffer *buffer);
void warpool_buffer_free(warpool_buffer *buffer);

// ---- Real tilings

enum { WARPOOL_MAX_TILING_BYTES = 256 << 20 };

// What a real build left: a log, a fault report, the binary struct, its words as text, or JSON of a plan or
// of the fields.
typedef struct {
  const void *data;
  size_t bytes;
  const char *name;  // for messages, such as the file's; may be NULL
  int line;          // of the launch to take from a log, or 0 for the job's own
} warpool_tiling;

// As warpool_call for a "check" request, with the job's `tiling` from there. Only the fields travel. Where it
// cannot be read, the result is WARPOOL_INVALID, and `*reply` may have the whole `message`, and the
// `candidates` from which to pick a line.
warpool_status warpool_check(warpool_client *client, const warpool_request *request,
                             const warpool_tiling *tiling, warpool_reply **reply, warpool_error *error);

// ---- Pipelined calls
//
// Their tensors travel within the messages, so each must be under 4 GiB.

// Never blocks: what the socket does not take now goes out during warpool_receive. `*id`, unless `id` is
// NULL, is what warpool_reply_id will return.
warpool_status warpool_send(warpool_client *client, const warpool_request *request, uint32_t *id,
                            warpool_error *error);

// The two halves of warpool_send, so that a burst of requests takes one system call.
warpool_status warpool_enqueue(warpool_client *client, const warpool_request *request, uint32_t *id,
                               warpool_error *error);
void warpool_flush(warpool_client *client);

// Waits for the next reply, in the daemon's order, for `timeout_ms` at most: 0 only polls, and
// WARPOOL_FOREVER has no limit. `*reply` is as for warpool_call. With nothing in flight, the result is
// WARPOOL_INVALID.
warpool_status warpool_receive(warpool_client *client, int timeout_ms, warpool_reply **reply,
                               warpool_error *error);

// Requests that were sent and whose replies the caller has not had.
size_t warpool_in_flight(const warpool_client *client);

// To wait on several clients: poll(2) each descriptor for its events, then call warpool_receive with a
// time-out of 0 until it gives no reply. Ask for the events anew before each poll.
int warpool_descriptor(const warpool_client *client);
short warpool_events(const warpool_client *client);

// ---- Replies
//
// A path leads into the result, or into the error of a refused request, by keys and list positions:
// "timing.run_ns", "outputs.1", "code". The empty path is the whole. What is returned lives as long as the
// reply.

uint32_t warpool_reply_id(const warpool_reply *reply);

// These three neither allocate nor copy. They return `fallback`, or NULL, where there is no such value.
int64_t warpool_reply_integer(const warpool_reply *reply, const char *path, int64_t fallback);
double warpool_reply_real(const warpool_reply *reply, const char *path, double fallback);
const char *warpool_reply_text(const warpool_reply *reply, const char *path, size_t *length);  // no final NUL

// The data lies where it was received, at any alignment: memcpy from it rather than casting it.
warpool_status warpool_reply_tensor(const warpool_reply *reply, const char *path, warpool_tensor *tensor,
                                    warpool_error *error);

// Takes the memory of a tensor from warpool_reply_tensor out of its reply, so that either can be freed
// without the other. Do not ask the reply for that tensor again. NULL for a small one, which lies in the
// reply itself.
warpool_buffer *warpool_reply_take(warpool_reply *reply, const warpool_tensor *tensor);

// The whole reply as JSON, without tensors' data. NULL if memory ran out.
const char *warpool_reply_json(warpool_reply *reply);

void warpool_reply_free(warpool_reply *reply);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
