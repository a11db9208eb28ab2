import numpy as np
from program import ProgramTest


class Data(ProgramTest):
    def setUp(self):
        super().setUp()
        (self.folder / "a.csv").write_text("site,y [kg],M\nnorth,1,0\nsouth,2,0\neast,6,0\n")
        (self.folder / "b.csv").write_text("z\nm\n10\n11\n")

    def refusal(self, formula, *words):
        return self.sample(formula, "-n", 1, "--data", "a.csv", *words, status=2).stderr

    def test_columns_of_two_files_give_the_posterior(self):
        formula = "-sum((y-m)^2)/2 - sum((z-m)^2)/2"
        files = ("--data", "a.csv", "--data", "b.csv")
        job = ("--log", "--domain", "m=-inf:inf", "-n", 100_000, "--seed", 1, "--format", "raw")
        samples = np.frombuffer(self.sample(formula, *files, *job).stdout)
        # Each margin is over six standard errors.
        self.assertAlmostEqual(samples.mean(), 6, delta=0.01)
        self.assertAlmostEqual(samples.var(), 0.2, delta=0.006)

    def test_mistakes_name_the_file(self):
        self.assertIn("no column of a.csv", self.refusal("exp(-x^2)"))
        self.assertIn("a.csv, line 2", self.refusal("sum(site*x)"))
        self.assertIn("earlier data file", self.refusal("sum(y*x)", "--data", "a.csv"))
        self.assertIn("name of a constant", self.refusal("sum(y*x)", "--set", "y=1"))
