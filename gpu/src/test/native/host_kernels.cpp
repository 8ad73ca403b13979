// The project's own kernel source, and the JCublas sample's, compiled for the host.
#include <math.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <tuple>
#include <utility>

#include "emulator.h"

#define threadIdx emulator::place.thread
#define blockIdx emulator::place.block
#define blockDim emulator::place.blockSize
#define gridDim emulator::place.gridSize

// A grid runs on one host thread, and the race check keeps other grids off its memory.
template <typename T>
T atomicAdd(T* word, T value) {
  return std::exchange(*word, *word + value);
}

template <typename T>
T atomicMin(T* word, T value) {
  return std::exchange(*word, std::min(*word, value));
}

template <typename T>
T atomicCAS(T* word, T expected, T value) {
  return std::exchange(*word, *word == expected ? value : *word);
}

template <typename T>
T __shfl_sync(unsigned, T value, int lane) {
  uint64_t bits = 0;
  memcpy(&bits, &value, sizeof value);
  memcpy(&value, emulator::exchange(bits) + lane % 32, sizeof value);
  return value;
}

template <typename T>
T __shfl_xor_sync(unsigned lanes, T value, int mask) {
  return __shfl_sync(lanes, value, (threadIdx.x % 32) ^ mask);
}

template <typename T>
T __shfl_up_sync(unsigned lanes, T value, int step) {
  int lane = threadIdx.x % 32;
  return __shfl_sync(lanes, value, lane >= step ? lane - step : lane);
}

static unsigned lanesOffering(uint64_t offered, uint64_t wanted) {
  const uint64_t* all = emulator::exchange(offered);
  unsigned lanes = 0;
  for (int lane = 0; lane < 32; lane++) lanes |= static_cast<unsigned>(all[lane] == wanted) << lane;
  return lanes;
}

inline unsigned __ballot_sync(unsigned, bool vote) { return lanesOffering(vote, true); }
inline unsigned __match_any_sync(unsigned, uint64_t value) { return lanesOffering(value, value); }
inline int __popc(unsigned bits) { return std::popcount(bits); }
inline int __ffs(unsigned bits) { return __builtin_ffs(bits); }
inline uint64_t __umul64hi(uint64_t a, uint64_t b) { return static_cast<unsigned __int128>(a) * b >> 64; }
inline long long __double_as_longlong(double value) { return std::bit_cast<long long>(value); }
inline double __longlong_as_double(long long bits) { return std::bit_cast<double>(bits); }
inline float __uint_as_float(unsigned bits) { return std::bit_cast<float>(bits); }

template <typename T>
struct Span;

namespace {

template <typename T>
void translate(emulator::Operation& operation, Span<T>& span) {
  span.fault = static_cast<int*>(operation.untracked(reinterpret_cast<uint64_t>(span.fault), sizeof(int)));
  if (auto address = reinterpret_cast<uint64_t>(span.data); address != 0 || span.bytes != 0) {
    span.data = static_cast<T*>(operation.device(address, span.bytes, !std::is_const_v<T>, alignof(T)));
  }
}

struct AnyField {
  template <typename T>
  operator T() const;
};

template <typename T, typename... Fields>
constexpr size_t fieldCount() {
  if constexpr (requires { T{Fields{}..., AnyField{}}; }) {
    return fieldCount<T, Fields..., AnyField>();
  } else {
    return sizeof...(Fields);
  }
}

// A parameter is a number, a span, or a struct of up to six of them.
template <typename T>
void translate(emulator::Operation& operation, T& value) {
  auto each = [&](auto&... fields) { (translate(operation, fields), ...); };
  if constexpr (std::is_arithmetic_v<T>) {
    static_assert(sizeof(T) == 8, "Java packs every number in 8 bytes");
  } else if constexpr (fieldCount<T>() == 2) {
    auto& [a, b] = value;
    each(a, b);
  } else if constexpr (fieldCount<T>() == 3) {
    auto& [a, b, c] = value;
    each(a, b, c);
  } else if constexpr (fieldCount<T>() == 4) {
    auto& [a, b, c, d] = value;
    each(a, b, c, d);
  } else if constexpr (fieldCount<T>() == 5) {
    auto& [a, b, c, d, e] = value;
    each(a, b, c, d, e);
  } else {
    auto& [a, b, c, d, e, f] = value;
    each(a, b, c, d, e, f);
  }
}

template <typename T>
T unpack(emulator::Operation& operation, const char*& packed, void**& each) {
  T value;
  if (each == nullptr) {
    memcpy(&value, std::exchange(packed, packed + sizeof value), sizeof value);
  } else {
    memcpy(&value, *each++, sizeof value);
  }
  if constexpr (std::is_pointer_v<T>) {
    // A user's pointer has no length, so its first element stands for it in the race check.
    constexpr bool write = !std::is_const_v<std::remove_pointer_t<T>>;
    if (value) value = static_cast<T>(operation.device(reinterpret_cast<uint64_t>(value), sizeof *value, write));
  } else if constexpr (!std::is_same_v<T, int>) {
    translate(operation, value);
  }
  return value;
}

template <typename... Parameters>
bool add(const char* name, void (*kernel)(Parameters...)) {
  auto bind = [kernel](emulator::Operation& operation, const char* packed, void** each) -> std::function<void()> {
    std::tuple<Parameters...> arguments{unpack<Parameters>(operation, packed, each)...};
    return [kernel, arguments] { std::apply(kernel, arguments); };
  };
  return emulator::kernels().insert({name, {(sizeof(Parameters) + ...), bind}}).second;
}
}  // namespace

#define DEVICE inline
#define FETCH_KERNEL KERNEL
#define KERNEL(name, ...)                     \
  static void name(__VA_ARGS__);              \
  static bool name##Added = add(#name, name); \
  static void name(__VA_ARGS__)

#include "kernels.cu"

#define __global__
#include "prepare.cu"
static bool sampleAdded = add("prepare", prepare);
