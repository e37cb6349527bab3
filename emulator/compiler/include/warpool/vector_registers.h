// Vector instructions are not supported. These are only the types that vector code names outside its
// functions' bodies, so that it can stand beside SIMT code.
#pragma once

#include "warpool/casts.h"

namespace AscendC {

constexpr uint32_t VECTOR_REG_WIDTH = 256;
__WP_INLINE constexpr uint32_t GetVecLen() { return VECTOR_REG_WIDTH; }

struct UnaryRepeatParams;
struct BinaryRepeatParams;

enum class SortType { RADIX_SORT, MERGE_SORT };
struct SortConfig {
  SortType type;
  bool isDescend;
};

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
struct RegTensor {};
struct MaskReg {};
struct AddrReg {};
struct UnalignReg {};
using UnalignRegForLoad = UnalignReg;
using UnalignRegForStore = UnalignReg;
}  // namespace MicroAPI

namespace Reg = MicroAPI;

}  // namespace AscendC
