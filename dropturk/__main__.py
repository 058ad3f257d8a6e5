from dropturk.cli import main

main(prog_name="dropturk")
