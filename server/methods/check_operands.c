#include "server/methods/check_operands.h"

#include "protocol/job_codec.h"
#include "protocol/tensor_codec.h"

enum { OP, DTYPE, COUNT, MASK, REPEATS, COUNTER_MODE, SELECT_MODE, CHIP, UB_BYTES, FIRST_OPERAND };
static const char *const keys[] = {"op",           "dtype",       "count",      "mask",     "repeats",
                                   "counter_mode", "select_mode", "chip",       "ub_bytes", "dst",
                                   "src0",         "src1",        "select_mask"};

enum { OFFSET, BYTES, OWN_DTYPE, POSITION, BLOCK_STRIDE, REPEAT_STRIDE };
static const char *const operand_keys[] = {"offset",   "bytes",        "dtype",
                                           "position", "block_stride", "repeat_stride"};

// In the order of wp_position. Those after GM are all outside the UB.
static const char *const positions[] = {"VECIN", "VECOUT", "VECCALC", "GM", "A1",  "A2",
                                        "B1",    "B2",     "C1",      "C2", "CO1", "CO2"};

static const struct {
  const char *name;
  wp_instruction_kind kind;
  bool accumulates;
} ops[] = {
    {"add", WP_BINARY, true}, {"sub", WP_BINARY, true}, {"mul", WP_BINARY, true}, {"max", WP_BINARY, true},
    {"min", WP_BINARY, true}, {"div", WP_BINARY},       {"and", WP_BINARY},       {"or", WP_BINARY},
    {"compare", WP_COMPARE},  {"select", WP_SELECT},
};

typedef const msgpack_object *const *key_values;

static bool decode_operand(const msgpack_object *map, const char *field, int dtype,
                           wp_vector_operand *operand, wp_error *error) {
  const msgpack_object *values[WP_COUNT(operand_keys)];
  if (!wp_map_split(map, field, WP_NAMES(operand_keys), values, error)) return false;
  *operand = (wp_vector_operand){.given = true, .block_stride = 1, .repeat_stride = WP_REPEAT_BLOCKS};
  int position = WP_VECCALC;
  if (!wp_value_integer(values[OFFSET], "offset", &operand->offset, error) ||
      !wp_value_integer(values[BYTES], "bytes", &operand->bytes, error) ||
      !wp_optional_choice(values[OWN_DTYPE], "dtype", WP_NAMES(wp_dtypes), &dtype, error) ||
      !wp_optional_choice(values[POSITION], "position", WP_NAMES(positions), &position, error) ||
      !wp_optional_integer(values[BLOCK_STRIDE], "block_stride", &operand->block_stride, error) ||
      !wp_optional_integer(values[REPEAT_STRIDE], "repeat_stride", &operand->repeat_stride, error)) {
    wp_error_qualify(error, field);
    return false;
  }
  operand->position = (wp_position)wp_min(position, WP_OTHER_POSITION);
  operand->element_bytes = wp_dtypes[dtype].bytes;
  return true;
}

static bool decode_operands(key_values values, int dtype, wp_vector_instruction *self, wp_error *error) {
  bool selects = self->kind == WP_SELECT;
  bool compares = self->kind == WP_COMPARE;
  const bool needed[WP_OPERAND_ROLES] = {[WP_DST] = !compares, [WP_SRC0] = true, [WP_SELECT_MASK] = selects};
  if (!selects && (values[FIRST_OPERAND + WP_SELECT_MASK] || values[SELECT_MODE]))
    return wp_fail(error, WP_INVALID_ARGUMENT, "select_mask or select_mode is given; only select takes them");
  for (int role = 0; role < WP_OPERAND_ROLES; role++) {
    const msgpack_object *map = values[FIRST_OPERAND + role];
    const char *field = keys[FIRST_OPERAND + role];
    bool bits = role == WP_SELECT_MASK || (role == WP_DST && compares);
    if (!map && needed[role])
      return wp_fail(error, WP_INVALID_ARGUMENT, "%s is missing; it must be a map with offset and bytes",
                     field);
    if (map && !decode_operand(map, field, bits ? WP_UINT8 : dtype, &self->operands[role], error))
      return false;
  }
  int64_t mode = self->operands[WP_SRC1].given ? 2 : 1;
  if (!wp_optional_integer(values[SELECT_MODE], "select_mode", &mode, error)) return false;
  self->select_mode = (int)mode;
  return wp_check_range("select_mode", mode, 0, 2, WP_INVALID_ARGUMENT, error);
}

static bool decode_mask_array(const msgpack_object *mask, wp_vector_instruction *self, wp_error *error) {
  self->form = WP_MASK_ARRAY;
  if (mask->via.array.size != 2)
    return wp_refuse(error, mask, "mask", "a number of elements, or [low, high]");
  return wp_value_unsigned(&mask->via.array.ptr[0], "mask[0]", &self->mask[0], error) &&
         wp_value_unsigned(&mask->via.array.ptr[1], "mask[1]", &self->mask[1], error);
}

static bool decode_form(key_values values, wp_vector_instruction *self, wp_error *error) {
  bool counter = false;
  if (!wp_optional_flag(values[COUNTER_MODE], "counter_mode", &counter, error)) return false;
  const bool by_count = values[COUNT] && !values[MASK] && !values[REPEATS] && !counter;
  const bool by_mask = values[MASK] && !values[COUNT];
  if (!by_count && !by_mask) {
    return wp_fail(error, WP_INVALID_ARGUMENT,
                   "an instruction must have either count, or mask with any of repeats and counter_mode");
  }
  if (by_count) return wp_value_integer(values[COUNT], "count", &self->count, error);
  if (!wp_optional_integer(values[REPEATS], "repeats", &self->repeats, error)) return false;
  if (!counter && values[MASK]->type == MSGPACK_OBJECT_ARRAY)
    return decode_mask_array(values[MASK], self, error);
  self->form = counter ? WP_COUNTER_MODE : WP_SCALAR_MASK;
  return wp_value_integer(values[MASK], "mask", &self->count, error);
}

static bool decode_instruction(key_values values, wp_vector_instruction *self, wp_error *error) {
  int op = wp_value_choice(values[OP], "op", WP_NAMES(ops), error);
  int dtype = WP_FLOAT32;
  if (op < 0 || !wp_optional_choice(values[DTYPE], "dtype", WP_NAMES(wp_dtypes), &dtype, error)) return false;
  *self = (wp_vector_instruction){
      .kind = ops[op].kind,
      .form = WP_COUNT_FORM,
      .repeats = 1,
      .accumulates =
          ops[op].accumulates && (dtype == WP_FLOAT16 || dtype == WP_FLOAT32 || dtype == WP_INT32)};
  return decode_form(values, self, error) && decode_operands(values, dtype, self, error);
}

static bool decode_device(key_values values, wp_device *device, wp_error *error) {
  wp_job job = {0};
  return wp_job_decode_key(values[CHIP], "chip", &job, error) &&
         wp_job_decode_key(values[UB_BYTES], "ub_bytes", &job, error) && wp_device_for(&job, device, error);
}

static void write_verdict(const wp_vector_instruction *instruction, const wp_device *device, wp_writer *out) {
  wp_operand_verdict verdict;
  out->boolean(out, "legal", wp_operands_check(instruction, device->ub_bytes, &verdict));
  if (verdict.rule) {
    out->text(out, "rule", verdict.rule);
    out->text(out, "operand", keys[FIRST_OPERAND + verdict.operand]);
    out->text(out, "message", verdict.message);
  }
  out->begin_map(out, "reach");
  for (int role = 0; role < WP_OPERAND_ROLES; role++) {
    if (instruction->operands[role].given) out->integer(out, keys[FIRST_OPERAND + role], verdict.reach[role]);
  }
  out->end(out);
  const char *warning = wp_operands_warning(instruction);
  out->begin_list(out, "warnings");
  if (warning) out->text(out, NULL, warning);
  out->end(out);
}

bool wp_method_check_operands(wp_connection *connection, const wp_request *request, wp_error *error) {
  const msgpack_object *values[WP_COUNT(keys)];
  wp_vector_instruction instruction;
  wp_device device;
  if (!wp_map_split(request->params, "the instruction", WP_NAMES(keys), values, error) ||
      !decode_instruction(values, &instruction, error) || !decode_device(values, &device, error)) {
    return false;
  }
  write_verdict(&instruction, &device, wp_result_begin(connection, request->msgid));
  wp_result_end(connection);
  return true;
}
