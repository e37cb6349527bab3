// How scalar code starts threads.
#pragma once

#include "warpool/threads.h"

namespace __wp {

// Each thread makes its own copy of a class.
template <class T>
using carried = std::conditional_t<__is_class(T), const std::remove_cv_t<std::remove_reference_t<T>> &, T>;

template <auto Function, class Signature = std::remove_pointer_t<decltype(Function)>>
struct simt_function {
  static_assert(__is_void(Signature), "a SIMT function must return void");
};

template <auto Function, class... Parameters, bool IsNoexcept>
struct simt_function<Function, void(Parameters...) noexcept(IsNoexcept)> {
  // Being `used` stops clang from moving the function's first loads into the scalar code.
  __attribute__((noinline, nodebug, used)) static void run(carried<Parameters>... arguments) {
    Function(arguments...);
  }

  __WP_INLINE static void start(dim3 threads, carried<Parameters>... arguments) {
    __wp_fork(threads.x, threads.y, threads.z);
    run(arguments...);
    __wp_join();
  }
};

}  // namespace __wp

template <auto Function, class... Arguments>
__WP_INLINE void asc_vf_call(dim3 threads, Arguments &&...arguments) {
  __wp::simt_function<Function>::start(threads, arguments...);
}

namespace AscendC::Simt {
template <auto Function, class... Arguments>
__WP_INLINE void VF_CALL(dim3 threads, Arguments &&...arguments) {
  __wp::simt_function<Function>::start(threads, arguments...);
}
}  // namespace AscendC::Simt
