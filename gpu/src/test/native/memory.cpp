// Device memory, pinned host memory, and copies between them.
#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "emulator.h"

namespace emulator {
namespace {

constexpr uint64_t PAGE = 4096;
constexpr int POISON = 0xa5;

struct Allocation {
  char* host;
  uint64_t bytes;
  bool pinned;
  Context* context = currentContext();
};

auto& allocations = *new std::map<uint64_t, Allocation>;
auto& pinnedAddresses = *new std::map<char*, uint64_t>;
uint64_t nextAddress = 0x0de0'0000'0000'0000;

// Addresses are never reused, and a gap follows each allocation.
uint64_t add(Allocation allocation) {
  uint64_t address = nextAddress;
  nextAddress += (allocation.bytes / PAGE + 2) * PAGE;
  allocations[address] = allocation;
  setting("allocations")++;
  setting(allocation.pinned ? "pinnedBytes" : "deviceBytes") += allocation.bytes;
  return address;
}

Allocation remove(Guard& guard, uint64_t address, const char* action) {
  Allocation allocation = allocations.at(address);
  allocations.erase(address);
  setting("frees")++;
  requireIdle(guard, {address, allocation.bytes, true}, action);
  setting(allocation.pinned ? "pinnedBytes" : "deviceBytes") -= allocation.bytes;
  return allocation;
}

// The device address of pinned host memory, or 0. It differs from the host's, as on some systems.
uint64_t deviceAddressOf(void* host) {
  auto after = pinnedAddresses.upper_bound(static_cast<char*>(host));
  if (after == pinnedAddresses.begin()) return 0;
  auto [start, address] = *std::prev(after);
  uint64_t offset = static_cast<char*>(host) - start;
  return allocations.contains(address) && offset < allocations[address].bytes ? address + offset : 0;
}

Result copy(Operation& operation, Stream* stream, void* to, const void* from, size_t bytes) {
  return operation.enqueue(stream, [=] { memcpy(to, from, bytes); });
}
}  // namespace

void* Operation::untracked(uint64_t address, uint64_t bytes) {
  auto after = allocations.upper_bound(address);
  if (after != allocations.begin()) {
    auto& [start, allocation] = *std::prev(after);
    bool reachable = allocation.pinned || allocation.context == currentContext();
    if (reachable && bytes <= allocation.bytes && address - start <= allocation.bytes - bytes) {
      return allocation.host + (address - start);
    }
  }
  illegal = true;
  return nullptr;
}

void* Operation::device(uint64_t address, uint64_t bytes, bool write, uint64_t alignment) {
  illegal |= address % alignment != 0;
  accesses.push_back({address, bytes, write});
  return untracked(address, bytes);
}

void* Operation::pinned(void* address, uint64_t bytes, bool write) {
  return device(deviceAddressOf(address), bytes, write);
}

extern "C" {

Result cuMemAlloc_v2(uint64_t* address, size_t bytes) {
  Guard guard(lock);
  if (Result error = checkContext()) return error;
  if (bytes == 0) return violation(INVALID_VALUE, "an allocation of no bytes");
  int64_t limit = setting("deviceLimit") > 0 ? setting("deviceLimit") : 8ll << 30;
  if (bytes > static_cast<uint64_t>(limit) || setting("deviceBytes") + static_cast<int64_t>(bytes) > limit) {
    return OUT_OF_MEMORY;
  }
  void* host;
  if (posix_memalign(&host, 256, bytes) != 0) return OUT_OF_MEMORY;
  memset(host, POISON, bytes);
  *address = add({static_cast<char*>(host), bytes, false});
  return SUCCESS;
}

Result cuMemFree_v2(uint64_t address) {
  Guard guard(lock);
  if (!allocations.contains(address) || allocations[address].pinned) {
    return violation(INVALID_VALUE, "cuMemFree of memory that is not allocated");
  }
  free(remove(guard, address, "cuMemFree").host);
  return checkContext();
}

Result cuMemHostRegister_v2(char* host, size_t bytes, unsigned flags) {
  constexpr unsigned DEVICE_MAP = 2;
  Guard guard(lock);
  if (Result error = checkContext()) return error;
  if (bytes == 0 || reinterpret_cast<uintptr_t>(host) % PAGE != 0 || !(flags & DEVICE_MAP)) {
    return violation(INVALID_VALUE, "cuMemHostRegister of an empty, unaligned or unmapped range");
  }
  auto next = pinnedAddresses.lower_bound(host);
  if (deviceAddressOf(host) != 0 || (next != pinnedAddresses.end() && next->first < host + bytes)) {
    return violation(ALREADY_REGISTERED, "cuMemHostRegister of memory that is already pinned");
  }
  if (setting("pinnedLimit") > 0 && setting("pinnedBytes") + static_cast<int64_t>(bytes) > setting("pinnedLimit")) {
    return OUT_OF_MEMORY;
  }
  pinnedAddresses[host] = add({host, bytes, true});
  return SUCCESS;
}

Result cuMemHostUnregister(char* host) {
  Guard guard(lock);
  auto pinned = pinnedAddresses.extract(host);
  if (pinned.empty()) return violation(NOT_REGISTERED, "cuMemHostUnregister of memory that is not pinned");
  remove(guard, pinned.mapped(), "cuMemHostUnregister");
  return checkContext();
}

Result cuMemHostGetDevicePointer_v2(uint64_t* address, void* host, unsigned) {
  Guard guard(lock);
  *address = deviceAddressOf(host);
  return *address == 0 ? violation(INVALID_VALUE, "no device address for pageable memory") : checkContext();
}

Result cuPointerGetAttribute(void* value, int attribute, uint64_t address) {
  constexpr int CONTEXT = 1, DEVICE_ORDINAL = 9, RANGE_START = 11, RANGE_SIZE = 12;
  Guard guard(lock);
  auto after = allocations.upper_bound(address);
  if (after == allocations.begin()) return INVALID_VALUE;
  auto& [start, allocation] = *std::prev(after);
  if (address - start >= allocation.bytes) return INVALID_VALUE;
  switch (attribute) {
    case CONTEXT: *static_cast<Context**>(value) = allocation.context; break;
    case DEVICE_ORDINAL: *static_cast<int*>(value) = allocation.context->device; break;
    case RANGE_START: *static_cast<uint64_t*>(value) = start; break;
    case RANGE_SIZE: *static_cast<size_t*>(value) = allocation.bytes; break;
    default: return INVALID_VALUE;
  }
  return SUCCESS;
}

Result cuMemcpyHtoDAsync_v2(uint64_t to, void* from, size_t bytes, Stream* stream) {
  Operation operation("upload");
  return copy(operation, stream, operation.device(to, bytes, true), operation.pinned(from, bytes, false), bytes);
}

Result cuMemcpyDtoHAsync_v2(void* to, uint64_t from, size_t bytes, Stream* stream) {
  Operation operation("download");
  return copy(operation, stream, operation.pinned(to, bytes, true), operation.device(from, bytes, false), bytes);
}

Result cuMemcpyDtoDAsync_v2(uint64_t to, uint64_t from, size_t bytes, Stream* stream) {
  Operation operation("copy");
  if (to < from + bytes && from < to + bytes) return violation(INVALID_VALUE, "a copy between ranges that overlap");
  return copy(operation, stream, operation.device(to, bytes, true), operation.device(from, bytes, false), bytes);
}

Result cuMemsetD32Async(uint64_t address, unsigned value, size_t count, Stream* stream) {
  Operation operation("memset");
  auto* to = static_cast<unsigned*>(operation.device(address, count * sizeof value, true, sizeof value));
  return operation.enqueue(stream, [=] { std::fill_n(to, count, value); });
}

Result cuMemsetD8Async(uint64_t address, unsigned char value, size_t bytes, Stream* stream) {
  Operation operation("memset");
  void* to = operation.device(address, bytes, true);
  return operation.enqueue(stream, [=] { memset(to, value, bytes); });
}

}  // extern "C"
}  // namespace emulator
