package io.graphflux.internal.cuda.driver;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntFunction;
import java.util.function.IntSupplier;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdevice;
import jcuda.driver.CUdevice_attribute;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUfunction;
import jcuda.driver.CUmodule;
import jcuda.driver.CUpointer_attribute;
import jcuda.driver.CUresult;
import jcuda.driver.JCudaDriver;

/**
 * The primary context of one GPU, kept for the life of the process. A context is current per OS
 * thread, the caller may have one of its own, and a virtual thread can change its carrier. So each
 * call pushes this context, and pops it again.
 */
public final class Driver {
  private static final int OLDEST_VERSION = 12_000;
  private static final int OLDEST_CAPABILITY = 7;
  private static final String NO_ROOM = "CUDA_ERROR_OUT_OF_MEMORY";
  private static final Map<Integer, Driver> INSTANCES = new HashMap<>();

  private final CUcontext context = new CUcontext();
  private final int index;
  private final String name;
  private final int multiprocessors;
  private final CUmodule module = new CUmodule();
  private final Map<String, CUfunction> functions = new ConcurrentHashMap<>();

  private Driver(int index) {
    this.index = index;
    CUdevice device = device(index);
    check("cuDevicePrimaryCtxRetain", () -> JCudaDriver.cuDevicePrimaryCtxRetain(context, device));
    byte[] text = new byte[256];
    check("cuDeviceGetName", () -> JCudaDriver.cuDeviceGetName(text, text.length - 1, device));
    name = new String(text, StandardCharsets.US_ASCII).split("\0", 2)[0];
    multiprocessors =
        attribute(device, CUdevice_attribute.CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
    try (InputStream in = requireNonNull(Driver.class.getResourceAsStream("kernels.ptx"))) {
      byte[] ptx = in.readAllBytes();
      // The driver compiles the committed PTX, which it reads up to a zero byte.
      call(
          "cuModuleLoadData",
          () -> JCudaDriver.cuModuleLoadData(module, Arrays.copyOf(ptx, ptx.length + 1)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static synchronized Driver of(int index) {
    return INSTANCES.computeIfAbsent(index, Driver::new);
  }

  /** Why that GPU cannot be used, found without making a context. */
  public static Optional<String> whyUnavailable(int index) {
    try {
      CUdevice device = device(index);
      int[] version = new int[1];
      check("cuDriverGetVersion", () -> JCudaDriver.cuDriverGetVersion(version));
      if (version[0] < OLDEST_VERSION) {
        return Optional.of("the NVIDIA driver is older than CUDA 12");
      }
      return attribute(device, CUdevice_attribute.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)
              < OLDEST_CAPABILITY
          ? Optional.of("the GPU's compute capability is below 7.0")
          : Optional.empty();
    } catch (IllegalStateException | UncheckedIOException e) {
      return Optional.of(String.valueOf(e.getMessage()));
    } catch (LinkageError e) {
      return Optional.of(
          "JCuda, which needs Linux on x86-64, did not load ("
              + e.toString().lines().findFirst().orElse("")
              + ")");
    }
  }

  /** The name of the product. */
  public String name() {
    return name;
  }

  /** The name in messages, such as {@code cuda:0}. */
  public String deviceName() {
    return "cuda:" + index;
  }

  public int multiprocessors() {
    return multiprocessors;
  }

  /** The address of new device memory, or 0 if there is no room. */
  public long allocate(long bytes) {
    CUdeviceptr pointer = new CUdeviceptr();
    return attempt(() -> JCudaDriver.cuMemAlloc(pointer, bytes))
            .succeededUnless(NO_ROOM, "cuMemAlloc")
        ? Pointers.valueOf(pointer)
        : 0;
  }

  public void free(long address) {
    release(() -> JCudaDriver.cuMemFree(Pointers.device(address)));
  }

  /** Page-locks host memory and returns its address on any GPU, or 0 if there is no room. */
  public long pin(long address, long bytes) {
    int flags = JCudaDriver.CU_MEMHOSTREGISTER_PORTABLE | JCudaDriver.CU_MEMHOSTREGISTER_DEVICEMAP;
    if (!attempt(() -> JCudaDriver.cuMemHostRegister(Pointers.host(address), bytes, flags))
        .succeededUnless(NO_ROOM, "cuMemHostRegister")) {
      return 0;
    }
    CUdeviceptr pointer = new CUdeviceptr();
    call(
        "cuMemHostGetDevicePointer",
        () -> JCudaDriver.cuMemHostGetDevicePointer(pointer, Pointers.host(address), 0));
    return Pointers.valueOf(pointer);
  }

  public void unpin(long address) {
    release(() -> JCudaDriver.cuMemHostUnregister(Pointers.host(address)));
  }

  /** The bytes from {@code address} to the end of its allocation, if this context can use it. */
  public long bytesAt(long address) {
    long owner = attributeOf(address, CUpointer_attribute.CU_POINTER_ATTRIBUTE_CONTEXT);
    long start = attributeOf(address, CUpointer_attribute.CU_POINTER_ATTRIBUTE_RANGE_START_ADDR);
    // Memory from a stream's pool belongs to a GPU, and to no context.
    boolean usable =
        owner == 0
            ? attributeOf(address, CUpointer_attribute.CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL) == index
            : owner == Pointers.valueOf(context);
    return usable && start != 0
        ? start
            + attributeOf(address, CUpointer_attribute.CU_POINTER_ATTRIBUTE_RANGE_SIZE)
            - address
        : 0;
  }

  /** Makes this context current on the calling thread, until {@link #leave}. */
  public void enter() {
    check("cuCtxPushCurrent", () -> JCudaDriver.cuCtxPushCurrent(context));
  }

  public void leave() {
    Status _ = Status.of(() -> JCudaDriver.cuCtxPopCurrent(new CUcontext()), CUresult::stringFor);
  }

  CUfunction function(String kernel) {
    return functions.computeIfAbsent(kernel, this::find);
  }

  private CUfunction find(String kernel) {
    CUfunction function = new CUfunction();
    call(
        "finding the kernel " + kernel,
        () -> JCudaDriver.cuModuleGetFunction(function, module, kernel));
    return function;
  }

  void call(String name, IntSupplier call) {
    attempt(call).require(name);
  }

  /** For calls that free: a failed context has nothing left to free, so errors are ignored. */
  void release(IntSupplier call) {
    Status _ = attempt(call);
  }

  Status attempt(IntSupplier call) {
    return attempt(call, CUresult::stringFor);
  }

  Status attempt(IntSupplier call, IntFunction<String> names) {
    Status entry = Status.of(() -> JCudaDriver.cuCtxPushCurrent(context), CUresult::stringFor);
    if (!entry.succeeded()) {
      return entry;
    }
    try {
      return Status.of(call, names);
    } finally {
      leave();
    }
  }

  /** 0 for an address that CUDA does not know. */
  private long attributeOf(long address, int attribute) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment value = arena.allocate(JAVA_LONG);
      return attempt(
                  () ->
                      JCudaDriver.cuPointerGetAttribute(
                          Pointers.host(value.address()), attribute, Pointers.device(address)))
              .succeededUnless("CUDA_ERROR_INVALID_VALUE", "cuPointerGetAttribute")
          ? value.get(JAVA_LONG, 0)
          : 0;
    }
  }

  /** For calls that need no context. */
  private static void check(String name, IntSupplier call) {
    Status.of(call, CUresult::stringFor).require(name);
  }

  private static CUdevice device(int index) {
    Libraries.load(JCudaDriver.class);
    check("cuInit", () -> JCudaDriver.cuInit(0));
    int[] count = new int[1];
    check("cuDeviceGetCount", () -> JCudaDriver.cuDeviceGetCount(count));
    if (index >= count[0]) {
      throw new IllegalStateException(
          "the device index is %d, but the driver shows %d GPUs, numbered from 0 in the order of CUDA_VISIBLE_DEVICES"
              .formatted(index, count[0]));
    }
    CUdevice device = new CUdevice();
    check("cuDeviceGet", () -> JCudaDriver.cuDeviceGet(device, index));
    return device;
  }

  private static int attribute(CUdevice device, int attribute) {
    int[] value = new int[1];
    check("cuDeviceGetAttribute", () -> JCudaDriver.cuDeviceGetAttribute(value, attribute, device));
    return value[0];
  }
}
