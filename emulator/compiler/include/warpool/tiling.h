// Tiling data and keys, and the macros that only the vendor's build reads.
#pragma once

#include "warpool/integers.h"
#include "warpool/keywords.h"

#define GET_TILING_DATA_WITH_STRUCT(Type, name, address) Type name = *(const Type *)(address)
#define GET_TILING_DATA_MEMBER(Type, member, name, address) auto name = ((const Type *)(address))->member
#define GET_TILING_DATA_PTR_WITH_STRUCT(Type, name, address) Type *name = (Type *)(address)
#define __tiling_data_ptr__

// The name is for clang's message where it is missing. The compiler carries it into other functions.
#define REGISTER_TILING_DEFAULT(Type) using type_named_by_REGISTER_TILING_DEFAULT = Type
#define GET_TILING_DATA(name, address) \
  GET_TILING_DATA_WITH_STRUCT(type_named_by_REGISTER_TILING_DEFAULT, name, address)

namespace __wp {
struct tiling_key {
  __WP_INLINE operator uint64_t() const { return __wp_tiling_key(); }
};
}  // namespace __wp

// The vendor's build defines this as a macro, which leaves the other keys' code out. So may the user.
constexpr __wp::tiling_key TILING_KEY_VAR{};
#define TILING_KEY_IS(key) (TILING_KEY_VAR == (key))

// The values of ORIG_DTYPE_ macros.
#define DT_FLOAT 0
#define DT_FLOAT16 1
#define DT_INT8 2
#define DT_INT32 3
#define DT_UINT8 4
#define DT_INT16 6
#define DT_UINT16 7
#define DT_UINT32 8
#define DT_INT64 9
#define DT_UINT64 10
#define DT_BOOL 12
#define DT_BF16 27

#define REGISTER_TILING_FOR_TILINGKEY(...)
#define REGISTER_NONE_TILING
#define KERNEL_TASK_TYPE(...)
#define KERNEL_TASK_TYPE_DEFAULT(...)
#define ASCENDC_TPL_ARGS_DECL(...)
#define ASCENDC_TPL_SEL(...)
