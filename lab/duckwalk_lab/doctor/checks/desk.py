"""The agent and what it needs at the desk. Only a laptop imports this."""

import os
import sys

from duckwalk_agent.installation.service import service_steps, this_service
from duckwalk_agent.installation.shell_hook import hook_steps, start_up_file
from duckwalk_agent.installation.steps import shown
from duckwalk_agent.shell.hooks import SHELLS, shell_name
from duckwalk_lab.doctor.findings import Finding, Verdict
from duckwalk_lab.doctor.visit import Visit

_SET_UP = "Run: duckwalk setup"


def agent(visit: Visit) -> Finding:
    if visit.is_running:
        return Finding(Verdict.OK, "It is running.")
    detail = "It is not running, so no nudge goes out and no walk comes home."
    if this_service(visit.engines.folders).path.exists():
        return Finding(Verdict.FAILED, detail, "Run `duckwalk agent` to see what stops it, and then: duckwalk setup")
    return Finding(Verdict.FAILED if visit.keys[0].is_paired else Verdict.WARNING, detail, _SET_UP)


def service(visit: Visit) -> Finding:
    folders = visit.engines.folders
    path = (ours := this_service(folders)).path
    if not path.exists():
        return Finding(Verdict.WARNING, "None is installed, so the agent does not start when you log in.", _SET_UP)
    if sys.platform == "linux" and not visit.machine.output(["systemctl", "--user", "is-enabled", path.name]):
        return Finding(Verdict.WARNING, f"{shown(path)} is not enabled.", f"Run: systemctl --user enable {path.name}")
    if visit.is_running and any(service_steps(ours, folders)):
        return Finding(Verdict.WARNING, f"{shown(path)} starts another installation of DuckWalk.", _SET_UP)
    return Finding(Verdict.OK, f"{shown(path)} is installed.")


def shell_hook(visit: Visit) -> Finding:
    hooked = [shell for shell in SHELLS if not any(hook_steps(shell, visit.engines.folders))]
    if (yours := shell_name(os.environ.get("SHELL") or "bash")) in SHELLS and yours not in hooked:
        detail = f"It is not in {shown(start_up_file(yours))}, so the agent does not see how your commands end."
        return Finding(Verdict.WARNING, detail, _SET_UP)
    if not hooked:
        return Finding(Verdict.ABSENT, f"There is none for {yours}.", "Run your tests with: duckwalk run -- CMD")
    return Finding(Verdict.OK, f"It is set up for {', '.join(hooked)}.")


def git(visit: Visit) -> Finding:
    if version := visit.machine.output(["git", "--version"]).strip():
        return Finding(Verdict.OK, f"{version}.")
    remedy = "Run: sudo apt install git, or on a Mac: xcode-select --install"
    return Finding(Verdict.WARNING, "It does not run, so a breadcrumb has no diff.", remedy)


def ocr(visit: Visit) -> Finding:
    if "eng" in visit.machine.output(["tesseract", "--list-langs"]).split():
        return Finding(Verdict.OK, "Tesseract reads English.")
    remedy = "Run: sudo apt install tesseract-ocr, or on a Mac: brew install tesseract"
    return Finding(Verdict.ABSENT, "Without Tesseract and its English, screenshots cannot be read.", remedy)
