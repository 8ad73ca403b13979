package io.graphflux.cli;

import java.math.BigDecimal;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Sizes in flags: a number of bytes, or of K, M, G or T, which are powers of 1024. */
final class ByteSize implements ITypeConverter<Long> {
  private static final Pattern SIZE =
      Pattern.compile("(?i)(\\d{1,18}(?:\\.\\d{1,9})?) ?(?:([KMGT])i?)?B?");

  @Override
  public Long convert(String text) {
    Matcher size = SIZE.matcher(text);
    if (size.matches()) {
      int power =
          size.group(2) == null ? 0 : 1 + "KMGT".indexOf(size.group(2).toUpperCase(Locale.ROOT));
      BigDecimal bytes =
          new BigDecimal(size.group(1)).multiply(BigDecimal.valueOf(1L << (10 * power)));
      if (bytes.toBigInteger().bitLength() < Long.SIZE) {
        return bytes.longValue();
      }
    }
    throw new TypeConversionException("\"" + text + "\" is not a size; write it as 512M or 1.5G");
  }
}
