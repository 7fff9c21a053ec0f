#!/usr/bin/python3
"""`check --watch`, as somebody at work on a server meets it.

That a change sets off no run is shown by the next one that does: its heading names all the changes.
"""

import os
import shutil
import signal
import unittest
from pathlib import Path

from running import Gate, Running
from support import KEYLESS, TARGET, ProjectTest

WAITING = r"Waiting for a change.*\n"
RECORDS_ANSWER = "    save(record, digest, answer)\n"


class Watch(ProjectTest):
    def watch(self, target: str, *options: str, only: str = "replay") -> Running:
        self.write("idemrig.yaml", target)
        return Running(self, "check", "--watch", "--only", only, "--jobs", "1", *options)

    def save_by_rename(self, name: str, text: str) -> None:
        self.write(name + "~", text)
        (self.folder / (name + "~")).replace(self.folder / name)

    def assert_next_run_is_for(self, watch: Running, name: str, text: str = "\n") -> str:
        self.save_by_rename(name, text)
        self.assertRegex(watch.until(r"Run \d+,.*\n"), rf"^\nRun \d+, after a change to {name}\n$")
        return watch.until(WAITING)

    def test_it_says_what_is_new_and_what_is_fixed_and_runs_failures_first(self) -> None:
        good = self.read("server.py")
        watch = self.watch(TARGET, only="replay,key-absent,key-distinct")
        self.assertRegex(watch.until(WAITING), r"4 passed in .*\n\nRun 1 passed\.")
        bad = good.replace("key.encode()", "key.lower().encode()")
        self.assertRegex(self.assert_next_run_is_for(watch, "server.py", bad),
                         r"\nnew +key-distinct\nRun 2 failed\.")
        self.assertRegex(self.assert_next_run_is_for(watch, "other.py"),
                         r"(?s)control .*\nFAIL +key-distinct .*\npass +replay .*"
                         r"\nstill failing key-distinct\nRun 3 failed\.")
        self.assertRegex(self.assert_next_run_is_for(watch, "server.py", "no Python"),
                         r"\nnot judged +key-distinct\nRun 4 is undecided\.")
        self.assertRegex(self.assert_next_run_is_for(watch, "server.py", good),
                         r"\nfixed +key-distinct\nRun 5 passed\.")

    def test_a_broken_target_is_reported_and_read_again(self) -> None:
        watch = self.watch("server: [")
        self.assertRegex(watch.until(WAITING), r"(?s)^idemrig.yaml:\d+:\d+: .*Run 1 met the error")
        self.assertIn("Run 2 failed", self.assert_next_run_is_for(watch, "idemrig.yaml", KEYLESS))
        self.assertIn("Run 3 passed", self.assert_next_run_is_for(watch, "idemrig.yaml", TARGET))

    def test_a_profile_outside_the_folder_is_watched_even_if_it_is_broken(self) -> None:
        (self.folder / "app").mkdir()
        shutil.copy(self.folder / "server.py", self.folder / "app")
        self.write("app/idemrig.yaml", TARGET + "profile: ../ours.yaml\n")
        self.write("ours.yaml", "extends: [")
        watch = Running(self, "check", "app/idemrig.yaml", "--watch", "--only", "control")
        self.assertIn("ours.yaml:", watch.until(WAITING))
        self.write("unrelated.py", "\n")
        self.save_by_rename("ours.yaml", "name: ours\nextends: ietf\n")
        self.assertRegex(watch.until(WAITING),
                         r"(?s)^\nRun 2, after a change to /\S*/ours.yaml\n.*Run 2 passed")

    def test_only_sources_set_off_a_run_and_new_folders_are_watched(self) -> None:
        for name in [".git", "node_modules", "__pycache__"]:
            (self.folder / name).mkdir()
        watch = self.watch(TARGET, "--json", "result.json", "--logs", "logs", only="control")
        watch.until(WAITING)
        for name in [".git/hook.sh", "node_modules/a.js", "__pycache__/a.py", "dev.log", "app.db",
                     ".#server.py", ".server.py.swp", "notes.md"]:
            self.write(name, "\n")
        (self.folder / "new/deep").mkdir(parents=True)
        self.assert_next_run_is_for(watch, "new/deep/keys.py")
        self.assert_next_run_is_for(watch, "new/deep/keys.py")

    def test_a_burst_of_saves_is_one_run(self) -> None:
        watch = self.watch(TARGET, only="control")
        watch.until(WAITING)
        watch.process.send_signal(signal.SIGSTOP)  # so that no slow moment parts the saves
        os.waitpid(watch.process.pid, os.WUNTRACED)
        for name in ["a.py", "b.py", "a.py", "c.py"]:
            self.write(name, "\n")
        watch.process.send_signal(signal.SIGCONT)
        self.assertRegex(watch.until(WAITING), r"(?s)^\nRun 2, after a change to a.py and 2 more\n"
                                               r".*\nRun 2 passed")

    def test_what_the_server_writes_sets_off_nothing(self) -> None:
        self.write("server.py", self.read("server.py").replace(
            RECORDS_ANSWER, RECORDS_ANSWER + "    Path('last.json').write_text(answer)\n"))
        self.write("made.py", "# by the last build\n")
        watch = self.watch(TARGET + "prepare: mkdir -p out && date | tee out/a.py > made.py\n")
        self.assertNotIn("cut short", watch.until(WAITING))
        self.assertRegex(self.assert_next_run_is_for(watch, "other.py"), r"\nRun 2 passed\.")

    def test_a_save_cuts_a_run_short_and_leaves_no_report(self) -> None:
        gate = Gate(self)
        self.write("gated.yaml", "title: T\nwhy: W\nfix: F\nsteps: [call: calls.wait, send: A]\n")
        watch = self.watch(TARGET + "scenarios: gated.yaml\ntimeout: 2m\n"
                           "calls: {wait: {run: read word < gate}}\n",
                           "--json", "result.json", only="gated")
        gate.let_through()
        self.assertIn("Run 1 passed", watch.until(WAITING))
        self.assertEqual(self.load("result.json")["scenarios"][1]["verdict"], "pass")
        self.save_by_rename("other.py", "\n")
        watch.until(r"pass +control.*\n")
        self.save_by_rename("server.py", self.read("server.py"))
        self.assertEqual(watch.until(r"Run 3,.*\n"), "Run 2 was cut short, and decides nothing.\n"
                                                     "\nRun 3, after a change to server.py\n")
        self.assertFalse((self.folder / "result.json").exists())
        gate.let_through()
        self.assertIn("Run 3 passed", watch.until(WAITING))

    def test_ctrl_c_leaves_nothing_behind(self) -> None:
        Gate(self)
        scratch = self.folder / "scratch"
        scratch.mkdir()
        self.environment["TMPDIR"] = str(scratch)
        self.write("gated.yaml", "title: T\nwhy: W\nfix: F\nsteps: [call: calls.wait, send: A]\n")
        watch = self.watch(TARGET.replace("run: ", "run: echo $$ >> pids; exec ") + "timeout: 2m\n"
                           "scenarios: gated.yaml\ncalls: {wait: {run: read word < gate}}\n",
                           only="gated")
        watch.until(r"pass +control.*\n")
        watch.process.send_signal(signal.SIGINT)
        self.assertEqual(watch.finish(),
                         (-signal.SIGINT, "Run 1 was cut short, and decides nothing.\n"))
        self.assertEqual(list(scratch.iterdir()), [])
        pids = self.read("pids").split()
        self.assertTrue(pids)
        self.assertEqual([pid for pid in pids if Path("/proc", pid).exists()], [])

    def test_the_server_is_built_first_and_a_failed_build_is_shown(self) -> None:
        good = self.read("server.py")
        watch = self.watch(TARGET.replace("server.py", "build/server.py") + """mutate:
  build: mkdir -p build && ! grep -n '^oops' server.py && cp server.py build/
""")
        self.assertRegex(watch.until(WAITING), r"(?s)^Building\n.*Run 1 passed")
        self.assertRegex(self.assert_next_run_is_for(watch, "server.py", "oops"),
                         r"(?s)the build failed: .*\n1:oops\nRun 2 met the error")
        bad = good.replace(RECORDS_ANSWER, "    record.unlink()\n")
        self.assertIn("Run 3 failed", self.assert_next_run_is_for(watch, "server.py", bad))

    def test_a_build_that_writes_among_the_sources_does_not_loop(self) -> None:
        watch = self.watch(TARGET + "mutate: {build: date +'# %N' > version.py}\n", only="control")
        self.assertRegex(watch.until(WAITING), r"since every run changes it: version.py\n"
                                               r"Run 3 passed\.")
        self.assertIn("Run 4 passed", self.assert_next_run_is_for(watch, "other.py"))

    def test_a_binary_that_is_built_elsewhere_is_watched(self) -> None:
        (self.folder / "build").mkdir()
        shutil.copy("/usr/bin/env", self.folder / "build/env")
        watch = self.watch(TARGET.replace("run: ", "run: build/env "), only="control")
        self.assertIn("no `mutate.build`, so build/env is checked as", watch.until(WAITING))
        shutil.rmtree(self.folder / "build")
        (self.folder / "build").mkdir()
        shutil.copy("/usr/bin/env", self.folder / "build/draft")
        (self.folder / "build/draft").replace(self.folder / "build/env")
        self.assertRegex(watch.until(WAITING),
                         r"(?s)^\nRun 2, after a change to build/env\n.*Run \d passed")

    def test_what_no_change_could_mend_is_refused(self) -> None:
        self.assertIn("`idemrig init` writes one", self.idemrig("check", "--watch", status=2))
        self.write("idemrig.yaml", TARGET)
        for option, value in [("--write-baseline", "b.yaml"), ("--save", "found"),
                              ("--shard", "1/2"), ("--fail-on", "nothing"), ("--json", "a.yaml")]:
            self.assertIn(option, self.idemrig("check", "--watch", option, value, status=2))
        self.assertIn("no option --watch", self.idemrig("mutate", "--watch", status=2))


if __name__ == "__main__":
    unittest.main()
