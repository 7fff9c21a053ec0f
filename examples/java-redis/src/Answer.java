import java.util.HashMap;
import java.util.Map;

/** An HTTP answer with a JSON body. */
record Answer(int status, Map<String, String> headers, String body) {
  /** An error in the Agentic Commerce Protocol's shape. */
  static Answer error(int status, String code, String message) {
    String type = status < 500 ? "invalid_request" : "service_unavailable";
    var body = Map.of("type", type, "code", code, "message", message);
    return new Answer(status, Map.of(), Json.GSON.toJson(body));
  }

  Answer with(String header, String value) {
    var extended = new HashMap<>(headers);
    extended.put(header, value);
    return new Answer(status, extended, body);
  }
}
