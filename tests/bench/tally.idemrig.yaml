# A shell script that is itself the subject. $TRAITS may name one of its faults.
retention: forever
crowd: 20
prepare: touch {{dir}}/lines {{dir}}/keys
write: {run: "../subjects/tally.sh {{dir}} {{key}} {{marker}}"}
effects: {file: "{{dir}}/lines"}
