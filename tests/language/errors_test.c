// Each kind of failed compilation says what is wrong, and where.
#include <stdlib.h>

#include "tests/clients/scratch.h"
#include "tests/language/evaluating.h"

static void assert_refused(wp_compile_options options, const char *words) {
  wp_compiled kernel;
  ck_assert_msg(!wp_compile(&options, &kernel), "it compiled, in spite of: %s", words);
  assert_contains(kernel.diagnostics, words);
  ck_assert_uint_le(strlen(kernel.diagnostics), 64 << 10);
  ck_assert_msg(!strstr(kernel.diagnostics, "/warpool-"), "%.3000s", kernel.diagnostics);
  wp_compiled_release(&kernel);
}

#define TWO_ENTRIES "__global__ void a() {}\ntemplate <class T, int N> __global__ void b(T *y) {}\n"

static const struct {
  const char *source, *words, *entry;
} refusals[] = {
    // clang's errors, at the columns of the user's own text.
    {"\n__global__ void k(GM_ADDR y) {   y[0]   =   /* x */ oops; }",
     "k.asc:2:53: error: use of undeclared identifier 'oops'\n"
     "__global__ void k(GM_ADDR y) {   y[0]   =   /* x */ oops; }\n"
     "                                                    ^"},
    {"__global__ void k(int *y) {\r\n  __ubuf__ int a[2];  y[0] = a[1]\r\n}",
     "k.asc:2:34: error: expected ';'"},
    {"#define BAD (1 + oops)\n__global__ void k(int *y) { *y =  BAD; }",
     "k.asc:2:35: error: use of undeclared"},
    {"__global__ void k(int *y) {\n  *y = (1 + 2;\n}", "k.asc:2:14: error: expected ')'"},
    {"__global__ void k(int *y) {\n  if (*y) {\n}", "error: expected '}'"},
    {"__global__ void k(int *y {\n}", "k.asc:1:26: error: expected ')'"},
    {"constexpr int N = 4\n__global__ void k(int *y) { *y = N; }", "k.asc:1:20: error: expected ';'"},
    {"__aicore__ int f() {\n  return oops; }\n__global__ void k(int *y) { *y = f(); }",
     "k.asc:2:10: error: use of"},
    {"int f(Oops x) { return 1; }\n__global__ void k(int *y) { *y = f(1); }",
     "k.asc:1:7: error: unknown type"},
    {"static_assert(sizeof(long) == 4);\n__global__ void k() {}",
     "failed due to requirement 'sizeof(long) == 4'"},
    {"#include \"header.h\"\n__global__ void k(int *y) { *y = broken<int>(); }", "header.h:2:14: error: "},
    {"#include \"absent.h\"", "k.asc:1:10: fatal error: 'absent.h' file not found"},
    {"#include <absent.h>\n__global__ void k(Absent *y) {}",
     "not found, and were taken to be empty: absent.h"},
    {"\n#error stop here", "k.asc:2:2: error: stop here"},
    {"\xff\xfe/", "UTF-16"},
    // What the language lacks.
    {"__global__ void k() {\n  AscendC::MicroAPI::Add(); }", "k.asc:2:22: error: no member named 'Add'"},
    {"__aicore__ int f(int n) {\n  return n < 2 ? n : f(n - 1) * f(n - 2); }\n"
     "__global__ void k(int *y) { *y = f(*y); }",
     "recursion is not supported"},
    {"__global__ void k() {\n  printf(\"x\"); }", "k.asc:2:3: error: use of undeclared identifier 'printf'"},
    {"__global__ void k(short *y) {\n  asc_atomic_add(y, 1); }", "no such atomic for this type"},
    {"__global__ void k(short *y) {\n  asc_atomic_add(y, 1); }", "k.asc:2:3: note: in instantiation"},
    {"\n__global__ void k(double x) {}", "the device has no double"},
    {"__global__ void k(float *y) {\n  *y = *y * 0.1; }", "k.asc:2: "},
    {"int f(int);\n__global__ void k(int *y) {\n  *y = f(1); }", "k.asc:3: "},
    {"__global__ int k() { return 1; }", "an entry must return void"},
    {"__simt_vf__ int f() { return 1; }\n__global__ void k() { asc_vf_call<f>(1); }", "must return void"},
    {"__global__ LAUNCH_BOUND(4096) void k() {}", "a launch bound must be from 1 to 2048"},
    {"__global__ void k() { __ubuf__ int n = 0; }", "a __ubuf__ variable cannot have an initial value"},
    {"__global__ void k() { __ubuf__ int a[2], *p; }", "in separate statements"},
    {"__global__ void k() { __ubuf__ int a[]; }", "either extern and has no size"},
    {"__global__ void k(GM_ADDR t) { GET_TILING_DATA(d, t); }", "named_by_REGISTER_TILING_DEFAULT"},
    // Entries.
    {"", "k.asc: error: there is no entry"},
    {TWO_ENTRIES, "k.asc: error: there are several entries, so name one of: a; b<class T, int N>"},
    {TWO_ENTRIES, "there is no entry \"c\"; the entries are: a; b<class T, int N>", "c"},
    {TWO_ENTRIES, "the entry is a template, so name it with its arguments: b<class T, int N>", "b"},
    {TWO_ENTRIES, "k.asc:2:43: error: use of undeclared identifier 'floaat'", "b<floaat, 1>"},
    {TWO_ENTRIES, "the entry b<float> does not fit its declaration: b<class T, int N>", "b<float>"},
    {TWO_ENTRIES, "the entry a<float> does not fit its declaration: a", "a<float>"},
    {TWO_ENTRIES, "the entry must be a name with any template arguments", "a(); }"},
    {"template <int A = 1, int B> __global__ void k() {}", "name it with its arguments"},
    // Slips that end the source early, or hide among errors that do not count.
    {"int operator", "there is no entry"},
    {"#define FIVE a(); b(); c(); d(); e();\n__aicore__ void unused() { FIVE FIVE FIVE FIVE FIVE }\n"
     "__global__ void k() { if (false) unused(); oops(); }",
     "k.asc:3:44: error: use of undeclared identifier 'oops'"},
    // A source that grows without bound.
    {"#define A \"........................................................................\"\n"
     "#define B A A A A A A A A A A A A A A A A A A A A\n#define C B B B B B B B B B B B B B B B B B B B B\n"
     "#define D C C C C C C C C C C C C C C C C C C C C\nD D D D D D D D D D D D D D D D D D D D",
     "the source with its includes is larger than the limit of 8 MiB"},
    {"#include \"k.asc\"", "nested too deeply"},
};

START_TEST(a_faulty_source_is_refused) {
  const char header[] = "template <class T> __aicore__ T broken() {\n  return T(1).member;\n}\n";
  write_file("header.h", header, strlen(header));
  write_file("k.asc", refusals[_i].source, strlen(refusals[_i].source));
  assert_refused((wp_compile_options){"k.asc", refusals[_i].entry}, refusals[_i].words);
}

START_TEST(a_path_must_name_a_file) {
  assert_refused((wp_compile_options){"absent.asc"}, "cannot read absent.asc: No such file");
  assert_refused((wp_compile_options){"."}, ". must be a regular file of at most 8 MiB");
}

START_TEST(a_missing_or_old_clang_names_the_package) {
  shell(0, "echo '__global__ void k() {}' > k.asc");
  static const char *const commands[][5] = {
      {"./absent"}, {"true"}, {"false"}, {"clang", "-U__clang_major__", "-D__clang_major__=13"}};
  for (size_t i = 0; i < WP_COUNT(commands); i++) {
    assert_refused((wp_compile_options){"k.asc", .clang = commands[i]},
                   "clang 14 or later. Install the package clang, or with the Python wheel `pip install "
                   "'warpool[kernels]'`");
  }
  setenv("WARPOOL_CLANG", "./named --flag", 1);
  assert_refused((wp_compile_options){"k.asc"}, "cannot run ./named: No such file");
}

START_TEST(a_crash_of_clang_or_a_missing_temporary_folder_is_named) {
  shell(0, "echo '__global__ void k() {}' > k.asc && echo 'kill -KILL $$' > crash");
  assert_refused((wp_compile_options){"k.asc", .clang = (const char *[]){"sh", "crash", NULL}},
                 "clang was ended by signal 9");
  setenv("TMPDIR", "absent", 1);
  assert_refused((wp_compile_options){"k.asc"}, "cannot write temporary files in absent");
}

void add_tests(TCase *tests) {
  use_scratch_folder(tests);
  tcase_add_loop_test(tests, a_faulty_source_is_refused, 0, WP_COUNT(refusals));
  tcase_add_test(tests, a_path_must_name_a_file);
  tcase_add_test(tests, a_missing_or_old_clang_names_the_package);
  tcase_add_test(tests, a_crash_of_clang_or_a_missing_temporary_folder_is_named);
}
