# Notes over HTTP, on PORT.
require 'json'
require 'webrick'
require_relative 'store'

def answer(request, store)
  return [200, store.notes] if request.request_method == 'GET'

  key = request['Idempotency-Key']
  text = JSON.parse(request.body)['text']
  return [400, { error: 'a key is required' }] unless key&.match?(/\A[ -~]{1,255}\z/)

  note = store.add_once(key, text)
  return [422, { error: 'the key was used for another note' }] if note['text'] != text

  [201, note]
rescue Redis::BaseError
  [503, { error: 'retry with the same key' }]
end

store = Store.new(ENV.fetch('REDIS_URL'))
server = WEBrick::HTTPServer.new(BindAddress: '127.0.0.1', Port: ENV.fetch('PORT'), AccessLog: [])
server.mount_proc('/notes') do |request, response|
  response.status, body = answer(request, store)
  response.content_type = 'application/json'
  response.body = JSON.generate(body)
end
server.start
