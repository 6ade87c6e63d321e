import subprocess

from tests import needs


def assert_compiles(body, folder, engine="pdflatex"):
    preamble = "\\documentclass{article}\\usepackage{booktabs}\\begin{document}\n"
    (folder / "paper.tex").write_text(f"{preamble}{body}\\end{{document}}\n", "utf-8")
    command = [needs.program(engine), "-halt-on-error", "-interaction=nonstopmode", "paper.tex"]
    result = subprocess.run(command, cwd=folder, capture_output=True, timeout=120)
    assert result.returncode == 0, result.stdout.decode(errors="replace")[-1500:]
    assert (folder / "paper.pdf").stat().st_size
