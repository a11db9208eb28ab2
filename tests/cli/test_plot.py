import xml.etree.ElementTree as ET

from program import NORMAL, ProgramTest

PLANE = ["exp(-x^2-y)", "--domain", "x=-inf:inf", "--domain", "y=0:inf"]


class Plot(ProgramTest):
    def texts(self, *words):
        self.drape("plot", *words, "-n", 2000, "--seed", 1, "-o", "p.svg")
        root = ET.parse(self.folder / "p.svg").getroot()
        self.assertNotRegex("".join(part.get("d", "") for part in root), "nan|inf")
        return [part.text for part in root if part.tag.endswith("text")]

    def test_svg_has_a_title_a_legend_and_ticks(self):
        texts = self.texts(NORMAL, "--proposal", "laplace(0,1)", "--view", "x=-5:5")
        for text in [f"{NORMAL} under laplace(0,1)", "rejected", "bound × proposal", "-5", "x"]:
            self.assertIn(text, texts)

    def test_any_title_stays_text(self):
        self.assertIn("é</text>&<b>", self.texts(NORMAL, "--title", "é</text>&<b>"))
        self.assertIn("a b c", self.texts(NORMAL, "--title", "a\x01b\udcffc"))

    def test_labels_say_how_the_picture_is_scaled(self):
        self.assertIn("density / 1e4342", self.texts("exp(9999*cos(x))", "--domain", "x=-3:3"))
        self.assertIn("x × density", self.texts("x^-1.1", "--domain", "x=1:inf"))
        self.assertIn("probability", self.texts("1/x^2", "--integer", "--domain", "x=1:inf"))
        self.assertIn("y", self.texts(*PLANE))

    def test_a_pipe_gets_plain_text_of_80_columns(self):
        for words in [[NORMAL], PLANE]:
            text = self.drape("plot", *words, "-n", 2000, "--seed", 1).stdout.decode()
            self.assertIn("░", text)
            self.assertNotIn("\033", text)
            self.assertLessEqual(max(map(len, text.splitlines())), 80)

    def test_a_refusal_leaves_files_as_they_were(self):
        (self.folder / "t.svg").write_text("0,1\n1,2\n")
        for words, cause in [
            (["--table", "t.svg", "-o", "t.svg"], "is an input"),
            ([NORMAL, "-o", "p.png"], "writes SVG"),
            ([NORMAL, "--view", "y=0:1", "-o", "t.svg"], "not a variable"),
            (["1/x", "--domain", "x=0:1", "-o", "t.svg"], "x = 0"),
        ]:
            self.assertIn(cause, self.drape("plot", *words, status=2).stderr)
        self.assertEqual(self.files(), ["t.svg"])
        self.assertEqual((self.folder / "t.svg").read_text(), "0,1\n1,2\n")
