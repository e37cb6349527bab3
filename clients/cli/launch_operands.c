#include "clients/cli/launch_operands.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "clients/cli/inputs.h"
#include "clients/cli/options/flag.h"
#include "emulator/base/names.h"

typedef struct {
  wp_session *session;
  wp_launch_operands *operands;
  const warpool_parameter *parameter;
  wp_error *error;
} reading;

static bool add_argument(const reading *in, json_t *argument) {
  json_array_append_new(in->operands->arguments, argument);
  return true;
}

// `described` is null for a tensor that travels. Takes it.
static bool add_input(const reading *in, const char *form, json_t *described) {
  json_int_t position = (json_int_t)json_array_size(in->operands->inputs);
  json_array_append_new(in->operands->inputs, described);
  return add_argument(in, json_pack("{sI}", form, position));
}

static bool add_file(const reading *in, const char *form, const char *path) {
  wp_launch_operands *operands = in->operands;
  wp_tensor_file *file = &operands->files[operands->file_count];
  int row = in->parameter->dtype ? wp_name_find(WP_NAMES(wp_dtypes), in->parameter->dtype) : -1;
  wp_dtype dtype = row < 0 ? WP_UINT8 : (wp_dtype)row;
  if (!wp_session_use_file(in->session, path, WP_READ, "the input", in->error) ||
      !wp_tensor_file_read_any(path, dtype, file, in->error)) {
    return false;
  }
  operands->tensors[operands->file_count++] = wp_tensor_for_library(&file->tensor);
  return add_input(in, form, json_null());
}

static bool add_output(const reading *in, const char *path, const wp_tensor_type *type) {
  wp_launch_output *output = &in->operands->outputs[in->operands->output_count++];
  *output = (wp_launch_output){in->parameter->name, path ? strdup(path) : NULL, {*type}};
  if (path && !output->path) return wp_fail(in->error, WP_TOO_LARGE, "memory ran out");
  return !path || wp_session_use_file(in->session, path, WP_WRITTEN, "the output", in->error);
}

// Ends the text at its last colon, and returns what followed; NULL if it has none.
static char *cut_last(char *text) {
  char *colon = strrchr(text, ':');
  if (colon) *colon++ = '\0';
  return colon;
}

// As {dtype, shape}; NULL if either is missing or wrong.
static json_t *parse_type(const reading *in, const char *dtype, const char *shape, const char *usage,
                          wp_tensor_type *type) {
  json_t *map = dtype && shape ? json_pack("{ss so}", "dtype", dtype, "shape", wp_parse_shape(shape)) : NULL;
  if (!map) wp_error_set(in->error, WP_INVALID_ARGUMENT, "write it as %s", usage);
  if (map && wp_tensor_type_from_json(map, type, in->error) && wp_tensor_type_check(type, "shape", in->error))
    return map;
  json_decref(map);
  return NULL;
}

static bool read_out(const reading *in, char *text) {
  const char *shape = cut_last(text);
  const char *dtype = cut_last(text);
  wp_tensor_type type;
  json_t *map = parse_type(in, *text ? dtype : NULL, shape,
                           "out:FILE:DTYPE:SHAPE, such as out:y.npy:float32:4,28,28", &type);
  return map && add_argument(in, json_pack("{so}", "out", map)) && add_output(in, text, &type);
}

static bool read_inout(const reading *in, char *text) {
  const char *result = access(text, F_OK) == 0 ? NULL : cut_last(text);
  if (!*text || (result && !*result))
    return wp_fail(in->error, WP_INVALID_ARGUMENT, "write it as inout:FILE or inout:FILE:RESULT");
  const wp_tensor_file *file = &in->operands->files[in->operands->file_count];
  return add_file(in, "inout", text) && add_output(in, result, &file->tensor.type);
}

static bool read_random(const reading *in, char *text) {
  const char *shape = cut_last(text);
  wp_tensor_type type;
  json_t *map = parse_type(in, text, shape, "random:DTYPE:SHAPE, such as random:float32:4,28,28", &type);
  json_int_t seed = (json_int_t)json_array_size(in->operands->inputs);
  json_object_update_new(map, json_pack("{ss sI}", "fill", "random", "seed", seed));
  return map && add_input(in, "input", map);
}

static const struct {
  const char *prefix;
  bool (*read)(const reading *in, char *rest);
} forms[] = {{"out:", read_out}, {"inout:", read_inout}, {"random:", read_random}};

static bool read_memory(const reading *in, const char *word) {
  if (strcmp(word, "null") == 0) return add_argument(in, json_null());
  for (int i = 0; i < WP_COUNT(forms); i++) {
    size_t length = strlen(forms[i].prefix);
    if (strncmp(word, forms[i].prefix, length) != 0) continue;
    char *rest = strdup(word + length);
    bool ok = rest ? forms[i].read(in, rest) : wp_fail(in->error, WP_TOO_LARGE, "memory ran out");
    free(rest);
    return ok;
  }
  if (wp_is_number(word) && access(word, F_OK) != 0) {
    return wp_fail(in->error, WP_INVALID_ARGUMENT,
                   "the kernel takes memory there; give a file, out:, inout:, random: or null");
  }
  return add_file(in, "input", word);
}

// It travels as text, which the daemon converts once, to the parameter's own type.
static bool read_number(const reading *in, const char *word) {
  static const char *const truths[] = {"false", "true"};
  int truth = wp_name_find(WP_NAMES(truths), word);
  if (truth >= 0) return add_argument(in, json_boolean(truth));
  if (wp_is_number(word)) return add_argument(in, json_string(word));
  return wp_fail(in->error, WP_INVALID_ARGUMENT, "the kernel takes a number there, of type %s",
                 in->parameter->dtype);
}

static bool check_count(const warpool_kernel_info *kernel, size_t given, wp_error *error) {
  if (given == kernel->parameter_count) return true;
  wp_error_set(error, WP_INVALID_ARGUMENT, "%.100s takes %zu argument%s, not %zu", kernel->entry,
               kernel->parameter_count, kernel->parameter_count == 1 ? "" : "s", given);
  for (size_t i = 0; i < kernel->parameter_count; i++)
    wp_error_append(error, "%s %s", i ? "," : ":", kernel->parameters[i].name);
  return false;
}

bool wp_launch_operands_read(wp_session *session, const warpool_kernel_info *kernel,
                             wp_launch_operands *operands, wp_error *error) {
  operands->arguments = json_array();
  operands->inputs = json_array();
  if (!check_count(kernel, json_array_size(session->files) - 1, error)) return false;
  for (size_t i = 0; i < kernel->parameter_count; i++) {
    const char *word = wp_session_file(session, i + 1);
    const warpool_parameter *parameter = &kernel->parameters[i];
    wp_error cause;
    reading in = {session, operands, parameter, &cause};
    const bool takes_number = parameter->dtype && !parameter->is_pointer;
    const bool is_read = takes_number ? read_number(&in, word) : read_memory(&in, word);
    if (!is_read)
      return wp_fail(error, cause.code, "argument %.64s is \"%.100s\": %s", parameter->name, word,
                     cause.message);
  }
  return true;
}

void wp_launch_operands_close(wp_launch_operands *operands) {
  json_decref(operands->arguments);
  json_decref(operands->inputs);
  for (size_t i = 0; i < operands->file_count; i++) wp_tensor_file_close(&operands->files[i]);
  for (size_t i = 0; i < operands->output_count; i++) free(operands->outputs[i].path);
}
