// The validator, with the machine behind it. Random bytes seldom pass as a program, so the input steers a
// writer of well-typed ones, in any order and with any edges, and its last bytes then damage the result.
#include "tests/fuzz/machine.h"
#include "tests/fuzz/target.h"

enum {
  CONSTANTS = 12,
  REGISTERS = CONSTANTS + 24,
  PARAMETERS = 5,  // as a max pool's kernel has
  ARRAYS = 5,
  MOST_BLOCKS = 12,
  MOST_INSTRUCTIONS = 200,
  MOVES = 3
};

typedef struct {
  const uint8_t *next, *end;
  wp_bytecode_header header;
  uint8_t register_types[REGISTERS];
  wp_instruction instructions[MOST_INSTRUCTIONS];
  wp_basic_block blocks[MOST_BLOCKS];
  wp_move moves[2 * MOST_BLOCKS * MOVES];
} writer;

static uint8_t below(writer *self, int limit) {
  return (uint8_t)(self->next < self->end ? *self->next++ % limit : 0);
}

// Registers take the three types in turn.
static uint16_t any_register(writer *self, int type, int first) {
  return (uint16_t)(first + below(self, (REGISTERS - first) / WP_TYPE_COUNT) * WP_TYPE_COUNT + type);
}

static uint16_t register_for(writer *self, int letter, int own_type, int first) {
  if (letter == '-') return WP_NO_REGISTER;
  static const char type_letters[] = "mwl";  // in the order of the types
  const char *fixed = strchr(type_letters, letter);
  return any_register(self, fixed ? (int)(fixed - type_letters) : own_type, first);
}

static int modes_of(wp_opcode opcode) {
  static const int counts[WP_OPCODE_COUNT] = {[WP_OP_MATH] = WP_MATH_COUNT,
                                              [WP_OP_COORDINATE] = 12,
                                              [WP_OP_ARGUMENT] = PARAMETERS,
                                              [WP_OP_SHUFFLE] = WP_SHUFFLE_COUNT,
                                              [WP_OP_REDUCE] = 3,
                                              [WP_OP_LOAD] = WP_LOAD_MODE_COUNT,
                                              [WP_OP_STORE] = 2,
                                              [WP_OP_ATOMIC] = WP_COMBINE_COUNT,
                                              [WP_OP_FENCE] = 2,
                                              [WP_OP_SLESS] = 2,
                                              [WP_OP_EQUAL] = 2,
                                              [WP_OP_FORK] = 256};
  return counts[opcode] ? counts[opcode] : 1;
}

static void write_instruction(writer *self, wp_opcode opcode) {
  const char *signature = wp_opcodes[opcode].signature;
  const uint8_t type = strchr(signature, 'A') ? below(self, WP_TYPE_COUNT) : WP_TYPE_WORD + below(self, 2);
  wp_instruction *instruction = &self->instructions[self->header.instruction_count++];
  *instruction = (wp_instruction){opcode, type, below(self, modes_of(opcode)), .alignment = 1};
  instruction->bytes = type == WP_TYPE_LONG ? 8 : 4 >> below(self, 3);
  if (opcode == WP_OP_FORK) wp_set_fork_bound(instruction, 1 + 8U * instruction->mode);
  instruction->number = below(self, instruction->bytes == 4 ? WP_NUMBER_BOOL : WP_NUMBER_FLOAT);
  instruction->result = register_for(self, signature[0], type, CONSTANTS);
  for (size_t i = 0; i < 3; i++)
    instruction->operands[i] =
        register_for(self, i + 2 < strlen(signature) ? signature[i + 2] : '-', type, 0);
}

static void write_block(writer *self, wp_basic_block *block) {
  static const wp_opcode pure_ends[] = {WP_OP_BRANCH, WP_OP_JUMP, WP_OP_RETURN, WP_OP_BARRIER};
  for (int count = below(self, MOST_INSTRUCTIONS / MOST_BLOCKS); count > 0; count--)
    write_instruction(self, below(self, WP_OP_JUMP));
  wp_opcode end = self->header.is_mixed ? (wp_opcode)(WP_OP_JUMP + below(self, WP_OPCODE_COUNT - WP_OP_JUMP))
                                        : pure_ends[below(self, 4)];
  write_instruction(self, end);
  block->end = self->header.instruction_count;
  for (wp_edge *edge = block->edges; edge < block->edges + wp_edge_count(end); edge++) {
    edge->target = below(self, (int)self->header.block_count);
    edge->move_count = below(self, MOVES + 1);
    edge->first_move = self->header.move_count;
    for (int i = 0; i < edge->move_count; i++) {
      int type = below(self, WP_TYPE_COUNT);
      uint16_t to = any_register(self, type, CONSTANTS);
      self->moves[self->header.move_count++] = (wp_move){to, any_register(self, type, 0)};
    }
  }
}

static void *write_program(writer *self, size_t *size) {
  static const wp_bytecode_array arrays[ARRAYS] = {{0, 300, 4, WP_SPACE_UB, 0, {4, 1}},
                                                   {0, 0, 32, WP_SPACE_DYNAMIC_UB, 0, {2, 1}},
                                                   {0, 40, 8, WP_SPACE_SCALAR_STACK, 0, {1, 1}},
                                                   {0, 24, 4, WP_SPACE_PRIVATE, 4, {4, 1}},
                                                   {0, 21, 1, WP_SPACE_PRIVATE, 0, {1, 1}}};
  static const wp_bytecode_parameter parameters[PARAMETERS] = {{0, 1, WP_NUMBER_OPAQUE, 0, {8, 1}},
                                                               {0, 1, WP_NUMBER_OPAQUE, 0, {4, 0}},
                                                               {0, 1, WP_NUMBER_OPAQUE, 0, {2, 1}},
                                                               {0, 1, WP_NUMBER_OPAQUE, 0, {8, 0}},
                                                               {0, 1, WP_NUMBER_OPAQUE, 0, {8, 1}}};
  self->header = (wp_bytecode_header){WP_BYTECODE_MAGIC,
                                      WP_BYTECODE_VERSION,
                                      .is_mixed = below(self, 2),
                                      .allocated_bytes = 512,
                                      .allocated_grain = 4,
                                      .constant_count = CONSTANTS,
                                      .line_count = 1,
                                      .array_count = ARRAYS,
                                      .parameter_count = PARAMETERS,
                                      .register_count = REGISTERS,
                                      .string_bytes = 2};
  self->header.most_threads = 64U << below(self, 6);
  self->header.block_count = 1 + below(self, MOST_BLOCKS);
  uint64_t constants[CONSTANTS] = {0, 1, 4, 1, 33, 1, 0, 0x80000000};
  constants[8] = wp_pointer_to(1 + below(self, ARRAYS + 1));
  constants[10] = below(self, 256);
  constants[11] = (uint64_t)below(self, 256) << below(self, 57);
  for (int i = 0; i < REGISTERS; i++) self->register_types[i] = (uint8_t)(i % WP_TYPE_COUNT);
  for (uint32_t i = 0; i < self->header.block_count; i++) write_block(self, &self->blocks[i]);
  return wp_bytecode_join(&(wp_bytecode){.header = &self->header,
                                         .constants = constants,
                                         .instructions = self->instructions,
                                         .blocks = self->blocks,
                                         .moves = self->moves,
                                         .lines = &(wp_source_line){0, 1},
                                         .arrays = arrays,
                                         .parameters = parameters,
                                         .register_types = self->register_types,
                                         .strings = "k"},
                          size);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  writer self = {data, data + size};
  const uint8_t choice = below(&self, 256);
  const int damage = below(&self, 16) - 12;  // bytes to change: mostly none
  size_t bytes = 0;
  uint8_t *program = write_program(&self, &bytes);
  for (int i = 0; i < damage; i++) {
    size_t high = below(&self, 256);
    size_t at = (high << 8 | below(&self, 256)) % bytes;
    program[at] = below(&self, 256);
  }
  launch_bytecode(program, bytes, choice);
  profile_bytecode(program, bytes, choice);
  free(program);
  return 0;
}
