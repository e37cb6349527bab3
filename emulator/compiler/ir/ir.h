// LLVM's text IR, as clang 14 and later write it. A function or variable is parsed only when it is asked for.
// The parser checks the syntax and the blocks; whether values fit their uses is for the lowering to check.
#pragma once

#include <string.h>

#include "emulator/compiler/ir/map.h"

#define IR_ENTRY_NAME "__wp_entry"

typedef struct {
  const char *start;
  size_t size;
} ir_text;

static inline ir_text ir_text_of(const char *text) { return (ir_text){text, strlen(text)}; }

static inline bool ir_starts_with(ir_text text, const char *prefix) {
  return text.size >= strlen(prefix) && memcmp(text.start, prefix, strlen(prefix)) == 0;
}

static inline bool ir_is(ir_text text, const char *word) {
  return text.size == strlen(word) && ir_starts_with(text, word);
}

// `words` are parted by spaces.
bool wp_ir_is_among(ir_text text, const char *words);

static inline bool ir_strip_prefix(ir_text *text, const char *prefix) {
  if (!ir_starts_with(*text, prefix)) return false;
  *text = (ir_text){text->start + strlen(prefix), text->size - strlen(prefix)};
  return true;
}

typedef enum {
  IR_VOID,
  IR_INTEGER,
  IR_FLOAT,
  IR_POINTER,
  IR_ARRAY,
  IR_VECTOR,
  IR_STRUCT,
  IR_FOREIGN  // such as double
} ir_type_kind;

typedef struct ir_type ir_type;

typedef struct {
  const ir_type *type;
  uint64_t offset;
  uint64_t first_leaf;
} ir_member;

// Equal types are one object, and all pointers are one type. A value is made of leaves: scalars of up to 64
// bits. An integer that is wider has two, the low one first.
struct ir_type {
  ir_type_kind kind;
  uint32_t bits;  // of a scalar
  uint64_t bytes, alignment;
  uint64_t member_count, leaf_count;
  uint64_t leaf_bytes;     // if all its leaves have one size; else 0
  const ir_type *element;  // of an array or vector
  ir_member *fields;       // of a struct, or the halves of a wide integer
  const char *foreign;     // the name of a type in it that the machine lacks
  int depth;
};

ir_member wp_ir_member(const ir_type *type, uint64_t index);
ir_member wp_ir_leaf(const ir_type *type, uint64_t index);

static inline const ir_type *ir_scalar_of(const ir_type *type) {
  return type->kind == IR_VECTOR ? type->element : type;
}

// Equal lines are one object.
typedef struct {
  const char *file;
  uint32_t number;
} ir_line;

typedef struct ir_block ir_block;
typedef struct ir_global ir_global;
typedef struct ir_instruction ir_instruction;

// The name of a function's value or block.
typedef struct {
  ir_text name;
  size_t index;
  ir_block *block;
} ir_local;

typedef enum {
  IR_ZERO,  // also undef and poison
  IR_NUMBER,
  IR_LOCAL,
  IR_GLOBAL,
  IR_MEMBERS,
  IR_SPLAT,
  IR_STRING,
  IR_EXPRESSION,
  IR_UNKNOWN  // assembly, or the address of a label
} ir_value_kind;

typedef struct {
  ir_value_kind kind;
  const ir_type *type;
  uint64_t alignment;  // that a call states for this argument
  union {
    uint64_t halves[2];  // of a number's bits
    ir_local *local;
    ir_global *global;
    wp_items members;  // of ir_value; a splat has one
    ir_text string;
    ir_instruction *expression;
  };
} ir_value;

typedef enum {
  IR_UNSUPPORTED,
  IR_BINARY,
  IR_NEGATE,
  IR_COMPARE_INTEGERS,
  IR_COMPARE_FLOATS,
  IR_CAST,
  IR_SELECT,
  IR_FREEZE,
  IR_ADDRESS,  // getelementptr
  IR_ALLOCA,   // this and the rest are never constant expressions
  IR_LOAD,
  IR_STORE,
  IR_EXTRACT_VALUE,
  IR_INSERT_VALUE,
  IR_EXTRACT_ELEMENT,
  IR_INSERT_ELEMENT,
  IR_SHUFFLE,
  IR_CALL,
  IR_PHI,
  IR_BRANCH,  // this and the rest end a block
  IR_SWITCH,
  IR_RETURN,
  IR_UNREACHABLE
} ir_opcode;

struct ir_instruction {
  ir_opcode opcode;
  ir_text word;         // the mnemonic, or a comparison's predicate
  const ir_type *type;  // that a cast, load, call or phi gives, an alloca holds, or an address steps over
  ir_value *callee;
  wp_items operands;  // of ir_value
  wp_items labels;    // of ir_local. A switch's first is its default, and the rest pair with its operands.
  ir_local *result;
  const ir_line *line;  // the innermost that is the user's, if clang gives one
  uint64_t alignment;   // of an access or alloca
  bool is_volatile, is_disjoint;
};

struct ir_block {
  wp_items phis, instructions;  // the last instruction, and only that, ends the block
  size_t index;                 // in the function's order
  bool is_loop_header;
  bool is_reached, is_on_path;  // by the search for that order
};

typedef struct {
  ir_local *local;
  const ir_type *type;
  const ir_type *copied;  // what a `byval` pointer points to
  uint64_t alignment;
  bool is_read_only;
} ir_parameter;

typedef struct {
  const ir_type *result;
  wp_items parameters;
  wp_items blocks;  // those that are reached, in reverse postorder
  size_t local_count;
  ir_map incoming;  // from a pair of blocks to the values of the second's phis
  const ir_line *line;
} ir_function;

typedef struct {
  const ir_type *type;
  ir_value *contents;  // NULL if it is defined elsewhere
  uint64_t alignment;
  bool is_constant;
} ir_variable;

struct ir_global {
  ir_text name;
  const char *definition;  // NULL for a function without a body
  bool is_variable;
  ir_function *function;
  ir_variable *variable;
};

typedef struct {
  wp_arena *arena;
  ir_text text;
  ir_map globals, type_names, types, metadata, lines, files;
} ir_module;

ir_module *wp_ir_open(wp_arena *arena, ir_text text);
ir_global *wp_ir_global(ir_module *module, ir_text name);

// Each is NULL unless the module defines the global as such.
const ir_function *wp_ir_function(ir_module *module, ir_global *global);
const ir_variable *wp_ir_variable(ir_module *module, ir_global *global);

// The values that `to`'s phis take on the way from `from`, as ir_value.
const wp_items *wp_ir_incoming(const ir_function *function, const ir_block *from, const ir_block *to);

const ir_type *wp_ir_integer_type(ir_module *module, uint32_t bits);
const ir_type *wp_ir_sequence_type(ir_module *module, ir_type_kind kind, const ir_type *element,
                                   uint64_t count);
const ir_type *wp_ir_pointer_type(void);

// What the source calls it, as far as the IR's name tells.
const char *wp_ir_global_name(wp_arena *arena, const ir_global *global);
const char *wp_ir_local_name(wp_arena *arena, const ir_local *local);

// Whether it is a part of a struct variable other than the first, and so perhaps padding.
bool wp_ir_is_later_slice(const ir_local *local);
