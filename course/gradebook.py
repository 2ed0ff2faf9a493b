"""A platform's list of students and marks, and a copy of it with our marks written in.

Three are known by their headers: Canvas's gradebook export, Moodle's grading worksheet and
Moodle's gradebook export. Every cell but those of the marks is copied as it is.
"""

import codecs
import csv
import io
import math
import re
from collections.abc import Collection, Sequence
from pathlib import Path

import pandas as pd

from companion.io.files import naming, read_bytes
from companion.io.sheets import text_lines
from course.downloads import Student, key
from course.sources import Assignment

NAMES = ("student", "full name", "first name", "firstname", "last name", "lastname", "surname")
IDS = ("sis login id", "sis user id", "username", "email address", "id number", "id")
MARKS = re.compile(r".*\((\d+|real)\)", re.IGNORECASE)  # Canvas's columns of marks, and Moodle's
NOT_OURS_TO_CHANGE = ("ex", "n/a")  # Canvas: excused, or not assigned


class Gradebook:
    """An export. A student's place in it is the number of their row."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with naming(path):
            content = read_bytes(path)
            self.bom = "\ufeff" if content.startswith(codecs.BOM_UTF8) else ""
            self.separator, self.rows, self.top = _table(list(text_lines(content, None)))
        self.header = [cell.strip().lower() for cell in self.rows[self.top]]
        for row in filter(None, self.rows[self.top :]):
            row += [""] * (len(self.header) - len(row))
        below = [row for row in range(self.top + 1, len(self.rows)) if self.rows[row]]
        self.maxima = next((r for r in below if self.name(r).lower() == "points possible"), None)
        self.students = [row for row in below if self.number(row) or self.ids(row)]

    def name(self, row: int) -> str:
        return " ".join(self._cells(row, NAMES))

    def number(self, row: int) -> str:
        """The number that the platform also puts in the names of files, if this export has it."""
        return "".join(re.findall(r"\d+", "".join(self._cells(row, ("id", "identifier"))))[:1])

    def ids(self, row: int) -> list[str]:
        """What an instructor may have told this student to type as their id."""
        cells = [key(cell) for cell in self._cells(row, IDS)]
        return [cell.partition("@")[0] for cell in cells] + cells

    def enrol(self, students: list[Student]) -> None:
        """Give each student their row and its ids. Those who are only here join ``students``."""
        rows = [self.find(student) for student in students]
        if students and not any(rows):
            raise ValueError(f"{self.path}: none of its students is among the submissions")
        for student, row in zip(students, rows, strict=True):
            if row and rows.count(row) == 1:
                student.row, student.ids = row, self.ids(row)
        for row in (row for row in self.students if rows.count(row) != 1):
            name = f"{self.name(row)}_{self.number(row) or self.ids(row)[0]}"
            folder = re.sub(r"[/\\]", " ", name).lstrip(".")
            students.append(Student(folder, row=row, ids=self.ids(row)))

    def find(self, student: Student) -> int | None:
        """The one row that can be this student's."""
        if not student.number:
            rows = [row for row in self.students if key(student.name) in self.ids(row)]
        elif {"id", "identifier"} & set(self.header):
            rows = [row for row in self.students if self.number(row) == student.number]
        else:
            name = _words(student.name.rpartition("_")[0])
            rows = [row for row in self.students if _words(self.name(row)) == name]
        return rows[0] if len(rows) == 1 else None

    def columns(self, graded: Collection[Assignment], title: str | None) -> dict[Assignment, int]:
        """A column of its own for each assignment."""
        columns = {assignment: self.column(assignment, title) for assignment in graded}
        if len(set(columns.values())) < len(columns):
            raise ValueError(f"{self.path}: one column takes one assignment: say which with --only")
        return columns

    def column(self, assignment: Assignment, title: str | None) -> int:
        """The column whose heading has ``title``, or by default the assignment's name or number."""
        if "identifier" in self.header and "grade" in self.header:
            if "scale" in self.header:
                raise ValueError(f"{self.path}: set the assignment's type of grade to points")
            return self.header.index("grade")
        columns = [number for number, name in enumerate(self.header) if MARKS.fullmatch(name)]
        number, _, word = assignment.name.partition("-")
        for words in [title] if title else [word or number, f"assignment {number}"]:
            pattern = re.compile(rf"(?<!\w){re.escape(words.lower())}(?!\w)")
            if len(found := [c for c in columns if pattern.search(self.header[c])]) == 1:
                return found[0]
        choices = ", ".join(repr(self.rows[self.top][column]) for column in columns) or "none"
        cause = f"say with --column which is for {assignment.name}; its columns of marks: {choices}"
        raise ValueError(f"{self.path}: {cause}")

    def enter(self, row: int, column: int, marks: float, out_of: float) -> bool:
        """Write marks, scaled to what the platform expects, unless the student is excused."""
        if self.rows[row][column].strip().lower() in NOT_OURS_TO_CHANGE:
            return False
        most = f"{out_of}"  # Moodle's gradebook does not say
        if self.maxima:
            most = self.rows[self.maxima][column]
        elif "maximum grade" in self.header:
            most = self.rows[row][self.header.index("maximum grade")]
        points = pd.to_numeric(most.replace(",", "."), errors="coerce")
        if not 0 < points < math.inf:
            raise ValueError(f"{self.path}: the assignment must be worth points, not {most!r}")
        text = f"{marks * points / out_of:.2f}"
        self.rows[row][column] = text.replace(".", ",") if "," in most else text
        return True

    def text(self) -> str:
        text = io.StringIO()
        csv.writer(text, delimiter=self.separator, lineterminator="\n").writerows(self.rows)
        return self.bom + text.getvalue()

    def _cells(self, row: int, names: Sequence[str]) -> list[str]:
        cells = (self.rows[row][self.header.index(n)].strip() for n in names if n in self.header)
        return list(filter(None, cells))


def _table(lines: list[str]) -> tuple[str, list[list[str]], int]:
    """The separator, the rows and the place of the header."""
    for separator in ",;\t":
        try:
            rows = list(csv.reader(lines, delimiter=separator))
        except csv.Error as error:
            raise ValueError(f"this is not a CSV file: {error}") from None
        for top, row in enumerate(rows[:20]):
            names = {cell.strip().lower() for cell in row}
            if names & {*NAMES, "identifier"} and names & {*IDS, "identifier"}:
                return separator, rows, top
    raise ValueError("this is no export of Canvas or Moodle: it must be CSV, with English headings")


def _words(name: str) -> list[str]:
    """Moodle takes punctuation out of a file's name, and a site may put the surname first."""
    return sorted(re.sub(r"[^\w\s]", "", key(name).replace("_", " ")).split())
