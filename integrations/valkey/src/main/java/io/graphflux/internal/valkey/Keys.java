package io.graphflux.internal.valkey;

import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;

/**
 * The keys under one name. The name is escaped, so it cannot reach another's keys or be a pattern.
 *
 * @param tagged for a cluster, where keys that one command names must have the same hash tag
 */
record Keys(String name, boolean tagged) {
  /** So many neighbouring rows share a tag: enough for long requests, and for an even spread. */
  private static final int BLOCK = 4096;

  byte[] manifest() {
    return bytes(head() + "manifest");
  }

  byte[] generations() {
    return bytes(head() + "generation");
  }

  /** Rows of one block can be read with one command. */
  long blockOf(long id) {
    return tagged ? id / BLOCK : 0;
  }

  byte[] row(String rows, long id) {
    return bytes(tagged ? rows + "{" + blockOf(id) + "}" + id : rows + id);
  }

  /** What the keys of a table's rows start with. */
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

  private String head() {
    return tagged ? "{graphflux:" + escape(name) + "}:" : prefix();
  }

  private String prefix() {
    return "graphflux:" + escape(name) + ":";
  }
}
