#include "server/methods/chain.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "protocol/job_codec.h"

enum { CHAIN, OUTPUTS, KEY_COUNT };
static const char *const chain_keys[KEY_COUNT] = {"chain", "outputs"};
static const char *const job_keys[] = {"inputs"};
static const char *const output_fields[WP_MAX_OUTPUTS] = {"outputs[0]", "outputs[1]"};

_Static_assert(WP_MAX_CHAIN_JOBS *WP_MAX_OUTPUTS <= WP_MAX_PAYLOADS, "a reply must hold every result");

enum { JOB_STATE_BYTES = 12 << 10 };  // a plan, and its share of the chain's tables

bool wp_request_has_chain(const wp_request *request) {
  const msgpack_object *jobs = wp_map_find(request->params, chain_keys[CHAIN]);
  return jobs && jobs->type != MSGPACK_OBJECT_NIL;
}

bool wp_chain_blame(const wp_chain *chain, int job, wp_error *error) {
  if (!chain->layout) return false;
  const wp_error cause = *error;
  const char *name = chain->jobs[job].name;
  error->message[0] = 0;
  wp_error_append(error, "chain[%d]", job);
  if (name[0]) {
    msgpack_object label = {MSGPACK_OBJECT_STR, .via.str = {(uint32_t)strlen(name), name}};
    wp_error_append(error, " (%s)", wp_format_value(&label).text);
  }
  wp_error_append(error, ": %s", cause.message);
  wp_error_add_number(error, "job", job);
  return false;
}

// The three tables share one allocation.
static bool reserve(wp_chain *chain, int jobs, int shared, wp_error *error) {
  size_t tensors = (size_t)shared + (size_t)jobs * WP_MAX_OPERANDS;
  chain->jobs = malloc((size_t)jobs * (sizeof *chain->jobs + WP_MAX_OUTPUTS * sizeof(wp_operand *)) +
                       tensors * sizeof *chain->tensors);
  if (!chain->jobs) return wp_fail_for_memory(error);
  chain->tensors = (wp_chain_tensor *)(chain->jobs + jobs);
  chain->results = (wp_operand **)(chain->tensors + tensors);
  return true;
}

static wp_chain_tensor *add_tensor(wp_chain *chain, wp_role role) {
  wp_chain_tensor *tensor = &chain->tensors[chain->tensor_count++];
  *tensor = (wp_chain_tensor){.role = role, .operand.field = tensor->field};
  return tensor;
}

static bool add_input(wp_chain *chain, wp_connection *connection, const msgpack_object *value,
                      const char *field, wp_error *error) {
  wp_chain_tensor *tensor = add_tensor(chain, WP_GIVEN);
  if (!wp_operand_decode(&tensor->operand, connection, value, field, error)) return false;
  if (tensor->operand.wire.form == WP_TENSOR_RESIDENT) tensor->role = WP_RESIDENT;
  return true;
}

// A resident tensor is one variable, however many jobs name it. Returns the number of the last input.
static int merge_last_input(wp_chain *chain) {
  int last = chain->tensor_count - 1;
  wp_buffer *buffer = chain->tensors[last].operand.buffer;
  for (int i = 0; i < last && chain->tensors[last].role == WP_RESIDENT; i++) {
    if (chain->tensors[i].operand.buffer != buffer) continue;
    wp_buffer_release(buffer);
    chain->tensor_count--;
    return i;
  }
  return last;
}

// A reference is {input} for one of the request's tensors, or {job, output} for a job's output.
enum { JOB, OUTPUT, INPUT, REFERENCE_KEY_COUNT };
static const char *const reference_keys[REFERENCE_KEY_COUNT] = {"job", "output", "input"};

static bool is_reference(const msgpack_object *value) {
  for (int key = 0; key < REFERENCE_KEY_COUNT; key++) {
    if (wp_map_find(value, reference_keys[key])) return true;
  }
  return false;
}

static int find_number(const msgpack_object *value, int key, int count, const char *things, wp_error *error) {
  if (value->type == MSGPACK_OBJECT_POSITIVE_INTEGER && value->via.u64 < (uint64_t)count)
    return (int)value->via.u64;
  wp_error_set_refusal(error, value, reference_keys[key], "the number, from 0, of one of the %d %s", count,
                       things);
  return -1;
}

static int find_job(const wp_chain *chain, int job_count, const msgpack_object *value, wp_error *error) {
  if (value->type != MSGPACK_OBJECT_STR) return find_number(value, JOB, job_count, "earlier jobs", error);
  int found = -1;
  int matches = 0;
  for (int job = 0; job < job_count; job++) {
    if (!chain->jobs[job].name[0] || !wp_value_is(value, chain->jobs[job].name)) continue;
    found = job;
    matches++;
  }
  if (matches == 1) return found;
  wp_error_set_refusal(error, value, reference_keys[JOB],
                       "the name of exactly one earlier job, and %d have it", matches);
  return -1;
}

static int find_output(const wp_chain *chain, int job_count, const msgpack_object *const *values,
                       wp_error *error) {
  int job = find_job(chain, job_count, values[JOB], error);
  if (job < 0) return -1;
  const wp_job_operands *operands = &chain->jobs[job].operands;
  int count = operands->count - operands->input_count;
  int output = values[OUTPUT] ? find_number(values[OUTPUT], OUTPUT, count, "outputs of that job", error) : 0;
  return output < 0 ? -1 : operands->tensors[operands->input_count + output];
}

// The number of the tensor, or -1. Only the first `job_count` jobs can be named.
static int find_reference(const wp_chain *chain, int job_count, const msgpack_object *value,
                          const char *field, wp_error *error) {
  const msgpack_object *values[REFERENCE_KEY_COUNT];
  if (!wp_map_split(value, field, WP_NAMES(reference_keys), values, error)) return -1;
  const bool names_input = values[INPUT] && !values[JOB] && !values[OUTPUT];
  const bool names_output = values[JOB] && !values[INPUT];
  if (!names_input && !names_output) {
    wp_error_set_refusal(error, value, field, "either {job, output} or {input}");
    return -1;
  }
  int tensor = names_input
                   ? find_number(values[INPUT], INPUT, chain->shared_count, "inputs of the request", error)
                   : find_output(chain, job_count, values, error);
  if (tensor < 0) wp_error_qualify(error, field);
  return tensor;
}

// Returns the tensor's number, or -1.
static int decode_input(wp_chain *chain, wp_connection *connection, const msgpack_object *value, int input,
                        wp_error *error) {
  int job = chain->job_count - 1;
  const char *field = wp_input_fields[input];
  if (chain->layout && is_reference(value)) return find_reference(chain, job, value, field, error);
  if (!add_input(chain, connection, value, field, error)) return -1;
  if (chain->layout) {
    wp_chain_tensor *tensor = &chain->tensors[chain->tensor_count - 1];
    snprintf(tensor->field, sizeof tensor->field, "chain[%d].inputs[%d]", job, input);
    tensor->operand.field = tensor->field;
  }
  return merge_last_input(chain);
}

static void add_outputs(wp_chain *chain, wp_chain_job *job) {
  const wp_plan_summary *summary = wp_plan_summarize(job->plan);
  assert(summary->output_count <= WP_MAX_OUTPUTS);
  for (int i = 0; i < summary->output_count; i++) {
    job->operands.tensors[job->operands.count++] = chain->tensor_count;
    wp_chain_tensor *tensor = add_tensor(chain, WP_INTERMEDIATE);
    tensor->operand.wire.type = summary->outputs[i];
    if (chain->layout) {
      snprintf(tensor->field, sizeof tensor->field, "chain[%d].outputs[%d]", chain->job_count - 1, i);
    } else {
      tensor->operand.field = output_fields[i];
    }
  }
}

static bool add_job(wp_chain *chain, wp_connection *connection, const msgpack_object *map, wp_key_set keys,
                    wp_error *error) {
  wp_chain_job *job = &chain->jobs[chain->job_count++];
  *job = (wp_chain_job){.plan = NULL};
  wp_job stated;
  if (!wp_job_decode(map, &keys, &stated, error)) return false;
  memcpy(job->name, stated.name, sizeof job->name);
  const msgpack_object *inputs = keys.values[0];
  if (!wp_check_list(inputs, "inputs", WP_MAX_INPUTS, "tensors", error)) return false;
  int count = wp_list_length(inputs);
  assert(count <= WP_MAX_INPUTS);
  if (chain->layout && count == 0)
    return wp_fail(error, WP_INVALID_ARGUMENT, "inputs is missing; it must list tensors or references");
  wp_tensor_type types[WP_MAX_INPUTS];
  for (int i = 0; i < count; i++) {
    int tensor = decode_input(chain, connection, &inputs->via.array.ptr[i], i, error);
    if (tensor < 0) return false;
    job->operands.tensors[i] = tensor;
    types[i] = chain->tensors[tensor].operand.wire.type;
  }
  job->operands.input_count = job->operands.count = count;
  job->shared = wp_recent_plans_get(&connection->server->recent_plans, &stated, types, count, error);
  if (!job->shared) return false;
  job->plan = job->shared->plan;
  for (int i = 0; i < count; i++)
    wp_fill_suit(&chain->tensors[job->operands.tensors[i]].operand.fill, job->plan, i);
  add_outputs(chain, job);
  return true;
}

static void add_result(wp_chain *chain, int tensor) {
  chain->tensors[tensor].role = WP_RESULT;
  chain->results[chain->result_count++] = &chain->tensors[tensor].operand;
}

static void return_last_job(wp_chain *chain) {
  const wp_job_operands *last = &chain->jobs[chain->job_count - 1].operands;
  for (int i = last->input_count; i < last->count; i++) add_result(chain, last->tensors[i]);
}

static bool choose_results(wp_chain *chain, const msgpack_object *outputs, wp_error *error) {
  if (!wp_check_list(outputs, "outputs", WP_MAX_CHAIN_JOBS * WP_MAX_OUTPUTS, "references", error))
    return false;
  if (!outputs) return_last_job(chain);
  for (int i = 0; i < wp_list_length(outputs); i++) {
    char field[WP_FIELD_BYTES];
    snprintf(field, sizeof field, "outputs[%d]", i);
    int tensor = find_reference(chain, chain->job_count, &outputs->via.array.ptr[i], field, error);
    if (tensor < 0) return false;
    if (chain->tensors[tensor].role != WP_INTERMEDIATE) {
      return wp_fail(error, WP_INVALID_ARGUMENT, "%s is %s; it must be a job's output, and listed once",
                     field, chain->tensors[tensor].field);
    }
    add_result(chain, tensor);
  }
  return true;
}

static bool add_shared_inputs(wp_chain *chain, wp_connection *connection, const msgpack_object *inputs,
                              wp_error *error) {
  for (; chain->shared_count < wp_list_length(inputs); chain->shared_count++) {
    char field[WP_FIELD_BYTES];
    snprintf(field, sizeof field, "inputs[%d]", chain->shared_count);
    if (!add_input(chain, connection, &inputs->via.array.ptr[chain->shared_count], field, error))
      return false;
    wp_chain_tensor *tensor = &chain->tensors[chain->shared_count];
    tensor->operand.field = memcpy(tensor->field, field, sizeof field);
  }
  return true;
}

static bool lay_out(wp_chain *chain, wp_error *error) {
  wp_layout *layout = chain->layout;
  layout->job_count = chain->job_count;
  layout->tensor_count = chain->tensor_count;
  for (int i = 0; i < chain->job_count; i++)
    layout->jobs[i] = wp_layout_job_for(chain->jobs[i].plan, &chain->jobs[i].operands);
  for (int i = 0; i < chain->tensor_count; i++) {
    const wp_chain_tensor *tensor = &chain->tensors[i];
    layout->tensors[i] =
        (wp_layout_tensor){tensor->role, .extent.bytes = wp_tensor_bytes(&tensor->operand.wire.type)};
  }
  if (!wp_layout_place(layout, error)) return false;
  for (int i = 0; i < chain->shared_count; i++) {
    if (layout->tensors[i].first_job != WP_NOWHERE) continue;
    return wp_fail(error, WP_INVALID_ARGUMENT, "inputs[%d] is unused; some job must take it, as {input: %d}",
                   i, i);
  }
  return true;
}

static bool decode_list(wp_chain *chain, wp_connection *connection, const wp_request *request,
                        wp_key_set keys, wp_error *error) {
  const msgpack_object *values[KEY_COUNT];
  wp_key_set sets[] = {{WP_NAMES(chain_keys), values}, keys};
  if (!wp_map_split_among(request->params, "a request with a chain", sets, WP_COUNT(sets), error) ||
      !wp_check_list(values[CHAIN], "chain", WP_MAX_CHAIN_JOBS, "jobs", error) ||
      !wp_check_list(keys.values[0], "inputs", WP_MAX_CHAIN_INPUTS, "tensors", error)) {
    return false;
  }
  int count = wp_list_length(values[CHAIN]);
  if (count == 0) return wp_fail(error, WP_INVALID_ARGUMENT, "chain is empty; it must have a job");
  chain->layout = malloc(sizeof *chain->layout);
  if (!chain->layout) return wp_fail_for_memory(error);
  chain->state_bytes = (int64_t)sizeof *chain->layout + (int64_t)count * JOB_STATE_BYTES;
  if (!reserve(chain, count, wp_list_length(keys.values[0]), error) ||
      !add_shared_inputs(chain, connection, keys.values[0], error)) {
    return false;
  }
  for (int job = 0; job < count; job++) {
    const msgpack_object *inputs = NULL;
    wp_key_set own = {WP_NAMES(job_keys), &inputs};
    if (!add_job(chain, connection, &values[CHAIN]->via.array.ptr[job], own, error))
      return wp_chain_blame(chain, job, error);
  }
  return choose_results(chain, values[OUTPUTS], error) && lay_out(chain, error);
}

bool wp_chain_decode(wp_chain *chain, wp_connection *connection, const wp_request *request, wp_key_set keys,
                     wp_error *error) {
  return wp_request_has_chain(request) ? decode_list(chain, connection, request, keys, error)
                                       : wp_chain_decode_lone(chain, connection, request, keys, error);
}

bool wp_chain_decode_lone(wp_chain *chain, wp_connection *connection, const wp_request *request,
                          wp_key_set keys, wp_error *error) {
  if (!reserve(chain, 1, 0, error) || !add_job(chain, connection, request->params, keys, error)) return false;
  return_last_job(chain);
  return true;
}

void wp_chain_release(wp_chain *chain) {
  for (int i = 0; i < chain->tensor_count; i++) wp_buffer_release(chain->tensors[i].operand.buffer);
  for (int i = 0; i < chain->job_count; i++) wp_shared_plan_release(chain->jobs[i].shared);
  wp_buffer_release(chain->arena);
  free(chain->jobs);
  free(chain->layout);
}

bool wp_chain_bind(wp_chain *chain, wp_connection *connection, wp_error *error) {
  if (wp_chain_arena_bytes(chain) > 0) {
    wp_tensor_type type = wp_bytes_type(wp_chain_arena_bytes(chain));
    chain->arena = wp_buffer_acquire(&connection->account, &type, "the chain's arena", error);
    if (!chain->arena) return false;
  }
  for (int i = 0; i < chain->tensor_count; i++) {
    wp_location location = {.tensor = i};
    if (chain->layout &&
        !wp_layout_resolve(chain->layout, chain->layout->tensors[i].extent, &location, error))
      return false;
    assert(location.tensor != WP_NOWHERE || chain->arena);
    chain->tensors[i].data = location.tensor == WP_NOWHERE
                                 ? (char *)chain->arena->data + location.offset
                                 : chain->tensors[location.tensor].operand.buffer->data;
  }
  return true;
}

static void write_memory(const wp_chain *chain, wp_writer *out) {
  out->begin_map(out, "memory");
  out->begin_list(out, "tensors");
  for (int i = 0; i < chain->tensor_count; i++) {
    out->begin_map(out, NULL);
    out->text(out, "name", chain->tensors[i].field);
    wp_tensor_type_write(&chain->tensors[i].operand.wire.type, out);
    wp_layout_write_tensor(chain->layout, i, out);
    out->end(out);
  }
  out->end(out);
  wp_layout_write(chain->layout, out);
  out->end(out);
}

void wp_chain_write(const wp_chain *chain, const wp_work *work, wp_writer *out) {
  out->begin_list(out, "plans");
  for (int i = 0; i < chain->job_count; i++) {
    out->begin_map(out, NULL);
    wp_plan_write(chain->jobs[i].plan, out);
    if (work) wp_work_report(work, &chain->jobs[i], out);
    out->end(out);
  }
  out->end(out);
  write_memory(chain, out);
}

void wp_chain_write_lone(const wp_chain *chain, const wp_work *work) {
  const wp_chain_job *job = chain->jobs;
  wp_packer *replies = &work->connection->outbox.replies;
  if (job->name[0]) replies->writer.text(&replies->writer, "name", job->name);
  wp_shared_plan_pack(job->shared, "plan", replies);
  wp_work_report(work, job, &replies->writer);
}
