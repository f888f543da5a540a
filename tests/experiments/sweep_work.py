"""Work for the sweep tests, in a module that worker processes can import."""

import os
import signal
import time
from pathlib import Path


def square(settings, log, fatal=None):
    """Logs each start. The first time that it meets the fatal number, it kills its own process."""
    number = settings["number"]
    with Path(log).open("a+") as file:
        file.seek(0)
        is_first = str(number) not in file.read().split()
        print(number, file=file)
    if number == fatal and is_first:
        os.kill(os.getpid(), signal.SIGKILL)
    time.sleep(0.02)
    return {"square": number**2}
