// The wire: any stream is read, decoded, planned and profiled or else refused, however it is cut into pieces.
#include <string.h>

#include "emulator/emulator.h"
#include "protocol/job_codec.h"
#include "protocol/reader.h"
#include "protocol/rpc.h"
#include "protocol/tensor_codec.h"
#include "tests/fuzz/target.h"

// Big profiles, and streams of a thousand empty messages, would leave no time for the parsers.
enum { MAX_PROFILED_WORK = 20000, MAX_ANSWERS = 3 };

static const wp_limits limits = {.envelope_bytes = 1 << 16, .items = 1 << 12, .payload_bytes = 1 << 20};

static void profile(const wp_plan *plan, wp_writer *out) {
  wp_task *task = wp_profile_start(plan, (wp_profile_options){.timeline = true});
  assert(task);
  wp_error error;
  wp_task_state state = WP_TASK_RUNNING;
  while (state == WP_TASK_RUNNING) state = task->advance(task, (wp_slice){1, INT64_MAX}, &error);
  if (state == WP_TASK_DONE) task->report(task, out);
  task->destroy(task);
}

static bool plan_request(const wp_request *request, wp_writer *out, wp_error *error) {
  static const char *const names[] = {"inputs"};
  const msgpack_object *inputs = NULL;
  wp_job job = {0};
  if (!wp_job_decode(request->params, &(wp_key_set){WP_NAMES(names), &inputs}, &job, error)) return false;

  wp_tensor_type types[WP_MAX_INPUTS];
  int count = 0;
  uint32_t given = inputs && inputs->type == MSGPACK_OBJECT_ARRAY ? inputs->via.array.size : 0;
  for (uint32_t i = 0; i < given && count < WP_MAX_INPUTS; i++) {
    wp_wire_tensor tensor;
    if (!wp_tensor_decode(&inputs->via.array.ptr[i], "input", &tensor, error)) return false;
    if (tensor.has_type) types[count++] = tensor.type;
  }

  wp_plan *plan = wp_plan_create(&job, types, count, error);
  if (!plan) return false;
  out->begin_map(out, NULL);
  wp_plan_write(plan, out);
  if (wp_plan_summarize(plan)->work <= MAX_PROFILED_WORK) profile(plan, out);
  out->end(out);
  wp_plan_destroy(plan);
  return true;
}

static void answer(const msgpack_object *message) {
  wp_packer reply;
  wp_packer_init(&reply);
  wp_request request;
  wp_error error = {.code = WP_OK};
  if (!wp_request_decode(message, &request, &error) || !plan_request(&request, &reply.writer, &error)) {
    assert(error.code != WP_OK && error.message[0]);
    wp_reply_error(&reply, request.msgid, &error);
  }
  msgpack_unpacked unpacked;
  msgpack_unpacked_init(&unpacked);
  msgpack_unpack_return outcome = msgpack_unpack_next(&unpacked, reply.buffer, reply.used, NULL);
  assert(!reply.failed && outcome == MSGPACK_UNPACK_SUCCESS);
  msgpack_unpacked_destroy(&unpacked);
  wp_packer_destroy(&reply);
}

static size_t least(size_t a, size_t b) { return a < b ? a : b; }

// Returns the number of whole messages.
static int read_stream(const uint8_t *data, size_t size, size_t piece, bool answering) {
  wp_reader reader;
  wp_reader_init(&reader, limits, NULL);
  int messages = 0;
  for (size_t fed = 0;;) {
    msgpack_object message;
    wp_error error;
    wp_read_state state = wp_reader_next(&reader, &message, &error);
    if (state == WP_READ_MESSAGE) {
      messages++;
      if (answering && messages <= MAX_ANSWERS) answer(&message);
      continue;
    }
    if (state != WP_READ_MORE || fed == size) break;
    if (!answering && fed > size / 2) wp_reader_skip_payloads(&reader);
    struct iovec space = wp_reader_space(&reader);
    size_t bytes = least(least(piece, size - fed), space.iov_len);
    assert(bytes > 0);
    memcpy(space.iov_base, data + fed, bytes);
    wp_reader_commit(&reader, bytes);
    fed += bytes;
  }
  wp_request_peek_msgid(wp_reader_pending(&reader));
  wp_reader_destroy(&reader);
  return messages;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  int whole = read_stream(data, size, size, true);
  int in_pieces = read_stream(data, size, 1 + size % 7 + size / 64, false);
  assert(whole == in_pieces);
  return 0;
}
