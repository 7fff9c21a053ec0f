#!/usr/bin/python3
"""What is installed or packaged works with no checkout, and the CI recipes are sound."""

import os
import re
import shlex
import shutil
import unittest
from pathlib import Path

import yaml
from support import IDEMRIG, KEYLESS, ROOT, TOOLS, ProjectTest, outcomes

ACTIONLINT = TOOLS / "conda/bin/actionlint"
INSTALL_PAGE = (ROOT / "docs/install.md").read_text()

DOCKER_CAPABILITIES = """audit_write chown dac_override fowner fsetid kill mknod net_bind_service
    net_raw setfcap setgid setpcap setuid sys_chroot""".split()

ON_POSTGRES = """\
lease: 30s
services: {db: {use: postgres}}
server:
  run: exec /usr/bin/python3 server.py
  env: {PORT: "{{port}}", STORE_URL: "{{db.url}}"}
write: {request: POST /notes, json: {text: "{{marker}}"}}
effects: {request: GET /notes}
"""


def broken_links(manual: Path) -> list[str]:
    """Those of any page under the folder that lead nowhere, or out of it."""
    links = [(page, link) for page in manual.rglob("*.md")
             for link in re.findall(r"\]\(([^)#:\s]+)[)#]",
                                    re.sub(r"(?ms)^```.*?^```", "", page.read_text()))]
    assert len(links) > 100
    return [f"{page.name}: {link}" for page, link in links
            if not (path := (page.parent / link).resolve()).exists()
            or not path.is_relative_to(manual.resolve())]


class Installing(ProjectTest):
    def assert_checks_examples(self, prefix: Path) -> None:
        """Follows the install page, with a few scenarios, and then has an example fail."""
        manual = prefix / "share/doc/idemrig"
        self.assertEqual(broken_links(manual), [])
        [steps] = re.findall(r"(?ms)^```sh\n(cp -r /usr/local/.*?idemrig check)\n```", INSTALL_PAGE)
        self.environment["PATH"] = f"{prefix}/bin:/usr/bin:/bin"
        self.assertIn("3 passed", self.run_program(
            "sh", "-ec",
            steps.replace("/usr/local", shlex.quote(str(prefix))) + " --only replay,kill-takeover"))
        shutil.rmtree(self.folder / "python-sqlite")

        self.run_program("idemrig", "check",
                         manual / "examples/curl-retry/key-per-attempt.idemrig.yaml",
                         "--only", "client-lost-answer", "--html", "page.html", status=1)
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
        place = [f"DESTDIR={self.folder}/a stage", "PREFIX=/opt/x"]
        self.run_program(*make, "install", *place)
        self.run_program(*make, "deb")
        [built] = self.folder.glob("clone/build/idemrig_*.deb")
        package = built.rename(self.folder / built.name)
        shutil.rmtree(self.folder / "clone")

        self.assert_checks_examples(self.folder / "a stage/opt/x")
        self.assertIn("write\\-baseline", self.read("a stage/opt/x/share/man/man1/idemrig.1"))
        self.run_program("make", "-C", ROOT, "uninstall", *place)
        self.assertEqual(self.run_program("find", "a stage", "!", "-type", "d"), "")

        self.run_program("dpkg-deb", "--extract", package, "unpacked")
        self.assert_checks_examples(self.folder / "unpacked/usr")
        self.assertIn("libjansson4", self.run_program("dpkg-deb", "--field", package, "Depends"))
        self.run_program("lintian", "--fail-on", "error", package)

    def test_the_manual_is_installed_without_products_and_its_reference_builds(self) -> None:
        manual = self.folder / "share/doc/idemrig"
        (manual / "examples").mkdir(parents=True)
        (manual / "examples/of-an-earlier-version").touch()
        self.run_program(ROOT / "scripts/install-manual.sh", self.folder)
        self.assertEqual(broken_links(manual), [])
        for name in ["of-an-earlier-version", "node_modules", "build", "__pycache__"]:
            self.assertEqual(list(manual.rglob(name)), [])
        reference = manual / "fixtures/subjects/leased"
        self.run_program("make", "-C", reference, "server", "CFLAGS=-O0")
        self.idemrig("check", str(reference / "idemrig.yaml"), "--only", "replay")

    def test_warnings_are_errors_only_with_the_compiler_that_the_code_is_clean_for(self) -> None:
        self.environment.pop("WERROR", None)
        for version, options, is_strict in [(12, "", True), (12, "WERROR=", False),
                                            (14, "", False)]:
            commands = self.run_program(
                "make", "-C", ROOT, "--dry-run", "--always-make", f"CC=echo {version} #",
                *options.split(), "build/runner/main.o", "fixtures/subjects/ledger")
            flags = {"-Werror" in line for line in commands.splitlines() if " -Wall " in line}
            self.assertEqual(flags, {is_strict}, commands)


class Recipes(ProjectTest):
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


@unittest.skipUnless(os.geteuid() == 0, "a container starts as root")
class DockerCapabilities(ProjectTest):
    """On PostgreSQL, which changes its user. The server applies a write twice after a kill."""

    CHECK = " --only kill-anywhere --json result.json"

    def setUp(self) -> None:
        super().setUp()
        self.write("idemrig.yaml", ON_POSTGRES)
        shutil.copy(ROOT / "tests/cli/postgres_server.py", self.folder / "server.py")
        shutil.copy(IDEMRIG, self.folder / "idemrig")  # where another user may run it
        self.environment["PATH"] = f"{self.folder}:/usr/sbin:/usr/bin:/sbin:/bin"

    def run_contained(self, script: str, added: list[str], status: int) -> str:
        kept = "".join(f",+{name.lower()}" for name in DOCKER_CAPABILITIES + added)
        return self.run_program("setpriv", f"--bounding-set=-all{kept}", "--inh-caps=-all",
                                "sh", "-ec", script + self.CHECK, status=status)

    def assert_found_the_fault(self) -> None:
        name, verdict, rules = outcomes(self.load("result.json"))[-1]
        self.assertEqual((name, verdict), ("kill-anywhere", "fail"))
        self.assertIn("at-most-once", rules)

    def test_root_needs_the_capability_that_the_install_page_adds(self) -> None:
        self.assertIn("--cap-add SYS_PTRACE", self.run_contained("idemrig check", [], status=3))
        added = re.findall(r"(?m)^docker run .*--cap-add (\w+)", INSTALL_PAGE)
        self.run_contained("idemrig check", added, status=1)
        self.assert_found_the_fault()

    def test_the_gitlab_job_needs_none_and_writes_the_report_that_it_names(self) -> None:
        self.write("idemrig.baseline.yaml", "known: []")
        job = yaml.safe_load((ROOT / "packaging/gitlab-ci.yml").read_text())["idemrig"]
        # The job makes a user of its own, which a test must not do.
        self.run_contained("\n".join(job["script"]).replace("checker", "nobody"), [], status=1)
        self.assert_found_the_fault()
        self.assertIn("<failure", self.read(job["artifacts"]["reports"]["junit"]))


if __name__ == "__main__":
    unittest.main()
