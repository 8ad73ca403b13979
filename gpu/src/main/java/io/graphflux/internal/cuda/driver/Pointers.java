package io.graphflux.internal.cuda.driver;

import jcuda.NativePointerObject;
import jcuda.Pointer;
import jcuda.driver.CUdeviceptr;

/** Between plain addresses and JCuda's pointers, whose raw values only subclasses can reach. */
public final class Pointers {
  private static final CUdeviceptr ZERO = new CUdeviceptr();

  private static final class Raw extends Pointer {
    Raw(long address) {
      super(address);
    }

    Raw(Pointer pointer) {
      super(pointer);
    }

    long address() {
      return getNativePointer() + getByteOffset();
    }
  }

  private static final class Handle extends NativePointerObject {
    Handle(NativePointerObject object) {
      super(object);
    }

    long value() {
      return getNativePointer();
    }
  }

  private Pointers() {}

  static Pointer host(long address) {
    return new Raw(address);
  }

  public static CUdeviceptr device(long address) {
    return ZERO.withByteOffset(address);
  }

  public static long addressOf(Pointer pointer) {
    return new Raw(pointer).address();
  }

  /** The value of a handle or pointer that the driver filled in. */
  static long valueOf(NativePointerObject object) {
    return new Handle(object).value();
  }
}
