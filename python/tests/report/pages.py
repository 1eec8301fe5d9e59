"""A report's HTML as a tree to assert on, and as Chromium lays it out."""

import html
import json
import os
import re
import shutil
import subprocess
from html.parser import HTMLParser

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
OFFLINE = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync"
)
# Run on each frame, once every <details> is open.
MEASURE = """
onload = () => document.querySelector("output").textContent = JSON.stringify(
  [...document.querySelectorAll("iframe")].map(({contentWindow: view, contentDocument: page}) => {
    const all = (selector) => [...page.querySelectorAll(selector)];
    const box = (node) => node.getBoundingClientRect();
    all("details").forEach((node) => node.open = true);
    const style = view.getComputedStyle(page.body);
    return {
      overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
      colours: [style.color, style.backgroundColor],
      fetched: view.performance.getEntriesByType("resource").length,
      tags: [...new Set(all("*").map((node) => node.localName))],
      charts: all("svg").map((node) => box(node).width),
      cut_labels: all("svg text").filter((node) => {
        const text = box(node), chart = box(node.closest("figure"));
        return text.left < chart.left - 8 || text.right > chart.right + 8 || text.top < chart.top;
      }).map((node) => node.textContent),
      text: page.body.innerText,
    };
  }));
"""


class Page(HTMLParser):
    """The text and the start tags of some HTML, without its CSS."""

    def __init__(self, source):
        super().__init__()
        self.source, self.tags, self._texts = source, [], []
        self.feed(re.sub(r"<style>.*?</style>", "", source, flags=re.S))
        self.text = " ".join(" ".join(self._texts).split())

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))

    def handle_data(self, data):
        self._texts.append(data)

    def all(self, tag):
        """Each such element. They must not nest."""
        return [Page(part) for part in re.findall(rf"<{tag}\b.*?</{tag}>", self.source, re.S)]

    def one(self, tag, containing):
        (found,) = (part for part in self.all(tag) if containing in part.source)
        return found

    def section(self, name):
        return self.one("section", f'<section id="{name}">')


def laid_out(source, folder, screens):
    """What MEASURE finds on each (width, colour scheme). A frame can be narrower than a window."""
    frames = "".join(
        f'<iframe style="width: {width}px; color-scheme: {scheme}" srcdoc="{html.escape(source)}">'
        "</iframe>"
        for width, scheme in screens
    )
    file = folder / "frames.html"
    file.write_text(
        f'<meta charset="utf-8"><output></output>{frames}<script>{MEASURE}</script>', "utf-8"
    )
    as_root = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    profile = f"--user-data-dir={folder / 'chromium'}"
    command = [CHROMIUM, *OFFLINE.split(), *as_root, profile, "--dump-dom", file.as_uri()]
    dumped = subprocess.run(command, capture_output=True, check=True, timeout=120).stdout.decode()
    return json.loads(html.unescape(re.search("<output>(.*?)</output>", dumped, re.S)[1]))
