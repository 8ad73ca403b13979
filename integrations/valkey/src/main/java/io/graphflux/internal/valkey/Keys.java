package io.graphflux.internal.valkey;

import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;

/**
 * The keys under one name. The name is escaped, so it cannot reach another's keys or be a pattern.
 */
public record Keys(String name) {
  byte[] manifest() {
    return bytes(prefix() + "manifest");
  }

  byte[] generations() {
    return bytes(prefix() + "generation");
  }

  /** What a row's key starts with; its id follows in decimal. */
  String rows(long generation, int table) {
    return prefix() + "r:" + generation + ":" + table + ":";
  }

  /** Among the rows, so that it comes and goes with them. */
  byte[] owner(long generation) {
    return bytes(prefix() + "r:" + generation + ":owner");
  }

  String allRowsPattern() {
    return prefix() + "r:*";
  }

  long generationOf(byte[] rowKey) {
    String rest =
        new String(rowKey, StandardCharsets.US_ASCII).substring(allRowsPattern().length() - 1);
    return Long.parseLong(rest.substring(0, rest.indexOf(':')));
  }

  static byte[] bytes(String key) {
    return key.getBytes(StandardCharsets.US_ASCII);
  }

  static String escape(String text) {
    return URLEncoder.encode(text, StandardCharsets.UTF_8).replace("*", "%2A");
  }

  private String prefix() {
    return "graphflux:" + escape(name) + ":";
  }
}
