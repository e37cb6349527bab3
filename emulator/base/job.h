// A job as the user stated it. Zeroed, it states nothing; defaults and rules are applied by planning.
#pragma once

#include <stddef.h>

#include "emulator/base/constants.h"
#include "emulator/base/names.h"
#include "emulator/base/tensor.h"
#include "emulator/base/writer.h"

enum { WP_WORD_BYTES = 32, WP_LABEL_BYTES = 256, WP_MAX_INPUTS = 3, WP_MAX_OUTPUTS = 2 };

typedef struct {
  bool given;
  int64_t value;
} wp_number;

typedef struct {
  bool given;
  int count;
  int64_t values[WP_MAX_RANK];
} wp_list;

typedef struct {
  bool given;
  int count;
  wp_list lists[WP_MAX_INPUTS];
} wp_lists;

enum { WP_MAX_FIELDS = 48 };
enum { WP_MAX_FIELD_ELEMENTS = 408 };  // in all of a tiling's arrays together

// The only float that a tiling holds is -inf.
#define WP_LOWEST_TEXT "-inf"
#define WP_LOWEST_WORD INT64_C(0xff800000)

typedef struct {
  char name[24];
  int64_t value;  // of an array, the place of its first element
  int length;     // of an array; else 0
} wp_field;

typedef struct {
  bool given;
  int count;
  wp_field fields[WP_MAX_FIELDS];
  int64_t elements[WP_MAX_FIELD_ELEMENTS];
} wp_fields;

// Its value, or its elements.
static inline const int64_t *wp_field_words(const wp_fields *fields, const wp_field *field) {
  return field->length ? fields->elements + field->value : &field->value;
}

// A field's word from the text that stands for it: -inf, or the digits of a number from 2^63 on.
bool wp_field_word_of_text(const char *text, int64_t *word);

// A user's kernel. The job only borrows its bytecode, which is NULL while it is still to be compiled.
typedef struct {
  bool given;
  const void *bytes;
  size_t size;
} wp_job_source;

typedef char wp_word[WP_WORD_BYTES];  // empty unless given

// Tiling choices that replace the vendor's.
typedef struct {
  wp_list tile;
  wp_number double_buffer, piece, cores_per_window, threads, index_bits, tile_elements, block_dim;
} wp_override;

// Every threshold that a job can name. A planner gives those that it has.
typedef struct {
  wp_number transpose_max_taps, transpose_min_planes, transpose_min_outputs;
  wp_number gather_row_bytes, gather_ub_divisor, gather_tile_target, gather_shape_rules;
  wp_number big_kernel_row_bytes, big_kernel_min_buffer, big_kernel_split;
  wp_number simt_wide_threads, simt_wide_taps;
} wp_rules;

typedef struct {
  char name[WP_LABEL_BYTES];
  wp_word op;
  wp_list shape;
  wp_lists shapes;
  wp_word dtype;
  wp_list kernel_size, stride, padding, dilation;
  wp_number ceil_mode, count_include_pad, divisor_override;
  wp_list output_size;
  wp_word data_format, index_dtype;
  wp_word chip;
  wp_number cores, ub_bytes;
  wp_word revision, strategy;
  wp_job_source source;
  wp_override override;
  wp_rules rules;
  wp_constants constants;
  wp_fields tiling;
} wp_job;

typedef enum {
  WP_KEY_LABEL,    // char[WP_LABEL_BYTES]: free text
  WP_KEY_WORD,     // wp_word: a name from one of the emulator's tables, in any letter case
  WP_KEY_INTEGER,  // wp_number
  WP_KEY_REAL,     // wp_real
  WP_KEY_FLAG,     // wp_number, 0 or 1
  WP_KEY_LIST,     // wp_list; a bare integer is a list of one
  WP_KEY_LISTS,    // wp_lists
  WP_KEY_FIELDS,   // wp_fields: integers under any names
  WP_KEY_RANGES,   // wp_intervals: [low, high] under the names of constants
  WP_KEY_CODE,     // wp_job_source; clients take a file's name, and send its bytecode
  WP_KEY_MAP,      // further keys
} wp_key_kind;

typedef struct {
  const char *name;
  wp_key_kind kind;
  size_t offset;  // of the value in wp_job
  const char *help;
  const wp_names *keys;  // of a map; rows are wp_job_key
  bool per_operator;     // only the operators that list it take it
} wp_job_key;

// Drives the wire codec, the CLI's flags and `info`. Its rows are wp_job_key.
extern const wp_names wp_job_keys;
extern const wp_names wp_override_keys, wp_rule_keys;
extern const wp_names wp_constant_keys;       // in the order of wp_constant
extern const wp_names wp_constants_map_keys;  // the same, and then `ranges`

static inline const wp_job_key *wp_key_at(wp_names keys, int row) {
  return (const wp_job_key *)keys.rows + row;
}

// For a name that the table is known to have.
static inline const wp_job_key *wp_key_named(wp_names keys, const char *name) {
  return wp_key_at(keys, wp_name_find(keys, name));
}

bool wp_job_gives(const wp_job *job, const wp_job_key *key);

// Adds those of the `chosen` keys that the job gives to the map that is open.
void wp_job_write_keys(const wp_job *job, wp_names chosen, wp_writer *out);

static inline void wp_job_write(const wp_job *job, wp_writer *out) {
  wp_job_write_keys(job, wp_job_keys, out);
}

static inline int64_t wp_number_or(wp_number number, int64_t fallback) {
  return number.given ? number.value : fallback;
}

// As wp_name_choose, but a word that was not given is the table's first row.
static inline int wp_word_choose(wp_names names, const char *field, const char *word, wp_error *error) {
  return word[0] ? wp_name_choose(names, field, word, error) : 0;
}

static inline wp_shape wp_shape_of(const wp_list *list) {
  wp_shape shape = {list->count};
  for (int axis = 0; axis < list->count; axis++) shape.dims[axis] = list->values[axis];
  return shape;
}

static inline wp_list wp_list_of(const wp_shape *shape) {
  wp_list list = {true, shape->rank};
  for (int axis = 0; axis < shape->rank; axis++) list.values[axis] = shape->dims[axis];
  return list;
}
