"""Results that a test makes up, and hands to the gate through `idemrig merge`."""

import json
from typing import Any

from support import ProjectTest

Json = dict[str, Any]


def finding(place: str, rule: str = "at-most-once", **more: object) -> Json:
    return {"rule": rule, "message": "it answered 201 hunter2", "place": place, "trials": 1,
            "timeline": [{"actor": "A", "text": f"timeline of {place}"}], **more}


def scenario(name: str, verdict: str, **more: object) -> Json:
    return {"id": name, "title": f"The title of {name}", "verdict": verdict, "reason": "",
            "findings": [], **more}


def failed(name: str, *findings: Json, **more: object) -> Json:
    return scenario(name, "fail", findings=findings, fix="mend it", **more)


def undecided(name: str, code: str) -> Json:
    return scenario(name, "blocked" if code == "blocked" else "inconclusive", code=code,
                    reason=f"the reason of {name}")


class ResultTest(ProjectTest):
    def merge(self, *shards: list[Json], options: str = "", status: int = 0) -> str:
        """Each shard also has a `control` that passed, unless it has its own."""
        for index, scenarios in enumerate(shards, 1):
            by_id = {each["id"]: each for each in [scenario("control", "pass"), *scenarios]}
            self.write(f"{index}.json", json.dumps({
                "format": 1, "target": "idemrig.yaml", "profile": "ietf", "seed": 0,
                "scenarios": list(by_id.values()),
                "shard": {"index": index, "count": len(shards), "whole": list(by_id),
                          "chosen": list(by_id)}}))
        names = [f"{index + 1}.json" for index in range(len(shards))]
        return self.idemrig("merge", *names, *options.split(), status=status)

    def gate(self, status: int, *scenarios: Json, options: str = "") -> str:
        return self.merge(list(scenarios), options=f"--baseline base.yaml {options}", status=status)

    def rewrite(self, status: int, *scenarios: Json) -> str:
        return self.merge(list(scenarios), options="--write-baseline base.yaml", status=status)
