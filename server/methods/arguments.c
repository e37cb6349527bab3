#include "server/methods/arguments.h"

#include <stdio.h>

#include "server/methods/number_argument.h"

enum { INPUT, INOUT, OUT, KEY_COUNT };
static const char *const keys[KEY_COUNT] = {"input", "inout", "out"};
static const wp_tensor_use uses[KEY_COUNT] = {WP_USE_READ, WP_USE_IN_OUT, WP_USE_OUT};

enum { NOT_LISTED = -1 };  // the place of a tensor that is an argument by itself

// The argument that is being decoded.
typedef struct {
  wp_arguments *all;
  const wp_bytecode *code;
  int parameter;
  const char *name;
} slot;

static wp_number_kind kind_of(wp_dtype dtype) {
  if (dtype == WP_FLOAT32) return WP_NUMBER_FLOAT;
  if (dtype == WP_FLOAT16) return WP_NUMBER_HALF;
  if (dtype == WP_BFLOAT16) return WP_NUMBER_BFLOAT16;
  return wp_dtypes[dtype].float_bytes || wp_dtypes[dtype].bytes == 1 ? WP_NUMBER_OPAQUE : WP_NUMBER_SIGNED;
}

// Kernels do read floats as bits and bytes as words. One kind of float for another, or one width of integer
// for another, is a slip that would silently give garbage.
static bool check_dtype(const slot *self, const char *name, wp_dtype dtype, wp_error *error) {
  const wp_bytecode_parameter *parameter = &self->code->parameters[self->parameter];
  const wp_number_kind given = kind_of(dtype);
  const wp_number_kind wanted =
      parameter->number == WP_NUMBER_UNSIGNED ? WP_NUMBER_SIGNED : parameter->number;
  const bool as_bytes = given == WP_NUMBER_OPAQUE || parameter->bytes < 2;
  const bool as_bits = (given == WP_NUMBER_SIGNED) != (wanted == WP_NUMBER_SIGNED);
  const bool is_same = given == wanted && wp_dtypes[dtype].bytes == parameter->bytes;
  if (as_bytes || as_bits || is_same) return true;
  return wp_fail(error, WP_INVALID_ARGUMENT,
                 "argument %s is a tensor of %s, but the kernel takes a pointer to %s; convert one of them",
                 name, wp_dtypes[dtype].name, wp_parameter_type(parameter));
}

// Returns its number, or -1.
static int add_tensor(const slot *self, int place_in_list, wp_error *error) {
  wp_arguments *all = self->all;
  if (all->tensor_count == WP_MAX_LAUNCH_TENSORS) {
    wp_error_set(error, WP_TOO_LARGE, "the arguments have over %d tensors and lists, which is the limit",
                 WP_MAX_LAUNCH_TENSORS);
    return -1;
  }
  char *name = all->tensors[all->tensor_count].name;
  if (place_in_list == NOT_LISTED) {
    snprintf(name, WP_ARGUMENT_NAME_BYTES, "%.64s", self->name);
  } else {
    snprintf(name, WP_ARGUMENT_NAME_BYTES, "%.64s[%d]", self->name, place_in_list);
  }
  all->described[all->tensor_count] = (wp_simt_tensor){name, self->parameter};
  return all->tensor_count++;
}

static bool find_type(wp_arguments *all, wp_argument_tensor *tensor, int key, const msgpack_object *value,
                      wp_tensor_type *type, wp_error *error) {
  if (key == OUT) return wp_tensor_type_decode(value, tensor->name, type, error);
  int64_t input = 0;
  if (!wp_value_integer(value, keys[key], &input, error)) return false;
  if (input < 0 || input >= all->input_count) {
    return wp_fail(error, WP_INVALID_ARGUMENT,
                   "argument %s is input %ld; it must number one of the %d inputs, from 0", tensor->name,
                   input, all->input_count);
  }
  tensor->input = &all->inputs[input];
  *type = tensor->input->wire.type;
  return true;
}

static bool decode_tensor(const slot *self, const msgpack_object *value, int place_in_list, uint64_t *pointer,
                          wp_error *error) {
  wp_arguments *all = self->all;
  const int number = add_tensor(self, place_in_list, error);
  if (number < 0) return false;
  wp_argument_tensor *tensor = &all->tensors[number];
  if (value->type != MSGPACK_OBJECT_MAP || value->via.map.size != 1) {
    return wp_fail(error, WP_INVALID_ARGUMENT,
                   "argument %s is %s, but the kernel takes a pointer; give a tensor (input, inout or out), "
                   "or nil for null",
                   tensor->name, wp_format_value(value).text);
  }
  const msgpack_object *values[KEY_COUNT];
  if (!wp_map_split(value, tensor->name, WP_NAMES(keys), values, error)) return false;
  int key = INPUT;
  while (key < OUT && !values[key]) key++;
  wp_tensor_type type;
  if (!find_type(all, tensor, key, values[key], &type, error)) return false;
  if (place_in_list == NOT_LISTED && !check_dtype(self, tensor->name, type.dtype, error)) return false;
  wp_simt_tensor *described = &all->described[number];
  described->use = uses[key];
  described->element_bytes = wp_dtypes[type.dtype].bytes;
  described->bytes = wp_tensor_bytes(&type);
  if (key != INPUT) {
    tensor->result = (wp_operand){tensor->name, .wire.type = type};
    all->results[all->result_count++] = &tensor->result;
  }
  *pointer = wp_simt_tensor_pointer(number);
  return true;
}

// A list and its members are consecutive tensors, so each has a word of `lists` under its own number.
static bool decode_list(const slot *self, const msgpack_object_array *members, uint64_t *pointer,
                        wp_error *error) {
  wp_arguments *all = self->all;
  const int number = add_tensor(self, NOT_LISTED, error);
  if (number < 0) return false;
  uint64_t *words = all->lists + number;
  words[0] = members->size;
  for (uint32_t i = 0; i < members->size; i++) {
    if (!decode_tensor(self, &members->ptr[i], (int)i, &words[1 + i], error)) return false;
  }
  wp_simt_tensor *described = &all->described[number];
  described->element_bytes = sizeof *words;
  described->bytes = (int64_t)((1 + members->size) * sizeof *words);
  described->data = words;
  *pointer = wp_simt_tensor_pointer(number);
  return true;
}

static bool decode_argument(const slot *self, const msgpack_object *value, uint64_t *bits, wp_error *error) {
  const wp_bytecode_parameter *parameter = &self->code->parameters[self->parameter];
  *bits = 0;
  if (!parameter->is_pointer) return wp_number_argument(value, self->name, parameter, bits, error);
  if (value->type == MSGPACK_OBJECT_NIL) return true;
  if (value->type == MSGPACK_OBJECT_ARRAY) return decode_list(self, &value->via.array, bits, error);
  return decode_tensor(self, value, NOT_LISTED, bits, error);
}

static bool decode_inputs(wp_arguments *self, wp_connection *connection, const msgpack_object *inputs,
                          wp_error *error) {
  if (!wp_check_list(inputs, "inputs", WP_MAX_LAUNCH_TENSORS, "tensors", error)) return false;
  while (self->input_count < wp_list_length(inputs)) {
    int i = self->input_count++;
    snprintf(self->input_fields[i], sizeof self->input_fields[i], "inputs[%d]", (uint8_t)i);
    if (!wp_operand_decode(&self->inputs[i], connection, &inputs->via.array.ptr[i], self->input_fields[i],
                           error))
      return false;
  }
  return true;
}

static bool check_count(const wp_bytecode *code, uint32_t given, wp_error *error) {
  const uint32_t wanted = code->header->parameter_count;
  if (given == wanted) return true;
  wp_error_set(error, WP_INVALID_ARGUMENT, "the launch has %u arguments, but %.100s takes %u", given,
               wp_bytecode_text(code, code->header->name), wanted);
  for (uint32_t i = 0; i < wanted; i++)
    wp_error_append(error, "%s %.64s", i ? "," : ":", wp_bytecode_text(code, code->parameters[i].name));
  return false;
}

bool wp_arguments_decode(wp_arguments *self, wp_connection *connection, const msgpack_object *inputs,
                         const msgpack_object *arguments, wp_simt_request *request, wp_error *error) {
  const wp_bytecode *code = &request->code;
  if (!decode_inputs(self, connection, inputs, error) ||
      !wp_check_list(arguments, "arguments", WP_MAX_PARAMETERS, "arguments", error) ||
      !check_count(code, (uint32_t)wp_list_length(arguments), error)) {
    return false;
  }
  for (int i = 0; i < wp_list_length(arguments); i++) {
    const slot each = {self, code, i, wp_bytecode_text(code, code->parameters[i].name)};
    if (!decode_argument(&each, &arguments->via.array.ptr[i], &request->arguments[i], error)) return false;
  }
  request->tensors = self->described;
  request->tensor_count = self->tensor_count;
  return true;
}

void wp_arguments_bind(wp_arguments *self) {
  for (int i = 0; i < self->tensor_count; i++) {
    const wp_argument_tensor *tensor = &self->tensors[i];
    const wp_operand *holder = self->described[i].use == WP_USE_READ ? tensor->input : &tensor->result;
    if (holder) self->described[i].data = holder->buffer->data;
  }
}

void wp_arguments_release(wp_arguments *self) {
  for (int i = 0; i < self->input_count; i++) wp_buffer_release(self->inputs[i].buffer);
  for (int i = 0; i < self->result_count; i++) wp_buffer_release(self->results[i]->buffer);
}
