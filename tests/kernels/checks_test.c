// Each check, on kernels that break its rule and on their sound neighbours.
#include <stdio.h>

#include "tests/kernels/launching.h"

enum { COUNT = 256 };

// Every kernel's body sees these. `x` counts up from 0, and `sums` starts as zeros.
static const char prologue[] =
    "__global__ void k(const int *x, int *y, int *sums, int n) { int t = threadIdx.x, b = blockIdx.x, "
    "i = b * blockDim.x + t;\n";

typedef struct {
  const char *check;  // NULL for a sound kernel
  const char *body;   // "// here" marks the faulty line, and "// and here" the other access of a race
  int64_t blocks;     // of COUNT / blocks threads
  const char *phrase;
  bool also_when_fast;
} example;

// Fills the structs of `a`, makes those of `c` from them, and reads these.
#define PAIRS(members, fill, copy)                                                               \
  "struct pair { " members " };\n__ubuf__ pair a[32], c[32];\n" fill "asc_syncthreads();\n" copy \
  "asc_syncthreads();\ny[i] = c[t ^ 1].value + c[t ^ 1].index;\n"
#define FILL_PAIR "a[t].value = t, a[t].index = i;\n"

static const example examples[] = {
    {"global_bounds", "y[i] = x[i + 1];  // here\n", 4,
     "block 3, thread 63 reads element 256 of x, which has 256", true},
    {"global_bounds", "y[i - 1] = 1;  // here\n", 4, "writes element -1 of y", true},
    {"global_bounds", "y[i] = x[(int64_t)i << 30];  // here\n", 1, "thread 1 reads element 1073741824 of x",
     true},
    {"global_bounds", "y[i] = ((const int *)(size_t)x[0])[i];  // here\n", 1, "null", true},
    {"global_bounds", "int *p = nullptr;\n if (n == 0) p = y;\n p[i] = 1;  // here\n", 1, "null", true},
    {"global_bounds", "int *p = nullptr;\n *p = 1;  // here\n", 1, "null", true},
    {NULL, "y[i] = i > 0 && i < n - 1 ? x[i - 1] + x[i + 1] : 0;\n", 4},
    {"ub_bounds",
     "__ubuf__ int a[64], c[64];\n"
     "c[t] = 1;\n"
     "a[t + 1] = 2;  // here\n"
     "asc_syncthreads();\n"
     "y[i] = a[1] + c[t];\n",
     4, "element 64 of a, which has 64", true},
    {"ub_bounds", "extern __ubuf__ int a[];\n a[t] = 1;  // here\n y[i] = 0;\n", 4, "dynamic_ub_bytes", true},
    {"private_bounds",
     "int a[8];\n"
     "for (int j = 0; j < 8; j++) a[j] = x[j];\n"
     "y[i] = a[x[i] / 31];  // here\n",
     1, "thread 248", true},
    {"private_bounds",
     "int a[4];\n for (int j = 0; j <= 4; j++) a[j] = x[j];  // here\n y[i] = a[0] + a[3];\n", 1,
     "writes element 4 of a", true},
    {"read_only", "y[i] = 0;\n ((int *)x)[i] = 1;  // here\n", 1, "writes element 0 of x, which is read-only",
     true},
    {"read_only", "y[i] = asc_atomic_add((int *)x, 1);  // here\n", 1, "atomically updates", true},
    {"alignment", "y[i] = *(const int *)((const char *)x + i);  // here\n", 1,
     "thread 1 reads 4 bytes at byte 1 of x"},
    {"alignment", "int4 v = *(const int4 *)(x + 2 * (i % 100));  // here\n y[i] = v.x + v.y + v.z + v.w;\n",
     1, "divisible by 16"},
    {"uninitialized_read",
     "__ubuf__ int a[65];\n"
     "a[t] = 1;\n"
     "asc_syncthreads();\n"
     "y[i] = a[t + 1];  // here\n",
     4, "thread 63 reads element 64 of a"},
    {"uninitialized_read",
     "__ubuf__ int a[32];\n"
     "if (b == 0) a[t] = 1;\n"
     "asc_syncthreads();\n"
     "y[i] = a[t];  // here\n",
     8, "block 1"},
    // A struct is copied with its padding, which nothing writes.
    {NULL, PAIRS("float value; int64_t index;", FILL_PAIR, "c[t] = a[31 - t];\n"), 8},
    {NULL, PAIRS("char value; int index;", FILL_PAIR, "c[t] = a[31 - t];\n"), 8},
    {NULL,
     PAIRS("float value; int64_t index;", FILL_PAIR,
           "pair best = a[0], other = a[t ^ 1];\n"
           "for (int j = 1; j < t; j++) if (a[j].value > best.value) best = a[j];\n"
           "other.value += 1, other.index += 1;\n"
           "c[t] = x[i] % 2 ? best : other;\n"),
     8},
    {"uninitialized_read",
     PAIRS("float value; int64_t index;", "a[t].value = t;\n", "c[t] = a[31 - t];  // here\n"), 8,
     "nothing has written"},
    {"uninitialized_read", "y[i] += 1;  // here\n", 1, "an Out argument starts undefined"},
    {"uninitialized_read", "asc_atomic_add(y + i, 1);  // here\n", 1, "nothing has written"},
    {NULL, "asc_atomic_exch(y + i, 1);\n", 1},
    // Whole warps write, which the shadow notes once for each.
    {"output_unwritten", "if (i / 32 != 5) y[i] = 0;\n", 4, "element 160 of y is the first of 32"},
    {"race", "y[i] = i;  // and here\n if (i == 200) y[x[45]] = -1;  // here\n", 4,
     "which block 0, thread 45 wrote"},
    {"race", "y[i] = i;  // and here\n if (t < 32) y[x[t] + 48] = -1;  // here\n", 1,
     "which block 0, thread 48 wrote"},
    {"output_unwritten", "if (i != 77 && i != 200) y[i] = 0;\n", 4, "element 77 of y is the first of 2"},
    {"output_unwritten", "((char *)y)[4 * i] = 0;\n", 4, "element 0 of y"},
    {"index_wrap", "y[i] = i * (n * 40000) / 7;  // here\n", 1, "thread 210"},
    {"index_wrap", "y[i] = (int64_t)i * ((int64_t)n << 48) >> 40;  // here\n", 1, "thread 128"},
    {"index_wrap", "y[i] = (x[0] + INT32_MIN) / (x[i] - 300 + 2 * (i == 99) * 100);  // here\n", 1,
     "thread 99 divides"},
    {NULL, "y[i] = (unsigned)i * 0x7fffffffU + (i < 3 ? i * 1000000000 : 0);\n", 1},
    {"division_by_zero", "y[i] = n % (x[i] - 9);  // here\n", 1, "thread 9"},
    {"division_by_zero", "int zero = 0;\n y[i] = i / zero;  // here\n", 1, "thread 0"},
    {"assertion", "y[i] = [](int a) { if (a != 7) return 1; }(x[i]);  // here\n", 1, "missing return"},
    {NULL, "y[i] = x[i] ? n / x[i] : 0;\n", 1},
    {"assertion", "assert(x[i] != 130);  // here\n y[i] = 0;\n", 2, "block 1, thread 2", true},
    {"barrier_divergence", "y[i] = 0;\n if (t >= 40) return;\n asc_syncthreads();  // here\n", 4,
     "24 of the block's 64 threads", true},
    {"barrier_divergence",
     "y[i] = 0;\n"
     "for (int j = 0; j < x[t] / 32 + 1; j++) asc_syncthreads();  // here\n",
     4, "first of them thread 0", true},
    {NULL, "y[i] = 0;\n if (b == 1) return;\n for (int j = 0; j < b; j++) asc_syncthreads();\n", 4},
    // The same condition on both sides of a barrier tempts clang to make two barriers.
    {NULL, "__ubuf__ int a[8];\n if (t < 8) a[t] = t;\n asc_syncthreads();\n y[i] = t < 8 ? a[7 - t] : 0;\n",
     4},
    {"race",
     "__ubuf__ int a[32];\n"
     "a[t] = x[i];  // and here\n"
     "y[i] = a[t ^ 1];  // here\n",
     8, "thread 0 reads element 1 of a, which block 0, thread 1 wrote"},
    {"race",
     "__ubuf__ int a[64];\n"
     "a[t] = x[i];\n"
     "asc_syncthreads();\n"
     "y[i] = a[63 - t];  // and here\n"
     "a[t] = 7;  // here\n"
     "asc_syncthreads();\n"
     "sums[i] = a[0];\n",
     4, "no barrier lies between them"},
    {"race",
     "__ubuf__ int a[16];\n if (t < 16) a[t] = t;\n asc_syncthreads();\n"
     "y[i] = a[t * 7 % 16];  // and here\n if (t == 25) a[15] = 0;  // here\n asc_syncthreads();\n"
     " sums[i] = a[x[t] / 2];\n",
     8, "thread 25 writes element 15 of a, which block 0, thread 9 read"},
    // The last reader is also the writer, so one remembered reader would not do.
    {"race",
     "y[i] = sums[0];  // and here\n"
     "if (t == 255) sums[0] = 1;  // here\n",
     1, "thread 255 writes element 0 of sums"},
    {"race", "y[i] = 0;\n if (t == 0) sums[0] = b + 1;  // here\n", 8, "nothing orders the two blocks"},
    {NULL, "y[i] = 0;\n sums[0] = 5;\n", 8},
    {NULL, "y[i] = 0;\n ((char *)sums)[i] = i + 1;\n ((char *)sums)[i] += 1;\n", 8},
    {"race",
     "asc_atomic_add(sums, 1);  // and here\n"
     "y[i] = sums[0];  // here\n",
     1, "atomically updated"},
    {NULL, "asc_atomic_add(sums + b, 1);\n asc_syncthreads();\n y[i] = sums[b];\n", 4},
    {"race",
     "__ubuf__ int a[64];\n"
     "volatile int *v = a;\n"
     "v[t] = t, v[t + 32] = 0;\n"
     "asc_syncthreads();\n"
     "for (int d = 16; d > 0; d /= 2) v[t] += v[t + d];  // here\n"
     "y[i] = v[t];\n",
     8, "no barrier"},
    {NULL,
     "y[i] = x[i];\n"
     "asc_threadfence();\n"
     "asc_syncthreads();\n"
     "__ubuf__ int ticket;\n"
     "if (t == 0) ticket = asc_atomic_add(sums, 1);\n"
     "asc_syncthreads();\n"
     "if (ticket == gridDim.x - 1) sums[1 + t] = y[t * gridDim.x];\n",
     8},
    {NULL,
     "y[i] = x[i];\n"
     "asc_syncthreads();\n"
     "if (t != 0) return;\n"
     "asc_threadfence();\n"
     "if (asc_atomic_inc((unsigned *)sums, 100U) == gridDim.x - 1) sums[1] = y[5] + y[250];\n",
     8},
    // The last block resets the counter, for the next launch.
    {NULL,
     "y[i] = x[i];\n"
     "asc_threadfence();\n"
     "asc_syncthreads();\n"
     "if (t == 0 && asc_atomic_add(sums, 1) == gridDim.x - 1) sums[0] = 0;\n",
     8},
    {"race",
     "y[i] = x[i];\n"
     "asc_threadfence();\n"
     "if (t == 0) asc_atomic_add(sums, 1);  // and here\n"
     "if (i == 0) sums[0] = 0;  // here\n",
     8, "atomically updated"},
    {"race",
     "y[i] = x[i];  // and here\n"
     "asc_syncthreads();\n"
     "if (t == 0 && asc_atomic_add(sums, 1) == gridDim.x - 1) sums[1] = y[5] + y[250];  // here\n",
     8, "nothing orders the two blocks"},
    {"race",
     "y[i] = x[i];  // and here\n"
     "asc_threadfence_block();\n"
     "asc_syncthreads();\n"
     "if (t == 0 && asc_atomic_add(sums, 1) == gridDim.x - 1) sums[1] = y[5] + y[250];  // here\n",
     8, "nothing orders the two blocks"},
    {"race",
     "asc_threadfence();\n"
     "y[i] = x[i];  // and here\n"
     "if (asc_atomic_add(sums, 1) == n - 1) sums[1] = y[5] + y[250];  // here\n",
     8, "wrote"},
};

static int64_t line_with(const char *source, const char *mark) {
  const char *found = strstr(source, mark);
  int64_t line = 1;
  for (const char *at = source; found && at < found; at++) line += *at == '\n';
  return found ? line : 0;
}

// Blank if the error lacks it.
static wp_detail fact(const wp_error *error, const char *key) {
  for (int i = 0; i < error->detail_count; i++) {
    if (strcmp(error->details[i].key, key) == 0) return error->details[i];
  }
  return (wp_detail){key, "", 0};
}

static void assert_outcome(const wp_error *error, const example *expected, const char *source) {
  ck_assert_msg(error->code == WP_DEVICE_FAULT && strcmp(fact(error, "check").text, expected->check) == 0 &&
                    strstr(error->message, expected->phrase),
                "wanted %s with \"%s\", got: %s", expected->check, expected->phrase, error->message);
  ck_assert_int_eq(fact(error, "line").number, line_with(source, "// here"));
  int64_t other_line = line_with(source, "// and here");
  if (other_line) ck_assert_int_eq(fact(error, "other_line").number, other_line);
}

static void try_example(const example *expected, const char *source, const wp_compiled *kernel, wp_isa isa,
                        bool checked) {
  int32_t x[COUNT], y[COUNT], sums[COUNT] = {0};
  for (int i = 0; i < COUNT; i++) x[i] = i;
  const test_launch launch = {{expected->blocks},
                              {COUNT / expected->blocks},
                              {IN(x), OUT(y), INOUT(sums), WORD(COUNT)},
                              .threads = 1};
  const wp_error error = launch_on(kernel, &launch, isa, checked, NULL);
  if (expected->check && (checked || expected->also_when_fast)) {
    assert_outcome(&error, expected, source);
  } else {
    ck_assert_msg(error.code == WP_OK, "%s", error.message);
  }
}

START_TEST(each_kernel_has_its_fault_on_its_line_or_none) {
  char source[1024];
  snprintf(source, sizeof source, "%s%s}\n", prologue, examples[_i].body);
  wp_compiled kernel = compile_text(source, NULL);
  for (wp_isa isa = 0; isa < WP_ISA_COUNT; isa++) {
    if (!wp_isa_available(isa)) continue;
    try_example(&examples[_i], source, &kernel, isa, false);
    try_example(&examples[_i], source, &kernel, isa, true);
  }
  wp_compiled_release(&kernel);
}

// Blocks that different host threads run at once share one shadow.
START_TEST(a_race_between_far_blocks_is_always_found) {
  wp_compiled kernel = compile_text(
      "__global__ void k(int *y) { int i = blockIdx.x * blockDim.x + threadIdx.x;\n"
      "y[i == 5 ? 8000 : i] = i; }\n",
      NULL);
  static int32_t y[8192];
  for (int round = 0; round < 50; round++) {
    wp_error error = launch_on(&kernel, &(test_launch){{8}, {1024}, {INOUT(y)}}, WP_ISA_PORTABLE, true, NULL);
    ck_assert_str_eq(fact(&error, "check").text, "race");
    ck_assert_int_eq(fact(&error, "offset").number, 8000 * sizeof *y);
    ck_assert_int_eq(fact(&error, "block").number + fact(&error, "other_block").number, 7);
  }
  wp_compiled_release(&kernel);
}

static const char mixed_prologue[] =
    "#include \"kernel_operator.h\"\nusing namespace AscendC;\n"
    "__simt_vf__ LAUNCH_BOUND(64) inline void put(int *to, int n) { if (threadIdx.x < n) to[threadIdx.x] = "
    "blockIdx.x + 1; }\n"
    "__simt_vf__ LAUNCH_BOUND(10) inline void few(const int *) {}\n"
    "__simt_vf__ inline void get(int *to, const int *from) { to[threadIdx.x] = from[threadIdx.x]; }\n"
    "__global__ __aicore__ void k(int *y, int *z) { int b = GetBlockIdx();\n";

static const example mixed_examples[] = {
    {NULL,
     "asc_vf_call<put>(dim3(64), y + 64 * b, 64);\n SyncAll();\n"
     " asc_vf_call<get>(dim3(64), z + 64 * b, y + 64 * (3 - b));\n"},
    {"race",
     "asc_vf_call<put>(dim3(64), y + 64 * b, 64);\n"
     " asc_vf_call<get>(dim3(64), z + 64 * b, y + 64 * (3 - b));\n",
     .phrase = "two blocks"},
    {"barrier_divergence", "asc_vf_call<put>(dim3(64), y + 64 * b, 64);\n if (b != 2) SyncAll();\n",
     .phrase = "1 of the 4 blocks"},
    {"launch_bound", "asc_vf_call<few>(dim3(9 + b), y);\n", .phrase = "block 2's scalar code starts 11"},
    {"launch_bound", "asc_vf_call<put>(dim3(62 + b), y + 64 * b, 64);\n",
     .phrase = "block 3's scalar code starts 65"},
    {"ub_bounds",
     "TPipe pipe;\n"
     "TBuf<TPosition::VECCALC> first, second;\n"
     "pipe.InitBuffer(first, 128), pipe.InitBuffer(second, 128);\n"
     "asc_vf_call<put>(dim3(64), (int *)first.Get<int>().GetPhyAddr(), 33);\n",
     .phrase = "thread 32 writes element 32"},
};

START_TEST(the_mixed_form_is_checked_too) {
  const example *expected = &mixed_examples[_i];
  char source[1024];
  snprintf(source, sizeof source, "%s%s}\n", mixed_prologue, expected->body);
  wp_compiled kernel = compile_text(source, NULL);
  int32_t y[COUNT] = {0}, z[COUNT] = {0};
  wp_error error =
      launch_on(&kernel, &(test_launch){{4}, .arguments = {INOUT(y), INOUT(z)}}, WP_ISA_PORTABLE, true, NULL);
  ck_assert_str_eq(fact(&error, "check").text, expected->check ? expected->check : "");
  ck_assert_msg(expected->check ? strstr(error.message, expected->phrase) != NULL : z[0] == 4 && z[255] == 1,
                "%s", error.message);
  wp_compiled_release(&kernel);
}

void add_tests(TCase *tests) {
  tcase_add_loop_test(tests, each_kernel_has_its_fault_on_its_line_or_none, 0, WP_COUNT(examples));
  tcase_add_test(tests, a_race_between_far_blocks_is_always_found);
  tcase_add_loop_test(tests, the_mixed_form_is_checked_too, 0, WP_COUNT(mixed_examples));
}
