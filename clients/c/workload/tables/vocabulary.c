#include "clients/c/workload/tables/vocabulary.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "emulator/base/names.h"

enum { API = WP_CALL_API, KERNEL = WP_CALL_KERNEL, BOTH = API | KERNEL };
enum { TENSORFLOW = WP_STANDS_IN | WP_PADS_BY_MODE };

// Entries of an operator's defaults.
#define NHWC "'data_format': 'NHWC',"
#define NDHWC "'data_format': 'NDHWC',"
#define EXCLUSIVE "'count_include_pad': False,"
#define FLOOR "'rounding_mode': 'floor',"

static const wp_vendor_operator operators[] = {
    {"MaxPool1d", API, "max_pool", 1, "x"},
    {"MaxPool2d", API, "max_pool", 2, "x"},
    {"MaxPool2dWithIndices", API, "max_pool", 2, "x"},
    {"MaxPool2dWithMask", API, "max_pool", 2, "x", WP_GIVES_MASK},
    {"MaxPool3d", API, "max_pool", 3, "x"},
    {"MaxPool3dWithArgmax", API, "max_pool", 3, "x"},
    {"MaxPool3dWithIndices", API, "max_pool", 3, "x"},
    {"MaxPoolWithArgmaxV3", KERNEL, "max_pool", 2, "x"},
    {"MaxPool3DWithArgmaxV2", KERNEL, "max_pool", 3, "x"},
    {"MaxPool", API, "max_pool", 2, "x", WP_STANDS_IN | WP_FOLLOWS_ONNX},
    {"MaxPool", KERNEL, "max_pool", 2, "x", TENSORFLOW, "{" NHWC "}"},
    {"MaxPoolV2", KERNEL, "max_pool", 2, "xkk", TENSORFLOW, "{" NHWC "}"},
    {"MaxPoolV3", BOTH, "max_pool", 2, "x", TENSORFLOW},
    {"MaxPoolWithArgmax", KERNEL, "max_pool", 2, "x", TENSORFLOW, "{" NHWC "'nan_prop': False}"},
    {"MaxPool3D", KERNEL, "max_pool", 3, "x", TENSORFLOW, "{" NDHWC "}"},

    {"MaxPool2dWithIndicesBackward", API, "max_pool", 2, "gxi"},
    {"MaxPool2dWithMaskBackward", API, "max_pool", 2, "gxi", WP_GIVES_MASK},
    {"MaxPool3dWithArgmaxBackward", API, "max_pool", 3, "gxi"},
    {"MaxPool3dWithIndicesBackward", API, "max_pool", 3, "gxi"},
    {"MaxPoolGradWithArgmaxV3", KERNEL, "max_pool", 2, "xgi"},
    {"MaxPool3DGradWithArgmax", KERNEL, "max_pool", 3, "xgi"},
    {"MaxPoolGradWithArgmax", KERNEL, "max_pool", 2, "xgi", TENSORFLOW, "{" NHWC "}"},
    {"MaxPoolGrad", KERNEL, "max_pool", 2, "xyg", TENSORFLOW, "{" NHWC "}"},
    {"MaxPoolV3Grad", KERNEL, "max_pool", 2, "xyg", TENSORFLOW},
    {"MaxPool3DGrad", KERNEL, "max_pool", 3, "xyg", TENSORFLOW, "{" NDHWC "'padding_mode': 'SAME'}"},

    {"AvgPool1d", API, "avg_pool", 1, "x"},
    {"AvgPool2d", API, "avg_pool", 2, "x"},
    {"AvgPool3d", API, "avg_pool", 3, "x"},
    {"AvgPool1D", KERNEL, "avg_pool", 1, "x", WP_STANDS_IN, "{" EXCLUSIVE "}"},
    {"AvgPool", KERNEL, "avg_pool", 2, "x", TENSORFLOW, "{" NHWC EXCLUSIVE "}"},
    {"AvgPoolV2", KERNEL, "avg_pool", 2, "x", WP_PADS_BY_MODE, "{" EXCLUSIVE "}"},
    {"AvgPool3D", KERNEL, "avg_pool", 3, "x", 0, "{" NDHWC "}"},

    {"AvgPool2dBackward", API, "avg_pool", 2, "gx"},
    {"AvgPool3dBackward", API, "avg_pool", 3, "gx"},
    {"AvgPoolGrad", KERNEL, "avg_pool", 2, "kg", TENSORFLOW, "{" NHWC EXCLUSIVE "}"},
    {"AvgPoolV2Grad", KERNEL, "avg_pool", 2, "kg", WP_PADS_BY_MODE, "{" EXCLUSIVE "}"},
    {"AvgPool3DGrad", KERNEL, "avg_pool", 3, "kg", 0, "{" NDHWC "}"},

    {"AdaptiveMaxPool1d", API, "adaptive_max_pool", 1, "x"},
    {"AdaptiveMaxPool2d", BOTH, "adaptive_max_pool", 2, "x"},
    {"AdaptiveMaxPool3d", BOTH, "adaptive_max_pool", 3, "x"},
    {"GlobalMaxPool", API, "adaptive_max_pool", 0, "x", WP_STANDS_IN, "{'output_size': 1}"},
    {"AdaptiveMaxPool2dBackward", API, "adaptive_max_pool", 2, "gxi"},
    {"AdaptiveMaxPool3dBackward", API, "adaptive_max_pool", 3, "gxi"},
    {"AdaptiveMaxPool2dGrad", API, "adaptive_max_pool", 2, "gxi"},
    {"AdaptiveMaxPool3dGrad", API, "adaptive_max_pool", 3, "gxi"},
    {"AdaptiveMaxPool3DGrad", KERNEL, "adaptive_max_pool", 3, "xgi"},

    {"AdaptiveAvgPool1d", API, "adaptive_avg_pool", 1, "x"},
    {"AdaptiveAvgPool2d", BOTH, "adaptive_avg_pool", 2, "x"},
    {"AdaptiveAvgPool3d", API, "adaptive_avg_pool", 3, "x"},
    {"AdaptiveAvgPool3d", KERNEL, "adaptive_avg_pool", 3, "x", 0, "{" NDHWC "}"},
    {"GlobalAveragePool", API, "adaptive_avg_pool", 0, "x", WP_STANDS_IN, "{'output_size': 1}"},
    {"AdaptiveAvgPool2dBackward", API, "adaptive_avg_pool", 2, "gx"},
    {"AdaptiveAvgPool3dBackward", API, "adaptive_avg_pool", 3, "gx"},
    {"AdaptiveAvgPool2dGrad", API, "adaptive_avg_pool", 2, "gx"},
    {"AdaptiveAvgPool3dGrad", API, "adaptive_avg_pool", 3, "gx"},
    {"AdaptiveAvgPool2dGrad", KERNEL, "adaptive_avg_pool", 2, "g"},
    {"AdaptiveAvgPool3dGrad", KERNEL, "adaptive_avg_pool", 3, "gx", 0, "{" NDHWC "}"},

    {"Div", API, "div", 0, "xx"},
    {"Divide", API, "div", 0, "xx"},
    {"TrueDivide", API, "div", 0, "xx"},
    {"Divs", API, "div", 0, "xx"},
    {"DivMod", API, "div", 0, "xx"},
    {"DivMods", API, "div", 0, "xx"},
    {"Div", KERNEL, "div", 0, "xx", 0, "{'floors_integers': True}"},
    {"RealDiv", KERNEL, "div", 0, "xx", WP_STANDS_IN},
    {"FloorDiv", KERNEL, "div", 0, "xx", WP_STANDS_IN, "{" FLOOR "}"},
    {"FloorDivide", API, "div", 0, "xx", WP_STANDS_IN, "{" FLOOR "}"},
    {"FloorDivides", API, "div", 0, "xx", WP_STANDS_IN, "{" FLOOR "}"},
    {"SelectV2", KERNEL, "select", 0, "cxx"},
    {"Select", KERNEL, "select", 0, "cxx", WP_STANDS_IN | WP_LEADING_CONDITION},
    {"SWhere", API, "select", 0, "cxx"},
    {"Where", API, "select", 0, "cxx"},
    {"Add", BOTH, "add", 0, "xx"},
    {"Adds", API, "add", 0, "xx"},
    {"AddV2", KERNEL, "add", 0, "xx"},
    {"AddV3", API, "add", 0, "xx"},
    {"Maximum", BOTH, "maximum", 0, "xx"},
};

typedef enum {
  LIST,      // with a value for each axis, or one for all
  SINGLE,    // one value, which a table may write as a range without choice
  NEGATED,   // a truth value that is the opposite of ours
  MISSPELT,  // as SINGLE, with a note
  OFF,       // only 0 or false can be expressed, and needs no key
  IDLE,      // it cannot change a result
} attribute_kind;

typedef struct {
  const char *name, *ours;
  attribute_kind kind;
} vendor_attribute;

static const vendor_attribute attributes[] = {
    {"kernel_size", "kernel_size", LIST},
    {"kernel_shape", "kernel_size", LIST},
    {"ksize", "kernel_size", LIST},
    {"stride", "stride", LIST},
    {"strides", "stride", LIST},
    {"padding", "padding", LIST},
    {"paddings", "padding", LIST},
    {"pads", "padding", LIST},
    {"dilation", "dilation", LIST},
    {"dilations", "dilation", LIST},
    {"output_size", "output_size", LIST},
    {"orig_input_shape", "shape", LIST},
    {"padding_mode", "padding_mode", SINGLE},
    {"global_pooling", "global_pooling", SINGLE},
    {"ceil_mode", "ceil_mode", SINGLE},
    {"count_include_pad", "count_include_pad", SINGLE},
    {"count_inclue_pad", "count_include_pad", MISSPELT},
    {"exclusive", "count_include_pad", NEGATED},
    {"divisor_override", "divisor_override", SINGLE},
    {"data_format", "data_format", SINGLE},
    {"format", "format", SINGLE},
    {"dtype", "index_dtype", SINGLE},
    {"indices_dtype", "index_dtype", SINGLE},
    {"Targmax", "index_dtype", SINGLE},
    {"nan_prop", "nan_prop", SINGLE},
    {"alpha", "alpha", SINGLE},
    {"mode", "rounding_mode", SINGLE},
    {"rounding_mode", "rounding_mode", SINGLE},
    {"other", "number", SINGLE},
    {"self", "number", SINGLE},
    {"auto_pad", NULL, OFF},
    {"cube_math_type", NULL, OFF},
    {"include_batch_in_index", NULL, OFF},
    {"dynamic_shape", NULL, IDLE},
    {"return_indices", NULL, IDLE},
};

static const struct {
  const char *name;
  wp_dtype dtype;
} short_dtypes[] = {{"fp32", WP_FLOAT32}, {"float", WP_FLOAT32}, {"fp16", WP_FLOAT16},
                    {"half", WP_FLOAT16}, {"bf16", WP_BFLOAT16}, {"int", WP_INT32}};

static const struct {
  const char *name;
  wp_vendor_layout layout;
} formats[] = {{"ND", WP_LAYOUT_UNNAMED},           {"NC", WP_LAYOUT_UNNAMED},
               {"NCL", WP_LAYOUT_CHANNELS_FIRST},   {"NLC", WP_LAYOUT_CHANNELS_LAST},
               {"NCHW", WP_LAYOUT_CHANNELS_FIRST},  {"NHWC", WP_LAYOUT_CHANNELS_LAST},
               {"NCDHW", WP_LAYOUT_CHANNELS_FIRST}, {"NDHWC", WP_LAYOUT_CHANNELS_LAST}};

static bool same_name(const char *a, const char *b) {
  for (;; a++, b++) {
    a += strspn(a, "_");
    b += strspn(b, "_");
    if (tolower((unsigned char)*a) != tolower((unsigned char)*b)) return false;
    if (!*a) return true;
  }
}

static const char *without_prefix(const char *name, const char *prefix) {
  return strncasecmp(name, prefix, strlen(prefix)) == 0 ? name + strlen(prefix) : name;
}

static const char *without_module(const char *name) {
  const char *dot = strrchr(name, '.');
  return dot ? dot + 1 : without_prefix(name, "aclnn");
}

bool wp_names_in_place_api(const char *name) {
  return without_prefix(without_module(name), "Inplace") != without_module(name);
}

const wp_vendor_operator *wp_vendor_operator_named(const char *name, wp_call_form form) {
  const char *bare = form == WP_CALL_API ? without_prefix(without_module(name), "Inplace") : name;
  for (int i = 0; i < WP_COUNT(operators); i++) {
    if ((operators[i].forms & form) && same_name(operators[i].name, bare)) return &operators[i];
  }
  return NULL;
}

bool wp_call_check_inputs(const wp_table_call *call, const wp_vendor_operator *vendor, wp_error *reason) {
  const int count = (int)strlen(vendor->inputs);
  return call->inputs.count == count ||
         wp_skip(reason, "it has %d inputs, but %s takes %d", call->inputs.count, vendor->name, count);
}

static const vendor_attribute *find_attribute(const char *name) {
  for (int i = 0; i < WP_COUNT(attributes); i++) {
    if (same_name(attributes[i].name, name)) return &attributes[i];
  }
  return NULL;
}

static bool is_off(const json_t *value) {
  return json_is_false(value) || (json_is_number(value) && json_number_value(value) == 0);
}

bool wp_call_set_attribute(wp_table_call *call, const char *name, json_t *value, wp_error *reason) {
  const vendor_attribute *known = find_attribute(name);
  if (!known) return wp_skip(reason, "warpool does not know the attribute \"%.64s\"", name);
  if (known->kind == IDLE || json_is_null(value)) return true;
  if (known->kind != LIST) value = wp_only_value(value);
  if (known->kind != LIST && (json_is_array(value) || json_is_object(value)))
    return wp_skip(reason, "%.64s is %s, which leaves its value to chance", name, wp_show_value(value).text);
  if (known->kind == OFF) {
    return is_off(value) ||
           wp_skip(reason, "%.64s is %s; warpool has only 0, or false", name, wp_show_value(value).text);
  }
  if (known->kind == NEGATED && !json_is_string(value)) value = json_boolean(is_off(value));
  if (known->kind == MISSPELT) wp_call_note(call, "%s is read as %s", known->name, known->ours);
  // TensorFlow's operators call their mode `padding`.
  const char *ours = json_is_string(value) && same_name(name, "padding") ? "padding_mode" : known->ours;
  const json_t *earlier = json_object_get(call->attributes, ours);
  if (earlier && !json_equal(earlier, value)) return wp_skip(reason, "it gives two values of %s", ours);
  json_object_set(call->attributes, ours, value);
  return true;
}

bool wp_vendor_dtype(const char *name, wp_dtype *dtype, wp_error *reason) {
  if (!name) return wp_skip(reason, "an operand has no dtype");
  const char *bare = without_prefix(name, "torch.");
  const int short_row = wp_name_find(WP_NAMES(short_dtypes), bare);
  const int row =
      short_row >= 0 ? (int)short_dtypes[short_row].dtype : wp_name_find(WP_NAMES(wp_dtypes), bare);
  if (row < 0) return wp_skip(reason, "warpool has no dtype %.32s", name);
  *dtype = (wp_dtype)row;
  return true;
}

bool wp_vendor_common_dtype(const wp_call_operand *first, const wp_call_operand *second, wp_dtype *dtype,
                            wp_error *reason) {
  if (!wp_vendor_dtype(first->dtype, dtype, reason)) return false;
  wp_dtype other = *dtype;
  if (second && !wp_vendor_dtype(second->dtype, &other, reason)) return false;
  return other == *dtype || wp_skip(reason, "it mixes %s and %s; a job has one dtype", wp_dtypes[*dtype].name,
                                    wp_dtypes[other].name);
}

bool wp_vendor_layout_of(const char *format, wp_vendor_layout *layout, wp_error *reason) {
  const int row = wp_name_find(WP_NAMES(formats), format ? format : "ND");
  if (row < 0) return wp_skip(reason, "warpool has no format %.32s", format);
  *layout = formats[row].layout;
  return true;
}
