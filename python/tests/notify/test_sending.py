"""What a receiver gets, in each format, and what a failed delivery says."""

import sys

import pytest
from apprise.plugins.custom_json import NotifyJSON
from markdown_it import MarkdownIt

from seamgate.notify import sending
from seamgate.notify.formats import as_body, as_markdown
from seamgate.notify.message import Message, Section
from seamgate.notify.sending import send
from seamgate.render.values import without_quotation

ZERO_WIDTH = "\N{ZERO WIDTH SPACE}"
HOSTILE = [
    "<script>alert('x')</script> <at>boss</at> &amp;",
    "[click](http://example.invalid) ![x](y) www.example.invalid",
    "**bold** _it_ snake_case `code` ~~gone~~ a|b \\",
    "# heading",
    "- item",
    "1. item",
    "> quote",
    '@channel <!here> <@U123> x@everyone "quoted"',
]
MESSAGE = Message(
    "title", "failure", [Section(text, [text], ["key"], [[text]]) for text in HOSTILE]
)


def rendered(markdown):
    """The kinds of block that it makes, and each run of text. Any inline markup but bold fails."""
    tokens = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(markdown)
    inline = [child for token in tokens for child in token.children or ()]
    assert {child.type for child in inline} <= {"text", "strong_open", "strong_close"}
    texts = [child.content.replace(ZERO_WIDTH, "") for child in inline if child.content]
    return {token.tag for token in tokens} - {""}, texts


def pings(text):
    return [word for word in ("@channel", "@everyone", "<@U123>") if word in text.replace("\\", "")]


def test_the_summary_renders_as_the_text_that_went_in():
    markdown = as_markdown(MESSAGE)
    blocks, texts = rendered(markdown)
    assert blocks == {"h2", "h3", "ul", "li", "p", "table", "thead", "tbody", "tr", "th", "td"}
    assert texts == ["title", *(t for text in HOSTILE for t in (text, text, "key", text))]
    assert pings(markdown) == []


@pytest.mark.parametrize(
    ("url", "field"), [("json://{}/?format=markdown", "message"), ("mmost://{}/token", "text")]
)
def test_a_service_that_renders_markdown_shows_the_text_that_went_in(webhook, url, field):
    assert send([url.format(webhook.address)], MESSAGE) == []
    (body,) = (received[field].removeprefix("title\r\n") for received in webhook.received)
    blocks, texts = rendered(body.removeprefix("title\n"))
    assert blocks == {"p", "ul", "li"}
    assert texts == [t for text in HOSTILE for t in (text, text, f"Row: key = {text}")]
    assert pings(body) == [] and "<at>" not in body


def test_a_webhook_gets_plain_text(webhook):
    assert send([f"json://{webhook.address}/"], MESSAGE) == []
    (received,) = webhook.received
    assert (received["title"], received["type"]) == ("title", "failure")
    expected = "\n\n".join(f"{text}\n• {text}\n• Row: key = {text}" for text in HOSTILE)
    assert received["message"].replace(ZERO_WIDTH, "") == expected
    assert pings(received["message"]) == []


@pytest.mark.parametrize(("option", "part"), [("", "plain"), ("&format=html", "html")])
def test_mail_has_no_markup_of_the_datas(mailbox, option, part):
    people = "from=gate@example.invalid&to=team@example.invalid"
    assert send([f"mailto://{mailbox.address}?smtp=127.0.0.1&{people}{option}"], MESSAGE) == []
    (mail,) = mailbox.received
    body = mail.get_body(("html", "plain"))
    assert (mail["subject"], body.get_content_subtype()) == ("title", part)
    assert body.get_content().count("&lt;script&gt;" if option else "<script>") == 3


def test_a_value_cannot_start_a_line_or_move_the_cursor():
    message = Message("t", "warning", [Section("h", ["a\n## b\r\x1b[2J", "mail a@b.example"])])
    assert as_body(message, 100, markdown=False) == ("h\n• a\\n## b\\r\\x1b[2J\n• mail a@b.example")


def test_a_long_message_is_cut_between_lines_and_says_so():
    message = Message("t", "failure", [Section("h", ["x" * 40] * 100)])
    body = as_body(message, 200, markdown=False)
    assert body.splitlines() == [
        "h",
        *["• " + "x" * 40] * 3,
        "",
        "Cut short here. seamgate status has the rest.",
    ]


@pytest.mark.parametrize("form", ["text", "markdown", "html"])
@pytest.mark.parametrize(("body", "title"), [(1024, 0), (1024, 250), (400, 60), (160, 0), (67, 0)])
def test_a_message_fits_the_limits_of_its_service(webhook, monkeypatch, form, body, title):
    """Those of PagerDuty, Pushover, Splunk, a text message and APRS."""
    monkeypatch.setattr(NotifyJSON, "body_maxlen", body)
    monkeypatch.setattr(NotifyJSON, "title_maxlen", title)
    sections = [Section("fct is held", ["<&> é" * 9] * 100)]
    message = Message("seamgate, shop on prod. " * 20, "failure", sections)
    assert send([f"json://{webhook.address}/?format={form}"], message) == []
    (received,) = webhook.received
    assert len(received["message"]) <= body and len(received["title"]) <= title
    assert "seamgate, shop on prod" in received["title"] + received["message"]
    assert "fct is" in received["message"]


def test_each_failure_is_named_by_its_place_and_stops_no_other(webhook, monkeypatch, caplog):
    monkeypatch.setattr(sending, "PATIENCE_SECONDS", 3)
    caplog.set_level(0, "apprise")
    paths = ("hang-s3cret", "refuse-s3cret", "s3cret")
    urls = [*(f"json://{webhook.address}/{path}" for path in paths), "nonsense://s3cret"]
    assert send(urls, MESSAGE) == [
        "Notification URL 4 is not one that Apprise can use.",
        "Notification URL 1 (JSON) did not answer within 3s.",
        "Notification URL 2 (JSON) could not be reached, or refused the message.",
    ]
    assert len(webhook.received) == 1
    assert "s3cret" not in caplog.text


def test_without_apprise_it_names_the_extra(webhook, monkeypatch):
    monkeypatch.setitem(sys.modules, "apprise", None)
    (warning,) = send([f"json://{webhook.address}/"], MESSAGE)
    assert "seamgate[notify]" in warning


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("seam failed, with 2 failures", "seam failed, with 2 failures"),
        ("its build failed: Conversion Error: 'ann'", "its build failed (details left out)"),
        ("base: t could not run: 'ann'; overridden", "base: t could not run (details left out)"),
    ],
)
def test_a_quotation_is_left_out(text, kept):
    assert without_quotation(text) == kept
