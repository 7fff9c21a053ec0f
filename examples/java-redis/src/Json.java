import com.google.gson.Gson;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.stream.JsonReader;
import com.google.gson.stream.JsonToken;
import java.io.IOException;
import java.io.StringReader;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Optional;
import java.util.TreeMap;

/** Reading and hashing JSON values. */
final class Json {
  static final Gson GSON = new Gson();

  private Json() {}

  /** Parses strictly, which Gson's shortcuts do not. Empty unless the text is one object. */
  static Optional<JsonObject> parseObject(String text) {
    try (var reader = new JsonReader(new StringReader(text))) {
      JsonElement value = GSON.getAdapter(JsonElement.class).read(reader);
      boolean isWhole = reader.peek() == JsonToken.END_DOCUMENT;
      return isWhole && value instanceof JsonObject object ? Optional.of(object) : Optional.empty();
    } catch (IOException malformed) {
      return Optional.empty();
    }
  }

  /** Hashes values so that neither member order nor a delimiter inside one of them matters. */
  static String digest(Object... parts) {
    String canonical = GSON.toJson(sorted(GSON.toJsonTree(Arrays.asList(parts))));
    try {
      var sha256 = MessageDigest.getInstance("SHA-256");
      return HexFormat.of().formatHex(sha256.digest(canonical.getBytes(StandardCharsets.UTF_8)));
    } catch (NoSuchAlgorithmException impossible) {
      throw new AssertionError("every JVM has SHA-256", impossible);
    }
  }

  private static Object sorted(JsonElement value) {
    if (value instanceof JsonObject object) {
      var members = new TreeMap<String, Object>();
      object.entrySet().forEach(member -> members.put(member.getKey(), sorted(member.getValue())));
      return members;
    }
    return value.isJsonArray()
        ? value.getAsJsonArray().asList().stream().map(Json::sorted).toList()
        : value;
  }
}
