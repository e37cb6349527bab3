// Each operand rule at its limit, and random instructions against a model that visits every byte.
#include "emulator/api/operands.h"

#include <string.h>

#include "tests/support/random.h"
#include "tests/support/suite.h"

enum { UB = 16384, FAR = 8192 };

#define STRIDED(size, offset, bytes, block, repeat) \
  { true, WP_VECCALC, size, offset, bytes, block, repeat }
#define AT(size, offset, bytes) STRIDED(size, offset, bytes, 1, 8)
#define SOURCE(size) AT(size, FAR, FAR)
#define COUNTED(n) .form = WP_COUNT_FORM, .count = (n)
#define COUNTER(n) .form = WP_COUNTER_MODE, .count = (n)
#define MASKED(m, r) .form = WP_SCALAR_MASK, .count = (m), .repeats = (r)
#define BITS(low, high) .form = WP_MASK_ARRAY, .mask = {low, high}, .repeats = 1
#define SELECT(mode) .kind = WP_SELECT, .select_mode = (mode)

static const char *rule_of(const wp_vector_instruction *instruction) {
  wp_operand_verdict verdict;
  return wp_operands_check(instruction, UB, &verdict) ? "legal" : verdict.rule;
}

// In each, the operand is exactly as long as it must be.
static const struct {
  wp_operand_role role;
  wp_vector_instruction instruction;
} fits[] = {
    {WP_DST, {COUNTED(100), .operands = {STRIDED(2, 0, 200, 3, 3), SOURCE(2)}}},
    {WP_SRC1, {COUNTED(3), .operands = {AT(8, 0, 32), SOURCE(8), AT(8, 32, 24)}}},
    {WP_DST, {MASKED(9, 3), .operands = {STRIDED(4, 0, 708, 2, 10), SOURCE(4)}}},
    {WP_DST, {MASKED(65, 1), .operands = {AT(4, 0, 256), SOURCE(4)}}},
    {WP_DST, {MASKED(128, 1), .operands = {AT(2, 0, 128), SOURCE(4)}}},
    {WP_DST, {BITS(0x101, 0), .operands = {AT(4, 0, 36), SOURCE(4)}}},
    {WP_DST, {BITS(0, 2), .operands = {AT(2, 0, 132), SOURCE(2)}}},
    {WP_DST, {BITS(1, 2), .operands = {AT(2, 0, 2), SOURCE(4)}}},
    {WP_DST, {BITS(UINT64_MAX, 0), .operands = {AT(8, 0, 256), SOURCE(8)}}},
    {WP_DST, {COUNTER(129), .repeats = 999, .operands = {STRIDED(4, 0, 644, 1, 10), SOURCE(4)}}},
    {WP_DST, {COUNTER(65), .operands = {STRIDED(4, 0, 256, 1, 1), SOURCE(4)}}},
    {WP_DST, {WP_COMPARE, MASKED(1, 3), .operands = {STRIDED(1, 0, 48, 5, 50), SOURCE(2)}}},
    {WP_DST, {WP_COMPARE, COUNTED(64), .operands = {AT(2, 0, 16), SOURCE(4)}}},
    {WP_DST, {WP_COMPARE, COUNTER(65), .operands = {AT(1, 0, 9), SOURCE(4)}}},
    {WP_SRC0, {WP_COMPARE, MASKED(64, 1), .operands = {[WP_SRC0] = AT(4, 0, 256)}}},
    {WP_DST, {SELECT(0), MASKED(65, 1), .operands = {AT(4, 0, 260), SOURCE(4)}}},
    {WP_SELECT_MASK,
     {SELECT(0), MASKED(64, 3), .operands = {AT(4, 32, 768), SOURCE(4), SOURCE(4), AT(1, 0, 8)}}},
    {WP_SELECT_MASK,
     {SELECT(2), MASKED(64, 3), .operands = {AT(4, 32, 768), SOURCE(4), SOURCE(4), AT(1, 0, 24)}}},
    {WP_SELECT_MASK, {SELECT(1), COUNTED(65), .operands = {AT(4, 32, 768), SOURCE(4), {0}, AT(1, 0, 9)}}},
};

START_TEST(an_operand_may_be_as_short_as_its_reach_and_no_shorter) {
  wp_vector_instruction instruction = fits[_i].instruction;
  wp_operand_role role = fits[_i].role;
  wp_operand_verdict verdict;
  ck_assert_msg(wp_operands_check(&instruction, UB, &verdict), "%s", verdict.message);
  ck_assert_int_eq(verdict.reach[role], instruction.operands[role].bytes);
  instruction.operands[role].bytes--;
  ck_assert(!wp_operands_check(&instruction, UB, &verdict));
  ck_assert_str_eq(verdict.rule, role == WP_SELECT_MASK ? "select_mask_length" : "reach");
  ck_assert_int_eq(verdict.operand, role);
}

#define ADDS .accumulates = true
#define STILL(offset) STRIDED(4, offset, 256, 1, 0)

static const struct {
  const char *rule;
  wp_vector_instruction instruction;
} verdicts[] = {
    {"legal", {.operands = {{true, WP_VECIN, 4}, {true, WP_VECOUT, 4}}}},
    {"position", {.operands = {{true, WP_GLOBAL_MEMORY, 4}}}},
    {"position", {SELECT(0), .operands = {[WP_SELECT_MASK] = {true, WP_OTHER_POSITION, 1}}}},
    {"legal", {.operands = {AT(4, 32, UB - 32)}}},
    {"size", {.operands = {AT(4, 32, UB - 31)}}},
    {"size", {.operands = {AT(4, -32, 32)}}},
    {"size", {.operands = {AT(4, INT64_MAX, INT64_MAX)}}},
    {"alignment", {.operands = {AT(4, 16, 32)}}},
    {"alignment", {SELECT(0), .operands = {[WP_SELECT_MASK] = AT(1, 8, 32)}}},
    {"legal", {MASKED(64, 255), .operands = {STILL(0)}}},
    {"range", {MASKED(64, 256), .operands = {STILL(0)}}},
    {"legal", {MASKED(1, 1), .operands = {STRIDED(4, 0, 4, 255, 255)}}},
    {"range", {MASKED(1, 1), .operands = {STRIDED(4, 0, 4, 256, 8)}}},
    {"range", {COUNTED(-1)}},
    {"range", {SELECT(3)}},
    {"legal", {MASKED(0, 9), .operands = {AT(4, 0, 0)}}},
    {"legal", {MASKED(9, 0), .operands = {AT(4, 0, 0)}}},
    {"reach", {COUNTER(INT64_C(1) << 56), .operands = {STRIDED(8, 0, UB, 255, 255)}}},
    {"legal", {WP_COMPARE, COUNTED(128), .operands = {AT(1, 0, 32), SOURCE(2)}}},
    {"compare_count", {WP_COMPARE, COUNTED(127), .operands = {AT(1, 0, 32), SOURCE(2)}}},
    {"legal", {WP_COMPARE, MASKED(0, 8), .operands = {AT(1, 0, 64), AT(4, 32, 0)}}},
    {"legal", {COUNTED(64), .operands = {STILL(0), STILL(0), STILL(256)}}},
    {"overlap", {COUNTED(64), .operands = {STILL(0), STILL(224)}}},
    {"overlap", {COUNTED(4), .operands = {AT(4, 0, 32), AT(2, 0, 32)}}},
    {"legal", {COUNTED(128), .operands = {AT(4, 0, 512), AT(4, 256, 512)}}},
    {"overlap", {COUNTED(128), .operands = {AT(4, 256, 512), AT(4, 0, 512)}}},
    {"legal", {MASKED(64, 1), .operands = {STRIDED(4, 0, 512, 2, 8), STRIDED(4, 32, 512, 2, 8)}}},
    {"legal", {ADDS, MASKED(64, 2), .operands = {STILL(0), SOURCE(4), STILL(0)}}},
    {"overlap", {MASKED(64, 2), .operands = {STILL(0), SOURCE(4), STILL(0)}}},
    {"overlap", {ADDS, MASKED(64, 2), .operands = {STILL(0), STILL(0), SOURCE(4)}}},
    {"overlap", {ADDS, MASKED(64, 2), .operands = {STILL(0), SOURCE(4), STRIDED(4, 0, 512, 1, 1)}}},
    {"overlap", {SELECT(2), COUNTED(64), .operands = {STILL(0), SOURCE(4), SOURCE(4), AT(1, 224, 8)}}},
};

START_TEST(each_rule_holds_up_to_its_limit) {
  ck_assert_str_eq(rule_of(&verdicts[_i].instruction), verdicts[_i].rule);
}

START_TEST(doubtful_counts_draw_a_warning) {
  ck_assert(!wp_operands_warning(&(wp_vector_instruction){COUNTER(UINT32_MAX)}));
  ck_assert(wp_operands_warning(&(wp_vector_instruction){COUNTER(UINT32_MAX + INT64_C(1))}));
  ck_assert(!wp_operands_warning(&(wp_vector_instruction){MASKED(0, 1)}));
  ck_assert(wp_operands_warning(&(wp_vector_instruction){MASKED(1, 0)}));
}

static int64_t elements_in_repeat(const wp_vector_instruction *self, int64_t repeat) {
  int64_t n = 256 / wp_max(self->operands[WP_DST].element_bytes, self->operands[WP_SRC1].element_bytes);
  if (self->form == WP_COUNT_FORM || self->form == WP_COUNTER_MODE)
    return wp_min(n, self->count - repeat * n);
  if (repeat >= self->repeats) return 0;
  int64_t elements = self->form == WP_SCALAR_MASK ? self->count : 0;
  for (int bit = 0; self->form == WP_MASK_ARRAY && bit < (n > 64 ? 128 : 64); bit++) {
    if (self->mask[bit / 64] >> bit % 64 & 1) elements = bit + 1;
  }
  return wp_min(elements, n);
}

// Where the operand's `byte`th byte of a repeat lies in the UB.
static int64_t address_of(const wp_vector_instruction *self, int role, int64_t repeat, int64_t byte) {
  const wp_vector_operand *operand = &self->operands[role];
  if (self->form == WP_COUNT_FORM)
    return operand->offset + repeat * elements_in_repeat(self, 0) * operand->element_bytes + byte;
  return operand->offset + 32 * (repeat * operand->repeat_stride + byte / 32 * operand->block_stride) +
         byte % 32;
}

static bool model_is_legal(const wp_vector_instruction *self, int64_t *reach) {
  const wp_vector_operand *dst = &self->operands[WP_DST];
  const wp_vector_operand *src = &self->operands[WP_SRC1];
  bool may_reread = self->accumulates && self->form != WP_COUNT_FORM && dst->offset == src->offset &&
                    (!dst->repeat_stride || !src->repeat_stride);
  bool earlier[UB] = {0};
  bool legal = true;
  for (int64_t repeat = 0; elements_in_repeat(self, repeat) > 0; repeat++) {
    const int64_t elements = elements_in_repeat(self, repeat);
    bool now[UB] = {0};
    bool coincide = dst->element_bytes == src->element_bytes;
    for (int64_t byte = 0; byte < elements * dst->element_bytes; byte++) {
      int64_t at = address_of(self, WP_DST, repeat, byte);
      now[at] = true;
      coincide &= at == address_of(self, WP_SRC1, repeat, byte);
      reach[WP_DST] = wp_max(reach[WP_DST], at + 1 - dst->offset);
    }
    for (int64_t byte = 0; byte < elements * src->element_bytes; byte++) {
      int64_t at = address_of(self, WP_SRC1, repeat, byte);
      legal &= (!now[at] || coincide) && (!earlier[at] || may_reread);
      reach[WP_SRC1] = wp_max(reach[WP_SRC1], at + 1 - src->offset);
    }
    for (int64_t byte = 0; byte < elements * dst->element_bytes; byte++)
      earlier[address_of(self, WP_DST, repeat, byte)] = true;
  }
  return legal;
}

// No block stride of 0: there the vendor's formula stops short of the last block's end.
static wp_vector_operand random_operand(uint64_t *state, int64_t size) {
  static const int offsets[] = {0, 0, 0, 32, 64, 256, 512, 1024};
  static const int repeat_strides[] = {0, 0, 1, 4, 8, 8, 16};
  wp_vector_operand operand = AT(size, RANDOM_ROW(state, offsets), FAR);
  operand.block_stride = random_between(state, 1, 2);
  operand.repeat_stride = RANDOM_ROW(state, repeat_strides);
  return operand;
}

static wp_vector_instruction random_instruction(uint64_t *state) {
  wp_vector_instruction self = {.form = (wp_mask_form)random_between(state, WP_COUNT_FORM, WP_COUNTER_MODE)};
  self.count = random_between(state, 0, random_one_in(state, 2) ? 20 : 300);
  self.repeats = random_between(state, 0, 4);
  self.accumulates = random_one_in(state, 2);
  for (int word = 0; word < 2; word++)
    self.mask[word] = random_one_in(state, 2) ? 0 : UINT64_MAX >> random_between(state, 0, 63);
  int64_t size = 1 << random_between(state, 0, 3);
  self.operands[WP_DST] = random_operand(state, size);
  self.operands[WP_SRC1] = random_operand(state, random_one_in(state, 4) ? 2 : size);
  return self;
}

START_TEST(reach_and_overlap_agree_with_a_walk_over_every_byte) {
  enum { ROUNDS = 5000 };
  uint64_t state = 1;
  int legal_count = 0;
  for (int round = 0; round < ROUNDS; round++) {
    wp_vector_instruction instruction = random_instruction(&state);
    int64_t reach[WP_OPERAND_ROLES] = {0};
    wp_operand_verdict verdict;
    bool legal = wp_operands_check(&instruction, UB, &verdict);
    ck_assert_msg(legal == model_is_legal(&instruction, reach), "round %d: legal is %d", round, legal);
    ck_assert_msg(memcmp(reach, verdict.reach, sizeof reach) == 0, "round %d: the reach differs", round);
    legal_count += legal;
  }
  ck_assert(legal_count > ROUNDS / 5 && legal_count < ROUNDS * 4 / 5);
}

void add_tests(TCase *tests) {
  tcase_add_loop_test(tests, an_operand_may_be_as_short_as_its_reach_and_no_shorter, 0, WP_COUNT(fits));
  tcase_add_loop_test(tests, each_rule_holds_up_to_its_limit, 0, WP_COUNT(verdicts));
  tcase_add_test(tests, doubtful_counts_draw_a_warning);
  tcase_add_test(tests, reach_and_overlap_agree_with_a_walk_over_every_byte);
}
