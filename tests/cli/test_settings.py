from webapp.database import vault


def test_an_instance_is_added_given_variables_and_deleted(scrubjay):
    scrubjay("instance", "add", "shop")
    assert "already" in scrubjay("instance", "add", "shop", exits=1).stderr
    scrubjay("instance", "set", "shop", "offset", "-5", "--format", "number")
    scrubjay("instance", "set", "shop", "region", "eu")
    scrubjay("instance", "unset", "shop", "region")
    assert scrubjay("instance", "list").stdout == 'default\t{}\nshop\t{"offset":-5}\n'

    scrubjay("instance", "delete", "shop", input="n\n", exits=1)
    scrubjay("instance", "delete", "shop", "--yes")
    assert scrubjay("instance", "list").stdout == "default\t{}\n"


def test_a_secret_is_piped_in_and_never_printed(scrubjay):
    scrubjay("instance", "add", "shop")
    scrubjay("secret", "set", "TOKEN", input="hunter two\n")
    scrubjay("secret", "set", "TOKEN", "its own", "--instance", "shop")
    assert [vault.read().secrets_for(name)["TOKEN"] for name in ("default", "shop")] == ["hunter two", "its own"]
    assert scrubjay("secret", "list").stdout == "TOKEN\nTOKEN\tshop\n"

    scrubjay("secret", "delete", "TOKEN")
    assert "no secret named" in scrubjay("secret", "delete", "TOKEN", exits=2).stderr
    assert "no instance named" in scrubjay("secret", "set", "A", "b", "--instance", "shp", exits=2).stderr


def test_a_piped_secret_is_read_as_utf_8_or_refused(scrubjay):
    scrubjay("secret", "set", "TOKEN", input="grüße\r\n".encode("utf-8-sig"))
    assert "not UTF-8" in scrubjay("secret", "set", "TOKEN", input=b"gr\xfc\xdfe", exits=2).stderr
    assert vault.read().secrets_for("default")["TOKEN"] == "grüße"
