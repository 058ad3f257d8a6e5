from benchmarks.load import set_up_django

set_up_django()
