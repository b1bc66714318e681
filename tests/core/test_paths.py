"""What differs on Windows, as far as it can be tried elsewhere."""

import ntpath
import os
from pathlib import PureWindowsPath
from types import SimpleNamespace

import pytest

import playprobe
from playprobe.core import paths
from tests.test_package import VAULT


@pytest.fixture
def windows(monkeypatch):
    monkeypatch.setattr(paths, "os", SimpleNamespace(path=ntpath, sep="\\"))
    monkeypatch.setattr(paths, "sys", SimpleNamespace(platform="win32"))


@pytest.mark.parametrize(
    ("path", "seen"), [(r"C:\work\a.csv", "../a.csv"), (r"D:\work\a.csv", "D:/work/a.csv")]
)
def test_a_path_on_another_drive_stays_whole(windows, path, seen):
    assert paths.path_from(PureWindowsPath(r"C:\work\out"), path) == seen


def test_a_command_is_quoted_and_split_as_windows_does(windows):
    words = ["replay", r"out\a.json", "my game\\", "avoid=a|b", 'say "hi"']
    assert paths.command_line(words) == r'replay out\a.json "my game\\" "avoid=a|b" "say ""hi"""'
    line = r""""C:\My Games\g.exe" Ann's\save"""
    assert paths.split_command(line) == [r"C:\My Games\g.exe", r"Ann's\save"]


def test_a_run_needs_no_call_that_windows_lacks(tmp_path, monkeypatch):
    for name in ("pread", "pwrite", "killpg", "fork"):
        monkeypatch.delattr(os, name)
    assert playprobe.play(VAULT, out=tmp_path, steps=50, min_coverage=0).exit == 0
