import numpy as np
from program import NORMAL, ProgramTest

# Correct samples fail for at most one seed in a million.
LEVEL = ["--level", "1e-6"]
GAMMA = ["x^1.5*exp(-x)", "--domain", "x=0:inf", *LEVEL]
# 0.1% of that law lies above it.
FAR = 10.2575


class Check(ProgramTest):
    def check(self, *words, **options):
        return self.drape("check", *words, **options).stdout.decode()

    def test_numpy_gamma_passes_and_fails_without_its_tail(self):
        samples = np.random.default_rng(1).gamma(2.5, size=300_000)
        np.save(self.folder / "whole.npy", samples)
        np.save(self.folder / "cut.npy", samples[samples < FAR])
        self.assertRegex(self.check(*GAMMA, "--samples", "whole.npy"), r"^300000 (?s:.*)\nPASS")
        text = self.check(*GAMMA, "--samples", "cut.npy", status=3)
        self.assertRegex(text, r"worst here: x > 10\.\d+ holds 0,")

    def test_a_column_is_picked_by_the_variable_or_by_hand(self):
        columns = np.random.default_rng(1).normal([0, 1], 1, (2000, 2))
        np.savetxt(self.folder / "s.csv", columns, "%.3f", ",", header="x,y", comments="")
        self.assertIn("3 decimals", self.check(NORMAL, *LEVEL, "--samples", "s.csv"))
        self.check(NORMAL, *LEVEL, "--samples", "s.csv:y", status=3)

    def test_its_own_samples_pass_and_match_the_reference(self):
        (self.folder / "w.txt").write_text("1\n0\n3\n")
        for words in [[NORMAL], [NORMAL, "--dtype", "f32"], ["--weights", "w.txt"]]:
            text = self.check(*words, *LEVEL, "-n", "1e5", "--seed", 1)
            self.assertIn("cpu against reference, on 100000 samples: all are equal", text)

    def test_what_cannot_be_checked_is_refused(self):
        (self.folder / "nan.txt").write_text("1\nnan\n")
        for words, cause in [
            ([NORMAL, "--samples", "nan.txt"], "line 2"),
            ([NORMAL, "-n", 0], "no samples"),
            ([NORMAL, "--level", 2], "between 0 and 1"),
            (["x*y", "--domain", "x=0:1", "--domain", "y=0:1"], "one variable"),
        ]:
            self.assertIn(cause, self.drape("check", *words, status=2).stderr)
