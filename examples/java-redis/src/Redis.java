import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.redis.ArrayRedisMessage;
import io.netty.handler.codec.redis.FullBulkStringRedisMessage;
import io.netty.handler.codec.redis.IntegerRedisMessage;
import io.netty.handler.codec.redis.RedisArrayAggregator;
import io.netty.handler.codec.redis.RedisBulkStringAggregator;
import io.netty.handler.codec.redis.RedisDecoder;
import io.netty.handler.codec.redis.RedisEncoder;
import io.netty.handler.codec.redis.RedisMessage;
import io.netty.handler.codec.redis.SimpleStringRedisMessage;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;

/**
 * A blocking client over Netty's Redis codec. Each command has a connection of its own and is sent
 * once, so after an IOException it may or may not have run.
 */
record Redis(String host, int port, int replyTimeoutMs) {
  private static final int READ_BYTES = 16_384;

  /** Runs a command. Nil gives no strings, an array its members, and any other reply one. */
  List<String> call(Object... command) throws IOException {
    try (var socket = new Socket(host, port)) {
      socket.setSoTimeout(replyTimeoutMs);
      socket.getOutputStream().write(encode(command));
      return strings(readReply(socket.getInputStream()));
    }
  }

  private static byte[] encode(Object... command) throws IOException {
    var words = new ArrayList<RedisMessage>();
    for (Object word : command) {
      byte[] utf8 = word.toString().getBytes(StandardCharsets.UTF_8);
      words.add(new FullBulkStringRedisMessage(Unpooled.wrappedBuffer(utf8)));
    }
    var encoder = new EmbeddedChannel(new RedisEncoder());
    encoder.writeOutbound(new ArrayRedisMessage(words));
    var bytes = new ByteArrayOutputStream();
    for (ByteBuf part = encoder.readOutbound(); part != null; part = encoder.readOutbound()) {
      part.readBytes(bytes, part.readableBytes());
    }
    return bytes.toByteArray();
  }

  private static RedisMessage readReply(InputStream input) throws IOException {
    var decoder =
        new EmbeddedChannel(
            new RedisDecoder(), new RedisBulkStringAggregator(), new RedisArrayAggregator());
    var buffer = new byte[READ_BYTES];
    for (int length = input.read(buffer); length >= 0; length = input.read(buffer)) {
      if (decoder.writeInbound(Unpooled.copiedBuffer(buffer, 0, length))) {
        return decoder.readInbound();
      }
    }
    throw new EOFException("Redis closed the connection");
  }

  private static List<String> strings(RedisMessage reply) throws IOException {
    if (reply instanceof SimpleStringRedisMessage simple) {
      return List.of(simple.content());
    }
    if (reply instanceof IntegerRedisMessage integer) {
      return List.of(Long.toString(integer.value()));
    }
    if (reply instanceof FullBulkStringRedisMessage bulk) {
      return bulk.isNull() ? List.of() : List.of(bulk.content().toString(StandardCharsets.UTF_8));
    }
    if (reply instanceof ArrayRedisMessage array) {
      var members = new ArrayList<String>();
      for (RedisMessage member : array.children()) {
        members.addAll(strings(member));
      }
      return members;
    }
    throw new IOException("Redis answered " + reply);
  }
}
