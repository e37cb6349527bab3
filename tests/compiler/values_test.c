// What each kind of IR instruction computes, where the random kernels do not reach.
#include <stdio.h>
#include <stdlib.h>

#include "tests/compiler/lowering.h"

static uint64_t result_of(const wp_compiled *kernel, uint64_t a, uint64_t b) {
  uint64_t out[1] = {0};
  launch_everywhere(kernel, &(test_launch){{1}, {1}, {INOUT(out), LONG(a), LONG(b)}, .threads = 1});
  return out[0];
}

static int64_t sign_extended(uint64_t value, int bits) {
  return (int64_t)(value << (64 - bits)) >> (64 - bits);
}

static uint64_t reversed(uint64_t value, int bits) {
  uint64_t result = 0;
  for (int i = 0; i < bits; i++) result |= (value >> i & 1) << (bits - 1 - i);
  return result;
}

// Each T is the type. The list is in the order of `expect_operations`.
static const char *const operations[] = {
    "add T %x, %y",
    "sub T %x, %y",
    "mul T %x, %y",
    "udiv T %x, %y",
    "urem T %x, %y",
    "sdiv T %x, %y",
    "srem T %x, %y",
    "shl T %x, %n",
    "lshr T %x, %n",
    "ashr T %x, %n",
    "call T @llvm.smin.T(T %x, T %y)",
    "call T @llvm.umax.T(T %x, T %y)",
    "call T @llvm.abs.T(T %x, i1 false)",
    "call T @llvm.ctpop.T(T %x)",
    "call T @llvm.ctlz.T(T %x, i1 false)",
    "call T @llvm.cttz.T(T %x, i1 false)",
    "call T @llvm.bitreverse.T(T %x)",
    "call T @llvm.fshl.T(T %x, T %y, T %y)",
    "call T @llvm.fshr.T(T %x, T %y, T %y)",
    "call T @llvm.sadd.sat.T(T %x, T %y)",
    "call T @llvm.ssub.sat.T(T %x, T %y)",
    "call T @llvm.uadd.sat.T(T %x, T %y)",
    "call T @llvm.usub.sat.T(T %x, T %y)",
    "call T @llvm.scmp.T.T(T %x, T %y)",
    "call T @llvm.ucmp.T.T(T %x, T %y)",
};

static __int128 clamped(__int128 value, __int128 low, __int128 high) {
  if (value < low) return low;
  return value > high ? high : value;
}

static void expect_operations(const uint64_t *found, uint64_t x, uint64_t y, int bits) {
  const uint64_t all = UINT64_MAX >> (64 - bits), n = y % (uint64_t)bits;
  const __int128 sx = sign_extended(x, bits), sy = sign_extended(y, bits), most = all >> 1;
  const unsigned __int128 joined = (unsigned __int128)x << bits | y;
  const __int128 wanted[] = {x + y,
                             x - y,
                             x * y,
                             x / y,
                             x % y,
                             sx / sy,
                             sx % sy,
                             x << n,
                             x >> n,
                             sx >> n,
                             sx < sy ? sx : sy,
                             x > y ? x : y,
                             sx < 0 ? -sx : sx,
                             __builtin_popcountll(x),
                             x ? __builtin_clzll(x) - 64 + bits : bits,
                             x ? __builtin_ctzll(x) : bits,
                             reversed(x, bits),
                             (uint64_t)(joined >> (bits - n)),
                             (uint64_t)(joined >> n),
                             clamped(sx + sy, -most - 1, most),
                             clamped(sx - sy, -most - 1, most),
                             clamped((__int128)x + y, 0, all),
                             x > y ? x - y : 0,
                             (sx > sy) - (sx < sy),
                             (x > y) - (x < y)};
  ck_assert_int_eq(WP_COUNT(wanted), WP_COUNT(operations));
  for (int i = 0; i < WP_COUNT(operations); i++) {
    ck_assert_msg(found[i] == ((uint64_t)wanted[i] & all), "%s of %#lx and %#lx in %d bits is %#lx",
                  operations[i], x, y, bits, found[i]);
  }
}

static void write_typed(FILE *out, const char *text, int bits) {
  for (; *text; text++) {
    if (*text == 'T') {
      fprintf(out, "i%d", bits);
    } else {
      fputc(*text, out);
    }
  }
}

static const int widths[] = {2, 3, 8, 16, 24, 31, 32, 33, 48, 63, 64};

START_TEST(integers_of_every_width_wrap_and_extend) {
  const int bits = widths[_i];
  char *body = NULL;
  size_t size;
  FILE *out = open_memstream(&body, &size);
  write_typed(out, "%x = trunc i64 %a to T\n%y = trunc i64 %b to T\n%n = urem T %y, ", bits);
  fprintf(out, "%d\n", bits);
  for (int i = 0; i < WP_COUNT(operations); i++) {
    fprintf(out, "%%r%d = ", i);
    write_typed(out, operations[i], bits);
    fprintf(out, "\n%%w%d = zext i%d %%r%d to i64\n%%p%d = getelementptr i64, ptr %%out, i32 %d\n", i, bits,
            i, i, i);
    fprintf(out, "store i64 %%w%d, ptr %%p%d\n", i, i);
  }
  fclose(out);
  wp_compiled kernel = lower_body(body, NULL);
  const uint64_t all = UINT64_MAX >> (64 - bits);
  const uint64_t samples[] = {0, 1, all, all >> 1, all / 2 + 1, 0x9e3779b97f4a7c16 & all};
  for (int i = 0; i < WP_COUNT(samples); i++) {
    for (int j = 1; j < WP_COUNT(samples); j++) {
      if (samples[i] == all / 2 + 1 && samples[j] == all) continue;  // that division is a fault
      uint64_t found[WP_COUNT(operations)];
      launch_everywhere(
          &kernel,
          &(test_launch){{1}, {1}, {OUT(found), LONG(samples[i] | ~all), LONG(samples[j])}, .threads = 1});
      expect_operations(found, samples[i], samples[j], bits);
    }
  }
  wp_compiled_release(&kernel);
  free(body);
}

// Each body leaves its result in `i64 %r`.
static const struct {
  uint64_t a, b, wanted;
  const char *body, *rest;
} cases[] = {
    {1, 1, UINT64_MAX,
     "%x = trunc i64 %a to i1\n%y = trunc i64 %b to i1\n%sum = add i1 %x, %y\n%less = icmp slt i1 %x, %sum\n"
     "%r = sext i1 %less to i64"},
    {0x1fffffffe, 0, (uint64_t)-4,
     "%up = shl i64 %a, 32\n%more = add i64 %up, 4294967296\n%r = ashr exact i64 %more, 30"},
    {0x100000005, 0, (uint64_t)-8, "%up = mul i64 %a, -12884901888\n%r = ashr i64 %up, 33"},
    // The closed form of a sum, which needs the 65th bit of a product.
    {UINT64_C(1) << 32, (UINT64_C(1) << 32) + 2, (UINT64_C(1) << 63) + (UINT64_C(1) << 32),
     "%x = zext i64 %a to i65\n%y = zext i64 %b to i65\n%product = mul i65 %x, %y\n"
     "%half = lshr i65 %product, 1\n%r = trunc i65 %half to i64"},
    {5, 0, UINT64_MAX - 1,
     "%x = sext i64 %a to i96\n%y = add i96 %x, -18446744073709551622\n%z = ashr i96 %y, 64\n"
     "%r = trunc i96 %z to i64"},
    {0x1122334455667788, 0, 0x334455667788,
     "%x = trunc i64 %a to i48\n%kept = alloca [7 x i8]\nstore i48 %x, ptr %kept, align 2\n"
     "%y = load i48, ptr %kept, align 1\n%r = zext i48 %y to i64"},
    {7, 9, 9,
     "%one = insertvalue {i8, [2 x i64]} {i8 1, [2 x i64] [i64 2, i64 undef]}, i64 %b, 1, 1\n"
     "%less = icmp ult i64 %a, %b\n%chosen = select i1 %less, {i8, [2 x i64]} %one, {i8, [2 x i64]} poison\n"
     "br i1 %less, label %\"a b\", label %end\n\"a b\":\nbr label %end\nend:\n"
     "%met = phi {i8, [2 x i64]} [zeroinitializer, %entry], [%chosen, %\"a b\"]\n"
     "%fixed = freeze {i8, [2 x i64]} %met\n%r = extractvalue {i8, [2 x i64]} %fixed, 1, 1"},
    {0x0004000300020001, 2, 0x0002000900090005,
     "%v = bitcast i64 %a to <4 x i16>\n%sum = add <4 x i16> %v, splat (i16 1)\n"
     "%put = insertelement <4 x i16> %sum, i16 9, i64 %b\n"
     "%mixed = shufflevector <4 x i16> %put, <4 x i16> <i16 9, i16 0, i16 0, i16 0>, <4 x i32> <i32 3, i32 "
     "2, i32 4, i32 0>\n"
     "%r = bitcast <4 x i16> %mixed to i64"},
    {0x0000000500000001, 1, 3,
     "%v = bitcast i64 %a to <2 x i32>\n%big = icmp ugt <2 x i32> %v, <i32 3, i32 3>\n"
     "%w = select <2 x i1> %big, <2 x i32> <i32 3, i32 3>, <2 x i32> %v\n"
     "%e = extractelement <2 x i32> %w, i64 %b\n%r = zext i32 %e to i64"},
    {2, 0, 0x3fc00000,
     "%at = getelementptr [3 x %pair], [3 x %pair]* @pairs, i64 0, i64 %a, i32 1\n"
     "%f = load float, float* %at, align 1\n%bits = bitcast float %f to i32\n%r = zext i32 %bits to i64",
     "%pair = type <{ i8, float, %pair* }>\n"
     "@pairs = internal constant [3 x %pair] [%pair zeroinitializer, %pair undef, %pair <{ i8 1, float "
     "1.500000e+00, %pair* null }>]"},
    {0, 0, 0x7fa00000, "%bits = bitcast float 0x7FF4000000000000 to i32\n%r = zext i32 %bits to i64"},
    {1, 0, '"',
     "%at = getelementptr ptr, ptr @texts, i64 %a\n%text = load ptr, ptr %at\n%c = load i8, ptr %text\n"
     "%r = zext i8 %c to i64",
     "@s = constant [3 x i8] c\"a\\\\\\22\"\n"
     "@texts = constant [2 x ptr] [ptr @s, ptr getelementptr inbounds nuw (i8, ptr @s, i64 2)]"},
    {4, 0, 'b',
     "%text = call i8* @llvm.load.relative.i64(i8* bitcast ([2 x i32]* @table to i8*), i64 %a)\n"
     "%c = load i8, i8* %text\n%r = zext i8 %c to i64",
     "@s = constant [1 x i8] c\"a\"\n@t = constant [1 x i8] c\"b\"\n@table = constant [2 x i32] ["
     "i32 trunc (i64 sub (i64 ptrtoint ([1 x i8]* @s to i64), i64 ptrtoint ([2 x i32]* @table to i64)) to "
     "i32), "
     "i32 trunc (i64 sub (i64 ptrtoint ([1 x i8]* @t to i64), i64 ptrtoint ([2 x i32]* @table to i64)) to "
     "i32)]"},
    // The callee changes only its own copy.
    {5, 0, 5 + 6,
     "%kept = alloca i64\nstore i64 %a, ptr %kept\n%next = call i64 @bump(ptr byval(i64) %kept)\n"
     "%old = load i64, ptr %kept\n%r = add i64 %old, %next",
     "define i64 @bump(ptr byval(i64) align 8 %0) {\n%2 = load i64, ptr %0\n%3 = add i64 %2, 1\n"
     "store i64 %3, ptr %0\nbr label %4\n4:\n%5 = phi i64 [%3, %1]\nret i64 %5\n}"},
};

START_TEST(each_construct_gives_its_value) {
  char body[2048];
  snprintf(body, sizeof body, "%s\nstore i64 %%r, ptr %%out", cases[_i].body);
  wp_compiled kernel = lower_body(body, cases[_i].rest);
  ck_assert_uint_eq(result_of(&kernel, cases[_i].a, cases[_i].b), cases[_i].wanted);
  wp_compiled_release(&kernel);
}

START_TEST(overflow_is_found_in_integers_wider_than_a_long) {
  const __int128 least = (__int128)((unsigned __int128)1 << 127), half = (__int128)1 << 64;
  const __int128 samples[] = {0,        1,        -1,       2,     half,   -half / 2,
                              half / 2, half - 1, half + 1, least, ~least, least / 2};
  wp_compiled kernel = compile_text(
      "template <class T> __aicore__ int flags(T a, T b) {\n"
      "  T c;\n"
      "  return __builtin_add_overflow(a, b, &c) + 2 * __builtin_sub_overflow(a, b, &c) + 4 * "
      "__builtin_mul_overflow(a, b, &c);\n"
      "}\n"
      "__global__ void k(const void *numbers, int *y) {\n"
      "  __int128 a = ((const __int128 *)numbers)[blockIdx.x], b = ((const __int128 "
      "*)numbers)[threadIdx.x];\n"
      "  y[blockIdx.x * blockDim.x + threadIdx.x] = flags(a, b) + 8 * flags<unsigned __int128>(a, b);\n"
      "}\n",
      NULL);
  enum { COUNT = WP_COUNT(samples) };
  int32_t found[COUNT * COUNT];
  launch_everywhere(&kernel, &(test_launch){{COUNT}, {COUNT}, {IN(samples), OUT(found)}});
  for (int i = 0; i < COUNT * COUNT; i++) {
    __int128 a = samples[i / COUNT], b = samples[i % COUNT], c;
    unsigned __int128 x = a, y = b, z;
    ck_assert_int_eq(found[i] % 8, __builtin_add_overflow(a, b, &c) + 2 * __builtin_sub_overflow(a, b, &c) +
                                       4 * __builtin_mul_overflow(a, b, &c));
    ck_assert_int_eq(found[i] / 8, __builtin_add_overflow(x, y, &z) + 2 * __builtin_sub_overflow(x, y, &z) +
                                       4 * __builtin_mul_overflow(x, y, &z));
  }
  wp_compiled_release(&kernel);
}

START_TEST(each_float_is_in_just_its_class) {
  // In the order of LLVM's bits.
  static const uint32_t members[] = {0xff800001, 0x7fc00000, 0xff800000, 0x80800000, 0x807fffff,
                                     0x80000000, 0,          1,          0x7f7fffff, 0x7f800000};
  static const int masks[] = {1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 3, 516, 504, 264};
  for (int i = 0; i < WP_COUNT(masks); i++) {
    char body[256];
    snprintf(body, sizeof body,
             "%%w = trunc i64 %%a to i32\n%%f = bitcast i32 %%w to float\n"
             "%%in = call i1 @llvm.is.fpclass.f32(float %%f, i32 %d)\nstore i1 %%in, ptr %%out",
             masks[i]);
    wp_compiled kernel = lower_body(body, NULL);
    for (int j = 0; j < WP_COUNT(members); j++)
      ck_assert_uint_eq(result_of(&kernel, members[j], 0), masks[i] >> j & 1);
    wp_compiled_release(&kernel);
  }
}

static const int lengths[] = {0, 7, 24, 200};  // the last takes a loop

START_TEST(a_move_of_memory_may_overlap_either_way) {
  char body[256];
  snprintf(body, sizeof body,
           "%%to = getelementptr i8, ptr %%out, i64 %%a\n%%from = getelementptr i8, ptr %%out, i64 %%b\n"
           "call void @llvm.memmove.p0.p0.i64(ptr align 4 %%to, ptr align 4 %%from, i64 %d, i1 false)",
           lengths[_i]);
  wp_compiled kernel = lower_body(body, NULL);
  for (int to = 0; to <= 8; to += 4) {
    uint8_t found[216], wanted[216];
    for (int i = 0; i < WP_COUNT(found); i++) found[i] = wanted[i] = (uint8_t)i;
    memmove(wanted + to, wanted + 4, (size_t)lengths[_i]);
    launch_everywhere(&kernel, &(test_launch){{1}, {1}, {INOUT(found), LONG(to), LONG(4)}});
    ck_assert_mem_eq(found, wanted, sizeof found);
  }
  wp_compiled_release(&kernel);
}

void add_tests(TCase *tests) {
  tcase_add_loop_test(tests, integers_of_every_width_wrap_and_extend, 0, WP_COUNT(widths));
  tcase_add_loop_test(tests, each_construct_gives_its_value, 0, WP_COUNT(cases));
  tcase_add_test(tests, overflow_is_found_in_integers_wider_than_a_long);
  tcase_add_test(tests, each_float_is_in_just_its_class);
  tcase_add_loop_test(tests, a_move_of_memory_may_overlap_either_way, 0, WP_COUNT(lengths));
}
