"""Send a message through Apprise, within a time limit.

A URL is a credential. Apprise's log and its errors can repeat one, so neither is passed on, and
a warning names a destination by its place in the list.
"""

import html
import logging
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from seamgate.notify.formats import as_body, inert
from seamgate.notify.message import Message

if TYPE_CHECKING:
    from apprise import NotifyBase

PATIENCE_SECONDS = 20.0
"""For all destinations together."""
LONGEST_BODY = 8_000
"""Characters, where a service takes more."""
_TITLE_MARKUP = 20
# These render Markdown in what Apprise sends them as text, and it escapes nothing for them.
_RENDER_MARKDOWN = ("Discord", "Guilded", "Mattermost", "Zulip")
_NO_APPRISE = "Notifications need Apprise 2 or later. Install the extra seamgate[notify]."


class _Delivery(threading.Thread):
    """A daemon, so that a receiver that never answers cannot keep the command from ending."""

    def __init__(self, label: str, service: "NotifyBase", message: Message) -> None:
        super().__init__(daemon=True)
        self.label, self.service, self.message = label, service, message
        self.is_delivered = False

    def run(self) -> None:
        from apprise import NotifyFormat, NotifyType

        with suppress(Exception):
            limit = min(self.service.body_maxlen, LONGEST_BODY)
            title = inert(self.message.title, min(self.service.title_maxlen or limit, limit // 2))
            wanted = self.service.resolve_format(NotifyFormat.TEXT)
            markdown = wanted == NotifyFormat.MARKDOWN or (
                wanted == NotifyFormat.TEXT and self.service.service_name in _RENDER_MARKDOWN
            )
            # Many services get the title as the start of the body.
            room = longest = limit - len(html.escape(title)) - _TITLE_MARKUP
            while True:
                body = as_body(self.message, longest, markdown=markdown)
                if wanted == NotifyFormat.HTML:
                    body = html.escape(body, quote=False).replace("\n", "<br/>")
                if len(body) <= room or longest <= 1:
                    break
                longest = longest * room // len(body)
            self.is_delivered = self.service.notify(
                body,
                title=title,
                notify_type=NotifyType(self.message.level),
                body_format=wanted,
            )


def send(urls: Sequence[str], message: Message | None) -> list[str]:
    """What went wrong, in words. With no message, it only checks that one could be sent."""
    if not urls:
        return []
    try:
        from apprise import Apprise, NotifyBase
    except ImportError:
        return [_NO_APPRISE]
    if not hasattr(NotifyBase, "resolve_format"):  # Before 2.0, it let markup through.
        return [_NO_APPRISE]
    logging.getLogger("apprise").disabled = True
    problems, deliveries = [], []
    for number, url in enumerate(urls, 1):
        label, services = f"Notification URL {number}", Apprise()
        if not services.add(url):
            problems.append(f"{label} is not one that Apprise can use.")
        if message:
            deliveries += [_Delivery(f"{label} ({s.service_name})", s, message) for s in services]
    deadline = time.monotonic() + PATIENCE_SECONDS
    for delivery in deliveries:
        delivery.start()
    for delivery in deliveries:
        delivery.join(max(deadline - time.monotonic(), 0))
        if delivery.is_alive():
            problems.append(f"{delivery.label} did not answer within {PATIENCE_SECONDS:g}s.")
        elif not delivery.is_delivered:
            problems.append(f"{delivery.label} could not be reached, or refused the message.")
    return problems
