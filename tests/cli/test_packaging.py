#!/usr/bin/python3
"""What is installed or packaged works with no checkout, and the CI recipes are sound."""

import shutil
import unittest
from pathlib import Path

import yaml
from support import IDEMRIG, KEYLESS, ROOT, TOOLS, ProjectTest, outcomes

ACTIONLINT = TOOLS / "conda/bin/actionlint"


class Packaging(ProjectTest):
    def assert_finds_known_fault(self, idemrig: Path) -> None:
        self.environment["SERVER"] = "express-idempotency.js"
        self.run_program(idemrig, "check", ROOT / "examples/node-libraries/idemrig.yaml",
                         "--only", "tenant-scope", "--json", "result.json", "--html", "page.html",
                         status=1)
        name, verdict, rules = outcomes(self.load("result.json"))[-1]
        self.assertEqual((name, verdict), ("tenant-scope", "fail"))
        self.assertIn("isolated", rules)
        self.assertIn("prefers-color-scheme", self.read("page.html"))

    def clone_working_tree(self) -> None:
        git = ["git", "--git-dir=origin", f"--work-tree={ROOT}", "-c", "user.name=test",
               "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
        self.run_program("git", "init", "--quiet", "--bare", "origin")
        self.run_program(*git, "add", "--all")
        self.run_program(*git, "commit", "--quiet", "--message", "The tree under test")
        self.run_program("git", "clone", "--quiet", (self.folder / "origin").as_uri(), "clone")

    def test_an_install_and_a_package_outlive_their_clone(self) -> None:
        self.clone_working_tree()
        make = ["make", "-C", "clone", "-j2", "CFLAGS=-O0"]
        self.run_program(*make, "install", f"DESTDIR={self.folder}/a stage", "PREFIX=/opt/x")
        self.run_program(*make, "deb")
        [built] = self.folder.glob("clone/build/idemrig_*.deb")
        package = built.rename(self.folder / built.name)
        shutil.rmtree(self.folder / "clone")

        self.assert_finds_known_fault(self.folder / "a stage/opt/x/bin/idemrig")
        self.assertIn("write\\-baseline", self.read("a stage/opt/x/share/man/man1/idemrig.1"))
        self.run_program("dpkg-deb", "--extract", package, "unpacked")
        self.assert_finds_known_fault(self.folder / "unpacked/usr/bin/idemrig")
        self.assertIn("libjansson4", self.run_program("dpkg-deb", "--field", package, "Depends"))
        self.run_program("lintian", "--fail-on", "error", package)

    @unittest.skipUnless(ACTIONLINT.exists(), "actionlint comes from conda-forge, by micromamba")
    def test_actionlint_accepts_the_workflow(self) -> None:
        self.run_program("git", "init", "--quiet")
        (self.folder / ".github/workflows").mkdir(parents=True)
        (self.folder / ".idemrig").mkdir()
        shutil.copy(ROOT / "action.yml", self.folder / ".idemrig")
        workflow = (ROOT / "packaging/github-workflow.yml").read_text()
        self.write(".github/workflows/idemrig.yml", workflow)
        self.run_program(ACTIONLINT)
        self.write(".github/workflows/idemrig.yml", workflow.replace("baseline:", "basline:"))
        self.assertIn("basline", self.run_program(ACTIONLINT, status=1))

    def test_the_action_fails_the_job_and_keeps_the_reports(self) -> None:
        self.write("idemrig.yaml", KEYLESS)
        self.environment.update(GITHUB_ACTION_PATH=str(ROOT), GITHUB_STEP_SUMMARY="summary",
                                IDEMRIG_TARGET="idemrig.yaml", IDEMRIG_BASELINE="",
                                IDEMRIG_ARGUMENTS="--only replay")
        step = yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"][1]
        self.run_program("bash", "-ec", step["run"], status=1)
        self.assertIn("1 passed, 1 failed", self.read("summary"))
        self.assertIn("<failure", self.read("idemrig-reports/junit.xml"))

    def test_the_gitlab_job_writes_the_report_that_it_names(self) -> None:
        self.write("idemrig.yaml", KEYLESS)
        self.write("idemrig.baseline.yaml", "known: []")
        self.environment["PATH"] = f"{Path(IDEMRIG).parent}:{self.environment['PATH']}"
        job = yaml.safe_load((ROOT / "packaging/gitlab-ci.yml").read_text())["idemrig"]
        self.run_program("sh", "-c", job["script"][0] + " --only replay", status=1)
        self.assertIn("<failure", self.read(job["artifacts"]["reports"]["junit"]))


if __name__ == "__main__":
    unittest.main()
