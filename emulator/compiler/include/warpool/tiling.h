// Tiling data and keys, and the macros that only the vendor's build reads.
#pragma once

#include "warpool/keywords.h"

#define GET_TILING_DATA_WITH_STRUCT(Type, name, address) Type name = *(const Type *)(address)
#define GET_TILING_DATA_MEMBER(Type, member, name, address) auto name = ((const Type *)(address))->member
#define REGISTER_TILING_DEFAULT(Type) using __wp_default_tiling = Type
#define GET_TILING_DATA(name, address) GET_TILING_DATA_WITH_STRUCT(__wp_default_tiling, name, address)
#define TILING_KEY_IS(key) (__wp_tiling_key() == (key))

#define REGISTER_TILING_FOR_TILINGKEY(...)
#define REGISTER_NONE_TILING
#define KERNEL_TASK_TYPE(...)
#define KERNEL_TASK_TYPE_DEFAULT(...)
#define ASCENDC_TPL_ARGS_DECL(...)
#define ASCENDC_TPL_SEL(...)
