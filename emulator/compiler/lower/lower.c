#include <stdlib.h>

#include "emulator/compiler/lower/passes.h"
#include "emulator/compiler/lower/translator.h"
#include "emulator/compiler/lowering.h"

static wp_bytecode lower(wp_arena *arena, ir_text ir) {
  wp_graph *graph = WP_NEW(arena, wp_graph, 1);
  graph->arena = arena;
  wp_translate(graph, wp_ir_open(arena, ir));
  wp_order_blocks(graph);
  wp_drop_dead_code(graph);
  wp_trace_uses(graph);
  wp_add_exit_moves(graph);
  wp_assign_registers(graph);
  wp_count_thread_registers(graph);
  return wp_emit(graph);
}

static bool try_to_lower(wp_arena *arena, ir_text ir, wp_bytecode *code) {
  if (setjmp(arena->escape)) return false;
  *code = lower(arena, ir);
  return true;
}

void *wp_lower(const char *ir, size_t ir_bytes, size_t *bytecode_bytes, wp_error *error) {
  wp_arena arena = {.error = error};
  wp_bytecode code;
  void *bytes = NULL;
  if (try_to_lower(&arena, (ir_text){ir, ir_bytes}, &code)) {
    bytes = wp_bytecode_join(&code, bytecode_bytes);
    if (!bytes) wp_error_set(error, WP_OVERLOADED, "memory ran out while compiling the kernel");
  }
  wp_arena_release(&arena);
  if (bytes && wp_bytecode_open(bytes, *bytecode_bytes, &code, error)) return bytes;
  free(bytes);
  return NULL;
}
