package io.graphflux.device;

import java.util.Locale;

/** A device had no room for a tensor. Nothing was allocated, and the device is still usable. */
public final class OutOfDeviceMemoryException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** The message states the bytes wanted, what holds the rest and what to lower. */
  public OutOfDeviceMemoryException(String device, long wanted, MemoryUse use) {
    this(
        device,
        wanted,
        use,
        "lower the batch size, the fanouts, the prefetch depth or the cache size");
  }

  /** The same for memory that is no batch's, with the {@code remedy} that suits it. */
  public OutOfDeviceMemoryException(String device, long wanted, MemoryUse use, String remedy) {
    super(
        String.format(
            Locale.ROOT,
            "out of memory on %s: wanted %,d bytes, while batches and work space hold %,d and graphs, features and"
                + " caches hold %,d; %s",
            device,
            wanted,
            use.leased(),
            use.tables(),
            remedy));
  }
}
