// A stand-in for the CUDA driver, for tests only. It checks order and results, never speed.
//
// Streams are threads. Device addresses are not canonical x86-64 addresses, so the host faults if
// it touches one; they are translated when work is queued. Every queued access is compared with
// the unfinished ones through vector clocks, so a missing wait is reported whatever the timing.
#pragma once
#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <vector>

namespace emulator {

enum Result {
  SUCCESS = 0,
  INVALID_VALUE = 1,
  OUT_OF_MEMORY = 2,
  INVALID_DEVICE = 101,
  INVALID_CONTEXT = 201,
  INVALID_PTX = 218,
  INVALID_HANDLE = 400,
  NOT_FOUND = 500,
  NOT_READY = 600,
  ILLEGAL_ADDRESS = 700,
  ALREADY_REGISTERED = 712,
  NOT_REGISTERED = 713,
};

struct Stream;

// Guards all state. Queued work runs without it.
extern std::mutex& lock;
using Guard = std::unique_lock<std::mutex>;

// Numbers that tests set or read by name. Call with the lock held.
int64_t& setting(const std::string& name);

// Records a fault of the caller, for a test to collect. Call with the lock held.
Result violation(Result result, const std::string& message);

// The error that a call must return before doing anything: no context, or a spoiled one.
Result checkContext();

// A GPU's primary context, or one that a test made.
struct Context {
  int device;
};

// The calling thread's, or null.
Context* currentContext();

struct Access {
  uint64_t address;
  uint64_t bytes;
  bool write;
};

// One piece of work on its way to a stream. It holds the lock while it lives.
class Operation {
 public:
  explicit Operation(std::string name) : name(std::move(name)) {}

  // The host memory behind a range of device addresses.
  void* device(uint64_t address, uint64_t bytes, bool write, uint64_t alignment = 1);

  // Checks that a host range is pinned, as an asynchronous copy needs.
  void* pinned(void* address, uint64_t bytes, bool write);

  // Like device(), for a word that racing threads may set.
  void* untracked(uint64_t address, uint64_t bytes);

  Result enqueue(Stream* stream, std::function<void()> work);

 private:
  Guard guard{lock};
  std::string name;
  std::vector<Access> accesses;
  bool illegal = false;
};

// Reports unfinished work on a range that is being freed, and lets it finish.
void requireIdle(Guard& guard, const Access& range, const std::string& action);

// Lets all queued work finish, and takes the host to know it.
void drain(Guard& guard);

// Runs `thread` once for each thread of a grid, warp by warp in a shuffled order.
void runGrid(unsigned blocks, unsigned blockThreads, const std::function<void()>& thread);

// Gives a value to the other 31 lanes of the calling warp, and returns all 32.
const uint64_t* exchange(uint64_t value);

struct Kernel {
  size_t parameterBytes;
  // Copies and translates the parameters, which come packed or else one by one, and returns the
  // body of one thread.
  std::function<std::function<void()>(Operation&, const char*, void**)> bind;
};

std::map<std::string, Kernel>& kernels();

struct Coordinate {
  unsigned x;
};

struct Place {
  Coordinate thread, block, blockSize, gridSize;
};

extern thread_local constinit Place place;

}  // namespace emulator
