name: notes
source: this folder's server
key: {json: /params/arguments/op_key}
longest_key: 255
lease: 1s  # no claim outlives its call, so any lease is kept
retention: forever
refusals: release
failures: release
compares: parsed
answers:
  reused: {equals: {/result/structuredContent/error: key_reused}}
  retryable: {equals: {/result/structuredContent/error: retry_with_same_key}}
