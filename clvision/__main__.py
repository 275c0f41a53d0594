"""The `clvision` command. It loads next to nothing until it knows whether a worker runs."""

import os
import sys


def _prepare_standard_files() -> None:
    # The next file to be opened would take the number of one that is closed, and get its text.
    # Each is opened the wrong way round, so that using it is an error.
    for number, mode in enumerate((os.O_WRONLY, os.O_RDONLY, os.O_WRONLY)):
        try:
            os.fstat(number)
        except OSError:
            os.set_inheritable(os.open(os.devnull, mode), True)
    sys.stdout = sys.stdout or open(1, "w", closefd=False)  # noqa: SIM115
    sys.stderr = sys.stderr or open(2, "w", closefd=False)  # noqa: SIM115
    # Help has signs, such as ≤, that not every encoding has.
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]


def main() -> None:
    _prepare_standard_files()
    from clvision.cli import client

    status = client.try_worker(sys.argv[1:])
    if status is not None:
        client.leave(status)
    import gc

    gc.disable()  # until Console.ready
    from clvision.cli.main import run_and_exit

    run_and_exit(sys.argv[1:])


if __name__ == "__main__":
    main()
