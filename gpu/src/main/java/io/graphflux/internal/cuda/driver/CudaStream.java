package io.graphflux.internal.cuda.driver;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import jcuda.driver.*;

/** A queue of work on the GPU. Every method returns once the work is queued. */
public final class CudaStream {
  private static final long PARAM_BUFFER_POINTER = 1;
  private static final long PARAM_BUFFER_SIZE = 2;
  private static final long PARAM_END = 0;

  public final CUstream handle = new CUstream();
  private final Driver driver;

  /** The blocks of an {@code urgent} stream start before those of others that are waiting. */
  public CudaStream(Driver driver, boolean urgent) {
    this.driver = driver;
    int[] lowest = new int[1];
    int[] highest = new int[1];
    driver.call(
        "cuCtxGetStreamPriorityRange",
        () -> JCudaDriver.cuCtxGetStreamPriorityRange(lowest, highest));
    driver.call(
        "cuStreamCreate",
        () ->
            JCudaDriver.cuStreamCreateWithPriority(
                handle, CUstream_flags.CU_STREAM_NON_BLOCKING, urgent ? highest[0] : lowest[0]));
  }

  /**
   * {@code parameters} are the kernel's, packed in words. The driver copies them during the call.
   */
  public void launch(String kernel, int blocks, int blockThreads, long[] parameters) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment packed = arena.allocateFrom(JAVA_LONG, parameters);
      MemorySegment size = arena.allocateFrom(JAVA_LONG, packed.byteSize());
      MemorySegment extra =
          arena.allocateFrom(
              JAVA_LONG,
              PARAM_BUFFER_POINTER,
              packed.address(),
              PARAM_BUFFER_SIZE,
              size.address(),
              PARAM_END);
      CUfunction function = driver.function(kernel);
      driver.call(
          kernel,
          () ->
              JCudaDriver.cuLaunchKernel(
                  function,
                  blocks,
                  1,
                  1,
                  blockThreads,
                  1,
                  1,
                  0,
                  handle,
                  null,
                  Pointers.host(extra.address())));
    }
  }

  public void upload(long pinned, long device, long bytes) {
    driver.call(
        "cuMemcpyHtoDAsync",
        () ->
            JCudaDriver.cuMemcpyHtoDAsync(
                Pointers.device(device), Pointers.host(pinned), bytes, handle));
  }

  public void download(long device, long pinned, long bytes) {
    driver.call(
        "cuMemcpyDtoHAsync",
        () ->
            JCudaDriver.cuMemcpyDtoHAsync(
                Pointers.host(pinned), Pointers.device(device), bytes, handle));
  }

  public void copy(long from, long to, long bytes) {
    driver.call(
        "cuMemcpyDtoDAsync",
        () ->
            JCudaDriver.cuMemcpyDtoDAsync(
                Pointers.device(to), Pointers.device(from), bytes, handle));
  }

  public void fill(long device, byte value, long bytes) {
    driver.call(
        "cuMemsetD8Async",
        () -> JCudaDriver.cuMemsetD8Async(Pointers.device(device), value, bytes, handle));
  }

  public void record(CudaEvent event) {
    driver.call("cuEventRecord", () -> JCudaDriver.cuEventRecord(event.handle, handle));
  }

  /** Makes later work on this stream wait for the event's latest record. */
  public void waitFor(CudaEvent event) {
    driver.call("cuStreamWaitEvent", () -> JCudaDriver.cuStreamWaitEvent(handle, event.handle, 0));
  }

  public void destroy() {
    driver.release(() -> JCudaDriver.cuStreamDestroy(handle));
  }
}
