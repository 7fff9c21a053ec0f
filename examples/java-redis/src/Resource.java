import com.google.gson.JsonObject;
import com.google.gson.JsonPrimitive;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.UUID;
import java.util.regex.Pattern;

/** One collection over HTTP: POST creates an item under an idempotency key, and GET lists them. */
record Resource(String path, Store store) implements HttpHandler {
  private static final int MAX_BODY_BYTES = 1 << 20;
  private static final Pattern KEY = Pattern.compile("[ -~]{1,255}");
  private static final Answer NOT_FOUND = Answer.error(404, "not_found", "no such route");

  @Override
  public void handle(HttpExchange exchange) throws IOException {
    try (exchange) {
      byte[] request = exchange.getRequestBody().readNBytes(MAX_BODY_BYTES + 1);
      Answer answer;
      try {
        answer = route(exchange, request);
      } catch (IOException failure) {
        System.err.println("Redis failed: " + failure);
        answer = Answer.error(503, "store_unavailable", "retry with the same key");
      }
      send(exchange, answer);
    }
  }

  private Answer route(HttpExchange exchange, byte[] request) throws IOException {
    // In place of real authentication, each bearer token is an account of its own.
    String credential = exchange.getRequestHeaders().getFirst("Authorization");
    if (credential == null || !credential.startsWith("Bearer ")) {
      return Answer.error(401, "unauthorized", "a bearer token is required");
    }
    if (!exchange.getRequestURI().getPath().equals(path)) {
      return NOT_FOUND;
    }
    if (request.length > MAX_BODY_BYTES) {
      return Answer.error(413, "too_large", "the body is too large");
    }
    String list = "items:" + Json.digest(credential, path);
    return switch (exchange.getRequestMethod()) {
      case "GET" -> new Answer(200, Map.of(), "[" + String.join(",", store.items(list)) + "]");
      case "POST" -> create(exchange, list, new String(request, StandardCharsets.UTF_8));
      default -> NOT_FOUND;
    };
  }

  private Answer create(HttpExchange exchange, String list, String request) throws IOException {
    String key = exchange.getRequestHeaders().getFirst("Idempotency-Key");
    if (key == null || !KEY.matcher(key).matches()) {
      return Answer.error(400, "idempotency_key_required", "send 1 to 255 ASCII characters");
    }
    JsonObject body = Json.parseObject(request).orElseGet(JsonObject::new);
    if (!(body.get("reference") instanceof JsonPrimitive reference)
        || reference.getAsString().isEmpty()) {
      return Answer.error(400, "invalid", "a JSON object with a reference is required");
    }
    String id = UUID.randomUUID().toString();
    String item = Json.GSON.toJson(Map.of("id", id, "reference", reference));
    var created = new Answer(201, Map.of("Location", path + "/" + id), item);
    String fingerprint = Json.digest(exchange.getRequestURI().getRawQuery(), body);
    // The list's name holds the account and the route, which are the key's scope.
    return store.appendOnce("key:" + Json.digest(list, key), fingerprint, list, created);
  }

  private static void send(HttpExchange exchange, Answer answer) throws IOException {
    byte[] body = answer.body().getBytes(StandardCharsets.UTF_8);
    exchange.getResponseHeaders().set("Content-Type", "application/json");
    answer.headers().forEach(exchange.getResponseHeaders()::set);
    exchange.sendResponseHeaders(answer.status(), body.length);
    exchange.getResponseBody().write(body);
  }
}
