// What a source may hold: UB variables, launch bounds, several entries, host code, and files as people save
// them.
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#include "tests/clients/scratch.h"
#include "tests/language/evaluating.h"

static wp_compiled compile_file(wp_compile_options options) {
  wp_compiled kernel;
  const bool is_compiled = wp_compile(&options, &kernel);
  ck_assert_msg(is_compiled, "%.3000s", kernel.diagnostics);
  return kernel;
}

START_TEST(ub_variables_are_shared_however_they_are_declared) {
  ASSERT_WRITES(
      "#define SHARED static __ubuf__\n"
      "__ubuf__ int32_t outer[2], spare;\n"
      "namespace inner { extern __ubuf__ int16_t grown[]; __aicore__ int16_t *cells() { return grown; } }\n"
      "struct Own { int outer = 50; __aicore__ int get() { return outer; } };\n"
      "__aicore__ int hidden(int outer) { int spare = 1; return outer + spare; }\n"
      "template <class T, int N> __aicore__ T *scratch() { __ubuf__ T cells[N]; return cells; }\n"
      "__global__ void k(int64_t *y) {\n"
      "  SHARED float a[2][3], b;\n"
      "  volatile int __ubuf__ c;\n"
      "  extern __ubuf__ int16_t again[];\n"
      "  __ubuf__ float *first = &a[0][0], *last = &a[1][2];\n"
      "  if (threadIdx.x == 1) {\n"
      "    *first = 1; *last = 2; b = 3; c = 4; outer[1] = 5; spare = 6; inner::cells()[3] = 7;\n"
      "    scratch<int, 2>()[1] = 8; scratch<half, 2>()[1] = 9;\n"
      "  }\n"
      "  asc_syncthreads();\n"
      "  if (threadIdx.x > 0) return;\n"
      "  y[0] = a[0][0]; y[1] = a[1][2]; y[2] = b; y[3] = c; y[4] = ::outer[1]; y[5] = spare;\n"
      "  y[6] = again[3] + inner::grown[3]; y[7] = scratch<int, 2>()[1]; y[8] = scratch<half, 2>()[1];\n"
      "  y[9] = sizeof a + sizeof(outer); y[10] = Own().get() + hidden(100);\n"
      "}\n",
      ((test_launch){.block = {2}, .dynamic_ub_bytes = 32}), 1, 2, 3, 4, 5, 6, 14, 8, 9, 32, 151);
}

static const char *const declarations[] = {
    "__ubuf__ __align__(64) char tile[5];", "alignas(64) __ubuf__ char tile[5];",
    "__ubuf__ alignas(64) char tile[5];",   "static __ubuf__ char tile[5] __attribute__((aligned(64)));",
    "__ubuf__ char tile alignas(64)[5];",   "static __ubuf__ alignas(64) char tile[5];"};

START_TEST(a_ub_array_keeps_its_name_size_and_alignment) {
  char source[256];
  snprintf(source, sizeof source, "__global__ void k() { %s tile[threadIdx.x] = 1; }", declarations[_i]);
  wp_compiled kernel = compile_text(source, NULL);
  const wp_bytecode code = bytecode_of(&kernel.fast);
  ck_assert_str_eq(wp_bytecode_text(&code, code.arrays[0].name), "tile");
  ck_assert(code.header->array_count == 1 && code.arrays[0].bytes == 5 && code.arrays[0].alignment == 64);
  wp_compiled_release(&kernel);
}

static const struct {
  const char *source, *entry;
} bounds[] = {
    {"__global__ __launch_bounds__(96) void k(int *y) { *y = 1; }"},
    {"__global__ void __launch_bounds__(96, 2) k(int *y) { *y = 1; }"},
    {"__global__ LAUNCH_BOUND(96) void k(int *y);\n__global__ void k(int *y) { *y = 1; }"},
    {"template <int N> __global__ LAUNCH_BOUND(N > 2 ? N * 32 : 1) void k(int *y) { *y = 1; }", "k<3>"},
    {"constexpr int N = 96; template <class T> __simt_vf__ LAUNCH_BOUND(N) inline void f(T *y);\n"
     "__global__ __aicore__ void k(int *y) { asc_vf_call<f<int>>(dim3(*y), y); }\n"
     "template <class T> __simt_vf__ inline void f(T *y) { *y = 1; }"},
};

START_TEST(a_launch_bound_counts_wherever_it_stands) {
  wp_compiled kernel = compile_text(bounds[_i].source, bounds[_i].entry);
  ck_assert_int_eq(bytecode_of(&kernel.fast).header->most_threads, 96);
  wp_compiled_release(&kernel);
}

START_TEST(parameters_have_their_names_and_types) {
  wp_compiled kernel = compile_text(
      "enum class Way : int8_t { up }; template <class A, class B> struct Pair { A a; B b; };\n"
      "__global__ void other() {}\n"
      "namespace a::b { template <class T = half> __global__ void k(const T *__restrict__ x, GM_ADDR y,\n"
      "    unsigned long, Pair<int, T> pair, Way way, bool flag, float rows[], bfloat16_t scale = 1) {} }\n",
      "k");
  static const struct {
    const char *name;
    int is_pointer, number, bytes;
  } wanted[] = {{"x", true, WP_NUMBER_HALF, 2},
                {"y", true, WP_NUMBER_UNSIGNED, 1},
                {"parameter 3", false, WP_NUMBER_UNSIGNED, 8},
                {"pair", true, WP_NUMBER_OPAQUE, 0},
                {"way", false, WP_NUMBER_SIGNED, 1},
                {"flag", false, WP_NUMBER_BOOL, 1},
                {"rows", true, WP_NUMBER_FLOAT, 4},
                {"scale", false, WP_NUMBER_BFLOAT16, 2}};
  const wp_bytecode code = bytecode_of(&kernel.fast);
  ck_assert_str_eq(wp_bytecode_text(&code, code.header->name), "a::b::k");
  ck_assert_int_eq(code.header->parameter_count, WP_COUNT(wanted));
  for (size_t i = 0; i < WP_COUNT(wanted); i++) {
    const wp_bytecode_parameter *got = &code.parameters[i];
    ck_assert_str_eq(wp_bytecode_text(&code, got->name), wanted[i].name);
    ck_assert(got->is_pointer == wanted[i].is_pointer && got->number == wanted[i].number &&
              got->bytes == wanted[i].bytes);
  }
  wp_compiled_release(&kernel);
}

START_TEST(arguments_of_each_kind_arrive) {
  const int32_t pair[] = {5, 6};
  ASSERT_WRITES(
      "struct Pair { int a, b; };\n"
      "__global__ void k(int64_t *y, Pair pair, int8_t small, half h, float f, bool flag, int64_t big) {\n"
      "  y[0] = ++pair.b; y[1] = small; y[2] = h; y[3] = f; y[4] = flag; y[5] = big;\n"
      "}\n",
      ((test_launch){
          .arguments = {{0}, IN(pair), WORD(0xfd), WORD(0x4400), WORD(0x41100000), WORD(1), LONG(-7)}}),
      7, -3, 4, 9, 1, -7);
}

START_TEST(host_code_is_ignored_but_for_what_the_kernel_uses) {
  ASSERT_WRITES(
      "#include <iostream>\n#include <vector>\n#include <sys/stat.h>\n#include \"acl/acl.h\"\n"
      "using namespace std;\nusing namespace at;\nnamespace py = pybind11;\n"
      "std::vector<float> sum(10), total = {1, 2};\n"
      "static aclrtStream stream = nullptr;\n"
      "const char *usage = R\"x(__global__ void not_one() { \" )x\";\n"
      "enum { THREE = 3 };\n"
      "constexpr int twice(int x) { return 2 * x; }\n"
      "inline int plain(int x) { return x + THREE; }\n"
      "struct Shape {\n"
      "  Shape(int rows) : rows{rows}, columns(1'0) {}\n"
      "  int size() const;\n"
      "  void print() const { std::cout << rows << '}' << std::endl; }\n"
      "  void count(std::vector<int> &into);\n"
      "  int rows, columns;\n"
      "};\n"
      "int Shape::size() const { return rows * columns; }\n"
      "std::ostream &operator<<(std::ostream &out, const Shape &shape) { return out << shape.rows; }\n"
      "struct Timer { std::chrono::seconds start; };\n"
      "__global__ void k(int64_t *y) {\n"
      "  const int sum = twice(4), total = plain(1), print = Shape(2).size(), count = 1, Timer = 5;\n"
      "  y[0] = sum; y[1] = total; y[2] = print; y[3] = count + Timer;\n"
      "}\n"
      "std::vector<int64_t> k(std::vector<float> &x) { k<<<1, 1, 0, stream>>>(nullptr); return {}; }\n"
      "template <class T> void run(T *y) { k<<<dim3(1), dim3(1), 0, stream>>>(y); }\n"
      "int32_t main() { try { aclInit(nullptr); } catch (...) { printf(\"%d\", 1); } }\n"
      "PYBIND11_MODULE(ops, m) { m.def(\"k\", &k); }\n",
      ONE_THREAD, 8, 4, 20, 6);
}

START_TEST(vector_code_is_harmless_where_it_cannot_run) {
  ASSERT_WRITES(
      "using namespace AscendC;\n"
      "constexpr MicroAPI::CastTrait trait = {MicroAPI::RegLayout::ZERO, MicroAPI::SatMode::SAT,\n"
      "                                       MicroAPI::MaskMergeMode::ZEROING, RoundMode::CAST_RINT};\n"
      "__aicore__ inline void scan() { __VEC_SCOPE__ { MicroAPI::RegTensor<float> r; } }\n"
      "template <int Mode> __simd_vf__ void add(int64_t *y) { MicroAPI::RegTensor<int> r; MicroAPI::Add(r); "
      "}\n"
      "template <int Mode> __aicore__ void pick(int64_t *y) {\n"
      "  if (Mode == 0) scan();\n"
      "  if constexpr (Mode == 1) add<Mode>(y);\n"
      "  *y = int(trait.satMode) + VECTOR_REG_WIDTH;\n"
      "}\n"
      "__global__ void k(int64_t *y) { pick<2>(y); }\n",
      ONE_THREAD, 258);
}

START_TEST(accesses_on_two_sides_of_a_branch_keep_their_lines) {
  assert_faults(
      "__global__ void k(int64_t *y) {\n"
      "  if (threadIdx.x % 2) {\n"
      "    y[threadIdx.x] = 1;\n"
      "  } else {\n"
      "    y[threadIdx.x * 40] = 2;\n"
      "  }\n"
      "}\n",
      (test_launch){.block = {4}}, "global_bounds", 5);
}

static const struct {
  const char *path, *text;
} saved_files[] = {
    {"k.asc", "// plain\n\n__global__ void k(int *y) {\n  y[1] = 1;\n}"},
    {"k.cpp",
     "\xef\xbb\xbf#include <vector>\r\n#define ONE \\\r\n 1\r\n__global__ void k(int *y) { y[1] = ONE; "
     "}\r\n"},
    {"k",
     "// \xb3\xd8\xbb\xaf\n/* \xd6\xd0\xce\xc4\n */ __global__ void k(int *y) {\n  y[1] = 1;  // "
     "\xba\xcb\n}\n"},
    {"\xe6\xb1\xa0\xe5\x8c\x96 (1).asc", "// \xe6\xb1\xa0\n\n__global__ void k(int *y) {\n\ty[1] = 1;\n}\n"},
    {"\xb3\xd8 it's \"a\" \\$(b);.c", "\n\n\n__global__ void k(int *y) { y[1] = 1; }\n"},
    {"-o.asc", "\n\n\n__global__ void k(int *y) { y[1] = 1; }\n"},
    {"@k.asc", "\n\n\n__global__ void k(int *y) { y[1] = 1; }\n"},
};

START_TEST(a_file_compiles_however_it_was_saved) {
  const char *path = saved_files[_i].path;
  write_text(path, saved_files[_i].text);
  wp_compiled kernel = compile_file((wp_compile_options){path});
  const wp_bytecode code = bytecode_of(&kernel.fast);
  const wp_instruction *store = code.instructions;
  while (store->opcode != WP_OP_STORE) store++;
  ck_assert_int_eq(code.lines[store->line].line, 4);
  assert_contains(wp_bytecode_text(&code, code.lines[store->line].file), path);
  assert_contains(kernel.files[0], path);
  ck_assert_ptr_null(kernel.files[1]);
  wp_compiled_release(&kernel);
}

START_TEST(includes_and_macros_come_from_the_options) {
  shell(0, "mkdir 'my include' temporary");
  setenv("TMPDIR", "temporary", 1);
  write_text("my include/value.h", "#include <fstream>\n#include \"more.h\"\n");
  write_text("my include/more.h", "#include <unistd.h>\n#define VALUE (BASE + FLAG)\n");
  write_text(
      "k.asc",
      "#include <value.h>\n__aicore__ void unfinished() { missing(); }\n"
      "__global__ void k(int *y) { if (TILING_KEY_IS(1)) unfinished(); *y = VALUE + TILING_KEY_IS(2); }\n");
  wp_compiled kernel = compile_file(
      (wp_compile_options){"k.asc", .include_dirs = (const char *[]){"my include", NULL},
                           .defines = (const char *[]){"BASE=20 * 2", "FLAG", "TILING_KEY_VAR=2", NULL}});
  int32_t y[1];
  launch_everywhere(&kernel, &(test_launch){.arguments = {OUT(y)}});
  ck_assert_int_eq(y[0], 42);
  ck_assert_str_eq(kernel.files[2], "my include/more.h");
  ck_assert_ptr_null(kernel.files[3]);
  ck_assert_str_eq(shell(0, "ls -A temporary"), "");
  wp_compiled_release(&kernel);
}

static void *compile_on_thread(void *kernel) {
  return wp_compile(&(wp_compile_options){"k.asc"}, kernel) ? kernel : NULL;
}

START_TEST(threads_compile_at_once_even_where_children_are_not_waited_for) {
  write_text("k.asc", saved_files[0].text);
  signal(SIGCHLD, SIG_IGN);
  pthread_t threads[4];
  wp_compiled kernels[4];
  for (int i = 0; i < 4; i++) ck_assert(!pthread_create(&threads[i], NULL, compile_on_thread, &kernels[i]));
  for (int i = 0; i < 4; i++) {
    void *result;
    ck_assert(!pthread_join(threads[i], &result) && result);
    ck_assert_mem_eq(kernels[i].checked.bytes, kernels[0].checked.bytes, kernels[0].checked.size);
  }
  signal(SIGCHLD, SIG_DFL);
  for (int i = 0; i < 4; i++) wp_compiled_release(&kernels[i]);
}

void add_tests(TCase *tests) {
  use_scratch_folder(tests);
  tcase_add_test(tests, ub_variables_are_shared_however_they_are_declared);
  tcase_add_loop_test(tests, a_ub_array_keeps_its_name_size_and_alignment, 0, WP_COUNT(declarations));
  tcase_add_loop_test(tests, a_launch_bound_counts_wherever_it_stands, 0, WP_COUNT(bounds));
  tcase_add_test(tests, parameters_have_their_names_and_types);
  tcase_add_test(tests, arguments_of_each_kind_arrive);
  tcase_add_test(tests, host_code_is_ignored_but_for_what_the_kernel_uses);
  tcase_add_test(tests, vector_code_is_harmless_where_it_cannot_run);
  tcase_add_test(tests, accesses_on_two_sides_of_a_branch_keep_their_lines);
  tcase_add_loop_test(tests, a_file_compiles_however_it_was_saved, 0, WP_COUNT(saved_files));
  tcase_add_test(tests, includes_and_macros_come_from_the_options);
  tcase_add_test(tests, threads_compile_at_once_even_where_children_are_not_waited_for);
}
