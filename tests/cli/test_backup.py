from tests.support.building import stored


def test_a_backup_gets_a_dated_name_and_restores(scrubjay):
    scrubjay("store", "set", "k", "then")
    name = scrubjay("backup").stdout.strip()
    assert name.startswith("scrubjay-20")
    scrubjay("store", "set", "k", "now")

    assert "0 workflows, 1 entry and 0 runs" in scrubjay("restore", name, "--dry-run").stdout
    assert stored() == {"k": "now"}
    kept = scrubjay("restore", name).stdout.split("To take it back, restore ")[1].strip()
    assert stored() == {"k": "then"}
    scrubjay("restore", kept)
    assert stored() == {"k": "now"}


def test_a_backup_restores_into_a_folder_that_is_not_there_yet(scrubjay):
    scrubjay("store", "set", "k", "v")
    scrubjay("backup", "moved")
    assert scrubjay("restore", "moved", "--data-dir", "new").stdout.endswith("Restored.\n")
    assert scrubjay("--data-dir", "new", "store", "get", "k").stdout == '"v"\n'
