from kbgit.cli.invocation import Invocation
from kbgit.features.setup.doctor import ERROR, OK, WARNING, doctor

_COLOURS = {OK: "green", WARNING: "yellow", ERROR: "red"}


def command(ctx: Invocation) -> int:
    """Check the vault, the agents' wiring, the back end and the injection budget.

    It calls no model. It exits 1 if something keeps kb from working.

    Example:
      kb doctor
    """
    checks = doctor(ctx.workspace)
    lines = []
    for check in checks:
        level = ctx.paint(check.level.ljust(7), _COLOURS[check.level])
        lines.append(f"{level}  {check.name:<10}  {check.message}")
        if check.hint:
            lines.append(f"{'':<21}hint: {check.hint}")
    is_healthy = all(check.level != ERROR for check in checks)
    ctx.emit({"ok": is_healthy, "checks": checks}, "\n".join(lines))
    return 0 if is_healthy else 1
