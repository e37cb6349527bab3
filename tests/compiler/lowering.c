#include "tests/compiler/lowering.h"

#include <stdio.h>
#include <stdlib.h>

#include "emulator/compiler/lowering.h"

char *module_with(const char *body, const char *rest) {
  char *text = NULL;
  ck_assert_int_gt(asprintf(&text,
                            "@name = constant [2 x i8] c\"p\\00\"\n"
                            "define void @__wp_entry() {\n"
                            "entry:\n"
                            "  call void @__wp_describe_parameter(ptr @name, i1 true, i32 1, i32 8)\n"
                            "  call void @__wp_describe_parameter(ptr @name, i1 false, i32 1, i32 8)\n"
                            "  call void @__wp_describe_parameter(ptr @name, i1 false, i32 1, i32 8)\n"
                            "  %%out = call ptr @__wp_pointer_argument(i32 0)\n"
                            "  %%a = call i64 @__wp_number_argument(i32 1)\n"
                            "  %%b = call i64 @__wp_number_argument(i32 2)\n"
                            "  %%thread = call i32 @__wp_coordinate(i32 0, i32 0)\n"
                            "%s\n"
                            "  ret void\n"
                            "}\n%s\n",
                            body, rest ? rest : ""),
                   0);
  return text;
}

wp_compiled lower_body(const char *body, const char *rest) {
  char *text = module_with(body, rest);
  wp_compiled kernel = {0};
  wp_program_bytes *programs[] = {&kernel.fast, &kernel.checked};
  for (int i = 0; i < WP_COUNT(programs); i++) {
    wp_error error;
    programs[i]->bytes = wp_lower(text, strlen(text), &programs[i]->size, &error);
    ck_assert_msg(programs[i]->bytes, "%s, in %.1000s", error.message, body);
  }
  free(text);
  return kernel;
}

int count_opcode(const wp_bytecode *code, wp_opcode opcode) {
  int count = 0;
  for (uint32_t i = 0; i < code->header->instruction_count; i++)
    count += code->instructions[i].opcode == opcode;
  return count;
}

const wp_instruction *only_instruction(const wp_bytecode *code, wp_opcode opcode) {
  ck_assert_msg(count_opcode(code, opcode) == 1, "%d of %s", count_opcode(code, opcode),
                wp_opcodes[opcode].name);
  const wp_instruction *instruction = code->instructions;
  while (instruction->opcode != opcode) instruction++;
  return instruction;
}

const wp_bytecode_array *array_named(const wp_bytecode *code, const char *name) {
  uint32_t i = 0;
  while (i < code->header->array_count && strcmp(wp_bytecode_text(code, code->arrays[i].name), name) != 0)
    i++;
  ck_assert_msg(i < code->header->array_count, "no array is named %s", name);
  return &code->arrays[i];
}
