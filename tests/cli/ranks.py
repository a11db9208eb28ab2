"""The program under a launcher. MPIRUN names Open MPI's, or is empty if it was built without."""

import json
import os
import pathlib
import signal
import subprocess
import time
import unittest

import numpy as np
from program import DRAPE, NORMAL, ProgramTest

MPIRUN = os.environ["MPIRUN"]
# Shared memory and loopback only. A job that fails is not given a second to wind down.
LAUNCH = [MPIRUN, "--allow-run-as-root", "--oversubscribe", "--quiet"]
for setting in (
    "pml ob1",
    "btl self,vader",
    "oob_tcp_if_include lo",
    "odls_base_sigkill_timeout 0",
):
    LAUNCH += ["--mca", *setting.split()]
# It would take hours.
ENDLESS = (NORMAL, "--proposal", "cauchy", "--bound", "1e5", "--backend", "cpu", "-n", "1e8")


@unittest.skipUnless(MPIRUN, "the program was built without MPI")
class WithMpi(ProgramTest):
    def on_ranks(self, ranks, *words, **options):
        return self.sample(*words, launcher=[*LAUNCH, "-n", str(ranks)], **options)

    def with_odd_rank(self, words, odd_words, status, wrapper=()):
        """Runs two ranks with `words` and a third with `odd_words`; returns the one message."""
        launcher = [*LAUNCH, "-n", "2", DRAPE, "sample", *words, ":", "-n", "1", *wrapper]
        before = self.files()
        done = self.sample(*odd_words, launcher=launcher, status=status)
        self.assertEqual(done.stderr.count("drape: "), 1, done.stderr)
        self.assertEqual(self.files(), before)
        return done.stderr

    def read(self, name):
        return (self.folder / name).read_bytes()

    def test_the_other_verbs_refuse_several_ranks_once(self):
        done = self.drape("plot", NORMAL, launcher=[*LAUNCH, "-n", "2"], status=2)
        self.assertEqual(done.stderr.count("runs in one process"), 1, done.stderr)

    def test_any_number_of_ranks_writes_the_same_file(self):
        words = (NORMAL, "-n", 300_001, "--seed", 5, "--offset", 7, "--report", "r.json")
        self.sample(*words, "-o", "alone.npy")
        proposals = json.loads(self.read("r.json"))["proposals"]
        for ranks in (1, 2, 3):
            done = self.on_ranks(ranks, *words, "-o", "x.npy")
            self.assertEqual(self.read("x.npy"), self.read("alone.npy"))
            self.assertRegex(done.stderr, rf"\Adrape: 300001 samples .*, {ranks} ranks?, .*\n\Z")
            report = json.loads(self.read("r.json"))
            self.assertEqual((report["ranks"], report["proposals"]), (ranks, proposals))
            self.assertEqual(self.files(), ["alone.npy", "r.json", "x.npy"])

    def test_ranks_share_rows_of_several_variables(self):
        plane = ("--domain", "x=0:1", "--domain", "y=0:2")
        words = ("x+y", *plane, "-n", 100_001, "--seed", 5, "--dtype", "f32")
        self.sample(*words, "-o", "alone.npy")
        self.on_ranks(3, *words, "-o", "x.npy")
        self.assertEqual(self.read("x.npy"), self.read("alone.npy"))

    def test_ranks_share_a_drawn_seed_even_with_too_few_samples_for_all(self):
        words = (NORMAL, "-n", 2, "--dtype", "f32")
        seed = self.on_ranks(3, *words, "-o", "x.bin").stderr.split()[-1]
        alone = self.sample(*words, "--seed", seed, "--format", "raw")
        self.assertEqual(self.read("x.bin"), alone.stdout)

    def test_each_rank_takes_its_own_rows(self):
        table = np.random.default_rng(1).uniform(1, 2, (2, 5000))
        np.save(self.folder / "a.npy", table[0])
        np.savetxt(self.folder / "b.csv", table[1])
        words = (
            "x+a",
            "--domain",
            "x=0:b",
            "--given",
            "a=a.npy",
            "--given",
            "b=b.csv",
            "--seed",
            1,
        )
        self.sample(*words, "-o", "alone.npy")
        self.on_ranks(3, *words, "-o", "x.npy")
        self.assertEqual(self.read("x.npy"), self.read("alone.npy"))

    def test_outputs_that_cannot_be_shared_are_refused_once(self):
        for output in ((), ("-o", "x.csv")):
            done = self.on_ranks(2, NORMAL, "-n", 5, *output, status=2)
            self.assertEqual(done.stderr.count("can share only a regular file"), 1)
            self.assertEqual((done.stdout, self.files()), (b"", []))

    def test_ranks_with_different_jobs_are_refused(self):
        job = ("-n", "9", "-o", "x.npy")
        for odd, says in (
            (("exp(-x^2)", *job), "differ in their samplers"),
            ((NORMAL, *job, "--stream", "1"), "differ in their options"),
            (("exp(-y)", *job), "unknown name 'y'"),
        ):
            self.assertIn(says, self.with_odd_rank((NORMAL, *job), odd, 2))

    def test_a_failed_write_stops_every_rank_and_keeps_the_old_file(self):
        (self.folder / "x.npy").write_text("old")
        words = (*ENDLESS, "-o", "x.npy", "--report", "r.json")
        message = self.with_odd_rank(words, words, 1, wrapper=("prlimit", "--fsize=100000000"))
        self.assertIn("rank 2: cannot write x.npy", message)
        self.assertEqual(self.read("x.npy"), b"old")

    def test_a_killed_rank_leaves_no_file(self):
        # The others need the usual second between the launcher's SIGTERM and its SIGKILL.
        command = [*LAUNCH[:-3], "-n", "2", DRAPE, "sample", *ENDLESS, "-o", "x.npy"]
        job = subprocess.Popen(command, cwd=self.folder, stderr=subprocess.DEVNULL)
        self.addCleanup(job.wait)
        self.addCleanup(job.terminate)
        while (
            job.poll() is None and sum(p.stat().st_size for p in self.folder.glob("*.part")) < 1e6
        ):
            time.sleep(0.02)
        ranks = pathlib.Path(f"/proc/{job.pid}/task/{job.pid}/children").read_text().split()
        os.kill(int(ranks[0]), signal.SIGKILL)
        self.assertNotEqual(job.wait(timeout=30), 0)
        self.assertEqual(self.files(), [])


class WithoutMpi(ProgramTest):
    def test_several_ranks_are_refused_unless_each_is_alone(self):
        words = (NORMAL, "-n", 5, "-o", "x.npy")
        for name in ("OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"):
            done = self.sample(*words, env={**os.environ, name: "2"}, status=2)
            self.assertIn("built without MPI", done.stderr)
            self.assertEqual(self.files(), [])
        self.sample(*words, env={**os.environ, "PMI_SIZE": "1"})
        self.sample(*words, env={**os.environ, "PMI_SIZE": "2", "DRAPE_ALONE": "1"})
        self.assertEqual(self.files(), ["x.npy"])
