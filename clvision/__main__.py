"""The `clvision` command. It loads next to nothing until it knows whether a worker runs."""

import sys


def main() -> None:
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
