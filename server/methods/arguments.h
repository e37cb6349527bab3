// A launch's arguments, checked against its kernel's parameters.
#pragma once

#include "emulator/emulator.h"
#include "server/methods/operands.h"

enum { WP_ARGUMENT_NAME_BYTES = 80 };

// Memory that a kernel can reach.
typedef struct {
  const wp_operand *input;  // that it is, or that it starts as a copy of; or NULL
  wp_operand result;        // if the kernel may write it
  char name[WP_ARGUMENT_NAME_BYTES];
} wp_argument_tensor;

// Starts zeroed.
typedef struct {
  int input_count, tensor_count, result_count;
  wp_operand inputs[WP_MAX_LAUNCH_TENSORS];
  char input_fields[WP_MAX_LAUNCH_TENSORS][16];
  wp_argument_tensor tensors[WP_MAX_LAUNCH_TENSORS];
  wp_simt_tensor described[WP_MAX_LAUNCH_TENSORS];  // the same, for the emulator
  wp_operand *results[WP_MAX_LAUNCH_TENSORS];
  // Each list of tensors, as a count and then pointers; and the padding that a tensor needs.
  uint64_t lists[WP_MAX_LAUNCH_TENSORS + WP_TENSOR_PADDING / sizeof(uint64_t)];
} wp_arguments;

// Sets the request's arguments and tensors. It needs releasing whatever happens.
bool wp_arguments_decode(wp_arguments *self, wp_connection *connection, const msgpack_object *inputs,
                         const msgpack_object *arguments, wp_simt_request *request, wp_error *error);

// Gives the request's tensors their data, once the inputs and results have buffers.
void wp_arguments_bind(wp_arguments *self);

void wp_arguments_release(wp_arguments *self);
