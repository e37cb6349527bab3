#include "clients/cli/files/npy.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "emulator/base/names.h"

static const char magic[] = "\x93NUMPY";

enum {
  MAGIC_BYTES = sizeof magic - 1,
  LENGTH_OFFSET = MAGIC_BYTES + 2,
  DATA_ALIGNMENT = 64,
  TOKEN_BYTES = 24
};

// NumPy has no bfloat16 or complex32, so they are saved as opaque items of their size, as ml_dtypes does.
static const char *const type_codes[WP_DTYPE_COUNT] = {
    [WP_FLOAT32] = "f4",   [WP_FLOAT16] = "f2",   [WP_BFLOAT16] = "V2", [WP_INT8] = "i1",
    [WP_UINT8] = "u1",     [WP_INT32] = "i4",     [WP_INT64] = "i8",    [WP_BOOL] = "b1",
    [WP_COMPLEX32] = "V4", [WP_COMPLEX64] = "c8", [WP_INT16] = "i2",    [WP_UINT16] = "u2",
    [WP_UINT32] = "u4",    [WP_UINT64] = "u8",
};

// The header is a Python dictionary literal.
typedef struct {
  const char *at, *end;
} cursor;

static void skip_space(cursor *in) {
  while (in->at < in->end && isspace((unsigned char)*in->at)) in->at++;
}

static bool take(cursor *in, const char *token) {
  skip_space(in);
  size_t length = strlen(token);
  if ((size_t)(in->end - in->at) < length || memcmp(in->at, token, length) != 0) return false;
  in->at += length;
  return true;
}

static bool take_string(cursor *in, char text[TOKEN_BYTES]) {
  if (!take(in, "'") && !take(in, "\"")) return false;
  const char *close = memchr(in->at, in->at[-1], (size_t)(in->end - in->at));
  if (!close) return false;
  snprintf(text, TOKEN_BYTES, "%.*s", (int)wp_min(close - in->at, TOKEN_BYTES), in->at);
  in->at = close + 1;
  return true;
}

// Saturates, which leaves refusing a huge extent to wp_tensor_type_check.
static bool take_extent(cursor *in, int64_t *extent) {
  skip_space(in);
  const char *first = in->at;
  for (*extent = 0; in->at < in->end && isdigit((unsigned char)*in->at); in->at++) {
    *extent = wp_add_sat(wp_mul_sat(*extent, 10), *in->at - '0');
  }
  if (in->at == first) return false;
  take(in, "L");  // Python 2
  return true;
}

typedef struct {
  char descr[TOKEN_BYTES];
  wp_npy_header *header;
} fields;

static bool take_descr(cursor *in, fields *out) { return take_string(in, out->descr); }

static bool take_order(cursor *in, fields *out) {
  out->header->fortran_order = take(in, "True");
  return out->header->fortran_order || take(in, "False");
}

static bool take_shape(cursor *in, fields *out) {
  wp_shape *shape = &out->header->type.shape;
  if (!take(in, "(")) return false;
  for (shape->rank = 0; !take(in, ")");) {
    if (shape->rank == WP_MAX_RANK || !take_extent(in, &shape->dims[shape->rank++])) return false;
    if (!take(in, ",")) return take(in, ")");
  }
  return true;
}

static const struct {
  const char *name;
  bool (*take)(cursor *in, fields *out);
  const char *rule;
} keys[] = {
    {"descr", take_descr, "one plain element type, not a record"},
    {"fortran_order", take_order, "True or False"},
    {"shape", take_shape, "a tuple of at most 8 extents, none negative"},
};

static bool parse_dictionary(cursor in, fields *out, wp_error *error) {
  bool seen[WP_COUNT(keys)] = {0};
  char name[TOKEN_BYTES];
  bool more = take(&in, "{");
  while (more && take_string(&in, name) && take(&in, ":")) {
    int key = wp_name_find(WP_NAMES(keys), name);
    if (key < 0) return wp_fail(error, WP_INVALID_ARGUMENT, "the .npy header has an unknown key '%s'", name);
    skip_space(&in);
    const char *value = in.at;
    if (!keys[key].take(&in, out)) {
      return wp_fail(error, WP_INVALID_ARGUMENT, "the .npy header's %s starts \"%.*s\"; it must be %s", name,
                     (int)wp_min(in.end - value, 40), value, keys[key].rule);
    }
    seen[key] = true;
    more = take(&in, ",");
  }
  for (int key = 0; key < WP_COUNT(keys); key++) {
    if (!seen[key]) return wp_fail(error, WP_INVALID_ARGUMENT, "the .npy header lacks '%s'", keys[key].name);
  }
  return take(&in, "}") || wp_fail(error, WP_INVALID_ARGUMENT, "the .npy header lacks its closing brace");
}

static bool parse_descr(const char *descr, const wp_dtype *stated, wp_npy_header *header, wp_error *error) {
  header->big_endian = descr[0] == '>';
  const bool has_byte_order = descr[0] && strchr("<>|=", descr[0]);
  const char *code = has_byte_order ? descr + 1 : descr;
  // PyTorch users save bfloat16 through a 16-bit integer view.
  bool bit_patterns = strcmp(code, "u2") == 0 || strcmp(code, "i2") == 0;
  if (bit_patterns && stated && (*stated == WP_BFLOAT16 || *stated == WP_FLOAT16)) {
    header->type.dtype = *stated;
    return true;
  }
  // NumPy takes a type's name in place of its code, and with ml_dtypes that may be bfloat16.
  for (wp_dtype dtype = 0; dtype < WP_DTYPE_COUNT; dtype++) {
    header->type.dtype = dtype;
    if (strcmp(code, type_codes[dtype]) == 0 || strcmp(code, wp_dtypes[dtype].name) == 0) return true;
  }
  wp_error_set(error, WP_INVALID_ARGUMENT, "dtype is '%s'%s; it must be one of", descr,
               strcmp(code, "f8") == 0 ? " (float64)" : "");
  wp_error_append_names(error, "", WP_NAMES(wp_dtypes));
  return false;
}

static bool find_dictionary(const unsigned char *file, size_t bytes, cursor *in, wp_error *error) {
  int version = bytes > MAGIC_BYTES ? file[MAGIC_BYTES] : 1;
  if (version < 1 || version > 3) {
    return wp_fail(error, WP_INVALID_ARGUMENT, "the .npy version is %d; it must be 1, 2 or 3", version);
  }
  size_t start = LENGTH_OFFSET + (version == 1 ? 2 : 4);
  uint32_t length = 0;
  if (bytes >= start) memcpy(&length, file + LENGTH_OFFSET, start - LENGTH_OFFSET);
  if (bytes < start + length) {
    return wp_fail(error, WP_INVALID_ARGUMENT, "the file is truncated: its %zu bytes end inside the header",
                   bytes);
  }
  *in = (cursor){(const char *)file + start, (const char *)file + start + length};
  return true;
}

bool wp_npy_has_magic(const void *file, size_t bytes) {
  return bytes >= MAGIC_BYTES && memcmp(file, magic, MAGIC_BYTES) == 0;
}

bool wp_npy_parse(const void *file, size_t bytes, const wp_dtype *stated, wp_npy_header *header,
                  wp_error *error) {
  if (!wp_npy_has_magic(file, bytes)) {
    return wp_fail(error, WP_INVALID_ARGUMENT, "not a .npy file: it must start with \\x93NUMPY");
  }
  *header = (wp_npy_header){0};
  fields found = {.header = header};
  cursor in;
  if (!find_dictionary(file, bytes, &in, error) || !parse_dictionary(in, &found, error) ||
      !parse_descr(found.descr, stated, header, error) ||
      !wp_tensor_type_check(&header->type, "shape", error)) {
    return false;
  }
  header->data_offset = (size_t)(in.end - (const char *)file);
  return true;
}

bool wp_npy_check_size(const wp_npy_header *header, size_t bytes, wp_error *error) {
  int64_t held = (int64_t)(bytes - header->data_offset);
  int64_t needed = wp_tensor_bytes(&header->type);
  if (held == needed) return true;
  return wp_fail(error, WP_INVALID_ARGUMENT,
                 "the file is %s: it holds %" PRId64 " bytes of data, and %s %s takes %" PRId64,
                 held < needed ? "truncated" : "too long", held, wp_dtypes[header->type.dtype].name,
                 wp_format_shape(&header->type.shape).text, needed);
}

size_t wp_npy_format(const wp_tensor_type *type, char header[WP_NPY_MAX_WRITTEN_HEADER]) {
  enum { START = LENGTH_OFFSET + 2 };
  wp_list_text extents = wp_format_shape(&type->shape);
  int end =
      START + snprintf(header + START, WP_NPY_MAX_WRITTEN_HEADER - START,
                       "{'descr': '%c%s', 'fortran_order': False, 'shape': (%.*s%s), }",
                       wp_dtypes[type->dtype].bytes == 1 ? '|' : '<', type_codes[type->dtype],
                       (int)strlen(extents.text) - 2, extents.text + 1, type->shape.rank == 1 ? "," : "");
  size_t total = (size_t)wp_round_up(end + 1, DATA_ALIGNMENT);
  memset(header + end, ' ', total - (size_t)end);
  header[total - 1] = '\n';
  const uint8_t version_and_length[] = {1, 0, (uint8_t)(total - START), (uint8_t)((total - START) >> 8)};
  memcpy(header, magic, MAGIC_BYTES);
  memcpy(header + MAGIC_BYTES, version_and_length, sizeof version_and_length);
  return total;
}
