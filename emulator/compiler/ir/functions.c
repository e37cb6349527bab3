// Parses a function, and links and orders its blocks.
#include "emulator/compiler/ir/parser.h"

typedef struct {
  ir_lexer *lexer;
  wp_arena *arena;
  ir_scope scope;
  ir_function *function;
  size_t numbered_parameters;
} reader;

static void parse_parameters(reader *in) {
  wp_ir_expect(in->lexer, '(');
  for (; !wp_ir_accept(in->lexer, ')'); wp_ir_accept(in->lexer, ',')) {
    if (wp_ir_accept_word(in->lexer, "...")) continue;
    const ir_type *type = wp_ir_parse_type(in->lexer);
    ir_attributes attributes = wp_ir_parse_attributes(in->lexer);
    ir_text name = wp_ir_expect(in->lexer, IR_TOKEN_LOCAL);
    if (name.size > 0 && ir_is_digit(name.start[0])) in->numbered_parameters++;
    ir_parameter *parameter = WP_NEW(in->arena, ir_parameter, 1);
    *parameter = (ir_parameter){wp_ir_local(in->lexer, &in->scope, name), type, attributes.copied,
                                attributes.alignment, attributes.is_read_only};
    wp_add_item(in->arena, &in->function->parameters, parameter);
  }
}

// A first block without a label has the number after the parameters'.
static ir_local *parse_label(reader *in) {
  ir_lexer after = *in->lexer;
  wp_ir_advance(&after);
  ir_text name = in->lexer->token;
  if (wp_ir_accept(&after, ':')) {
    *in->lexer = after;
  } else {
    name = ir_text_of(wp_arena_print(in->arena, "%zu", in->numbered_parameters));
  }
  return wp_ir_local(in->lexer, &in->scope, name);
}

static void skip_empty_lines(ir_lexer *lexer) {
  while (wp_ir_accept(lexer, '\n')) continue;
}

static bool at_block_end(const ir_lexer *lexer) {
  ir_lexer after = *lexer;
  wp_ir_advance(&after);
  return lexer->kind == '}' || after.kind == ':';
}

// A block that ends in an unsupported instruction gets no successors.
static ir_block *parse_block(reader *in) {
  ir_local *label = parse_label(in);
  if (label->block) wp_ir_expected(in->lexer, "a new label");
  ir_block *block = label->block = WP_NEW(in->arena, ir_block, 1);
  ir_opcode last = IR_PHI;
  skip_empty_lines(in->lexer);
  while (last < IR_BRANCH && !at_block_end(in->lexer)) {
    ir_instruction *instruction = wp_ir_parse_instruction(in->lexer, &in->scope);
    last = instruction->opcode;
    if (instruction->labels.count > 0 && last != IR_PHI && last != IR_BRANCH && last != IR_SWITCH)
      wp_ir_expected(in->lexer, "a value in place of a label");
    wp_add_item(in->arena, last == IR_PHI ? &block->phis : &block->instructions, instruction);
    skip_empty_lines(in->lexer);
  }
  if (last < IR_BRANCH && last != IR_UNSUPPORTED) wp_ir_expected(in->lexer, "the end of a block");
  return block;
}

static ir_block *labelled(const reader *in, const ir_instruction *instruction, size_t index) {
  const ir_local *label = instruction->labels.items[index];
  if (!label->block) wp_ir_expected(in->lexer, "a block that a label names");
  return label->block;
}

static void gather_incoming(reader *in, const ir_block *block) {
  for (size_t i = 0; i < block->phis.count; i++) {
    const ir_instruction *phi = block->phis.items[i];
    for (size_t j = 0; j < phi->labels.count; j++) {
      const ir_block *key[] = {labelled(in, phi, j), block};
      void **slot = wp_ir_slot(in->arena, &in->function->incoming, key, sizeof key);
      if (!*slot) *slot = WP_NEW(in->arena, wp_items, 1);
      wp_items *values = *slot;
      if (values->count == i) wp_add_item(in->arena, values, phi->operands.items[j]);
    }
  }
}

const wp_items *wp_ir_incoming(const ir_function *function, const ir_block *from, const ir_block *to) {
  static const wp_items none;
  const ir_block *key[] = {from, to};
  const wp_items *values = wp_ir_get(&function->incoming, key, sizeof key);
  return values ? values : &none;
}

static void order_blocks(reader *in, ir_block *first, size_t count) {
  typedef struct {
    ir_block *block;
    size_t visited;
  } step;
  step *path = WP_NEW(in->arena, step, count);
  void **order = WP_NEW(in->arena, void *, count);
  size_t depth = 1, unplaced = count;
  path[0].block = first;
  first->is_reached = first->is_on_path = true;
  while (depth > 0) {
    step *top = &path[depth - 1];
    const ir_instruction *last = top->block->instructions.items[top->block->instructions.count - 1];
    if (top->visited == last->labels.count) {
      top->block->is_on_path = false;
      order[--unplaced] = top->block;
      depth--;
      continue;
    }
    top->visited++;
    ir_block *next = labelled(in, last, last->labels.count - top->visited);
    next->is_loop_header |= next->is_on_path;
    if (next->is_reached) continue;
    next->is_reached = next->is_on_path = true;
    path[depth++] = (step){next, 0};
  }
  in->function->blocks = (wp_items){order + unplaced, count - unplaced, count - unplaced};
}

ir_function *wp_ir_parse_function(ir_lexer *lexer) {
  reader in = {lexer, lexer->module->arena, .function = WP_NEW(lexer->module->arena, ir_function, 1)};
  ir_function *function = in.function;
  wp_ir_parse_attributes(lexer);
  function->result = wp_ir_parse_type(lexer);
  wp_ir_expect(lexer, IR_TOKEN_GLOBAL);
  parse_parameters(&in);
  wp_ir_parse_line_end(lexer, &(uint64_t){0}, &function->line);
  skip_empty_lines(lexer);

  ir_block *first = parse_block(&in);
  size_t count = 1;
  for (; lexer->kind != '}'; count++) parse_block(&in);
  order_blocks(&in, first, count);
  for (size_t i = 0; i < function->blocks.count; i++) {
    ir_block *block = function->blocks.items[i];
    block->index = i;
    gather_incoming(&in, block);
  }
  if (first->is_loop_header || first->phis.count > 0) wp_ir_expected(lexer, "a block to start at");
  function->local_count = in.scope.count;
  return function;
}
