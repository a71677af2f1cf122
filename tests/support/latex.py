"""Compile exported tables with the real pdflatex, in an article that loads no package."""

import re
import subprocess

FAULTS = re.compile(r"^(?:! |Overfull|Missing character|LaTeX Warning: Float too large).*", re.M)


def faults_of(pdflatex, tables, options, folder):
    """Return each error, overfull box, missing character and float that is taller than a page."""
    body = "Some text.\n".join(f"{table}\\clearpage\n" for table in tables)
    source = (
        f"\\documentclass[{options}]{{article}}\n\\begin{{document}}\n{body}\\end{{document}}\n"
    )
    (folder / "paper.tex").write_text(source, "utf-8")
    command = [pdflatex, "-interaction=nonstopmode", "-no-shell-escape", "paper.tex"]
    done = subprocess.run(command, cwd=folder, capture_output=True, timeout=300, check=False)
    faults = FAULTS.findall((folder / "paper.log").read_text("latin-1"))
    assert faults or done.returncode == 0, done.stdout
    return faults
