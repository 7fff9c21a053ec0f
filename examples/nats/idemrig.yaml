# The write publishes a message. Its Nats-Msg-Id is the key, and the stream shows the effects.
reuse: replay # only the id is compared
retention: 10m # the stream's duplicate window
expires: true
ignore: [/duplicate]
crowd: 100 # each of them is a run of the client
answers:
  retryable: {exit: 75}

server:
  run: /usr/sbin/nats-server --addr 127.0.0.1 --port {{port}} --jetstream --store_dir {{dir}}
  instances: 1
setup: build/orders 127.0.0.1:{{port}} create

write:
  run: build/orders 127.0.0.1:{{port}} publish {{key}} {{marker}}
  capture: {seq: /seq}
delete: build/orders 127.0.0.1:{{port}} delete {{seq}}
effects: build/orders 127.0.0.1:{{port}} list

mutate: {build: make}
