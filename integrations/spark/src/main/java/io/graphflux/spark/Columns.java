package io.graphflux.spark;

import io.graphflux.errors.Checks;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StructField;

/** The columns of a user's frame. {@code what} names the frame in messages. */
record Columns(String what, Dataset<Row> frame) {
  boolean has(String name) {
    return List.of(frame.columns()).contains(name);
  }

  /** Whatever characters the name has. */
  Column get(String name) {
    return functions.col("`" + name.replace("`", "``") + "`");
  }

  DataType typeOf(String name) {
    if (!has(name)) {
      throw Checks.refuse(
          "%s have no column \"%s\", only %s; add it or rename one",
          what, name, List.of(frame.columns()));
    }
    return frame.schema().apply(name).dataType();
  }

  Column require(String name, Predicate<DataType> allowed, String wanted) {
    if (!allowed.test(typeOf(name))) {
      throw Checks.refuse(
          "%s: the column \"%s\" is %s; cast it to %s",
          what, name, typeOf(name).simpleString(), wanted);
    }
    return get(name);
  }

  /** The columns that hold arrays of numbers. */
  List<String> vectors() {
    return Stream.of(frame.schema().fields())
        .filter(
            field ->
                field.dataType() instanceof ArrayType array
                    && array.elementType() instanceof NumericType)
        .map(StructField::name)
        .toList();
  }

  static boolean isInteger(DataType type) {
    return List.of(
            DataTypes.ByteType, DataTypes.ShortType, DataTypes.IntegerType, DataTypes.LongType)
        .contains(type);
  }
}
