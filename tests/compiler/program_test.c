// The shape of the bytecode: its instructions, blocks and lines, and what it says of its buffers and threads.
#include <stdio.h>

#include "tests/compiler/lowering.h"

// Each body's `%r` takes just these instructions, beside those that fetch arguments and store it.
static const struct {
  const char *type, *body, *opcodes;
} idioms[] = {
    {"i64", "%up = shl i64 %a, 32\n%r = ashr exact i64 %up, 32", "TRUNCATE SIGN_EXTEND "},
    {"i64", "%r = and i64 %a, 4294967295", "TRUNCATE ZERO_EXTEND "},
    {"i64", "%c = icmp sgt i64 %a, %b\n%r = select i1 %c, i64 %a, i64 %b", "SMAX "},
    {"i64", "%c = icmp uge i64 %a, %b\n%r = select i1 %c, i64 %b, i64 %a", "UMIN "},
    {"i64", "%c = icmp sle i64 %a, %b\n%r = select i1 %c, i64 %a, i64 7", "SLESS SELECT "},
    {"i64",
     "%c = icmp ne i64 %a, 1\n%d = icmp ne i64 %b, 1\n%e = select i1 %c, i1 %d, i1 false\n"
     "%r = select i1 %e, i64 1, i64 2",
     "EQUAL EQUAL AND SELECT "},
    {"i64", "%even = shl i64 %a, 1\n%r = or i64 %even, 1", "SHL ADD "},
    {"i64", "%x = mul i64 %a, %b\n%y = mul i64 %a, %b\n%dead = sdiv i64 %a, %b\n%r = xor i64 %x, %y",
     "MUL XOR "},
    {"ptr",
     "%p = getelementptr {i32, [4 x i16]}, ptr %out, i64 2, i32 1, i64 3\n"
     "%r = getelementptr i8, ptr %p, i32 -1",
     "ADD "},
    {"i32", "%byte = load i8, ptr %out\n%r = zext i8 %byte to i32", "LOAD "},
};

START_TEST(an_idiom_takes_few_instructions) {
  char body[512], found[256] = "";
  snprintf(body, sizeof body, "%s\nstore %s %%r, ptr %%out", idioms[_i].body, idioms[_i].type);
  wp_compiled kernel = lower_body(body, NULL);
  wp_bytecode code = bytecode_of(&kernel.fast);
  for (const wp_instruction *each = code.instructions; each->opcode != WP_OP_STORE; each++) {
    if (each->opcode != WP_OP_ARGUMENT)
      snprintf(found + strlen(found), sizeof found - strlen(found), "%s ", wp_opcodes[each->opcode].name);
  }
  ck_assert_str_eq(found, idioms[_i].opcodes);
  wp_compiled_release(&kernel);
}

static int count_back_edges(const wp_bytecode *code) {
  int count = 0;
  for (uint32_t i = 0; i < code->header->block_count; i++) {
    const wp_basic_block *block = &code->blocks[i];
    for (int edge = 0; edge < wp_edge_count(code->instructions[block->end - 1].opcode); edge++)
      count += block->edges[edge].target <= i;
  }
  return count;
}

// Odd threads go round by one back edge, and even ones by another.
START_TEST(a_warp_stays_whole_in_a_loop_with_two_back_edges) {
  wp_compiled kernel = lower_body(
      "%odd = trunc i32 %thread to i1\nbr label %head\n"
      "done:\n%at = getelementptr i32, ptr %out, i32 %thread\nstore i32 %seen, ptr %at\nbr label %end\n"
      "head:\n%turn = phi i64 [0, %entry], [%next, %left], [%next, %right]\n"
      "%before = phi i32 [-1, %entry], [%seen, %left], [%seen, %right]\n"
      "%active = call i32 @__wp_ballot(i1 true)\n%seen = and i32 %before, %active\n%next = add i64 %turn, 1\n"
      "%more = icmp ult i64 %next, %a\nbr i1 %odd, label %left, label %right\n"
      "left:\nbr i1 %more, label %head, label %done\nright:\nbr i1 %more, label %head, label %done\nend:",
      NULL);
  wp_bytecode code = bytecode_of(&kernel.fast);
  ck_assert_int_eq(count_back_edges(&code), 1);
  uint32_t out[32] = {0};
  launch_everywhere(&kernel, &(test_launch){{1}, {32}, {OUT(out), LONG(3)}});
  for (int i = 0; i < WP_COUNT(out); i++) ck_assert_uint_eq(out[i], UINT32_MAX);
  wp_compiled_release(&kernel);
}

START_TEST(only_what_a_loop_defines_leaves_it_by_a_move) {
  wp_compiled kernel = lower_body(
      "%at = getelementptr i32, ptr %out, i32 %thread\nbr label %loop\nloop:\n"
      "%turn = phi i32 [0, %entry], [%next, %loop]\n%next = add i32 %turn, 1\n"
      "%square = mul i32 %turn, %turn\n%more = icmp ult i32 %turn, %thread\n"
      "br i1 %more, label %loop, label %done\ndone:\n%sum = add i32 %square, %thread\n"
      "store i32 %sum, ptr %at",
      NULL);
  ck_assert_int_eq(bytecode_of(&kernel.fast).blocks[1].edges[1].move_count, 1);
  uint32_t out[40] = {0};
  launch_everywhere(&kernel, &(test_launch){{1}, {40}, {OUT(out)}});
  for (int i = 0; i < WP_COUNT(out); i++) ck_assert_int_eq(out[i], i * i + i);
  wp_compiled_release(&kernel);
}

static const char simt_functions[] =
    "define void @fill(ptr %out, i64 %value) {\ncall void @__wp_launch_bound(i32 64)\n"
    "%t = call i32 @__wp_coordinate(i32 0, i32 0)\n%at = getelementptr i64, ptr %out, i32 %t\n"
    "%first = icmp eq i32 %t, 0\nbr i1 %first, label %skip, label %put\nskip:\nret void\nput:\n"
    "store i64 %value, ptr %at\nret void\n}\ndefine void @bump(ptr %out, ptr byval(i64) %own) {\n"
    "%t = call i32 @__wp_coordinate(i32 0, i32 0)\n%at = getelementptr i64, ptr %out, i32 %t\n"
    "%old = load i64, ptr %own\n%new = add i64 %old, 1\nstore i64 %new, ptr %own\n"
    "%kept = load i64, ptr %own\nstore i64 %kept, ptr %at\nret void\n}";

// Each has threads 1 to `a` - 1 write 8, when `a` is 3 or 5.
static const struct {
  const char *body;
  uint32_t most_threads;
} forks[] = {
    {"%n = trunc i64 %a to i32\ncall void @__wp_fork(i32 %n, i32 1, i32 1)\n%v = add i64 %b, 1\n"
     "call void @fill(ptr %out, i64 %v)\ncall void @__wp_join()",
     64},
    // Two forks share a call.
    {"%few = icmp eq i64 %a, 3\nbr i1 %few, label %l, label %r\nl:\n"
     "call void @__wp_fork(i32 3, i32 1, i32 1)\nbr label %go\nr:\n"
     "call void @__wp_fork(i32 5, i32 1, i32 1)\nbr label %go\ngo:\ncall void @fill(ptr %out, i64 8)\n"
     "call void @__wp_join()",
     7},
    // Two calls share a fork and a join, as does a call that was dropped.
    {"%n = trunc i64 %a to i32\n%kept = alloca i64\ncall void @__wp_fork(i32 %n, i32 1, i32 1)\n"
     "store i64 %b, ptr %kept\nswitch i32 %n, label %go [\ni32 3, label %l\ni32 5, label %r\n]\nl:\n"
     "call void @fill(ptr %out, i64 8)\nbr label %go\nr:\ncall void @bump(ptr %out, ptr byval(i64) %kept)\n"
     "br label %go\ngo:\ncall void @__wp_join()",
     1024},
};

START_TEST(a_simt_call_survives_what_clang_does_around_it) {
  wp_compiled kernel = lower_body(forks[_i].body, simt_functions);
  wp_bytecode code = bytecode_of(&kernel.fast);
  ck_assert_uint_eq(code.header->most_threads, forks[_i].most_threads);
  ck_assert_int_eq(count_opcode(&code, WP_OP_JOIN), count_opcode(&code, WP_OP_FORK));
  for (int threads = 3; threads <= 5; threads += 2) {
    uint64_t out[8] = {0};
    launch_everywhere(&kernel, &(test_launch){{1}, {1}, {INOUT(out), LONG(threads), LONG(7)}});
    for (int i = 1; i < WP_COUNT(out); i++) ck_assert_uint_eq(out[i], i < threads ? 8 : 0);
  }
  wp_compiled_release(&kernel);
}

static uint32_t line_of(const wp_bytecode *code, wp_opcode opcode) {
  return code->lines[only_instruction(code, opcode)->line].line;
}

START_TEST(instructions_have_the_users_innermost_line) {
  wp_compiled kernel = compile_text(
      "__aicore__ int scaled(int x, int by) {\n"
      "  return x * by;\n"
      "}\n"
      "__global__ void k(int *y, int by) {\n"
      "  int t = threadIdx.x;\n"
      "  int sum = asc_reduce_add(scaled(t, by));\n"
      "  y[t] = sum;\n"
      "}\n",
      NULL);
  wp_bytecode code = bytecode_of(&kernel.checked);
  ck_assert_int_eq(code.header->block_count, 1);
  ck_assert_uint_eq(line_of(&code, WP_OP_TRAP_IF), 2);
  ck_assert_uint_eq(line_of(&code, WP_OP_REDUCE), 6);
  ck_assert_uint_eq(line_of(&code, WP_OP_STORE), 7);
  for (uint32_t i = 0; i < code.header->line_count; i++) {
    ck_assert_uint_gt(code.lines[i].line, 0);
    ck_assert_str_eq(wp_bytecode_text(&code, code.lines[i].file), kernel.files[0]);
  }
  wp_compiled_release(&kernel);
}

START_TEST(accesses_are_traced_to_their_buffers) {
  wp_compiled kernel = compile_text(
      "constexpr short steps[4] = {3, -1, 4, 1};\n"
      "__global__ void k(const int *index, short *a, short *b, long *sums, char *idle, int n) {\n"
      "  __ubuf__ char flags[64];\n"
      "  float recent[8] = {};\n"
      "  int t = threadIdx.x;\n"
      "  flags[t] = 1;\n"
      "  recent[index[t]] = 2;\n"
      "  (n ? a : b)[index[t]] = steps[t] + recent[n];\n"
      "  asc_atomic_add(sums, 1l);\n"
      "}\n",
      NULL);
  wp_bytecode code = bytecode_of(&kernel.fast);
  static const wp_bytecode_use wanted[] = {{8, true}, {2, false}, {2, false}, {8, true}, {8, false}};
  for (int i = 0; i < WP_COUNT(wanted); i++)
    ck_assert_mem_eq(&code.parameters[i].use, &wanted[i], sizeof *wanted);
  ck_assert_mem_eq(&array_named(&code, "flags")->use, (&(wp_bytecode_use){1, false}), sizeof *wanted);
  ck_assert_int_eq(array_named(&code, "recent")->space, WP_SPACE_PRIVATE);
  ck_assert_int_eq(array_named(&code, "recent")->element_bytes, 4);
  const wp_bytecode_array *steps = array_named(&code, "steps");
  ck_assert_mem_eq(code.strings + steps->contents, ((int16_t[]){3, -1, 4, 1}), steps->bytes);
  ck_assert_int_eq(only_instruction(&code, WP_OP_ATOMIC)->result, WP_NO_REGISTER);
  ck_assert_uint_eq(code.header->allocated_bytes, 0);
  wp_compiled_release(&kernel);
}

START_TEST(a_pointer_from_memory_may_reach_whatever_escaped) {
  wp_compiled kernel = lower_body(
      "%shown = alloca [4 x i32]\n%hidden = alloca [4 x i32]\nstore i32 1, ptr %shown\n"
      "store i32 1, ptr %hidden\nstore ptr %shown, ptr %out\n%any = load ptr, ptr %out\n"
      "store i16 2, ptr %any",
      NULL);
  wp_bytecode code = bytecode_of(&kernel.fast);
  ck_assert_int_eq(code.parameters[0].use.grain, 2);
  ck_assert_int_eq(array_named(&code, "shown")->element_bytes, 0);
  ck_assert_int_eq(array_named(&code, "hidden")->element_bytes, 4);
  wp_compiled_release(&kernel);
}

START_TEST(allocations_are_summed_only_if_that_bounds_them) {
  static const struct {
    const char *body;
    uint32_t bytes;
  } rows[] = {
      {"%p = call ptr @__wp_ub_allocate(i32 33)\n%q = call ptr @__wp_ub_allocate(i32 1)", 96},
      {"%p = call ptr @__wp_ub_allocate(i32 %thread)", WP_MAX_SIMT_UB_BYTES},
      {"br label %l\nl:\n%p = call ptr @__wp_ub_allocate(i32 1)\n%c = icmp eq i64 %a, 0\n"
       "br i1 %c, label %l, label %e\ne:",
       WP_MAX_SIMT_UB_BYTES},
  };
  for (int i = 0; i < WP_COUNT(rows); i++) {
    wp_compiled kernel = lower_body(rows[i].body, NULL);
    ck_assert_uint_eq(bytecode_of(&kernel.fast).header->allocated_bytes, rows[i].bytes);
    wp_compiled_release(&kernel);
  }
}

void add_tests(TCase *tests) {
  tcase_add_loop_test(tests, an_idiom_takes_few_instructions, 0, WP_COUNT(idioms));
  tcase_add_test(tests, a_warp_stays_whole_in_a_loop_with_two_back_edges);
  tcase_add_test(tests, only_what_a_loop_defines_leaves_it_by_a_move);
  tcase_add_loop_test(tests, a_simt_call_survives_what_clang_does_around_it, 0, WP_COUNT(forks));
  tcase_add_test(tests, instructions_have_the_users_innermost_line);
  tcase_add_test(tests, accesses_are_traced_to_their_buffers);
  tcase_add_test(tests, a_pointer_from_memory_may_reach_whatever_escaped);
  tcase_add_test(tests, allocations_are_summed_only_if_that_bounds_them);
}
