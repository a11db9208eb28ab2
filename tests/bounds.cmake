# Tests of formulas, intervals and envelopes.
