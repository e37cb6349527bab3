// The kernels come from a grammar, in which "$x" stands for any text of the symbol x.
#include "tests/kernels/random_kernel.h"

#include <stdio.h>
#include <string.h>

#include "tests/support/random.h"

const char random_kernel_prelude[] =
    "#include <math.h>\n#include <stdbool.h>\n#include <stdint.h>\n"
    "#define __global__\n#define __aicore__\n#define __ubuf__ static\n#define asc_syncthreads()\n"
    "#define asc_atomic_add(pointer, value) __atomic_fetch_add(pointer, value, 0)\n"
    "struct { uint32_t x; } threadIdx, blockIdx, blockDim;\n";

// clang-format off
static const char helpers[] =
    "#define PARAMETERS const uint64_t *longs, const uint32_t *words, const float *floats, uint64_t *results, "
    "uint32_t *counters, uint32_t word, uint64_t wide\n"
    "#define ARGUMENTS longs, words, floats, results, counters, word, wide\n"
    "#define HELPER __aicore__ static inline\n"
    "typedef struct { uint32_t u; float f; int16_t s[3]; uint8_t b; uint64_t l; } record;\n"
    "typedef struct { uint32_t a : 3, b : 13; int32_t c : 9; uint64_t d : 27; } fields;\n"
    "static const uint16_t table[8] = {7, 65535, 0, 32768, 12, 255, 256, 1};\n"
    "static const record records[2] = {{1, 2.5f, {3, -4, 5}, 6, 7}, {~0u, -0.5f, {-1, 0, 9}, 200, 1ull << 40}};\n"
    "#define FOR_TYPE(T, S, N) \\\n"
    "  HELPER T umin##N(T a, T b) { return a < b ? a : b; } \\\n"
    "  HELPER T umax##N(T a, T b) { return a >= b ? a : b; } \\\n"
    "  HELPER S smin##N(S a, S b) { return a > b ? b : a; } \\\n"
    "  HELPER S smax##N(S a, S b) { return a <= b ? b : a; } \\\n"
    "  HELPER T udiv##N(T a, T b) { return b ? a / b : a; } \\\n"
    "  HELPER T urem##N(T a, T b) { return b ? a % b : a; } \\\n"
    "  HELPER S sdiv##N(S a, S b) { return b == 0 || b == -1 ? a : a / b; } \\\n"
    "  HELPER S srem##N(S a, S b) { return b == 0 || b == -1 ? a : a % b; } \\\n"
    "  HELPER T rotl##N(T a, T n) { return (T)(a << (n & (N - 1))) | (T)(a >> (-n & (N - 1))); } \\\n"
    "  HELPER T rotr##N(T a, T n) { return (T)(a >> (n & (N - 1))) | (T)(a << (-n & (N - 1))); } \\\n"
    "  HELPER T mag##N(S a) { return a < 0 ? 0 - (T)a : (T)a; } \\\n"
    "  HELPER T addsat##N(T a, T b) { T c = a + b; return c < a ? (T)-1 : c; } \\\n"
    "  HELPER T subsat##N(T a, T b) { return a > b ? a - b : 0; } \\\n"
    "  HELPER int order##N(S a, S b) { return a < b ? -1 : a > b; } \\\n"
    "  HELPER bool sumover##N(S a, S b) { S c; return __builtin_add_overflow(a, b, &c); } \\\n"
    "  HELPER bool subover##N(S a, S b) { S c; return __builtin_sub_overflow(a, b, &c); } \\\n"
    "  HELPER bool mulover##N(S a, S b) { S c; return __builtin_mul_overflow(a, b, &c); } \\\n"
    "  HELPER bool umulover##N(T a, T b) { T c; return __builtin_mul_overflow(a, b, &c); }\n"
    "FOR_TYPE(uint8_t, int8_t, 8) FOR_TYPE(uint16_t, int16_t, 16)\n"
    "FOR_TYPE(uint32_t, int32_t, 32) FOR_TYPE(uint64_t, int64_t, 64)\n"
    "HELPER uint32_t clz(uint32_t a) { return a ? __builtin_clz(a) : 32; }\n"
    "HELPER uint32_t ctz(uint64_t a) { return a ? __builtin_ctzll(a) : 64; }\n"
    "HELPER float within(float a, float low, float high) { return a > low && a < high ? a : 1.5f; }\n"
    "HELPER float no_nan(float a) { return a == a ? a : 3.0f; }\n"
    "HELPER uint32_t bits(float a) { uint32_t b; a = no_nan(a); __builtin_memcpy(&b, &a, 4); return b; }\n";

static const char variables[] =
    "const uint32_t id = blockIdx.x * blockDim.x + threadIdx.x;\n"
    "uint64_t *mine = results + id * 24;\n"
    "uint32_t u0 = id, u1 = words[id % 256], u2 = word, fuel = 12;\n"
    "int32_t i0 = (int32_t)threadIdx.x - 20, i1 = $N;\n"
    "uint64_t l0 = longs[id % 256], l1 = wide;\n"
    "int64_t s0 = (int64_t)id - 50, s1 = $N;\n"
    "float f0 = floats[id % 256], f1 = $F;\n"
    "uint8_t b0 = id; int8_t b1 = $N; uint16_t h0 = $N; int16_t h1 = u1;\n"
    "bool p0 = id & 1;\n"
    "__ubuf__ uint32_t near[3 * 256]; uint32_t *ub = near + 3 * threadIdx.x; ub[0] = ub[1] = ub[2] = u1;\n"
    "uint32_t array[8] = {1, 2, id}; int16_t shorts[5] = {0}; uint64_t big[40] = {0};\n"
    "record r0 = records[0], r1 = records[id & 1]; fields packed = {1, 2, 3, 4};\n";

static const char keep_results[] =
    "mine[0] += u0; mine[1] += u1; mine[2] += u2; mine[3] += i0; mine[4] += i1; mine[5] += l0; mine[6] += l1;\n"
    "mine[7] += s0; mine[8] += s1; mine[9] += bits(f0); mine[10] += bits(f1); mine[11] += b0 + 256 * b1;\n"
    "mine[12] += h0; mine[13] += h1 + p0 + ub[id % 3]; mine[14] += array[id % 8] + shorts[id % 5] + big[id % 40];\n"
    "mine[15] += r0.u + r0.l + r0.s[id % 3] + r1.b + bits(r1.f) + packed.b + packed.c + packed.d;\n";

// Alternatives are parted by "`". The leaves end a text that has grown deep enough.
static const struct {
  char symbol;
  const char *leaves, *branches;
} grammar[] = {
    {'N', "0`1`2`3`5`7`8`16`31`100`127"},
    {'F', "0.0f`1.0f`-2.5f`0.1f`1e-30f`3e38f`255.0f`16777216.0f`INFINITY"},
    {'o', "+`+`-`*`&`|`^"},
    {'<', "<`<=`>`>=`==`!="},
    {'n', "8`16`32`64"},
    {'u', "u0`u1`u2`id`word`threadIdx.x`blockIdx.x`$k`$k`$Nu`0x80000000u`0xfffffff0u`0x7fffffffu`r0.u`(uint32_t)b0`(uint32_t)h0",
     "($u $o $u)`($u $o $u)`($u $o $Nu)`($u + $u)`($u * $Nu + $u)`($u << ($u & 31))`($u >> ($u & 31))`($u << $N % 32)`"
     "($u >> $N % 32)`($u / ($N + 1u))`($u % ($N + 1u))`udiv32($u, $u)`urem32($u, $u)`udiv32($u, word)`urem32($u, word)`"
     "(uint32_t)$i`(uint32_t)$l`(uint32_t)($l >> 32)`(uint32_t)$c`($c ? $u : $u)`~$u`words[$u % 256]`words[(id + $k) % 256]`"
     "(uint32_t)((const uint8_t *)words)[$u % 1024]`array[$u % 8]`(uint32_t)table[$u & 7]`(uint32_t)umin$n($u, $u)`"
     "(uint32_t)umax$n($u, $u)`(uint32_t)rotl$n($u, $u)`(uint32_t)rotr$n($u, $N)`(uint32_t)mag$n($i)`"
     "(uint32_t)addsat$n($u, $u)`(uint32_t)subsat$n($u, $u)`(uint32_t)udiv$n($u, $u)`clz($u)`ctz($l)`"
     "(uint32_t)__builtin_popcountll($l)`__builtin_bswap32($u)`(uint32_t)__builtin_bswap16($u)`bits($f)`"
     "ub[$u % 3]`((const volatile uint32_t *)words)[$u % 256]`"
     "(uint32_t)within($f, 0, 4e9f)`(uint32_t)packed.b`(uint32_t)(uint8_t)($u $o $u)"},
    {'i', "i0`i1`(int32_t)word`(int32_t)$k`$N`(-$N)`(int32_t)b1`(int32_t)h1`INT32_MIN",
     "(int32_t)$u`(int32_t)$u`(int32_t)$s`(($i >> 1) + ($i >> 1))`(($i >> 2) - ($i >> 2))`((int16_t)$i * (int16_t)$i)`"
     "((int8_t)$i * $N - $N)`($i >> ($u & 31))`($i / ($N + 1))`($i % ($N + 1))`sdiv32($i, $i)`srem32($i, $i)`"
     "sdiv32($i, word)`srem32($i, word)`(int32_t)sdiv$n($i, $i)`(int32_t)smin$n($i, $i)`(int32_t)smax$n($i, $i)`"
     "smax32($i, 0)`smin32(smax32((int8_t)$i + (int8_t)$i, -128), 127)`order$n($i, $i)`($c ? $i : $i)`-(int32_t)$c`"
     "(int32_t)shorts[$u % 5]`(int32_t)records[$u & 1].s[$u % 3]`(int32_t)within($f, -2e9f, 2e9f)`(int32_t)packed.c`"
     "(int32_t)(int8_t)within($f, -128, 127)"},
    {'l', "l0`l1`wide`(uint64_t)id`(uint64_t)$k`(uint64_t)$N`(uint64_t)0xffffffff`((uint64_t)1 << 32)`UINT64_MAX`r0.l",
     "($l $o $l)`($l $o $l)`($l + $l)`($l * $N + $l)`(uint64_t)$u`(uint64_t)$u`(uint64_t)$s`((uint64_t)$u * $u)`"
     "($l << ($u & 63))`($l >> ($u & 63))`($l << $N % 64)`($l >> $N % 64)`((uint64_t)$u << 32 | $u)`($l / ($N + 1))`"
     "udiv64($l, $l)`urem64($l, $l)`udiv64($l, wide)`urem64($l, word)`umin64($l, $l)`umax64($l, $l)`rotl64($l, $u)`"
     "mag64($s)`addsat64($l, $l)`($c ? $l : $l)`longs[$l % 256]`big[$u % 40]`(uint64_t)__builtin_bswap64($l)`"
     "(uint64_t)((unsigned __int128)$l * $l >> ($u & 127))`(uint64_t)(((__int128)$s * $s - $l) >> ($u & 127))`"
     "(uint64_t)within($f, 0, 1.8e19f)`(uint64_t)packed.d"},
    {'s', "s0`s1`(int64_t)wide`(int64_t)i0`(int64_t)$k`(int64_t)-$N`INT64_MIN",
     "(int64_t)$i`(int64_t)$i`(int64_t)$u`(int64_t)$l`(($s >> 1) + ($s >> 1))`(($s >> 2) - ($s >> 2))`((int64_t)$i * $i)`"
     "((int64_t)$i * $N + $u)`((int64_t)$i - $i)`($s >> ($u & 63))`($s >> $N % 64)`($s / ($N + 1))`sdiv64($s, $s)`"
     "srem64($s, $s)`sdiv64($s, (int32_t)word)`srem64($s, wide)`smin64($s, $s)`smax64($s, $s)`($c ? $s : $s)`"
     "(int64_t)within($f, -9e18f, 9e18f)"},
    {'f', "f0`f1`$F`r0.f`(float)word",
     "($f + $f)`($f - $f)`($f * $f)`($f / $f)`(- $f)`(float)$i`(float)$u`(float)$s`(float)$l`(float)(int8_t)$u`"
     "($c ? $f : $f)`floats[$u % 256]`fabsf($f)`sqrtf($f)`floorf($f)`ceilf($f)`truncf($f)`rintf($f)`fmaf($f, $f, $f)`"
     "fabsf(fminf($f, $f))`fabsf(fmaxf($f, $f))`copysignf($f, no_nan($f))"},
    {'c', "p0`(bool)(id & 1)`(id % 3 == 0)`(threadIdx.x < 32)`(word > $N)`(blockIdx.x == 1)`(u0 $< u1)`($k $< 2)",
     "($u $< $u)`($i $< $i)`($l $< $l)`($s $< $s)`($f $< $f)`($u % 4 $< 1)`($i $< $N)`((int8_t)$u $< (int8_t)$u)`"
     "($c && $c)`($c || $c)`($c != $c)`!$c`($c ? $c : $c)`(bool)isnan($f)`(bool)isinf($f)`(bool)isfinite($f)`"
     "(bool)__builtin_isnormal($f)`(bool)__builtin_islessgreater($f, $f)`sumover$n($s, $s)`subover$n($s, $s)`"
     "mulover$n($s, $s)`umulover$n($l, $l)`((__int128)$s * $s $< (__int128)$s * $l)"},
    {'A', "u0 = $u;`u1 += $u;`u2 ^= $u;`u0 += $N;`i0 = $i;`i1 = $i;`l0 = $l;`l1 += $l;`s0 = $s;`s1 = $s;`f0 = $f;`"
          "f1 += $f;`b0 += $u;`b1 = $i;`h0 = h0 * 3u + $u;`h1 = $i;`p0 = $c;`{ uint32_t t = u0; u0 = u1; u1 = u2; u2 = t; }`"
          "array[$u % 8] = $u;`shorts[$u % 5] = $i;`big[$u % 40] += $l;`*($c ? &u2 : &array[$u % 8]) += $u;`"
          "r0.u = $u;`r0.s[$u % 3] = $i;`r1.f = $f;`r1.b = $u;`r0 = $c ? r1 : records[$u & 1];`packed.b = $u;`"
          "packed.c = $i;`packed.d = $l;`mine[16 + $u % 4] += $l;`((uint16_t *)(mine + 20))[$u % 4] = $u;`"
          "mine[21] = mine[21] * 31 + $u;`mine[22] = mine[22] * 31 + $l;`mine[23] = mine[23] * 31 + $c;`"
          "ub[$u % 3] = $u;`*($c ? ub : array) += $u;`l1 ^= asc_atomic_add(mine + 19, $l);`"
          "u2 += *(const volatile uint32_t *)words;`"
          "asc_atomic_add(&counters[$u % 16], $u);`__builtin_memmove(array + $u % 4, array + $u % 4, 4 * ($u % 5));`"
          "__builtin_memset(shorts, $u, 2 * ($u % 6));`__builtin_memcpy(big + $u % 38, words + $u % 250, 12);"},
    {'S', "$A`$A`$A`if ($c) $J",
     "$A`$A`$A`$H`if ($c) $J`if ($c && $c) { $A $J }`if ($c) $B`if ($c) $B else $B`"
     "switch ($u % 7) { case 0: $B break; case 1: case 4: $B case 2: $A break; default: $A }`"
     "switch ((int8_t)$i) { case -1: $A break; case 0: $J case 3: $B }`"
     "for (uint32_t $K = 0, end = $u % 5; $K < end; $K++) $L`for (uint32_t $K = 0; $K < word % 4; $K++) $L`"
     "for (int64_t $K = $s % 5; $K > -2; $K -= 2) $L`for (int32_t $K = id % 4; $K < 3; $K++) $L`"
     "for (uint32_t $K = 0; fuel > 0 && (fuel--, $c); $K++) $L`{ uint32_t $K = 0; do $L while (++$K < 4 && $c); }"},
    {'B', "{\n$S\n}`{\n$S\n$S\n}`{\n$S\n$S\n$S\n}"},
};
// clang-format on

enum { EXPRESSION_DEPTH = 2, STATEMENT_DEPTH = 4, SECTION_STATEMENTS = 4 };

typedef struct {
  uint64_t *state;
  FILE *out;
  bool is_in_helper, may_return;
  int section;                     // a run of statements, which ends in a label
  int loops[STATEMENT_DEPTH + 1];  // the number of each loop around this place, which names its label
  int loop_depth, loop_count;
  int statement_depth, expression_depth;
} writer;

static void write_text(writer *self, const char *text, size_t size);

static void write_all(writer *self, const char *text) { write_text(self, text, strlen(text)); }

static void write_one_of(writer *self, const char *alternatives) {
  int count = 1;
  for (const char *at = alternatives; *at; at++) count += *at == '`';
  for (int64_t skipped = random_between(self->state, 0, count - 1); skipped > 0; skipped--)
    alternatives += strcspn(alternatives, "`") + 1;
  write_text(self, alternatives, strcspn(alternatives, "`"));
}

static void write_loop_body(writer *self) {
  const int number = self->loops[self->loop_depth++] = self->loop_count++;
  write_all(self, "{ $B $B");
  fprintf(self->out, " next%d:; }", number);
  self->loop_depth--;
}

static void write_jump(writer *self) {
  if (self->loop_depth == 0 || random_one_in(self->state, 6)) {
    if (self->may_return && random_one_in(self->state, 3)) {
      fputs(self->is_in_helper ? "return r1;" : "return;", self->out);
    } else {
      fprintf(self->out, "goto done%d;", self->section);
    }
  } else if (random_one_in(self->state, 3)) {
    fprintf(self->out, "goto next%d;", self->loops[random_between(self->state, 0, self->loop_depth - 1)]);
  } else {
    write_one_of(self, "break;`continue;");
  }
}

static void write_from_grammar(writer *self, char symbol) {
  int row = 0;
  while (grammar[row].symbol != symbol) row++;
  if (!grammar[row].branches) {
    write_one_of(self, grammar[row].leaves);
    return;
  }
  const bool is_statement = symbol == 'S';
  int *depth = is_statement ? &self->statement_depth : &self->expression_depth;
  const int most = is_statement ? STATEMENT_DEPTH : EXPRESSION_DEPTH;
  const bool ends = *depth >= most || (*depth > 0 && random_one_in(self->state, 4));
  ++*depth;
  write_one_of(self, ends ? grammar[row].leaves : grammar[row].branches);
  --*depth;
}

// These symbols depend on where they stand: a new loop's counter, any counter, a loop's body, a jump, a call.
static void write_symbol(writer *self, char symbol) {
  switch (symbol) {
    case 'K': fprintf(self->out, "k%d", self->loop_depth); break;
    case 'k':
      if (self->loop_depth == 0) {
        fputs("id", self->out);
      } else {
        fprintf(self->out, "(uint32_t)k%ld", random_between(self->state, 0, self->loop_depth - 1));
      }
      break;
    case 'L': write_loop_body(self); break;
    case 'J': write_jump(self); break;
    case 'H': write_all(self, self->is_in_helper ? "$A" : "r1 = helper(ARGUMENTS, r0, $u);"); break;
    default: write_from_grammar(self, symbol);
  }
}

static void write_text(writer *self, const char *text, size_t size) {
  for (size_t i = 0; i < size; i++) {
    if (text[i] == '$') {
      write_symbol(self, text[++i]);
    } else {
      fputc(text[i], self->out);
    }
  }
}

static void write_section(writer *self) {
  for (int i = 0; i < SECTION_STATEMENTS; i++) write_all(self, "$S\n");
  fprintf(self->out, "done%d:\n", self->section++);
}

static void write_helper(writer *self) {
  self->is_in_helper = self->may_return = true;
  write_one_of(self, "`__attribute__((noinline)) ");
  write_all(self, "__aicore__ static record helper(PARAMETERS, record given, uint32_t seed) {\n");
  write_all(self, variables);
  write_all(self, "given.s[seed % 3] = 9; r0 = given; u0 = seed;\n");
  write_section(self);
  write_all(self, "r0.u += u0 + u1 + u2 + i0; r0.l ^= l0 + l1 + s0; r0.f = f0; return r0;\n}\n");
  self->is_in_helper = self->may_return = false;
}

static void write_body(writer *self) {
  write_all(self, "__aicore__ static void body(PARAMETERS) {\n");
  write_all(self, variables);
  write_section(self);
  write_one_of(self, "`asc_syncthreads();\n");
  self->may_return = true;
  write_section(self);
  fprintf(self->out, "%s}\n", keep_results);
}

// The blocks' scalar code makes different numbers of SIMT calls.
static void write_mixed_entry(FILE *out, int threads) {
  fprintf(out,
          "#ifdef __cplusplus\n"
          "__simt_vf__ void threads(PARAMETERS) { body(ARGUMENTS); }\n"
          "#define body(...) asc_vf_call<threads>(dim3(%d), __VA_ARGS__)\n"
          "#endif\n"
          "__global__ __aicore__ void kernel(PARAMETERS) {\n"
          "  for (uint32_t turn = 0; turn <= blockIdx.x %% 3; turn++, wide -= word) {\n"
          "    word += words[blockIdx.x + turn];\n"
          "    if (word & 1) body(ARGUMENTS);\n"
          "  }\n"
          "  body(ARGUMENTS);\n"
          "}\n",
          threads);
}

char *write_random_kernel(uint64_t *state, int mixed_threads) {
  char *text = NULL;
  size_t size;
  writer self = {state, open_memstream(&text, &size)};
  fputs(helpers, self.out);
  write_helper(&self);
  write_body(&self);
  if (mixed_threads > 0) {
    write_mixed_entry(self.out, mixed_threads);
  } else {
    fputs("__global__ void kernel(PARAMETERS) { body(ARGUMENTS); }\n", self.out);
  }
  fclose(self.out);
  return text;
}
