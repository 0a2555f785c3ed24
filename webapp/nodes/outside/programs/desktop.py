"""A notification on this computer's screen, through the program that each system has for it."""

import sys
from html import escape

from webapp.errors import Refusal
from webapp.nodes.outside.programs.running import Programs
from webapp.values import shorten

_APPLESCRIPT = "on run texts\ndisplay notification (item 2 of texts) with title (item 1 of texts)\nend run"
# Windows shows notifications only for an installed app, so these appear under PowerShell's name.
_POWERSHELL = r"""
$ErrorActionPreference = 'Stop'
$manager = [Windows.UI.Notifications.ToastNotificationManager, Windows.UI.Notifications, ContentType = WindowsRuntime]
$toast = $manager::GetTemplateContent([Windows.UI.Notifications.ToastTemplateType]::ToastText02)
$lines = $toast.GetElementsByTagName('text')
$lines.Item(0).InnerText = [string]$env:SCRUBJAY_TITLE
$lines.Item(1).InnerText = [string]$env:SCRUBJAY_MESSAGE
$app = '{1AC14E77-02E7-4E5D-B744-2EB1AE5198B7}\WindowsPowerShell\v1.0\powershell.exe'
$manager::CreateToastNotifier($app).Show([Windows.UI.Notifications.ToastNotification]::new($toast))
"""


def show(title: str, message: str) -> None:
    title, message = shorten(title or "Scrubjay", 200).replace("\0", ""), shorten(message, 2000).replace("\0", "")
    arguments, variables = command_for(sys.platform, title, message)
    try:
        with Programs() as programs:
            finished = programs.run(arguments, timeout=15, variables=variables)
    except Refusal as refusal:
        raise Refusal(f"The desktop notification was not shown. {refusal}") from None
    if finished.code:
        cause = shorten(" ".join(finished.stderr.split()), 300) or f"{arguments[0]} ended with code {finished.code}"
        raise Refusal(f"The desktop notification was not shown: {cause.rstrip('.')}. Is a desktop running?")


def command_for(platform: str, title: str, message: str) -> tuple[list[str], dict[str, str]]:
    """Arguments and environment variables. The texts are never part of a script."""
    if platform == "darwin":
        return ["osascript", "-e", _APPLESCRIPT, "--", title, message], {}
    if platform == "win32":
        texts = {"SCRUBJAY_TITLE": title, "SCRUBJAY_MESSAGE": message}
        return ["powershell", "-NoProfile", "-NonInteractive", "-Command", _POWERSHELL], texts
    # notify-send reads backslash escapes in the message, and the desktop then reads markup.
    return ["notify-send", "--app-name=Scrubjay", "--", title, escape(message, quote=False).replace("\\", "\\\\")], {}
