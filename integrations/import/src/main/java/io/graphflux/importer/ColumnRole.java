package io.graphflux.importer;

/** What a table's column can mean. Without a choice, columns with the usual names are taken. */
public enum ColumnRole {
  /** The id of the node that an edge leaves. */
  SOURCE,
  /** The id of the node that an edge reaches. */
  TARGET,
  /** An edge's weight. */
  WEIGHT,
  /** The time of an edge or a node: a number, or a date. */
  TIME,
  /** An edge's relation, which makes one edge type for each value. */
  RELATION,
  /** A node's id. */
  ID,
  /** A node's class, target value or list of labels. */
  LABEL,
  /** The set that a node is in: train, validation or test. */
  SPLIT,
  /** Part of the feature {@code feat}. Without a choice, all other columns of numbers are. */
  FEATURE,
  /** To be left out. */
  IGNORED,
  /** Lists of indices, such as {@code 5,9,11}: the places at which a vector of zeros has ones. */
  INDICES,
  /** An edge's label, such as a rating. The edges are split, and it is stored only in the sets. */
  LINK_LABEL
}
