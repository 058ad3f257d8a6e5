from dropturk.config.cli import main

main(prog_name="dropturk")
