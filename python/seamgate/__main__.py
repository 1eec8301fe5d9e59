from seamgate.cli import main

main(prog_name="seamgate")
