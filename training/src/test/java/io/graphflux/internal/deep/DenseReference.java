package io.graphflux.internal.deep;

import io.graphflux.device.Tensor;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The papers' formulas on whole matrices, in double precision. */
record DenseReference(double[][] adjacency, Map<String, Tensor> weights) {
  /** {@code adjacency[i][j]} counts the edges from j into i, with one self-loop as in PyG. */
  static DenseReference of(
      int nodes, int[] sources, int[] destinations, Map<String, Tensor> weights) {
    double[][] adjacency = matrix(nodes, nodes, (i, j) -> i == j ? 1 : 0);
    for (int edge = 0; edge < sources.length; edge++) {
      adjacency[destinations[edge]][sources[edge]] += sources[edge] == destinations[edge] ? 0 : 1;
    }
    return new DenseReference(adjacency, weights);
  }

  double[][] run(String model, int layers, Tensor features) {
    double[][] x = matrix(features);
    double[][] initial =
        switch (model) {
          case "appnp" -> linear("appnp1", relu(linear("appnp0", x)));
          case "gcnii" -> relu(linear("gcnii/in", x));
          default -> x;
        };
    double[][] h = initial;
    for (int layer = 0; layer < layers; layer++) {
      String name = model + layer;
      boolean last = layer == layers - 1;
      switch (model) {
        case "gcn" -> h = last ? linear(name, convolve(h)) : relu(linear(name, convolve(h)));
        case "gat" -> h = attend(name, h, last);
        case "appnp" -> h = mix(0.1, initial, convolve(h));
        default -> {
          double[][] mixed = mix(0.1, initial, convolve(h));
          h =
              relu(
                  mix(
                      Math.log(0.5 / (layer + 1) + 1),
                      times(mixed, named(name + "/weights")),
                      mixed));
        }
      }
    }
    return model.equals("gcnii") ? linear("gcnii/out", h) : h;
  }

  private double[][] attend(String name, double[][] h, boolean last) {
    double[][] z = times(h, named(name + "/weights"));
    double[][] source = named(name + "/source");
    double[][] destination = named(name + "/destination");
    int width = z[0].length / (last ? 1 : 8);
    return matrix(
        z.length,
        z[0].length,
        (i, column) -> {
          double sum = 0;
          double total = 0;
          for (int j = 0; j < z.length; j++) {
            double score = 0;
            for (int k = column - column % width, end = k + width; k < end; k++) {
              score += source[k][0] * z[j][k] + destination[k][0] * z[i][k];
            }
            double share = adjacency[i][j] * Math.exp(Math.max(score, 0.2 * score));
            sum += share * z[j][column];
            total += share;
          }
          double out = sum / total + weights.get(name + "/bias").getFloat(0, column);
          return last || out > 0 ? out : Math.expm1(out);
        });
  }

  private double[][] convolve(double[][] h) {
    double[] degrees = Stream.of(adjacency).mapToDouble(row -> Arrays.stream(row).sum()).toArray();
    return times(
        matrix(h.length, h.length, (i, j) -> adjacency[i][j] / Math.sqrt(degrees[i] * degrees[j])),
        h);
  }

  private double[][] linear(String name, double[][] h) {
    double[][] z = times(h, named(name + "/weights"));
    double[] bias = named(name + "/bias")[0];
    return matrix(z.length, bias.length, (i, j) -> z[i][j] + bias[j]);
  }

  private double[][] named(String name) {
    return matrix(weights.get(name));
  }

  private static double[][] relu(double[][] h) {
    return matrix(h.length, h[0].length, (i, j) -> Math.max(0, h[i][j]));
  }

  private static double[][] mix(double share, double[][] a, double[][] b) {
    return matrix(a.length, a[0].length, (i, j) -> share * a[i][j] + (1 - share) * b[i][j]);
  }

  private static double[][] times(double[][] a, double[][] b) {
    return matrix(
        a.length,
        b[0].length,
        (i, j) -> IntStream.range(0, b.length).mapToDouble(k -> a[i][k] * b[k][j]).sum());
  }

  private interface Element {
    double at(int row, int column);
  }

  private static double[][] matrix(Tensor tensor) {
    return matrix((int) tensor.rows(), tensor.columns(), tensor::getFloat);
  }

  private static double[][] matrix(int rows, int columns, Element element) {
    return IntStream.range(0, rows)
        .mapToObj(i -> IntStream.range(0, columns).mapToDouble(j -> element.at(i, j)).toArray())
        .toArray(double[][]::new);
  }
}
