import os
import pty
import resource
import signal
import subprocess
import time

from program import DRAPE, NORMAL, ProgramTest

SLOW = (NORMAL, "--proposal", "cauchy", "--bound", "1e4", "--backend", "cpu", "-n", "1e7")


class Output(ProgramTest):
    def start(self, *words, **options):
        process = subprocess.Popen([DRAPE, "sample", *words], cwd=self.folder, **options)
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        return process

    def test_a_failed_write_keeps_the_old_file(self):
        def limit():
            resource.setrlimit(resource.RLIMIT_FSIZE, (10**5, 10**5))

        (self.folder / "x.npy").write_text("old")
        done = self.sample(NORMAL, "-n", "1e6", "-o", "x.npy", status=1, preexec_fn=limit)
        self.assertIn("cannot write x.npy", done.stderr)
        self.assertEqual(self.files(), ["x.npy"])
        self.assertEqual((self.folder / "x.npy").read_text(), "old")

    def test_hopeless_outputs_fail_at_once(self):
        for words, says in (
            (("-n", "1e17", "-o", "x.npy"), "GB free"),
            (("-n", 5, "-o", "no/x.npy"), "No such file"),
            (("-n", 5, "-o", "x.npy", "--report", "no/r.json"), "No such file"),
            (("-n", 5, "-o", "."), "directory"),
            (("-n", 5, "-o", "/dev/full"), "No space"),
        ):
            self.assertIn(says, self.sample(NORMAL, *words, status=1).stderr)
            self.assertEqual(self.files(), [])

    def test_a_signal_leaves_no_file(self):
        process = self.start(*SLOW, "-o", "x.npy")
        while process.poll() is None and not any(p.stat().st_size for p in self.folder.iterdir()):
            time.sleep(0.01)
        process.terminate()
        self.assertEqual(process.wait(), -signal.SIGTERM)
        self.assertEqual(self.files(), [])

    def test_links_and_permissions_survive(self):
        target = self.folder / "real.bin"
        target.write_text("old")
        target.chmod(0o640)
        (self.folder / "link.bin").symlink_to("real.bin")
        self.sample(NORMAL, "-n", 5, "-o", "link.bin")
        self.assertTrue((self.folder / "link.bin").is_symlink())
        self.assertEqual((target.stat().st_size, target.stat().st_mode & 0o777), (40, 0o640))

    def test_redirected_standard_output_is_written_in_place(self):
        log = self.folder / "log"
        log.write_text("kept")
        with log.open("ab") as stream:
            self.sample(NORMAL, "-n", 5, "-o", "/dev/stdout", stdout=stream)
        self.assertEqual((log.read_bytes()[:4], log.stat().st_size), (b"kept", 44))

    def test_memory_does_not_grow_with_the_job(self):
        for words in (("-n", "5e8"), ("-n", "2e7", "--format", "csv", "--threads", "200")):
            self.assertLess(self.peak_memory(NORMAL, *words), 200e6)

    def test_a_terminal_gets_a_progress_bar_but_no_binary(self):
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        done = self.sample(NORMAL, "-n", 5, "--format", "npy", stdout=theirs, status=2)
        self.assertIn("terminal", done.stderr)
        self.start(*SLOW, "-o", "/dev/null", stderr=theirs)
        os.close(theirs)
        self.assertIn(b"samples/s", os.read(ours, 200))
