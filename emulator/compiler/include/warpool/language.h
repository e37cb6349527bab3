// The Ascend C SIMT language. Every kernel is compiled with this header, and the vendor's headers are empty.
#pragma once

#if !defined(__clang_major__) || __clang_major__ < 14
#error "this clang is too old"
#endif

#include "warpool/atomics.h"
#include "warpool/casts.h"
#include "warpool/copies.h"
#include "warpool/division.h"
#include "warpool/entry.h"
#include "warpool/half_math.h"
#include "warpool/limits.h"
#include "warpool/math.h"
#include "warpool/pipe.h"
#include "warpool/scalar.h"
#include "warpool/simt_call.h"
#include "warpool/threads.h"
#include "warpool/tiling.h"
#include "warpool/vector_registers.h"
#include "warpool/vectors.h"
#include "warpool/warps.h"
