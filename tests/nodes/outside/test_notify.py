import asyncio
import email
import email.policy
import io
import json
import logging
import ssl
import sys
import threading

import pytest
import trustme
from aiosmtpd.smtp import SMTP, AuthResult

from tests.support.building import line, node
from tests.support.site import Answer
from tests.support.wire import ClosedPort
from webapp.database import vault
from webapp.engine import inbox
from webapp.nodes.outside.programs.desktop import command_for


class Mailbox:
    def __init__(self):
        self.envelopes = []
        self.tls = None
        self.verdict = "250 OK"

    async def handle_DATA(self, server, session, envelope):
        self.envelopes.append(envelope)
        return self.verdict

    def address(self, password="hunter22"):
        return f"mailto://sender:{password}@127.0.0.1:{self.port}?from=jay@a.example&to=owner@a.example"


@pytest.fixture
def mailbox():
    def authenticate(server, session, envelope, mechanism, login):
        return AuthResult(success=login.password == b"hunter22", handled=False)

    mailbox, loop = Mailbox(), asyncio.new_event_loop()

    def smtp():
        options = {"authenticator": authenticate, "auth_require_tls": False, "tls_context": mailbox.tls}
        return SMTP(mailbox, hostname="test", loop=loop, **options)

    server = loop.run_until_complete(loop.create_server(smtp, "127.0.0.1", 0))
    mailbox.port = server.sockets[0].getsockname()[1]
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()
    yield mailbox
    loop.call_soon_threadsafe(loop.stop)
    thread.join()
    server.close()


def notify(**settings):
    return line(node("Tell", "notify", **settings))


def test_the_inbox_is_the_default_and_the_item_passes_on():
    assert notify(title="Order {{ input.id }}", message="Paid").output({"id": 7}) == [{"id": 7}]
    notify().output({"id": 8})
    bare, worded = inbox.newest(5)
    assert (worded.title, worded.message, json.loads(bare.message)) == ("Order 7", "Paid", {"id": 8})


def test_mail_arrives_with_data_as_text(mailbox):
    vault.set_secret("MAIL", mailbox.address())
    workflow = notify(to="{{ secrets.MAIL }}", title="{{ input.title }}", message="Grüße <b>1 & 2</b>")
    workflow.output({"title": "Tee für 2\r\nBcc: other@a.example"})
    [envelope] = mailbox.envelopes
    mail = email.message_from_bytes(envelope.content, policy=email.policy.default)
    assert envelope.rcpt_tos == ["owner@a.example"]
    assert mail["Subject"] == "Tee für 2 Bcc: other@a.example"
    assert "Grüße <b>1 & 2</b>" in mail.get_body(("plain",)).get_content()
    assert "<b>" not in mail.get_body().get_content() or mail.get_body().get_content_type() == "text/plain"


def test_mail_that_is_not_accepted_fails_with_the_reason_and_without_the_password(mailbox, monkeypatch):
    logged = io.StringIO()
    monkeypatch.setattr(logging.root, "handlers", [logging.StreamHandler(logged)])
    message = notify(to=mailbox.address("wr0ng-pass"), message="Hi").failure()
    assert "not delivered" in message and "535" in message and "wr0ng-pass" not in message
    assert "mailto:" not in logged.getvalue() and "submitting" not in logged.getvalue()
    mailbox.verdict = "552 Mailbox full"
    assert "Mailbox full" in notify(to=mailbox.address(), message="Hi").failure()
    with ClosedPort() as port:
        assert "refused" in notify(to=f"mailto://{port.address}?from=jay@a.example", message="Hi").failure()


def test_a_web_service_gets_the_message_and_can_be_tried_again(site, clock):
    answers = [Answer("", 500), Answer("", 500), {}]
    site.routes["/t0ken-path"] = lambda call: answers.pop(0)
    to = site.url.replace("http", "json") + "/t0ken-path"
    message = notify(to=to, title="Hi", message="There").failure()
    assert "500" in message and "t0ken-path" not in message
    notify(to=to, title="Only a title", retries=1).output()
    assert [call.json["message"] for call in site.calls] == ["There", "Only a title", "Only a title"]


def test_a_destination_is_never_shown_whole(mailbox):
    workflow = notify(to=mailbox.address(), message="Hi")
    outcome = workflow.run(dry=True)
    declared = workflow.plan.by_name["Tell"].node
    assert outcome.would and not mailbox.envelopes
    assert "hunter22" not in f"{outcome.would} {declared.summary()} {declared.touches()}"
    assert "hunter22" not in notify(to="nosuch://me:hunter22@127.0.0.1").failure()


def test_a_destination_that_is_none_fails():
    assert notify(to="owner@a.example").codes == {"invalid-setting"}
    assert "empty" in notify(to="{{ input.missing }}").failure()


@pytest.mark.skipif(sys.platform != "linux", reason="other systems have other programs for it")
def test_the_desktop_is_told_through_its_program_and_a_refusal_fails(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    workflow = notify(to="desktop", title="--help", message=r"<b> C:\new")
    assert "notify-send" in workflow.failure()
    program = tmp_path / "notify-send"
    program.write_text('#!/bin/sh\nprintf "%s\\n" "$@" > "$0.said"')
    program.chmod(0o700)
    workflow.output()
    assert (tmp_path / "notify-send.said").read_text().splitlines()[1:] == ["--", "--help", r"&lt;b&gt; C:\\new"]
    program.write_text("#!/bin/sh\necho No session >&2; exit 1")
    assert "No session" in workflow.failure()


@pytest.mark.parametrize("platform", ["darwin", "win32"])
def test_texts_are_never_part_of_a_desktops_script(platform):
    arguments, variables = command_for(platform, "A title", "A message")
    assert [part for part in [*arguments, *variables.values()] if "A title" in part] == ["A title"]


def test_a_mail_servers_certificate_must_be_trusted_by_the_system(mailbox, tmp_path, monkeypatch):
    authority, mailbox.tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(mailbox.tls)
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    workflow = notify(to=f"{mailbox.address()}&mode=starttls", message="Hello")
    assert "not delivered" in workflow.failure() and not mailbox.envelopes
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))
    workflow.output()
    assert len(mailbox.envelopes) == 1
