import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.Executors;

/** Serves checkout sessions and orders on PORT, from the Redis at REDIS_PORT. */
public final class Main {
  private static final String LOOPBACK = "127.0.0.1";
  private static final int BACKLOG = 128;

  private Main() {}

  public static void main(String[] arguments) throws IOException {
    var store = new Store(new Redis(LOOPBACK, Integer.parseInt(System.getenv("REDIS_PORT"))));
    var address = new InetSocketAddress(LOOPBACK, Integer.parseInt(System.getenv("PORT")));
    var server = HttpServer.create(address, BACKLOG);
    for (String path : List.of("/checkout_sessions", "/orders")) {
      server.createContext(path, new Resource(path, store));
    }
    server.setExecutor(Executors.newCachedThreadPool());
    server.start();
  }
}
