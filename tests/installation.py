"""Install sallyanne as a user would, outside the checkout, and use it.

python tests/installation.py         # from a wheel
python tests/installation.py --git   # from this repository's last commit
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
LOOK = "Where will Nadia look for the key?"
EXTRAS = """
import asyncio, inspect_ai, openai, sallyanne.answers.llm
from distributed import Client as _
from mcp import Client, StdioServerParameters

async def tools():
    async with Client(StdioServerParameters(command="env/bin/sallyanne", args=["mcp"])) as client:
        return sorted(tool.name for tool in (await client.list_tools()).tools)

print(*asyncio.run(tools()))
(log,) = inspect_ai.eval(
    "sallyanne/generated", task_args={"stories": 1}, model="none", display="none",
    solver=inspect_ai.solver.SolverSpec("sallyanne/tracker"),
)
print("accuracy", log.results.scores[0].metrics["accuracy"].value)
"""
PLAYGROUND = """
import sallyanne.web.page, sallyanne.web.server, uvicorn
print(ascii(sallyanne.web.page.playground()))
"""


def run(*command, expect="", status=0):
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode != status or expect not in done.stdout + done.stderr:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{done.stdout}{done.stderr}")
    return done.stdout.strip()


def check(from_git):
    run(sys.executable, "-m", "venv", "env")
    install = ("env/bin/pip", "install", "--constraint", ROOT / "constraints.txt")
    source = f"git+file://localhost{ROOT.as_posix()}"
    if not from_git:
        run("env/bin/pip", "wheel", "--no-deps", "--wheel-dir", "dist", ROOT)
        source = next(Path("dist").glob("*.whl")).resolve().as_uri()
    run(*install, f"sallyanne @ {source}")
    package = run("env/bin/python", "-c", "import sallyanne; print(*sallyanne.__path__)")
    story = Path(package) / "examples" / "flatmates.txt"
    ask = ("env/bin/sallyanne", "ask", story, LOOK)
    run(*ask, expect="teapot")
    run("env/bin/sallyanne", "view", story, "-o", "page.html")
    run("env/bin/python", story.with_name("umbrella_assistant.py"), expect="sports bag")
    run(*ask, "--model", "witness-net", expect="needs the neural extra", status=2)
    run(*install, f"sallyanne[neural,cluster,serve,llm,mcp,inspect] @ {source}")
    run(*ask, "--model", "witness-net", expect="teapot")
    run("env/bin/python", "-c", EXTRAS, expect="prompt set undo who_knows\naccuracy 1.0")
    run("env/bin/python", "-c", PLAYGROUND, expect="Sally hides the marble")
    print(f"Installed from {'git' if from_git else 'a wheel'}: the core and each extra work.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        check("--git" in sys.argv)
