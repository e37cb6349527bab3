#include "emulator/device/simt/flights.h"

#include "emulator/base/numbers.h"

static void find_in_block(const wp_bytecode *code, uint32_t block, uint8_t *depths) {
  const uint32_t constants = code->header->constant_count;
  uint8_t of_variable[WP_MAX_VARIABLES] = {0};
  for (uint32_t at = wp_block_start(code, block); at < code->blocks[block].end; at++) {
    const wp_instruction *instruction = &code->instructions[at];
    int64_t depth = 0;
    for (int i = 0; i < WP_COUNT(instruction->operands); i++) {
      const uint16_t operand = instruction->operands[i];
      if (operand != WP_NO_REGISTER && operand >= constants)
        depth = wp_max(depth, of_variable[operand - constants]);
    }
    depths[at] = (uint8_t)wp_min(depth, WP_LONE_DEPTH);
    const bool reads = instruction->opcode == WP_OP_LOAD || instruction->opcode == WP_OP_ATOMIC;
    if (instruction->result != WP_NO_REGISTER)
      of_variable[instruction->result - constants] = reads ? depths[at] + 1 : depths[at];
  }
}

void wp_find_load_depths(const wp_bytecode *code, uint8_t *depths) {
  for (uint32_t block = 0; block < code->header->block_count; block++) find_in_block(code, block, depths);
}
