import errno
import os
from pathlib import Path

from webapp.nodes.triggers.folder_files import list_files, move


def test_a_file_moved_to_another_drive_is_on_disk_there_before_it_is_deleted(tmp_path, monkeypatch):
    (tray := tmp_path / "tray").mkdir()
    (source := tray / "a.txt").write_text("only copy")
    [file], replace, source_at_sync = list_files(tray, "*"), Path.replace, []

    def replace_within_a_drive(path, target):
        if path.parent != target.parent:
            raise OSError(errno.EXDEV, "Invalid cross-device link")
        return replace(path, target)

    monkeypatch.setattr(Path, "replace", replace_within_a_drive)
    monkeypatch.setattr(os, "fsync", lambda descriptor: source_at_sync.append(source.exists()))
    move(file, tmp_path / "done")
    [moved] = (tmp_path / "done").iterdir()
    assert (moved.name, moved.read_text(), moved.stat().st_mtime_ns) == ("a.txt", "only copy", file.modified_ns)
    assert source_at_sync and all(source_at_sync) and not source.exists()
