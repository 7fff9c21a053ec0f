# The write is a signal to a workflow. Its requestId is the key, and the history shows its effects.
key: {json: /requestId}
reuse: replay
retention: forever # for as long as the workflow runs
timeout: 100s # its background work is slow on a busy machine
answers:
  retryable: {status: 429} # the workflow is busy

server:
  run: >-
    .temporal/bin/temporal server start-dev --headless --ip 127.0.0.1
    --port {{port.grpc}} --http-port {{port}} --db-filename {{dir}}/temporal.db
  env: {TEMPORAL_VERSION_CHECK_DISABLED: "1"}
  ready: GET /api/v1/namespaces/default
  instances: 1

# A fresh workflow keeps each history short. No worker serves its queue, so it never ends.
before_each:
  request: POST /api/v1/namespaces/default/workflows/{{trial.uuid}}
  json: {workflowType: {name: idle}, taskQueue: {name: unserved}, requestId: "{{trial.uuid}}"}

write:
  request: POST /api/v1/namespaces/default/workflows/{{trial.uuid}}/signal/note
  json: {input: ["{{marker}}"]}
effects:
  request: GET /api/v1/namespaces/default/workflows/{{trial.uuid}}/history
  next: {cursor: /nextPageToken, query: nextPageToken}
