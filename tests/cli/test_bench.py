import json

from program import NORMAL, ProgramTest

QUICK = ["--seconds", "0.02", "--batch", "1e4", "--backend", "cpu"]


class Bench(ProgramTest):
    def bench(self, *words):
        return self.drape("bench", *words).stdout.decode()

    def test_a_refused_proposal_shows_its_cause_and_the_rest_run(self):
        words = [NORMAL, "--proposal", "uniform(0,1)", "--proposal", "laplace(0,1)", *QUICK]
        automatic, uniform, laplace = json.loads(self.bench(*words, "--json"))["envelopes"]
        self.assertEqual(automatic["envelope"], "automatic")
        self.assertIn("proposal", uniform["refused"])
        # The acceptance is sqrt(pi/2e), within six standard deviations of as many as were drawn.
        samples = sum(run["samples"] for run in laplace["runs"])
        self.assertAlmostEqual(
            laplace["acceptance"], 0.7602, delta=1e-3 + 2.3 / (samples or 1) ** 0.5
        )
        self.assertRegex(self.bench(*words), r"automatic .*\n(?s:.*)uniform\(0,1\) +refused: ")

    def test_a_batch_that_would_take_hours_is_not_timed(self):
        words = [NORMAL, "--proposal", "cauchy", "--bound", "1e6", "--batch", "1e7", "--json"]
        runs = json.loads(self.bench(*words, "--seconds", "0.002"))["envelopes"][1]["runs"]
        self.assertEqual((runs[-1]["backend"], runs[-1]["batch"]), ("reference", 10**7))
        self.assertIsNone(runs[-1]["samples_per_second"])

    def test_bad_input_is_refused(self):
        for words, cause in [(["exp(-y)"], "unknown name"), ([NORMAL, "--batch", 0], "from 1")]:
            self.assertIn(cause, self.drape("bench", *words, status=2).stderr)
