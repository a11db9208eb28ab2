"""Installs the build in DRAPE_BUILD, moves the installation, and builds programs against it."""

import os
import pathlib
import re
import shlex
import shutil
import subprocess
import unittest

HERE = pathlib.Path(__file__).resolve().parent
ROOT = HERE.parents[1]
BUILD = pathlib.Path(os.environ["DRAPE_BUILD"]).resolve()
WORK = BUILD / "installed"
PREFIX = WORK / "moved"
WARNINGS = "-Wall -Wextra -Werror"
COUNT = 1000


def run(*command, statuses=(0,), **variables):
    done = subprocess.run(
        list(map(str, command)),
        cwd=WORK,
        env=os.environ | variables,
        capture_output=True,
        timeout=300,
        check=False,
    )
    if done.returncode not in statuses:
        output = (done.stdout[-4000:] + done.stderr).decode(errors="replace")
        raise AssertionError(f"{command} ended with {done.returncode}:\n{output}")
    return done


def setUpModule():
    shutil.rmtree(WORK, ignore_errors=True)
    WORK.mkdir()
    run("cmake", "--install", BUILD, "--prefix", WORK / "prefix")
    (WORK / "prefix").rename(PREFIX)


def example(name):
    """Builds an example as the project of its own that it is."""
    run(
        *("cmake", "-S", ROOT / "examples" / name, "-B", name, "-G", "Ninja"),
        *("-DCMAKE_BUILD_TYPE=Release", f"-DCMAKE_PREFIX_PATH={PREFIX}"),
        "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON",
        CFLAGS=WARNINGS,
        CXXFLAGS=WARNINGS,
        FFLAGS=WARNINGS,
        CUDAARCHS=os.environ.get("CUDAARCHS", "75-virtual;90-real"),
    )
    run("cmake", "--build", name)
    return WORK / name


def with_pkg_config(compiler, standard, source, package):
    (folder,) = PREFIX.rglob("pkgconfig")
    flags = run("pkg-config", "--cflags", "--libs", package, PKG_CONFIG_PATH=str(folder)).stdout
    program = WORK / source.replace(".", "_")
    run(
        *(compiler, f"-std={standard}", "-pedantic", *WARNINGS.split(), HERE / source),
        *(*shlex.split(flags.decode()), f"-Wl,-rpath,{folder.parent}", "-o", program),
    )
    return program


def samples_of_the_program():
    """The jobs of jobs.c, but for the last two, which are callbacks."""
    (WORK / "k.txt").write_text("".join(f"{1 + i / 1024}\n" for i in range(COUNT)))
    (WORK / "b.txt").write_text("".join(f"{3 - i / 512}\n" for i in range(COUNT)))
    (WORK / "d.csv").write_text("t,w\n1,1\n0.5,2\n2,3\n")
    plane = f"--domain y=0:2 --domain x=0:1 -n {COUNT // 2}"
    jobs = [
        f"a*log(t)-t --log --domain t=0:50 --set a=1.5 -n {COUNT}",
        f"dbeta(x,10,20) --domain x=0:1 --proposal uniform(0,1) --bound 6 -n {COUNT}",
        "x^k --domain x=0:b --given k=k.txt --given b=b.txt --range k=1:2 --range b=1:3",
        f"a*log(x+y)-sum((t-x*w)^2) --data d.csv --log --set a=3 --effort 0.1 {plane}",
        f"x+y --proposal t(4,1,0.5,2,0.5,0.5,1) --bound 60 {plane}",
    ]
    draw = f"--seed {2**64 - 1} --stream 3 --offset 5000000000 --format raw"
    return b"".join(
        run(PREFIX / "bin/drape", "sample", *f"{job} {draw} --dtype {dtype}".split()).stdout
        for job in jobs
        for dtype in ("f64", "f32")
    )


def table_samples_of_the_program():
    """The jobs of tables.c."""
    files = {
        "curve": "x,y 1,3 2,1 4,5 8,2",
        "bins": "1,2,3 2,4,1 4,8,5",
        "grid": "1,2,3 4,5,6",
        "x3": "1 2 4",
        "x4": "1 2 4 8",
        "k": "3 " * 600,
    }
    for name, rows in files.items():
        (WORK / name).write_text(rows.replace(" ", "\n"))
    jobs = [
        "--table curve --interpolate log-log -n 600",
        "--table bins --as counts -n 600",
        "--table bins --as histogram -n 600",
        "--table grid --axis 1:2 --axis x3 -n 300",
        "--table grid --axis x3 --axis x4 --as counts -n 300",
        "--weights curve --columns y -n 600",
        "--weights curve -n 600",
        "f(x)/x --table f=curve --domain x=2:7 --integer -n 600",
        "f(x)+k --table f=curve --domain x=2:7 --given k=k --range k=1:4",
        "f(x+y) --table f=curve --domain x=0:1 --domain y=1:3 --effort 0.1 -n 300",
    ]
    return [
        run(PREFIX / "bin/drape", "sample", *f"{job} --seed 9 --format raw".split()).stdout
        for job in jobs
    ]


class InstalledTest(unittest.TestCase):
    def need_fortran(self):
        if not any(PREFIX.rglob("drape.mod")):
            self.skipTest("drape was built without Fortran")

    def test_headers_stand_alone(self):
        self.assertEqual([path.name for path in (PREFIX / "include").iterdir()], ["drape"])
        for header in (PREFIX / "include").rglob("*.*"):
            text = header.read_text()
            self.assertNotRegex(text, r"#include <(hwy|sleef|fmt|xxhash|boost)", header)
            for name in re.findall(r'#include "(.*)"', text):
                self.assertTrue((PREFIX / "include" / name).is_file(), f"{header}: {name}")

    def test_the_package_has_no_trace_of_the_build(self):
        files = [*PREFIX.rglob("*.cmake"), *PREFIX.rglob("*.pc")]
        self.assertGreater(len(files), 3)
        for file in files:
            for trace in (f"{ROOT}/", f"{BUILD}/", "-Wall", "-ffp-contract"):
                self.assertNotIn(trace, file.read_text(), file)

    def test_every_language_gives_the_same_bytes(self):
        from_c = run(with_pkg_config("cc", "c99", "jobs.c", "drape")).stdout
        self.assertEqual(len(from_c), 7 * 12 * COUNT)
        self.assertEqual(from_c[: 5 * 12 * COUNT], samples_of_the_program())

        self.need_fortran()
        fortran = with_pkg_config("gfortran", "f2018", "jobs.f90", "drape-fortran")
        run(fortran)
        self.assertEqual(from_c, (WORK / "jobs.raw").read_bytes())
        self.assertIn(b"unknown name 'mu'", run(fortran, "mistake", statuses=[1]).stderr)

    def test_tables_give_the_same_bytes_in_every_language(self):
        from_c = run(with_pkg_config("cc", "c99", "tables.c", "drape")).stdout
        for job, samples in enumerate(table_samples_of_the_program()):
            self.assertEqual(from_c[job * 4800 :][:4800], samples, f"job {job}")

        self.need_fortran()
        run(with_pkg_config("gfortran", "f2018", "tables.f90", "drape-fortran"))
        self.assertEqual(from_c, (WORK / "tables.raw").read_bytes())

    def test_compton(self):
        folder = example("compton")
        run(folder / "compton_cpu")
        if (PREFIX / "include/drape/cuda.cuh").exists():
            done = run(folder / "compton_gpu", statuses=[0, 77])
            if done.returncode:
                self.skipTest(f"compton_gpu was built but {done.stdout.decode()}")

    def test_plasma_in_a_project_with_fortran_alone(self):
        self.need_fortran()
        self.assertEqual(run(example("plasma") / "plasma").stdout.count(b"P / nkT"), 4)

    def test_mpi_estimate_in_a_project_with_c_alone(self):
        program = example("mpi_estimate") / "mpi_estimate"
        one, three = (
            run("mpirun", "--allow-run-as-root", "--oversubscribe", "-n", ranks, program).stdout
            for ranks in (1, 3)
        )
        self.assertIn(b"mean energy 2.70", one)
        self.assertEqual(one, three)


if __name__ == "__main__":
    unittest.main()
