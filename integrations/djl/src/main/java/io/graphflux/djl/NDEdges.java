package io.graphflux.djl;

import ai.djl.ndarray.NDArray;

/**
 * The edges of one type in one layer, ordered by destination, as int64 vectors. They are freed with
 * their {@link NDBatch}. One thread at a time may use them.
 *
 * @param sources each edge's row in the layer's input
 * @param destinations each edge's row in the layer's output; these nodes also lead the input
 * @param indptr the edges of output row {@code i} are those from {@code indptr[i]} up to {@code
 *     indptr[i + 1]}
 */
public record NDEdges(NDArray sources, NDArray destinations, NDArray indptr) {}
