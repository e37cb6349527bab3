// The IR parser and the lowering, with the validator and the machine behind them.
#include "emulator/compiler/lowering.h"
#include "tests/fuzz/machine.h"
#include "tests/fuzz/target.h"
#include "tests/support/random.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  wp_error error = {0};
  size_t bytes = 0;
  void *program = wp_lower((const char *)data, size, &bytes, &error);
  assert(program || (error.code != WP_OK && error.message[0]));
  if (program) launch_bytecode(program, bytes, (uint8_t)size);
  free(program);
  return 0;
}

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed);

typedef struct {
  size_t start, size;
} span;

static bool is_word_letter(uint8_t letter) { return letter > ' ' && !strchr(",()[]{}<>=", letter); }

static span random_word(const uint8_t *data, size_t size, uint64_t *state) {
  span word = {(size_t)random_between(state, 0, (int64_t)size - 1), 0};
  while (word.start > 0 && is_word_letter(data[word.start - 1])) word.start--;
  while (word.start + word.size < size && is_word_letter(data[word.start + word.size])) word.size++;
  return word;
}

// A changed byte seldom gets past the parser. So this mostly puts one of the input's words in the place of
// another that starts alike, such as a value for a value, or a type for a type.
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed) {
  enum { TRIES = 50, MOST_WORD_BYTES = 64 };
  uint64_t state = seed;
  if (size == 0 || random_one_in(&state, 4)) return LLVMFuzzerMutate(data, size, most);
  span old = random_word(data, size, &state), new = random_word(data, size, &state);
  for (int i = 0; i < TRIES && data[old.start] != data[new.start]; i++) new = random_word(data, size, &state);
  if (new.size > MOST_WORD_BYTES || size - old.size + new.size > most) return size;
  uint8_t word[MOST_WORD_BYTES];
  memcpy(word, data + new.start, new.size);
  memmove(data + old.start + new.size, data + old.start + old.size, size - old.start - old.size);
  memcpy(data + old.start, word, new.size);
  return size - old.size + new.size;
}
