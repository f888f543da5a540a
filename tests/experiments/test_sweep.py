import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from distributed import LocalCluster
from sweep_work import square

from sallyanne import SallyanneError
from sallyanne.experiments.sweep import Sweep
from sallyanne.models.settings import Settings

RUNS = [{"number": number} for number in range(12)]
RESULTS = [{"square": number**2} for number in range(12)]


def started(log):
    return sorted(map(int, log.read_text().split()))


def test_results_come_in_order_and_a_repeated_run_is_done_once(tmp_path):
    log = tmp_path / "log"
    assert (
        Sweep(tmp_path / "runs", jobs=2).run(square, RUNS + RUNS[:2], log) == RESULTS + RESULTS[:2]
    )
    assert started(log) == list(range(12))


def test_a_killed_sweep_resumes_with_nothing_lost_or_repeated(tmp_path):
    code = f"""from pathlib import Path; from sweep_work import square
from sallyanne.experiments.sweep import Sweep
Sweep(Path("runs"), jobs=1).run(square, {RUNS}, "log", 7)"""
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parent)}
    killed = subprocess.run(
        [sys.executable, "-c", code], cwd=tmp_path, env=environment, check=False
    )
    assert killed.returncode == -9 and len(list((tmp_path / "runs").iterdir())) == 7
    assert Sweep(tmp_path / "runs", jobs=1).run(square, RUNS, tmp_path / "log") == RESULTS
    assert started(tmp_path / "log") == sorted([*range(12), 7])


def test_a_local_worker_that_dies_is_reported_and_the_sweep_can_go_on(tmp_path):
    sweep = Sweep(tmp_path / "runs", jobs=2)
    with pytest.raises(SallyanneError, match="same command"):
        sweep.run(square, RUNS, tmp_path / "log", 7)
    assert sweep.run(square, RUNS, tmp_path / "log", 7) == RESULTS


def test_a_cluster_survives_the_death_of_a_worker_and_needs_no_shared_folder(tmp_path, monkeypatch):
    for name in ("workers", "client"):
        (tmp_path / name).mkdir()
    monkeypatch.chdir(tmp_path / "workers")
    with LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        processes=True,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
    ) as cluster:
        monkeypatch.chdir(tmp_path / "client")
        sweep = Sweep(Path("runs"), scheduler=cluster.scheduler_address)
        assert sweep.run(square, RUNS, str(tmp_path / "log"), 7) == RESULTS
    assert started(tmp_path / "log").count(7) == 2
    assert len(list((tmp_path / "client" / "runs").iterdir())) == 12
    assert not (tmp_path / "workers" / "runs").exists()


def test_eval_gives_the_same_on_one_core_on_two_and_on_a_cluster(run, tmp_path):
    def scored(*options):
        result = run("eval", data, "--json", "--predictions", tmp_path / "p.jsonl", *options)
        return result, (tmp_path / "p.jsonl").read_text()

    run("generate", "tomi", "--stories", 30, "-o", data := tmp_path / "a.jsonl")
    options = {"dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    alone = scored()
    assert alone[0].json["total"] == 180 and scored("--jobs", 2) == alone
    with LocalCluster(n_workers=1, threads_per_worker=1, host="127.0.0.1", **options) as cluster:
        assert scored("--scheduler", cluster.scheduler_address)[1] == alone[1]
    data.write_text(data.read_text() + "{broken\n")
    result = run("eval", data, "--jobs", 2)
    assert result.status == 2 and "line 181: not valid JSON" in result.err


def test_a_damaged_result_is_named(tmp_path):
    sweep = Sweep(tmp_path / "runs", jobs=1)
    sweep.run(square, RUNS[:1], tmp_path / "log")
    (path,) = sweep.folder.iterdir()
    path.write_text("{")
    with pytest.raises(SallyanneError, match=f"{path.name} is damaged"):
        sweep.run(square, RUNS[:1], tmp_path / "log")


def test_a_run_of_format_1_is_not_done_again(tmp_path):
    stored, log = Path(__file__).parents[1] / "stored" / "sweep-1", tmp_path / "log"
    assert Sweep(stored, jobs=1).run(square, [RUNS[3]], log) == [RESULTS[3]] and not log.exists()


def test_settings_name_a_run_as_they_did_in_format_1():
    config = Path(__file__).parents[1] / "stored" / "checkpoint-1" / "config.json"
    old = {"without": "nothing"} | json.loads(config.read_text())["settings"]
    assert Settings.model_validate(old).record() == old
    assert Settings.model_validate(old | {"relu": False}).record() != old
