import os
import signal
import subprocess
import sys
import time
import weakref
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
import pytest
from distributed import Client, LocalCluster

from engine.claims.sample import sample_claims
from engine.cli.scheduler import workers_at
from engine.core.errors import InputError
from engine.core.threads import long_tasks
from engine.export import parts as scoring
from engine.storage.model_file import save_model

ROOT = Path(__file__).parents[2]


@pytest.fixture
def week(fit, tmp_path):
    """A model, some claims in one file, and the same claims as twelve parts."""
    save_model(fit.model, model := tmp_path / "model.json")
    table = sample_claims(2_400, seed=3)
    table.to_csv(whole := tmp_path / "whole.csv", index=False)
    (folder := tmp_path / "parts").mkdir()
    written = pd.read_csv(whole, dtype=str, keep_default_na=False)
    for number in range(12):
        part = written[200 * number : 200 * (number + 1)]
        if number % 2:
            part.iloc[:, ::-1].rename(columns=str.upper).to_parquet(
                folder / f"part{number}.parquet"
            )
        else:
            part.to_csv(folder / f"part{number}.csv", index=False)
    written.head(0).to_csv(folder / "part99.csv", index=False)
    (folder / "_SUCCESS").touch()
    return model, whole, folder


@pytest.mark.parametrize("name", ["out.csv", "out.parquet"])
def test_a_folder_scores_as_one_file_does(command, week, tmp_path, name):
    model, whole, folder = week
    read = pd.read_csv if name.endswith("csv") else pd.read_parquet
    command("score", whole, "--model", model, "--out", out := tmp_path / name)
    expected = read(out)
    status, _, said = command("score", folder, "--model", model, "--out", out)
    assert (status, read(out).equals(expected), len(expected)) == (0, True, 2_400)
    assert "Parts with no claims: part99.csv" in said


def test_only_one_part_is_in_memory_at_a_time(command, week, tmp_path, monkeypatch):
    model, _, folder = week
    earlier, alive, score = [], [], scoring._score

    def watched(task):
        alive.append(sum(table() is not None for table in earlier))
        done = score(task)
        earlier.extend([weakref.ref(done.export.table)] if done.export else [])
        return done

    monkeypatch.setattr(scoring, "_score", watched)
    command("score", folder, "--model", model, "--out", tmp_path / "out.csv")
    assert alive == [0] * 13


def test_a_bad_part_is_named_and_nothing_is_written(command, week, tmp_path):
    model, _, folder = week
    out, part = tmp_path / "out.parquet", pd.read_csv(folder / "part8.csv")
    for bad, cause in ((part.drop(columns="towed"), '"towed"'), (part.assign(more=1), '"more"')):
        bad.to_csv(folder / "part8.csv", index=False)
        status, _, said = command("score", folder, "--model", model, "--out", out)
        assert (status, "part8.csv" in said, cause in said, out.exists()) == (2, True, True, False)
    for place in (folder / "out.csv", tmp_path / "out.xlsx"):
        assert command("score", folder, "--model", model, "--out", place)[0] == 2


def test_partitions_become_columns_and_nothing_is_skipped_in_silence(command, week, tmp_path):
    model, whole, other = week
    command("score", whole, "--model", model, "--out", out := tmp_path / "out.csv")
    expected = pd.read_csv(out, index_col="claim_id")
    pd.read_csv(whole).to_parquet(folder := tmp_path / "hive", partition_cols=["severity"])
    (part := next(folder.rglob("*.parquet"))).rename(part.with_name("000001_0"))
    (folder / "more").symlink_to(other)
    status, _, said = command("score", folder, "--model", model, "--out", out)
    found = pd.read_csv(out, index_col="claim_id")
    assert (status, "Not scored" in said, ": more." in said) == (0, True, True)
    assert found.loc[expected.index, expected.columns].equals(expected)
    (folder / "_delta_log").mkdir()
    assert "Delta table" in command("score", folder, "--model", model, "--out", out)[2]


def test_added_columns_keep_their_names_from_part_to_part(command, week, tmp_path):
    model, _, folder = week
    first = folder / "part0.csv"
    pd.read_csv(first).assign(risk_score="theirs").to_csv(first, index=False)
    command("score", folder, "--model", model, "--out", out := tmp_path / "out.csv")
    found = pd.read_csv(out)
    assert (found["risk_score"].count(), found["risk_score_2"].count()) == (200, 2_400)


def test_a_part_is_not_read_in_an_order_that_another_disproves(command, sample, tmp_path):
    table, model = sample[["report_date", "police_report", "fraud"]], tmp_path / "model.json"
    table.to_csv(past := tmp_path / "past.csv", index=False, date_format="%m/%d/%Y")
    command("fit", past, "--label", "fraud", "--model", model)
    (folder := tmp_path / "parts").mkdir()
    for name, part in table.groupby(table["report_date"].dt.day > 12):
        part.to_csv(folder / f"{name}.csv", index=False, date_format="%d/%m/%Y")
    score = ("score", folder, "--model", model, "--out", out := tmp_path / "out.csv")
    status, _, said = command(*score)
    assert (status, "--date-order" in said, out.exists()) == (2, True, False)
    assert command(*score, "--date-order", "day-first")[0] == 0


@pytest.fixture
def cluster():
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    options |= {"scheduler_kwargs": {"dashboard": False, "dashboard_address": "127.0.0.1:0"}}
    with LocalCluster(n_workers=2, **options) as local, Client(local) as client:
        yield client


def run_and_kill_a_worker(client, *arguments):
    """Run a command on the cluster, and kill a worker that is in the middle of a task."""
    pids = client.run(os.getpid)
    launch = [sys.executable, "-m", "engine", *arguments, "--scheduler", client.scheduler.address]
    with ThreadPoolExecutor(1) as thread:
        running = thread.submit(subprocess.run, launch, cwd=ROOT)
        while not (busy := [worker for worker, tasks in client.processing().items() if tasks]):
            assert not running.done()
            time.sleep(0.01)
        os.kill(pids[busy[0]], signal.SIGKILL)
        assert running.result().returncode == 0


def test_a_cluster_that_loses_a_worker_gives_the_same_results(command, cluster, week, tmp_path):
    model, whole, folder = week
    here, there = tmp_path / "here.csv", tmp_path / "there.csv"
    score = ("score", folder, "--model", model, "--out")
    command(*score, here)
    run_and_kill_a_worker(cluster, *score, there)
    assert there.read_bytes() == here.read_bytes()

    cluster.wait_for_workers(2, 60)
    experiment = ("experiment", whole, "--label", "fraud", "--preset", "integrated", "--out")
    command(*experiment, here)
    run_and_kill_a_worker(cluster, *experiment, there)
    assert (
        pd.read_csv(there).drop(columns="seconds").equals(pd.read_csv(here).drop(columns="seconds"))
    )

    (folder / "part3.parquet").write_text("a,b\n1,2\n")
    status, _, said = command(*score, there, "--scheduler", cluster.scheduler.address)
    assert (status, said.startswith("part3.parquet: The file lacks")) == (2, True)


def test_without_dask_only_the_scheduler_is_refused(command, week, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    score = ("score", week[1], "--model", week[0], "--out", tmp_path / "out.csv")
    assert command(*score)[0] == 0
    assert 'pip install ".[dask]"' in command(*score, "--scheduler", "no address")[2]


def test_a_cluster_of_another_python_is_refused_before_any_work(command, cluster, week, tmp_path):
    def pretend():
        import distributed.versions

        real = distributed.versions.get_system_info
        distributed.versions.get_system_info = lambda: real() | {"python": "3.12.1.final.0"}

    cluster.run(pretend)
    score = ("score", week[2], "--model", week[0], "--out", tmp_path / "out.csv")
    status, _, said = command(*score, "--scheduler", cluster.scheduler.address)
    assert (status, said) == (2, "The cluster runs Python 3.12: start it under Python 3.15.\n")


def test_losing_every_worker_ends_the_wait(cluster, monkeypatch):
    monkeypatch.setattr("engine.cli.scheduler._PATIENCE_SECONDS", 2)

    def work():
        with workers_at(cluster.scheduler.address) as workers:
            cluster.cluster.scale(0)
            list(long_tasks(time.sleep, [60, 60], workers))

    with pytest.raises(InputError, match="lost every worker"):
        work()
