package io.graphflux.internal.graph;

/** Whether two nodes are linked at a time. */
public interface EdgeTest {
  boolean holds(int source, int destination, long time);
}
