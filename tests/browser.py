"""The report as Chromium shows and prints it."""

import html
import json
import os
import re
import shutil
import subprocess

import pytest

PHONE_WIDTH = 390
FLAGS = [
    *("--headless", "--no-first-run", "--hide-scrollbars", "--no-pdf-header-footer"),
    *(f"--disable-{part}" for part in ("gpu", "quic", "background-networking", "sync")),
    "--disable-component-update",
]
LOOK = """
    const page = this.contentDocument, all = selector => [...page.querySelectorAll(selector)];
    const decision = page.body.innerText;
    page.querySelector('#evidence > summary').click();

    // A figure that wraps, or leaves its box, has collided with its neighbour.
    const collisions = [];
    for (const box of all('.tiles b, .figure, .figure small, td, td small')) {
        for (const node of [...box.childNodes].filter(node => node.data)) {
            for (const figure of node.data.matchAll(/\\d[\\d,.]*\\d/g)) {
                const range = page.createRange(), around = box.getBoundingClientRect();
                range.setStart(node, figure.index);
                range.setEnd(node, figure.index + figure[0].length);
                const [line, next] = range.getClientRects();
                if (next || line.left < around.left - 1 || line.right > around.right + 1)
                    collisions.push(figure[0]);
            }
        }
    }
    const cells = row => [...row.cells].map(cell => cell.innerText.trim());
    seen.textContent = JSON.stringify({
        decision,
        collisions,
        text: page.body.innerText,
        width: page.documentElement.scrollWidth,
        scrolling: all('#decision .scroll').filter(box => box.scrollWidth > box.clientWidth).length,
        injected: all('img, script, u').length,
        charts: all('figure:has(svg)').map(chart => ({
            heading: chart.querySelector('h4').innerText,
            width: chart.querySelector('svg').clientWidth,
        })),
        tables: Object.fromEntries(
            all('.card[id]').map(card => [card.id, all(`#${card.id} tbody tr`).map(cells)])
        ),
        requests: this.contentWindow.performance.getEntriesByType('resource').length,
    })
"""


def on_a_phone(page, folder):
    """Before and after the evidence is opened. A window cannot be so narrow, so a frame is."""
    frame = f"""<meta charset="utf-8"><pre id="seen"></pre>
        <iframe style="width: {PHONE_WIDTH}px; border: 0" srcdoc="{html.escape(page)}"
            onload="{html.escape(LOOK)}"></iframe>"""
    dom = chromium(frame, folder, "--dump-dom")
    return json.loads(html.unescape(re.search(r'<pre id="seen">(.*?)</pre>', dom)[1]))


def printed_pages(page, folder):
    chromium(page, folder, f"--print-to-pdf={folder / 'page.pdf'}")
    return len(re.findall(rb"/Type\s*/Page\b", (folder / "page.pdf").read_bytes()))


def chromium(page, folder, *flags):
    browser = shutil.which("chromium") or shutil.which("chromium-browser")
    if not browser:
        pytest.skip("Chromium is not on PATH.")
    (folder / "page.html").write_text(page, encoding="utf-8")
    command = [browser, *FLAGS, *flags, f"--user-data-dir={folder / 'profile'}"]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        command.append("--no-sandbox")
    return subprocess.run(
        [*command, folder / "page.html"],
        capture_output=True,
        encoding="utf-8",
        check=True,
        timeout=120,
    ).stdout
