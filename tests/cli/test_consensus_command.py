import pytest
from click.testing import CliRunner

from dropturk.cli.commands.consensus import consensus


@pytest.fixture
def run(tmp_path):
    def run(content, *options):
        (path := tmp_path / "answers.csv").write_text(content, "utf-8")
        return CliRunner().invoke(consensus, [str(path), *options])

    return run


def cells(result):
    return [line.split("\t") for line in result.stdout.splitlines()]


def test_text_stays_text(run):
    rows = cells(run("task,worker,text\n01,a,0012\n01,b,0012\n02,a,NA\n03,a,=1+1\n"))
    assert rows[0] == ["task", "text", "confidence"]
    assert [row[:2] for row in rows[1:]] == [["01", "0012"], ["02", "NA"], ["03", "=1+1"]]


def test_an_mturk_batch_needs_no_options_and_loses_its_rejected_work(run):
    batch = "HITId,WorkerId,AssignmentStatus,Input.url,Answer.word\n"
    batch += "H,a,Approved,u,Total\nH,b,Rejected,u,x\nH,c,Rejected,u,x\n"
    assert cells(run(batch))[1][:2] == ["H", "Total"]


def test_tolokas_results_lose_their_rejected_work_too(run):
    results = "INPUT:image,OUTPUT:text,ASSIGNMENT:worker_id,ASSIGNMENT:status\n"
    results += "H,Total,a,APPROVED\nH,x,b,REJECTED\nH,x,c,REJECTED\n"
    assert cells(run(results))[1][:2] == ["H", "Total"]


def test_columns_can_be_named(run):
    table = "crop,who,typed,text,problem\n1,a,,x,blank\n1,b,,x,blank\n"
    result = run(table, "--task=crop", "--worker=who", "--text=typed", "--flag=problem")
    assert cells(result)[1][1::2] == ["", "blank"]


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("task,who,text\n1,a,x\n", "no “worker” column"),
        ("task,worker,text\n,a,x\n", "line 2"),
        ("task,worker,text\n", "no answers"),
    ],
)
def test_a_bad_table_gets_one_clear_line(run, table, cause):
    result = run(table)
    assert (result.exit_code, result.stdout) == (1, "")
    assert cause in result.stderr
