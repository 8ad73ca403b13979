package io.graphflux.graph;

/**
 * One node's in-edges of one type, numbered from 0. It is a view that copies nothing and never
 * changes. Any thread may read it, and its edges throw once the graph's data set or lease is
 * closed.
 *
 * <p>The edges are ordered by source and then by id; under a time bound, by time first.
 */
public interface Neighbors {
  EdgeType type();

  /** The node that the edges lead into. */
  int node();

  /** The number of edges, which is the node's in-degree. */
  int count();

  /** The node that an edge comes from. */
  int source(int edge);

  /** An edge's id in the graph. */
  long edgeId(int edge);

  /** An attribute of the edge, such as its weight; if edges have none such, that of its source. */
  float getFloat(String attribute, int edge);

  /** As {@link #getFloat}, for whole numbers such as times. */
  long getLong(String attribute, int edge);
}
