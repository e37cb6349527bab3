// Lowers the calls that include/warpool/builtins.h declares.
#include "emulator/base/numbers.h"
#include "emulator/compiler/lower/translator.h"

typedef struct builtin builtin;

typedef struct {
  wp_translator *translator;
  wp_graph *graph;
  const ir_instruction *call;
  const builtin *row;
} site;

struct builtin {
  const char *name;
  wp_node *(*lower)(const site *at);  // returns the call's value, if it has one
  wp_opcode opcode;
  int fields;  // of the instruction, that its first arguments give in this order:
};

enum { MODE = 1, NUMBER = 2, BYTES = 4 };

static uint64_t constant(const site *at, size_t index) {
  return wp_constant_operand(at->translator, at->call, index);
}
static wp_node *operand(const site *at, size_t index) {
  return wp_scalar_operand(at->translator, at->call, index);
}

static const char *text(const site *at, size_t index) {
  ir_global *global = wp_global_under(wp_ir_operand(at->translator, at->call, index));
  const ir_variable *variable = global ? wp_ir_variable(at->translator->module, global) : NULL;
  wp_require(at->graph, variable && variable->contents);
  return variable->contents->kind == IR_STRING ? variable->contents->string.start : "";
}

static wp_node *lower_instruction(const site *at) {
  wp_instruction form = {.opcode = at->row->opcode,
                         .type = at->call->type->bits > 32 ? WP_TYPE_LONG : WP_TYPE_WORD};
  size_t next = 0;
  if (at->row->fields & MODE) form.mode = (uint8_t)constant(at, next++);
  if (at->row->fields & NUMBER) form.number = (uint8_t)constant(at, next++);
  if (at->row->fields & BYTES) form.bytes = (uint8_t)constant(at, next++);
  if (form.opcode == WP_OP_ATOMIC) {
    if (form.type == WP_TYPE_LONG) form.bytes = 8;
    form.alignment = form.bytes;
    wp_require_writable(at->graph, operand(at, next));
  }
  wp_node *operands[3] = {0};
  for (size_t i = 0; wp_operand_letters(form.opcode)[i]; i++) operands[i] = operand(at, next++);
  if (wp_is_pure(form.opcode)) return wp_build(at->graph, form, operands[0], operands[1], operands[2]);
  return wp_append(at->graph, form, operands[0], operands[1], operands[2]);
}

static wp_node *lower_coordinate(const site *at) {
  wp_instruction form = {.opcode = WP_OP_COORDINATE,
                         .mode = (uint8_t)(constant(at, 0) * WP_SIMT_AXES + constant(at, 1))};
  return wp_build(at->graph, form, NULL, NULL, NULL);
}

static wp_node *describe_entry(const site *at) {
  at->graph->name = text(at, 0);
  return NULL;
}

static wp_node *describe_parameter(const site *at) {
  if (at->graph->parameters.count == WP_MAX_PARAMETERS)
    wp_refuse_here(at->graph, "the entry has more than %d parameters", WP_MAX_PARAMETERS);
  wp_parameter *parameter = WP_NEW(at->graph->arena, wp_parameter, 1);
  parameter->name = text(at, 0);
  parameter->row = (wp_bytecode_parameter){.is_pointer = constant(at, 1) != 0,
                                           .number = (uint8_t)constant(at, 2),
                                           .bytes = (uint16_t)constant(at, 3)};
  wp_add_item(at->graph->arena, &at->graph->parameters, parameter);
  return NULL;
}

// The first is the outermost function's.
static wp_node *state_launch_bound(const site *at) {
  uint64_t bound = constant(at, 0);
  if (bound < 1 || bound > WP_MAX_LAUNCH_BOUND)
    wp_refuse_here(at->graph, "the launch bound is %lu; it must be from 1 to %d", bound, WP_MAX_LAUNCH_BOUND);
  if (!at->translator->launch_bound) at->translator->launch_bound = (uint32_t)bound;
  return NULL;
}

static wp_node *find_static_ub(const site *at) {
  const ir_global *identity = wp_global_under(wp_ir_operand(at->translator, at->call, 0));
  wp_require(at->graph, identity != NULL);
  return wp_find_array(at->translator, identity, WP_SPACE_UB, text(at, 1), constant(at, 2), constant(at, 3))
      ->address;
}

static wp_node *find_dynamic_ub(const site *at) {
  return wp_find_array(at->translator, NULL, WP_SPACE_DYNAMIC_UB, text(at, 0), 0, WP_UB_GRANULE)->address;
}

static void require_scalar_code(const site *at, const char *what) {
  if (at->translator->is_in_fork)
    wp_refuse_here(at->graph, "%s belongs in scalar code, not in a SIMT function", what);
  at->graph->header.is_mixed = true;
}

static wp_node *announce_fork(const site *at) {
  require_scalar_code(at, "a SIMT call, or a copy or fill of a whole tensor,");
  wp_fork *fork = &at->translator->frame->fork;
  fork->is_pending = true;
  for (int axis = 0; axis < WP_SIMT_AXES; axis++) fork->threads[axis] = operand(at, (size_t)axis);
  return NULL;
}

// The threads joined when their function returned. If clang dropped that call, they had nothing to do.
static wp_node *end_fork(const site *at) {
  at->translator->frame->fork.is_pending = false;
  return NULL;
}

static wp_node *lower_barrier(const site *at) {
  if (at->row->opcode == WP_OP_SYNC_ALL) require_scalar_code(at, "SyncAll");
  wp_follow(at->graph, wp_end_block(at->graph, at->row->opcode, NULL, NULL, NULL));
  return NULL;
}

static wp_node *lower_assert(const site *at) {
  wp_trap_if(at->graph, wp_not(at->graph, operand(at, 0)), WP_TRAP_ASSERTION);
  return NULL;
}

static const builtin builtins[] = {
    {"coordinate", lower_coordinate},
    {"tiling_key", lower_instruction, WP_OP_TILING_KEY},
    {"number_argument", lower_instruction, WP_OP_ARGUMENT, MODE},
    {"pointer_argument", lower_instruction, WP_OP_ARGUMENT, MODE},
    {"describe_entry", describe_entry},
    {"describe_parameter", describe_parameter},
    {"launch_bound", state_launch_bound},
    {"static_ub", find_static_ub},
    {"dynamic_ub", find_dynamic_ub},
    {"ub_allocate", lower_instruction, WP_OP_UB_ALLOCATE},
    {"ub_release", lower_instruction, WP_OP_UB_RELEASE},
    {"fork", announce_fork},
    {"join", end_fork},
    {"barrier", lower_barrier, WP_OP_BARRIER},
    {"sync_all", lower_barrier, WP_OP_SYNC_ALL},
    {"fence", lower_instruction, WP_OP_FENCE, MODE},
    {"ballot", lower_instruction, WP_OP_BALLOT},
    {"shuffle", lower_instruction, WP_OP_SHUFFLE, MODE},
    {"reduce", lower_instruction, WP_OP_REDUCE, MODE | NUMBER},
    {"atomic32", lower_instruction, WP_OP_ATOMIC, MODE | NUMBER | BYTES},
    {"atomic64", lower_instruction, WP_OP_ATOMIC, MODE | NUMBER},
    {"assert", lower_assert},
    {"multiply_high32", lower_instruction, WP_OP_MUL_HIGH},
    {"multiply_high64", lower_instruction, WP_OP_MUL_HIGH},
    {"half_to_float", lower_instruction, WP_OP_HALF_TO_FLOAT},
    {"float_to_half", lower_instruction, WP_OP_FLOAT_TO_HALF},
    {"float_to_bfloat16", lower_instruction, WP_OP_FLOAT_TO_BFLOAT16},
    {"float_to_int32", lower_instruction, WP_OP_FLOAT_TO_SIGNED},
    {"float_to_uint32", lower_instruction, WP_OP_FLOAT_TO_UNSIGNED},
    {"float_to_int64", lower_instruction, WP_OP_FLOAT_TO_SIGNED},
    {"float_to_uint64", lower_instruction, WP_OP_FLOAT_TO_UNSIGNED},
};

#define MATH_NAME(name) #name,
static const char *const math_names[WP_MATH_COUNT] = {WP_UNARY_MATH(MATH_NAME) WP_BINARY_MATH(MATH_NAME)};

bool wp_lower_math(wp_translator *translator, const ir_instruction *call, ir_text name, wp_lowered *result) {
  for (int function = 0; function < WP_MATH_COUNT; function++) {
    if (!ir_is(name, math_names[function])) continue;
    wp_node *a = wp_scalar_operand(translator, call, 0);
    wp_node *b = wp_scalar_operand(translator, call, call->operands.count - 1);
    wp_instruction form = {.opcode = WP_OP_MATH, .type = WP_TYPE_WORD, .mode = (uint8_t)function};
    *result = wp_scalar_value(translator, call->type, wp_build(translator->graph, form, a, b, NULL));
    return true;
  }
  return false;
}

bool wp_lower_builtin(wp_translator *translator, const ir_instruction *call, ir_text name,
                      wp_lowered *result) {
  if (ir_strip_prefix(&name, "math_")) return wp_lower_math(translator, call, name, result);
  for (const builtin *row = builtins; row < builtins + WP_COUNT(builtins); row++) {
    if (!ir_is(name, row->name)) continue;
    wp_node *value = row->lower(&(site){translator, translator->graph, call, row});
    if (value && value->type != WP_TYPE_COUNT) *result = wp_scalar_value(translator, call->type, value);
    return true;
  }
  return false;
}
