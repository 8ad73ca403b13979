package io.graphflux.internal.memory;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.graphflux.errors.Checks;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.invoke.MethodHandle;
import java.lang.management.ManagementFactory;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Host memory from the C library. Arenas zero what they return, which touches every page before
 * huge pages can be asked for; random reads of big tables need those.
 *
 * <p>The system promises more than it has, and kills the process when the pages are touched. So the
 * process's total is held to a limit here, where a steady pipeline never comes.
 */
public final class HostMemory implements RawMemory {
  /** The system property that replaces the limit, in bytes. */
  private static final String LIMIT = "graphflux.maxHostBytes";

  /**
   * Asking for the machine's size loads the management classes, which small programs are spared.
   */
  private static final long ALWAYS_GRANTED = 128 << 20;

  private static final AtomicLong HELD = new AtomicLong();
  private static final long PAGE = 4096;
  private static final long HUGE_PAGE = 2L << 20;
  private static final int MADV_HUGEPAGE = 14;

  private static final MethodHandle MALLOC =
      link("malloc", FunctionDescriptor.of(JAVA_LONG, JAVA_LONG));
  private static final MethodHandle FREE = link("free", FunctionDescriptor.ofVoid(JAVA_LONG));
  private static final @Nullable MethodHandle MADVISE =
      System.getProperty("os.name").equals("Linux")
          ? link("madvise", FunctionDescriptor.of(JAVA_INT, JAVA_LONG, JAVA_LONG, JAVA_INT))
          : null;

  @Override
  public @Nullable Slab allocate(long bytes) {
    long limit = limitFor(HELD.get() + bytes);
    Slab slab = HELD.addAndGet(bytes) <= limit ? malloc(bytes) : null;
    if (slab == null) {
      HELD.addAndGet(-bytes);
    }
    return slab;
  }

  /** The limit, or no limit if any machine has {@code wanted}. */
  public static long limitFor(long wanted) {
    String given = System.getProperty(LIMIT);
    if (given != null) {
      if (!given.matches("\\d{1,18}")) {
        throw Checks.refuse("-D%s is \"%s\"; give a whole number of bytes", LIMIT, given);
      }
      return Long.parseLong(given);
    }
    return wanted <= ALWAYS_GRANTED
        ? Long.MAX_VALUE
        : installedBytes() / 16 * 15 - Runtime.getRuntime().totalMemory();
  }

  private static @Nullable Slab malloc(long bytes) {
    long alignment = bytes >= HUGE_PAGE ? HUGE_PAGE : PAGE;
    try {
      long handle = (long) MALLOC.invokeExact(bytes + alignment);
      if (handle == 0) {
        return null;
      }
      long address = (handle + alignment - 1) & -alignment;
      if (MADVISE != null && alignment == HUGE_PAGE) {
        int _ = (int) MADVISE.invokeExact(address, bytes & -HUGE_PAGE, MADV_HUGEPAGE);
      }
      return new Slab(handle, address, bytes);
    } catch (Throwable e) {
      throw new IllegalStateException("malloc failed", e);
    }
  }

  @Override
  public void free(Slab slab) {
    try {
      FREE.invokeExact(slab.handle());
      HELD.addAndGet(-slab.bytes());
    } catch (Throwable e) {
      throw new IllegalStateException("free failed", e);
    }
  }

  /** The machine's memory, or the container's limit. */
  public static long installedBytes() {
    return ManagementFactory.getPlatformMXBean(com.sun.management.OperatingSystemMXBean.class)
        .getTotalMemorySize();
  }

  private static MethodHandle link(String name, FunctionDescriptor signature) {
    Linker linker = Linker.nativeLinker();
    return linker.downcallHandle(linker.defaultLookup().findOrThrow(name), signature);
  }
}
