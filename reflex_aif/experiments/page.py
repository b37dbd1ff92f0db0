"""The page of verdicts. It holds its own figures, so it can be sent as one file."""

import base64
from html import escape
from pathlib import Path

import matplotlib as mpl
from matplotlib.rcsetup import cycler

from reflex_aif import __version__
from reflex_aif.experiments.reproduction import Finding, Reproduction, labelled, verdict
from reflex_aif.view.style import PALETTE, figure

_TITLE = "Classic experiments on the human arm"
_KEY = (
    "In the figures, a dot on a bar is a seed. A band is one standard deviation either side, or in "
    "the experiments on learning the 95% interval of the mean."
)
_STANDINGS = (
    "A result that is built in follows directly from a parameter, timer or threshold, and is no "
    "evidence for the theory. One that is fitted was in view when the parameters were set, so it "
    "shows only that the model can do this. One that is predicted was not."
)
_COLUMNS = ("Claim", "Criterion", "Ours", "Published", "Standing", "Verdict")
_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; max-width: 76em; margin: 2em auto; padding: 0 1em }
h2 { margin-top: 2.5em }
img { max-width: 100% }
table { border-collapse: collapse; width: 100% }
th, td { border-top: 1px solid #ddd; padding: .4em .6em; text-align: left; vertical-align: top }
nav { columns: 32em }
.holds { color: #00704f }
.built-in, .partly-built-in { color: #555 }
.fails { color: #b34700 }
"""


def save_figure(finding: Finding, path: Path) -> None:
    """An experiment draws in "C0", "C1" and so on, which are the shared palette here."""
    with mpl.rc_context({"axes.prop_cycle": cycler(color=PALETTE)}), figure(path, 12, 4) as canvas:
        finding.experiment.draw(canvas, finding.data)


def save_page(reproduction: Reproduction, folder: Path, figures: bool = True) -> None:
    """Write index.html, and a PNG for each experiment."""
    links, sections = [], []
    for finding in reproduction.findings:
        experiment, image = finding.experiment, ""
        name, title = escape(experiment.name), escape(experiment.title)
        if figures and finding.data:
            save_figure(finding, path := folder / f"{experiment.name}.png")
            pixels = base64.b64encode(path.read_bytes()).decode()
            image = f'<img alt="{title}" src="data:image/png;base64,{pixels}">'
        link = f'<a href="#{name}">{title}</a> ({finding.standing})'
        links.append(f"<div>{_mark(finding.verdict)} {link}</div>")
        sections += [
            f'<h2 id="{name}">{title}: {_mark(finding.verdict)}</h2>',
            f"<p>{escape(experiment.protocol)}</p>",
            image,
            _table(finding),
        ]
    page = [
        '<!doctype html><html lang="en"><meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{_TITLE}</title><style>{_STYLE}</style><h1>{_TITLE}</h1>",
        f"<p><b>{escape(reproduction.headline)}</b> All use the default parameters of reflex-aif "
        f"{__version__}: an experiment changes only its protocol and its lesion or control.</p>",
        f"<p>{_STANDINGS}</p>",
        f"<p>{_KEY}</p>" if figures else "",
        f"<nav>{''.join(links)}</nav>",
        *sections,
        "</html>\n",
    ]
    (folder / "index.html").write_text("\n".join(page), encoding="utf-8")


def _mark(words: str) -> str:
    return f'<b class="{words.lower().replace(" ", "-")}">{words}</b>'


def _table(finding: Finding) -> str:
    rows = ["".join(f"<th>{column}</th>" for column in _COLUMNS)]
    for check in finding.checks:
        known = check.published or ("" if check.control else "Known only as a pattern")
        texts = (labelled(check), check.criterion, check.ours, known, check.standing)
        rows.append("".join(f"<td>{c}</td>" for c in (*map(escape, texts), _mark(verdict(check)))))
        if check.built_in:
            rows.append(f'<td></td><td colspan="5" class="built-in">{escape(check.built_in)}</td>')
        if check.reason:
            rows.append(f'<td></td><td colspan="5" class="fails">{escape(check.reason)}</td>')
    return "<table>\n" + "".join(f"<tr>{row}</tr>\n" for row in rows) + "</table>"
