// The device, its context and modules, and the hooks that tests call.
#include <cstring>
#include <sstream>

#include "emulator.h"

namespace emulator {

// Never destroyed, since the JVM's threads may still be calling when the process exits.
std::mutex& lock = *new std::mutex;

namespace {
auto& settings = *new std::map<std::string, int64_t>;
auto& violations = *new std::string;
constexpr int DEVICES = 2;
Context primaryContexts[DEVICES] = {{0}, {1}};
thread_local std::vector<Context*> contextStack;

struct Function {
  std::string name;
  const Kernel* kernel;
  Context* context;
};

// The size of a kernel's parameters as nvcc laid them out, or -1 if the module lacks it.
int64_t parameterBytes(const std::string& ptx, const std::string& name) {
  size_t start = ptx.find(".entry " + name + "(");
  if (start == std::string::npos) return -1;
  std::istringstream lines(ptx.substr(start, ptx.find(')', start) - start));
  int64_t bytes = 0;
  for (std::string line; std::getline(lines, line);) {
    if (size_t array = line.find('['); array != std::string::npos) {
      bytes += std::stoi(line.substr(array + 1));
    } else if (size_t scalar = line.find(".param ."); scalar != std::string::npos) {
      bytes += std::stoi(line.substr(scalar + strlen(".param .u"))) / 8;
    }
  }
  return bytes;
}
}  // namespace

int64_t& setting(const std::string& name) { return settings[name]; }

Result violation(Result result, const std::string& message) {
  if (violations.size() < 4096) {
    violations += message + "\n";
    fprintf(stderr, "emulated driver: %s\n", message.c_str());
  }
  return result;
}

Context* currentContext() { return contextStack.empty() ? nullptr : contextStack.back(); }

Result checkContext() {
  if (currentContext() == nullptr) return violation(INVALID_CONTEXT, "a call without a current context");
  return static_cast<Result>(setting("stickyError"));
}

std::map<std::string, Kernel>& kernels() {
  static auto& all = *new std::map<std::string, Kernel>;
  return all;
}

extern "C" {

void emulatorSet(const char* name, int64_t value) {
  Guard guard(lock);
  setting(name) = value;
  // A context that has failed runs nothing any more.
  if (value != 0 && strcmp(name, "stickyError") == 0) drain(guard);
}

int64_t emulatorGet(const char* name) {
  Guard guard(lock);
  return setting(name);
}

const char* emulatorTakeViolations() {
  thread_local std::string taken;
  Guard guard(lock);
  taken = std::move(violations);
  violations.clear();
  return taken.c_str();
}

Result cuInit(unsigned flags) { return flags == 0 ? SUCCESS : INVALID_VALUE; }

Result cuDriverGetVersion(int* version) {
  *version = 12000;
  return SUCCESS;
}

Result cuGetErrorName(Result, const char** name) {
  *name = "CUDA_ERROR_EMULATED";
  return SUCCESS;
}

Result cuDeviceGetCount(int* count) {
  *count = DEVICES;
  return SUCCESS;
}

Result cuDeviceGet(int* device, int ordinal) {
  *device = ordinal;
  return 0 <= ordinal && ordinal < DEVICES ? SUCCESS : INVALID_DEVICE;
}

Result cuDeviceGetName(char* name, int length, int) {
  snprintf(name, length, "Emulated driver (not a GPU)");
  return SUCCESS;
}

Result cuDeviceGetAttribute(int* value, int attribute, int) {
  constexpr int MULTIPROCESSOR_COUNT = 16, COMPUTE_CAPABILITY_MAJOR = 75;
  // One multiprocessor, so that even small inputs go round the kernels' grid-stride loops.
  *value = attribute == MULTIPROCESSOR_COUNT ? 1 : 9;
  return attribute == MULTIPROCESSOR_COUNT || attribute == COMPUTE_CAPABILITY_MAJOR ? SUCCESS : INVALID_VALUE;
}

Result cuDevicePrimaryCtxRetain(Context** context, int device) {
  *context = primaryContexts + device;
  return SUCCESS;
}

Result cuCtxPushCurrent_v2(Context* context) {
  contextStack.push_back(context);
  return SUCCESS;
}

Result cuCtxPopCurrent_v2(Context** context) {
  if (contextStack.empty()) return INVALID_CONTEXT;
  *context = contextStack.back();
  contextStack.pop_back();
  return SUCCESS;
}

Result cuCtxGetCurrent(Context** context) {
  *context = currentContext();
  return SUCCESS;
}

Result cuCtxSetCurrent(Context* context) {
  if (!contextStack.empty()) contextStack.pop_back();
  return context == nullptr ? SUCCESS : cuCtxPushCurrent_v2(context);
}

Result cuCtxCreate_v2(Context** context, unsigned, int device) {
  return cuCtxPushCurrent_v2(*context = new Context{device});
}

Result cuCtxDestroy_v2(Context* context) {
  std::erase(contextStack, context);
  return SUCCESS;
}

Result cuCtxSynchronize() {
  Guard guard(lock);
  drain(guard);
  return checkContext();
}

Result cuModuleUnload(std::string* module) {
  delete module;
  return SUCCESS;
}

Result cuModuleLoadData(std::string** module, const char* ptx) {
  Guard guard(lock);
  *module = new std::string(ptx);
  return checkContext();
}

Result cuModuleGetFunction(Function** function, std::string* module, const char* name) {
  Guard guard(lock);
  auto found = kernels().find(name);
  if (found == kernels().end() || parameterBytes(*module, name) != static_cast<int64_t>(found->second.parameterBytes)) {
    return violation(NOT_FOUND, std::string(name) + " is missing from the source or the PTX, or they disagree");
  }
  *function = new Function{name, &found->second, currentContext()};
  return checkContext();
}

Result cuLaunchKernel(Function* function, unsigned blocks, unsigned gridY, unsigned gridZ, unsigned blockThreads,
                      unsigned blockY, unsigned blockZ, unsigned sharedBytes, Stream* stream, void** parameters,
                      uintptr_t* extra) {
  constexpr uintptr_t END = 0, BUFFER_POINTER = 1, BUFFER_SIZE = 2;
  Operation operation(function->name);
  if (blocks == 0 || blockThreads == 0 || blockThreads > 1024 || blockThreads % 32 != 0 ||
      gridY * gridZ * blockY * blockZ != 1 || sharedBytes != 0) {
    return violation(INVALID_VALUE, function->name + " was launched with a bad shape");
  }
  if (function->context != currentContext()) return violation(INVALID_HANDLE, function->name + " of another context");
  if (parameters == nullptr && (extra[0] != BUFFER_POINTER || extra[2] != BUFFER_SIZE || extra[4] != END ||
                                *reinterpret_cast<size_t*>(extra[3]) != function->kernel->parameterBytes)) {
    return violation(INVALID_VALUE, function->name + " was launched with the wrong parameters");
  }
  setting("launches")++;
  setting("threads " + function->name) = static_cast<int64_t>(blocks) * blockThreads;
  auto thread = function->kernel->bind(operation, parameters ? nullptr : reinterpret_cast<char*>(extra[1]), parameters);
  return operation.enqueue(stream, [=] { runGrid(blocks, blockThreads, thread); });
}

}  // extern "C"
}  // namespace emulator
