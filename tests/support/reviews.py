"""Small pull requests, and what the scripted Claude says in the two passes of a review."""

from difflib import unified_diff

PATH = "api/limiter.py"
BOUNDARY = "The limit lets one request too many through."


def added(path, *lines):
    header = f"diff --git a/{path} b/{path}\nnew file mode 100644\n--- /dev/null\n+++ b/{path}\n"
    return header + f"@@ -0,0 +1,{len(lines)} @@\n" + "".join(f"+{line}\n" for line in lines)


def edited(path, before, after, context=1):
    lines = unified_diff(before.splitlines(True), after.splitlines(True), f"a/{path}", f"b/{path}", n=context)
    return f"diff --git a/{path} b/{path}\n{''.join(lines)}"


def limiter(comparison="<="):
    return added(PATH, "def allowed(user):", "    count = memcached.get(user)", f"    return count {comparison} 100")


def finding(problem=BOUNDARY, line=3, severity="high", path=PATH, **more):
    quote = "memcached.get(user)" if line == 2 else "return count"
    usual = {"quote": quote, "category": "logic", "fix": "Compare strictly.", "shown_by": [], "suggestion": None}
    return {"path": path, "line": line, "severity": severity, "problem": problem} | usual | more


def drafts(team, *findings):
    team.claude.will("Review", {"summary": "Adds a limiter.", "findings": list(findings)})


def checks(team, rulings=None, fixed=(), conflicts=()):
    """Every candidate stands, and recurs wherever it can. A conflict is a problem and its evidence's words."""

    def output(asked):
        others = [other["id"] for other in asked.data["elsewhere"]]
        return {
            "rulings": [
                {"id": each["id"], "ruling": (rulings or {}).get(each["problem"], "stands"), "recurs": others}
                for each in asked.data["candidates"]
            ],
            "fixed": [each["id"] for each in asked.data["earlier"] if each["problem"] in fixed],
            "conflicts": [finding(problem, 2, evidence=[asked.id_of(words)]) for problem, words in conflicts],
        }

    team.claude.will("Check", output)


async def reviewed(team, *findings, **item):
    await team.github(7, **{"title": "Add a limiter", "author": "minji", "diff": limiter()} | item)
    drafts(team, *findings)
    checks(team)
    return await team.mention("U1", "review #7", id="ask")
