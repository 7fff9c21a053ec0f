import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.Executors;

/** Serves checkouts and orders on PORT, from the Redis at REDIS_PORT and any REPLICA_PORT. */
public final class Main {
  private static final String LOOPBACK = "127.0.0.1";
  private static final int BACKLOG = 128;

  private Main() {}

  public static void main(String[] arguments) throws IOException {
    String primary = System.getenv("REDIS_PORT");
    String replica = System.getenv().getOrDefault("REPLICA_PORT", primary);
    boolean renews = System.getenv("HEARTBEAT") != null;
    var store = new Store(redisAt(primary), redisAt(replica), renews);
    var address = new InetSocketAddress(LOOPBACK, Integer.parseInt(System.getenv("PORT")));
    var server = HttpServer.create(address, BACKLOG);
    for (String path : List.of("/checkout_sessions", "/orders")) {
      server.createContext(path, new Resource(path, store));
    }
    server.setExecutor(Executors.newCachedThreadPool());
    server.start();
  }

  private static Redis redisAt(String port) {
    String timeoutMs = System.getenv().getOrDefault("REDIS_TIMEOUT_MS", "10000");
    return new Redis(LOOPBACK, Integer.parseInt(port), Integer.parseInt(timeoutMs));
  }
}
