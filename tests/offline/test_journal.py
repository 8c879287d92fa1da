"""The journal under kills, full disks and other foresters; and that nothing is written unseen."""

import json

from harness.system import FORMATS

SAMPLE = FORMATS / "journal-v1"


def test_an_entry_cut_off_at_any_byte_still_reads(forester, journal):
    whole = (SAMPLE / "3.jsonl").read_bytes()
    journal.mkdir(parents=True)
    for length in range(len(whole) + 1):
        (journal / f"{length + 1}.jsonl").write_bytes(whole[:length])
    result = forester.run("history", "-o", "json")
    listed = json.loads(result.stdout)["changes"]
    assert [each["id"] for each in listed] == list(range(whole.index(b"\n") + 2, len(whole) + 2))
    assert {each["outcome"] for each in listed} == {"interrupted"}
    assert result.stderr.count("its file is damaged") == whole.index(b"\n") + 1
