#include "emulator/base/job.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define KEY(field, kind, help) \
  { #field, kind, offsetof(wp_job, field), help }

#define OPERATOR_KEY(field, kind, help) \
  { #field, kind, offsetof(wp_job, field), help, .per_operator = true }

#define OVERRIDE(field, kind, help) \
  { #field, kind, offsetof(wp_job, override.field), help }

static const wp_job_key override_keys[] = {
    OVERRIDE(tile, WP_KEY_LIST,
             "a tile's planes, slices, rows and columns; for nhwc, images, rows, columns and channels"),
    OVERRIDE(double_buffer, WP_KEY_FLAG,
             "gather and element-wise: two sets of buffers, so that the pipes overlap"),
    OVERRIDE(piece, WP_KEY_INTEGER,
             "big_kernel, multi_core, huge_kernel: most values of a window that are loaded at once"),
    OVERRIDE(cores_per_window, WP_KEY_INTEGER, "big_kernel, multi_core: cores that share each window"),
    OVERRIDE(threads, WP_KEY_INTEGER, "simt: threads per block, 1 to 2048"),
    OVERRIDE(index_bits, WP_KEY_INTEGER, "simt, and 2-D backwards: width of the index arithmetic, 32 or 64"),
    OVERRIDE(tile_elements, WP_KEY_INTEGER, "element-wise and ksize_one: most outputs in a tile"),
    OVERRIDE(block_dim, WP_KEY_INTEGER, "blocks to launch, 1 to 65535; block b runs on core b mod cores"),
};

const wp_names wp_override_keys = {override_keys, sizeof override_keys[0], WP_COUNT(override_keys)};

#define RULE(field, kind, help) \
  { #field, kind, offsetof(wp_job, rules.field), help }

static const wp_job_key rule_keys[] = {
    RULE(transpose_max_taps, WP_KEY_INTEGER, "nc_transpose takes windows of up to this many taps"),
    RULE(transpose_min_planes, WP_KEY_INTEGER, "nc_transpose takes jobs of at least this many planes"),
    RULE(transpose_min_outputs, WP_KEY_INTEGER, "nc_transpose takes planes of at least this many outputs"),
    RULE(gather_row_bytes, WP_KEY_INTEGER, "gather takes window rows of fewer bytes than this"),
    RULE(gather_ub_divisor, WP_KEY_INTEGER, "gather takes one-output tiles within ub_bytes over this"),
    RULE(gather_tile_target, WP_KEY_INTEGER, "gather looks for at least this many tiles; 0 for one per core"),
    RULE(gather_shape_rules, WP_KEY_FLAG, "gather passes over small, short and one-wide windows"),
    RULE(big_kernel_row_bytes, WP_KEY_INTEGER, "big_kernel takes window rows of at least this many bytes"),
    RULE(big_kernel_min_buffer, WP_KEY_INTEGER, "big_kernel takes input buffers of more values than this"),
    RULE(big_kernel_split, WP_KEY_FLAG, "big_kernel splits windows among spare cores"),
    RULE(simt_wide_threads, WP_KEY_INTEGER, "simt gives wide jobs this many threads"),
    RULE(simt_wide_taps, WP_KEY_INTEGER, "a simt job is wide from this many taps on"),
};

const wp_names wp_rule_keys = {rule_keys, sizeof rule_keys[0], WP_COUNT(rule_keys)};

static const wp_job_key keys[] = {
    KEY(op, WP_KEY_WORD, "operator (default max_pool3d)"),
    KEY(name, WP_KEY_LABEL, "free label, echoed in results"),
    OPERATOR_KEY(shape, WP_KEY_LIST,
                 "shape of x, in data_format order (default: the input's own; a backward needs it)"),
    OPERATOR_KEY(shapes, WP_KEY_LISTS,
                 "element-wise operators: the shape of each input (default: the inputs' own)"),
    KEY(dtype, WP_KEY_WORD, "input element type (default: the input's own, else float32)"),
    OPERATOR_KEY(kernel_size, WP_KEY_LIST, "window extents: one value, or one per axis"),
    OPERATOR_KEY(stride, WP_KEY_LIST, "distance between windows (default: kernel_size)"),
    OPERATOR_KEY(padding, WP_KEY_LIST, "padding on both sides, at most half the kernel (default 0)"),
    OPERATOR_KEY(dilation, WP_KEY_LIST, "distance between a window's taps (default 1)"),
    OPERATOR_KEY(ceil_mode, WP_KEY_FLAG, "round output extents up"),
    OPERATOR_KEY(count_include_pad, WP_KEY_FLAG,
                 "averages count the padding in their divisor (the default), or with =false do not"),
    OPERATOR_KEY(divisor_override, WP_KEY_INTEGER,
                 "averages divide by this; 0 (default) for the window's size"),
    OPERATOR_KEY(output_size, WP_KEY_LIST, "adaptive pooling's output extents: one value, or one per axis"),
    OPERATOR_KEY(data_format, WP_KEY_WORD, "NCDHW (default) or NDHWC; in two dimensions NCHW or NHWC"),
    OPERATOR_KEY(index_dtype, WP_KEY_WORD, "int32 (default) or int64"),
    KEY(chip, WP_KEY_WORD, "ascend950 (default), ascend910b, or a part such as Ascend910B3"),
    KEY(cores, WP_KEY_INTEGER, "vector cores, 1 to 1024 (default: the chip's)"),
    KEY(ub_bytes, WP_KEY_INTEGER, "unified buffer per core, 16384 to 262144 (default: the chip's)"),
    KEY(revision, WP_KEY_WORD,
        "revision of the vendor's planner and kernels (default 2026-02, where the operator has it)"),
    KEY(strategy, WP_KEY_WORD, "auto (default) for the planner's choice, or a strategy's name"),
    KEY(source, WP_KEY_CODE, "your own SIMT kernel, to run in place of the operator's"),
    {"override", WP_KEY_MAP, offsetof(wp_job, override), "tiling choices that replace the planner's",
     &wp_override_keys},
    {"rules", WP_KEY_MAP, offsetof(wp_job, rules), "thresholds that replace the revision's", &wp_rule_keys,
     .per_operator = true},
    {"constants", WP_KEY_MAP, offsetof(wp_job, constants), "timing constants that replace the chip's",
     &wp_constants_map_keys},
    OPERATOR_KEY(tiling, WP_KEY_FIELDS,
                 "fields of the tiling data, taken as they are; for checked runs and profiles"),
};

const wp_names wp_job_keys = {keys, sizeof keys[0], WP_COUNT(keys)};

bool wp_job_gives(const wp_job *job, const wp_job_key *key) {
  const char *field = (const char *)job + key->offset;
  if (key->kind == WP_KEY_LABEL || key->kind == WP_KEY_WORD) return field[0] != 0;
  if (key->kind != WP_KEY_MAP) return *(const bool *)field;  // every other kind starts with `given`
  for (int row = 0; row < key->keys->count; row++) {
    if (wp_job_gives(job, wp_key_at(*key->keys, row))) return true;
  }
  return false;
}

static void write_ranges(const char *key, const wp_intervals *ranges, wp_writer *out) {
  out->begin_map(out, key);
  for (int i = 0; i < WP_CONSTANT_COUNT; i++) {
    if (ranges->of[i].high <= 0) continue;
    out->begin_list(out, wp_name_at(wp_constant_keys, i));
    out->real(out, NULL, ranges->of[i].low);
    out->real(out, NULL, ranges->of[i].high);
    out->end(out);
  }
  out->end(out);
}

bool wp_field_word_of_text(const char *text, int64_t *word) {
  if (strcmp(text, WP_LOWEST_TEXT) == 0) {
    *word = WP_LOWEST_WORD;
    return true;
  }
  errno = 0;
  *word = (int64_t)strtoull(text, NULL, 10);
  const bool is_all_digits = text[strspn(text, "0123456789")] == '\0';
  return errno == 0 && is_all_digits && *word < 0;
}

static void write_field(const wp_fields *fields, const wp_field *field, wp_writer *out) {
  if (field->length) {
    wp_write_integers(out, field->name, wp_field_words(fields, field), field->length);
  } else {
    out->integer(out, field->name, field->value);
  }
}

void wp_job_write_keys(const wp_job *job, wp_names chosen, wp_writer *out) {
  for (int row = 0; row < chosen.count; row++) {
    const wp_job_key *key = wp_key_at(chosen, row);
    const void *field = (const char *)job + key->offset;
    const wp_number *number = field;
    const wp_list *list = field;
    const wp_lists *lists = field;
    const wp_fields *fields = field;
    if (!wp_job_gives(job, key)) continue;
    switch (key->kind) {
      case WP_KEY_LABEL:
      case WP_KEY_WORD: out->text(out, key->name, field); break;
      case WP_KEY_INTEGER: out->integer(out, key->name, number->value); break;
      case WP_KEY_REAL: out->real(out, key->name, ((const wp_real *)field)->value); break;
      case WP_KEY_FLAG: out->boolean(out, key->name, number->value != 0); break;
      case WP_KEY_RANGES: write_ranges(key->name, field, out); break;
      case WP_KEY_CODE: out->boolean(out, key->name, true); break;
      case WP_KEY_LIST: wp_write_integers(out, key->name, list->values, list->count); break;
      case WP_KEY_LISTS:
        out->begin_list(out, key->name);
        for (int i = 0; i < lists->count; i++)
          wp_write_integers(out, NULL, lists->lists[i].values, lists->lists[i].count);
        out->end(out);
        break;
      case WP_KEY_FIELDS:
        out->begin_map(out, key->name);
        for (int i = 0; i < fields->count; i++) write_field(fields, &fields->fields[i], out);
        out->end(out);
        break;
      case WP_KEY_MAP:
        out->begin_map(out, key->name);
        wp_job_write_keys(job, *key->keys, out);
        out->end(out);
    }
  }
}
