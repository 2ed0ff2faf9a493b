"""The recipes of "Plan your own workflow", run from the chapter's own text."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import bcwm
import ids.cli
from bcwm.cli import main
from companion import data

BOOK = Path(__file__).parents[2] / "book"
CHAPTER = (BOOK / "your-workflow.md").read_text(encoding="utf-8")


def recipe(name):
    names = {"pd": pd, "re": re, "Path": Path}
    exec(re.search(rf"^def {name}\(.*\n(?:(?:    .*)?\n)+", CHAPTER, re.MULTILINE)[0], names)
    return names[name]


def test_the_commands_work_in_an_empty_folder(tmp_path, monkeypatch):
    subprocess.run([sys.executable, "-c", re.search(r'python -c "(.*)"', CHAPTER)[1]], cwd=tmp_path)
    monkeypatch.chdir(tmp_path / "examples")
    assert main(re.search(r'shell\("bcwm (.*)"\)', CHAPTER)[1].split()) == 0


def test_the_reference_of_commands_can_be_typed_in_order(tmp_path, monkeypatch):
    page = (BOOK / "commands.md").read_text(encoding="utf-8")
    monkeypatch.chdir(shutil.copytree(data.path("examples"), tmp_path / "examples"))
    commands = re.findall(r"^(bcwm|ids) (?!reproduce)(.*)", page, re.MULTILINE)
    assert len(commands) == 11
    for program, arguments in commands:
        assert {"bcwm": main, "ids": ids.cli.main}[program](shlex.split(arguments)) == 0, arguments


def test_a_real_snakemake_run(tmp_path):
    jobs = recipe("from_snakemake")(data.path("examples/snakemake"))
    assert jobs.loc[2].tolist() == ["sort", 8.01, 2, 262.06 / 1024, "3"]
    jobs.to_csv(tmp_path / "run.csv")
    edges = {("3", "2"), ("5", "4"), ("2", "1"), ("4", "1")}
    assert set(bcwm.read(tmp_path / "run.csv").graph.edges) == edges


def test_work_folders_as_nextflow_documents_them(tmp_path):
    first, failed, second = folders = [tmp_path / "work" / name for name in ("a/1", "b/2", "c/3")]
    for folder in folders:
        folder.mkdir(parents=True)
    (first / "reads.fq").symlink_to(tmp_path / "reads.fq")
    (second / "in.bam").symlink_to(first / "results" / "out.bam")
    (second / "alias").symlink_to(second / "own.txt")
    (tmp_path / "trace.txt").write_text(
        "task_id\tprocess\tstatus\trealtime\tcpus\tpeak_rss\tworkdir\n"
        f"1\tALIGN\tCOMPLETED\t60000\t4\t{2**31}\t{first}\n"
        f"2\tCOUNT\tFAILED\t5\t1\t-\t{failed}\n3\tCOUNT\tCACHED\t500\t1\t-\t{second}\n"
    )
    jobs = recipe("from_nextflow")(tmp_path / "trace.txt")
    assert jobs.iloc[0].tolist() == [1, "ALIGN", 4, 60, 2, ""]
    assert list(bcwm.read(jobs).graph.edges) == [(1, 3)]


def test_a_trace_on_the_ec2_price_list(public_data, tmp_path):
    export = public_data / "catalog/ec2-instance-comparison-2019.csv"
    recipe("from_ec2")(export).to_csv(tmp_path / "prices.csv")
    trace = public_data / "wfformat/bacass-dirt02-001.json"
    problem = bcwm.read(trace, catalog=tmp_path / "prices.csv")
    assert not problem.placement.catalog.types["name"].str.match(r"t\d|a1").any()
    plan = bcwm.solve(problem, budget=problem.budget(0.3), method="bawm")
    listed = pd.read_csv(export, index_col="API Name")["Linux On Demand cost"]
    for job in plan.schedule.itertuples():
        price = float(listed[job.vms.removeprefix("1 × ")].split()[0][1:])
        billed = max(60, -(-round(job.finish - job.start, 6) // 1))
        assert job.expense == pytest.approx(price * billed / 3600)
