// What the lowering refuses, and in what words.
#include <stdio.h>
#include <stdlib.h>

#include "emulator/compiler/lowering.h"
#include "tests/compiler/lowering.h"

// The cause of each is on line 2.
static const struct {
  const char *source, *message;
} unsupported[] = {
    {"__aicore__ int paths(int n) {\n return n < 2 ? 1 : paths(n - 1) * paths(n - 2) + 1; }\n"
     "__global__ void k(int *y) { *y = paths(*y); }",
     "paths calls itself, and recursion is not supported"},
    {"__global__ void k(long *y) {\n ((void (*)())*y)(); }", "a call through a pointer is not supported"},
    {"namespace far { template <class T> __aicore__ T away(T); }\n"
     "__global__ void k(int *y) { *y = far::away(1); }",
     "the function away is not defined"},
    {"__global__ void k(float *y) {\n *y = *y * 0.1; }", "double is not supported"},
    {"__global__ void k(int *y, int n) { int i = 0; if (n) goto inside;\n"
     " for (; i < y[0]; i++) { asc_threadfence(); inside: asc_syncthreads(); } }",
     "a jump into the middle of this loop"},
    {"__global__ void k(int *y, int n) {\n"
     " int *local = (int *)__builtin_alloca(n); local[y[0]] = 1; y[1] = local[y[2]]; }",
     "a local array's size must be a constant"},
    {"__global__ void k(int *y) {\n asm volatile(\"nop\"); }", "inline assembly is not supported"},
    {"__global__ void k(int *y) { static int calls;\n *y = calls++; }", "this writes to calls"},
    {"int total;\n__global__ void k(int *y) { asc_atomic_add(&total, *y); }", "this writes to total"},
    {"extern int far[];\n__global__ void k(int *y) { *y = far[1]; }",
     "the variable far is declared, but not defined"},
    {"const float late = expf(1.5f);\n__global__ void k(float *y) { *y = late; }",
     "the value of late is not known"},
    {"__global__ void k(unsigned __int128 *y) {\n y[0] /= y[1]; }", "dividing integers of more than 64 bits"},
    {"__simt_vf__ void g() {\n AscendC::SyncAll(); }\n"
     "__global__ __aicore__ void k() { asc_vf_call<g>(dim3(1)); }",
     "SyncAll belongs in scalar code"},
};

START_TEST(an_unsupported_construct_is_named_with_its_line) {
  wp_compiled kernel;
  ck_assert(!try_to_compile_text(unsupported[_i].source, NULL, &kernel));
  char wanted[256];
  snprintf(wanted, sizeof wanted, ".asc:2: %s", unsupported[_i].message);
  ck_assert_msg(strstr(kernel.diagnostics, wanted), "%s", kernel.diagnostics);
  wp_compiled_release(&kernel);
}

// The IR is refused with this in the message, or lowers if that is NULL.
static void expect_outcome(const char *body, const char *rest, const char *message) {
  char *text = module_with(body, rest);
  wp_error error = {0};
  size_t size;
  void *bytes = wp_lower(text, strlen(text), &size, &error);
  ck_assert_msg(message ? !bytes && strstr(error.message, message) : bytes != NULL, "%.200s gave \"%s\"",
                body, error.message);
  free(bytes);
  free(text);
}

START_TEST(broken_ir_is_an_error) {
  static const char *const rows[][3] = {
      {"store i64 %nowhere, ptr %out", NULL, "a form that warpool does not know"},
      {"store [9 x i64] %a, ptr %out", NULL, "a form that warpool does not know"},
      {"%r = extractvalue {i8} zeroinitializer, 1", NULL, "a form that warpool does not know"},
      {"br label %missing\nlast:", NULL, "a block that a label names"},
      {"br label %entry\nlast:", NULL, "a block to start at"},
      {"%r = add i64 %a", NULL, "a form that warpool does not know"},
      {"%r = load [2 x i8, ptr %out", NULL, "line 11 of the IR lacks its end"},
      {"%r = atomicrmw add ptr %out, i32 1 seq_cst", NULL, "clang's own atomics are not supported"},
      {"%r = alloca %loop", "%loop = type { %loop }", "lacks a type"},
      {"%r = alloca [999999999999 x [999999999999 x i8]]", NULL, "too large"},
      {"%r = alloca [20000 x i8]", NULL, "20000 bytes of local arrays in each thread"},
  };
  for (int i = 0; i < WP_COUNT(rows); i++) expect_outcome(rows[i][0], rows[i][1], rows[i][2]);
}

// With the copy's number for "#", and the next one's for "^".
static void write_copies(FILE *out, int count, const char *pattern) {
  for (int i = 0; i < count; i++) {
    for (const char *at = pattern; *at; at++) {
      if (*at == '#' || *at == '^') {
        fprintf(out, "%d", *at == '#' ? i : i + 1);
      } else {
        fputc(*at, out);
      }
    }
  }
}

// `count` copies of each pattern in turn. The caller frees the text.
static char *repeated(int count, const char *first, const char *second) {
  char *text = NULL;
  size_t size;
  FILE *out = open_memstream(&text, &size);
  write_copies(out, count, first);
  write_copies(out, count, second);
  fclose(out);
  return text;
}

START_TEST(each_limit_is_reached_and_then_enforced) {
  static const struct {
    int most;
    const char *first, *second, *message;
  } limits[] = {
      {WP_MAX_INSTRUCTIONS - 3, "store i64 %a, ptr %out\n", "", "65536 instructions; the limit is 65535"},
      {WP_MAX_BASIC_BLOCKS - 1, "call void @__wp_barrier()\n", "", "8193 basic blocks; the limit is 8192"},
      {WP_MAX_CONSTANTS, "store i32 #, ptr %out\n", "", "8193 constants; the limit is 8192"},
      {WP_MAX_VARIABLES - 1, "%v# = load i64, ptr %out\n", "store i64 %v#, ptr %out\n",
       "more than 1024 values"},
      {WP_MAX_ARRAYS, "%v# = alloca i8\n", "", "more than 1024 arrays"},
  };
  for (int i = 0; i < WP_COUNT(limits); i++) {
    for (int excess = 0; excess <= 1; excess++) {
      char *body = repeated(limits[i].most + excess, limits[i].first, limits[i].second);
      expect_outcome(body, NULL, excess ? limits[i].message : NULL);
      free(body);
    }
  }
}

START_TEST(calls_that_multiply_or_never_end_are_cut_short) {
  char *doubling = repeated(60, "define void @f^() {\ncall void @f#()\ncall void @f#()\nret void\n}\n",
                            "define void @f0() {\nret void\n}\n");
  expect_outcome("call void @f60()", doubling, "the kernel is too large");
  char *chain = repeated(1000, "define void @f#() {\ncall void @f^()\nret void\n}\n", "");
  expect_outcome("call void @f0()", chain, "calls are nested more than 200 deep");
  free(doubling);
  free(chain);
}

void add_tests(TCase *tests) {
  tcase_add_loop_test(tests, an_unsupported_construct_is_named_with_its_line, 0, WP_COUNT(unsupported));
  tcase_add_test(tests, broken_ir_is_an_error);
  tcase_add_test(tests, each_limit_is_reached_and_then_enforced);
  tcase_add_test(tests, calls_that_multiply_or_never_end_are_cut_short);
}
