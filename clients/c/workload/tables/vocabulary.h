// The vendor's names for operators, attributes and types. Letter case and underscores do not count in them.
#pragma once

#include "clients/c/workload/tables/call.h"

typedef enum {
  WP_STANDS_IN = 1 << 0,          // warpool's plan is that of another of the vendor's operators
  WP_GIVES_MASK = 1 << 1,         // in place of indices
  WP_PADS_BY_MODE = 1 << 2,       // it takes SAME, VALID and CALCULATED
  WP_FOLLOWS_ONNX = 1 << 3,       // pads lists every start and then every end, and empty strides are 1
  WP_LEADING_CONDITION = 1 << 4,  // a short condition lines up with the first axes
} wp_vendor_trait;

// An operator's inputs are spelled with these letters, in order.
enum {
  WP_ROLE_DATA = 'x',
  WP_ROLE_CONDITION = 'c',
  WP_ROLE_GRADIENT = 'g',
  WP_ROLE_INDICES = 'i',
  WP_ROLE_POOLED = 'y',    // the forward's output, in which a backward finds its own indices
  WP_ROLE_CONSTANT = 'k',  // a tensor whose values the table gives as an attribute
};

typedef struct {
  const char *name;
  int forms;             // of wp_call_form
  const char *op;        // a pool's without its rank and _backward
  int axes;              // that a pool slides along; 0 for all that its input has
  const char *inputs;    // roles
  int traits;            // of wp_vendor_trait
  const char *defaults;  // a Python dict of the attributes whose defaults are not warpool's; or NULL
} wp_vendor_operator;

// `name` may start with a module, as in torch.nn.MaxPool2d, or with aclnn or aclnnInplace. NULL if unknown.
const wp_vendor_operator *wp_vendor_operator_named(const char *name, wp_call_form form);

bool wp_names_in_place_api(const char *name);
#define WP_IN_PLACE_NOTE "a call in place runs with an output of its own"

// Whether the call has an input for each of the operator's roles.
bool wp_call_check_inputs(const wp_table_call *call, const wp_vendor_operator *vendor, wp_error *reason);

// Files the value, which is lent, under warpool's name for it. Null is the default.
bool wp_call_set_attribute(wp_table_call *call, const char *name, json_t *value, wp_error *reason);

bool wp_vendor_dtype(const char *name, wp_dtype *dtype, wp_error *reason);

// That of two tensors, which must agree. `second` may be NULL.
bool wp_vendor_common_dtype(const wp_call_operand *first, const wp_call_operand *second, wp_dtype *dtype,
                            wp_error *reason);

typedef enum { WP_LAYOUT_UNNAMED, WP_LAYOUT_CHANNELS_FIRST, WP_LAYOUT_CHANNELS_LAST } wp_vendor_layout;

// Refuses the formats that are not row-major in their shape's own axes, such as NC1HWC0. `format` may be
// NULL.
bool wp_vendor_layout_of(const char *format, wp_vendor_layout *layout, wp_error *reason);
