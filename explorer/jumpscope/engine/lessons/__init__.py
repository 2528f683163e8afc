"""Lessons: scenes with words, kept in one TOML file. Needs no Qt, and torch only to replay."""

from jumpscope.engine.lessons.capture import capture
from jumpscope.engine.lessons.checking import check_lesson
from jumpscope.engine.lessons.model import Lesson, Slide
from jumpscope.engine.lessons.reading import SUFFIX, find_lesson, read_lesson, shipped_lessons
from jumpscope.engine.lessons.writing import save_lesson, write_lesson

__all__ = [
    "SUFFIX",
    "Lesson",
    "Slide",
    "capture",
    "check_lesson",
    "find_lesson",
    "read_lesson",
    "save_lesson",
    "shipped_lessons",
    "write_lesson",
]
