// Tensors on the wire.
#pragma once

#include "protocol/packer.h"
#include "protocol/values.h"

typedef enum {
  WP_TENSOR_TYPE_ONLY,  // {dtype, shape}
  WP_TENSOR_INLINE,     // {dtype, shape, data}
  WP_TENSOR_RESIDENT,   // {id}, with or without dtype and shape
  WP_TENSOR_GENERATED,  // {dtype, shape, fill, seed, range}
  WP_TENSOR_SHARED,     // {dtype, shape, segment, offset}
} wp_tensor_form;

typedef struct {
  wp_tensor_form form;
  bool has_type;  // set by decoding; only a resident tensor may lack one
  wp_tensor_type type;
  const void *data;  // not owned, and not aligned unless it is a payload
  int64_t id;        // of the tensor, or of its segment
  int64_t offset;
  wp_word fill;
  uint64_t seed;
  bool has_range;
  double low, high;
} wp_wire_tensor;

// `field` names the tensor in errors, as in "inputs[0]". The type is checked, and the data's size against it.
bool wp_tensor_decode(const msgpack_object *map, const char *field, wp_wire_tensor *tensor, wp_error *error);

// Reads `dtype` and `shape` from a map that may have other keys.
bool wp_tensor_type_decode(const msgpack_object *map, const char *field, wp_tensor_type *type,
                           wp_error *error);

// Refuses a str as a tensor's `data`, with the way to send it. Accepts NULL.
bool wp_data_is_not_text(const msgpack_object *data, wp_error *error);

// Refuses a tensor that is too big for one bin.
bool wp_tensor_fits_inline(const wp_tensor_type *type, const char *field, wp_error *error);

// Adds `dtype` and `shape` to the map that is open.
void wp_tensor_type_write(const wp_tensor_type *type, wp_writer *out);

// Writes a whole map. Big inline data is referenced, so it must stay in place until it is sent.
void wp_tensor_pack(wp_packer *packer, const char *key, const wp_wire_tensor *tensor);

// Puts "FIELD." before an error's message, which starts with the name of one of that tensor's keys.
void wp_error_qualify(wp_error *error, const char *field);
