# Generated mutants that no scenario can detect on idemrig.yaml. The reasons are model-labelled.

# Key handling.
keys.py:top-level:constant:a21942: &slack
  A lease or a retention may last a tenth longer than the target says, and this is less.
keys.py:top-level:constant:589a90: *slack
keys.py:top-level:constant:ae52f1: *slack
keys.py:top-level:constant:b84e19: *slack
keys.py:_claim:sql-boundary:03b5fd: &second
  It ends one second sooner, which is allowed to a server that keeps whole seconds.
keys.py:_claim:boundary:0d3fb0: *second
keys.py:_record:sql-dropped-term:ce348f: The attempt's number is unique among all keys.
keys.py:claim_then_write:sql-dropped-term:2a0e6c:
  SQLite reports a failure after its commit has landed only if an unlock fails, and none is made to.
database.py:transaction:sql-dropped-lock:5f0cd5:
  Each transaction starts with a write, which takes the same lock.
keys.py:one_transaction:dropped-transaction:6b2b2d: &other
  Only one-transaction.idemrig.yaml runs this.
keys.py:one_transaction:negation:d60caf: *other
keys.py:one_transaction:dropped-branch:b4760a: *other
keys.py:one_transaction:forced-branch:405fa8: *other
app.py:_create:dropped-branch:5d48f9: A key of any form is hashed whole, so it is safe to accept it.
database.py:top-level:constant:c55703: Nothing is promised of how long a lock is waited for.

# The rest of the application, which gives a retry the same answer either way.
database.py:top-level:sql-reused-number:435a1d: A deleted note's number may be used again.
app.py:__call__:dropped-branch:050fc3: &location The first answer has no Location either.
app.py:__call__:removed-call:c1dba9: *location
app.py:_route:constant:02902f: Only the status of /health is read.
app.py:_route:dropped-branch:d5237f: No scenario asks for an unknown route.
app.py:write:comparison:6bf38e: What `pinned` means is the application's own business.
app.py:top-level:constant:b86ff7: &size No scenario sends a body that is missing, empty or too large.
app.py:_json_object:dropped-operand:1f0c77: *size
app.py:_json_object:constant:ce473d: *size
app.py:_json_object:dropped-branch:ce7563: *size
app.py:_json_object:boundary:9d06f3: *size
app.py:_json_object:boundary:a4fe5e: *size
app.py:_json_object:constant:3b3327: *size
app.py:_json_object:dropped-exception:83350d: &json Every body that is sent is a JSON object.
app.py:_json_object:dropped-exception:bef6fc: *json
app.py:_json_object:removed-statement:695610: *json
app.py:_json_object:dropped-branch:f8ab46: *json
app.py:_owner:logic:7478a3: &login
  A caller with bad credentials gets an account of its own, and so nobody else's answers.
app.py:_owner:dropped-operand:2e9990: *login
app.py:_owner:dropped-operand:898b6a: *login
app.py:_owner:dropped-branch:0e4267: *login
