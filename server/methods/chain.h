// A request's jobs, with their plans, and the tensors that link them. A lone job is a chain of one.
#pragma once

#include "protocol/rpc.h"
#include "server/methods/operands.h"

enum { WP_FIELD_BYTES = 40 };

typedef struct {
  wp_operand operand;  // of a job's output, only the field, the type, the segment and the buffer count
  wp_role role;
  void *data;  // once it is bound
  char field[WP_FIELD_BYTES];
} wp_chain_tensor;

typedef struct {
  wp_shared_plan *shared;
  const wp_plan *plan;  // that it holds
  wp_job_operands operands;
  char name[WP_LABEL_BYTES];
} wp_chain_job;

typedef struct {
  int job_count, tensor_count, result_count;
  int shared_count;  // the first tensors are the request's own `inputs`
  wp_chain_job *jobs;
  wp_chain_tensor *tensors;
  wp_operand **results;  // the tensors that go back, in order
  wp_layout *layout;     // NULL for a lone job, which has no intermediates to place
  wp_buffer *arena;
  int64_t state_bytes;
} wp_chain;

bool wp_request_has_chain(const wp_request *request);

// Checks and plans every job. `keys` are the method's own, and the first is `inputs`. `chain` starts zeroed,
// and needs releasing whatever happens.
bool wp_chain_decode(wp_chain *chain, wp_connection *connection, const wp_request *request, wp_key_set keys,
                     wp_error *error);

// The same, for a method that takes no `chain`.
bool wp_chain_decode_lone(wp_chain *chain, wp_connection *connection, const wp_request *request,
                          wp_key_set keys, wp_error *error);

void wp_chain_release(wp_chain *chain);

// Gives the intermediates their memory, and sets the `data` of every tensor. The inputs and results must have
// their buffers.
bool wp_chain_bind(wp_chain *chain, wp_connection *connection, wp_error *error);

// Makes an error name the job that it is about, unless that is a lone one. Returns false.
bool wp_chain_blame(const wp_chain *chain, int job, wp_error *error);

// Adds `plans` and `memory` to the map that is open. `work`, unless NULL, has a step about each job, whose
// findings go with its plan.
void wp_chain_write(const wp_chain *chain, const wp_work *work, wp_writer *out);

// Adds a lone job's `name` and `plan`, and the findings of the work's step about it, to the work's reply.
void wp_chain_write_lone(const wp_chain *chain, const wp_work *work);

static inline int64_t wp_chain_arena_bytes(const wp_chain *chain) {
  return chain->layout ? chain->layout->arena.bytes : 0;
}

static inline bool wp_chain_is_input(const wp_chain_tensor *tensor) {
  return tensor->role == WP_GIVEN || tensor->role == WP_RESIDENT;
}
