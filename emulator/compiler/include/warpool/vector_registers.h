// Vector registers are not supported. These are the names that shared headers use outside their templates.
#pragma once

#include "warpool/integers.h"

namespace AscendC {

constexpr uint32_t VECTOR_REG_WIDTH = 256;

enum class RoundMode {
  UNKNOWN,
  CAST_NONE,
  CAST_RINT,
  CAST_FLOOR,
  CAST_CEIL,
  CAST_ROUND,
  CAST_TRUNC,
  CAST_ODD
};

namespace MicroAPI {
enum class RegLayout { UNKNOWN, ZERO, ONE, TWO, THREE };
enum class SatMode { UNKNOWN, NO_SAT, SAT };
enum class MaskMergeMode { UNKNOWN, ZEROING, MERGING };

struct CastTrait {
  RegLayout layoutMode;
  SatMode satMode;
  MaskMergeMode mrgMode;
  RoundMode roundMode;
};

template <class T, auto... Traits>
struct RegTensor;
struct MaskReg;
}  // namespace MicroAPI

namespace Reg = MicroAPI;

}  // namespace AscendC
