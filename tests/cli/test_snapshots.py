import json

from click.testing import CliRunner

from hitherto.cli import group


def test_a_snapshot_names_the_flag_for_a_cut_file(tmp_path):
    def run(*arguments, rows):
        text = "id,status\n" + "".join(f"{number},open\n" for number in range(rows))
        options = ["-", "--fact", "{id} status {status}", "--db", str(tmp_path / "store.db")]
        return CliRunner().invoke(group, [*arguments, *options], input=text)

    assert run("import", "--snapshot", "register", rows=30).exit_code == 0
    stopped = run("import", "--snapshot", "register", rows=5)
    assert stopped.exit_code == 1 and "--allow-vanishing" in stopped.output
    receipt = json.loads(
        run("import", "--snapshot", "register", "--allow-vanishing", "--json", rows=5).output
    )
    assert (receipt["ended"], receipt["duplicate"], len(receipt["changes"])) == (25, 5, 25)
