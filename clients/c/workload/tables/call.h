// One case of a test table, in the form that all tables share: a call of one of the vendor's operators.
#pragma once

#include <jansson.h>

#include "emulator/base/tensor.h"

// An API is an aclnn or PyTorch function. It may share its name with a kernel, and mean something else.
typedef enum { WP_CALL_API = 1, WP_CALL_KERNEL = 2 } wp_call_form;

enum { WP_CALL_MAX_OPERANDS = 4 };

// It points into the table's record. What the table does not state is NULL.
typedef struct {
  const char *dtype, *format;
  json_t *shape;
  // One value, [low, high], a longer list, or a distribution. "inf", "-inf" and "nan" are texts.
  json_t *values;
  bool is_number;  // an API's scalar, which has no shape
} wp_call_operand;

typedef struct {
  int count;
  wp_call_operand at[WP_CALL_MAX_OPERANDS];
} wp_call_operands;

typedef struct {
  const char *id;  // of the case, as the table has it
  int line;
  const char *name;  // of the operator
  wp_call_form form;
  wp_call_operands inputs, outputs;
  bool takes_only_ranges;  // any other statement of values gives the default fill
  json_t *attributes;      // by warpool's names. Each is taken out once it is honoured.
  json_t *notes;           // said only if the case becomes a job
  json_t *job;
  json_t *output_shapes;  // as the table states them: a shape, or null, for each of the first outputs
} wp_table_call;

// Sets the reason why a case is skipped, and yields false.
#define wp_skip(reason, ...) wp_fail(reason, WP_INVALID_ARGUMENT, __VA_ARGS__)

wp_table_call wp_call_new(wp_call_form form, int line);
void wp_call_free(wp_table_call *call);

bool wp_call_add_operand(wp_call_operands *operands, wp_call_operand operand, wp_error *reason);

void wp_call_note(wp_table_call *call, const char *format, ...) __attribute__((format(printf, 2, 3)));

// Takes out an attribute that is a truth value or a number. `flag` is left alone if the call lacks it.
bool wp_call_take_flag(wp_table_call *call, const char *attribute, bool *flag, wp_error *reason);

// Whether it is a whole number, such as 2 or 2.0, that a tensor's extent could be in size.
bool wp_read_whole(const json_t *value, int64_t *whole);

// The v of [v] and of [v, v], which are ranges that leave no choice; otherwise the value itself.
json_t *wp_only_value(json_t *value);

// `field` names the list in the reason.
bool wp_read_extents(const json_t *list, const char *field, wp_shape *shape, wp_error *reason);
json_t *wp_json_numbers(const int64_t *numbers, int count);

// A value as JSON, cut short. It is passed by value, so that a call can stand among printf's arguments.
typedef struct {
  char text[80];
} wp_shown_value;

wp_shown_value wp_show_value(const json_t *value);
