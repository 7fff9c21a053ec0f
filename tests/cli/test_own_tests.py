#!/usr/bin/python3
"""Generated mutants judged by `mutate.tests`: any command, with no mutant seeing another's work."""

import shutil
import unittest
from typing import Any

from support import ROOT, ProjectTest

HEADERS = "".join(f"#include <{name}.h>\n" for name in (
    "fcntl", "pthread", "signal", "stdio", "stdlib", "sys/mman", "unistd"))

# Each function has one mutant that matters here, `+` to `-`. The test of `second` misses its own.
LIBRARY = "".join(f"int {name}(int n) {{ return n + 1; }}\n"
                  for name in ("first", "second", "third"))
CHECKS = """
int first(int), second(int), third(int);
static void check(int ok, const char *name) { printf("%sok - %s\\n", ok ? "" : "not ", name); }
static void check_all(void) {
    check(first(1) == 2, "first");
    check(second(1) < 9, "second");
    check(third(1) == 2 && first(2) == 3, "third");
}
"""
# What keeps a statement from being repeated alone. No mutant of it loops or reads an unset value.
AWKWARD = """#define TWO(n) int twice = n * 2; sum += twice
#define CASE(n) case n: sum += n
#define SAME(code) code
#define NOTHING
unsigned sum;
void awkward(int n) {
    const int *list = &n;
    list = (const int[]){n + 3};
    sum += *list;
    TWO(n + 1);
    sum += twice;
    if (n > 2)
        goto inside;
    { sum += 5; inside: sum *= 3; }
    switch (n) {
    CASE(0);
    case 1: sum ^= 7; break;
    case 2: if (sum > 99) { default: sum += 11; }
    }
    SAME({ sum += 13; sum *= 2; })
    NOTHING sum += ({ sum ^= 5; n + 17; });
    __extension__ long long wide = n + 19;
    sum += wide; // to the end of the line
}
void divided(int n) {
    sum += n;
#if 1
    sum *= 5;
#endif
}
"""
VERDICTS = [["first"], [], ["third"]]


class OwnTests(ProjectTest):
    def mutate(self, program: str, tests: str, *options: str, status: int = 1,
               build: str = "cc -pthread -o t t.c lib.c") -> list[Any]:
        self.write("lib.c", LIBRARY)
        self.write("t.c", HEADERS + CHECKS + program)
        self.write("idemrig.yaml", f"mutate:\n  build: {build}\n  sources: lib.c\n"
                                   f"  tests: {tests}\n  timeout: 5m\n")
        self.output = self.idemrig("mutate", "--jobs", "1", "--only", "*:arithmetic:*",
                                   "--json", "out.json", *options, status=status)
        mutants: list[Any] = self.load("out.json")["files"].get("lib.c", {}).get("mutants", [])
        return mutants

    def assert_usual_verdicts(self, mutants: list[Any]) -> None:
        self.assertEqual([each["killedBy"] for each in mutants], VERDICTS, self.output)
        self.assertEqual([each["status"] for each in mutants], ["Killed", "Survived", "Killed"])

    def test_a_lone_program_is_loaded_once_yet_starts_afresh(self) -> None:
        # The kernel gives each start of a program new random bytes, and a fork keeps them.
        self.assert_usual_verdicts(self.mutate("""
            #include <sys/auxv.h>
            static pthread_t thread;
            static int starts;
            static void *work(void *unused) { starts++; return unused; }
            __attribute__((constructor)) static void start(void) {
                pthread_create(&thread, NULL, work, NULL);
            }
            int main(int count, char **words) {
                FILE *loads = fopen(words[count - 1], "a");
                fprintf(loads, "%lx\\n", *(long *)getauxval(AT_RANDOM));
                fclose(loads);
                pthread_join(thread, NULL);
                check(starts == 1 && getenv("SET"), "start");
                check_all();
            }""", f"SET=1 ./t '{self.folder}/loads'"))
        loads = self.read("loads").split()
        self.assertEqual(len(loads), 6)  # two unmutated runs, three mutants, and one more unmutated
        self.assertEqual(len(set(loads[2:5])), 1)

    def test_scripts_libraries_and_sanitizers_give_the_same_verdicts(self) -> None:
        shared = "cc -shared -fPIC -o lib.so lib.c && cc -o t t.c $PWD/lib.so"
        self.write("Makefile", "t: t.c lib.c\n\tcc -o t $^\ncheck: t\n\t./t >t.log\n\tcat t.log\n")
        for build, tests in [("make", "make check"), (shared, "./t"),
                             ("make", "./t >/dev/null; exec ./t"),
                             ("cc -fsanitize=undefined -static -o t t.c lib.c", "./t")]:
            with self.subTest(build=build, tests=tests):
                self.assert_usual_verdicts(
                    self.mutate("int main(void) { check_all(); }", tests, build=build))

    def test_no_run_sees_what_another_did(self) -> None:
        self.write("mapped", "a")
        (self.folder / "kept/inner").mkdir(parents=True)
        for name in ("linked", "gone", "mode", "kept/inner/file"):
            self.write(name, "a")
        self.write("vandal.sh", f"""set -e
            test "$(cat mapped linked gone mode kept/inner/file)" = aaaaa
            test ! -x mode -a ! -L kept -a ! -e new -a ! -e ../above -a ! -e "$TMPDIR/left"
            ln linked other; echo b >>other; rm other gone; chmod +x mode
            mkdir -p new/deep; touch ../above "$TMPDIR/left" kept/inner/precious
            mv kept moved; ln -s '{self.folder}/outside' kept""")
        (self.folder / "outside/inner").mkdir(parents=True)
        self.write("outside/inner/precious", "")
        self.assert_usual_verdicts(self.mutate("""
            int main(void) {
                check(system("sh vandal.sh") == 0, "clean");
                *(char *)mmap(NULL, 1, PROT_WRITE, MAP_SHARED, open("mapped", O_RDWR), 0) = 'b';
                check_all();
            }""", "./t"))
        self.assertEqual(self.read("mapped") + self.read("gone"), "aa")
        self.assertTrue((self.folder / "outside/inner/precious").exists())

    def test_a_daemon_ends_with_its_run(self) -> None:
        self.assert_usual_verdicts(self.mutate("""
            #include <sys/file.h>
            int main(void) {
                check(flock(open("t.c", O_RDONLY), LOCK_EX | LOCK_NB) == 0, "alone");
                if (!fork())
                    return setsid(), pause();
                check_all();
            }""", "./t"))

    def test_a_run_stops_at_its_first_failure(self) -> None:
        mutants = self.mutate("int main(void) { check_all(); if (first(1) != 2) pause(); }", "./t")
        self.assert_usual_verdicts(mutants)
        self.assertEqual([each["testsCompleted"] for each in mutants], [1, 3, 3])

    def test_under_matrix_it_runs_on(self) -> None:
        mutants = self.mutate("int main(void) { check_all(); }", "./t", "--matrix")
        self.assertEqual(mutants[0]["killedBy"], ["first", "third"])

    def test_a_mutant_that_kills_its_parent_spoils_no_other(self) -> None:
        mutants = self.mutate("int main(void) { if (first(1) != 2) kill(getppid(), SIGKILL),"
                              " pause(); check_all(); }", "./t")
        self.assertEqual([each["statusReason"].split(":")[0] for each in mutants],
                         ["crashed", "survived", "killed"])

    def test_what_is_left_outside_the_copy_voids_the_run(self) -> None:
        self.mutate("""int main(int count, char **words) {
            check(access(words[count - 1], F_OK), "unlocked");
            creat(words[count - 1], 0600);
            if (first(1) != 2)
                abort();
            unlink(words[count - 1]);
        }""", f"./t {self.folder}/lock", status=3)
        self.assertIn("fail after them", self.output)

    def test_each_mutant_behaves_as_it_does_when_built_alone(self) -> None:
        self.write("lib.c", AWKWARD)
        self.write("t.c", '#include "lib.c"\nint printf(const char *, ...);\nint main(void) {'
                   'for (int n = 0; n < 5; n++) awkward(n), divided(n), printf("# %u\\n", sum);'
                   'printf("ok\\n"); }')
        self.write("idemrig.yaml", "mutate: {build: cc -O2 -o t t.c, sources: lib.c, tests: ./t,"
                                   " timeout: 5m}\n")
        self.idemrig("mutate", "--only", "*:arithmetic:*,*:comparison:*", "--json", "out.json",
                     status=1)
        mutants = self.load("out.json")["files"]["lib.c"]["mutants"]
        self.assertGreater(len(mutants), 15)
        for mutant in mutants:
            self.write("lib.c", AWKWARD)
            self.write("mutant.diff", mutant["diff"])
            alone = self.run_program("sh", "-c", "patch -sp0 <mutant.diff && cc -o t t.c && ./t")
            self.assertEqual(mutant.get("log"), alone, mutant)

    def test_a_survivor_says_what_could_happen(self) -> None:
        self.write("lib.c", 'const char *finish(void) { return "UPDATE keys SET done = 1'
                            ' WHERE token = ?"; }\n')
        self.write("t.c", '#include "lib.c"\nint main(void) { return !finish(); }\n')
        self.write("idemrig.yaml", "mutate: {build: cc -o t t.c, sources: lib.c,"
                                   " tests: ./t && echo ok, timeout: 5m}\n")
        output = self.idemrig("mutate", "--only", "*:sql-dropped-term:*", "--json", "out.json",
                              "--html", "page.html", status=1)
        [mutant] = self.load("out.json")["files"]["lib.c"]["mutants"]
        self.assertIn("lost its claim", mutant["consequence"])
        self.assertIn(mutant["consequence"], mutant["statusReason"])
        self.assertIn("risk:   " + mutant["consequence"], output)
        self.assertIn(f'<p class="risk"><b>{mutant["consequence"]}', self.read("page.html"))

    @unittest.skipUnless(shutil.which("ast-grep"), "ast-grep is not installed")
    def test_tests_in_another_language(self) -> None:
        self.write("lib.py", "def first(n): return n + 1\ndef second(n): return n + 1\n")
        self.write("t.py", "from lib import *\n"
                           "print('ok' if first(1) == 2 else 'not ok', '- first')\n"
                           "print('ok' if second(1) < 9 else 'not ok', '- second')\n")
        self.write("idemrig.yaml",
                   "mutate: {sources: lib.py, tests: /usr/bin/python3 t.py, timeout: 5m}\n")
        self.idemrig("mutate", "--only", "*:arithmetic:*", "--json", "out.json", status=1)
        mutants = self.load("out.json")["files"]["lib.py"]["mutants"]
        self.assertEqual([(each["status"], each["killedBy"]) for each in mutants],
                         [("Killed", ["first"]), ("Survived", [])])

    def test_a_bail_out_is_no_pass(self) -> None:
        self.mutate('int main(void) { check_all(); puts("Bail out! no database"); }', "./t",
                    status=3)
        self.assertIn("Bail out! no database", self.output)

    def test_the_score_and_the_tests_that_were_never_red(self) -> None:
        shutil.copytree(ROOT / "tests/projects/quota", self.folder, dirs_exist_ok=True)
        self.write("idemrig.yaml", self.read("idemrig.yaml") + "  timeout: 5m\n")
        self.write("tests/quota_test.c", self.read("tests/quota_test.c").replace(
            "tests[] = {", "tests[] = {cmocka_unit_test(keeps_its_fields),"))
        for shard in "12":
            self.idemrig("mutate", "--seed", "1", "--shard", f"{shard}/2", "--json",
                         f"{shard}.json", status=1)
        output = self.idemrig("merge", "1.json", "2.json", "--json", "all.json", "--html",
                              "all.html", status=1)
        report = self.load("all.json")
        self.assertEqual(report["config"]["neverRed"], ["keeps_its_fields"])
        self.assertEqual(report["config"]["notSeenRed"], ["keeps_its_fields (2)"])
        score = report["config"]["score"]
        self.assertEqual(score["detected"], score["killed"] + 1)
        for text in (output, self.read("all.html")):
            self.assertRegex(text, f"(?s)Killed {score['killed']} of {score['judged']} .*"
                                   f"Detected {score['detected']} of .* 1 crash, 0 hangs")


if __name__ == "__main__":
    unittest.main()
