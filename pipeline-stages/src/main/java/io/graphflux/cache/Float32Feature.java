package io.graphflux.cache;

import io.graphflux.device.DataType;
import io.graphflux.errors.Checks;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureRows;

/** Reads a feature of any type as float32, so that tables and caches can stay narrow. */
public final class Float32Feature {
  private Float32Feature() {}

  /**
   * A view that widens rows as they are gathered, valid while {@code source} is; a float32 feature
   * is returned as it is. An update is rounded to the source's type.
   */
  public static Feature of(Feature source) {
    return of(source, 1);
  }

  /**
   * As {@link #of(Feature)}, with every value multiplied by {@code scale}, for quantised tables.
   */
  public static Feature of(Feature source, float scale) {
    if (!(scale > 0 && Float.isFinite(scale))) {
      throw Checks.refuse("Float32Feature: the scale is %s; use a finite number above 0", scale);
    }
    if (source.dataType() == DataType.FLOAT32 && scale == 1) {
      return source;
    }
    FeatureRows.requireOnHost("Float32Feature", source);
    return new WidenedFeature(source, scale);
  }
}
