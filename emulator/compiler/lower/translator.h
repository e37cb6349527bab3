// What the files that turn IR into the graph share.
#pragma once

#include "emulator/compiler/lower/integers.h"
#include "emulator/compiler/lower/junction.h"

#define WP_FLOAT_SIGN UINT64_C(0x80000000)
#define WP_FLOAT_INFINITY UINT64_C(0x7f800000)

// An IR value: a node for each leaf of its type.
typedef struct {
  const ir_type *type;
  wp_node **leaves;
} wp_lowered;

// Between __wp_fork and the call that it announces. clang may put branches there, so blocks pass it on.
typedef struct {
  bool is_pending;
  wp_node *threads[WP_SIMT_AXES];
} wp_fork;

// One inlined call.
typedef struct wp_frame {
  struct wp_frame *caller;
  const ir_function *function;
  wp_lowered *locals;
  wp_junction *junctions;  // one for each block
  bool *has_fork;          // likewise: whether one is pending there
  wp_junction end;
  wp_fork fork;
} wp_frame;

typedef struct {
  wp_graph *graph;
  ir_module *module;
  wp_frame *frame;
  bool is_in_fork;
  uint32_t launch_bound;  // of the entry, or of the SIMT function at hand; 0 until it is stated
  ir_map arrays;          // by what each stands for
  ir_map absolute_tables;
} wp_translator;

// Fills the graph from the module's entry, and all that it calls.
void wp_translate(wp_graph *graph, ir_module *module);

// values.c

// Its leaves are not set. Refuses types that the machine lacks.
wp_lowered wp_new_value(wp_translator *translator, const ir_type *type);
wp_lowered wp_scalar_value(wp_translator *translator, const ir_type *type, wp_node *leaf);
wp_lowered wp_zero_value(wp_translator *translator, const ir_type *type);
wp_lowered wp_lower_value(wp_translator *translator, const ir_value *value);
const ir_value *wp_ir_operand(wp_translator *translator, const ir_instruction *instruction, size_t index);
wp_lowered wp_lower_operand(wp_translator *translator, const ir_instruction *instruction, size_t index);
wp_node *wp_scalar_operand(wp_translator *translator, const ir_instruction *instruction, size_t index);
wp_node *wp_long_operand(wp_translator *translator, const ir_instruction *instruction, size_t index,
                         bool is_signed);
uint64_t wp_constant_operand(wp_translator *translator, const ir_instruction *instruction, size_t index);
void wp_define(wp_translator *translator, const ir_local *local, wp_lowered value);

// These lower an instruction, and return its value. The first takes any but a phi or a terminator.
wp_lowered wp_lower_instruction(wp_translator *translator, const ir_instruction *instruction);
wp_lowered wp_lower_binary(wp_translator *translator, const ir_instruction *instruction);
wp_lowered wp_lower_negate(wp_translator *translator, const ir_instruction *instruction);
wp_lowered wp_lower_compare(wp_translator *translator, const ir_instruction *instruction);
wp_lowered wp_lower_select(wp_translator *translator, const ir_instruction *instruction);
wp_lowered wp_lower_cast(wp_translator *translator, const ir_instruction *instruction);
wp_lowered wp_lower_member(wp_translator *translator, const ir_instruction *instruction);
wp_lowered wp_lower_element(wp_translator *translator, const ir_instruction *instruction);
wp_lowered wp_lower_shuffle(wp_translator *translator, const ir_instruction *instruction);
wp_lowered wp_lower_address(wp_translator *translator, const ir_instruction *instruction);
wp_lowered wp_lower_alloca(wp_translator *translator, const ir_instruction *instruction);
wp_lowered wp_lower_load(wp_translator *translator, const ir_instruction *instruction);
wp_lowered wp_lower_store(wp_translator *translator, const ir_instruction *instruction);
wp_lowered wp_lower_call(wp_translator *translator, const ir_instruction *call);

// These take the callee's name without its prefix, and are false if they do not know it.
bool wp_lower_intrinsic(wp_translator *translator, const ir_instruction *call, ir_text name,
                        wp_lowered *result);
bool wp_lower_builtin(wp_translator *translator, const ir_instruction *call, ir_text name,
                      wp_lowered *result);
bool wp_lower_math(wp_translator *translator, const ir_instruction *call, ir_text name, wp_lowered *result);

// control.c

// Inlines the function's body. If it never returns, the graph is left without a current block.
wp_lowered wp_inline(wp_translator *translator, const ir_function *function, const wp_lowered *arguments);
bool wp_find_trap(const ir_instruction *instruction, wp_trap *trap);
void wp_trap_if(wp_graph *graph, wp_node *condition, wp_trap trap);

// wide.c: integers of 65 to 128 bits, which clang uses when it sums a series in closed form

wp_lowered wp_wide_binary(wp_translator *translator, wp_opcode opcode, wp_lowered a, wp_lowered b);
wp_node *wp_wide_compare(wp_graph *graph, wp_opcode opcode, wp_lowered a, wp_lowered b);
wp_node *wp_wide_overflows(wp_translator *translator, wp_opcode opcode, bool is_signed, wp_lowered a,
                           wp_lowered b);
wp_lowered wp_wide_resize(wp_translator *translator, wp_lowered integer, const ir_type *type, bool is_signed);

// arrays.c

// The array that `identity` stands for in this space. It is made the first time.
wp_array *wp_find_array(wp_translator *translator, const void *identity, wp_space_kind space,
                        const char *name, uint64_t bytes, uint64_t alignment);
wp_array *wp_local_array(wp_translator *translator, const ir_local *local, const ir_type *type,
                         uint64_t alignment);
wp_array *wp_global_array(wp_translator *translator, ir_global *global);
const uint8_t *wp_array_contents(wp_translator *translator, wp_array *array);
wp_node *wp_load_relative(wp_translator *translator, const ir_instruction *call);

// The global whose address this is, or NULL.
ir_global *wp_global_under(const ir_value *pointer);

// memory.c

typedef struct {
  wp_node *address;
  uint64_t alignment;
  bool is_volatile;
  wp_load_mode padding;  // what a load from it that is not volatile may meet
} wp_pointee;

wp_node *wp_offset_pointer(wp_graph *graph, wp_node *pointer, wp_node *offset);
wp_pointee wp_pointee_after(wp_graph *graph, wp_pointee place, uint64_t bytes);

// The array that the address plainly lies in, or NULL.
wp_array *wp_array_under(const wp_graph *graph, const wp_node *address);

void wp_require_writable(wp_graph *graph, const wp_node *address);

// The size of the best access to these many bytes or fewer.
uint32_t wp_piece_bytes(const wp_graph *graph, wp_pointee place, uint64_t most);
void wp_note_struct(wp_pointee *place, uint64_t bytes);
wp_node *wp_load_piece(wp_translator *translator, wp_pointee place, uint32_t bytes);
void wp_store_piece(wp_graph *graph, wp_pointee place, uint32_t bytes, wp_node *piece);

// copies.c; each length is a long

void wp_copy_bytes(wp_translator *translator, wp_pointee to, wp_pointee from, wp_node *length,
                   bool may_overlap);
void wp_fill_bytes(wp_translator *translator, wp_pointee to, wp_node *byte, wp_node *length);
