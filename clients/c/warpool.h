// libwarpool: the C client of warpoold. Link with `pkg-config --libs warpool`.
//
// A request is a method and its parameters as a JSON object, with any tensors beside them. Make it once and
// send it as often as you like: with warpool_call, which waits, or with warpool_send and warpool_receive,
// which keep many in flight.
//
// Ownership: the caller frees each client, request, reply, buffer, kernel and workload, in any order once no
// request is in flight. Every other pointer is borrowed, unless its comment says otherwise. Functions that
// free accept NULL.
//
// Errors: a function that fails fills `*error`, which may always be NULL.
//
// Threads: a client, a reply or a workload serves one thread at a time. A kernel never changes, and a request
// only in warpool_request_compile, so threads may share either.
//
// Forks: parent and child each have their own copy of every reply and buffer, as of any other memory. Only
// the parent may go on using a client.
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
  WARPOOL_INVALID,        // a bad argument; any connection carries on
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
  size_t bytes;      // exactly what the dtype and the shape take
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
  // How long the daemon may be silent before a wait that has no limit of its own gives the connection up.
  // The default is for ever.
  int reply_timeout_ms;
  // In warpool_call, a bigger tensor that is not in shared memory travels in chunks. The default, and the
  // most, is 4 GiB less a byte.
  int64_t inline_bytes;
  // In warpool_call on a Unix socket, tensors of this size or more travel in shared memory. The default is 1
  // MiB; negative is never.
  int64_t shared_bytes;
} warpool_options;

// `options` may be NULL. Returns NULL on failure.
warpool_client *warpool_connect(const warpool_options *options, warpool_error *error);

// Abandons whatever is in flight, and the daemon frees all that the client had there, even while a forked
// child lives. In such a child, it frees only the child's copy of the client.
void warpool_close(warpool_client *client);

// ---- Requests

// `method` is one of the protocol's, such as "run". `params` is a JSON object, or NULL for none. Where a
// job's `constants` is a file's name, that file is read now.
//
// `tensors` become the request's `inputs`, or the tensor of a "put". If `params` has `inputs` too, the
// tensors take the places of its nulls, of which there must be as many. Their data is not copied: it must
// outlive the request, and stay unchanged while that is in flight. Returns NULL on failure.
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
  // The words of the compiler's command. The default is $WARPOOL_CLANG, or else the clang on PATH.
  const char *const *clang;
} warpool_compile_options;

// Compiles a source file to bytecode, with no daemon. The kernel keeps the source text, which is never sent.
// Returns NULL on failure. An error's message holds only the start of clang's output, so `*diagnostics` gets
// all of it, to be given to free(); where there is none it gets NULL. `options` and `diagnostics` may be
// NULL.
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
  const char *const *files;     // the caller's files that were compiled, up to NULL; none if it was loaded
  warpool_bytes fast, checked;  // the bytecode for each mode
  warpool_bytes image;          // the whole kernel with its source text, for warpool_kernel_load
} warpool_kernel_info;

// The result lives as long as the kernel.
const warpool_kernel_info *warpool_kernel_describe(const warpool_kernel *kernel);

// Makes a kernel from a copy of an `image` that this version of the library made, in any process. Returns
// NULL on failure.
warpool_kernel *warpool_kernel_load(const void *image, size_t bytes, warpool_error *error);

// As warpool_request_new, with the kernel's bytecode for the `mode` in `params`: as the `kernel` of a
// "launch", or else as the `source` of a lone job. A chain takes none. The request keeps the kernel alive.
warpool_request *warpool_kernel_request(const warpool_kernel *kernel, const char *method, const char *params,
                                        const warpool_tensor *tensors, size_t tensor_count,
                                        warpool_error *error);

// Compiles the file that each job of a "run", a "plan" or a "profile" names in `source`, and does nothing if
// there is none. It waits for the daemon to plan the jobs, since their types define the macros. A client
// compiles a file once for each content, type and options.
//
// warpool_call does this by itself, with default options, and each time follows the files as they then are.
// Call this before warpool_send, or to give `options`, which may be NULL. The request then keeps its kernels,
// whatever becomes of the files or the client. On failure, `*refusal` is as the reply of warpool_call.
warpool_status warpool_request_compile(warpool_client *client, warpool_request *request,
                                       const warpool_compile_options *options, warpool_reply **refusal,
                                       warpool_error *error);

// The kernel of the job at that position in a chain. Any other request has only job 0. NULL if it has none.
const warpool_kernel *warpool_request_kernel(const warpool_request *request, size_t job);

// Adds the text of source lines, as it was when they were compiled: `source` and `other_source` to a fault,
// and `source` to each of a profile's `lines`. warpool_call does so itself. After warpool_receive, call this
// before warpool_reply_json, whose text never changes once it is made. `kernel` may be NULL.
void warpool_reply_add_source(warpool_reply *reply, const warpool_kernel *kernel);

void warpool_kernel_free(warpool_kernel *kernel);

// ---- Workloads

// The jobs of a job file in any form that `warpool sweep` takes, with one for each point of a grid. It needs
// no daemon. Returns NULL on failure.
warpool_workload *warpool_workload_read(const char *path, warpool_error *error);

// The same, from the text of one JSON object with a job file's keys.
warpool_workload *warpool_workload_of(const char *job, warpool_error *error);

// Has the daemon plan every job. If it refuses a test table's case, or plans outputs of other shapes than the
// table gives, that case is skipped, and later jobs move up. If it refuses any other job, the result is
// WARPOOL_REFUSED; but a job whose tiling is illegal stays, and passes.
warpool_status warpool_workload_check(warpool_client *client, warpool_workload *workload,
                                      warpool_error *error);

size_t warpool_workload_count(const warpool_workload *workload);

// How often a job counts in a total. Jobs are numbered from 0, and one past the last has weight 0.
double warpool_workload_weight(const warpool_workload *workload, size_t job);

// A "run", "plan", "profile" or "tune" of a job. A run has generated inputs, so check the workload first.
// The request does not need the workload afterwards. Returns NULL on failure.
warpool_request *warpool_workload_request(const warpool_workload *workload, size_t job, const char *method,
                                          warpool_error *error);

// A JSON object of lists: the `jobs` as a job file has them, their `labels`, their generated `inputs` (each
// null until it is checked), the cases that are `skipped`, and `notes` on what was replaced or ignored. Show
// your user the last two. Give the text to free(). NULL if memory ran out.
char *warpool_workload_json(const warpool_workload *workload);

void warpool_workload_free(warpool_workload *workload);

// ---- Blocking calls

// Sends a request and waits for its reply. Replies to other requests are kept for warpool_receive.
// `*reply` is set with WARPOOL_OK and WARPOOL_REFUSED. With WARPOOL_COMPILE_ERROR, its `message` has all of
// clang's output. It is NULL otherwise.
//
// Tensors of any size may go and come, and the reply looks the same however they travel: in shared memory
// (`shared_bytes`) unless the daemon refuses a segment, or else in chunks (`inline_bytes`), or else within
// the message. Shared inputs are copied once, or not at all from a warpool_buffer. Each shared output has a
// segment of its own until its reply is freed; a later output that fills at least half of it then reuses it.
//
// Segments count against the daemon's memory. It takes unused ones back within four quiet seconds, or sooner
// if it needs the room, with no call from your program; replies stay valid. If a call is refused as
// "too_large" or "overloaded", the client gives up any segments that it has, and tries once more without
// them.
warpool_status warpool_call(warpool_client *client, const warpool_request *request, warpool_reply **reply,
                            warpool_error *error);

// While `fd` is readable, a blocking call asks the daemon to cancel its job, and so is soon refused as
// "cancelled". Another thread or a signal handler can thus stop a call by writing to a pipe. The library
// neither reads nor closes it. -1, the default, is none.
void warpool_cancel_on(warpool_client *client, int fd);

// Memory to make inputs in, with any contents at first. Where it can be shared with the daemon, warpool_call
// sends a tensor that lies in it, at a multiple of 128 bytes, without a copy. Elsewhere it is ordinary
// memory, and it becomes so after a fork, or once a call is refused as "too_large" or "overloaded". Until
// then it keeps its segment. It may outlive its client. Returns NULL on failure.
warpool_buffer *warpool_buffer_new(warpool_client *client, size_t bytes, warpool_error *error);
void *warpool_buffer_data(const warpool_buffer *buffer);
void warpool_buffer_free(warpool_buffer *buffer);

// ---- Real tilings

enum { WARPOOL_MAX_TILING_BYTES = 256 << 20 };

// What a real build left: a log, a fault report, the binary struct, its words as text, or JSON of a plan or
// of the fields. It may have up to WARPOOL_MAX_TILING_BYTES.
typedef struct {
  const void *data;
  size_t bytes;
  const char *name;  // for messages, such as the file's; may be NULL
  int line;          // of the launch to take from a log, from 1; or 0 to find the job's own
} warpool_tiling;

// As warpool_call for a "check" request, whose `tiling` it takes from there. Only the fields travel. From a
// log, the result also has the launch's `line`, the number of `launches`, and whether it `fits_job`.
//
// If no one tiling is found, the result is WARPOOL_INVALID, and `*reply` may be set, with the whole
// `message`. If there are launches to choose from, it has `candidates`, each {line, strategy, op_name,
// launches, tiling}. Set `line` to pick one.
warpool_status warpool_check(warpool_client *client, const warpool_request *request,
                             const warpool_tiling *tiling, warpool_reply **reply, warpool_error *error);

// ---- Pipelined calls
//
// Their tensors travel within the messages, so each must be under 4 GiB.

// Never blocks: what the socket does not take now goes out during warpool_receive. Unless `id` is NULL, `*id`
// gets what warpool_reply_id will return. A request may be in flight several times at once.
warpool_status warpool_send(warpool_client *client, const warpool_request *request, uint32_t *id,
                            warpool_error *error);

// The two halves of warpool_send, so that a burst of requests takes one system call.
warpool_status warpool_enqueue(warpool_client *client, const warpool_request *request, uint32_t *id,
                               warpool_error *error);
void warpool_flush(warpool_client *client);

// Waits for the next reply, in the daemon's order, for `timeout_ms` at most: 0 only polls, and
// WARPOOL_FOREVER has no limit. `*reply` is set with WARPOOL_OK and WARPOOL_REFUSED, and NULL otherwise. With
// nothing in flight, the result is WARPOOL_INVALID.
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
// reply, which may outlive its client.
//
// A big tensor within a message reuses the memory of one that was freed. For that, a client keeps up to four
// buffers of at most 64 MiB each until it is closed.

uint32_t warpool_reply_id(const warpool_reply *reply);

// These three neither allocate nor copy. They return `fallback`, or NULL, where there is no such value.
int64_t warpool_reply_integer(const warpool_reply *reply, const char *path, int64_t fallback);
double warpool_reply_real(const warpool_reply *reply, const char *path, double fallback);
const char *warpool_reply_text(const warpool_reply *reply, const char *path, size_t *length);  // no final NUL

// WARPOOL_INVALID if there is no tensor with its data at `path`. The data lies where it was received, at any
// alignment: memcpy from it rather than casting it.
warpool_status warpool_reply_tensor(const warpool_reply *reply, const char *path, warpool_tensor *tensor,
                                    warpool_error *error);

// To keep one output and free the rest: takes the memory of a tensor from warpool_reply_tensor out of its
// reply. The data stays where it is until the buffer is freed. Do not ask the reply for that tensor again.
// Returns NULL for a small one, which lies in the reply itself.
warpool_buffer *warpool_reply_take(warpool_reply *reply, const warpool_tensor *tensor);

// The whole reply as JSON, without tensors' data. NaN and infinities are null, and an integer from 2^63 on is
// text. NULL if memory ran out.
const char *warpool_reply_json(warpool_reply *reply);

void warpool_reply_free(warpool_reply *reply);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
