# Generated mutants that no scenario can detect. The reasons are model-labelled.
notes.js:addNote:dropped-option:2afccc: A draft's name is random, so it is never taken.
notes.js:addNote:dropped-branch:9218fd: Reading the note then fails, which is as retryable.
notes.js:addNote:constant:ca95a9: One retryable error takes the place of another.
notes.js:addNote:removed-call:f8f3e8: Drafts pile up, but nothing reads them.
tools.js:top-level:constant:9a2a7f: &form A key of any form is hashed whole, so it is safe to accept it.
tools.js:top-level:constant:4ad17f: *form
