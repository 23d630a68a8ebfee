import pytest

from kbgit.features.ingest.experiments.report import read_experiments
from kbgit.privacy.exclusions import Exclusions
from kbgit.wiki.source import Source
from tests.support.vaults import write_files

LOGS = {
    "plain.csv": "name,lr,val_loss\nbaseline,0.1,0.50\nrun 2,0.01,0.42\nrun 3,0.9,0.77\n",
    "excel.csv": "Sweep;;\n\nname;lr;val_loss\nbaseline;0,1;0,50\n"
    "run 2;0,01;0,42\n;;\nrun 3;0,9;0,77",
    "runs.jsonl": '{"name": "baseline", "val_loss": "0.50"}\n{"run": 2, "val_loss": 0.42}\n'
    '{"run": 3, "val_loss": 0.77}\n{"run": 4, "val_l',
    "table.md": "| Run | val_loss |\n|---|---|\n| baseline | 0.50 |\n"
    "| 2 | **0.42** |\n| 3 | 0.77 |",
    "train.log": "baseline: val_loss=0.50\nrun 2: smaller steps\n  epoch=1 val_loss=0.6\n"
    "  epoch=2 val_loss=0.42\nrun 3: larger steps -> val_loss: 0.77\n",
}


def report(tmp_path, files, target=None):
    write_files(tmp_path, files)
    [found] = read_experiments(
        Source.solution(tmp_path / (target or next(iter(files)))), "log", Exclusions((), ())
    )
    return found


def section(text, heading):
    return text.partition(f"## {heading}\n\n")[2].partition("\n\n")[0]


@pytest.mark.parametrize("name", LOGS)
def test_every_form_gives_the_same_verdicts(tmp_path, name):
    text = report(tmp_path, {name: LOGS[name]}).text
    assert "with val_loss 0.42 (lower is better)" in section(text, "Result")
    assert section(text, "What worked").startswith("- Trying run 2")
    assert section(text, "What worked").endswith(
        "improved on baseline: val_loss 0.42 against 0.50."
    )
    assert section(text, "What did not work").startswith("- Trying run 3")


def test_a_crash_is_not_ranked_even_with_the_best_score(tmp_path):
    log = "commit\tval_bpb\tstatus\tdescription\na1\t0.99\tkeep\tbaseline\nb2\t0.0\tcrash\twider\n"
    text = report(tmp_path, {"results.tsv": log}).text
    assert "was a1 (baseline)" in section(text, "Result")
    assert section(text, "What did not work") == "- Trying b2 (wider) failed: crash."


def test_a_folder_for_each_run(tmp_path):
    files = {
        "runs/a/config.json": '{"params": {"depth": 2, "max_loss": 9}}',
        "runs/a/metrics.json": '{"accuracy": "81%", "train_loss": 0.1}',
        "runs/b/config.json": '{"params": {"depth": 4, "max_loss": 9}}',
        "runs/b/metrics.json": '{"accuracy": 0.9, "train_loss": 0.3}',
    }
    assert section(report(tmp_path, files, "runs").text, "What worked") == (
        "- Trying b (params.depth=4) improved on a: accuracy 0.9 against 81%."
    )


def test_rows_of_units_and_totals_are_not_runs(tmp_path):
    log = "name,accuracy,time\n,%,s\na,60,3\nb,70,4\nTotal,130,7\n"
    assert "The best of 2 runs was b " in report(tmp_path, {"a.csv": log}).text


def test_an_unknown_measure_gets_no_verdict(tmp_path):
    text = report(tmp_path, {"a.csv": "name,wobble\na,1\nb,2\n"}).text
    assert "What worked" not in text
    assert "| b | 2 |" in text
    assert "Put `score` in its heading" in section(text, "Result")


def test_an_ambiguous_number_is_not_guessed(tmp_path):
    failure = report(tmp_path, {"a.csv": "name;score\na;1,250\nb;900\n"})
    assert "score of a is 1,250" in failure.error.message


def test_a_whole_last_line_that_is_malformed_is_not_passed_over(tmp_path):
    failure = report(tmp_path, {"a.jsonl": '{"score": 1}\n{"score": 2,}\n'})
    assert failure.error.message == "line 2 is not JSON"


def test_a_run_that_its_author_discarded_did_not_work(tmp_path):
    log = (
        "name,date,loss,status\nbaseline,2026-01-05,0.9,keep\nwide,2026-01-06,0.5,keep\n"
        "deep,2026-01-07,0.7,discard\nfast,2026-01-08,inf,keep\n"
    )
    text = report(tmp_path, {"runs.csv": log}).text
    assert (
        section(text, "What worked") == "- Trying wide improved on baseline: loss 0.5 against 0.9."
    )
    discarded, diverged = section(text, "What did not work").split("\n")
    assert discarded.startswith("- Trying deep was discarded")
    assert diverged.endswith("failed: loss was infinite.")


@pytest.mark.parametrize(
    ("column", "worse", "better"),
    [
        ("memory", "1.2GB", "900MB"),
        ("memory", "1 GiB", "1010 mb"),
        ("runtime", "2m", "90s"),
        ("runtime", "1m30s", "80 sec"),
        ("accuracy", "88.0", "91.2%"),
        ("accuracy", "88%", "91.2"),
        ("neg_mean_squared_error", "-0.9", "-0.2"),
    ],
)
def test_units_and_signs_decide_the_verdict(tmp_path, column, worse, better):
    table = f"name,{column}\nbaseline,{worse}\nrun 2,{better}\n"
    log = f"baseline: {column}={worse}\nrun 2: {column}={better}\n"
    for files in ({"a.csv": table}, {"a.log": log}):
        assert "run 2 improved on baseline" in report(tmp_path, files).text


@pytest.mark.parametrize(
    ("column", "one", "other"),
    [
        ("memory", "900", "1.2GB"),
        ("memory", "900M", "1.2G"),
        ("memory", "90%", "1.2GB"),
        ("error", "1.2%", "0.9"),
        ("accuracy", "0.91", "88"),
    ],
)
def test_values_that_cannot_be_compared_get_a_reason_and_no_verdict(tmp_path, column, one, other):
    found = report(tmp_path, {"a.csv": f"name,{column}\na,{one}\nb,{other}\n"})
    assert "Trying" not in found.text
    assert found.warnings[0].startswith(f"The values of {column} were not compared, because")


@pytest.mark.parametrize(
    "files",
    [
        {"a.csv": "name,f1,error\nbaseline,0.5,None\nrun 2,0.6,n/a\n"},
        {"a.csv": 'name,f1,status\nbaseline,0.5,no errors\nrun 2,0.6,"finished, 0 failed"\n'},
        {"a.log": "baseline: f1=0.5\nrun 2: f1=0.6\n  finished, 0 failed\n"},
    ],
)
def test_a_report_of_no_failure_is_no_failure(tmp_path, files):
    assert "run 2 improved on baseline" in report(tmp_path, files).text


def test_quality_counts_before_speed_and_speed_before_memory(tmp_path):
    log = "name,memory_gb,throughput,val_loss\nbaseline,5,100,0.5\nb,4,200,0.9\nc,6,90,0.4\n"
    assert "was c, with val_loss 0.4" in report(tmp_path, {"a.csv": log}).text
    log = "name,memory_gb,tok_per_sec\nbaseline,5,100\nb,6,200\n"
    assert "was b, with tok_per_sec 200 (higher" in report(tmp_path, {"a.csv": log}).text


def test_runs_that_were_kept_for_an_unknown_measure_are_not_judged_by_their_cost(tmp_path):
    log = "name,wobble,memory_gb,status\nbaseline,1,5,keep\nb,2,{},keep\nc,0,4.5,discard\n"
    found = report(tmp_path, {"a.csv": log.format(6)})
    assert "Trying" not in found.text
    assert "kept are no better by it" in found.warnings[0]
    assert "b (wobble=2) improved on" in report(tmp_path, {"a.csv": log.format(4)}).text


def test_a_tie_is_decided_by_the_next_score(tmp_path):
    log = "name,accuracy,latency\nbaseline,0.9,80\nb,0.9,40\nc,0.9,80\n"
    text = report(tmp_path, {"a.csv": log}).text
    assert section(text, "What worked") == (
        "- Trying b improved on baseline: latency 40 against 80, with the same accuracy."
    )
    assert section(text, "What did not work").startswith("- Trying c did not change")


@pytest.mark.parametrize("column", ["status", "verdict", "correctness"])
def test_a_reverted_or_failed_run_is_never_the_best(tmp_path, column):
    log = f"name,speedup,{column}\nbaseline,1,PASS\nb,2,PASS\nc,3,REVERT\nd,4,FAIL\n"
    text = report(tmp_path, {"a.csv": log}).text
    assert "The best of 4 runs was b," in text
    assert section(text, "What worked") == "- Trying b improved on baseline: speedup 2 against 1."
    assert section(text, "What did not work").endswith("- Trying d failed.")


def test_a_log_with_only_its_header_lists_no_runs(tmp_path):
    assert report(tmp_path, {"a.csv": "name,loss\n"}).error.message == "it lists no runs"


def test_of_several_baselines_the_one_that_was_measured_in_full_counts(tmp_path):
    log = "name,wer,int8_wer\nbaseline,14,\nbaseline again,14,16\nencoder only,14,15\n"
    assert "encoder only improved on baseline again" in report(tmp_path, {"a.csv": log}).text
