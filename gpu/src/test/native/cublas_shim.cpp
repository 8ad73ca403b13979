// Stands for cuBLAS 12 and forwards to 13, so that JCublas can be tested where only 13 is installed.
// It has just the functions that the tests call, whose signatures are the same in both.
#include <dlfcn.h>

#include <cstddef>

template <typename... Arguments>
static int forward(const char* name, Arguments... arguments) {
  constexpr int NOT_INITIALIZED = 1;
  static void* library = dlopen("libcublas.so.13", RTLD_NOW);
  void* function = library == nullptr ? nullptr : dlsym(library, name);
  return function == nullptr ? NOT_INITIALIZED : reinterpret_cast<int (*)(Arguments...)>(function)(arguments...);
}

extern "C" {

int cublasCreate_v2(void** handle) { return forward(__func__, handle); }
int cublasDestroy_v2(void* handle) { return forward(__func__, handle); }
int cublasSetStream_v2(void* handle, void* stream) { return forward(__func__, handle, stream); }
int cublasSetWorkspace_v2(void* handle, void* space, size_t bytes) { return forward(__func__, handle, space, bytes); }
int cublasSetMathMode(void* handle, int mode) { return forward(__func__, handle, mode); }
int cublasSetPointerMode_v2(void* handle, int mode) { return forward(__func__, handle, mode); }

int cublasSgemm_v2(void* handle, int transposeA, int transposeB, int m, int n, int k, void* alpha, void* a,
                   int leadingA, void* b, int leadingB, void* beta, void* c, int leadingC) {
  return forward(__func__, handle, transposeA, transposeB, m, n, k, alpha, a, leadingA, b, leadingB, beta, c, leadingC);
}

}  // extern "C"
