package io.graphflux.internal.cuda.work;

import static java.util.Objects.requireNonNull;

import io.graphflux.internal.cuda.driver.Driver;
import io.graphflux.internal.memory.RawMemory.Slab;
import java.util.Map;
import java.util.concurrent.ConcurrentNavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;

/**
 * The slabs that are page-locked, each with a count of its users, since CUDA refuses to pin memory
 * twice. They belong to the process, and every GPU can read them.
 */
public final class Pins {
  private record Pin(Driver driver, long deviceAddress, int users) {
    Pin withUsers(int more) {
      return new Pin(driver, deviceAddress, users + more);
    }
  }

  private static final ConcurrentNavigableMap<Long, Pin> PINS = new ConcurrentSkipListMap<>();

  private Pins() {}

  /** Returns false if the system has no room to pin more. */
  public static synchronized boolean pin(Driver driver, Slab slab) {
    Pin old = PINS.get(slab.address());
    long deviceAddress = old == null ? driver.pin(slab.address(), slab.bytes()) : old.deviceAddress;
    if (deviceAddress != 0) {
      PINS.put(slab.address(), old == null ? new Pin(driver, deviceAddress, 1) : old.withUsers(1));
    }
    return deviceAddress != 0;
  }

  public static synchronized void unpin(Slab slab) {
    Pin old = requireNonNull(PINS.get(slab.address()));
    if (old.users > 1) {
      PINS.put(slab.address(), old.withUsers(-1));
    } else {
      PINS.remove(slab.address());
      old.driver.unpin(slab.address());
    }
  }

  /** Where kernels find pinned memory, which on some systems is not where the host does. */
  static long deviceAddress(long hostAddress) {
    Map.Entry<Long, Pin> pin = requireNonNull(PINS.floorEntry(hostAddress));
    return pin.getValue().deviceAddress + (hostAddress - pin.getKey());
  }
}
