#include "clients/c/request.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "clients/c/failure.h"
#include "clients/c/json.h"
#include "clients/c/kernel.h"
#include "protocol/rpc.h"
#include "protocol/scanner.h"
#include "protocol/tensor_codec.h"

_Static_assert((int)WARPOOL_MAX_RANK == (int)WP_MAX_RANK, "the public header repeats this limit");

static void pack_tensors(const warpool_request *request, wp_packer *packer) {
  wp_writer *out = &packer->writer;
  const wp_wire_tensor *tensors = request->tensors;
  if (wp_request_is(request, "put")) {
    wp_tensor_type_write(&tensors->type, out);
    if (tensors->form == WP_TENSOR_INLINE) {
      wp_pack_bin(packer, "data", tensors->data, (size_t)wp_tensor_bytes(&tensors->type), NULL);
    } else if (tensors->form == WP_TENSOR_SHARED) {
      out->integer(out, "segment", tensors->id);
      out->integer(out, "offset", tensors->offset);
    }
    return;
  }
  out->begin_list(out, "inputs");
  const json_t *places = json_object_get(request->params, "inputs");
  for (size_t i = 0; i < (places ? json_array_size(places) : request->tensor_count); i++) {
    json_t *described = json_array_get(places, i);
    if (described && !json_is_null(described)) {
      wp_pack_json(packer, NULL, described);
    } else {
      wp_tensor_pack(packer, NULL, tensors++);
    }
  }
  out->end(out);
}

static bool is_word(const json_t *value, const char *word) {
  return json_is_string(value) && strcasecmp(json_string_value(value), word) == 0;
}

static const json_t *chain_of(const json_t *params) {
  const json_t *chain = json_object_get(params, "chain");
  return json_array_size(chain) > 0 ? chain : NULL;
}

// The jobs of a `compare` are numbered variant by variant.
static size_t jobs_per_variant(const json_t *params) {
  return json_array_size(json_array_get(json_object_get(params, "variants"), 0));
}

size_t wp_params_job_count(const json_t *params) {
  size_t compared = jobs_per_variant(params) * json_array_size(json_object_get(params, "variants"));
  if (compared > 0) return compared;
  return chain_of(params) ? json_array_size(chain_of(params)) : 1;
}

json_t *wp_params_job(json_t *params, size_t job) {
  size_t each = jobs_per_variant(params);
  if (each > 0)
    return json_array_get(json_array_get(json_object_get(params, "variants"), job / each), job % each);
  return chain_of(params) ? json_array_get(chain_of(params), job) : params;
}

const warpool_kernel *warpool_request_kernel(const warpool_request *request, size_t job) {
  return request->kernels && job < wp_params_job_count(request->params) ? request->kernels[job] : NULL;
}

// A profile counts what a checked run would.
static warpool_bytes bytecode_for(const warpool_request *request, const warpool_kernel *kernel) {
  bool checked = wp_request_is(request, "profile") || wp_request_is(request, "compare") ||
                 is_word(json_object_get(request->params, "mode"), "checked");
  return checked ? kernel->info.checked : kernel->info.fast;
}

// Without payloads, a message serves only to be held against the wire's limits.
typedef enum { WITH_PAYLOADS, WITHOUT_PAYLOADS } packing;

static void pack_kernel(const warpool_request *request, const warpool_kernel *kernel, packing how,
                        wp_packer *packer) {
  warpool_bytes code = bytecode_for(request, kernel);
  if (how == WITHOUT_PAYLOADS && code.bytes >= WP_PAYLOAD_BYTES) code.bytes = 0;
  wp_pack_bin(packer, wp_request_is(request, "launch") ? "kernel" : "source", code.data, code.bytes, NULL);
}

static void pack_jobs(const warpool_request *request, const char *list, size_t first, size_t count,
                      packing how, wp_packer *packer) {
  wp_writer *out = &packer->writer;
  out->begin_list(out, list);
  for (size_t i = first; i < first + count; i++) {
    json_t *job = wp_params_job(request->params, i);
    if (!request->kernels[i]) {
      wp_pack_json(packer, NULL, job);
      continue;
    }
    out->begin_map(out, NULL);
    const char *key;
    json_t *value;
    json_object_foreach(job, key, value) {
      if (strcmp(key, "source") != 0) wp_pack_json(packer, key, value);
    }
    pack_kernel(request, request->kernels[i], how, packer);
    out->end(out);
  }
  out->end(out);
}

static void pack_kernels(const warpool_request *request, packing how, wp_packer *packer) {
  wp_writer *out = &packer->writer;
  size_t count = wp_params_job_count(request->params);
  size_t each = jobs_per_variant(request->params);
  if (each > 0) {
    out->begin_list(out, "variants");
    for (size_t first = 0; first < count; first += each) pack_jobs(request, NULL, first, each, how, packer);
    out->end(out);
  } else if (chain_of(request->params)) {
    pack_jobs(request, "chain", 0, count, how, packer);
  } else {
    pack_kernel(request, request->kernels[0], how, packer);
  }
}

// Whether the request's tensors or kernels take the place of this parameter.
static bool is_replaced(const warpool_request *request, const char *key) {
  if (request->tensor_count > 0 && strcmp(key, "inputs") == 0) return true;
  if (!request->kernels || wp_request_is(request, "launch")) return false;
  if (jobs_per_variant(request->params) > 0) return strcmp(key, "variants") == 0;
  return strcmp(key, chain_of(request->params) ? "chain" : "source") == 0;
}

static void pack_message(const warpool_request *request, uint32_t msgid, packing how, wp_packer *packer) {
  wp_request_begin(packer, msgid, request->method);
  const char *key;
  json_t *value;
  json_object_foreach(request->params, key, value) {
    if (!is_replaced(request, key)) wp_pack_json(packer, key, value);
  }
  if (request->tensor_count > 0) pack_tensors(request, packer);
  if (request->kernels) pack_kernels(request, how, packer);
  if (request->chunk.iov_len)
    wp_pack_bin(packer, "data", request->chunk.iov_base, request->chunk.iov_len, NULL);
  wp_request_end(packer);
}

void wp_client_request_pack(const warpool_request *request, uint32_t msgid, wp_packer *packer) {
  if (request->encoded) {
    wp_request_repeat(packer, msgid, request->encoded, request->encoded_bytes);
  } else {
    pack_message(request, msgid, WITH_PAYLOADS, packer);
  }
}

bool wp_client_request_fits(const warpool_request *request, wp_error *error) {
  for (size_t i = 0; i < request->tensor_count; i++) {
    const wp_wire_tensor *tensor = &request->tensors[i];
    if (tensor->form == WP_TENSOR_INLINE && !wp_tensor_fits_inline(&tensor->type, "a tensor", error))
      return false;
  }
  return true;
}

static bool convert_tensor(const warpool_tensor *tensor, const char *field, wp_wire_tensor *wire,
                           wp_error *error) {
  int dtype = wp_name_choose(WP_NAMES(wp_dtypes), "dtype", tensor->dtype ? tensor->dtype : "", error);
  if (dtype < 0) return false;
  if (tensor->rank < 0 || tensor->rank > WP_MAX_RANK) {
    return wp_fail(error, WP_INVALID_ARGUMENT, "%s has rank %d; it must be 0 to %d", field, tensor->rank,
                   WP_MAX_RANK);
  }
  *wire = (wp_wire_tensor){
      .form = WP_TENSOR_INLINE, .type = {(wp_dtype)dtype, {tensor->rank}}, .data = tensor->data};
  memcpy(wire->type.shape.dims, tensor->shape, sizeof tensor->shape);
  if (!wp_tensor_type_check(&wire->type, field, error)) return false;
  size_t held = tensor->data ? tensor->bytes : 0;
  if (held == (size_t)wp_tensor_bytes(&wire->type)) return true;
  return wp_fail(error, WP_INVALID_ARGUMENT, "%s has %zu bytes of data; %s %s takes %" PRId64, field, held,
                 wp_dtypes[dtype].name, wp_format_shape(&wire->type.shape).text,
                 wp_tensor_bytes(&wire->type));
}

static bool set_tensors(warpool_request *request, const warpool_tensor *tensors, size_t count,
                        wp_error *error) {
  size_t most = wp_request_is(request, "put") ? 1 : WP_MAX_PAYLOADS;
  if (count > most) {
    return wp_fail(error, WP_INVALID_ARGUMENT, "tensor_count is %zu; it must be at most %zu", count, most);
  }
  request->tensor_count = count;
  for (size_t i = 0; i < count; i++) {
    char field[32];
    snprintf(field, sizeof field, "tensors[%zu]", i);
    if (!convert_tensor(&tensors[i], field, &request->tensors[i], error)) return false;
    request->input_bytes += wp_tensor_bytes(&request->tensors[i].type);
  }
  return true;
}

static json_t *load_constants(const char *path, wp_error *error) {
  json_error_t problem;
  json_t *map = json_load_file(path, JSON_REJECT_DUPLICATES, &problem);
  if (json_is_object(map)) return map;
  wp_error_set(error, WP_INVALID_ARGUMENT,
               "constants is \"%.200s\", which must be a file of one JSON object: %s", path,
               map ? "this is a list" : problem.text);
  json_decref(map);
  return NULL;
}

// `value` is a job, or lists of them. `loaded` has the files so far, since a pipe can be read only once.
// NOLINTNEXTLINE(misc-no-recursion): as deep as Jansson parses
static bool read_constants_in(json_t *value, json_t **loaded, wp_error *error) {
  for (size_t i = 0; i < json_array_size(value); i++) {
    if (!read_constants_in(json_array_get(value, i), loaded, error)) return false;
  }
  const char *path = json_string_value(json_object_get(value, "constants"));
  if (!path) return true;
  if (!*loaded) *loaded = json_object();
  if (!json_object_get(*loaded, path)) {
    json_t *map = load_constants(path, error);
    if (!map) return false;
    json_object_set_new(*loaded, path, map);
  }
  return json_object_set(value, "constants", json_object_get(*loaded, path)) == 0 ||
         wp_fail(error, WP_TOO_LARGE, "memory ran out while reading the constants");
}

// The daemon reads no files, so each name in `constants` is replaced by the map that its file holds.
static bool read_constants(json_t *params, wp_error *error) {
  json_t *loaded = NULL;
  const bool ok = read_constants_in(params, &loaded, error) &&
                  read_constants_in(json_object_get(params, "chain"), &loaded, error) &&
                  read_constants_in(json_object_get(params, "jobs"), &loaded, error) &&
                  read_constants_in(json_object_get(params, "variants"), &loaded, error);
  json_decref(loaded);
  return ok;
}

static bool set_params(warpool_request *request, const char *params, wp_error *error) {
  json_error_t problem;
  errno = 0;
  request->params = json_loads(params ? params : "{}", JSON_REJECT_DUPLICATES, &problem);
  if (json_is_object(request->params)) return read_constants(request->params, error);
  if (errno == ENOMEM) return wp_fail(error, WP_TOO_LARGE, "memory ran out while reading the params");
  return wp_fail(error, WP_INVALID_ARGUMENT, "params must be a JSON object: %s",
                 request->params ? "this is a list" : problem.text);
}

static bool check_places(const warpool_request *request, wp_error *error) {
  const json_t *places = json_object_get(request->params, "inputs");
  if (!places || request->tensor_count == 0) return true;
  size_t nulls = 0;
  for (size_t i = 0; i < json_array_size(places); i++) {
    if (json_is_null(json_array_get(places, i))) nulls++;
  }
  if (nulls == request->tensor_count) return true;
  return wp_fail(error, WP_INVALID_ARGUMENT, "inputs has %zu nulls; it needs one for each of the %zu tensors",
                 nulls, request->tensor_count);
}

static bool names_source_file(const warpool_request *request) {
  if (jobs_per_variant(request->params) > 0) return false;
  if (!wp_request_is(request, "run") && !wp_request_is(request, "plan") && !wp_request_is(request, "profile"))
    return false;
  for (size_t i = 0; i < wp_params_job_count(request->params); i++) {
    if (json_is_string(json_object_get(wp_params_job(request->params, i), "source"))) return true;
  }
  return false;
}

static bool set_kernel(warpool_request *request, const warpool_kernel *kernel, wp_error *error) {
  request->needs_compiling = !kernel && names_source_file(request);
  if (!kernel) return true;
  if (json_object_get(request->params, "kernel"))
    return wp_fail(error, WP_INVALID_ARGUMENT,
                   "the kernel is given twice: compiled, and under the key kernel");
  if (chain_of(request->params))
    return wp_fail(error, WP_INVALID_ARGUMENT,
                   "a chain takes no compiled kernel; name each job's file in source");
  if (jobs_per_variant(request->params) > 0)
    return wp_fail(error, WP_INVALID_ARGUMENT, "a request with variants takes no compiled kernel");
  request->kernels = (warpool_kernel **)malloc(sizeof(warpool_kernel *));
  if (!request->kernels) return wp_fail(error, WP_TOO_LARGE, "memory ran out");
  request->kernels[0] = wp_kernel_retain(kernel);
  return true;
}

static bool returns_data(const warpool_request *request) {
  const json_t *params = request->params;
  if (json_object_get(params, "into")) return false;
  if (wp_request_is(request, "get"))
    return !json_object_get(params, "offset") && !json_object_get(params, "length");
  const json_t *form = json_object_get(params, "return");
  return (wp_request_is(request, "run") || wp_request_is(request, "launch")) &&
         (!form || is_word(form, "tensors"));
}

static void keep_encoding(warpool_request *request, const wp_packer *packer) {
  request->encoded = malloc(packer->used);  // without it, each send encodes anew
  request->encoded_bytes = packer->used;
  if (request->encoded) memcpy(request->encoded, packer->buffer, packer->used);
}

// A message past the wire's limits would cost the connection, and every other request on it.
static bool encode(warpool_request *request, wp_error *error) {
  wp_packer packer;
  wp_packer_init(&packer);
  wp_wire_tensor tensors[WP_MAX_PAYLOADS];
  warpool_request sample = *request;
  sample.tensors = tensors;
  for (size_t i = 0; i < request->tensor_count; i++) {
    tensors[i] = request->tensors[i];
    if (wp_tensor_bytes(&tensors[i].type) >= WP_PAYLOAD_BYTES) tensors[i].form = WP_TENSOR_TYPE_ONLY;
  }
  pack_message(&sample, WP_NO_MSGID, WITHOUT_PAYLOADS, &packer);
  wp_scanner scanner = {0};
  wp_scan_state state = wp_packer_check(&packer, "the request", error) ? WP_SCAN_PAYLOAD : WP_SCAN_BROKEN;
  while (state == WP_SCAN_PAYLOAD) {
    state =
        wp_scan(&scanner, &wp_request_limits, (const uint8_t *)packer.buffer, (int64_t)packer.used, error);
  }
  if (state == WP_SCAN_DONE && request->tensor_count == 0 && !request->kernels && !request->needs_compiling)
    keep_encoding(request, &packer);
  wp_packer_destroy(&packer);
  return state == WP_SCAN_DONE;
}

void wp_request_free_kernels(const warpool_request *request, warpool_kernel **kernels) {
  for (size_t i = 0; kernels && i < wp_params_job_count(request->params); i++)
    warpool_kernel_free(kernels[i]);
  free((void *)kernels);
}

bool wp_request_take_kernels(warpool_request *request, warpool_kernel **kernels, wp_error *error) {
  free(request->encoded);
  request->encoded = NULL;
  request->kernels = kernels;
  request->needs_compiling = !encode(request, error);
  if (!request->needs_compiling) return true;
  wp_request_free_kernels(request, kernels);
  request->kernels = NULL;
  return false;
}

// Its list of tensors follows it in one allocation.
static warpool_request *allocate_request(const char *method, size_t tensor_count) {
  const size_t room = tensor_count > WP_MAX_PAYLOADS ? 0 : tensor_count;  // more will be refused
  warpool_request *request = calloc(1, sizeof *request + room * sizeof(wp_wire_tensor));
  if (!request) return NULL;
  *request = (warpool_request){.method = strdup(method), .tensors = (wp_wire_tensor *)(request + 1)};
  if (request->method) return request;
  free(request);
  return NULL;
}

warpool_request *warpool_kernel_request(const warpool_kernel *kernel, const char *method, const char *params,
                                        const warpool_tensor *tensors, size_t tensor_count,
                                        warpool_error *error) {
  warpool_request *request = allocate_request(method, tensor_count);
  if (!request) {
    wp_client_lack_memory(error, "a request");
    return NULL;
  }
  wp_error cause;
  if (set_params(request, params, &cause) && set_tensors(request, tensors, tensor_count, &cause) &&
      check_places(request, &cause) && set_kernel(request, kernel, &cause) && encode(request, &cause)) {
    request->returns_data = returns_data(request);
    return request;
  }
  wp_client_fail(error, WARPOOL_INVALID, "%s", cause.message);
  warpool_request_free(request);
  return NULL;
}

warpool_request *warpool_request_new(const char *method, const char *params, const warpool_tensor *tensors,
                                     size_t tensor_count, warpool_error *error) {
  return warpool_kernel_request(NULL, method, params, tensors, tensor_count, error);
}

void warpool_request_free(warpool_request *request) {
  if (!request) return;
  wp_request_free_kernels(request, request->kernels);
  json_decref(request->params);
  free(request->encoded);
  free((char *)request->method);
  free(request);
}
