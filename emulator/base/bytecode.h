// A compiled SIMT kernel: what the compiler writes, the wire carries, and the SIMT machine runs.
//
// It is one flat function for one thread, with every call inlined. Its basic blocks are in topological order,
// and each loop is contiguous and ends in its only back edge. The machine always runs the lowest block at
// which any threads wait, so that order is what makes warps rejoin.
//
// Arithmetic ignores which lanes of a warp are active, and may overwrite a register's other lanes. Only the
// moves on an edge keep them. So a value that is used after its loop must leave by a move on every exit, and
// a register is live throughout any loop that its live range enters or leaves. A program that breaks these
// rules may give wrong results, but nothing worse.
//
// The bytes are the header, then its tables in the order of `wp_bytecode`, all little-endian.
#pragma once

#include <stddef.h>

#include "emulator/base/error.h"
#include "emulator/base/opcodes.h"

enum {
  WP_BYTECODE_MAGIC = 0x4b535057,  // "WPSK"
  WP_BYTECODE_VERSION = 1,
  WP_MAX_BYTECODE_BYTES = 4 << 20,
  WP_MAX_INSTRUCTIONS = 65535,
  WP_MAX_BASIC_BLOCKS = 8192,
  WP_MAX_CONSTANTS = 8192,
  WP_MAX_VARIABLES = 1024,  // registers that are not constants
  WP_MAX_PARAMETERS = 64,
  WP_MAX_NAME_BYTES = 4096,
  WP_MAX_ARRAYS = 1024,
  WP_MAX_ARRAY_ALIGNMENT = 4096,
  WP_MAX_ACCESS_ALIGNMENT = 128,
  WP_MAX_LAUNCH_BOUND = 2048,
  WP_DEFAULT_LAUNCH_BOUND = 1024,
  WP_MAX_SIMT_UB_BYTES = 221184,    // static, dynamic and allocated together
  WP_MAX_PRIVATE_BYTES = 16 << 10,  // of one thread's arrays
  WP_MAX_SCALAR_STACK_BYTES = 64 << 10,
  WP_NO_REGISTER = 0xffff,
  WP_SIMT_AXES = 3,  // of a grid or a block
};

typedef struct {
  uint32_t magic, version;
  uint32_t name;             // of the entry; like every name, an offset into `strings`
  uint32_t is_mixed;         // the entry is scalar code, which starts threads with WP_OP_FORK
  uint32_t most_threads;     // the launch bound; in the mixed form, the most that any fork can start
  uint32_t allocated_bytes;  // the most that WP_OP_UB_ALLOCATE takes in one block
  // How the program uses what WP_OP_UB_ALLOCATE returns, as in wp_bytecode_use.
  uint32_t allocated_grain;
  uint32_t constant_count, instruction_count, block_count, move_count, line_count, array_count,
      parameter_count, register_count, string_bytes;
} wp_bytecode_header;

// Operands that an opcode lacks are WP_NO_REGISTER.
typedef struct {
  uint8_t opcode;     // wp_opcode
  uint8_t type;       // wp_register_type: the T of the opcode's signature
  uint8_t mode;       // the opcode says what it means
  uint8_t number;     // a reduction's or an atomic's wp_number_kind; the registers that a fork's threads need
  uint8_t bytes;      // of an access: 1, 2, 4 or 8. Its value is a long if 8, else a zero-extended word.
  uint8_t alignment;  // that the access needs: a power of two, which may exceed `bytes` in a split access
  uint16_t line;      // a row of `lines`
  uint16_t result;
  uint16_t operands[3];
} wp_instruction;

// A signature such as "T:lT" has a letter for the result, and then one for each operand.
static inline char wp_result_letter(wp_opcode opcode) { return wp_opcodes[opcode].signature[0]; }
static inline const char *wp_operand_letters(wp_opcode opcode) { return wp_opcodes[opcode].signature + 2; }

// The mode of WP_OP_COORDINATE holds these two.
static inline wp_coordinate wp_coordinate_of(const wp_instruction *self) { return self->mode / WP_SIMT_AXES; }
static inline int wp_coordinate_axis(const wp_instruction *self) { return self->mode % WP_SIMT_AXES; }

// A fork's launch bound takes two fields.
static inline int wp_fork_bound(const wp_instruction *fork) { return fork->bytes << 8 | fork->mode; }

static inline void wp_set_fork_bound(wp_instruction *fork, uint32_t threads) {
  fork->bytes = (uint8_t)(threads >> 8);
  fork->mode = (uint8_t)threads;
}

// Its moves happen at once, for the lanes that take it.
typedef struct {
  uint16_t target;
  uint16_t move_count;
  uint32_t first_move;
} wp_edge;

// It starts where the one before it ends, and its last instruction, and only that, is a terminator.
typedef struct {
  uint32_t end;
  wp_edge edges[2];  // as many as the terminator has; a branch takes the first where its condition holds
} wp_basic_block;

typedef struct {
  uint16_t to, from;
} wp_move;

typedef struct {
  uint32_t file;
  uint32_t line;  // from 1; 0 where the compiler does not know
} wp_source_line;

// What the compiler knows of the accesses that can reach a buffer. It only sizes the checks' shadows.
typedef struct {
  uint8_t grain;    // the bytes of the narrowest store or atomic; 8 if there is none
  uint8_t is_read;  // by a load or an atomic
} wp_bytecode_use;

typedef enum {
  WP_SPACE_UB,            // one for each block
  WP_SPACE_DYNAMIC_UB,    // the same, but sized by the launch; a program has one at most
  WP_SPACE_SCALAR_STACK,  // a local variable of the mixed form's scalar code: one for each block
  WP_SPACE_PRIVATE,       // one for each thread
  WP_SPACE_CONSTANT,      // one for the launch, and read-only
  WP_SPACE_COUNT
} wp_space_kind;

typedef struct {
  uint32_t name;
  uint32_t bytes;
  uint32_t alignment;
  uint8_t space;  // wp_space_kind
  // Of a private array whose accesses all have this size and are aligned to it; else 0. Such elements of
  // neighbouring threads can lie side by side.
  uint8_t element_bytes;
  wp_bytecode_use use;
  uint32_t contents;  // of a constant array: an offset into `strings`
} wp_bytecode_array;

typedef struct {
  uint32_t name;
  uint8_t is_pointer;
  uint8_t number;  // wp_number_kind, of the parameter or of what it points to
  uint16_t bytes;  // of that number; 0 if it is opaque
  wp_bytecode_use use;
  uint16_t unused;
} wp_bytecode_parameter;

// A view of validated bytes.
typedef struct {
  const wp_bytecode_header *header;
  const uint64_t *constants;  // the values of the first registers, which nothing writes; a mask's is 0 or 1
  const wp_instruction *instructions;
  const wp_basic_block *blocks;
  const wp_move *moves;
  const wp_source_line *lines;
  const wp_bytecode_array *arrays;
  const wp_bytecode_parameter *parameters;
  const uint8_t *register_types;  // wp_register_type, constants included
  const char *strings;            // names, which end in a NUL, and the bytes of constant arrays
} wp_bytecode;

// Checks every count, index and register type. `bytes` must be aligned to 8, and outlive the view.
bool wp_bytecode_open(const void *bytes, size_t size, wp_bytecode *code, wp_error *error);

// For bytes that have passed that check before.
wp_bytecode wp_bytecode_view(const void *bytes, size_t size);

// Joins the tables that `code` points to, wherever they lie. The caller frees the result; NULL if memory ran
// out.
void *wp_bytecode_join(const wp_bytecode *code, size_t *size);

static inline const char *wp_bytecode_text(const wp_bytecode *code, uint32_t name) {
  return code->strings + name;
}

static inline uint32_t wp_block_start(const wp_bytecode *code, uint32_t block) {
  return block > 0 ? code->blocks[block - 1].end : 0;
}

// A pointer is a buffer's number and an offset, which is biased so that another buffer is about 2^48 bytes
// away on either side. Buffer 0 is null, and array i is buffer i + 1. A launch numbers the rest, and gives
// each tensor a run of numbers.
enum { WP_BUFFER_SHIFT = 48 };

static inline uint64_t wp_pointer_to(uint32_t buffer) {
  return (uint64_t)buffer << WP_BUFFER_SHIFT | UINT64_C(1) << (WP_BUFFER_SHIFT - 1);
}
