#!/bin/bash
# The step of action.yml that runs the check and fills in the job's summary.
set -uo pipefail
reports=idemrig-reports

read -ra options <<<"$IDEMRIG_ARGUMENTS"
[[ -z $IDEMRIG_BASELINE ]] || options+=(--baseline "$IDEMRIG_BASELINE")

# The output quotes the server, which must not be able to give the runner commands.
token=$(cat /proc/sys/kernel/random/uuid)
echo "::stop-commands::$token"
"$GITHUB_ACTION_PATH/build/idemrig" check "$IDEMRIG_TARGET" "${options[@]}" \
    --logs $reports/logs --json $reports/result.json --junit $reports/junit.xml \
    --markdown $reports/summary.md --html $reports/report.html \
    --sarif $reports/findings.sarif 2>&1
status=$?
echo "::$token::"

[[ ! -f $reports/summary.md ]] || cat $reports/summary.md >>"$GITHUB_STEP_SUMMARY"
exit $status
