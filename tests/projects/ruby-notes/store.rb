require 'json'
require 'redis'
require 'securerandom'

# Notes in Redis. One script claims a key, adds its note and records the answer.
class Store
  RETENTION_SECONDS = 24 * 60 * 60

  ADD_ONCE = <<~LUA
    local earlier = redis.call('GET', KEYS[1])
    if earlier then return earlier end
    redis.call('RPUSH', KEYS[2], ARGV[1])
    redis.call('SET', KEYS[1], ARGV[1], 'EX', ARGV[2])
    return ARGV[1]
  LUA

  def initialize(url)
    @redis = Redis.new(url: url)
  end

  def notes
    @redis.lrange('notes', 0, -1).map { |note| JSON.parse(note) }
  end

  # Returns the note that the key names: the new one, or the one that got there first.
  def add_once(key, text)
    note = JSON.generate(id: SecureRandom.uuid, text: text)
    JSON.parse(@redis.eval(ADD_ONCE, ["key:#{key}", 'notes'], [note, RETENTION_SECONDS]))
  end
end
