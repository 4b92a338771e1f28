"""What the command says of a result's doubts."""

from service.cli.tally import Tally
from service.cli.terminal import show
from tests.support.results import doubtful, result


def test_the_summary_counts_the_doubts_and_names_the_first_few():
    tally = Tally()
    for name in ("a.pdf", "b.pdf", "c.pdf"):
        tally.add(name, result(doubtful()))
    counts, first, *_, fifth, more, to_review, _ = tally.summary(None)
    assert counts == "Files: 3 read. Tables: 3. Disputed cells: 3. Doubts: 12."
    assert (first, fifth, more) == ("  a.pdf p1: It may be 8O.", "  b.pdf p1: It may be 8O.", "  and 7 more")
    assert (to_review, tally.exit_status()) == ("To review: a.pdf, b.pdf, c.pdf", 0)


def test_the_terminal_marks_each_doubt_and_says_why(capsys):
    whole = result(doubtful())
    show(whole)
    shown = " ".join(capsys.readouterr().out.split())
    assert all(f"{text} (?)" in shown for text in ("72.50", "4,484.83", "80 days."))
    assert all(text in shown for text in ("“12.50”", "row 3, column 2", *(doubt.detail for doubt in whole.doubts)))
    assert "2.00 (?)" not in shown
