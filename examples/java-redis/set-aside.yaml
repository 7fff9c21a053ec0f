# Generated mutants that no scenario can detect on idemrig.yaml. The reasons are model-labelled.

# Key handling.
src/Store.java:top-level:constant:422755:
  A retention may last a tenth longer than the target says, and this is less.
src/Store.java:top-level:constant:b7835d: &lease
  This target declares no lease, so one of any length is kept.
src/Store.java:appendOnce:wrong-unit:e908bc: *lease
src/Store.java:appendOnce:wrong-unit:301297: *lease
src/Store.java:top-level:wrong-unit:a21769: *lease
src/Store.java:top-level:wrong-unit:4f00e4: *lease
src/Store.java:appendOnce:wrong-unit:e4d708: *lease
src/Store.java:top-level:lua-dropped-branch:92126d: &lapse
  The claim is left to its lease, which is allowed once the connection to its store has broken.
src/Store.java:top-level:lua-removed-call:478090: *lapse
src/Store.java:appendOnce:removed-call:cb41b4: *lapse
src/Store.java:appendOnce:constant:e8de67: *lapse
src/Store.java:appendOnce:negation:e4102f: &renews The server is as correct with its heartbeat on.
src/Store.java:appendOnce:forced-branch:e27a3d: *renews
src/Resource.java:create:dropped-operand:df3730:
  A key of any form is hashed whole, so it is safe to accept it.
src/Resource.java:send:removed-call:9cb8f4:
  The profile's replay marker is optional, and the first answer has no Location either.

# The heartbeat.
src/Store.java:top-level:lua-dropped-branch:4db0b0: &heartbeat Only heartbeat.idemrig.yaml uses this.
src/Store.java:top-level:lua-forced-branch:d36169: *heartbeat
src/Store.java:top-level:lua-removed-call:6c19dd: *heartbeat
src/Store.java:top-level:wrong-unit:476d2b: *heartbeat
src/Store.java:top-level:constant:767849: *heartbeat
src/Store.java:appendOnce:dropped-branch:102503: *heartbeat
src/Store.java:appendOnce:dropped-branch:47dc08: *heartbeat
src/Store.java:appendOnce:removed-call:2f69c0: *heartbeat
src/Store.java:appendOnce:constant:dc3f88: *heartbeat
src/Store.java:startHeartbeat:arithmetic:6c8ff9: *heartbeat
src/Store.java:startHeartbeat:constant:74f9f8: *heartbeat
src/Store.java:startHeartbeat:removed-call:617052: *heartbeat
src/Store.java:startHeartbeat:constant:8f9c26: *heartbeat
src/Store.java:startHeartbeat:wrong-unit:065f76: *heartbeat
src/Store.java:startHeartbeat:wrong-unit:49d1be: *heartbeat

# The rest of the application, which gives a retry the same answer either way.
src/Resource.java:top-level:constant:e3581b: &size No scenario sends a body that is too large.
src/Resource.java:handle:arithmetic:90b5e3: *size
src/Resource.java:handle:constant:3adc39: *size
src/Resource.java:route:boundary:7f9801: *size
src/Resource.java:route:dropped-branch:16ebc4: *size
src/Resource.java:route:constant:a10cf0: *size
src/Resource.java:top-level:constant:29508f: &route No scenario asks for an unknown route.
src/Resource.java:route:dropped-branch:62cf7e: *route
src/Resource.java:handle:constant:0cc627: &status The next status is of the same class, and means the same.
src/Resource.java:route:constant:7d5497: *status
src/Resource.java:route:constant:11f602: *status
src/Resource.java:create:constant:d34ee8: *status
src/Resource.java:create:constant:4593cd: *status
src/Resource.java:create:constant:417921: *status
src/Resource.java:route:dropped-operand:1fb4c7: &login
  A caller with bad credentials gets an account of its own, and so nobody else's answers.
src/Resource.java:route:dropped-branch:07d2b5: *login
src/Resource.java:route:logic:b5e87a: &unrefused
  A request with no credential gets no answer in place of a refusal, and so no stored one.
src/Resource.java:route:dropped-operand:b62db8: *unrefused
src/Resource.java:send:removed-call:9d703f: The first answer has no Content-Type either.
