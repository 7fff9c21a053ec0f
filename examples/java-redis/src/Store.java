import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/**
 * Lists in Redis, appended to at most once for each key. Redis's TTLs do all the timekeeping. Only
 * listings are read from the replica, which may lag and so must never be asked about a key.
 */
record Store(Redis redis, Redis replica, boolean renews) {
  private static final long LEASE_MS = Duration.ofSeconds(45).toMillis();
  private static final long RETENTION_MS = Duration.ofHours(24).toMillis();

  /** KEYS: the key, the list. ARGV: our claim, the item, the record, its retention. */
  private static final String COMMIT =
      """
      if redis.call('GET', KEYS[1]) ~= ARGV[1] then return nil end
      redis.call('RPUSH', KEYS[2], ARGV[2])
      return redis.call('SET', KEYS[1], ARGV[3], 'PX', ARGV[4])
      """;

  /** KEYS: the key. ARGV: our claim. */
  private static final String RELEASE =
      "if redis.call('GET', KEYS[1]) == ARGV[1] then redis.call('DEL', KEYS[1]) end";

  /** KEYS: the key. ARGV: our claim, its new lease. */
  private static final String RENEW =
      "if ARGV[1] == redis.call('GET', KEYS[1]) then redis.call('PEXPIRE', KEYS[1], ARGV[2]) end";

  private static final ScheduledExecutorService HEARTBEATS = Executors.newScheduledThreadPool(1);

  private static final Answer IN_FLIGHT =
      Answer.error(409, "idempotency_in_flight", "a request with this key is in flight")
          .with("Retry-After", "1");
  private static final Answer CONFLICT =
      Answer.error(422, "idempotency_conflict", "this key was used for another request");

  /** What a key holds: a claim with its token, or a finished write with its answer. */
  private record Entry(String fingerprint, String token, Answer answer) {}

  List<String> items(String list) throws IOException {
    return replica.call("LRANGE", list, 0, -1);
  }

  /** Appends the body of {@code created} to the list, or says why the key does not allow it. */
  Answer appendOnce(String key, String fingerprint, String list, Answer created)
      throws IOException {
    String claim = Json.GSON.toJson(new Entry(fingerprint, UUID.randomUUID().toString(), null));
    Future<?> heartbeat = renews ? startHeartbeat(key, claim) : null;
    try {
      List<String> earlier = redis.call("SET", key, claim, "NX", "GET", "PX", LEASE_MS);
      if (!earlier.isEmpty()) {
        return answerDuplicate(Json.GSON.fromJson(earlier.get(0), Entry.class), fingerprint);
      }
      // Slow work belongs here: the claim keeps duplicates out until its lease ends.
      String done = Json.GSON.toJson(new Entry(fingerprint, null, created));
      List<String> committed =
          redis.call("EVAL", COMMIT, 2, key, list, claim, created.body(), done, RETENTION_MS);
      return committed.isEmpty() ? IN_FLIGHT : created;
    } catch (IOException failure) {
      // The lost command may have run. Releasing is safe either way: it drops only our own claim.
      redis.call("EVAL", RELEASE, 1, key, claim);
      throw failure;
    } finally {
      if (heartbeat != null) {
        heartbeat.cancel(false);
      }
    }
  }

  /** Renews the lease until it is cancelled, for as long as the key holds this claim. */
  private Future<?> startHeartbeat(String key, String claim) {
    Runnable renew =
        () -> {
          try {
            redis.call("EVAL", RENEW, 1, key, claim, LEASE_MS);
          } catch (IOException failure) {
            System.err.println("missed a renewal: " + failure);
          }
        };
    long pause = LEASE_MS / 3;
    return HEARTBEATS.scheduleWithFixedDelay(renew, pause, pause, TimeUnit.MILLISECONDS);
  }

  private static Answer answerDuplicate(Entry earlier, String fingerprint) {
    if (!earlier.fingerprint().equals(fingerprint)) {
      return CONFLICT;
    }
    if (earlier.answer() == null) {
      return IN_FLIGHT;
    }
    return earlier.answer().with("Idempotent-Replayed", "true");
  }
}
