// Vector registers are not supported. These are the names that shared headers use outside their templates.
#pragma once

#include "warpool/casts.h"

namespace AscendC {

constexpr uint32_t VECTOR_REG_WIDTH = 256;
__WP_INLINE constexpr uint32_t GetVecLen() { return VECTOR_REG_WIDTH; }

namespace MicroAPI {
enum class RegLayout { UNKNOWN, ZERO, ONE, TWO, THREE };
using AscendC::SatMode;
enum class MaskMergeMode { UNKNOWN, ZEROING, MERGING };

struct CastTrait {
  RegLayout layoutMode;
  SatMode satMode;
  MaskMergeMode mrgMode;
  RoundMode roundMode;
};

constexpr int RegTraitNumOne = 1, RegTraitNumTwo = 2;
template <class T, int Count = RegTraitNumOne>
struct RegTensor;
struct MaskReg;
}  // namespace MicroAPI

namespace Reg = MicroAPI;

}  // namespace AscendC
