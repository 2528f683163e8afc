"""Runs `jumpscope check` in a process of its own, so the window plays on and can always end it."""

import html
import json
import sys
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QProcess
from PySide6.QtWidgets import QDialog, QProgressBar, QTextBrowser, QWidget

from jumpscope.engine.checking.verdict import Verdict, tally
from jumpscope.gui.theme import Theme
from jumpscope.gui.widgets import button, column, label, row, with_role

SIZE = 680, 480
_MARKS = {"ok": ("✓", "green"), "failed": ("✗", "warning"), "skipped": ("–", "muted")}


class CheckDialog(QDialog):
    def __init__(self, name: str, files: Sequence[Path], theme: Theme, parent: QWidget) -> None:
        """`files` are the plugins that were loaded by path."""
        super().__init__(parent)
        self.setWindowTitle(f"Check {name}")
        self.resize(*map(theme.px, SIZE))
        self._theme = theme
        self.verdicts: list[Verdict] = []
        self.status = label("Checking…", "muted", wrap=True)
        self.page = with_role(QTextBrowser(openLinks=False), "card")
        self.page.document().setDocumentMargin(theme.px(10))
        self.progress = QProgressBar(textVisible=False, maximum=0)
        self.progress.setFixedWidth(theme.px(90))
        self.again, close = button("Check again"), button("Close", "primary")
        self.again.clicked.connect(self.start)
        close.clicked.connect(self.close)
        close.setDefault(True)
        foot = row(self.progress, self.status, self.again, close, gap=theme.px(8))
        foot.setStretchFactor(self.status, 1)
        title = label(f"Checking {name}", "title", wrap=True)
        self.setLayout(layout := column(title, self.page, foot, gap=theme.px(12)))
        layout.setContentsMargins(theme.margins(18, 18, 18, 18))
        self._process = QProcess(self)
        self._process.setProgram(sys.executable)
        # -P keeps the current folder off the import path.
        words = ["-P", "-m", "jumpscope", *(f"--plugin={file}" for file in files)]
        self._process.setArguments([*words, "check", "--json", "--", name])
        self._process.readyReadStandardOutput.connect(self._read)
        self._process.finished.connect(self._finish)
        self.finished.connect(self._end_process)
        self.start()

    def start(self) -> None:
        self.verdicts = []
        self.page.clear()
        self.status.setText("Checking…")
        self.again.setEnabled(False)
        self.progress.show()
        self._process.start()

    def _end_process(self) -> None:
        self._process.kill()
        self._process.waitForFinished()

    def _read(self) -> None:
        while self._process.canReadLine():
            try:
                self.verdicts.append(Verdict(**json.loads(bytes(self._process.readLine().data()))))
            except (ValueError, TypeError):
                continue  # The plugin printed something.
        self.page.setHtml(self._as_html())

    def _finish(self) -> None:
        errors = bytes(self._process.readAllStandardError().data()).decode(errors="replace")
        ended = self._process.exitStatus() == QProcess.ExitStatus.NormalExit
        failed = any(verdict.outcome == "failed" for verdict in self.verdicts)
        last_words = errors.strip().rpartition("\n")[2]
        whole = ended and self._process.exitCode() == failed
        self.status.setText(tally(self.verdicts) if whole else f"It ended early. {last_words}")
        self.progress.hide()
        self.again.setEnabled(True)

    def _as_html(self) -> str:
        shades, rows, subject = self._theme.shades, [], None
        for verdict in self.verdicts:
            if verdict.subject != subject:
                gap, subject = 0 if subject is None else 12, verdict.subject
                cell = f'<td colspan="2" style="padding-top: {gap}px; font-weight: 600">'
                rows.append(f"<tr>{cell}{html.escape(subject)}</td></tr>")
            mark, colour = _MARKS[verdict.outcome]
            remark = html.escape(verdict.remark)
            if verdict.outcome == "ok":
                remark = f'&nbsp; <span style="color: {shades["muted"]}">{remark}</span>'
            else:
                remark = f'<br><span style="color: {shades[colour]}">{remark}</span>'
            rows.append(
                f'<tr><td width="{self._theme.px(22)}" style="color: {shades[colour]}">{mark}</td>'
                f"<td>{html.escape(verdict.claim)}{remark}</td></tr>"
            )
        return f'<table cellpadding="2">{"".join(rows)}</table>'
