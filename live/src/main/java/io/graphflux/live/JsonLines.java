package io.graphflux.live;

import static java.util.Objects.requireNonNull;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.Strictness;
import com.google.gson.ToNumberPolicy;
import com.google.gson.stream.JsonReader;
import com.google.gson.stream.JsonToken;
import io.graphflux.errors.Checks;
import io.graphflux.errors.Refusal;
import io.graphflux.files.Io;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Updates, questions and answers as lines of JSON, in the form of {@code graphflux predict}. */
public final class JsonLines {
  /** The longest line. */
  public static final int MOST_BYTES = 1 << 20;

  private static final Gson GSON = new GsonBuilder().disableHtmlEscaping().create();
  private static final Pattern NOT_ASCII = Pattern.compile("[^ -~]");

  /** The keys that say what a line is, each with those that may stand beside it. */
  private static final Map<String, List<String>> KEYS =
      Map.of(
          "node", List.of("type", "features", "attributes"),
          "edge", List.of("type", "features", "attributes"),
          "remove", List.of("type"),
          "expire", List.of(),
          "score", List.of("type", "time"));

  private JsonLines() {}

  /**
   * Reads one line of UTF-8.
   *
   * @throws Refusal if it is too long, no JSON, or has a key that means nothing there
   */
  public static Message read(byte[] line) {
    if (line.length > MOST_BYTES) {
      throw Checks.refuse("the line is longer than %d bytes; send shorter ones", MOST_BYTES);
    }
    Reader text =
        new InputStreamReader(new ByteArrayInputStream(line), StandardCharsets.UTF_8.newDecoder());
    try (JsonReader json = new JsonReader(text)) {
      json.setStrictness(Strictness.STRICT);
      json.setNestingLimit(8);
      if (value(json) instanceof Map<?, ?> fields && json.peek() == JsonToken.END_DOCUMENT) {
        return message(fields);
      }
      throw Checks.refuse("the line is no JSON object; give one such as {\"score\":\"alice\"}");
    } catch (CharacterCodingException _) {
      throw Checks.refuse("the line is not UTF-8; convert it");
    } catch (IOException e) {
      throw Checks.refuse(
          "the line is not JSON%s; give one object a line, with quoted keys and finite numbers",
          String.valueOf(e.getMessage())
              .replaceFirst("(?s).*?(?: at line \\d+( column \\d+).*)?$", "$1")
              .replace(" col", " near col"));
    }
  }

  /** {@code {"id":"alice","scores":[0.1,0.9]}}, with both ids in a list for a link. */
  public static String write(Answer.Scored answer) {
    Map<String, Object> fields = new LinkedHashMap<>();
    fields.put("id", answer.ids().size() == 1 ? answer.ids().getFirst() : answer.ids());
    fields.put("scores", answer.scores());
    return write(fields);
  }

  /** Any fields, in ASCII, so that no encoding on the way can change an id. */
  public static String write(Map<String, ?> fields) {
    return NOT_ASCII
        .matcher(GSON.toJson(fields))
        .replaceAll(
            found ->
                found
                    .group()
                    .chars()
                    .mapToObj("\\\\u%04x"::formatted)
                    .collect(Collectors.joining()));
  }

  /** Unlike Gson's own tree, this refuses a key that is given twice. */
  private static Object value(JsonReader json) throws IOException {
    return switch (json.peek()) {
      case BEGIN_OBJECT -> {
        Map<String, Object> fields = new LinkedHashMap<>();
        for (json.beginObject(); json.hasNext(); ) {
          String key = json.nextName();
          if (fields.put(key, value(json)) != null) {
            throw Checks.refuse("the key \"%s\" is given twice; give it once", Io.excerpt(key));
          }
        }
        json.endObject();
        yield fields;
      }
      case BEGIN_ARRAY -> {
        List<Object> items = new ArrayList<>();
        for (json.beginArray(); json.hasNext(); ) {
          items.add(value(json));
        }
        json.endArray();
        yield items;
      }
      case NULL -> throw Checks.refuse("%s is null; give a value", Io.excerpt(json.getPath()));
      case NUMBER -> ToNumberPolicy.LAZILY_PARSED_NUMBER.readNumber(json);
      case BOOLEAN -> json.nextBoolean();
      default -> json.nextString();
    };
  }

  private static Message message(Map<?, ?> fields) {
    List<String> kinds = KEYS.keySet().stream().filter(fields::containsKey).toList();
    if (kinds.size() != 1) {
      throw Checks.refuse(
          "the line has the keys %s; give just one of %s",
          Io.excerpt(fields.keySet().toString()), new TreeSet<>(KEYS.keySet()));
    }
    String kind = kinds.getFirst();
    for (Object key : fields.keySet()) {
      if (!key.equals(kind) && !requireNonNull(KEYS.get(kind)).contains(key)) {
        throw Checks.unknown(
            "key beside \"" + kind + "\" called",
            Io.excerpt(key.toString()),
            requireNonNull(KEYS.get(kind)));
      }
    }
    Object subject = requireNonNull(fields.get(kind));
    String type = fields.containsKey("type") ? String.valueOf(fields.get("type")) : null;
    return switch (kind) {
      case "score" ->
          new Question(
              type,
              ids(subject),
              fields.containsKey("time") ? whole(fields.get("time"), "a time") : null);
      case "expire" -> Update.expiry(whole(subject, "a time"));
      default -> update(kind, type, ids(subject), fields);
    };
  }

  private static Update update(
      String key, @Nullable String type, List<String> ids, Map<?, ?> fields) {
    Update.Kind kind =
        key.equals("node")
            ? Update.Kind.NODE
            : key.equals("edge") ? Update.Kind.EDGE : Update.Kind.REMOVAL;
    Map<String, List<Number>> values = new HashMap<>();
    for (String group : List.of("features", "attributes")) {
      if (!((fields.containsKey(group) ? fields.get(group) : Map.of()) instanceof Map<?, ?> rows)) {
        throw Checks.refuse("\"%s\" is no object; give it as {\"name\":[0.5,1]}", group);
      }
      rows.forEach(
          (name, row) -> {
            if (values.put(name.toString(), listed(row).map(JsonLines::number).toList()) != null) {
              throw Checks.refuse(
                  "\"%s\" is given twice; give it once", Io.excerpt(name.toString()));
            }
          });
    }
    return new Update(kind, type, ids, values, null);
  }

  private static List<String> ids(Object given) {
    return listed(given).map(id -> id instanceof String text ? text : numericId(id)).toList();
  }

  private static String numericId(Object id) {
    long number = whole(id, "an id that is no text");
    String digits = Long.toString(number);
    if (Math.abs(number) > 1L << 53 && !digits.equals(id.toString())) {
      throw Checks.refuse("the id %s may have been rounded; give all its digits", id);
    }
    return digits;
  }

  private static Stream<?> listed(Object value) {
    return value instanceof List<?> items ? items.stream() : Stream.of(value);
  }

  private static Number number(Object value) {
    return switch (value) {
      case Number number -> number;
      case Boolean flag -> flag ? 1 : 0;
      default ->
          throw Checks.refuse("a value is \"%s\"; give numbers", Io.excerpt(value.toString()));
    };
  }

  private static long whole(@Nullable Object value, String what) {
    return (value instanceof Number number ? Values.whole(number) : OptionalLong.empty())
        .orElseThrow(
            () ->
                Checks.refuse(
                    "%s is %s; give a whole number of 64 bits, without quotes",
                    what, Io.excerpt(String.valueOf(value))));
  }
}
