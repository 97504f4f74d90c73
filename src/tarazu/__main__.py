from tarazu.cli import run

run()
