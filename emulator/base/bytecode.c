// Validates bytecode. The machine trusts nothing about a program but what is checked here.
#include "emulator/base/bytecode.h"

#include <stdlib.h>
#include <string.h>

#include "emulator/base/numbers.h"

#define OPCODE_ROW(name, signature) {#name, signature},
const wp_opcode_info wp_opcodes[WP_OPCODE_COUNT] = {WP_OPCODES(OPCODE_ROW)};

enum { TABLE_COUNT = 10, ANY_MODE = 256 };

typedef struct {
  const char *name;
  size_t offset;  // of its pointer in wp_bytecode
  size_t rows, row_bytes, most_rows;
} table;

#define TABLE(field, rows, most) \
  { #field, offsetof(wp_bytecode, field), rows, sizeof *((wp_bytecode *)0)->field, most }

// Each table's size keeps the next one aligned.
static void list_tables(const wp_bytecode_header *header, table tables[TABLE_COUNT]) {
  const table all[TABLE_COUNT] = {
      TABLE(header, 1, 1),
      TABLE(constants, header->constant_count, WP_MAX_CONSTANTS),
      TABLE(instructions, header->instruction_count, WP_MAX_INSTRUCTIONS),
      TABLE(blocks, header->block_count, WP_MAX_BASIC_BLOCKS),
      TABLE(moves, header->move_count, WP_MAX_BYTECODE_BYTES),
      TABLE(lines, header->line_count, WP_MAX_INSTRUCTIONS),
      TABLE(arrays, header->array_count, WP_MAX_ARRAYS),
      TABLE(parameters, header->parameter_count, WP_MAX_PARAMETERS),
      TABLE(register_types, header->register_count, (size_t)header->constant_count + WP_MAX_VARIABLES),
      TABLE(strings, header->string_bytes, WP_MAX_BYTECODE_BYTES),
  };
  memcpy(tables, all, sizeof all);
}

static size_t bytes_of(const table *each) { return each->rows * each->row_bytes; }

void *wp_bytecode_join(const wp_bytecode *code, size_t *size) {
  table tables[TABLE_COUNT];
  list_tables(code->header, tables);
  *size = 0;
  for (int i = 0; i < TABLE_COUNT; i++) *size += bytes_of(&tables[i]);
  char *bytes = malloc(*size);
  size_t at = 0;
  for (int i = 0; bytes && i < TABLE_COUNT; i++) {
    const void *rows = *(const void *const *)((const char *)code + tables[i].offset);
    if (tables[i].rows > 0) memcpy(bytes + at, rows, bytes_of(&tables[i]));
    at += bytes_of(&tables[i]);
  }
  return bytes;
}

static bool refuse(const char *part, size_t row, const char *problem, wp_error *error) {
  return wp_fail(error, WP_INVALID_ARGUMENT, "the kernel's bytecode is malformed: %s %zu %s", part, row,
                 problem);
}

static bool find_tables(const char *bytes, size_t size, wp_bytecode *code, wp_error *error) {
  const wp_bytecode_header *header = (const wp_bytecode_header *)bytes;
  if (size < sizeof *header || header->magic != WP_BYTECODE_MAGIC)
    return wp_fail(error, WP_INVALID_ARGUMENT,
                   "the kernel is not warpool's bytecode; compile it on the client");
  if (header->version != WP_BYTECODE_VERSION) {
    return wp_fail(
        error, WP_INVALID_ARGUMENT,
        "the kernel's bytecode has version %u, and this release runs %d; compile it with this release",
        header->version, WP_BYTECODE_VERSION);
  }
  if (size > WP_MAX_BYTECODE_BYTES) {
    return wp_fail(error, WP_TOO_LARGE, "the kernel's bytecode has %zu bytes; the limit is %d", size,
                   WP_MAX_BYTECODE_BYTES);
  }
  table tables[TABLE_COUNT];
  list_tables(header, tables);
  size_t at = 0;
  for (const table *each = tables; each < tables + TABLE_COUNT; each++) {
    if (each->rows > each->most_rows) {
      return wp_fail(error, WP_TOO_LARGE, "the kernel has %zu %s; the limit is %zu", each->rows, each->name,
                     each->most_rows);
    }
    if (bytes_of(each) > size - at) return refuse("byte", size, "ends it before its tables do", error);
    *(const void **)((char *)code + each->offset) = bytes + at;
    at += bytes_of(each);
  }
  return at == size || refuse("byte", at, "lies past its tables", error);
}

static bool is_power_of_two(uint32_t number, uint32_t most) {
  return number > 0 && number <= most && (number & (number - 1)) == 0;
}

static bool is_name(const wp_bytecode *code, uint32_t name) {
  int64_t room = wp_min((int64_t)code->header->string_bytes - name, WP_MAX_NAME_BYTES);
  return room > 0 && memchr(code->strings + name, 0, (size_t)room);
}

static bool check_header(const wp_bytecode *code, wp_error *error) {
  const wp_bytecode_header *header = code->header;
  if (!is_name(code, header->name) || header->is_mixed > 1 || header->most_threads < 1 ||
      header->most_threads > WP_MAX_LAUNCH_BOUND || header->allocated_bytes > WP_MAX_SIMT_UB_BYTES ||
      !is_power_of_two(header->allocated_grain, 8) || header->constant_count > header->register_count ||
      header->block_count == 0) {
    return refuse("header", 0, "has a value out of range", error);
  }
  for (size_t i = 0; i < header->register_count; i++) {
    static const uint64_t most[WP_TYPE_COUNT] = {1, UINT32_MAX, UINT64_MAX};
    uint8_t type = code->register_types[i];
    if (type >= WP_TYPE_COUNT || (i < header->constant_count && code->constants[i] > most[type]))
      return refuse("register", i, "has a bad type or value", error);
  }
  for (size_t i = 0; i < header->line_count; i++) {
    if (!is_name(code, code->lines[i].file)) return refuse("line", i, "has no file", error);
  }
  return true;
}

// Whether the machine has numbers of this kind and size.
static bool is_number(uint8_t number, uint32_t bytes) {
  static const uint8_t sizes[WP_NUMBER_KIND_COUNT] = {[WP_NUMBER_SIGNED] = 1 | 2 | 4 | 8,
                                                      [WP_NUMBER_UNSIGNED] = 1 | 2 | 4 | 8,
                                                      [WP_NUMBER_FLOAT] = 4,
                                                      [WP_NUMBER_HALF] = 2,
                                                      [WP_NUMBER_BFLOAT16] = 2,
                                                      [WP_NUMBER_BOOL] = 1};
  return number < WP_NUMBER_KIND_COUNT && is_power_of_two(bytes, 8) && (sizes[number] & bytes);
}

static bool check_parameters(const wp_bytecode *code, wp_error *error) {
  for (size_t i = 0; i < code->header->parameter_count; i++) {
    const wp_bytecode_parameter *parameter = &code->parameters[i];
    bool is_opaque = parameter->is_pointer && parameter->number == WP_NUMBER_OPAQUE;
    if (!is_name(code, parameter->name) || !is_power_of_two(parameter->use.grain, 8) ||
        !(is_opaque || is_number(parameter->number, parameter->bytes))) {
      return refuse("parameter", i, "has a value out of range", error);
    }
  }
  return true;
}

static bool check_arrays(const wp_bytecode *code, wp_error *error) {
  static const struct {
    const char *name;
    int64_t most;
  } spaces[WP_SPACE_COUNT] = {
      [WP_SPACE_UB] = {"static UB", WP_MAX_SIMT_UB_BYTES},
      [WP_SPACE_DYNAMIC_UB] = {"dynamic UB that no launch sizes", 0},
      [WP_SPACE_SCALAR_STACK] = {"local arrays in its scalar code", WP_MAX_SCALAR_STACK_BYTES},
      [WP_SPACE_PRIVATE] = {"local arrays in each thread", WP_MAX_PRIVATE_BYTES},
      [WP_SPACE_CONSTANT] = {"constant arrays", WP_MAX_BYTECODE_BYTES},
  };
  int64_t bytes[WP_SPACE_COUNT] = {0};
  int dynamic_count = 0;
  for (size_t i = 0; i < code->header->array_count; i++) {
    const wp_bytecode_array *array = &code->arrays[i];
    uint32_t element = array->element_bytes;
    dynamic_count += array->space == WP_SPACE_DYNAMIC_UB;
    if (!is_name(code, array->name) || array->space >= WP_SPACE_COUNT || dynamic_count > 1 ||
        !is_power_of_two(array->alignment, WP_MAX_ARRAY_ALIGNMENT) || !is_power_of_two(array->use.grain, 8) ||
        (element && (!is_power_of_two(element, 8) || array->bytes % element)) ||
        (array->space == WP_SPACE_CONSTANT &&
         (uint64_t)array->contents + array->bytes > code->header->string_bytes)) {
      return refuse("array", i, "has a value out of range", error);
    }
    bytes[array->space] += array->bytes;
  }
  for (int space = 0; space < WP_SPACE_COUNT; space++) {
    if (bytes[space] <= spaces[space].most) continue;
    return wp_fail(error, WP_TOO_LARGE, "the kernel has %ld bytes of %s; the limit is %ld", bytes[space],
                   spaces[space].name, spaces[space].most);
  }
  return true;
}

static bool has_type(const wp_bytecode *code, uint16_t number, int letter, uint8_t own_type) {
  if (letter == '-') return number == WP_NO_REGISTER;
  if (number >= code->header->register_count) return false;
  uint8_t type = code->register_types[number];
  if (letter == 'A') return type == own_type;
  if (letter == 'T') return type == own_type && type != WP_TYPE_MASK;
  static const char letters[WP_TYPE_COUNT] = {
      [WP_TYPE_MASK] = 'm', [WP_TYPE_WORD] = 'w', [WP_TYPE_LONG] = 'l'};
  return letter == letters[type];
}

static bool fits_signature(const wp_bytecode *code, const wp_instruction *instruction) {
  const wp_opcode opcode = instruction->opcode;
  const char *letters = wp_operand_letters(opcode);
  for (int i = 0; i < WP_COUNT(instruction->operands); i++) {
    const int letter = *letters ? *letters++ : '-';
    if (!has_type(code, instruction->operands[i], letter, instruction->type)) return false;
  }
  if (opcode == WP_OP_ATOMIC && instruction->result == WP_NO_REGISTER) return true;
  return instruction->result >= code->header->constant_count &&
         has_type(code, instruction->result, wp_result_letter(opcode), instruction->type);
}

// 0 where the program may not use the opcode at all.
static uint32_t mode_count(const wp_bytecode *code, wp_opcode opcode) {
  if (opcode >= WP_OP_EQUAL && opcode <= WP_OP_MUL_OVERFLOWS) return 2;
  switch (opcode) {
    case WP_OP_MATH: return WP_MATH_COUNT;
    case WP_OP_COORDINATE: return WP_COORDINATE_COUNT * WP_SIMT_AXES;
    case WP_OP_ARGUMENT: return code->header->parameter_count;
    case WP_OP_SHUFFLE: return WP_SHUFFLE_COUNT;
    case WP_OP_REDUCE: return WP_COMBINE_MAX + 1;
    case WP_OP_ATOMIC: return WP_COMBINE_COUNT;
    case WP_OP_TRAP_IF: return WP_TRAP_COUNT;
    case WP_OP_LOAD: return WP_LOAD_MODE_COUNT;
    case WP_OP_STORE:
    case WP_OP_FENCE: return 2;
    case WP_OP_FORK: return code->header->is_mixed ? ANY_MODE : 0;
    case WP_OP_JOIN:
    case WP_OP_SYNC_ALL: return code->header->is_mixed ? 1 : 0;
    default: return 1;
  }
}

static bool fits_access(const wp_instruction *instruction) {
  wp_opcode opcode = instruction->opcode;
  uint8_t bytes = instruction->bytes;
  if (opcode == WP_OP_REDUCE) return is_number(instruction->number, 4) || is_number(instruction->number, 2);
  if (opcode != WP_OP_LOAD && opcode != WP_OP_STORE && opcode != WP_OP_ATOMIC) return true;
  if (!is_power_of_two(bytes, 8) || (bytes == 8) != (instruction->type == WP_TYPE_LONG) ||
      !is_power_of_two(instruction->alignment, WP_MAX_ACCESS_ALIGNMENT)) {
    return false;
  }
  const bool is_pair = bytes == 4 && is_number(instruction->number, 2);
  return opcode != WP_OP_ATOMIC || is_number(instruction->number, bytes) || is_pair;
}

static bool is_sound(const wp_bytecode *code, const wp_instruction *instruction, bool ends_block) {
  return instruction->opcode < WP_OPCODE_COUNT && instruction->type < WP_TYPE_COUNT &&
         wp_is_terminator(instruction->opcode) == ends_block &&
         instruction->line < code->header->line_count &&
         instruction->mode < mode_count(code, instruction->opcode) && fits_signature(code, instruction) &&
         fits_access(instruction);
}

// Edges take their moves in order, so that checking them all takes no longer than reading them.
static bool is_sound_edge(const wp_bytecode *code, const wp_edge *edge, uint32_t *next_move) {
  const wp_bytecode_header *header = code->header;
  if (edge->target >= header->block_count || edge->move_count > WP_MAX_VARIABLES) return false;
  if (edge->move_count == 0) return edge->first_move <= header->move_count;
  if (edge->first_move != *next_move || edge->move_count > header->move_count - *next_move) return false;
  *next_move += edge->move_count;
  for (const wp_move *move = code->moves + edge->first_move; move < code->moves + *next_move; move++) {
    if (move->to < header->constant_count || move->to >= header->register_count ||
        move->from >= header->register_count ||
        code->register_types[move->to] != code->register_types[move->from])
      return false;
  }
  return true;
}

static bool check_blocks(const wp_bytecode *code, wp_error *error) {
  uint32_t next_move = 0;
  for (uint32_t i = 0; i < code->header->block_count; i++) {
    const wp_basic_block *block = &code->blocks[i];
    uint32_t start = wp_block_start(code, i);
    bool is_last = i + 1 == code->header->block_count;
    if (block->end <= start || block->end > code->header->instruction_count ||
        (is_last && block->end < code->header->instruction_count))
      return refuse("block", i, "has a bad end", error);
    for (uint32_t at = start; at < block->end; at++) {
      if (!is_sound(code, &code->instructions[at], at + 1 == block->end))
        return refuse("instruction", at, "has a bad opcode, mode or operand", error);
    }
    for (int edge = 0; edge < wp_edge_count(code->instructions[block->end - 1].opcode); edge++) {
      if (!is_sound_edge(code, &block->edges[edge], &next_move))
        return refuse("block", i, "has a bad edge or move", error);
    }
  }
  return true;
}

wp_bytecode wp_bytecode_view(const void *bytes, size_t size) {
  wp_bytecode code = {0};
  wp_error checked_before;
  find_tables(bytes, size, &code, &checked_before);
  return code;
}

bool wp_bytecode_open(const void *bytes, size_t size, wp_bytecode *code, wp_error *error) {
  return find_tables(bytes, size, code, error) && check_header(code, error) &&
         check_parameters(code, error) && check_arrays(code, error) && check_blocks(code, error);
}
