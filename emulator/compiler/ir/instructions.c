// Parses instructions, and the constant expressions that look like them.
#include "emulator/base/numbers.h"
#include "emulator/compiler/ir/parser.h"

static const char *const mnemonics[] = {
    [IR_BINARY] = "add sub mul udiv sdiv urem srem shl lshr ashr and or xor fadd fsub fmul fdiv frem",
    [IR_NEGATE] = "fneg",
    [IR_COMPARE_INTEGERS] = "icmp",
    [IR_COMPARE_FLOATS] = "fcmp",
    [IR_CAST] = ("trunc zext sext fptoui fptosi uitofp sitofp fpext fptrunc "
                 "ptrtoint ptrtoaddr inttoptr bitcast addrspacecast"),
    [IR_SELECT] = "select",
    [IR_FREEZE] = "freeze",
    [IR_ADDRESS] = "getelementptr",
    [IR_ALLOCA] = "alloca",
    [IR_LOAD] = "load",
    [IR_STORE] = "store",
    [IR_EXTRACT_VALUE] = "extractvalue",
    [IR_INSERT_VALUE] = "insertvalue",
    [IR_EXTRACT_ELEMENT] = "extractelement",
    [IR_INSERT_ELEMENT] = "insertelement",
    [IR_SHUFFLE] = "shufflevector",
    [IR_CALL] = "call",
    [IR_PHI] = "phi",
    [IR_BRANCH] = "br",
    [IR_SWITCH] = "switch",
    [IR_RETURN] = "ret",
    [IR_UNREACHABLE] = "unreachable",
};

ir_opcode wp_ir_opcode(ir_text mnemonic) {
  for (int opcode = IR_BINARY; opcode < WP_COUNT(mnemonics); opcode++) {
    if (wp_ir_is_among(mnemonic, mnemonics[opcode])) return opcode;
  }
  return IR_UNSUPPORTED;
}

typedef struct {
  ir_lexer *lexer;
  ir_scope *scope;
  ir_instruction *instruction;
  int depth;
} reader;

static ir_value *add_operand(const reader *in, const ir_type *type) {
  ir_value *operand = wp_ir_parse_value(in->lexer, in->scope, type, in->depth);
  wp_add_item(in->lexer->module->arena, &in->instruction->operands, operand);
  return operand;
}

static void add_label(const reader *in) {
  wp_ir_accept_word(in->lexer, "label");
  ir_local *label = wp_ir_local(in->lexer, in->scope, wp_ir_expect(in->lexer, IR_TOKEN_LOCAL));
  wp_add_item(in->lexer->module->arena, &in->instruction->labels, label);
}

// Steps over a comma, unless only the alignment or metadata follows it.
static bool has_more(ir_lexer *lexer) {
  ir_lexer next = *lexer;
  if (!wp_ir_accept(&next, ',') || next.kind == IR_TOKEN_METADATA || ir_at_word(&next, "align")) return false;
  *lexer = next;
  return true;
}

// An operand may leave its type out: then it is an index, or has the type of the one before it.
static void parse_operands(const reader *in) {
  ir_opcode opcode = in->instruction->opcode;
  const ir_type *type = NULL;
  do {
    wp_ir_parse_attributes(in->lexer);
    if (ir_at_word(in->lexer, "label")) {
      add_label(in);
      continue;
    }
    bool is_pair = opcode == IR_BINARY || opcode == IR_COMPARE_INTEGERS || opcode == IR_COMPARE_FLOATS;
    bool has_indices = opcode == IR_EXTRACT_VALUE || opcode == IR_INSERT_VALUE;
    if (type && has_indices && !wp_ir_at_type(in->lexer)) {
      type = wp_ir_integer_type(in->lexer->module, 32);
    } else if (!type || !is_pair || !in->scope) {
      type = wp_ir_parse_type(in->lexer);
    }
    if (type->kind != IR_VOID) add_operand(in, type);
  } while (has_more(in->lexer));
}

static void parse_phi(const reader *in) {
  do {
    wp_ir_expect(in->lexer, '[');
    add_operand(in, in->instruction->type);
    wp_ir_expect(in->lexer, ',');
    add_label(in);
    wp_ir_expect(in->lexer, ']');
  } while (has_more(in->lexer));
}

static void parse_cases(const reader *in) {
  wp_ir_expect(in->lexer, '[');
  while (!wp_ir_accept(in->lexer, ']')) {
    if (wp_ir_accept(in->lexer, '\n')) continue;
    add_operand(in, wp_ir_parse_type(in->lexer));
    wp_ir_expect(in->lexer, ',');
    add_label(in);
  }
}

// Only hints take metadata, so an argument of that type ends the list.
static void parse_call(const reader *in) {
  ir_instruction *call = in->instruction;
  call->callee = wp_ir_parse_value(in->lexer, in->scope, wp_ir_pointer_type(), in->depth);
  if (call->callee->kind == IR_UNKNOWN) return;
  wp_ir_expect(in->lexer, '(');
  for (; !wp_ir_accept(in->lexer, ')'); wp_ir_accept(in->lexer, ',')) {
    const ir_type *type = wp_ir_parse_type(in->lexer);
    if (type->kind == IR_VOID) return;
    uint64_t alignment = wp_ir_parse_attributes(in->lexer).alignment;
    add_operand(in, type)->alignment = alignment;
  }
}

static bool starts_with_type(ir_opcode opcode) {
  return opcode == IR_ADDRESS || opcode == IR_ALLOCA || opcode == IR_LOAD || opcode == IR_CALL ||
         opcode == IR_PHI;
}

// All that follows the mnemonic and its flags.
static void parse_body(const reader *in) {
  ir_instruction *instruction = in->instruction;
  if (starts_with_type(instruction->opcode)) instruction->type = wp_ir_parse_type(in->lexer);
  switch (instruction->opcode) {
    case IR_UNSUPPORTED:
    case IR_UNREACHABLE: return;
    case IR_CALL: parse_call(in); return;
    case IR_PHI: parse_phi(in); return;
    default:
      if (!instruction->type || has_more(in->lexer)) parse_operands(in);
  }
  if (instruction->opcode == IR_SWITCH) parse_cases(in);
  if (instruction->opcode == IR_CAST) {
    wp_ir_expect(in->lexer, IR_TOKEN_WORD);  // to
    instruction->type = wp_ir_parse_type(in->lexer);
  }
}

// The mnemonic, and the words after it. The last of those is a comparison's predicate.
static ir_instruction *parse_head(ir_lexer *lexer) {
  ir_instruction *instruction = WP_NEW(lexer->module->arena, ir_instruction, 1);
  instruction->word = wp_ir_expect(lexer, IR_TOKEN_WORD);
  instruction->opcode = wp_ir_opcode(instruction->word);
  if (instruction->opcode == IR_CALL) wp_ir_parse_attributes(lexer);
  bool compares = instruction->opcode == IR_COMPARE_INTEGERS || instruction->opcode == IR_COMPARE_FLOATS;
  for (; lexer->kind == IR_TOKEN_WORD && !wp_ir_at_type(lexer); wp_ir_advance(lexer)) {
    instruction->is_volatile |= wp_ir_is_among(lexer->token, "volatile atomic");
    instruction->is_disjoint |= ir_at_word(lexer, "disjoint");
    if (compares) instruction->word = lexer->token;
    if (ir_at_word(lexer, "inrange")) {
      while (lexer->kind != ')' && !ir_at_line_end(lexer)) wp_ir_advance(lexer);
    }
  }
  return instruction;
}

ir_instruction *wp_ir_parse_expression(ir_lexer *lexer, int depth) {
  ir_instruction *expression = parse_head(lexer);
  if (expression->opcode >= IR_ALLOCA) wp_ir_expected(lexer, "a constant");
  wp_ir_expect(lexer, '(');
  parse_body(&(reader){lexer, NULL, expression, depth});
  wp_ir_expect(lexer, ')');
  return expression;
}

void wp_ir_parse_line_end(ir_lexer *lexer, uint64_t *alignment, const ir_line **line) {
  while (!ir_at_line_end(lexer)) {
    bool names_line = lexer->kind == IR_TOKEN_METADATA && ir_is(lexer->token, "dbg");
    if (wp_ir_accept_word(lexer, "align")) {
      *alignment = wp_ir_expect_count(lexer);
    } else {
      wp_ir_advance(lexer);
    }
    if (names_line) *line = wp_ir_line(lexer->module, lexer->token);
  }
}

ir_instruction *wp_ir_parse_instruction(ir_lexer *lexer, ir_scope *scope) {
  ir_local *result = NULL;
  if (lexer->kind == IR_TOKEN_LOCAL) {
    result = wp_ir_local(lexer, scope, wp_ir_expect(lexer, IR_TOKEN_LOCAL));
    wp_ir_expect(lexer, '=');
  }
  if (lexer->kind == IR_TOKEN_WORD && wp_ir_is_among(lexer->token, "tail musttail notail"))
    wp_ir_advance(lexer);
  ir_instruction *instruction = parse_head(lexer);
  instruction->result = result;
  parse_body(&(reader){lexer, scope, instruction, 0});
  wp_ir_parse_line_end(lexer, &instruction->alignment, &instruction->line);
  return instruction;
}
