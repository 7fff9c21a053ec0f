# Generated mutants that no scenario can detect. The reasons are model-labelled.

# Key handling.
store.go:top-level:constant:130f68: &slack
  A lease or a retention may last a tenth longer than the target says, and this is less.
store.go:top-level:constant:7a85ab: *slack
store.go:claim:boundary:fa7bc4: The key is free one millisecond later.
store.go:createOnce:dropped-operand:7f4ee7: &release
  It also tries to release a claim that it no longer holds, and the token stops that.
store.go:createOnce:dropped-operand:402f70: *release
store.go:createOnce:logic:a726b8: *release
store.go:claim:dropped-branch:fcdc3d: &fence
  The duplicate goes on without a claim, and the token turns it away with the same answer.
store.go:claim:returned-value:d0d555: *fence
store.go:createOnce:negation:2ad7d0: &lapse
  The claim is left to its lease. The target cannot say `failures` is `release`, since a claim whose
  own sync fails is left so too.
store.go:createOnce:dropped-branch:24fd18: *lapse
store.go:createOnce:comparison:a4d8dd: *lapse
store.go:createOnce:negation:074069: *lapse
store.go:top-level:arithmetic:1a1959: &unseen
  The claim ends before a duplicate can meet it. That looks like a server with no claim, whose
  duplicates race while the token lets only one commit.
store.go:top-level:wrong-unit:6c9cc4: *unseen
store.go:claim:wrong-unit:db9149: *unseen
store.go:randomID:dropped-branch:25c45f: Reading random bytes is never made to fail.
api.go:top-level:constant:f265d5: &form A key of any form is hashed whole, so it is safe to accept it.
api.go:create:dropped-operand:2ec18c: *form
api.go:create:dropped-operand:8b1d8e: *form
api.go:create:dropped-branch:819b6a: *form
api.go:create:logic:6fe282: *form
api.go:create:logic:954bb9: *form
api.go:create:dropped-operand:353107: Of two keys the first is used, by a retry too.

# The rest of the application, which gives a retry the same answer either way.
api.go:ServeHTTP:logic:fa2879: &login
  A caller with bad credentials gets an account of its own, and so nobody else's answers.
api.go:ServeHTTP:dropped-operand:e80a8d: *login
api.go:ServeHTTP:dropped-operand:c630b1: *login
api.go:ServeHTTP:dropped-branch:1c141f: *login
api.go:ServeHTTP:removed-call:73ec2d:
  A request with no credential gets an empty 200, which looks like a write that needs none.
api.go:ServeHTTP:removed-call:695794: No scenario uses another method.
api.go:create:dropped-operand:e08348: Every form that is sent is well made.
api.go:send:removed-call:2136d1: The first answer has the same Content-Type.
store.go:openStore:returned-value:c6c645: No call is made to fail as the server starts.
store.go:list:returned-value:1dd0d5: No call is made to fail in a listing.
