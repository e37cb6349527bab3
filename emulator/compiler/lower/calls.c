// Lowers calls: the entry's, ordinary ones, and the SIMT calls that start threads.
#include "emulator/base/numbers.h"
#include "emulator/compiler/lower/translator.h"

enum { MOST_CALL_DEPTH = 200 };

static wp_lowered copy_argument(wp_translator *translator, const ir_parameter *parameter,
                                wp_lowered pointer) {
  wp_graph *graph = translator->graph;
  const wp_array *copy =
      wp_local_array(translator, parameter->local, parameter->copied, parameter->alignment);
  wp_pointee to = {copy->address, copy->row.alignment}, from = {pointer.leaves[0], copy->row.alignment};
  wp_copy_bytes(translator, to, from, wp_constant_of(graph, WP_TYPE_LONG, copy->row.bytes), false);
  return wp_scalar_value(translator, pointer.type, copy->address);
}

static wp_lowered *gather_arguments(wp_translator *translator, const ir_instruction *call,
                                    const ir_function *function) {
  wp_lowered *arguments = WP_NEW(translator->graph->arena, wp_lowered, function->parameters.count);
  for (size_t i = 0; i < function->parameters.count; i++) {
    const ir_parameter *parameter = function->parameters.items[i];
    arguments[i] = wp_lower_operand(translator, call, i);
    wp_require(translator->graph, arguments[i].type == parameter->type &&
                                      (!parameter->copied || parameter->type->kind == IR_POINTER));
  }
  return arguments;
}

// Gives the callee its own copy of each struct that it takes by value. Threads share one that they only read.
static wp_lowered call_with(wp_translator *translator, const ir_function *function, wp_lowered *arguments,
                            bool starts_threads) {
  for (size_t i = 0; i < function->parameters.count; i++) {
    const ir_parameter *parameter = function->parameters.items[i];
    if (parameter->copied && !(starts_threads && parameter->is_read_only))
      arguments[i] = copy_argument(translator, parameter, arguments[i]);
  }
  return wp_inline(translator, function, arguments);
}

static wp_lowered pass_to_threads(wp_translator *translator, wp_graph_edge *edge, wp_lowered scalar) {
  wp_lowered passed = wp_new_value(translator, scalar.type);
  for (size_t i = 0; i < scalar.type->leaf_count; i++) {
    wp_node *leaf = passed.leaves[i] = scalar.leaves[i];
    if (wp_is_constant(leaf)) continue;
    passed.leaves[i] = wp_new_phi(translator->graph, edge->to, leaf->type);
    passed.leaves[i]->ones = leaf->ones;
    wp_add_move(translator->graph, edge, passed.leaves[i], leaf);
  }
  return passed;
}

static void note_thread_count(wp_graph *graph, const wp_fork *fork, uint32_t bound) {
  int64_t count = 1;
  for (int axis = 0; axis < WP_SIMT_AXES; axis++)
    count = wp_mul_sat(count, (uint32_t)fork->threads[axis]->ones);
  graph->header.most_threads = (uint32_t)wp_max(graph->header.most_threads, wp_min(count, bound));
}

static uint32_t stated_bound(const wp_translator *translator) {
  return translator->launch_bound ? translator->launch_bound : WP_DEFAULT_LAUNCH_BOUND;
}

static void start_threads(wp_translator *translator, const ir_function *function, wp_lowered *arguments) {
  wp_graph *graph = translator->graph;
  wp_fork *fork = &translator->frame->fork;
  fork->is_pending = false;
  // clang may pass the original of a struct in place of a copy, wherever that lies.
  for (size_t i = 0; i < function->parameters.count; i++) {
    const ir_parameter *parameter = function->parameters.items[i];
    const wp_array *array = parameter->copied ? wp_array_under(graph, arguments[i].leaves[0]) : NULL;
    if (parameter->copied && (!array || array->row.space != WP_SPACE_SCALAR_STACK))
      arguments[i] = copy_argument(translator, parameter, arguments[i]);
  }
  wp_graph_edge *edge = wp_end_block(graph, WP_OP_FORK, fork->threads[0], fork->threads[1], fork->threads[2]);
  wp_follow(graph, edge);
  for (size_t i = 0; i < function->parameters.count; i++)
    arguments[i] = pass_to_threads(translator, edge, arguments[i]);

  translator->is_in_fork = true;
  translator->launch_bound = 0;
  call_with(translator, function, arguments, true);
  translator->is_in_fork = false;
  if (graph->block) wp_follow(graph, wp_end_block(graph, WP_OP_JOIN, NULL, NULL, NULL));

  wp_set_fork_bound(&wp_terminator(edge->from)->form, stated_bound(translator));
  note_thread_count(graph, fork, stated_bound(translator));
}

static void check_depth(wp_translator *translator, const ir_global *callee) {
  wp_graph *graph = translator->graph;
  int depth = 0;
  for (const wp_frame *frame = translator->frame; frame; frame = frame->caller, depth++) {
    if (frame->function != callee->function) continue;
    wp_refuse_here(graph, "%s calls itself, and recursion is not supported",
                   wp_ir_global_name(graph->arena, callee));
  }
  if (depth > MOST_CALL_DEPTH) wp_refuse_here(graph, "calls are nested more than %d deep", MOST_CALL_DEPTH);
}

static wp_lowered call_undefined(wp_translator *translator, const ir_instruction *call,
                                 const ir_global *callee) {
  ir_text name = callee->name;
  wp_lowered result = {0};
  if (ir_strip_prefix(&name, "llvm.")) {
    if (wp_lower_intrinsic(translator, call, name, &result)) return result;
    wp_refuse_here(translator->graph, "this needs LLVM's built-in \"%.*s\", which is not supported",
                   (int)name.size, name.start);
  }
  if (ir_strip_prefix(&name, "__wp_") && wp_lower_builtin(translator, call, name, &result)) return result;
  wp_refuse_here(translator->graph, "the function %s is not defined in device code, and is not built in",
                 wp_ir_global_name(translator->graph->arena, callee));
}

wp_lowered wp_lower_call(wp_translator *translator, const ir_instruction *call) {
  if (call->callee->kind == IR_UNKNOWN) wp_refuse_here(translator->graph, "inline assembly is not supported");
  ir_global *callee = wp_global_under(call->callee);
  if (!callee || callee->is_variable)
    wp_refuse_here(translator->graph, "a call through a pointer is not supported");
  const ir_function *function = wp_ir_function(translator->module, callee);
  if (!function) return call_undefined(translator, call, callee);
  check_depth(translator, callee);
  wp_lowered *arguments = gather_arguments(translator, call, function);
  if (!translator->frame->fork.is_pending) return call_with(translator, function, arguments, false);
  start_threads(translator, function, arguments);
  return (wp_lowered){0};
}

static void finish_arrays(wp_translator *translator) {
  wp_graph *graph = translator->graph;
  graph->block = WP_NEW(graph->arena, wp_graph_block, 1);  // for what fails to fold, before it is refused
  WP_EACH(wp_array, array, graph->arrays) {
    graph->line = array->line;
    wp_array_contents(translator, array);
    if (!graph->header.is_mixed && array->row.space == WP_SPACE_SCALAR_STACK)
      array->row.space = WP_SPACE_PRIVATE;
  }
}

void wp_translate(wp_graph *graph, ir_module *module) {
  wp_translator translator = {graph, module};
  const ir_function *entry = wp_ir_function(module, wp_ir_global(module, ir_text_of(IR_ENTRY_NAME)));
  if (!entry || entry->parameters.count > 0)
    wp_refuse_here(graph, "clang's output has no function " IR_ENTRY_NAME "()");
  graph->block = graph->first_block = WP_NEW(graph->arena, wp_graph_block, 1);
  graph->header.most_threads = 1;
  wp_inline(&translator, entry, NULL);
  if (graph->block) wp_end_block(graph, WP_OP_RETURN, NULL, NULL, NULL);
  if (!graph->header.is_mixed) graph->header.most_threads = stated_bound(&translator);
  finish_arrays(&translator);
}
