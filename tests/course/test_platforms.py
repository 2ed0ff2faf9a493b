"""A class with every ordinary habit, from the download to the gradebook."""

import nbformat
import pytest

from course.downloads import Student, read_class
from course.gradebook import Gradebook
from tests.course import mock_class as mock
from tests.course.in_process import ASSIGNMENTS
from tests.course.mock_class import NAME, grade, marks, read_rows, records, review, write_rows

pytestmark = mock.needs_sandbox


def mark_everything(out):
    head, *rows = read_rows(out / "written.csv")
    write_rows(out / "written.csv", [head, *([label, most, "10", ""] for label, most, *_ in rows)])


@pytest.mark.parametrize(("platform", "column"), [(mock.from_canvas, 6), (mock.from_moodle, 4)])
def test_no_habit_loses_a_mark_between_download_and_gradebook(tmp_path, platform, column):
    habits = mock.habits()
    troubles = {
        "copier": {"a.ipynb": mock.solved("007")},
        "muddled": {f"{NAME}.ipynb": ASSIGNMENTS["2-pruning"].public()},
        "absent": {},
    }
    download, rows = platform(habits | troubles)
    (tmp_path / "week.zip").write_bytes(download)
    export, out = write_rows(tmp_path / "export.csv", rows), tmp_path / "week-graded"

    assert grade(tmp_path / "week.zip", "--gradebook", export) == 0
    assert read_rows(out / "gradebook.csv") == rows  # no total is final yet
    reading = nbformat.read(out / "reading" / f"{NAME}.ipynb", 4).cells
    text = "\n".join(cell.source for cell in reading)
    assert not [s for s in habits if f"Proof by {s}." not in text or f"Report by {s}." not in text]
    assert len(records(out / "written.csv")) == 2 * (len(habits) + 1)
    assert text.count("def from_knapsack") >= 2 * len(habits)
    assert {"image.png": {"image/png": mock.PIXEL}} in [cell.get("attachments") for cell in reading]
    assert {cell.cell_type for cell in reading} == {"markdown"}

    mark_everything(out)
    assert grade(tmp_path / "week.zip", "--gradebook", export) == 0
    # 65 + 10 + 10 of 100, on a platform that wants marks out of 50. The copier loses a task.
    for row, mark in zip(
        rows[-len(habits) - 3 :], ["42.50"] * len(habits) + ["37.50", "", ""], strict=True
    ):
        row[column] = mark
    assert read_rows(out / "gradebook.csv") == rows
    for doubt in ["a classmate's id", "holds 2-pruning", "no notebook was handed in", "text cell"]:
        assert doubt in review(out)
    assert {row["assignment"] for row in records(out / "marks.csv")} == {NAME}


def test_in_folders_the_latest_counts_and_the_roster_may_differ_in_case(tmp_path):
    habits = mock.habits()
    students = {name: habits[name] for name in ("again", "handout", "zips")}
    students["newer"] = {
        "b-2.ipynb": mock.solved("newer", false_yes=""),
        "a.txt": mock.solved("newer"),
    }
    work = mock.in_folders(tmp_path / "work", students)
    (work / "roster.txt").write_text("Again\r\n\r\nabsent\r\n", "utf-16")
    (work / "loose.ipynb").write_text("{}")
    assert grade(work) == 0
    code = {name: row["code"] for name, row in marks(tmp_path / "work-graded").items()}
    assert code == dict.fromkeys(students, "65.0") | {"absent": "0.0"}
    assert "loose.ipynb: this file is in no student's folder" in review(tmp_path / "work-graded")


def test_grading_one_assignment_keeps_the_marks_of_the_others(tmp_path):
    files = {"a.ipynb": mock.solved("007"), "b.ipynb": ASSIGNMENTS["2-pruning"].public()}
    work, out = mock.in_folders(tmp_path / "work", {"007": files}), tmp_path / "work-graded"
    for only, expected in [("4", [NAME]), ("2-pruning", [NAME, "2-pruning"])]:
        assert grade(work, "--only", only) == 0
        rows = records(out / "marks.csv")
        assert [(row["student"], row["assignment"]) for row in rows] == [
            ("007", a) for a in expected
        ]
        assert rows[0]["code"] == "65.0"


@pytest.mark.parametrize(
    ("inside", "student"),
    [
        ("class/ada/hw_1_2_final.ipynb", "ada"),
        ("Downloads/doeada_LATE_7_8_a.ipynb", "doeada_7"),
        ("Ada Doe_7_assignsubmission_file_a.ipynb", "Ada Doe_7"),
    ],
)
def test_a_zip_may_have_one_more_folder_or_none(tmp_path, inside, student):
    (tmp_path / "class.zip").write_bytes(mock.zipped({inside: b"{}"}))
    assert [s.name for s in read_class(tmp_path / "class.zip")[0]] == [student]


def test_moodles_gradebook_is_matched_by_name_and_namesakes_are_not_guessed(tmp_path):
    head = ["First name", "Last name", "ID number", "Email address", "Assignment: Referee (Real)"]
    people = [("Zoë", "O'Doe"), ("Al", "Li"), ("Al", "Li")]
    rows = [[*name, "", f"{n}@example.org", "-"] for n, name in enumerate(people)]
    book = Gradebook(write_rows(tmp_path / "export.csv", [head, *rows]))
    assert book.find(Student("ODoe Zoë_31", "31")) == 1
    assert book.find(Student("Al Li_32", "32")) is None
    assert book.column(mock.ASSIGNMENT, None) == 4
    with pytest.raises(ValueError, match=r"--column .* 'Assignment: Referee \(Real\)'"):
        book.column(ASSIGNMENTS["1-greedy"], None)


def test_a_gradebook_keeps_its_separator_its_decimal_mark_and_its_excuses(tmp_path):
    text = 'Student;ID;Section;Week 9 (5)\n    Points Possible;;;20,00\nA;1;x;\nB;2;"x\r\ny";EX\n'
    (tmp_path / "export.csv").write_bytes(text.encode())
    book = Gradebook(tmp_path / "export.csv")
    for student in book.students:
        book.enter(student.row, book.column(mock.ASSIGNMENT, "week 9"), 87.5, 100)
    assert book.text() == text.replace("1;x;", "1;x;17,50")


def test_marks_for_canvas_are_scaled_by_its_row_of_points_or_refused(tmp_path):
    rows = [["Spring term"], ["Student", "ID", "Referee (5)"], ["Points\xa0possible", "", "20"]]
    book = Gradebook(write_rows(tmp_path / "export.csv", [*rows, ["A", "1", ""]]))
    book.enter(book.students[0].row, 2, 50, 100)
    assert book.text().startswith("\ufeffSpring term") and book.text().endswith("A,1,10.00\n")
    with pytest.raises(ValueError, match="lacks Canvas's row 'Points Possible'"):
        Gradebook(write_rows(tmp_path / "export.csv", [*rows[:2], ["A", "1", ""]]))


@pytest.mark.parametrize(
    "roster",
    ['"Ada"\n"007"\n', "sep=;\nada;\n007;\n;\n", "# Spring\nada,Ada Doe\n007\tAl Li\nLi, Bo\n"],
)
def test_a_roster_from_a_spreadsheet_lists_the_same_students(tmp_path, roster):
    mock.in_folders(tmp_path, {"ada": {"a.ipynb": b"{}"}, "Li, Bo": {"a.ipynb": b"{}"}})
    (tmp_path / "roster.txt").write_text(roster)
    assert [student.name for student in read_class(tmp_path)[0]] == ["007", "ada", "Li, Bo"]
